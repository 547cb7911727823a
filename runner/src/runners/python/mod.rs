//! The runners of Python: pytest, unittest and Django's.
//!
//! The user's command runs as it is. Each Python process imports `plugins/sitecustomize.py` as it
//! starts, which hooks the runner there, measures the project and keeps the journal.

mod calls;
mod needs;
mod plugin;
pub(super) mod pytest;
mod record;
mod trace;
pub(super) mod unittest;

use std::path::Path;

pub(super) use self::calls::rerun_command;
pub(crate) use self::record::{has_run, record};

/// The project's own interpreter if it has one, since a user may not have activated it.
fn interpreter(root: &Path) -> Option<&'static str> {
    let own = [
        ".venv/bin/python",
        "venv/bin/python",
        ".venv/Scripts/python.exe",
        "venv/Scripts/python.exe",
    ];
    own.into_iter().find(|path| root.join(path).exists())
}

/// Whether `folder` holds a file that is named as Python's tests are.
fn has_tests(folder: &Path) -> bool {
    let names = std::fs::read_dir(folder).into_iter().flatten().flatten();
    names.map(|entry| entry.file_name().to_string_lossy().into_owned()).any(|name| {
        name.ends_with("_test.py") || (name.starts_with("test") && name.ends_with(".py"))
    })
}
