//! Keeps the Python environment that `uvx` made for this command away from the tests.
//!
//! `uvx` puts that environment first on the `PATH`. Its `python` has none of the project's packages,
//! so `python -m pytest` would fail under Crosstab and pass without it.

use std::ffi::OsString;
use std::path::Path;
use std::{env, fs};

/// Whether `scripts` is the folder of programs of a virtual environment with no package but ours.
fn holds_only_crosstab(scripts: &Path) -> bool {
    let Some(home) = scripts.parent().filter(|home| home.join("pyvenv.cfg").is_file()) else {
        return false;
    };
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let versions = entries(&home.join("lib")).map(|entry| entry.path()).chain([home.join("Lib")]);
    let names = versions
        .flat_map(|folder| entries(&folder.join("site-packages")))
        .map(|entry| entry.file_name().to_string_lossy().into_owned());
    let packages = Vec::from_iter(names.filter(|name| name.ends_with(".dist-info")));
    !packages.is_empty() && packages.iter().all(|name| name.starts_with("crosstab-"))
}

/// The variables to give the tests, so that they find the programs that the user's shell does.
pub(crate) fn path_without_uvx() -> Vec<(String, Option<OsString>)> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut folders = env::split_paths(&path);
    let active = env::var_os("VIRTUAL_ENV");
    let is_ours = |first: &Path| {
        holds_only_crosstab(first) && first.parent().map(Path::as_os_str) != active.as_deref()
    };
    let rest =
        folders.next().filter(|first| is_ours(first)).and_then(|_| env::join_paths(folders).ok());
    Vec::from_iter(rest.map(|rest| ("PATH".into(), Some(rest))))
}
