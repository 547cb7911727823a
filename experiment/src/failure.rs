//! Whether a test fails on a variant in the way that it did in the real run.
//!
//! Undoing edits moves lines and may move code, so this is finer than comparing two messages.

use std::collections::HashSet;
use std::sync::LazyLock;

use crosstab_analysis::Dataset;
use crosstab_analysis::lang::{innermost_first, is_source, is_test_path, message_lines};
use crosstab_runner::without_volatile;
use regex_lite::Regex;

use crate::observation::{kind, pattern};

/// A place with its column.
static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w./\\-]+\.\w+:\d+(:\d+)?"));
/// How the languages say that code could not be loaded.
static UNLOADED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "Cannot find (module|package)|ERR_MODULE_NOT_FOUND|Failed to (load|resolve) (url|import)|\
         does not provide an export|ModuleNotFoundError|ImportError|SyntaxError|IndentationError|\
         NoClassDefFoundError|ClassNotFoundException",
    )
});

/// A path as a message gives it, and a line.
type Frame = (String, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Likeness {
    Same,
    /// It is the same kind of error at the same place, with other values or words.
    Akin,
    Other,
}

/// The names of a project's files, by which its frames are told from a library's.
pub(crate) struct OwnFiles(HashSet<String>);

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

impl OwnFiles {
    pub(crate) fn of(data: &Dataset) -> Self {
        Self(data.texts().map(|(path, _)| file_name(path).into()).collect())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    kind: String,
    is_unloaded: bool,
    /// The innermost frame of the project's own.
    raised_at: Option<Frame>,
    /// The innermost frame in test code.
    test_at: Option<Frame>,
    /// What it said, if that is the same on every run.
    said: Option<String>,
}

impl Failure {
    pub(crate) fn new(message: &str, own: &OwnFiles) -> Self {
        let mut frames = innermost_first([message, ""]);
        frames.retain(|(path, _)| is_source(path));
        let is_own = |(path, _): &&Frame| own.0.contains(file_name(path));
        let said = message_lines(message.trim_start(), message).join("\n");
        Self {
            kind: kind(message).into(),
            is_unloaded: UNLOADED.is_match(&said),
            raised_at: frames.iter().find(is_own).or(frames.first()).cloned(),
            test_at: frames.iter().filter(is_own).find(|(path, _)| is_test_path(path)).cloned(),
            said: Some(without_volatile(&PLACE.replace_all(&said, "")).into_owned()),
        }
    }

    /// For a failure whose words differ from run to run.
    pub(crate) fn forget_words(&mut self) {
        self.said = None;
    }

    /// How the failure on a variant compares with this one. `is_at` is given a path, a line of the
    /// variant and a line of the project, and says whether those are one place.
    pub(crate) fn compare(&self, other: &Self, is_at: impl Fn(&str, u32, u32) -> bool) -> Likeness {
        let is_one = |ours: &Option<Frame>, theirs: &Option<Frame>| match (ours, theirs) {
            (Some((path, now)), Some((other, line))) => path == other && is_at(path, *line, *now),
            _ => ours == theirs,
        };
        let has_same_words = self.said == other.said;
        // The code that raises the error may have moved, and the test meets it all the same.
        let is_below_the_test = |it: &Self| it.test_at.is_some() && it.test_at != it.raised_at;
        let has_moved = is_below_the_test(self) && is_below_the_test(other) && has_same_words;
        let is_in_place = is_one(&self.test_at, &other.test_at)
            && (has_moved || is_one(&self.raised_at, &other.raised_at));
        if !is_in_place || (&self.kind, self.is_unloaded) != (&other.kind, other.is_unloaded) {
            Likeness::Other
        } else if has_same_words || self.said.is_none() {
            Likeness::Same
        } else if self.is_unloaded {
            Likeness::Other
        } else {
            Likeness::Akin
        }
    }

    /// Likewise, for another run of the same program.
    pub(crate) fn compare_again(&self, other: &Self) -> Likeness {
        self.compare(other, |_, line, now| line == now)
    }
}

#[cfg(test)]
mod tests {
    use super::Likeness::{Akin, Other, Same};
    use super::*;

    fn likeness(real: &str, variant: &str) -> Likeness {
        let own =
            OwnFiles(["a.js", "b.js", "a.test.js", "a.go", "a_test.go"].map(Into::into).into());
        // The variant lacks two lines at the top of `a.js`.
        let is_at = |path: &str, line, now| line + if path == "a.js" { 2 } else { 0 } == now;
        Failure::new(real, &own).compare(&Failure::new(variant, &own), is_at)
    }

    #[test]
    fn an_assertion_is_the_same_only_with_its_values_and_its_place() {
        let real = "expect(x).toBe(y)\nExpected: 3\nReceived: 2\n    at a.test.js:7:5";
        let with = |from, to| likeness(real, &real.replace(from, to));
        assert_eq!([with(":5", ":9"), with("2", "4"), with(":7", ":8")], [Same, Akin, Other]);
    }

    #[test]
    fn code_that_does_not_load_never_passes_for_a_failure() {
        assert_eq!(likeness("Expected 3", "Cannot find module './util'"), Other);
        assert_eq!(likeness("Cannot find module './a'", "Cannot find module './b'"), Other);
        assert_eq!(likeness("Cannot find module './a'", "Cannot find module './a'"), Same);
    }

    #[test]
    fn an_error_may_move_with_its_code() {
        let real = "TypeError: x is null\n    at f (a.js:9:1)\n    at a.test.js:3:1";
        let with = |from, to| likeness(real, &real.replace(from, to));
        assert_eq!([with(":9", ":7"), with("a.js", "b.js")], [Same, Same]);
        assert_eq!([with("x is", "y is"), with("Type", "Range"), with(":3", ":4")], [Other; 3]);
    }

    #[test]
    fn a_panic_lies_in_the_project_and_not_in_the_runtime() {
        let real = "panic: index 3\n\t/go/src/runtime/panic.go:770 +0x1\n\t/p/a.go:4 +0x2";
        assert_eq!(likeness(real, &real.replace("a.go:4", "a.go:9")), Other);
    }
}
