//! How the Python tracer, a pytest plug-in, is called.

/// The name to give pytest's `-p`.
pub(super) const PLUGIN: &str = "crosstab_trace";

/// The environment variable that names the folder where the plugin writes a trace for each test.
pub(super) const FOLDER: &str = "CROSSTAB_TRACE_DIR";
