//! The tests of one package: what its process said of them, and more processes for the tests that
//! a crash kept from running, or that a plan names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::time::Duration;

use crosstab_analysis::Problem;

use super::blocks::Blocks;
use super::coverage::Measurer;
use super::journal::Journal;
use super::output::{Printed, message};
use crate::driver::Driver;
use crate::model::{At, HANGING, Plan, Result, Status, Test};
use crate::process::words::{option, without};
use crate::process::{Ending, Limit};
use crate::protocol::{Launch, Orders, PLAN, Reader};

/// The test program's flags that only its first run needs.
const FIRST_RUN_ONLY: [&str; 12] = [
    "-test.artifacts",
    "-test.bench",
    "-test.blockprofile",
    "-test.coverprofile",
    "-test.cpuprofile",
    "-test.fuzz",
    "-test.fuzzcachedir",
    "-test.gocoverdir",
    "-test.memprofile",
    "-test.mutexprofile",
    "-test.testlogfile",
    "-test.trace",
];

/// Each package's import path, and how its program is started.
pub(super) type Programs = Vec<(String, Launch)>;

pub(super) struct Found {
    pub(super) test: Test,
    /// Whether it ran beside other tests, so that its counters were theirs too.
    pub(super) shared: bool,
    /// How long it had been running, if a time limit or Ctrl-C ended it.
    pub(super) hung: Option<Duration>,
}

/// The results of one package, gathered from its processes.
pub(super) struct Package<'a> {
    driver: &'a Driver,
    plan: &'a Plan,
    /// Absent if nothing is measured.
    blocks: Option<&'a Blocks>,
    pub(super) path: &'a str,
    pub(super) launch: &'a Launch,
    /// By their names within the package.
    pub(super) tests: BTreeMap<String, Found>,
    pub(super) failures: Vec<Problem>,
    /// The seed with which its tests were shuffled.
    pub(super) seed: Option<String>,
    /// Tests and parents that a later process is to skip.
    done: BTreeSet<String>,
    parents: BTreeSet<String>,
    /// Whether parallel tests take turns.
    pub(super) serial: bool,
    /// The limit on each test.
    pub(super) timeout: Option<Duration>,
    /// For a run that gives no verdicts, the limit on each process, in the place of the user's.
    pub(super) allowance: Option<Duration>,
}

impl<'a> Package<'a> {
    pub(super) fn new(
        driver: &'a Driver,
        plan: &'a Plan,
        blocks: Option<&'a Blocks>,
        (path, launch): (&'a str, &'a Launch),
    ) -> Self {
        let (tests, failures, seed, done, parents, serial, allowance) = Default::default();
        let timeout = plan.timeout;
        Self {
            driver,
            plan,
            blocks,
            path,
            launch,
            tests,
            failures,
            seed,
            done,
            parents,
            serial,
            timeout,
            allowance,
        }
    }

    /// Takes in the process that `go test` ran. If that crashed, and the plan is not for `once`, it
    /// runs what was not reached.
    pub(super) fn finish(&mut self, ending: Ending, once: bool) -> Result<()> {
        let printed = Printed::of(self.launch);
        self.seed = printed.seed();
        let (crashed, failure) = self.take_in(&self.launch.journal(), ending, &printed)?;
        let is_on = |word: &String| ["-test.failfast", "-test.failfast=true"].contains(&&**word);
        if crashed && !once && !self.launch.arguments.iter().any(is_on) {
            self.driver.progress.note_once(format!(
                "The tests of {} ended early, so any that were left run in a new process. --once \
                 forbids that.",
                self.path
            ));
            self.run(None)?;
        }
        self.account_for(failure);
        Ok(())
    }

    /// Runs these tests with their subtests, or all, in as many processes as their crashes make
    /// necessary.
    pub(super) fn run(&mut self, wanted: Option<&[String]>) -> Result<()> {
        let only = wanted.map(|names| names.iter().cloned().collect());
        let plan = Plan { only, timeout: self.timeout, ..Plan::default() };
        loop {
            let folder = self.driver.scratch.folder()?;
            let done = self.done.iter().cloned().collect();
            let mut orders = Orders::new(self.driver, &plan, (0, 1), done);
            orders.journal = folder.join("journal");
            orders.packages = self.blocks.map(|blocks| blocks.folder.clone());

            let mut program = self.launch.command(self.plan);
            let mut dropped = FIRST_RUN_ONLY.to_vec();
            if self.serial {
                dropped.push("-test.parallel");
                program.arg("-test.parallel=1");
            }
            if let Some(seed) = &self.seed {
                dropped.push("-test.shuffle");
                program.arg(format!("-test.shuffle={seed}"));
            }
            dropped.extend(self.allowance.iter().flat_map(|_| ["-test.failfast", "-test.timeout"]));
            if option(&self.launch.arguments, &["-test.gocoverdir"]).is_some() {
                program.arg(format!("-test.gocoverdir={}", folder.display()));
            }
            program.args(without(&self.launch.arguments, &dropped, &[]));
            program.env("GOCOVERDIR", &folder).env(PLAN, orders.write(self.driver)?);
            let finished = self.driver.read(&mut program, Limit::total(self.allowance))?;
            let (crashed, failure) =
                self.take_in(&orders.journal, finished.ending, &Printed::from(finished))?;
            let _ = fs::remove_dir_all(&folder);
            if !crashed {
                self.account_for(failure);
                return Ok(());
            }
        }
    }

