//! What a harness prints between the frames: its tests' names, verdicts and messages.
//!
//! A file for each harness reads its lines. This one keeps the tests, and decides which test each
//! frame of hits belongs to.

mod defmt_test;
mod libtest;
#[cfg(test)]
mod tests;
mod unity;
mod ztest;

use crate::base::codes::Code;
use crate::base::problem::{Problem, Result, count};
use crate::model::Verdict;
use crate::read::check_tests;

/// The bytes that are kept of a line, and of all that a test prints.
const MOST_TEXT: usize = 8 << 10;
const UNFINISHED: &str = "It has no result: it crashed or hung, or the log is cut short.";

/// Each takes a line, and says whether it was the harness's own.
const HARNESSES: [fn(&mut Transcript, &str) -> bool; 4] =
    [libtest::read, defmt_test::read, ztest::read, unity::read];

/// The harness that the current suite belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Harness {
    Unity,
    Ztest,
    Libtest,
    DefmtTest,
}

/// A test as its harness tells of it.
#[derive(Default)]
pub(super) struct ReportedTest {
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
struct Sighting {
    entry: Option<usize>,
    owner: Option<usize>,
}

#[derive(Default)]
pub(super) struct Transcript {
    pub outcomes: Vec<ReportedTest>,
    pub warnings: Vec<Problem>,
    line: u64,
    unread: Vec<u8>,
    harness: Option<Harness>,
    /// The first outcome of the current suite.
    first: usize,
    /// What ztest puts before its tests' names.
    prefix: String,
    sightings: Vec<Sighting>,
    /// How many of them came before the last test that was begun.
    earlier: usize,
    /// The test that text and frames now belong to.
    open: Option<usize>,
    /// Whether it is open only to the end of this line.
    closes_with_line: bool,
}

impl Transcript {
    /// Takes text that lies outside frames.
    pub(super) fn feed(&mut self, text: &[u8]) -> Result<()> {
        for part in text.split_inclusive(|&byte| byte == b'\n') {
            let room = MOST_TEXT.saturating_sub(self.unread.len());
            self.unread.extend(&part[..part.len().min(room)]);
            if part.ends_with(b"\n") {
                self.read()?;
                self.line += 1;
                if std::mem::take(&mut self.closes_with_line) {
                    self.open = None;
                }
            }
        }
        Ok(())
    }

    /// Notes that a frame opens on this line, and reads what came before it there.
    pub(super) fn reach_frame(&mut self, line: u64) -> Result<()> {
        self.line = line - 1;
        self.read()
    }

    /// Takes a frame of hits, or one that could not be read.
    pub(super) fn sight(&mut self, entry: Option<usize>) {
        self.sightings.push(Sighting { entry, owner: self.open });
    }

    /// Ends the log.
    pub(super) fn finish(&mut self) -> Result<()> {
        self.read()?;
        self.abandon_suite();
        Ok(())
    }

    fn read(&mut self) -> Result<()> {
        let line = without_colour(&String::from_utf8_lossy(&std::mem::take(&mut self.unread)));
        let line = line.trim_matches(|c: char| c.is_whitespace() || c == '\0');
        if !line.is_empty() && !HARNESSES.iter().any(|read| read(self, line)) {
            self.say(line);
        }
        check_tests(self.outcomes.len())
    }

    /// Adds a line to what the open test printed.
    fn say(&mut self, line: &str) {
        if let Some(test) = self.open_test().filter(|test| test.text.len() < MOST_TEXT) {
            test.text += line;
            test.text.push('\n');
        }
    }

    fn open_test(&mut self) -> Option<&mut ReportedTest> {
        self.outcomes.get_mut(self.open?)
    }

    fn suite(&mut self) -> &mut [ReportedTest] {
        &mut self.outcomes[self.first..]
    }

    /// Begins a suite, after which one that printed no totals never will.
    fn begin_suite(&mut self, harness: Harness) {
        self.abandon_suite();
        self.harness = Some(harness);
    }

    fn begin(&mut self, name: &str) {
        (self.open, self.closes_with_line) = (Some(self.outcomes.len()), false);
        self.earlier = self.sightings.len();
        self.outcomes.push(ReportedTest { name: name.into(), ..ReportedTest::default() });
    }

    fn judge(&mut self, verdict: Verdict) {
        self.open_test().into_iter().for_each(|test| test.verdict = verdict);
    }

    fn abandon_suite(&mut self) {
        if self.harness == Some(Harness::Unity) {
            unity::abandon(self);
        }
        // defmt-test stops at its first failure.
        if self.harness.is_some_and(|harness| harness != Harness::DefmtTest) {
            self.warn("a suite stops before its totals, so tests may be missing".into());
        }
        self.end_suite();
    }

    /// Ends the suite, and holds it to the numbers of passes and failures that the harness gives.
    fn end_suite_with(&mut self, passed: usize, failed: usize) {
        let first = self.first;
        self.end_suite();
        let with = |verdict| self.outcomes[first..].iter().filter(|t| t.verdict == verdict).count();
        let found = (with(Verdict::Passed), with(Verdict::Failed));
        // Where rows carry the verdicts, a harness that names only its failures loses nothing.
        let has_hits = self.outcomes[first..].iter().any(|test| !test.entries.is_empty());
        if found.1 != failed || has_hits && found.0 != passed {
            self.warn(format!(
                "the harness counts {passed} passed and {failed} failed, but its lines show {} and {}",
                count(found.0, "passing test"),
                count(found.1, "failing test")
            ));
        }
    }

    fn give_out_frames(&mut self) {
        for Sighting { entry, owner } in std::mem::take(&mut self.sightings) {
            owner.into_iter().for_each(|owner| self.outcomes[owner].entries.extend(entry));
        }
    }

    fn end_suite(&mut self) {
        // One frame a test is surer than their places: a debugger may print a frame late, and a
        // tearDown may end the line first. Unity runs the tearDown of a test that it ignores.
        let sends_a_frame = |test: &ReportedTest| match self.harness {
            Some(Harness::Libtest) => test.verdict != Verdict::Skipped,
            Some(Harness::Unity) => !unity::is_fixture(&test.name),
            _ => false,
        };
        let all = self.first..self.outcomes.len();
        let ran: Vec<usize> = all.filter(|&at| sends_a_frame(&self.outcomes[at])).collect();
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
        (self.first, self.earlier) = (self.outcomes.len(), 0);
        (self.harness, self.open) = (None, None);
    }

    fn warn(&mut self, cause: String) {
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

fn without_colour(line: &str) -> String {
    let mut parts = line.split("\x1b[");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |plain, part| {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        plain + rest.strip_prefix(['m', 'K']).unwrap_or(rest)
    })
}

/// The number that comes just before `word` in the line.
fn number_before(line: &str, word: &str) -> Option<usize> {
    line.split_once(word)?.0.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
