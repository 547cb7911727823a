//! Reads the journal that the hook keeps of one process, and works out what each test ran.
//!
//! The counters that move between two events belong to the tests that were running then. A test
//! is credited with those, with what ran before the first test, and with its parents' own code.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use super::rounds::{Case, Rounds};
use crate::model::Status;
use crate::protocol::{Event, Reader, Step, StepKind as Kind};

/// A block's package, function and place in the function.
pub(super) type Block = [u32; 3];

/// How often each block ran.
pub(super) type Counts = HashMap<Block, u64>;

/// What ran between two events: for each block, its three numbers and its count.
type Stretch = Vec<u32>;

#[derive(Default)]
pub(super) struct Entry {
    pub(super) name: String,
    parent: Option<usize>,
    children: Vec<usize>,
    /// Absent if it never ended.
    pub(super) status: Option<Status>,
    pub(super) log: Vec<String>,
    /// How much of the log came before it failed.
    pub(super) logged_before: usize,
    /// The parts of standard output from when it alone was running.
    pub(super) printed: Vec<Range<u64>>,
    /// When it last began to run.
    pub(super) since: Duration,
    /// For how long it has run, up to its latest pause.
    pub(super) took: Duration,
    /// Whether another test ran beside it.
    pub(super) shared: bool,
    stretches: Vec<usize>,
    rounds: Rounds,
    /// The blocks of its own code, each with its first stretch and its count. They are summed once,
    /// since a test may have very many subtests.
    own: OnceCell<HashMap<Block, (usize, u64)>>,
    /// How many stretches there were when it started.
    start: usize,
    /// How many there were when it failed of itself, and not through a subtest.
    failure: Option<usize>,
    paused: bool,
    parallel: bool,
    /// How many subtests it is waiting for in `t.Run`.
    waits_for: usize,
}

impl Entry {
    pub(super) fn has_subtests(&self) -> bool {
        !self.children.is_empty()
    }

    pub(super) fn failed_itself(&self) -> bool {
        self.failure.is_some()
    }
}

#[derive(Default)]
pub(super) struct Journal {
    pub(super) entries: Vec<Entry>,
    /// The files that describe the packages, by their numbers.
    pub(super) packages: Vec<PathBuf>,
    stretches: Vec<Stretch>,
    /// The stretches before the first test: `init` functions and `TestMain`.
    set_up: Vec<usize>,
    running: BTreeSet<usize>,
    panicked: Option<usize>,
    pub(super) hung: bool,
    /// When the latest event happened.
    pub(super) time: Duration,
    printed: [u64; 2],
    /// The sizes of the two streams when a test last started, paused, resumed or ended.
    pub(super) settled: [u64; 2],
}

impl Journal {
    /// Takes in the steps that are new in a journal.
    pub(super) fn read(&mut self, reader: &mut Reader, with_counts: bool) -> io::Result<()> {
        for event in reader {
            let Event::Step(mut step) = event? else { continue };
            self.packages.append(&mut step.packages);
            let counts = Some(std::mem::take(&mut step.counts)).filter(|_| with_counts);
            self.credit(counts.unwrap_or_default(), step.printed.unwrap_or(self.printed));
            self.apply(step);
        }
        Ok(())
    }

    /// Gives the running test the rest of the output and the blame, once the process has ended.
    pub(super) fn close(&mut self) {
        self.credit(Vec::new(), [u64::MAX; 2]);
        for test in self.suspects() {
            self.entries[test].rounds.fail(self.stretches.len());
        }
    }

    fn credit(&mut self, counts: Vec<u32>, printed: [u64; 2]) {
        let stretch = (!counts.is_empty()).then_some(self.stretches.len());
        if self.entries.is_empty() {
            self.set_up.extend(stretch);
        }
        let (output, shared) = (self.printed[0]..printed[0], self.running.len() > 1);
        for &test in &self.running {
            let entry = &mut self.entries[test];
            entry.stretches.extend(stretch);
            entry.shared |= shared;
            entry.printed.extend((!output.is_empty() && !shared).then(|| output.clone()));
        }
        self.stretches.extend(stretch.map(|_| counts));
        self.printed = printed;
    }

