//! Follows one run of a test program that has libtest, the harness of `#[test]`.

use std::collections::{HashMap, HashSet};

use crosstab_analysis::lang::libtest::{self, Ended, test_line};
pub(super) use crosstab_analysis::lang::libtest::{planned, uncoloured};
use serde_json::Value;

use crate::model::{Status, ends};

/// What one run of a test program has said so far, in the pretty, terse or JSON format.
#[derive(Default)]
pub(super) struct Report {
    /// How many tests it set out to run.
    pub(super) planned: Option<usize>,
    pub(super) shuffled: bool,
    /// The tests that have ended, in order. The terse format names only those that fail.
    pub(super) ended: Vec<(Option<String>, Status)>,
    /// How many passed, failed and were ignored, if it came to its end.
    pub(super) totals: Option<[usize; 3]>,
    /// The failing tests that it listed at its end, each with what it printed.
    pub(super) failures: HashMap<String, String>,
}

impl Report {
    pub(super) fn read(stdout: &str) -> Self {
        let (stdout, mut report) = (uncoloured(stdout), Self::default());
        // A test that runs by itself is named before its output, and judged after it.
        let (mut open, mut last_line) = (None::<&str>, "");
        let totals = summary(&stdout).and_then(totals);
        let is_pretty = stdout.lines().any(|line| test_line(line).is_some());
        for line in stdout.lines().filter(|line| !line.is_empty()) {
            if line.starts_with("{ \"type\": ") {
                report.take_event(&serde_json::from_str(line).unwrap_or_default());
            } else if report.planned.is_none() {
                report.planned = planned(line);
                report.shuffled = line.contains("shuffle seed");
            } else if ["failures:", "successes:"].contains(&line) && totals.is_some() {
                break;
            } else if let Some((name, rest)) = test_line(line) {
                let earlier = if last_line.ends_with("FAILED") { "FAILED" } else { "ok" };
                let earlier = open.take().zip(status(earlier));
                let ended = earlier.into_iter().chain(status(rest).map(|status| (name, status)));
                report.ended.extend(ended.map(|(name, status)| (Some(name.into()), status)));
                open = status(rest).is_none().then_some(name);
            } else if let Some(name) = libtest::terse_failure(line) {
                report.ended.push((Some(name.into()), Status::Failed));
            } else if !is_pretty {
                report.ended.extend(marks(line).into_iter().flatten().map(|it| (None, it)));
            }
            last_line = line;
        }
        if let Some(totals) = totals.filter(|it| Some(it.iter().sum()) == report.planned) {
            report.totals = Some(totals);
            report.failures = if totals[1] > 0 { failures(&stdout) } else { HashMap::new() };
        }
        report
    }

    fn take_event(&mut self, event: &Value) {
        let number = |key: &str| event[key].as_u64().map(|number| number as usize);
        let word = event["event"].as_str().unwrap_or_default();
        match (event["name"].as_str(), word) {
            (None, "started") => {
                self.planned = number("test_count");
                self.shuffled = number("shuffle_seed").is_some();
            }
            (None, _) => {
                self.totals =
                    Some(["passed", "failed", "ignored"].map(|it| number(it).unwrap_or(0)));
            }
            (Some(name), "failed") => {
                let said = ["stdout", "message"].map(|key| event[key].as_str().unwrap_or_default());
                self.failures.insert(name.into(), said.concat());
                self.ended.push((Some(name.into()), Status::Failed));
            }
            (Some(name), _) => self.ended.extend(status(word).map(|it| (Some(name.into()), it))),
        }
    }

    /// Every test with its verdict, if all are named and they add up to the totals. Output that is
    /// not captured can hide a line, or pass for one.
    pub(super) fn verdicts(&self) -> Option<Vec<(&str, Status)>> {
        let named = self.ended.iter().map(|(name, status)| Some((name.as_deref()?, *status)));
        let named: Vec<_> = named.collect::<Option<_>>()?;
        let count = |wanted| named.iter().filter(|(_, status)| *status == wanted).count();
        let counts = [Status::Passed, Status::Failed, Status::Skipped].map(count);
        let distinct: HashSet<_> = named.iter().map(|(name, _)| name).collect();
        let agrees = |&(name, it): &(&str, Status)| it.is_failure() == self.said(name).is_some();
        (self.totals? == counts && distinct.len() == named.len() && named.iter().all(agrees))
            .then_some(named)
    }

    /// What the test printed, if it is listed as failing. libtest-mimic lists it without its kind.
    pub(super) fn said(&self, name: &str) -> Option<&str> {
        let bare = || self.failures.get(name.strip_prefix('[')?.split_once("] ")?.1.trim_start());
        self.failures.get(name).or_else(bare).map(String::as_str)
    }
}

fn status(text: &str) -> Option<Status> {
    libtest::ended(text).map(|ended| match ended {
        Ended::Passed => Status::Passed,
        Ended::Failed => Status::Failed,
        Ended::Ignored => Status::Skipped,
    })
}

/// The verdicts in a line of the terse format, such as `..i. 87/90`.
fn marks(line: &str) -> Option<Vec<Status>> {
    let (marks, progress) = line.split_once(' ').unwrap_or((line, ""));
    progress.chars().all(|it| it.is_ascii_digit() || it == '/').then_some(())?;
    let verdict = |mark| match mark {
        '.' => Some(Status::Passed),
        'F' => Some(Status::Failed),
        'i' => Some(Status::Skipped),
        _ => None,
    };
    marks.chars().map(verdict).collect()
}

