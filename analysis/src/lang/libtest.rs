//! Parses the output of libtest, the harness of Rust's `#[test]`, in its pretty, terse and JSON
//! formats. Saved output, a board's log and a running test program are all read with [`Run`].
//!
//! Output that is not captured lands between a test's name and its verdict, and can hide either.
//! So the list of failures at the end of a run decides.

use std::collections::HashMap;

use serde::Deserialize;

use crate::base::escape::without_escapes;

/// How libtest says that a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ended {
    /// `ok`
    Passed,
    /// `FAILED`
    Failed,
    /// `ignored`, perhaps with a reason.
    Ignored,
    /// `bench:`, with a time.
    Measured,
}

/// The numbers in the summary that ends a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// Tests that passed.
    pub passed: usize,
    /// Tests that failed.
    pub failed: usize,
    /// Tests that were ignored.
    pub ignored: usize,
    /// Benchmarks that ran.
    pub measured: usize,
}

/// One test of a run.
#[derive(Debug, Default)]
pub struct Case {
    /// Empty in the terse format, which names only the tests that fail.
    pub name: String,
    /// Absent until it has a verdict.
    pub ended: Option<Ended>,
    /// What came between its name and its verdict.
    pub printed: String,
    /// Its captured output, if the run has listed it as failing.
    pub shown: Option<String>,
}

/// What a line was.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Line<'a> {
    /// It names a new test, and then has this output.
    Test(&'a str),
    /// What follows is the captured output of the test with this index.
    Heading(Option<usize>),
    /// Any other line of libtest's own.
    Own,
    Output,
}

/// A line of `--format json`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    r#type: String,
    event: String,
    name: String,
    stdout: String,
    message: String,
    test_count: usize,
    shuffle_seed: Option<u64>,
    #[serde(flatten)]
    summary: Summary,
}

/// What one run of a test program has said.
#[derive(Default)]
pub struct Run {
    /// How many tests it set out to run.
    pub planned: Option<usize>,
    /// Whether they run in a random order.
    pub shuffled: bool,
    /// Its tests, in the order in which they were first mentioned.
    pub cases: Vec<Case>,
    /// The test that was named before its output, while more of that may follow.
    pub open: Option<usize>,
    /// The latest summary. A run that was cut short has none.
    pub summary: Option<Summary>,
    /// Whether it names its passing tests.
    pub(crate) is_verbose: bool,
    by_name: HashMap<String, usize>,
    /// The text from the first `failures:` on.
    tail: String,
    /// Whether captured output has begun, in which a line may say anything.
    pub(crate) is_showing: bool,
}

impl Run {
    /// Reads a test program's whole output so far.
    pub fn of(output: &str) -> Self {
        let (mut run, output) = (Self::default(), uncoloured(output));
        for line in output.lines().skip_while(|line| !Self::default().begins_anew(line)) {
            run.read(line);
        }
        run.finish();
        run
    }

    /// Whether the line starts another run.
    pub(crate) fn begins_anew(&self, line: &str) -> bool {
        let starts = |it: Event| it.r#type == "suite" && it.event == "started";
        !self.is_showing && (planned(line.trim()).is_some() || event(line).is_some_and(starts))
    }