    fn apply(&mut self, Step { kind, test, parent, text, time, .. }: Step) {
        let (now, time) = (self.stretches.len(), Duration::from_millis(time));
        self.time = self.time.max(time);
        self.hung |= kind == Kind::Hang;
        if kind == Kind::Start {
            let (test, parent) = (self.entries.len(), parent.checked_sub(1));
            let parent = parent.filter(|&parent| parent < test);
            self.entries.push(Entry { name: text, parent, start: now, ..Entry::default() });
            if let Some(parent) = parent {
                self.entries[parent].children.push(test);
                self.entries[parent].waits_for += 1;
            }
            return self.update(test, time);
        }
        let test = test.wrapping_sub(1);
        let Some(entry) = self.entries.get_mut(test) else { return };
        let held_parent = !entry.parallel && entry.status.is_none();
        match kind {
            Kind::Parallel => (entry.parallel, entry.paused) = (true, true),
            Kind::Pause | Kind::Resume => entry.paused = kind == Kind::Pause,
            Kind::Log => entry.log.push(text),
            Kind::Error | Kind::Panic => {
                entry.rounds.fail(now);
                if entry.failure.is_none() {
                    (entry.failure, entry.logged_before) = (Some(now), entry.log.len());
                }
            }
            Kind::Round => entry.rounds.begin(parent, text, now),
            Kind::Leave | Kind::Cut => entry.rounds.leave(parent, kind == Kind::Cut, now),
            Kind::Pass => entry.status = Some(Status::Passed),
            Kind::Fail => entry.status = Some(Status::Failed),
            Kind::Skip => entry.status = Some(Status::Skipped),
            _ => {}
        }
        let holds_parent = !entry.parallel && entry.status.is_none();
        if let Some(parent) = entry.parent.filter(|_| held_parent && !holds_parent) {
            self.entries[parent].waits_for -= 1;
        }
        self.panicked = self.panicked.or((kind == Kind::Panic).then_some(test));
        self.update(test, time);
    }

    /// Works out again whether the test and its parent are running.
    fn update(&mut self, test: usize, time: Duration) {
        for test in self.entries[test].parent.into_iter().chain([test]) {
            let entry = &mut self.entries[test];
            let is_running = !entry.paused && entry.waits_for == 0 && entry.status.is_none();
            if is_running && self.running.insert(test) {
                (entry.since, self.settled) = (time, self.printed);
            } else if !is_running && self.running.remove(&test) {
                entry.took += time.saturating_sub(entry.since);
                self.settled = self.printed;
            }
        }
    }

    pub(super) fn running(&self) -> impl Iterator<Item = &Entry> {
        self.running.iter().map(|&test| &self.entries[test])
    }

    /// The tests that may have ended the process: the one that panicked, or all that were running.
    pub(super) fn suspects(&self) -> Vec<usize> {
        self.panicked.map_or_else(|| self.running.iter().copied().collect(), |test| vec![test])
    }

    /// The test's parent, that one's parent, and so on.
    fn parents(&self, test: usize) -> impl Iterator<Item = &Entry> {
        let parent = |entry: &Entry| entry.parent.map(|parent| &self.entries[parent]);
        std::iter::successors(parent(&self.entries[test]), move |entry| parent(entry))
    }

    /// Whether some of what the test is credited with may be the work of another that ran beside it.
    pub(super) fn is_shared(&self, test: usize) -> bool {
        let entry = &self.entries[test];
        let mut children = entry.children.iter();
        entry.shared
            || self.parents(test).any(|it| it.shared)
            || children.any(|&it| self.is_shared(it))
    }

