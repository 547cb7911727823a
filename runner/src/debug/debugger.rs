//! What the recorder needs of a debugger.

use std::io;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crosstab_analysis::values::{Frame, Value};
use serde::{Deserialize, Serialize};

use crate::parallel::lock;

/// A function to stop in.
#[derive(Clone, Serialize)]
pub(super) struct Function {
    pub(super) file: PathBuf,
    pub(super) first: u32,
    /// The first line after its heading, or `first` if that is its only line.
    pub(super) body: u32,
    pub(super) last: u32,
    /// Some lines that are its own.
    pub(super) lines: Vec<u32>,
}

/// Why a thread has stopped.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum What {
    Entered,
    /// It is about to run some of this line.
    Line(u32),
    Returned(Value),
    /// An exception, a panic or a signal has begun, which may yet be caught.
    Raised(String),
}

#[derive(Deserialize)]
pub(super) struct Stop {
    pub(super) thread: i64,
    /// The function's index.
    #[serde(default)]
    pub(super) target: usize,
    /// A place in the thread's stack, which is the same throughout a call, and lower in its callees.
    #[serde(default)]
    pub(super) frame: i64,
    pub(super) what: What,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scope {
    Argument,
    Local,
    Outer,
}

/// What it takes for a local to be initialised.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Shape {
    /// Any write sets all of it.
    Scalar,
    /// A struct or an array, of which a write may set only a part.
    Plain,
    /// Its declaration sets it, with or without an initialiser.
    Constructed,
}

#[derive(Deserialize)]
pub(super) struct Variable {
    pub(super) name: String,
    /// It may be garbage.
    pub(super) value: Value,
    /// Where it is declared.
    pub(super) line: u32,
    pub(super) scope: Scope,
    pub(super) shape: Shape,
}

/// A debugger. It only reads the program's memory, and never calls its functions.
pub(super) trait Debugger: Send {
    /// Stops the process, and returns whether it has any of the functions.
    fn attach(&mut self, process: u32, functions: &[Function]) -> io::Result<bool>;

    /// Lets it run until some threads stop in the functions. None have if it has ended.
    fn resume(&mut self) -> io::Result<Vec<Stop>>;

    /// From now on, it stops at no line of a call but the first.
    fn stop_following(&mut self) -> io::Result<()>;

    /// It stops nowhere in so many calls of a function, none of which may be under way.
    fn pass_over(&mut self, target: usize, calls: u64) -> io::Result<()>;

    /// The processor time that it has used. Unlike the clock, that leaves out the test's own work.
    fn time_used(&self) -> Duration;

    /// About how long passing over a call takes.
    fn cost_of_passing(&self) -> Duration;

    /// The variables that these names stand for in a stopped thread, or with no names its arguments.
    fn variables(&mut self, thread: i64, names: Option<&[&str]>) -> io::Result<Vec<Variable>>;

    /// The thread's frames above the newest, the nearest first, each with its file's whole path.
    fn callers(&mut self, thread: i64) -> io::Result<Vec<Frame>>;

    /// Lets the process run free, if it has not ended.
    fn detach(&mut self) -> io::Result<()>;
}

/// The processor time that a process has used.
pub(super) fn time_used_by(process: u32) -> Duration {
    let status = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    // The times in user and kernel mode, in hundredths of a second.
    let ticks = status.rsplit(") ").next().unwrap_or_default().split(' ').skip(11).take(2);
    Duration::from_millis(10 * ticks.flat_map(str::parse::<u64>).sum::<u64>())
}

/// The debuggers' processes. Ending them frees whoever waits for an answer.
#[derive(Clone, Default)]
pub(super) struct Processes(Arc<Mutex<Vec<Child>>>);

impl Processes {
    /// Starts one with pipes, which `take` may have. Gives its id too.
    pub(super) fn start<T>(
        &self,
        command: &mut Command,
        take: impl FnOnce(&mut Child) -> Option<T>,
    ) -> io::Result<(u32, T)> {
        // Ctrl-C is for the tests, and no symbols are to be fetched from a server.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        command.env_remove("DEBUGINFOD_URLS").stdin(Stdio::piped()).stdout(Stdio::piped());
        tracing::debug!("starting {}", command.get_program().display());
        let mut child = command.spawn()?;
        let pipes = take(&mut child).map(|pipes| (child.id(), pipes));
        lock(&self.0).push(child);
        pipes.ok_or_else(|| io::Error::other("it has no pipes"))
    }

    pub(super) fn end(&self) {
        for mut child in lock(&self.0).drain(..) {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}