/// The passed, failed and ignored tests of a summary. A benchmark that was measured has passed.
fn totals(summary: &str) -> Option<[usize; 3]> {
    libtest::summary(summary).map(|it| [it.passed + it.measured, it.failed, it.ignored])
}

/// The tests in the list before the last summary, each with the output that is shown for it.
fn failures(stdout: &str) -> HashMap<String, String> {
    let before = stdout.rsplit_once("\ntest result: ").unwrap_or_default().0;
    let (shown, list) = before.rsplit_once("\nfailures:\n").unwrap_or_default();
    let names = list.lines().filter_map(|line| line.strip_prefix("    "));
    let mut failures: HashMap<_, _> = names.map(|name| (name.to_owned(), String::new())).collect();
    let mut current = None;
    for line in shown.lines() {
        let name = libtest::heading(line);
        if name.is_some_and(|name| failures.contains_key(name)) {
            current = name;
        } else if let Some(said) = current.and_then(|name| failures.get_mut(name)) {
            said.extend([line, "\n"]);
        }
    }
    failures
}

/// Why a test failed, and then what it printed before.
pub(super) fn message(said: &str) -> String {
    let signs = ["\nthread '", "\nError: ", "\nnote: test did not panic"];
    let said = format!("\n{said}");
    let (before, cause) = said.split_at(signs.iter().find_map(|it| said.find(it)).unwrap_or(0));
    ends(format!("{}\n{}", cause.trim(), before.trim()).trim())
}

/// The first panic of each thread, by its name, in output that the tests share. Only its first
/// line and an assertion's values are taken, since any other line may be another test's.
pub(super) fn panics(shared: &str) -> HashMap<&str, String> {
    let mut panics = HashMap::new();
    for (at, sign) in shared.match_indices("thread '") {
        let mut lines = shared[at..].lines();
        let place = lines.next().filter(|line| line.contains(" panicked at "));
        let Some((place, (name, _))) = place.zip(shared[at + sign.len()..].split_once('\'')) else {
            continue;
        };
        let first = lines.next();
        let values =
            lines.take(2).take_while(|it| it.starts_with("  left") || it.starts_with(" right"));
        let lines: Vec<_> = [place].into_iter().chain(first).chain(values).collect();
        panics.entry(name).or_insert_with(|| lines.join("\n"));
    }
    panics
}

/// The names in the output of `--list`.
pub(super) fn listed(stdout: &str) -> impl Iterator<Item = &str> {
    let ends = [": test", ": benchmark", ": bench"];
    stdout.lines().filter_map(move |line| ends.iter().find_map(|end| line.strip_suffix(end)))
}

/// The last summary, from after `test result: `. A run that was cut short has none.
pub(super) fn summary(stdout: &str) -> Option<&str> {
    stdout.rsplit_once("\ntest result: ")?.1.lines().next()
}

/// What a test that ran alone printed, without libtest's lines around it, which hold a duration.
pub(super) fn own_output<'a>(stdout: &'a str, name: &str) -> &'a str {
    let after_name =
        stdout.split_once(&format!("test {name}")).and_then(|(_, rest)| rest.split_once(" ... "));
    let Some((_, rest)) = after_name else { return stdout };
    let ends = ["ok\n\ntest result: ", "FAILED\n\nfailures:\n"];
    ends.iter().filter_map(|end| rest.rfind(end)).max().map_or(rest, |end| &rest[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    const FAILED: &str = "\nrunning 1 test\ntest a::b - should panic ... one\ntwo FAILED\n\nfailures:\n\n\
                          failures:\n    a::b\n\ntest result: FAILED. 0 passed; finished in 0.01s\n\n";

    #[test]
    fn separates_a_test_s_output_from_libtest_s() {
        assert_eq!(own_output(FAILED, "a::b"), "one\ntwo ");
        assert_eq!(
            own_output("\nrunning 1 test\ntest t ... ok\nok\n\ntest result: ok.", "t"),
            "ok\n"
        );
        assert_eq!(own_output("\nrunning 1 test\ntest t ... cut sh", "t"), "cut sh");
    }

    #[test]
    fn lines_count_only_if_they_add_up_to_the_totals() {
        let run = "\nrunning 3 tests\ntest a ... \x1b[32mok\x1b(B\x1b[m\ntest b - should panic ... FAILED\n\
            test c ... ignored, slow\n\nsuccesses:\n\n---- a stdout ----\nsecret\n\nfailures:\n\n\
            ---- b stdout ----\ntest d ... ok\nwhy\n\nfailures:\n    b\n\n\
            test result: FAILED. 1 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out\n";
        let report = Report::read(run);
        let expected = [("a", Status::Passed), ("b", Status::Failed), ("c", Status::Skipped)];
        assert_eq!(report.verdicts().unwrap(), expected);
        assert_eq!(report.said("b").unwrap().trim(), "test d ... ok\nwhy");
        assert!(Report::read(&run.replace("test a", "noise test a")).verdicts().is_none());
    }

    #[test]
    fn a_run_that_is_cut_short_gives_the_tests_that_ended() {
        let ended = |text: &str| Report::read(&format!("running 9 tests\n{text}")).ended;
        let failed = (Some("b".to_owned()), Status::Failed);
        assert_eq!(ended("test b ... said\nFAILED\ntest c ... "), std::slice::from_ref(&failed));
        assert_eq!(
            ended(". 1/9\nb --- FAILED\ni"),
            [(None, Status::Passed), failed, (None, Status::Skipped)]
        );
    }
}