    fn counts<'s>(&'s self, stretches: &'s [usize]) -> impl Iterator<Item = (usize, Block, u64)> {
        stretches.iter().flat_map(|&at| {
            let counts = self.stretches[at].as_chunks().0.iter();
            counts.map(move |&[a, b, c, count]| (at, [a, b, c], u64::from(count)))
        })
    }

    /// What ran in these stretches.
    pub(super) fn sum(&self, stretches: &[usize]) -> Counts {
        let mut blocks = Counts::new();
        for (_, block, count) in self.counts(stretches) {
            *blocks.entry(block).or_default() += count;
        }
        blocks
    }

    /// Each block that ran, with the stretch in which it did if there was only one.
    pub(super) fn only_stretches(&self) -> HashMap<Block, Option<usize>> {
        let mut blocks = HashMap::new();
        for (at, block, _) in self.counts(&Vec::from_iter(0..self.stretches.len())) {
            blocks.entry(block).and_modify(|only| *only = None).or_insert(Some(at));
        }
        blocks
    }

    /// What the test ran outside its looped cases and before it failed, and those cases.
    pub(super) fn blocks(&self, test: usize, failed: bool) -> (Counts, Vec<Case>) {
        let entry = &self.entries[test];
        let end = entry.failure.unwrap_or(usize::MAX);
        let mut stretches = BTreeSet::from_iter(self.set_up.iter().copied());
        let (mut family, mut cases) = (vec![entry], Vec::new());
        if !entry.has_subtests() && !entry.shared {
            let outside;
            (outside, cases) = entry.rounds.split(&entry.stretches);
            stretches.extend(outside);
            family.clear();
        }
        while let Some(member) = family.pop() {
            stretches.extend(member.stretches.iter().filter(|&&stretch| stretch < end));
            family.extend(member.children.iter().map(|&child| &self.entries[child]));
        }
        let mut blocks = self.sum(&Vec::from_iter(stretches));
        let parents_end = if failed && !entry.parallel { entry.start } else { end };
        for parent in self.parents(test) {
            let own = parent.own.get_or_init(|| {
                let mut own = HashMap::new();
                for (at, block, count) in self.counts(&parent.stretches) {
                    own.entry(block).or_insert((at, 0)).1 += count;
                }
                own
            });
            for (block, (_, count)) in own.iter().filter(|(_, (first, _))| *first < parents_end) {
                *blocks.entry(*block).or_default() += count;
            }
        }
        (blocks, cases)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each step is an event, its test, the test's parent, and the block that ran before it, or 0.
    fn journal(steps: &[(&str, usize, usize, u32)]) -> Journal {
        let line = |&(event, test, parent, block): &(&str, usize, usize, u32)| {
            let counts = if block == 0 { vec![] } else { vec![0, 0, block, 1] };
            let event = serde_json::json!(
                { "event": "step", "kind": event, "test": test, "parent": parent, "text": "",
                  "counts": counts }
            );
            format!("{event}\n")
        };
        let (file, mut journal) = (tempfile::NamedTempFile::new().unwrap(), Journal::default());
        std::fs::write(&file, steps.iter().map(line).collect::<String>()).unwrap();
        journal.read(&mut Reader::open(file.path()).unwrap(), true).unwrap();
        journal
    }

    fn ran(journal: &Journal, test: usize, failed: bool) -> (Vec<u32>, bool) {
        let (blocks, shared) = (journal.blocks(test - 1, failed).0, journal.is_shared(test - 1));
        let blocks: BTreeSet<_> = blocks.into_keys().map(|[.., block]| block).collect();
        (blocks.into_iter().collect(), shared)
    }

    #[test]
    fn a_subtest_has_its_parent_s_code_and_a_failing_parent_its_subtests() {
        let journal = journal(&[
            ("start", 1, 0, 1),
            ("start", 2, 1, 2),
            ("error", 2, 0, 3),
            ("fail", 2, 0, 4),
            ("start", 3, 1, 0),
            ("pass", 3, 0, 5),
            ("error", 1, 0, 6),
            ("fail", 1, 0, 7),
        ]);
        assert_eq!(ran(&journal, 2, true), (vec![1, 2, 3], false));
        assert_eq!(ran(&journal, 3, false), (vec![1, 2, 5, 6, 7], false));
        assert_eq!(ran(&journal, 1, true), (vec![1, 2, 3, 4, 5, 6], false));
        assert!(journal.suspects().is_empty());
    }

    #[test]
    fn parallel_tests_share_only_what_ran_while_both_did() {
        let journal = journal(&[
            ("start", 1, 0, 0),
            ("parallel", 1, 0, 1),
            ("start", 2, 0, 0),
            ("parallel", 2, 0, 0),
            ("start", 3, 0, 0),
            ("pass", 3, 0, 2),
            ("resume", 1, 0, 0),
            ("resume", 2, 0, 0),
            ("counts", 0, 0, 3),
        ]);
        assert_eq!(ran(&journal, 1, false), (vec![1, 3], true));
        assert_eq!(ran(&journal, 3, false), (vec![2], false));
        assert_eq!(journal.suspects(), [0, 1]);
    }
}
