//! The orders of the shim that takes the place of test programs, and what it reports of each.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::model::{At, Plan, Result};
use crate::process::{EDGE, Ending, Finished, abridged};

/// What the shim does once it has made its record.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) enum ShimAction {
    /// Reports success without running the program.
    #[default]
    Skip,
    /// Becomes the program.
    Exec,
    /// Runs the program and keeps its output.
    Watch,
}

/// What every shim of one run is to do.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct ShimOrders {
    pub(crate) action: ShimAction,
    /// The user's own runner, whose place the shim has taken, and which it calls in turn.
    pub(crate) launcher: Vec<OsString>,
    /// The program's variables to set, or with no value to remove.
    pub(crate) variables: Vec<(String, Option<String>)>,
    /// Whether the build tool removes each program when it has run.
    pub(crate) keep_program: bool,
    /// Whether a watched program's standard error joins its standard output, and so keeps its order.
    pub(crate) join_streams: bool,
    /// Whether the program has a plug-in, which gets the orders too, with a journal of its own.
    pub(crate) has_plugin: bool,
}

/// How a build tool wanted a test program started.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub(crate) program: PathBuf,
    pub(crate) arguments: Vec<String>,
    pub(crate) folder: PathBuf,
    /// The launch's own folder.
    pub(crate) record: PathBuf,
    pub(crate) launcher: Vec<OsString>,
    pub(crate) environment: Vec<(OsString, OsString)>,
    pub(crate) time: SystemTime,
    /// The shim's process.
    pub(crate) process: u32,
}

impl Launch {
    pub(crate) fn bare(&self, program: &Path) -> Command {
        let mut words = self.launcher.iter().map(Path::new).chain([program]);
        let mut command = Command::new(words.next().unwrap_or(program));
        command.args(words).current_dir(&self.folder);
        command.env_clear().envs(self.environment.iter().cloned());
        command
    }

    /// The program with its folder and environment, and the plan's variables, but no arguments.
    pub(crate) fn command(&self, plan: &Plan) -> Command {
        let mut command = self.bare(&self.program);
        plan.apply(&mut command);
        command
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.environment.iter().find(|(key, _)| key == name)?.1.to_str()
    }

    /// How long it had been running at `moment`.
    pub(crate) fn age_at(&self, moment: SystemTime) -> Duration {
        moment.duration_since(self.time).unwrap_or_default()
    }

    /// Whether the shim, or the program that it became, is known to be running.
    pub(crate) fn is_running(&self) -> bool {
        #[cfg(unix)]
        return rustix::process::Pid::from_raw(self.process.cast_signed())
            .is_some_and(|process| rustix::process::test_kill_process(process).is_ok());
        #[cfg(not(unix))]
        return false;
    }

    /// The files that hold a watched program's standard output and standard error.
    pub(crate) fn streams(&self) -> [PathBuf; 2] {
        ["stdout", "stderr"].map(|name| self.record.join(name))
    }

    /// Has the shim end a watched program.
    pub(crate) fn stop(&self) -> Result<()> {
        fs::write(self.record.join("stop"), "").at(&self.record)
    }

    /// The journal of the program's own plug-in.
    pub(crate) fn journal(&self) -> PathBuf {
        self.record.join("journal")
    }

    /// A watched program with this ending, and what it has printed.
    pub(crate) fn finished(&self, ending: Ending) -> Finished {
        let read = |path| File::open(path).and_then(|mut file| abridged(&mut file, 2 * EDGE));
        let [stdout, stderr] = self.streams().map(|path| read(path).unwrap_or_default());
        Finished { ending, stdout, stderr, ..Finished::UNSTARTED }
    }
}
