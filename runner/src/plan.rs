//! What to run: the user's command, and a plan for its tests.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::driver::Driver;
use crate::runners;
use crate::runners::survey::Survey;
use crate::stop::{Result, Stop, refuse};
use crate::suite::{Round, Suite};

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
    /// The order of the lines, in a rerun under pytest. The plan's `timeout` is for the whole run.
    Order,
}

/// One run of a suite. By default, all its tests with coverage.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Only these tests, by the names that a [`Round`] gives. A name that no test has is passed over.
    pub only: Option<BTreeSet<String>>,
    /// What to record.
    pub measure: Measure,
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
}

impl Plan {
    /// Just these tests, with coverage.
    pub fn only(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { only: Some(names.into_iter().map(Into::into).collect()), ..Self::default() }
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

/// How the user runs their tests.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TestCommand {
    /// A program and its arguments.
    Words(Vec<String>),
    /// Two shell commands, for a harness that no runner knows.
    ListAndEach {
        /// Prints one test's name on each line.
        list: String,
        /// Runs the test whose name takes the place of `{test}`.
        each: String,
    },
    /// A command that prints a board's log.
    Board {
        /// The firmware's ELF files, or folders that hold them.
        elves: Vec<PathBuf>,
        /// The program and its arguments.
        words: Vec<String>,
    },
}

impl TestCommand {
    /// Refuses, before anything is built, a runner that is not supported or cannot take this measure.
    pub fn check(&self, root: &Path, measure: Measure) -> Result<()> {
        if let Self::Words(words) = self
            && let Some(problem) = runners::unsupported::refusal(&Survey::of(words, root), words)
        {
            return Err(problem.into());
        }
        let traces = match self {
            Self::Words(words) => runners::choose(words, root)?.0.traces,
            Self::ListAndEach { .. } | Self::Board { .. } => false,
        };
        if measure == Measure::Trace && !traces {
            return refuse(
                "--trace works only with pytest",
                "Leave it out to collect line and branch coverage.",
            );
        }
        Ok(())
    }

    /// Builds the tests in the driver's root. Build again after editing a source.
    pub fn build<'a>(&self, driver: &'a Driver) -> Result<Built<'a>> {
        let suite = self.suite(driver).map_err(|stop| blame_the_disk(driver, stop))?;
        Ok(Built { driver, command: self.clone(), suite })
    }

    fn suite<'a>(&self, driver: &'a Driver) -> Result<Box<dyn Suite + 'a>> {
        Ok(match self {
            Self::Words(words) => {
                let words: Vec<_> = words.iter().map(|word| driver.relocated(word)).collect();
                let (runner, call) = runners::choose(&words, &driver.root)?;
                (runner.build)(driver, &call.head, &call.arguments)?
            }
            Self::ListAndEach { list, each } => Box::new(runners::Generic::list(
                driver,
                &driver.relocated(list),
                &driver.relocated(each),
            )?),
            Self::Board { elves, words } => {
                Box::new(runners::board::Board::new(driver, elves, words)?)
            }
        })
    }
}

fn blame_the_disk(driver: &Driver, stop: Stop) -> Stop {
    match stop {
        Stop::Refused(_) if driver.settings.cancel.is_interrupted() => Stop::Interrupted,
        Stop::Refused(problem) => Stop::Refused(driver.lack_of_room().unwrap_or(problem)),
        Stop::Interrupted => stop,
    }
}

/// A suite that is ready to run. A driver follows one plan at a time.
pub struct Built<'a> {
    pub(crate) driver: &'a Driver,
    command: TestCommand,
    suite: Box<dyn Suite + 'a>,
}

impl Built<'_> {
    /// Runs the plan once.
    pub fn run(&self, plan: &Plan) -> Result<Round> {
        self.command.check(&self.driver.root, plan.measure)?;
        let round = self.driver.following(plan, || self.suite.run(plan));
        let mut round = round.map_err(|stop| blame_the_disk(self.driver, stop))?;
        let is_clean = round.failing().next().is_none() && round.suite_failures.is_empty();
        if !is_clean || round.tests.is_empty() {
            round.suite_failures.extend(self.driver.lack_of_room());
        }
        Ok(round)
    }

    /// Runs the plan this many times.
    pub fn repeat(&self, plan: &Plan, times: usize) -> Result<Vec<Round>> {
        (0..times).map(|_| self.run(plan)).collect()
    }

    /// Runs the named test of `plan` again alone, or with no name all its tests.
    pub(crate) fn retrier(&self, plan: &Plan) -> impl FnMut(Option<&str>) -> Result<Round> {
        self.driver.note_once("Running the failing tests again, as --retries asks.".into());
        self.driver.settings.observer.rerunning();
        move |only| {
            let only = only.map(|name| [name.to_owned()].into()).or(plan.only.clone());
            self.run(&Plan { only, measure: Measure::Nothing, is_rerun: true, ..plan.clone() })
        }
    }

    /// Runs a few failing tests of `round` again, where that can tell the order of their lines.
    /// `took` is the time of the whole run.
    pub fn add_order(&self, round: &mut Round, took: Duration) -> Result<()> {
        if self.driver.is_interrupted() || round.failing().next().is_none() {
            return Ok(());
        }
        runners::python::add_order(self.driver, round, took)
    }

    /// Whether the user's command has an exit status of its own, which says if the suite passed.
    pub(crate) fn has_own_status(&self) -> bool {
        matches!(self.command, TestCommand::Words(_))
    }

    /// The shell command that runs just these tests without Crosstab, from the root.
    pub fn rerun_command(&self, names: &[&str]) -> String {
        self.suite.rerun_command(names)
    }

    /// What to do if no test leaves any coverage.
    pub fn coverage_cure(&self) -> String {
        self.suite.coverage_cure()
    }
}
