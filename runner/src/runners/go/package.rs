//! The tests of one package: what its process said of them, and more processes for the tests that
//! a crash kept from running, or that a plan names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::time::Duration;

use crosstab_analysis::Problem;

use super::blocks::{self, Blocks};
use super::journal::{Entry, Journal};
use crate::driver::{Driver, KEPT_OUTPUT};
use crate::launch::Launch;
use crate::plan::Measure;
use crate::process::{Ending, Finished, Limit};
use crate::stop::{At, Result};
use crate::suite::{Status, Test, ends};
use crate::words::without;

/// Where the hook keeps its journal and finds its plan.
pub(super) const FOLDER: &str = "CROSSTAB_GO";
/// The test program. Another that a test starts keeps no journal.
pub(super) const PROGRAM: &str = "CROSSTAB_GO_PROGRAM";
/// Where the hook describes the packages.
pub(super) const PACKAGES: &str = "CROSSTAB_GO_PACKAGES";
pub(super) const TIMEOUT: &str = "CROSSTAB_GO_TIMEOUT";

/// The test program's flags that only its first run needs.
const FIRST_RUN_ONLY: [&str; 9] = [
    "-test.bench",
    "-test.blockprofile",
    "-test.coverprofile",
    "-test.cpuprofile",
    "-test.gocoverdir",
    "-test.memprofile",
    "-test.mutexprofile",
    "-test.testlogfile",
    "-test.trace",
];

/// A time limit as Go reads it.
pub(super) fn duration(limit: Duration) -> String {
    format!("{}ms", limit.as_millis().clamp(1, 1 << 40))
}

pub(super) struct Found {
    pub(super) test: Test,
    /// Whether its coverage may hold that of tests that ran beside it.
    pub(super) shared: bool,
    pub(super) parents: Vec<String>,
}

/// Which tests a process is to run: all, or these with their subtests, each beside its parents.
pub(super) type Wanted<'a> = Option<&'a [(String, Vec<String>)]>;

/// The results of one package, gathered from its processes.
pub(super) struct Package<'a> {
    driver: &'a Driver,
    blocks: &'a Blocks,
    pub(super) path: &'a str,
    pub(super) launch: &'a Launch,
    /// By their names within the package.
    pub(super) tests: BTreeMap<String, Found>,
    pub(super) failures: Vec<Problem>,
    /// Tests and parents that a later process is to skip.
    done: BTreeSet<String>,
    parents: BTreeSet<String>,
    /// Whether parallel tests take turns.
    pub(super) serial: bool,
    pub(super) timeout: Duration,
}

impl<'a> Package<'a> {
    pub(super) fn new(
        driver: &'a Driver,
        blocks: &'a Blocks,
        (path, launch): (&'a str, &'a Launch),
    ) -> Self {
        let (tests, failures, done, parents) = Default::default();
        let (serial, timeout) = (false, driver.timeout().unwrap_or(std::time::Duration::MAX));
        Self { driver, blocks, path, launch, tests, failures, done, parents, serial, timeout }
    }

    /// Takes in the process that `go test` ran, and runs what that did not reach.
    pub(super) fn finish(&mut self) -> Result<()> {
        let Some(finished) = self.launch.finished() else { return Ok(()) };
        let stdout = fs::read(self.launch.stdout()).at(&self.launch.record)?;
        if self.take_in(&self.launch.record, &finished, &stdout)? {
            self.run(None)?;
        }
        self.account_for(&finished);
        Ok(())
    }

    /// Runs these tests, in as many processes as their crashes make necessary.
    pub(super) fn run(&mut self, wanted: Wanted) -> Result<()> {
        loop {
            let folder = self.driver.folder()?;
            let wanted = wanted.unwrap_or_default();
            let parents = wanted.iter().flat_map(|(_, parents)| parents).map(|name| ('+', name));
            let orders = parents.chain(wanted.iter().map(|(name, _)| ('*', name)));
            let orders = orders.chain(self.done.iter().map(|name| ('-', name)));
            let plan: String = orders.map(|(order, name)| format!("{order}{name}\n")).collect();
            fs::write(folder.join("plan"), plan).at(&folder)?;

            let mut program = self.launch.command(self.driver);
            let mut theirs = without(&self.launch.arguments, &FIRST_RUN_ONLY, &[]);
            if self.serial {
                theirs = without(&theirs, &["-test.parallel"], &[]);
                program.arg("-test.parallel=1");
            }
            program.arg(format!("-test.gocoverdir={}", folder.display())).args(theirs);
            program.env("GOCOVERDIR", &folder).env(FOLDER, &folder);
            program.env(PROGRAM, &self.launch.program).env(TIMEOUT, duration(self.timeout));
            let finished = self.driver.read(&mut program, Limit::None)?;
            let cut_short = self.take_in(&folder, &finished, finished.stdout.as_bytes())?;
            let _ = fs::remove_dir_all(&folder);
            if !cut_short {
                self.account_for(&finished);
                return Ok(());
            }
        }
    }

