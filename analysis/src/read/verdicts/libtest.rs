//! What `cargo test` prints, with `-q` or without, and with `--format json`.
//!
//! A test is its binary and its name, and only cargo's `Running` lines, on standard error, name
//! the binary. Output that is not captured lands between a test's name and its result, so the list
//! of failures at the end of a run decides. With `-q` that list is all that names a test.

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use super::totals::{Totals, with};
use crate::base::codes::Code;
use crate::base::escape::without_escapes;
use crate::base::input::{Input, decode};
use crate::base::paths;
use crate::base::problem::{Problem, Result};
use crate::lang::libtest::{self, Ended};
use crate::model::Verdict;
use crate::read::{Format, Head, Read, Reader, Role, TestResult};

pub(super) const FORMAT: Format =
    Format { name: "libtest output", role: Role::Other, recognise, read: Read::Each(read) };

fn recognise(head: &Head<'_>) -> bool {
    let is_json = |line: &[u8]| line.starts_with(b"{") && line.ends_with(b"}");
    head.has("running ")
        && head.lines().any(|line| line.starts_with(b"running ") && starts_run(&decode(line)))
        && (head.has("test result: ")
            || head.has(" ... ") && head.lines().any(|line| line.starts_with(b"test ")))
        || head.has("\"test_count\"") && head.has("\"suite\"") && head.lines().any(is_json)
}

fn starts_run(line: &str) -> bool {
    libtest::planned(line).is_some()
}

impl From<Ended> for Verdict {
    fn from(ended: Ended) -> Self {
        match ended {
            Ended::Passed => Self::Passed,
            Ended::Failed => Self::Failed,
            Ended::Ignored => Self::Skipped,
        }
    }
}

/// By the first word, in text or JSON. Another test's output may follow it.
fn verdict(word: &str) -> Verdict {
    match word.split([' ', ',']).next().unwrap_or_default() {
        "failed" => Verdict::Failed,
        "bench:" => Verdict::Skipped,
        word => libtest::ended(word).map_or(Verdict::Unknown, Into::into),
    }
}

/// The name in `Running tests/fines.rs (target/debug/deps/fines-585cfb5e3c2ad596)`.
fn binary(running: &str) -> String {
    let path = paths::normalise(running.rsplit_once('(').map_or(running, |(_, path)| path));
    let name = paths::file_name(&path);
    name.rsplit_once('-').map_or(name, |(name, _hash)| name).into()
}

/// The name and what follows it, in `test a::b ... ok`. Another test's output may come first.
fn test_line(line: &str) -> Option<(&str, &str)> {
    libtest::test_line(line).or_else(|| {
        let start = line[..line.find(" ...")?].rfind("test ")?;
        let (name, rest) = libtest::test_line(&line[start..])?;
        (!name.contains(' ') && verdict(rest) != Verdict::Unknown).then_some((name, rest))
    })
}

/// A line of `--format json`, or the numbers of a summary.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    r#type: String,
    event: String,
    name: String,
    stdout: String,
    message: String,
    passed: Option<usize>,
    failed: Option<usize>,
}

#[derive(Default)]
struct State {
    binary: String,
    /// The line at which the current run of a binary started.
    started: Option<u64>,
    /// The tests of that run, and each one's index by its name.
    results: Vec<TestResult>,
    by_name: HashMap<String, usize>,
    /// Whether a line has named a test as it ran, which none does under `-q`.
    is_verbose: bool,
    /// The test whose captured output is being shown.
    shown: Option<usize>,
    /// The names below the last `failures:`, while nothing else has followed it.
    failures: Option<Vec<String>>,
}

fn read(input: &Input, reader: &mut Reader) -> Result<()> {
    let mut state = State::default();
    input.lines(|number, line| state.line(number, &without_escapes(&decode(line)), reader))?;
    state.end_run(None, reader)
}

impl State {
    fn test(&mut self, name: &str) -> usize {
        *self.by_name.entry(name.into()).or_insert_with(|| {
            let mut result = TestResult::in_suite(&self.binary, "::", name, Verdict::Unknown);
            // nextest puts the binary and a dollar sign before the name.
            result.aliases.extend(name.split_once('$').map(|(_, own)| own.into()));
            self.results.push(result);
            self.results.len() - 1
        })
    }

