//! What holds for everything that a driver runs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cancel::Cancel;
use super::progress::Observer;

/// An overlay or a copy of the project, in which variants of the program are tested. A runner keeps to it.
pub trait Sandbox: Send + Sync {
    /// The folder that was copied, and its copy. An overlay is at the project's own path, and has none.
    fn copy(&self) -> Option<(&Path, &Path)>;

    /// `text` with the paths that lead into the project leading into its copy.
    fn relocated(&self, text: &str) -> String;

    /// Fills the new folder `own` with what the project has built where the copy has `build`,
    /// except for the folders with these names.
    fn seed(&self, build: &Path, own: &Path, left_out: &[&str]);

    /// Whether this process group has grown too large, and so has been ended. It is asked often.
    fn ends_if_overgrown(&self, group: u32) -> bool;
}

/// What holds for everything that a driver runs.
#[derive(Clone)]
pub struct Settings {
    /// How many tests run at once. If absent, as many as the runner itself would use.
    pub jobs: Option<usize>,
    /// Whether gcov or llvm-cov exports each test's coverage, in the place of our decoders.
    pub compiler_tools: bool,
    /// The sandbox that the root lies in, if it does.
    pub sandbox: Option<Arc<dyn Sandbox>>,
    /// A program that calls [`act_as_shim`](crate::act_as_shim) as it starts. If absent, this one.
    pub program: Option<PathBuf>,
    /// A folder for what makes the next run faster. It is created when there is something to keep.
    pub cache: Option<PathBuf>,
    /// Variables to set, or with no value to remove, for every command.
    pub environment: Vec<(String, Option<OsString>)>,
    /// Hears of progress and output.
    pub observer: Arc<dyn Observer>,
    /// Ends the run early.
    pub cancel: Cancel,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            jobs: None,
            compiler_tools: false,
            sandbox: None,
            program: None,
            cache: None,
            environment: Vec::new(),
            observer: Arc::new(()),
            cancel: Cancel::default(),
        }
    }
}
