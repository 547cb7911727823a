//! Drives a runner that has many tests in one process, through a plug-in that keeps a journal.
//!
//! A test that started and never ended has crashed or hung. The runner is then started again for
//! the tests that are left.

use std::fs::File;
use std::process::Command;
use std::time::{Duration, Instant};

use crosstab_analysis::Problem;

use super::journal::Journal;
use super::lines::Reader;
use super::orders::{Orders, PLAN};
use super::reports::KeptReports;
use crate::driver::Driver;
use crate::model::{At, HANGING, Measure, Measured, Plan, Result, Round, Status, Test, refuse};
use crate::process::{Ending, Next};

/// How long a plug-in has after Ctrl-C to report what a hanging test has run.
const TIME_TO_SAVE: Duration = Duration::from_millis(500);

pub(crate) struct Session<'a> {
    pub(crate) runner: &'a str,
    pub(crate) plan: &'a Plan,
    pub(crate) share: (usize, usize),
    /// How long past the time-out to wait for a plugin that ends hung tests itself.
    pub(crate) patience: Duration,
    /// The runner's exit status when it is left with no test to run.
    pub(crate) idle: i32,
    /// What the command prints if the runner is not installed, and the cure.
    pub(crate) missing: Option<(&'a str, &'a str)>,
    /// Whether it may run Java's tests, whose reports a further start would replace.
    pub(crate) has_java: bool,
}

impl<'a> Session<'a> {
    /// For all the plan's tests in one process, and a plug-in that leaves hung tests to us.
    pub(crate) fn new(runner: &'a str, plan: &'a Plan) -> Self {
        let (patience, idle, missing, has_java) = Default::default();
        Self { runner, plan, share: (0, 1), patience, idle, missing, has_java }
    }

    /// The tests come back in the order of their names.
    pub(crate) fn run(&self, driver: &Driver, command: &mut Command) -> Result<Round> {
        self.run_unless(driver, command, None)
    }

