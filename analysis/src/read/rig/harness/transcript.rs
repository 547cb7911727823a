//! The tests that a harness has told of so far, and which of them each frame of hits belongs to.

use crate::base::codes::Code;
use crate::base::problem::{Problem, count};
use crate::lang::libtest::Run;
use crate::model::Verdict;

/// The bytes that are kept of a line, and of all that a test prints.
pub(super) const MOST_TEXT: usize = 8 << 10;
const UNFINISHED: &str = "It has no result: it crashed or hung, or the log is cut short.";

/// The harness that the current suite belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Harness {
    Unity,
    Ztest,
    Libtest,
    DefmtTest,
}

/// A test as its harness tells of it.
#[derive(Default)]
pub(crate) struct ReportedTest {
    /// Empty if the harness does not name it.
    pub name: String,
    pub verdict: Verdict,
    pub message: String,
    /// What was printed while it ran.
    pub text: String,
    /// Its frames of hits, as indices of the log's entries.
    pub entries: Vec<usize>,
}

/// A frame of hits in the current suite. A damaged one has no entry, and still holds its place.
pub(super) struct Sighting {
    pub(super) entry: Option<usize>,
    pub(super) owner: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Transcript {
    pub reported: Vec<ReportedTest>,
    pub warnings: Vec<Problem>,
    pub(super) line: u64,
    pub(super) unread: Vec<u8>,
    pub(super) harness: Option<Harness>,
    pub libtest: Run,
    /// The first test of the current suite.
    pub(super) first: usize,
    /// What ztest puts before its tests' names.
    pub(super) prefix: String,
    pub(super) sightings: Vec<Sighting>,
    /// How many of them came before the last test that was begun.
    pub(super) earlier: usize,
    /// The test that text and frames now belong to.
    pub(super) open: Option<usize>,
    /// Whether it is open only to the end of this line.
    pub(super) closes_with_line: bool,
}

impl Transcript {
    /// Adds a line to what the open test printed.
    pub(super) fn say(&mut self, line: &str) {
        if let Some(test) = self.open_test().filter(|test| test.text.len() < MOST_TEXT) {
            test.text += line;
            test.text.push('\n');
        }
    }

    pub(super) fn open_test(&mut self) -> Option<&mut ReportedTest> {
        self.reported.get_mut(self.open?)
    }

    pub(super) fn suite(&mut self) -> &mut [ReportedTest] {
        &mut self.reported[self.first..]
    }

    /// Begins a suite, after which one that printed no totals never will.
    pub(super) fn begin_suite(&mut self, harness: Harness) {
        self.abandon_suite();
        self.harness = Some(harness);
    }

    pub(super) fn begin(&mut self, name: &str) {
        (self.open, self.closes_with_line) = (Some(self.reported.len()), false);
        self.earlier = self.sightings.len();
        self.reported.push(ReportedTest { name: name.into(), ..ReportedTest::default() });
    }

    pub(super) fn judge(&mut self, verdict: Verdict) {
        self.open_test().into_iter().for_each(|test| test.verdict = verdict);
    }

    pub(super) fn abandon_suite(&mut self) {
        // In Unity, a last frame with no result is from the handler of the fault that ended the suite.
        if self.harness == Some(Harness::Unity)
            && let [at] = self.unowned()[..]
            && at + 1 == self.sightings.len()
            && at >= self.earlier
            && self.sightings[at].entry.is_some()
        {
            self.begin("");
            self.sightings[at].owner = self.open;
        }
        // defmt-test stops at its first failure.
        if self.harness.is_some_and(|harness| harness != Harness::DefmtTest) {
            self.warn("a suite stops before its totals, so tests may be missing".into());
        }
        self.end_suite();
    }

    /// Ends the suite, and holds it to the numbers of passes and failures that the harness gives.
    pub(super) fn end_suite_with(&mut self, passed: usize, failed: usize) {
        let first = self.first;
        self.end_suite();
        let with = |verdict| self.reported[first..].iter().filter(|t| t.verdict == verdict).count();
        let found = (with(Verdict::Passed), with(Verdict::Failed));
        // Where rows carry the verdicts, a harness that names only its failures loses nothing.
        let has_hits = self.reported[first..].iter().any(|test| !test.entries.is_empty());
        if found.1 != failed || has_hits && found.0 != passed {
            self.warn(format!(
                "the harness counts {passed} passed and {failed} failed, but its lines show {} and {}",
                count(found.0, "passing test"),
                count(found.1, "failing test")
            ));
        }
    }

    /// The sightings that belong to no test.
    pub(super) fn unowned(&self) -> Vec<usize> {
        (0..self.sightings.len()).filter(|&at| self.sightings[at].owner.is_none()).collect()
    }

    pub(super) fn give_out_frames(&mut self) {
        for Sighting { entry, owner } in std::mem::take(&mut self.sightings) {
            owner.into_iter().for_each(|owner| self.reported[owner].entries.extend(entry));
        }
    }

    pub(super) fn end_suite(&mut self) {
        // One frame a test is surer than their places: a debugger may print a frame late, and a
        // tearDown may end the line first. Unity runs the tearDown of a test that it ignores.
        let sends_a_frame = |test: &ReportedTest| match self.harness {
            Some(Harness::Libtest) => test.verdict != Verdict::Skipped,
            Some(Harness::Unity) => !is_unity_fixture(&test.name),
            _ => false,
        };
        let all = self.first..self.reported.len();
        let ran: Vec<usize> = all.filter(|&at| sends_a_frame(&self.reported[at])).collect();
        if ran.len() == self.sightings.len() {
            self.sightings.iter_mut().zip(ran).for_each(|(seen, test)| seen.owner = Some(test));
        }
        self.give_out_frames();
        for test in self.suite() {
            if test.verdict == Verdict::Unknown {
                test.verdict = Verdict::Failed;
                test.message = panic_message(&test.text).unwrap_or(UNFINISHED).into();
            } else if test.verdict != Verdict::Failed {
                (test.message, test.text) = Default::default();
            } else if test.message.is_empty() {
                let first = test.text.lines().next();
                test.message = panic_message(&test.text).or(first).unwrap_or_default().into();
            }
        }
        (self.first, self.earlier) = (self.reported.len(), 0);
        (self.harness, self.open) = (None, None);
    }

    pub(super) fn warn(&mut self, cause: String) {
        self.warnings.push(Problem::coded(Code::IncompleteLog, cause).at(self.line + 1));
    }
}

/// What a panic or one of ztest's assertions says. Rust puts a panic's place on a line before that.
fn panic_message(text: &str) -> Option<&str> {
    let is_failure =
        |line: &&str| line.contains("panicked at ") || line.contains("Assertion failed at ");
    let mut lines = text.lines().skip_while(|line| !is_failure(line));
    let first = lines.next()?;
    Some(if first.ends_with(':') { lines.next().unwrap_or(first) } else { first })
}

/// The number that comes just before `word` in the line.
pub(super) fn number_before(line: &str, word: &str) -> Option<usize> {
    line.split_once(word)?.0.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

pub(super) fn is_unity_fixture(name: &str) -> bool {
    name.starts_with("TEST(")
}