    fn line(&mut self, number: u64, line: &str, reader: &mut Reader) -> Result<()> {
        let text = line.trim();
        if let Some(name) = libtest::heading(text).filter(|_| text.ends_with(" stdout ----")) {
            (self.shown, self.failures) = (Some(self.test(name)), None);
        } else if matches!(text, "failures:" | "successes:") {
            (self.shown, self.failures) = (None, (text == "failures:").then(Vec::new));
        } else if let Some(summary) = text.strip_prefix("test result: ") {
            let (passed, failed) =
                libtest::summary(summary).map(|it| (it.passed, it.failed)).unzip();
            let summary = Event { passed, failed, ..Event::default() };
            self.end_run(Some((number, summary)), reader)?;
        } else if let Some(at) = self.shown {
            self.results[at].test.stack.extend([line, "\n"]);
        } else if let Some(failures) = self.failures.as_mut().filter(|_| line.starts_with("    ")) {
            failures.push(text.into());
        } else if let Some(running) = text.strip_prefix("Running ") {
            self.binary = binary(running);
        } else if text.starts_with("Doc-tests ") {
            self.binary.clear();
        } else if starts_run(text) {
            self.end_run(None, reader)?;
            self.started = Some(number);
        } else if let Some(event) = Some(text)
            .filter(|text| text.starts_with('{'))
            .and_then(|text| serde_json::from_str::<Event>(text).ok())
            .filter(|event| !event.event.is_empty())
        {
            self.event(number, event, reader)?;
        } else if let Some((name, rest)) = test_line(text) {
            let at = self.test(name);
            let test = &mut self.results[at].test;
            (test.verdict, self.is_verbose) = (verdict(rest.trim()), true);
            if test.verdict == Verdict::Unknown {
                test.stack = format!("{rest}\n");
            }
        } else if let Some(name) = libtest::terse_failure(text) {
            let at = self.test(name);
            self.results[at].test.verdict = Verdict::Failed;
        } else if let Some(waiting) =
            self.results.last_mut().filter(|last| last.test.verdict == Verdict::Unknown)
        {
            match text {
                "ok" | "FAILED" => waiting.test.verdict = verdict(text),
                _ => waiting.test.stack.extend([line, "\n"]),
            }
        }
        Ok(())
    }

    fn event(&mut self, number: u64, event: Event, reader: &mut Reader) -> Result<()> {
        match (event.r#type.as_str(), event.event.as_str()) {
            ("suite", "started") => {
                self.end_run(None, reader)?;
                (self.started, self.is_verbose) = (Some(number), true);
            }
            ("suite", _) => self.end_run(Some((number, event)), reader)?,
            ("test", word) => {
                let at = self.test(&event.name);
                let test = &mut self.results[at].test;
                test.verdict = test.verdict.max(verdict(word));
                test.stack.extend([event.stdout, event.message]);
            }
            _ => {}
        }
        Ok(())
    }

    /// Adds the tests of a run. It has no summary if it crashed.
    fn end_run(&mut self, summary: Option<(u64, Event)>, reader: &mut Reader) -> Result<()> {
        if let Some((line, Event { passed, failed, .. })) = summary {
            let failures = self.failures.take().unwrap_or_default();
            if Some(failures.len()) == failed {
                let failures: HashSet<usize> =
                    failures.iter().map(|name| self.test(name)).collect();
                for (at, TestResult { test, .. }) in self.results.iter_mut().enumerate() {
                    test.verdict = match test.verdict {
                        _ if failures.contains(&at) => Verdict::Failed,
                        Verdict::Skipped => Verdict::Skipped,
                        _ => Verdict::Passed,
                    };
                }
            }
            let (mut totals, named) = (Totals::default(), with(Verdict::Passed, &self.results));
            totals.exactly(
                "failed",
                failed,
                with(Verdict::Failed, &self.results) + with(Verdict::Unknown, &self.results),
            );
            if self.is_verbose {
                totals.exactly("passed", passed, named);
            } else {
                reader.add_unnamed_passes(
                    passed.unwrap_or(0).saturating_sub(named),
                    "`cargo test -q` names no passing test: run it without -q.",
                );
            }
            reader.warn_if(totals.warning().map(|warning| warning.at(line)));
        } else if let Some(line) = self.started {
            let cause = "this run of tests has no summary, so some results are missing";
            reader.warn(Problem::coded(Code::NoSummary, cause).at(line));
        }
        let next = Self { binary: self.binary.clone(), ..Self::default() };
        for mut result in std::mem::replace(self, next).results {
            let test = &mut result.test;
            match test.verdict {
                Verdict::Unknown | Verdict::Failed => {
                    (test.verdict, test.stack) = (Verdict::Failed, test.stack.trim().into())
                }
                Verdict::Passed | Verdict::Skipped => test.stack.clear(),
            }
            reader.add_result(result)?;
        }
        Ok(())
    }
}
