//! A plan: which tests to run, and what to record of them.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use super::inspection::Inspection;

/// What is recorded of each test, besides its verdict, message and output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Measure {
    /// Nothing more, which is fastest.
    Nothing,
    /// Lines, and branches where the runner has them.
    #[default]
    Coverage,
    /// Paths, definitions and uses. Few runners can.
    Trace,
    /// The calls that the plan's `inspection` names, and under pytest the order of the lines. It is
    /// for a rerun of a few tests, and the plan's `timeout` is then for the whole run.
    Values,
}

/// One run of a suite. By default, all its tests with coverage.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Only these tests, by the names that a round gives. A name that no test has is passed over.
    pub only: Option<BTreeSet<String>>,
    /// What to record.
    pub measure: Measure,
    /// Which calls to record, under [`Measure::Values`].
    pub inspection: Inspection,
    /// Whether coverage is wanted only if some test fails, so that a runner may spare its cost.
    pub only_on_failure: bool,
    /// Whether branches are wanted too, where the runner's settings ask for them and they cost more.
    pub branches: bool,
    /// More variables for the tests' processes.
    pub environment: Vec<(String, OsString)>,
    /// Whether to start nothing that only adds evidence: no test a second time, and no runner again
    /// for the tests that a crash kept from running.
    pub once: bool,
    /// Whether the whole suite has just run, so that its reports must not be replaced.
    pub is_rerun: bool,
    /// The limit on each test's time. If absent, only the runner's own limits hold.
    pub timeout: Option<Duration>,
    /// The lobby of a [`Warm`](crate::Warm) runner, which sets this. The run ends when the file is gone.
    pub warm: Option<PathBuf>,
}

impl Plan {
    /// Just these tests, with coverage.
    pub fn only(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { only: Some(names.into_iter().map(Into::into).collect()), ..Self::default() }
    }

    /// Gives its variables to a command that runs tests.
    pub(crate) fn apply<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command.envs(self.environment.iter().cloned())
    }

    pub(crate) fn wants(&self, name: &str) -> bool {
        self.only.as_ref().is_none_or(|names| names.contains(name))
    }

    /// Whether the tests must be measured, given how they did.
    pub fn needs_coverage(&self, any_failed: bool) -> bool {
        self.measure != Measure::Nothing && (any_failed || !self.only_on_failure)
    }

    pub(crate) fn is_one_test(&self) -> bool {
        self.only.as_ref().is_some_and(|names| names.len() == 1)
    }
}
