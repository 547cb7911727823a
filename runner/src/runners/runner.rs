//! What describes a runner: how it is recognised, built and reached inside a wrapper.

use std::path::Path;
use std::process::Command;

use super::needs::Need;
use crate::driver::Driver;
use crate::model::{Result, Suite};

/// Builds the tests, given the words that call the runner and then the runner's arguments.
type Build = for<'a> fn(&'a Driver, &[String], &[String]) -> Result<Box<dyn Suite + 'a>>;

/// What is known of one test runner.
pub struct Runner {
    /// What its users call it.
    pub name: &'static str,
    /// The language whose tests it runs, as in "Python".
    pub language: &'static str,
    /// A usual command.
    pub example: &'static str,
    /// If these words start with a call of the runner, how many the call takes: two for
    /// `cargo test`. It is asked at each word of a command, and given the root.
    pub(crate) recognise: fn(&[String], &Path) -> Option<usize>,
    /// The command that runs the tests of the project in this root, if its files point to the runner.
    pub(crate) detect: fn(&Path) -> Option<String>,
    pub(crate) build: Build,
    /// How it is reached when a script or a build tool starts it.
    pub attach: Attach,
    /// Whether it can record traces.
    pub(crate) traces: bool,
    /// What it needs beside the program that the call starts with.
    pub(crate) needs: fn(&Driver, &Call) -> Vec<Need>,
    /// For each program that it is called by, what to do if that is missing.
    pub(crate) install: &'static [(&'static str, &'static str)],
}

/// How a runner is reached when a wrapper, such as `make test`, starts it.
pub enum Attach {
    /// Gives the wrapper's command the variables that load a plugin, which keeps the journal.
    /// Every runner's are set together, so it must add to a variable and not replace it.
    Environment(fn(&Driver, &mut Command) -> Result<()>),
    /// The wrapper finds this program on the `PATH`, where ours can take its place.
    Program(&'static str),
    /// It is not.
    Never,
}

/// A command, cut after the words that call its runner.
pub(crate) struct Call {
    pub(crate) head: Vec<String>,
    pub(crate) arguments: Vec<String>,
}

/// Whether the file can be read and holds `text`.
pub(crate) fn mentions(file: &Path, text: &str) -> bool {
    std::fs::read(file).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text))
}