    /// A process that fails though none of its tests does has failed in `TestMain`, say.
    fn account_for(&mut self, finished: &Finished) {
        let explained = self.tests.values().any(|found| found.test.status.is_failure());
        if !finished.succeeded() && !explained && self.failures.is_empty() {
            let said = ends(format!("{}{}", finished.stdout, finished.stderr).trim());
            self.failures.push(Problem::new(
                format!("{} {} though none of its tests failed", self.path, finished.ending),
                format!("Look at its TestMain, init functions and goroutines. It said:\n{said}"),
            ));
        }
    }

    /// Returns whether the process died with tests left that another may reach.
    fn take_in(&mut self, folder: &Path, finished: &Finished, stdout: &[u8]) -> Result<bool> {
        let path = folder.join("journal");
        let journal = Journal::read(&fs::read(&path).unwrap_or_default()).at(&path)?;
        let measured = self.driver.measure() != Measure::Nothing;
        let packages = journal.packages.iter().filter(|_| measured);
        let packages: Vec<_> =
            packages.map(|path| self.blocks.package(path)).collect::<Result<_>>()?;

        let mut dead = if finished.succeeded() { Vec::new() } else { journal.suspects() };
        // To learn which of several ended the process, they are run again in turn.
        let unclear = dead.len() > 1 && !journal.hung && !self.serial;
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
            let status = match entry.status {
                _ if is_partial => continue,
                _ if died => Status::Died,
                _ if entry.failed_itself() => Status::Failed,
                // A parent fails with its subtests, and would count them twice.
                _ if self.parents.contains(&entry.name) => continue,
                Some(status) => status,
                None => continue,
            };
            let mut test = Test::new(&format!("{}.{}", self.path, entry.name), status);
            test.output = own_output(entry, stdout);
            if status.is_failure() {
                let death = died.then(|| self.death(&journal, finished));
                test.message = message(entry, death, &test.output);
            }
            let (counts, shared) = journal.blocks(index, status.is_failure());
            test.coverage = blocks::lines(&packages, counts);
            let parents = journal.parents(index).map(|parent| parent.name.clone()).collect();
            // Under -count or -cpu a test runs several times, and its first failure stands.
            let earlier = self.tests.get(&entry.name).map(|found| found.test.status);
            if earlier.is_none_or(|earlier| status.is_failure() && !earlier.is_failure()) {
                self.tests.insert(entry.name.clone(), Found { test, shared, parents });
            }
        }
        let ended_early = !dead.is_empty() || !matches!(finished.ending, Ending::Exited(0 | 1));
        Ok(unclear || ended_early && self.done.len() > done_before)
    }

    fn death(&self, journal: &Journal, finished: &Finished) -> String {
        if journal.hung {
            return Ending::TimedOut(self.timeout).to_string();
        }
        let said = &finished.stderr;
        match ["panic: ", "fatal error: "].iter().filter_map(|sign| said.find(sign)).min() {
            Some(start) => ends(said[start..].trim()),
            None => format!("{}\n{}", finished.ending, ends(said.trim())),
        }
    }
}

/// Why the test failed, and then what it logged before.
fn message(entry: &Entry, death: Option<String>, output: &str) -> String {
    let (before, after) = entry.log.split_at(entry.logged_before);
    let after = after.iter().filter(|_| entry.failed_itself());
    let before = if entry.failed_itself() { before } else { &entry.log };
    let lines: Vec<&str> = after.chain(&death).chain(before).map(String::as_str).collect();
    match lines.join("\n") {
        log if !log.is_empty() => ends(log.trim()),
        _ if output.trim().is_empty() => "failed without a message".to_owned(),
        _ => ends(output.trim()),
    }
}

/// What the test printed, without the testing package's own lines.
fn own_output(entry: &Entry, stdout: &[u8]) -> String {
    let part = |range: &std::ops::Range<usize>| {
        stdout.get(range.start..range.end.min(stdout.len())).unwrap_or_default()
    };
    let bytes: Vec<u8> =
        entry.printed.iter().flat_map(part).take(KEPT_OUTPUT as usize).copied().collect();
    let is_log = |line: &str| {
        line.starts_with("    ") && (line.contains(".go:") || line.starts_with("        "))
    };
    let is_frame = |line: &str| {
        let starts = ["\x16", "=== ", "--- PASS: ", "--- FAIL: ", "--- SKIP: "];
        starts.iter().any(|start| line.trim_start().starts_with(start))
    };
    let text = String::from_utf8_lossy(&bytes);
    let mut in_log = false;
    let is_own = |line: &&str| {
        in_log = !entry.log.is_empty() && is_log(line) && (in_log || line.contains(".go:"));
        !in_log && !is_frame(line)
    };
    text.split_inclusive('\n').filter(is_own).collect()
}
