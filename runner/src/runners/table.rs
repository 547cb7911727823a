//! The table of runners, and which of them a command calls.

use std::path::Path;

use super::runner::Runner;
use super::{c, go, java, javascript, python, rust};
use crate::process::words::program;

/// Every runner. Where two recognise the same word or the same project, the first is chosen.
pub const RUNNERS: &[Runner] = &[
    python::pytest::RUNNER,
    python::unittest::DJANGO,
    python::unittest::UNITTEST,
    rust::nextest::RUNNER,
    rust::cargo::RUNNER,
    c::ctest::RUNNER,
    c::framework::standalone::GOOGLETEST,
    c::framework::standalone::CATCH2,
    go::RUNNER,
    javascript::VITEST,
    javascript::JEST,
    javascript::MOCHA,
    javascript::NODE_TEST,
    java::MAVEN,
    java::GRADLE,
];

/// Whether the program's arguments name targets of its own, as in `make pytest`, and not a runner.
pub(super) fn is_wrapper(words: &[String]) -> bool {
    const KNOWN: [&str; 9] = ["make", "gmake", "ninja", "just", "task", "tox", "nox", "sh", "bash"];
    KNOWN.contains(&program(words))
}

/// The runner that `words` call first, and how many of them it takes: two for `npx jest`.
pub(super) fn recognise(words: &[String], root: &Path) -> Option<(&'static Runner, usize)> {
    (0..words.len()).find_map(|at| {
        RUNNERS
            .iter()
            .find_map(|runner| Some((runner, at + (runner.recognise)(&words[at..], root)?)))
    })
}

pub(crate) fn how_to_install(program: &str) -> Option<&'static str> {
    if cfg!(windows) && program == "sh" {
        return Some("Run Crosstab in Git Bash, or put Git's usr\\bin folder on the PATH.");
    }
    let mut known = RUNNERS.iter().flat_map(|runner| runner.install);
    known.find(|(name, _)| *name == program).map(|(_, cure)| *cure)
}
