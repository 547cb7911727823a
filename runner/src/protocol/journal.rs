//! Drives a runner that has many tests in one process, through a plugin of ours that keeps a
//! journal: a line of JSON as each test starts and ends. `docs/internals/journal.md` has the format.
//!
//! A test that started and never ended has crashed or hung. The runner is then started again for
//! the tests that are left.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crosstab_analysis::{Coverage, Problem, Visit};
use serde::{Deserialize, Serialize};

use crate::driver::Driver;
use crate::model::{At, HANGING, Measure, Measured, Plan, Result, Round, Status, Test, refuse};
use crate::process::{Ending, Next};
use crate::runners::KeptReports;

/// The variable that names the file of the orders.
pub(crate) const PLAN: &str = "CROSSTAB_PLAN";

/// How long a plugin has after Ctrl-C to report what a hanging test has run.
const TIME_TO_SAVE: Duration = Duration::from_millis(500);

/// What the plugin is to do.
#[derive(Serialize)]
struct Orders<'a> {
    journal: &'a Path,
    root: &'a Path,
    only: Option<&'a BTreeSet<String>>,
    coverage: bool,
    branches: bool,
    order: bool,
    rerun: bool,
    /// Tests that have run already.
    done: Vec<&'a str>,
    /// The tests are cut into `share.1` parts, of which this process runs the one numbered `share.0`.
    share: (usize, usize),
    timeout: Option<f64>,
    /// A file that appears on Ctrl-C.
    interrupt: &'a Path,
    once: bool,
    only_on_failure: bool,
}

/// One source file's coverage.
#[derive(Deserialize, Default)]
#[serde(default)]
struct FileRecord {
    lines: Vec<u32>,
    /// How often each of `lines` ran. Absent if the plugin knows only that they did.
    counts: Option<Vec<u64>>,
    /// Each with its line, a label and a count.
    branches: Vec<(u32, String, u64)>,
    /// Each with its first line, its last and its name.
    functions: Vec<(u32, Option<u32>, String)>,
}

type Files = BTreeMap<String, FileRecord>;

