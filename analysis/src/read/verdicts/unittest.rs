//! What Python's `unittest` prints, after `TextTestResult` in its `runner.py`.
//!
//! With `-v` each test has a heading, `test_a (module.Class.test_a)`, and a status after ` ... `.
//! Before 3.11 the brackets hold only the class. A docstring or the test's own output may come in
//! between, so the sections at the end say who failed. Without `-v` only those name a test.

use std::collections::{BTreeMap, BTreeSet};

use super::log;
use super::totals::{Totals, outside_tests};
use crate::base::codes::Code;
use crate::base::input::{Input, decode};
use crate::base::problem::{Problem, Result};
use crate::model::{Test, Verdict};
use crate::read::{Format, Head, Read, Reader, Role, TestResult};

pub(super) const FORMAT: Format =
    Format { name: "unittest output", role: Role::Other, recognise, read: Read::Each(read) };

const RULE: &str = "----------------------------------------------------------------------";
const DOUBLE_RULE: &str = "======================================================================";

fn recognise(head: &Head<'_>) -> bool {
    let is_heading = |line: &[u8]| {
        line.starts_with(b"test")
            && heading(&decode(line)).is_some_and(|(_, rest)| rest.starts_with(" ..."))
    };
    head.has(") ...") && head.lines().any(is_heading)
        || head.has(RULE)
            && head.lines().any(|line| line.starts_with(b"Ran ") && ran(&decode(line)).is_some())
}

/// The number in `Ran 3 tests in 0.1s`.
fn ran(line: &str) -> Option<usize> {
    let (number, rest) = line.strip_prefix("Ran ")?.split_once(" test")?;
    number.parse().ok().filter(|_| rest.trim_start_matches('s').starts_with(" in "))
}

/// A test's class or module, and its own name.
type Name = (String, String);

/// The test that the text starts with, and the rest of the text.
fn heading(text: &str) -> Option<(Name, &str)> {
    let (own, rest) = text.split_once(" (")?;
    let (path, rest) = rest.split_once(')')?;
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.<>-".contains(c))
    };
    let class = path.strip_suffix(own).and_then(|class| class.strip_suffix('.')).unwrap_or(path);
    (is_name(own) && is_name(path)).then(|| ((class.into(), own.into()), rest))
}

/// Whether it is a fixture of a class or a module, or stands for a module that did not load.
fn is_no_test((class, own): &Name) -> bool {
    matches!(own.as_str(), "setUpClass" | "tearDownClass" | "setUpModule" | "tearDownModule")
        || class.starts_with("unittest.loader.")
}

/// Whether it may head a line with a status. A test's output may look so too, as in `Loading (cache) ... `.
fn is_qualified(name: &Name) -> bool {
    name.0.contains('.') || name.1.contains('.') || is_no_test(name)
}

/// The status that ends a line, other than that of a failure with a section, and whether it stands
/// where the runner writes one. Elsewhere it may follow the test's output, or be part of that.
fn status(line: &str) -> Option<(Verdict, bool)> {
    let skip = ["skipped '", "skipped \""].iter().filter_map(|word| line.find(word)).min();
    let skip = skip.filter(|_| line.ends_with(['\'', '"']));
    let words = [
        ("ok", Verdict::Passed),
        ("expected failure", Verdict::Skipped),
        ("unexpected success", Verdict::Failed),
    ];
    let ending = words.iter().find_map(|&(word, said)| Some((line.strip_suffix(word)?, said)));
    let (before, said) = skip.map(|at| (&line[..at], Verdict::Skipped)).or(ending)?;
    Some((said, before.is_empty() || before.ends_with(" ... ")))
}

#[derive(Default)]
struct State {
    tests: BTreeMap<Name, Test>,
    /// The test that is running, or whose section is being read.
    current: Option<Name>,
    /// A heading alone on its line, which is one only if a docstring and ` ... ` follow.
    pending: Option<Name>,
    /// Whether the running test has had a status where the runner writes one.
    has_status: bool,
    in_sections: bool,
    after_double_rule: bool,
    in_traceback: bool,
    /// The headings of tests, and the sections of failures and errors, subtests' too.
    headings: usize,
    sections: usize,
    /// The number of tests that the summary gives, until the line after it is read.
    ran: Option<usize>,
    /// The tests whose last line so far does not end in `ok` or another word for success.
    unsuccessful: BTreeSet<Name>,
}

fn read(input: &Input, reader: &mut Reader) -> Result<()> {
    let mut state = State::default();
    input.lines(|number, line| {
        let line = log::line(line);
        match state.ran {
            Some(ran)
                if line.starts_with("OK")
                    || line.starts_with("FAILED")
                    || line.starts_with("NO TESTS") =>
            {
                let warning = state.check(ran, &line, reader);
                reader.warn_if(warning.map(|warning| warning.at(number)));
                return std::mem::take(&mut state).finish(reader);
            }
            _ => state.line(line.trim_end()),
        }
        Ok(())
    })?;
    if !state.tests.is_empty() && state.ran.is_none() {
        state.crashed();
        let cause = "this run of tests has no summary, so some results are missing";
        reader.warn(Problem::coded(Code::PlanNotMet, cause));
    }
    state.finish(reader)
}

