//! The tests that a harness has told of so far, and which of them each frame of hits belongs to.

use crate::base::codes::Code;
use crate::base::problem::{Problem, count, quoted};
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
    Tap,
}

/// What the current suite has said of its own size.
#[derive(Default)]
pub(super) struct Stated {
    /// The number of tests in TAP's plans.
    pub(super) planned: Option<usize>,
    pub(super) passed: usize,
    pub(super) failed: usize,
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
    /// Whether it failed because its suite could not be set up.
    pub never_ran: bool,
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
    /// How many failures the suites so far have told of.
    pub failures: usize,
    /// Whether no test has come since the end of a suite or of the recorder's run.
    pub is_finished: bool,
    /// Whether a frame or a name has come twice in a row in this suite, as if its line was repeated.
    pub has_twins: bool,
    pub(super) line: u64,
    /// The spaces that the current line begins with.
    pub(super) indent: usize,
    pub(super) stated: Stated,
    /// With ztest, the assertion that failed in the suite's set-up. With TAP, a line that may be
    /// the first half of a result.
    pub(super) held: Option<String>,
    pub(super) unread: Vec<u8>,
    pub(super) harness: Option<Harness>,
    pub libtest: Run,
    /// The first test of the current suite.
    pub(super) first: usize,
    /// What ztest puts before its tests' names, or the shape of what comes before TAP's results.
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
        (self.harness, self.is_finished) = (Some(harness), false);
    }

    pub(super) fn begin(&mut self, name: &str) {
        if !name.is_empty() && self.suite().last().is_some_and(|last| last.name == name) {
            self.has_twins = true;
            if self.harness == Some(Harness::Libtest) {
                self.doubt(format!("the test {} begins twice", quoted(name)));
            }
        }
        (self.open, self.closes_with_line) = (Some(self.reported.len()), false);
        (self.earlier, self.is_finished) = (self.sightings.len(), false);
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
        let (results, mut is_finished) = (self.suite().len(), self.is_finished);
        match (self.harness, self.stated.planned) {
            (Some(Harness::Tap), Some(planned)) if planned == results => is_finished = true,
            (Some(Harness::Tap), Some(planned)) => {
                let (planned, results) = (count(planned, "test"), count(results, "result"));
                self.warn(format!("TAP's plan is for {planned}, but the log has {results}"));
            }
            // defmt-test stops at its first failure.
            (None | Some(Harness::DefmtTest), _) => {}
            // The recorder's end frame has shown that the suite is whole.
            _ if is_finished => {}
            (Some(Harness::Tap), None) => {
                self.warn("TAP has no plan, so tests may be missing".into())
            }
            _ => self.warn("a suite stops before its totals, so tests may be missing".into()),
        }
        self.end_suite();
        self.is_finished = is_finished;
    }

    /// Ends the suite, and holds it to the numbers of passes and failures that the harness gives.
    pub(super) fn end_suite_with(&mut self, passed: usize, failed: usize) {
        let first = self.first;
        self.stated.failed = failed;
        self.end_suite();
        let with = |verdict| self.reported[first..].iter().filter(|t| t.verdict == verdict).count();
        let found = (with(Verdict::Passed), with(Verdict::Failed));
        // Where rows carry the verdicts, it is they that are held to the number of failures.
        let has_hits = self.reported[first..].iter().any(|test| !test.entries.is_empty());
        if has_hits && found != (passed, failed) {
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
        let skips_send = self.suite().len() == self.sightings.len();
        let sends_a_frame = |test: &ReportedTest| match self.harness {
            Some(Harness::Libtest) => test.verdict != Verdict::Skipped,
            Some(Harness::Tap) => skips_send || test.verdict != Verdict::Skipped,
            Some(Harness::Unity) => !is_unity_fixture(&test.name),
            _ => false,
        };
        let all = self.first..self.reported.len();
        let ran: Vec<usize> = all.filter(|&at| sends_a_frame(&self.reported[at])).collect();
        let has_twins = std::mem::take(&mut self.has_twins);
        if ran.len() == self.sightings.len() {
            if has_twins
                && self.sightings.iter().zip(&ran).any(|(seen, &it)| seen.owner != Some(it))
            {
                self.doubt(
                    "a line repeats, and the frames are not beside their tests' results".into(),
                );
            }
            self.sightings.iter_mut().zip(ran).for_each(|(seen, test)| seen.owner = Some(test));
        }
        self.give_out_frames();
        if let Some(test) = self.suite().iter().find(|test| test.entries.len() > 1) {
            let cause =
                format!("the test {} has several frames, which are added up", quoted(&test.name));
            self.doubt(cause);
        }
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
        let failed = self.suite().iter().filter(|test| test.verdict == Verdict::Failed).count();
        let stated = std::mem::take(&mut self.stated);
        self.failures = self.failures.saturating_add(failed.max(stated.failed));
        (self.first, self.earlier) = (self.reported.len(), 0);
        (self.harness, self.open, self.held, self.is_finished) = (None, None, None, true);
    }

    /// Warns that frames may have gone to the wrong tests, though no verdict is lost.
    fn doubt(&mut self, cause: String) {
        let cure = "Send one frame a test, and capture the log again.";
        self.warnings.push(Problem::new(cause, cure).at(self.line + 1));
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