    /// Likewise, but if no plugin reports at all, `silent` words the refusal.
    pub(crate) fn run_unless(
        &self,
        driver: &Driver,
        command: &mut Command,
        silent: Option<&dyn Fn(Ending) -> Problem>,
    ) -> Result<Round> {
        let (mut journal, mut kept) = (Journal::default(), None);
        self.plan.apply(command);
        if self.plan.is_rerun {
            // The data of coverage.py is to stay that of the whole run.
            command.env("COVERAGE_FILE", driver.scratch.path());
        }
        loop {
            let is_further =
                self.plan.is_rerun || self.plan.only.is_some() || !journal.tests.is_empty();
            if is_further && kept.is_none() && self.has_java && driver.sandbox().is_none() {
                kept = Some(KeptReports::new(driver)?);
            }
            let done = journal.tests.keys().chain(&journal.parents).cloned().collect();
            let orders = Orders::new(driver, self.plan, self.share, done);
            let mut file = Reader::open(&orders.journal).at(&orders.journal)?;
            let plan_path = orders.write(driver)?;

            let (before, mut hung) = (journal.tests.len(), Vec::new());
            let (started, mut interrupted_at) = (Instant::now(), None);
            let finished = driver.relay(command.env(PLAN, &plan_path), || {
                journal.catch_up(&mut file, driver);
                if self.plan.warm.as_ref().is_some_and(|lobby| !lobby.exists()) {
                    return Next::Stop;
                }
                if driver.is_interrupted() {
                    let since = *interrupted_at.get_or_insert_with(|| {
                        let hanging = journal.older_than(HANGING);
                        hung.extend(
                            hanging.map(|(it, age)| (it.clone(), Ending::Interrupted(age))),
                        );
                        let _ = File::create(&orders.interrupt);
                        Instant::now()
                    });
                    let is_saving = !hung.is_empty() && !self.patience.is_zero();
                    return if is_saving && since.elapsed() < TIME_TO_SAVE
                        || journal.nested_runners > 0
                    {
                        Next::Hold
                    } else {
                        Next::GoOn
                    };
                }
                if self.plan.measure == Measure::Values {
                    let is_late = self.plan.timeout.is_some_and(|limit| started.elapsed() > limit);
                    return if is_late { Next::Interrupt } else { Next::GoOn };
                }
                journal
                    .older_than(HANGING)
                    .for_each(|(it, age)| driver.progress.still_running(it, age));
                if let Some(limit) = self.plan.timeout {
                    let late = journal.older_than(limit.saturating_add(self.patience));
                    hung.extend(late.map(|(name, _)| (name.clone(), Ending::TimedOut(limit))));
                }
                Next::from(hung.is_empty())
            })?;
            journal.catch_up(&mut file, driver);
            if !journal.errors.is_empty() {
                journal.errors.sort();
                let cause =
                    format!("{} could not run the tests, so nothing is ranked", self.runner);
                return refuse(cause, format!("Mend this first:\n{}", journal.errors.join("\n")));
            }
            let missing = self.missing.filter(|(sign, _)| finished.stdout.contains(sign));
            if let Some((_, cure)) = missing.filter(|_| journal.groups.is_empty()) {
                return refuse(format!("{} is not installed", self.runner), cure);
            }
            let is_silent = journal.groups.is_empty() && journal.tests.is_empty();
            if let Some(silent) = silent.filter(|_| is_silent && journal.failures.is_empty()) {
                return Err(silent(finished.ending).into());
            }
            // Tests that were only running beside a hung one get another turn.
            let open = std::mem::take(&mut journal.open).into_keys();
            let dead = match finished.ending {
                _ if interrupted_at.is_some() => hung,
                Ending::Stopped => hung,
                ending => open.map(|name| (name, ending)).collect(),
            };
            for (name, ending) in &dead {
                let stack = journal.stacks.remove(name).unwrap_or_default();
                let message = format!("{ending}\n{stack}").trim_end().to_owned();
                let earlier = journal.tests.get(name).map(|earlier| earlier.status);
                // One that has passed since Ctrl-C was not hanging.
                let has_passed = interrupted_at.is_some() && earlier == Some(Status::Passed);
                if !has_passed && !journal.has_failed(name) {
                    let coverage = journal.tests.remove(name).and_then(|earlier| earlier.coverage);
                    let test = Test { message, coverage, ..Test::new(name, Status::Died) };
                    driver.progress.echo("\n");
                    driver.progress.report(&test);
                    journal.tests.insert(name.clone(), test);
                }
            }
            let has_died = !dead.is_empty() || std::mem::take(&mut journal.dying);
            let cut_short = has_died || driver.is_interrupted();
            let may_go_on = !(self.plan.once || self.plan.is_one_test() || driver.is_interrupted());
            if !(has_died && may_go_on) || journal.tests.len() == before {
                journal.gather_coverage();
                let ending = dead.first().map_or(finished.ending, |&(_, ending)| ending);
                return self.conclude(driver, journal, ending, cut_short);
            }
            let runner = self.runner;
            driver.progress.note_once(format!(
                "Starting {runner} again, for the tests that it did not reach. --once forbids that."
            ));
        }
    }

    /// Checks that the tests' verdicts explain how the runner ended.
    fn conclude(
        &self,
        driver: &Driver,
        mut journal: Journal,
        ending: Ending,
        cut_short: bool,
    ) -> Result<Round> {
        let tests: Vec<Test> = journal.tests.into_values().collect();
        let runner = self.runner;
        let any_failed =
            tests.iter().any(|test| test.status.is_failure()) || !journal.failures.is_empty();
        let is_idle = ending == Ending::Exited(self.idle) && self.idle != 0;
        if is_idle
            && tests.is_empty()
            && !any_failed
            && self.plan.only.is_none()
            && self.share.1 == 1
        {
            return refuse("no test ran", "Check the command's folder, paths and filters.");
        }
        let explained = match ending {
            _ if driver.is_interrupted() || self.plan.measure == Measure::Values => true,
            Ending::Exited(status) if status == 0 || status == self.idle => true,
            Ending::Exited(1 | 2) => any_failed,
            Ending::Exited(status) if journal.failing_statuses.contains(&status) => any_failed,
            _ => cut_short,
        };
        if !explained && !any_failed {
            let cause = format!("{runner} {ending} though no test failed");
            if tests.is_empty() {
                return refuse(format!("{cause}, so nothing is ranked"), "Its output is above.");
            }
            journal.failures.insert(cause);
        } else if !explained {
            driver.progress.warn(
                format!("{runner} {ending} outside any test, so some tests may not have run"),
                "Its output is above.",
            );
        }
        let suite_failures = journal
            .failures
            .iter()
            .map(|cause| Problem::new(cause, "Its output is above."))
            .collect();
        Ok(Round {
            tests,
            outline: Measured::counts(journal.outline),
            suite_failures,
            orders: journal.orders,
            values: journal.values,
            ..Round::default()
        })
    }
}