impl State {
    fn line(&mut self, line: &str) {
        let after_double_rule = std::mem::replace(&mut self.after_double_rule, line == DOUBLE_RULE);
        let section =
            line.split_once(": ").filter(|_| after_double_rule).and_then(|(word, rest)| {
                let word = word.split(" [").next()?;
                Some((word, heading(rest)?.0))
                    .filter(|_| matches!(word, "FAIL" | "ERROR" | "UNEXPECTED SUCCESS"))
            });
        if let Some((word, name)) = section {
            self.sections += usize::from(word != "UNEXPECTED SUCCESS");
            self.tests.entry(name.clone()).or_default().verdict = Verdict::Failed;
            (self.current, self.in_sections, self.in_traceback) = (Some(name), true, false);
        } else if let Some(tests) = ran(line) {
            (self.ran, self.current) = (Some(tests), None);
        } else if !self.in_sections {
            self.progress(line);
        } else if line == RULE {
            self.in_traceback = true;
        } else if let Some(test) = self.current().filter(|_| line != DOUBLE_RULE) {
            test.stack.extend([line, "\n"]);
        }
    }

    fn current(&mut self) -> Option<&mut Test> {
        let name = self.current.as_ref().filter(|_| !self.in_sections || self.in_traceback)?;
        self.tests.get_mut(name)
    }

    fn progress(&mut self, line: &str) {
        // Before 3.11, a test whose subtests failed has no status, and the next follows on its line.
        let mut pieces = line.split_inclusive(" ... ");
        let is_heading = heading(line).is_some_and(|(name, rest)| {
            name.1.starts_with("test") && is_qualified(&name) && rest.starts_with(" ...")
        });
        if let Some(name) = self.pending.take().filter(|_| line.contains(" ...") && !is_heading) {
            self.start(name);
            // It is the docstring.
            pieces.next();
        }
        for piece in pieces {
            match heading(piece) {
                Some((name, "")) => self.pending = Some(name),
                Some((name, " ... " | " ...")) if is_qualified(&name) => self.start(name),
                _ => {}
            }
        }
        // An indented line is a subtest's, and skipping that does not skip its test.
        let said = status(line).filter(|_| !line.starts_with("  "));
        let Some(name) =
            self.current.clone().filter(|_| !line.is_empty() && self.pending.is_none())
        else {
            return;
        };
        // The last status counts, but what a later fixture prints is none.
        let said = said.filter(|&(_, is_in_place)| is_in_place || !self.has_status);
        if let Some((test, (said, is_in_place))) = self.current().zip(said) {
            test.verdict = said;
            self.has_status = is_in_place;
            self.unsuccessful.remove(&name);
        }
    }

    fn start(&mut self, name: Name) {
        self.headings += usize::from(!is_no_test(&name) || name.0.starts_with("unittest.loader."));
        self.tests.entry(name.clone()).or_default().verdict = Verdict::Passed;
        self.unsuccessful.insert(name.clone());
        (self.current, self.has_status) = (Some(name), false);
    }

    /// With no sections to go by, a test has failed unless its line says otherwise.
    fn crashed(&mut self) {
        for (_, test) in self.tests.iter_mut().filter(|(name, _)| self.unsuccessful.contains(name))
        {
            test.verdict = Verdict::Failed;
        }
    }

    /// Checks the tests against a line such as `FAILED (failures=1, skipped=2)`.
    fn check(&self, ran: usize, summary: &str, reader: &mut Reader) -> Option<Problem> {
        let total = |word: &str| {
            let mut parts = summary.split(['(', ',', ')']);
            parts
                .find_map(|part| {
                    part.trim().strip_prefix(word)?.strip_prefix('=')?.parse::<u32>().ok()
                })
                .map_or(0, |total| total as usize)
        };
        let mut totals = Totals::default();
        totals.exactly(
            "failures and errors",
            Some(total("failures").saturating_add(total("errors"))),
            self.sections,
        );
        if self.headings > 0 {
            // Python 3.12.1 alone leaves skipped tests out of the number that ran.
            totals.within(
                "tests",
                Some(ran),
                self.headings,
                self.headings.saturating_sub(total("skipped"))..=self.headings,
            );
            // Its number takes in skipped subtests and classes too.
            let skipped = total("skipped").saturating_add(total("expected failures"));
            let read = self.tests.values().filter(|test| test.verdict == Verdict::Skipped).count();
            totals.within("skipped", Some(skipped), read, read..=usize::MAX);
        } else {
            let failed = self.tests.keys().filter(|name| !is_no_test(name)).count();
            let others = ["skipped", "expected failures"]
                .map(total)
                .into_iter()
                .fold(failed, usize::saturating_add);
            reader.add_unnamed_passes(
                ran.saturating_sub(others),
                "Without -v, unittest names no passing test: run it with -v.",
            );
        }
        totals.warning()
    }

    fn finish(self, reader: &mut Reader) -> Result<()> {
        let mut outside = Vec::new();
        for (name, test) in self.tests {
            if is_no_test(&name) {
                outside.extend(
                    (test.verdict == Verdict::Failed).then(|| format!("{} ({})", name.1, name.0)),
                );
                continue;
            }
            let mut result = TestResult::in_suite(&name.0, ".", &name.1, test.verdict);
            result.test.stack = test.stack.trim().into();
            let is_exception = |line: &&str| {
                !line.starts_with([' ', '\t']) && !line.starts_with("Traceback") && !line.is_empty()
            };
            result.test.message =
                result.test.stack.lines().find(is_exception).unwrap_or_default().into();
            reader.add_result(result)?;
        }
        reader.warn_if(outside_tests(outside));
        Ok(())
    }
}
