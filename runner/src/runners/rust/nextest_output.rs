//! Reads the verdicts in what nextest prints, at whatever levels the user has chosen.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use super::libtest;
use crate::model::Status;

/// Output of one test beyond this is passed over.
const MOST: usize = 1 << 20;

/// The last that nextest has said of a test, in one round of a stress run.
#[derive(Default)]
pub(super) struct Said {
    /// From 0. It is 0 outside a stress run.
    pub(super) round: u32,
    /// Such as `PASS`, `TRY 2 FAIL` or `SIGABRT`.
    pub(super) status: String,
    pub(super) took: Duration,
    /// Whether it is listed below the summary. A test that was cancelled is not.
    pub(super) is_final: bool,
    /// What a failing test printed, as nextest shows it.
    shown: String,
}

#[derive(Default)]
pub(super) struct Output {
    /// By name and round.
    tests: HashMap<String, BTreeMap<u32, Said>>,
    /// How many tests passed, in the best round of a stress run.
    pub(super) passed: usize,
    /// Whether the summary has come.
    pub(super) has_ended: bool,
    /// Whether it said that a failure kept tests from running.
    pub(super) stopped_early: bool,
    /// The test whose output is being shown.
    current: Option<(String, u32)>,
    /// Output that is not captured, since the last line of nextest's.
    loose: String,
}

/// The status, time, round and test's name in a line such as `   FAIL [   0.004s] [1/3] (2/9) crate a::b`.
fn status_line(line: &str) -> Option<(&str, Option<Duration>, u32, &str)> {
    const WIDTH: usize = 12;
    let (status, rest) = line.split_once(" [")?;
    let is_status = status.len() == WIDTH || status.len() > WIDTH && !status.starts_with(' ');
    let is_capital =
        !status.contains(char::is_lowercase) || ["Summary", "Stress test"].contains(&status.trim());
    let (time, mut rest) = rest.split_once("] ").filter(|_| is_status && is_capital)?;
    let round = rest.strip_prefix('[').and_then(|it| it.split(['/', ']']).next());
    let round = round.and_then(|it| it.trim().parse::<u32>().ok()).unwrap_or(1);
    // That counter, and the one of progress.
    while rest.starts_with(['(', '[']) {
        rest = rest.split_once([')', ']'])?.1.trim_start();
    }
    let seconds = time.trim().strip_suffix('s').and_then(|it| it.parse().ok());
    Some((
        status.trim(),
        seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()),
        round.saturating_sub(1),
        rest.trim_end(),
    ))
}

impl Output {
    /// What stands of a test: its first failure, or else its latest round.
    pub(super) fn of(&self, test: &str) -> Option<&Said> {
        let mut rounds = self.tests.get(test)?.values();
        rounds.clone().find(|said| said.is_final && !said.is_pass()).or(rounds.next_back())
    }

    /// What stands of each test that nextest has mentioned.
    pub(super) fn all(&self) -> impl Iterator<Item = (&String, &Said)> {
        self.tests.keys().filter_map(|name| Some((name, self.of(name)?)))
    }

    /// Takes some whole lines, and returns the tests that they say have passed, with their rounds.
    pub(super) fn take_in(&mut self, text: &str) -> Vec<(String, u32)> {
        let mut passed = Vec::new();
        for line in libtest::uncoloured(text).lines() {
            match status_line(line) {
                Some((title @ ("Summary" | "Stress test"), .., totals)) => {
                    let count = totals.split_once(" passed").and_then(|it| it.0.rsplit(' ').next());
                    // The summary of a stress run counts rounds.
                    let count = count.filter(|_| !totals.contains(" stress run "));
                    self.passed =
                        self.passed.max(count.and_then(|it| it.parse().ok()).unwrap_or(0));
                    self.has_ended |= title == "Summary";
                    self.current = None;
                }
                Some((status, Some(took), round, name)) if !status.starts_with("SETUP") => {
                    let said = self.tests.entry(name.into()).or_default().entry(round).or_default();
                    if !said.is_final || said.is_pass() {
                        (said.round, said.status, said.took) = (round, status.into(), took);
                        said.is_final = self.has_ended;
                    }
                    let panics = libtest::panics(&self.loose);
                    let panic = name.split_once(' ').and_then(|(_, inner)| panics.get(inner));
                    said.shown.extend(panic.filter(|_| !said.is_pass()).map(String::as_str));
                    self.loose.clear();
                    self.current = (!said.is_pass()).then(|| (name.into(), round));
                    passed.extend(said.is_pass().then(|| (name.into(), round)));
                }
                Some(_) => self.current = None,
                None => self.take_output(line),
            }
        }
        passed
    }