    /// Takes the next line, which has no colours.
    pub(crate) fn read<'a>(&mut self, line: &'a str) -> Line<'a> {
        let text = line.trim();
        if let Some(rest) = text.strip_prefix("test result: ") {
            self.summary = summary(rest).or(self.summary);
        }
        let heading = heading(text).filter(|it| text.ends_with(" stdout ----") || self.knows(it));
        if line == "failures:" || heading.is_some() || !self.tail.is_empty() {
            self.tail.extend([line, "\n"]);
        }
        if let Some(name) = heading {
            self.is_showing = true;
            return Line::Heading(self.by_name.get(name).copied());
        } else if matches!(text, "failures:" | "successes:") {
            return Line::Heading(None);
        } else if text.starts_with("test result: ") {
            return Line::Own;
        } else if self.is_showing {
            return Line::Output;
        }
        if let Some(count) = planned(text).filter(|_| self.planned.is_none()) {
            (self.planned, self.shuffled) = (Some(count), text.contains("shuffle seed"));
        } else if let Some(event) = event(text) {
            self.take(event);
        } else if let Some((name, rest)) = test_line(text) {
            return self.begin(name, rest);
        } else if let Some(name) = text.strip_suffix(" --- FAILED") {
            self.named(name).ended = Some(Ended::Failed);
        } else if let Some(open) = self.open.filter(|_| self.tail.is_empty()) {
            let open = &mut self.cases[open];
            let Some(ended) = ended(text) else {
                open.printed.extend([line, "\n"]);
                return Line::Output;
            };
            open.ended = Some(ended);
        } else if let Some(marks) = marks(text).filter(|_| !self.is_verbose) {
            self.cases.extend(marks.into_iter().map(|it| Case { ended: it, ..Case::default() }));
        } else {
            return Line::Output;
        }
        Line::Own
    }

    fn knows(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    fn add(&mut self, name: &str) -> &mut Case {
        let at = self.cases.len();
        // libtest-mimic puts a kind in brackets before a name, but not in its list of failures.
        let bare = name.strip_prefix('[').and_then(|it| Some(it.split_once("] ")?.1.trim_start()));
        self.by_name.extend(bare.into_iter().chain([name]).map(|name| (name.into(), at)));
        self.cases.push(Case { name: name.into(), ..Case::default() });
        &mut self.cases[at]
    }

    fn named(&mut self, name: &str) -> &mut Case {
        match self.by_name.get(name) {
            Some(&at) => &mut self.cases[at],
            None => self.add(name),
        }
    }

    fn begin<'a>(&mut self, name: &str, rest: &'a str) -> Line<'a> {
        if !std::mem::replace(&mut self.is_verbose, true) {
            // What looked like the marks of the terse format was output.
            (self.cases, self.by_name) = Default::default();
        }
        if let Some(open) = self.open.map(|at| &mut self.cases[at]) {
            // Its verdict may be joined to its last output.
            let has_failed = open.printed.trim_end().ends_with("FAILED");
            open.ended = if has_failed { Some(Ended::Failed) } else { open.ended };
            open.ended.get_or_insert(Ended::Passed);
        }
        self.open = ended(rest).is_none().then_some(self.cases.len());
        let (printed, case) = (if self.open.is_some() { rest } else { "" }, self.add(name));
        (case.ended, case.printed) = (ended(rest), format!("{printed}\n"));
        Line::Test(printed)
    }

    fn take(&mut self, event: Event) {
        match (&*event.r#type, &*event.event) {
            ("suite", "started") => {
                self.planned = Some(event.test_count);
                (self.shuffled, self.is_verbose) = (event.shuffle_seed.is_some(), true);
            }
            ("suite", _) => self.summary = Some(event.summary),
            ("test", "failed") => {
                let case = self.named(&event.name);
                case.ended = Some(Ended::Failed);
                case.shown.get_or_insert_default().extend([event.stdout, event.message]);
            }
            ("test", word) => {
                let case = self.named(&event.name);
                case.ended = case.ended.or(ended(word));
            }
            _ => {}
        }
    }

    /// Lets the list before the last summary decide the verdicts, if the two agree.
    pub(crate) fn finish(&mut self) {
        let tail = std::mem::take(&mut self.tail);
        let before = tail.rsplit_once("\ntest result: ").map_or(&*tail, |(before, _)| before);
        let is_list = |(_, list): &(&str, &str)| !list.lines().any(|line| heading(line).is_some());
        let (shown, list) =
            before.rsplit_once("failures:\n").filter(is_list).unwrap_or((before, ""));
        let names = list.lines().filter_map(|line| line.strip_prefix("    ")).map(str::trim);
        let mut failures: Vec<_> = names.collect();
        if self.summary.is_some_and(|it| it.failed == 0 && self.is_showing) {
            failures.clear();
        }
        if self.summary.is_some_and(|it| it.failed == failures.len()) {
            for case in self.cases.iter_mut().filter(|it| !it.name.is_empty()) {
                let stands = |it: &Ended| matches!(it, Ended::Ignored | Ended::Measured);
                case.ended = case.ended.filter(stands).or(Some(Ended::Passed));
            }
            for name in failures {
                let case = self.named(name);
                (case.ended, case.shown) = (Some(Ended::Failed), Some(String::new()));
            }
            self.open = None;
        }
        let (has_failed, mut current) = (|it: &Case| it.ended == Some(Ended::Failed), None);
        for line in shown.lines() {
            let at = heading(line.trim()).and_then(|name| self.by_name.get(name).copied());
            if at.is_some() {
                current = at.filter(|&at| has_failed(&self.cases[at]));
            } else if let Some(at) = current {
                self.cases[at].shown.get_or_insert_default().extend([line, "\n"]);
            }
        }
    }

    /// The captured output of this test, if it is listed as failing.
    pub fn shown(&self, name: &str) -> Option<&str> {
        self.cases[*self.by_name.get(name)?].shown.as_deref()
    }
}

fn event(line: &str) -> Option<Event> {
    let event = line.starts_with('{').then(|| serde_json::from_str::<Event>(line).ok())?;
    event.filter(|event| !event.event.is_empty())
}

