//! Reads what CTest prints as it runs, and the tests' output in its `LastTest.log`.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use crate::model::{HANGING, Status};
use crate::process::Ending;
use crate::runners::c::framework::without_colours;

/// A test that CTest has started.
#[derive(Default)]
pub(super) struct Verdict {
    pub(super) name: String,
    /// Absent until it ends.
    pub(super) status: Option<Status>,
    /// Why it failed, unless that is just its exit status.
    pub(super) reason: String,
    /// The set-up tests whose failure kept it from running.
    pub(super) lacks: Option<String>,
    pub(super) timed_out: bool,
    pub(super) took: Duration,
    /// When it started, while it runs.
    since: Option<Instant>,
}

/// By CTest's own numbers.
#[derive(Default)]
pub(super) struct Verdicts {
    pub(super) tests: BTreeMap<usize, Verdict>,
    lacking: Option<String>,
}

/// `12: rest` as its two parts.
fn numbered(text: &str) -> Option<(usize, &str)> {
    let (number, rest) = text.trim_start().split_once(": ")?;
    Some((number.parse().ok()?, rest))
}

impl Verdicts {
    /// The tests that are running, each with its time so far.
    pub(super) fn running(&self) -> impl Iterator<Item = (&str, Duration)> {
        self.tests.values().filter_map(|test| Some((&*test.name, test.since?.elapsed())))
    }

    /// Counts as hanging the tests that have been running for long at Ctrl-C.
    pub(super) fn interrupt(&mut self) {
        for test in self.tests.values_mut() {
            let age = test.since.take().map(|since| since.elapsed());
            if let Some(age) = age.filter(|&age| age >= HANGING) {
                test.reason = Ending::Interrupted(age).to_string();
                (test.status, test.took) = (Some(Status::Died), age);
            }
        }
    }

    /// Takes in a line, and gives the number of the test that ends with it, if one does.
    pub(super) fn read(&mut self, line: &str) -> Option<usize> {
        let line = &*without_colours(line);
        if let Some((number, name)) = line.trim_start().strip_prefix("Start ").and_then(numbered) {
            // Under --repeat, CTest 4 numbers the runs after the name.
            let name = name.split_once(" (run ").map_or(name, |(name, _)| name).to_owned();
            let test = self.tests.entry(number).or_insert(Verdict { name, ..Verdict::default() });
            test.since = Some(Instant::now());
            return None;
        }
        if let Some(names) = line.strip_prefix("Failed test dependencies: ") {
            self.lacking = Some(names.trim().to_owned());
            return None;
        }
        let (counter, rest) = line.split_once("Test ")?;
        counter.chars().all(|c| c.is_ascii_digit() || "/ ".contains(c)).then_some(())?;
        let (number, rest) = numbered(rest.trim_start().strip_prefix('#')?)?;
        let test = self.tests.get_mut(&number)?;
        // A test's own output may hold lines of this shape, but hardly with its number and name.
        // `-W` may cut the name short.
        let same = rest.chars().zip(test.name.chars()).take_while(|(a, b)| a == b);
        let after = rest.get(same.map(|(c, _)| c.len_utf8()).sum()..)?;
        let result = after.trim_start_matches([' ', '.']);
        let is_cut =
            after.len() < rest.len() && ["***", "Passed"].iter().any(|it| result.starts_with(it));
        (rest.starts_with(&test.name) || is_cut).then_some(())?;
        let (words, seconds) = match result.strip_suffix(" sec") {
            Some(timed) => timed.rsplit_once(' ').unwrap_or((timed, "")),
            None => (result, ""),
        };
        let words = words.trim();
        let has = |word: &str| words.starts_with(&format!("***{word}"));
        let lacks = self.lacking.take().filter(|_| has("Not Run"));
        let status = match () {
            () if words.starts_with("Passed") => Status::Passed,
            () if has("Skipped") || has("Not Run (Disabled)") || lacks.is_some() => Status::Skipped,
            () if has("Timeout") || words.contains("***Exception") => Status::Died,
            () => Status::Failed,
        };
        let took = seconds.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
        (test.took, test.since) = (took.unwrap_or_default(), None);
        test.reason = if status.is_failure() { reason(words, test.took) } else { String::new() };
        (test.status, test.lacks, test.timed_out) = (Some(status), lacks, has("Timeout"));
        Some(number)
    }
}

fn reason(words: &str, took: Duration) -> String {
    let signals = [("SegFault", 11), ("Illegal", 4), ("Numerical", 8), ("aborted", 6)];
    if words.starts_with("***Timeout") {
        let limit = (took.as_secs_f64() * 2.0).floor() / 2.0;
        return format!("timed out after {limit} s, which is CTest's limit for it");
    }
    match signals.iter().find(|(word, _)| words.contains("***Exception") && words.contains(word)) {
        Some(&(_, signal)) => Ending::Signalled(signal).to_string(),
        None => words.trim_start_matches("***Failed").replace("***", " ").trim().to_owned(),
    }
}

/// What each test printed on both streams, by its number.
pub(super) fn outputs(log: &str) -> HashMap<usize, &str> {
    const START: &str = "\nOutput:\n----------------------------------------------------------\n";
    const END: &str = "<end of output>\nTest time = ";
    let (mut outputs, mut rest) = (HashMap::new(), log);
    while let Some((head, after)) = rest.split_once(START) {
        let (output, after) = after.split_once(END).unwrap_or((after, ""));
        let number = |line: &str| line.split_once(" Test: ")?.0.split_once('/')?.0.parse().ok();
        outputs.extend(head.lines().rev().find_map(number).map(|number: usize| (number, output)));
        rest = after;
    }
    outputs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_kind_of_verdict_and_not_those_of_a_nested_ctest() {
        let mut verdicts = Verdicts::default();
        let output = "    Start 1: a b\n1/4 Test #1: a b ....***Failed    0.01 sec\n\
            1/1 Test #1: inner ...   Passed    0.00 sec\n    Start 2: c\n\
            Failed test dependencies: a b\n2/4 Test #2: c ......***Not Run   0.00 sec\n\
            \x20   Start 3: d\n3/4 Test #3: d ......***Not Run   0.00 sec\n\
            \x20   Start 10: e\n4/4 Test #10: e ...Subprocess aborted***Exception:   0.00 sec";
        assert_eq!(output.lines().filter_map(|line| verdicts.read(line)).count(), 4);
        let found = verdicts.tests.values().map(|test| (test.status.unwrap(), &*test.reason));
        assert_eq!(
            found.collect::<Vec<_>>(),
            [
                (Status::Failed, ""),
                (Status::Skipped, ""),
                (Status::Failed, "Not Run"),
                (Status::Died, "crashed with SIGABRT")
            ]
        );
    }
}
