//! The project that variants are made of, and how its tests are run.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use crosstab_runner::TestCommand;
use serde::{Deserialize, Serialize};

/// A project and its tests. Its paths are absolute, and have no link in them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    /// Where the tests start, and from where files are named.
    pub root: PathBuf,
    /// That folder or one above it. Variants differ only in the files below it.
    pub repository: PathBuf,
    /// How the tests are run.
    pub command: TestCommand,
    /// A shell command that builds them, if that one does not.
    pub build_command: Option<String>,
    /// The user's limit on each test's time.
    pub timeout: Option<Duration>,
    /// How many tests run at once. If absent, as many as the runner itself would use.
    pub jobs: Option<usize>,
    /// Variables to set, or with no value to remove, for every command.
    pub environment: Vec<(String, Option<OsString>)>,
    /// Whether variants run in a plain copy, from which they can change the user's files.
    pub is_unsealed: bool,
}