/// A line without a count gets `default`.
fn coverage_of(files: Files, default: u64) -> Coverage {
    let mut coverage = Coverage::default();
    for (path, FileRecord { lines, counts, branches, functions }) in files {
        if counts.is_none() && default > 0 {
            coverage.mark_uncounted();
        }
        let file = coverage.file(&path.into());
        let counts = counts.into_iter().flatten().chain(std::iter::repeat(default));
        lines.into_iter().zip(counts).for_each(|(line, count)| file.line(line, count));
        branches.iter().for_each(|(line, label, count)| file.labelled_branch(*line, label, *count));
        functions.iter().for_each(|(first, last, name)| file.function(*first, *last, name));
    }
    coverage
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Event {
    /// `count` tests were found in `group`. Several workers may report the same group.
    Found {
        group: String,
        count: usize,
    },
    Start {
        name: String,
    },
    /// What started as a test holds tests, and needs no verdict unless it starts again.
    Group {
        name: String,
    },
    End {
        name: String,
        status: Status,
        message: String,
        output: String,
        coverage: Option<Files>,
        /// Whether an earlier failure of this name stands, as when a script runs a suite twice.
        #[serde(default)]
        keep_failure: bool,
    },
    /// More of a test's coverage, from a child process or from one that is dying.
    Ran {
        name: String,
        coverage: Files,
    },
    /// By file, when a test ran each line.
    Order {
        name: String,
        files: BTreeMap<String, Vec<Visit>>,
    },
    /// Where a test was when it was stopped.
    Stack {
        name: String,
        stack: String,
    },
    /// The lines, branches and functions of source files, whether or not they run.
    Outline {
        files: Files,
    },
    /// A runner with a driver of its own has begun or ended. It heeds Ctrl-C by itself.
    Nested {
        running: bool,
    },
    /// Something could mislead, but fails nothing.
    Warning {
        message: String,
        cure: String,
    },
    /// Something failed that belongs to no test.
    Failure {
        message: String,
    },
    /// The runner will exit with this status because of its failing tests.
    Exit {
        status: i32,
    },
    /// Tests could not be loaded, or coverage cannot be measured.
    Error {
        message: String,
    },
}

#[derive(Default)]
struct Journal {
    unread: Vec<u8>,
    groups: Vec<String>,
    open: BTreeMap<String, Instant>,
    parents: BTreeSet<String>,
    more_coverage: BTreeMap<String, Coverage>,
    stacks: BTreeMap<String, String>,
    orders: BTreeMap<String, BTreeMap<String, Vec<Visit>>>,
    tests: BTreeMap<String, Test>,
    outline: Coverage,
    failures: BTreeSet<String>,
    errors: Vec<String>,
    failing_statuses: BTreeSet<i32>,
    /// Whether a test has reported its own death, which may have ended the runner too.
    dying: bool,
    nested_runners: i32,
}

impl Journal {
    fn catch_up(&mut self, file: &mut File, driver: &Driver) {
        if let Err(error) = file.read_to_end(&mut self.unread) {
            self.errors.push(format!("the journal of the tests cannot be read: {error}"));
        }
        let whole = self.unread.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
        let lines: Vec<u8> = self.unread.drain(..whole).collect();
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            match serde_json::from_slice(line) {
                Ok(event) => self.apply(event, driver),
                Err(error) => {
                    self.errors.push(format!("the journal of the tests is damaged: {error}"))
                }
            }
        }
    }

    fn apply(&mut self, event: Event, driver: &Driver) {
        match event {
            Event::Found { group, count } if !self.groups.contains(&group) => {
                self.groups.push(group);
                driver.progress.expect(count);
            }
            Event::Start { name } => drop(self.open.insert(name, Instant::now())),
            Event::Group { name } => {
                self.open.remove(&name);
                self.parents.insert(name);
            }
            Event::End { name, status, message, output, coverage, keep_failure } => {
                self.open.remove(&name);
                if keep_failure && self.has_failed(&name) {
                    return;
                }
                self.dying |= status == Status::Died;
                let coverage = coverage.and_then(|files| Measured::counts(coverage_of(files, 1)));
                // A runner that retries a test itself reports it again, and the last report counts.
                if self
                    .tests
                    .insert(name.clone(), Test { name, status, message, output, coverage })
                    .is_none()
                {
                    driver.progress.advance(status);
                }
            }
            Event::Ran { name, coverage } => {
                self.more_coverage.entry(name).or_default().absorb(coverage_of(coverage, 1));
            }
            Event::Order { name, files } => drop(self.orders.insert(name, files)),
            Event::Nested { running } => self.nested_runners += if running { 1 } else { -1 },
            Event::Stack { name, stack } => drop(self.stacks.insert(name, stack)),
            Event::Outline { files } => self.outline.absorb(coverage_of(files, 0)),
            Event::Warning { message, cure } => driver.progress.warn(message, &cure),
            Event::Failure { message } => drop(self.failures.insert(message)),
            Event::Exit { status } => drop(self.failing_statuses.insert(status)),
            Event::Error { message } if !self.errors.contains(&message) => {
                self.errors.push(message)
            }
            Event::Found { .. } | Event::Error { .. } => {}
        }
    }

    fn has_failed(&self, name: &str) -> bool {
        self.tests.get(name).is_some_and(|test| test.status.is_failure())
    }

    /// Gives each test the coverage that came apart from its verdict.
    fn gather_coverage(&mut self) {
        for (name, mut more) in std::mem::take(&mut self.more_coverage) {
            let Some(test) = self.tests.get_mut(&name) else { continue };
            if let Some(Measured::Counts(own)) = test.coverage.take() {
                more.absorb(own);
            }
            test.coverage = Measured::counts(more);
        }
    }

    /// The tests that have been running for longer than `limit`, each with its time.
    fn older_than(&self, limit: Duration) -> impl Iterator<Item = (&String, Duration)> {
        let ages = self.open.iter().map(|(name, started)| (name, started.elapsed()));
        ages.filter(move |&(_, age)| age > limit)
    }
}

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
}

impl Session<'_> {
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
        loop {
            let is_further =
                self.plan.is_rerun || self.plan.only.is_some() || !journal.tests.is_empty();
            if is_further && kept.is_none() {
                kept = KeptReports::before(driver, command)?;
            }
            let (path, plan_path, interrupt) =
                (driver.scratch.path(), driver.scratch.path(), driver.scratch.path());
            let mut file = File::create(&path).and_then(|_| File::open(&path)).at(&path)?;
            let plan = Orders {
                journal: &path,
                root: &driver.root,
                only: self.plan.only.as_ref(),
                coverage: matches!(self.plan.measure, Measure::Coverage | Measure::Trace),
                order: self.plan.measure == Measure::Order,
                rerun: self.plan.is_rerun,
                branches: self.plan.branches,
                done: journal.tests.keys().chain(&journal.parents).map(String::as_str).collect(),
                share: self.share,
                timeout: self.plan.timeout.map(|limit| limit.as_secs_f64()),
                interrupt: &interrupt,
                once: self.plan.once,
                only_on_failure: self.plan.only_on_failure,
            };
            fs::write(&plan_path, serde_json::to_vec(&plan).at(&plan_path)?).at(&plan_path)?;

            let (before, mut hung) = (journal.tests.len(), Vec::new());
            let (started, mut interrupted_at) = (Instant::now(), None);
            let finished = driver.relay(command.env(PLAN, &plan_path), || {
                journal.catch_up(&mut file, driver);
                if driver.is_interrupted() {
                    let since = *interrupted_at.get_or_insert_with(|| {
                        let hanging = journal.older_than(HANGING);
                        hung.extend(
                            hanging.map(|(it, age)| (it.clone(), Ending::Interrupted(age))),
                        );
                        let _ = File::create(&interrupt);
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
                if self.plan.measure == Measure::Order {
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
            journal.unread.clear();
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
            _ if driver.is_interrupted() || self.plan.measure == Measure::Order => true,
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
            ..Round::default()
        })
    }
}