    fn take_output(&mut self, line: &str) {
        let is_heading = |name: &str| line.contains("──") && line.to_lowercase().contains(name);
        let is_first = is_heading("stdout") || is_heading("output");
        let is_own = ["error: ", "warning: ", "  Cancelling ", "─────", "{\"type\":"];
        if !is_first && is_own.iter().any(|start| line.starts_with(start)) {
            self.stopped_early |= line.contains(" not run due to test failure");
            return;
        }
        let current = self.current.as_ref();
        match current.and_then(|(name, round)| self.tests.get_mut(name)?.get_mut(round)) {
            Some(said) if is_first => said.shown = "\n".into(),
            Some(said) if is_heading("stderr") => said.shown += "\n",
            Some(said) if said.shown.ends_with('\n') => {
                // The end of a long output says why the test failed.
                if said.shown.len() > 2 * MOST {
                    said.shown.drain(..said.shown.floor_char_boundary(MOST));
                }
                said.shown.extend([line.strip_prefix("    ").unwrap_or(line), "\n"]);
            }
            _ if self.loose.len() < MOST => self.loose.extend([line, "\n"]),
            _ => {}
        }
    }
}

impl Said {
    fn word(&self) -> &str {
        self.status.rsplit(' ').next().unwrap_or_default()
    }

    pub(super) fn is_pass(&self) -> bool {
        let is_failure = ["FAIL", "FL+", "-FL"].iter().any(|it| self.status.contains(it));
        let signs = ["PASS", "LEAK", "FLAKY", "SLOW"];
        !is_failure && signs.iter().any(|it| self.status.contains(it))
    }

    pub(super) fn timed_out(&self) -> bool {
        ["TIMEOUT", "TMT"].contains(&self.word())
    }

    /// Whether it failed by a panic or an error, and not for the lack of one.
    pub(super) fn panicked(&self) -> bool {
        self.word() == "FAIL" && !self.shown.contains(" - should panic")
    }

    /// What it printed, without libtest's lines.
    pub(super) fn text(&self) -> String {
        let frames = ["running 1 test", "failures:", "test result: "];
        let is_frame = |line: &str| {
            frames.iter().any(|it| line.starts_with(it))
                || line.starts_with("test ") && line.ends_with(" ... FAILED")
        };
        libtest::message(&Vec::from_iter(self.shown.lines().filter(|it| !is_frame(it))).join("\n"))
    }

    /// The status and message of a test that did not pass.
    pub(super) fn failure(&self) -> (Status, String) {
        let text = self.text();
        match self.word() {
            "FAIL" if !text.is_empty() => (Status::Failed, text),
            _ if self.timed_out() => (Status::Died, format!("timed out\n{text}")),
            _ if self.status.contains("FAIL") || self.status.contains("FL") => {
                (Status::Failed, format!("nextest says {}\n{text}", self.status))
            }
            signal => (Status::Died, format!("crashed with {signal}\n{text}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_summary_says_which_tests_failed() {
        let mut output = Output::default();
        let passed = output.take_in(
            "  TRY 1 FAIL [   0.1s] (───) p flaky\n  TRY 2 PASS [   0.1s] (1/3) p flaky\n\
            \x20 stdout ───\n    secret\n     SIGTERM [   0.1s] (3/3) p cancelled\n\
            \x20       FAIL [   0.1s] (2/3) p::t a b\n  stdout ───\n    noise\n  stderr ───\n\n    Error: why\n\
            \x20    Summary [   3.4s] 3 tests run: 1 passed, 2 failed\n        FAIL [   0.1s] (2/3) p::t a b\n\
            \x20    SIGABRT [   0.1s] p z\nerror: test run failed\n",
        );
        assert_eq!((passed, output.passed), (vec![("p flaky".to_owned(), 0)], 1));
        let said = |name| output.of(name).unwrap();
        assert_eq!(said("p::t a b").failure(), (Status::Failed, "Error: why\nnoise".into()));
        assert_eq!(said("p z").failure().0, Status::Died);
        assert!(said("p z").is_final && !said("p cancelled").is_final);
    }
}