    /// A process that fails though none of its tests does has failed in `TestMain`, say.
    fn account_for(&mut self, failure: Option<Problem>) {
        let explained = self.tests.values().any(|found| found.test.status.is_failure());
        if !explained && self.failures.is_empty() {
            self.failures.extend(failure);
        }
    }

    /// Returns whether the process died with tests left that another may reach, and its failure in
    /// case no test accounts for it.
    fn take_in(
        &mut self,
        path: &Path,
        ending: Ending,
        printed: &Printed,
    ) -> Result<(bool, Option<Problem>)> {
        let mut journal = Journal::default();
        journal.read(&mut Reader::open(path).at(path)?, self.blocks.is_some()).at(path)?;
        journal.close();
        let measurer = self.blocks.map(|it| Measurer::new(&journal, it, &self.launch.folder));
        let measurer = measurer.transpose()?;

        let last_words =
            if ending == Ending::Exited(0) { String::new() } else { printed.last_words(&journal) };
        // Go's own limit is on the package as a whole, and Ctrl-C ends everything.
        let go_s_limit = last_words.starts_with("panic: test timed out after ") && !journal.hung;
        let is_over = go_s_limit || matches!(ending, Ending::Interrupted(_) | Ending::TimedOut(_));
        let age = |test: usize| match ending {
            Ending::Interrupted(total) => Some(total.saturating_sub(journal.entries[test].since)),
            _ if go_s_limit => Some(journal.time.saturating_sub(journal.entries[test].since)),
            _ => self.timeout.filter(|_| journal.hung),
        };
        let mut dead = journal.suspects();
        dead.retain(|&test| match ending {
            Ending::Exited(0) | Ending::TimedOut(_) => false,
            Ending::Interrupted(_) => age(test) >= Some(HANGING),
            _ => true,
        });
        // To learn which of several ended the process, they are run again in turn.
        let unclear = dead.len() > 1 && !journal.hung && !is_over && !self.serial;
        if unclear {
            (self.serial, dead) = (true, Vec::new());
        }
        let (done_before, partial) = (self.done.len(), self.parents.clone());
        for (index, entry) in journal.entries.iter().enumerate() {
            // A parent that is run again lacks some of its subtests, and may fail for that.
            let is_partial = partial.contains(&entry.name);
            if entry.has_subtests() {
                self.parents.insert(entry.name.clone());
            }
            let died = dead.contains(&index);
            if died || entry.status.is_some() {
                self.done.insert(entry.name.clone());
            }
            let mut status = match entry.status {
                _ if is_partial => continue,
                _ if died => Status::Died,
                _ if entry.failed_itself() => Status::Failed,
                // A parent fails with its subtests, and would count them twice.
                _ if self.parents.contains(&entry.name) => continue,
                Some(status) => status,
                None => continue,
            };
            if status.is_failure() && ending == Ending::Exited(0) {
                self.driver.progress.warn(
                    format!(
                        "{} passes though some of its tests fail, so they are left out",
                        self.path
                    ),
                    "Have its TestMain exit with the status that m.Run returns.",
                );
                status = Status::Skipped;
            }
            // Under -count or -cpu a test runs several times, and its first failure stands.
            let earlier = self.tests.get(&entry.name).map(|found| found.test.status);
            if earlier.is_some_and(|earlier| earlier.is_failure() || !status.is_failure()) {
                continue;
            }
            let mut test = Test::new(&format!("{}.{}", self.path, entry.name), status);
            let hung = died.then(|| age(index)).flatten();
            test.seconds = hung.unwrap_or(entry.took).as_secs_f64();
            if status.is_failure() || self.blocks.is_some() {
                test.output = printed.own_output(entry);
                test.coverage = measurer.as_ref().and_then(|it| it.of(index, status.is_failure()));
            }
            if status.is_failure() {
                let death = died.then(|| match (ending, hung) {
                    (Ending::Interrupted(_), Some(age)) => Ending::Interrupted(age).to_string(),
                    (_, Some(limit)) if journal.hung => Ending::TimedOut(limit).to_string(),
                    _ if Printed::is_panic(&last_words) => last_words.clone(),
                    _ => format!("{ending}\n{last_words}"),
                });
                test.message = message(entry, death, &test.output);
            }
            let shared = journal.is_shared(index);
            self.tests.insert(entry.name.clone(), Found { test, shared, hung });
        }
        let failure = (!matches!(ending, Ending::Exited(0) | Ending::Interrupted(_))).then(|| {
            Problem::new(
                format!("{} {ending} though none of its tests failed", self.path),
                format!(
                    "Look at its TestMain, init functions and goroutines. It said:\n{last_words}"
                ),
            )
        });
        let ended_early = !dead.is_empty() || !matches!(ending, Ending::Exited(0 | 1));
        Ok((unclear || !is_over && ended_early && self.done.len() > done_before, failure))
    }
}
