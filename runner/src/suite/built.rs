//! The user's command, and the suite that is built from it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crosstab_analysis::Problem;
use serde::{Deserialize, Serialize};
use tracing::debug_span;

use crate::driver::{Driver, NO_PROGRAM};
use crate::model::{Measure, Plan, Result, Round, Stop, Suite, refuse};
use crate::protocol::Warm;
use crate::runners::{self, splitting, survey::Survey};

/// How the user runs their tests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
        let _span = debug_span!("preparing the tests").entered();
        let suite = self.suite(driver).map_err(|stop| explain(driver, stop))?;
        Ok(Built { driver, command: self.clone(), suite })
    }

    fn suite<'a>(&self, driver: &'a Driver) -> Result<Box<dyn Suite + 'a>> {
        Ok(match self {
            Self::Words(words) => {
                let words: Vec<_> = words.iter().map(|word| driver.relocated(word)).collect();
                runners::build(driver, &words)?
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

/// Gives a refusal its likeliest cause and its cure.
fn explain(driver: &Driver, stop: Stop) -> Stop {
    match stop {
        Stop::Refused(_) if driver.settings.cancel.is_interrupted() => Stop::Interrupted,
        Stop::Refused(problem) => {
            let cure = problem.cause.strip_prefix(NO_PROGRAM).and_then(runners::how_to_install);
            let cured = cure.map(|cure| Problem::new(&problem.cause, cure));
            Stop::Refused(driver.scratch.lack_of_room().or(cured).unwrap_or(problem))
        }
        Stop::Interrupted => stop,
    }
}

/// A suite that is ready to run.
pub struct Built<'a> {
    /// What it runs with.
    pub driver: &'a Driver,
    command: TestCommand,
    pub(super) suite: Box<dyn Suite + 'a>,
}

impl Built<'_> {
    /// Runs the plan once.
    pub fn run(&self, plan: &Plan) -> Result<Round> {
        self.command.check(&self.driver.root, plan.measure)?;
        let tests = plan.only.as_ref().map(BTreeSet::len);
        let _span =
            debug_span!("running the tests", only = tests, measure = ?plan.measure).entered();
        let round = self.suite.run(plan);
        if self.driver.sandbox().is_some() {
            // They would go on running this variant beside the next one.
            self.driver.end_orphans();
        }
        let mut round = round.map_err(|stop| explain(self.driver, stop))?;
        let is_clean = round.failing().next().is_none() && round.suite_failures.is_empty();
        if !is_clean || round.tests.is_empty() {
            round.suite_failures.extend(self.driver.scratch.lack_of_room());
        }
        Ok(round)
    }

    /// Lends `work` a runner that stays alive between runs of the plan's tests.
    pub fn keep_warm<T: Send>(
        &self,
        plan: &Plan,
        work: impl FnOnce(&mut Warm<'_>) -> T + Send,
    ) -> T {
        Warm::with(self.driver, plan, |plan| self.run(plan), work)
    }

    /// Runs the plan this many times.
    pub fn repeat(&self, plan: &Plan, times: usize) -> Result<Vec<Round>> {
        (0..times).map(|_| self.run(plan)).collect()
    }

    /// Runs the named test of `plan` again alone, or with no name all its tests.
    pub(crate) fn retrier(&self, plan: &Plan) -> impl FnMut(Option<&str>) -> Result<Round> {
        self.driver
            .progress
            .note_once("Running the failing tests again, as --retries asks.".into());
        self.driver.settings.observer.rerunning();
        move |only| {
            let only = only.map(|name| [name.to_owned()].into()).or(plan.only.clone());
            let _span = debug_span!("retrying").entered();
            self.run(&Plan { only, measure: Measure::Nothing, is_rerun: true, ..plan.clone() })
        }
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

    /// How to split a test that runs too much, if there is a way that is the runner's own.
    pub fn splitting_cure(&self) -> Option<&'static str> {
        match &self.command {
            TestCommand::Words(words) => {
                splitting::cure(runners::choose(words, &self.driver.root).ok()?.0)
            }
            TestCommand::ListAndEach { .. } => Some(splitting::OF_HARNESS),
            TestCommand::Board { .. } => None,
        }
    }
}
