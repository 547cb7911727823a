//! What a runner gives the driver: tests with their verdicts and coverage.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::Duration;

use super::stop::refuse;
use crosstab_analysis::lang::is_same_failure;
use crosstab_analysis::values::Recording;
use crosstab_analysis::{Coverage, Problem, Visit};
use serde::{Deserialize, Serialize};

use crate::model::{Plan, Result};
use crate::process::{Ending, Finished, OUR_LIMIT};

/// A test that Ctrl-C ends after this long counts as hanging, and a younger one as not run.
pub(crate) const HANGING: Duration = Duration::from_secs(1);

/// How a test ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It passed.
    Passed,
    /// It failed, or met an error.
    Failed,
    /// It failed, and took its process with it: a crash or a time-out.
    Died,
    /// It did not run, or was expected to fail.
    Skipped,
}

impl Status {
    /// Whether it failed or died.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Died)
    }
}

/// Coverage, in the form that the runner had it.
#[derive(Debug, Clone)]
pub enum Measured {
    /// Counts that we decoded, or that a plug-in sent.
    Counts(Coverage),
    /// Another tool's report, in any format that the readers know.
    Report(Vec<u8>),
}

impl Measured {
    /// Nothing, if no file was touched.
    pub(crate) fn counts(coverage: Coverage) -> Option<Self> {
        (!coverage.is_empty()).then_some(Self::Counts(coverage))
    }
}

/// One run of one test.
#[derive(Debug, Clone)]
pub struct Test {
    /// Its name, which is the same on every run.
    pub name: String,
    /// How it ended.
    pub status: Status,
    /// Why it failed.
    pub message: String,
    /// Its standard output, without the harness's.
    pub output: String,
    /// What it ran, unless that is in the round's files.
    pub coverage: Option<Measured>,
    /// About how long it would take alone, without the runner's start. It is 0 if that is unknown.
    pub seconds: f64,
}

impl Test {
    pub(crate) fn new(name: &str, status: Status) -> Self {
        Self {
            name: name.to_owned(),
            status,
            message: String::new(),
            output: String::new(),
            coverage: None,
            seconds: 0.0,
        }
    }

    /// Whether it failed only by going over the time limit.
    pub fn timed_out(&self) -> bool {
        let headline = self.message.lines().next().unwrap_or_default();
        self.status.is_failure() && headline.ends_with(OUR_LIMIT)
    }

    /// Whether another run of this test passed as this one did, or failed in the same way.
    pub(crate) fn ends_like(&self, again: &Self) -> bool {
        match (self.status, again.status) {
            (Status::Failed, Status::Failed) => is_same_failure(&self.message, &again.message),
            (first, second) => first == second,
        }
    }

    /// A test that had a process of its own, judged by how that ended.
    pub(crate) fn judged(name: &str, finished: Finished, coverage: Option<Measured>) -> Self {
        let status = match finished.ending {
            Ending::Exited(0) => Status::Passed,
            Ending::Exited(_) => Status::Failed,
            Ending::Interrupted(after) if after < HANGING => Status::Skipped,
            _ => Status::Died,
        };
        let mut test = Self { output: finished.stdout, coverage, ..Self::new(name, status) };
        test.seconds = finished.took.as_secs_f64();
        if status.is_failure() {
            let said = [test.output.trim(), finished.stderr.trim()].map(ends).join("\n");
            test.message = match (status, said.trim()) {
                (Status::Failed, said) if !said.is_empty() => said.to_owned(),
                (_, said) => format!("{}\n{said}", finished.ending).trim().to_owned(),
            };
        }
        test
    }
}

/// The first and last lines of a long text.
pub(crate) fn ends(text: &str) -> String {
    const KEPT: usize = 20;
    let mut lines: Vec<&str> = text.lines().collect();
    if lines.len() > 2 * KEPT {
        lines.splice(KEPT..lines.len() - KEPT, ["[...]"]);
    }
    lines.join("\n")
}

/// The results of running the tests once.
#[derive(Debug, Clone, Default)]
pub struct Round {
    /// Each test once.
    pub tests: Vec<Test>,
    /// For some failing tests, by file, the order in which they ran their lines.
    pub orders: BTreeMap<String, BTreeMap<String, Vec<Visit>>>,
    /// Under [`Measure::Values`](super::Measure::Values), each test's calls.
    pub values: BTreeMap<String, Vec<Recording>>,
    /// Coverage and traces that name their tests themselves.
    pub files: Vec<PathBuf>,
    /// Coverage that lists every line with a count of zero, for tests that list only what they ran.
    pub outline: Option<Measured>,
    /// Failures that belong to no test that can be ranked. Each fails the run, and is shown.
    pub suite_failures: Vec<Problem>,
}

impl Round {
    /// The names of the tests that failed.
    pub fn failing(&self) -> impl Iterator<Item = &str> {
        self.tests.iter().filter(|test| test.status.is_failure()).map(|test| &*test.name)
    }

    /// Whether any test left coverage.
    pub fn is_measured(&self) -> bool {
        !self.files.is_empty() || self.tests.iter().any(|test| test.coverage.is_some())
    }
}

/// A test suite that is built and ready.
pub(crate) trait Suite {
    /// Runs the tests that both the user's command and the plan select. The driver gives the plan's
    /// variables to every command, and its `timeout` is the plan's.
    fn run(&self, plan: &Plan) -> Result<Round>;

    /// Runs a plan for [`Measure::Values`](super::Measure::Values), once it has announced that with
    /// `Progress::announce_recording`. The suite need not have run before. If nothing can be recorded,
    /// as for a plan with no target, it starts nothing and refuses.
    fn record(&self, _plan: &Plan) -> Result<Round> {
        refuse("this test runner cannot record values", "Use one that `crosstab doctor` lists.")
    }

    /// Whether it can record only once it has run, and so has learnt how its runners are started.
    fn must_run_first(&self) -> bool {
        false
    }

    /// The shell command that runs just these tests without Crosstab, from the root.
    fn rerun_command(&self, names: &[&str]) -> String;

    /// What to do if no test leaves any coverage.
    fn coverage_cure(&self) -> String;
}

/// Tells apart tests with the same name by numbering the later ones.
#[derive(Default)]
pub(crate) struct Names(HashMap<String, usize>);

impl Names {
    pub(crate) fn unique(&mut self, name: String) -> String {
        match *self.0.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => name,
            count => self.unique(format!("{name} #{count}")),
        }
    }
}
