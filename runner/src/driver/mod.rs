//! What every runner works with: the project's root, a scratch folder, a way to start commands, and
//! a way to report progress.

mod cancel;
mod commands;
mod environment;
mod progress;
mod scratch;
mod settings;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use crosstab_analysis::Problem;

pub use self::cancel::Cancel;
pub(crate) use self::commands::{KEPT_OUTPUT, NO_PROGRAM};
pub use self::progress::Observer;
pub(crate) use self::progress::{LONG, Progress};
pub use self::scratch::Scratch;
pub use self::settings::{Sandbox, Settings};
use crate::model::{At, Invocations, Result, Stop};
use crate::parallel::lock;
use crate::process::{Orphans, Watchdog, system};

/// Starts the processes of one project's tests. Dropping it removes its scratch folder.
pub struct Driver {
    pub(crate) settings: Settings,
    /// Where commands start, and from where source files are named.
    pub(crate) root: PathBuf,
    /// The folder of all its own files.
    pub scratch: Scratch,
    pub(crate) progress: Progress,
    pub(crate) invocations: Mutex<Invocations>,
    watchdog: Mutex<Watchdog>,
    /// What finished tests left running. A later test may need it, so only Ctrl-C ends it.
    orphans: Mutex<Vec<Orphans>>,
    /// Whether commands may start again after Ctrl-C.
    has_resumed: AtomicBool,
}

impl Driver {
    /// A driver for the project in `root`.
    pub fn new(root: &Path, settings: Settings) -> Result<Self> {
        Self::with_scratch(root, settings, Scratch::new()?)
    }

    /// Likewise, with a scratch folder that may hold a sandbox already.
    pub fn with_scratch(root: &Path, settings: Settings, scratch: Scratch) -> Result<Self> {
        Ok(Self {
            root: system::real(root).at(root)?,
            progress: Progress::new(settings.observer.clone()),
            watchdog: Mutex::new(Watchdog::start(scratch.root())),
            invocations: Mutex::default(),
            orphans: Mutex::default(),
            has_resumed: AtomicBool::new(false),
            settings,
            scratch,
        })
    }

    /// Where the tests run: the project, or its copy.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn sandbox(&self) -> Option<&dyn Sandbox> {
        self.settings.sandbox.as_deref()
    }

    /// `text` with the paths that lead into the project leading into the sandbox, if there is one.
    pub(crate) fn relocated(&self, text: &str) -> String {
        self.sandbox().map_or_else(|| text.to_owned(), |sandbox| sandbox.relocated(text))
    }

    /// Whether Ctrl-C was pressed. Running commands then end as interrupted, and so do
    /// new ones without starting.
    pub(crate) fn is_interrupted(&self) -> bool {
        self.settings.cancel.is_interrupted() && !self.has_resumed.load(SeqCst)
    }

    /// Lets commands start again after Ctrl-C, for a runner that needs reruns to rank a hanging
    /// test. Each must have a limit. Another Ctrl-C cancels them.
    pub(crate) fn resume(&self) {
        self.has_resumed.store(self.settings.cancel.is_interrupted(), SeqCst);
    }

    /// Ends what the tests have left running.
    pub(crate) fn end_orphans(&self) {
        lock(&self.orphans).drain(..).for_each(Orphans::end);
    }

    /// Gives the warnings so far. After Ctrl-C, it ends what the tests left running.
    pub fn finish(&self) -> Result<BTreeSet<Problem>> {
        let cancel = &self.settings.cancel;
        if cancel.is_cancelled() || cancel.is_interrupted() {
            self.end_orphans();
        }
        if cancel.is_cancelled() {
            return Err(Stop::Interrupted);
        }
        Ok(self.progress.take_warnings())
    }
}
