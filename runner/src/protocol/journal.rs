//! Reads a journal as it grows, and keeps what it has told of the tests.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use crosstab_analysis::values::Recording;
use crosstab_analysis::{Coverage, Visit};

use super::events::{Event, Ready, coverage_of, coverage_with_cases};
use super::lines::Reader;
use crate::driver::Driver;
use crate::model::{Measured, Status, Test};
use crate::parallel::lock;

#[derive(Default)]
pub(super) struct Journal {
    pub(super) groups: Vec<String>,
    pub(super) open: BTreeMap<String, Instant>,
    pub(super) parents: BTreeSet<String>,
    more_coverage: BTreeMap<String, Coverage>,
    pub(super) stacks: BTreeMap<String, String>,
    pub(super) orders: BTreeMap<String, BTreeMap<String, Vec<Visit>>>,
    pub(super) values: BTreeMap<String, Vec<Recording>>,
    pub(super) tests: BTreeMap<String, Test>,
    pub(super) outline: Coverage,
    pub(super) failures: BTreeSet<String>,
    pub(super) errors: Vec<String>,
    pub(super) failing_statuses: BTreeSet<i32>,
    /// Whether a test has reported its own death, which may have ended the runner too.
    pub(super) dying: bool,
    pub(super) nested_runners: i32,
    pub(super) ready: Vec<Ready>,
    pub(super) has_declined: bool,
}

impl Journal {
    pub(super) fn catch_up(&mut self, reader: &mut Reader, driver: &Driver) {
        let applied = reader.try_for_each(|event| event.map(|event| self.apply(event, driver)));
        if let Err(error) = applied {
            self.errors.push(format!("the journal of the tests is damaged: {error}"));
        }
    }

    fn apply(&mut self, event: Event, driver: &Driver) {
        let invocations = || lock(&driver.invocations);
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
            Event::End {
                name,
                status,
                message,
                output,
                coverage,
                cases,
                keep_failure,
                seconds,
            } => {
                let since_start = self.open.remove(&name).map(|at| at.elapsed().as_secs_f64());
                let seconds = seconds.or(since_start).unwrap_or(0.0).max(0.0);
                if keep_failure && self.has_failed(&name) {
                    return;
                }
                self.dying |= status == Status::Died;
                let coverage =
                    Measured::counts(coverage_with_cases(coverage.unwrap_or_default(), cases));
                // A runner that retries a test itself reports it again, and the last report counts.
                if self
                    .tests
                    .insert(name.clone(), Test { name, status, message, output, coverage, seconds })
                    .is_none()
                {
                    driver.progress.advance(status);
                }
            }
            Event::Ran { name, coverage } => {
                self.more_coverage.entry(name).or_default().absorb(coverage_of(coverage, 1));
            }
            Event::Order { name, files } => drop(self.orders.insert(name, files)),
            Event::Call(call) => invocations().pytest.push(call),
            Event::Node(it) => drop(invocations().node.insert(it.id, it)),
            Event::File { name, process } => drop(invocations().node_files.insert(name, process)),
            Event::Selection(it) => drop(invocations().selections.insert(it.name.clone(), it)),
            Event::Rerun { name, command } => drop(invocations().commands.insert(name, command)),
            Event::Values { name, recordings } => {
                self.values.entry(name).or_default().extend(recordings)
            }
            Event::Nested { running } => self.nested_runners += if running { 1 } else { -1 },
            Event::Ready(ready) => self.ready.push(ready),
            Event::Declined => self.has_declined = true,
            Event::Stack { name, stack } => drop(self.stacks.insert(name, stack)),
            Event::Outline { files } => self.outline.absorb(coverage_of(files, 0)),
            Event::Warning { message, cure } => driver.progress.warn(message, &cure),
            Event::Failure { message } => drop(self.failures.insert(message)),
            Event::Exit { status } => drop(self.failing_statuses.insert(status)),
            Event::Error { message } if !self.errors.contains(&message) => {
                self.errors.push(message)
            }
            Event::Found { .. } | Event::Error { .. } => {}
            // These go to the journals of shims, of Go's hook and of the debuggers.
            Event::Launch(_) | Event::Finish { .. } | Event::Step(_) | Event::Held { .. } => {}
        }
    }

    pub(super) fn has_failed(&self, name: &str) -> bool {
        self.tests.get(name).is_some_and(|test| test.status.is_failure())
    }

    /// Gives each test the coverage that came apart from its verdict.
    pub(super) fn gather_coverage(&mut self) {
        for (name, mut more) in std::mem::take(&mut self.more_coverage) {
            let Some(test) = self.tests.get_mut(&name) else { continue };
            if let Some(Measured::Counts(own)) = test.coverage.take() {
                more.absorb(own);
            }
            test.coverage = Measured::counts(more);
        }
    }

    /// The tests that have been running for longer than `limit`, each with its time.
    pub(super) fn older_than(&self, limit: Duration) -> impl Iterator<Item = (&String, Duration)> {
        let ages = self.open.iter().map(|(name, started)| (name, started.elapsed()));
        ages.filter(move |&(_, age)| age > limit)
    }
}