/// The verdicts in a line of the terse format, such as `..i. 87/90`.
fn marks(line: &str) -> Option<Vec<Option<Ended>>> {
    let (marks, progress) = line.split_once(' ').unwrap_or((line, ""));
    progress.chars().all(|it| it.is_ascii_digit() || it == '/').then_some(())?;
    let known = [('.', Ended::Passed), ('F', Ended::Failed), ('i', Ended::Ignored)];
    marks.chars().map(|mark| known.iter().find(|it| it.0 == mark).map(|it| Some(it.1))).collect()
}

/// The text without the terminal's codes for colours.
pub fn uncoloured(text: &str) -> String {
    without_escapes(text)
}

/// The number in `running 3 tests`, which a shuffle seed may follow.
pub fn planned(line: &str) -> Option<usize> {
    let (count, rest) = line.trim_end().strip_prefix("running ")?.split_once(' ')?;
    let word = rest.split_once(" (").map_or(rest, |(word, _)| word);
    count.parse().ok().filter(|_| ["test", "tests"].contains(&word))
}

/// The name in `test NAME ... ok`, and what follows the dots. Another test's output may come first.
fn test_line(line: &str) -> Option<(&str, &str)> {
    let (before, rest) = line.split_once(" ...")?;
    let after_output = || {
        let name = before.rsplit_once("test ")?.1;
        (!name.contains(' ') && ended(rest.trim()).is_some()).then_some(name)
    };
    let name = before.strip_prefix("test ").or_else(after_output)?;
    let modes = [" - should panic", " - compile fail", " - compile"];
    let name = modes.iter().fold(name.trim(), |name, mode| name.trim_end_matches(mode));
    Some((name, rest.trim()))
}

/// The verdict that follows the dots, which a time may follow.
fn ended(text: &str) -> Option<Ended> {
    let is_ignored = |it: &str| ["ignored, ", "ignored ("].iter().any(|sign| it.starts_with(sign));
    match text.split(" <").next()? {
        "ok" => Some(Ended::Passed),
        "FAILED" => Some(Ended::Failed),
        word if word.starts_with("bench:") => Some(Ended::Measured),
        word => (word == "ignored" || is_ignored(word)).then_some(Ended::Ignored),
    }
}

/// The name in `---- NAME stdout ----`, above a test's output. libtest-mimic leaves out `stdout`.
fn heading(line: &str) -> Option<&str> {
    let name = line.strip_prefix("---- ")?.strip_suffix(" ----")?;
    Some(name.strip_suffix(" stdout").unwrap_or(name))
}

/// The numbers in what follows `test result: `.
fn summary(text: &str) -> Option<Summary> {
    let count = |word| text.split_once(word)?.0.rsplit(' ').next()?.parse::<usize>().ok();
    Some(Summary {
        passed: count(" passed")?,
        failed: count(" failed")?,
        ignored: count(" ignored").unwrap_or(0),
        measured: count(" measured").unwrap_or(0),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_kind_of_line_with_what_options_add_to_it() {
        assert_eq!(planned("running 1 test\n"), Some(1));
        assert_eq!(planned("running 12 tests (shuffle seed: 7)"), Some(12));
        assert_eq!(planned("running 3 testers"), None);
        assert_eq!(test_line("test a::b - should panic   ... ok"), Some(("a::b", "ok")));
        assert_eq!(test_line("test a ..."), Some(("a", "")));
        let verdicts = ["ok <0.001s>", "FAILED", "ignored, slow", "okay"].map(ended);
        assert_eq!(
            verdicts,
            [Some(Ended::Passed), Some(Ended::Failed), Some(Ended::Ignored), None]
        );
        assert_eq!(["---- a stdout ----", "---- a ----"].map(heading), [Some("a"); 2]);
        let totals = summary("FAILED. 3 passed; 2 failed; 1 ignored; 0 measured; 9 filtered out");
        assert_eq!(totals, Some(Summary { passed: 3, failed: 2, ignored: 1, measured: 0 }));
    }

    #[test]
    fn a_run_inside_captured_output_is_not_taken_for_the_real_one() {
        let inner = "running 1 test\ntest x ... FAILED\n\nfailures:\n\n---- x stdout ----\nno\n\n\
                     failures:\n    x\n\ntest result: FAILED. 0 passed; 1 failed\n";
        let run = Run::of(&format!(
            "running 2 tests\ntest [unit] a ... ok\ntest [unit] b ... FAILED\n\nfailures:\n\n\
             ---- b ----\n{inner}\nfailures:\n    b\n\ntest result: FAILED. 1 passed; 1 failed\n"
        ));
        let cases = Vec::from_iter(run.cases.iter().map(|it| (&*it.name, it.ended.unwrap())));
        assert_eq!(cases, [("[unit] a", Ended::Passed), ("[unit] b", Ended::Failed)]);
        assert_eq!(run.shown("[unit] b").unwrap().trim(), inner.trim());
    }
}
