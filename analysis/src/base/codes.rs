//! The codes of problems, and how a front end puts their cures in its own words.
//!
//! The library's own cures name no flag, button or option, since it does not know who reads them.

use serde::{Deserialize, Serialize};

use super::problem::Problem;

macro_rules! codes {
    ($($(#[$doc:meta])+ $name:ident => $cure:expr,)+) => {
        /// Which problem it is. Programs go by this, since the wording of a message may change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$doc])+ $name,)+
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$name,)+];

            /// What to do about it, in words that suit every front end.
            pub fn cure(self) -> &'static str {
                match self {
                    $(Self::$name => $cure,)+
                }
            }
        }
    };
}

// Packs and JSON hold these by name, and Rust programs by position: add new ones at the end.
codes! {
    /// A file does not follow its format.
    Damaged => "The file is damaged or cut short: collect it again, or leave it out.",
    /// The input is past one of the limits.
    TooLarge => "Check that the file is sound, or collect coverage of less code.",
    /// A file cannot be read.
    Unreadable => "Check that it is whole and readable.",
    /// No input holds coverage.
    NoCoverage => "Give each test's coverage as LCOV, coverage.py data, gcov, Cobertura, llvm-cov JSON, \
        Istanbul, V8's JSON, Clover, a Go profile, JaCoCo XML, GZoltar, TCM or a table with a verdict column.",
    /// The coverage is of the whole suite, and not of single tests.
    WholeSuite => "Collect coverage per test, in a file or folder named after the test.",
    /// coverage.py's data has no contexts.
    NoContexts => "Run `pytest --cov --cov-context=test`, and add --show-contexts for a JSON report.",
    /// The inputs are of different builds.
    DifferentBuilds => "Give shards of one build only, or compare the two as versions.",
    /// The inputs are a study, where one run was expected.
    SeveralCases => "Pick one case, or evaluate methods on all.",
    /// Nothing says which tests failed.
    NoVerdicts => "Add the test results (JUnit XML, TAP, TRX, NUnit XML, `go test -json`, the output of `cargo test` or `unittest -v`, \
        Jest's or Mocha's JSON or a table of name,verdict), or say which tests failed.",
    /// A table's verdicts are a pair, such as 0 and 1, whose meaning differs from tool to tool.
    AmbiguousVerdict => "Say which value means failure, or write the verdicts as pass and fail.",
    /// A table has something else where a verdict belongs.
    UnknownVerdict => "Write pass, fail or skip, or say which value means failure.",
    /// A test has more than one result.
    SeveralResults => "Give each test its own name, and the results of one run only. Leave a flaky test out.",
    /// A test passed only when it was run again.
    PassedOnRerun => "Their coverage may be of a failed attempt: leave them out.",
    /// The output of `cargo test` stops before its summary.
    NoSummary => "A test may have crashed it: count that test as failed.",
    /// A TAP file has more or fewer results than it planned.
    PlanNotMet => "A test may have crashed the run: count it as failed.",
    /// Some coverage matches no test result.
    CoverageWithoutResult => "Give the results of the same run, or give each of these a verdict.",
    /// A failing test has no coverage.
    FailureWithoutCoverage => "A test that crashes may write no coverage. If it did run code, \
        check that its coverage file is here and named after it.",
    /// A passing test has no coverage.
    PassWithoutCoverage => "If they did run measured code, add their coverage, or leave them out.",
    /// The element to explain is not in the ranking.
    NotRanked => "Name it as a suspect's `element` does, or as FILE:LINE.",
    /// No test passed.
    NoPass => "Add the passing tests. Until then, the method ochiai ranks by how many failing tests ran a line.",
    /// All the code that was measured is test code.
    OnlyTestCode => "The fault may be in the test itself, or in code that was not measured.",
    /// A failing test ran nothing but test code.
    FailureInTestCode => "The fault may be in the test itself, or in code that was not measured.",
    /// The filters leave nothing to rank.
    FilteredOut => "Loosen the filters.",
    /// The coverage names no functions, and there are no sources to find them in.
    NoFunctions => "Give the sources, or use a format that names functions.",
    /// Paths or definition-use pairs were asked for, and there are no traces.
    NoTraces => "Record a trace of each test.",
    /// There is no method of that name.
    UnknownMethod => "Pick another, such as crosstab, ochiai or adaptive.",
    /// The method needs to know how often each branch was taken.
    NoBranchCounts => "The method liblit05 needs no counts.",
    /// Partitions were asked for, and the inputs hold only a tally.
    PartitionOfTally => "Give coverage per test (from firmware, send row frames), or rank the whole by a formula such as ochiai.",
    /// A known fault is not among the elements of the coverage.
    UnlistedFault => "If tests do run them, name them as the ranking names its elements.",
    /// A failing test ran no known fault.
    SpuriousFailures => "Such spurious failures count against the methods, unless they are dropped.",
    /// The earlier of two versions has no sources.
    NoSourcesBefore => "Give the folder that it was built from.",
    /// The later of two versions has no sources.
    NoSourcesAfter => "Give the folder that it was built from.",
    /// Two versions cannot be lined up without their sources.
    NoSourcesToCompare => "Give both versions' sources, or packs that hold them.",
    /// Two versions lack what their tests printed.
    NoOutputsToCompare => "Give what each test printed in both versions.",
    /// Two versions lack traces.
    NoTracesToCompare => "Trace both versions: see docs/reference/traces.md.",
    /// A program that a test runner needs is not there.
    UnknownProgram => "Check the name, and that it is built or on the PATH.",
    /// Changed places in test code are left out of a comparison's ranking.
    ChangedTestCode => "",
    /// A result file's own totals differ from the results that were read from it.
    TotalsDiffer => "It may be cut short, or count tests that it does not list. Check who failed against the runner's own report.",
    /// The runner reports a failure that belongs to no test.
    FailureOutsideTests => "A hook, a fixture or an import failed, and may have stopped tests from running: mend that first.",
    /// A record has no sound place or count, and is left out.
    OddRecords => "The coverage tool wrote them so. The rest is ranked.",
    /// A count is negative, too large or no number.
    CorruptCount => "A panic or an exception that skips code can cause this. So can threads that race on the \
        counters: compile with -fprofile-update=atomic.",
    /// V8's coverage has scripts whose text is not at hand.
    NoScriptSources => "Give the sources of the version that ran. If a runner compiles them in memory, \
        give its Istanbul JSON or LCOV instead.",
    /// V8's coverage counts functions and not blocks.
    NoBlockCoverage => "Start precise coverage with `detailed` before the scripts load, as NODE_V8_COVERAGE does.",
    /// coverage.py credits code in functions to no test.
    RanOutsideTests => "A child process has no context, and neither has what an import calls or, under \
        dynamic_context, a fixture. If a test starts a subprocess, collect a coverage file for each test.",
    /// A source file is too large to be shown.
    SourceTooLarge => "Its lines are ranked, without their text.",
    /// Several covered files fit one source file equally well.
    AmbiguousSource => "If they are one file, have the coverage tool write relative paths.",
    /// The method needs the outcomes of mutants, and the run has none.
    NoMutants => "Give a pack of a run that was made with experiments.",
    /// The tests do not run the sources that experiments change.
    NotRebuilt => "The command must build what it tests, and import it from the project's folder.",
    /// One comparison was asked of several pairs of versions.
    SeveralPairs => "Give one pair, or compare them as several.",
    /// A board's log lacks tests, or parts of them.
    IncompleteLog => "Capture the whole log, with nothing else writing to the line.",
}

impl Code {
    /// Its name in JSON and in packs, such as `no-verdicts`.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }
}

/// A front end's own words for the library's advice.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Wording {
    /// The cures that it words otherwise than [`Code::cure`].
    pub cures: &'static [(Code, &'static str)],
    /// How to see the rest of a list that was cut short, or nothing.
    pub rest_of_list: &'static str,
    /// How to see the rest of the groups of failures, or nothing.
    pub rest_of_groups: &'static str,
    /// How to see the tests that a change selects, or nothing.
    pub selection: &'static str,
}

impl Wording {
    /// The cure of a code in these words.
    pub fn cure(&self, code: Code) -> &'static str {
        self.cures.iter().find(|(own, _)| *own == code).map_or(code.cure(), |(_, cure)| cure)
    }
}

/// " (hint)", or nothing if there is no hint.
pub(crate) fn aside(hint: &str) -> String {
    if hint.is_empty() { String::new() } else { format!(" ({hint})") }
}

/// Something that holds advice, which a front end rewords once, just before it shows it.
#[doc(hidden)]
pub trait Reword {
    /// Replaces the library's words with the front end's.
    fn reword(&mut self, wording: &Wording);
}

impl Reword for Problem {
    /// Only the code's own sentences are replaced, so what was added around them stays.
    fn reword(&mut self, wording: &Wording) {
        for code in [self.code, self.also.take()].into_iter().flatten() {
            let (own, theirs) = (code.cure(), wording.cure(code));
            // Where the new words hold the old, doing it again must add nothing.
            if !(theirs.contains(own) && self.cure.contains(theirs)) {
                self.cure = self.cure.replacen(own, theirs, 1);
            }
        }
    }
}

impl<T: Reword> Reword for [T] {
    fn reword(&mut self, wording: &Wording) {
        self.iter_mut().for_each(|one| one.reword(wording));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_known_by_its_name() {
        assert_eq!(Code::NoVerdicts.name(), "no-verdicts");
        assert!(Code::ALL.iter().all(|&code| Code::named(&code.name()) == Some(code)));
        assert_eq!(Code::named("of-a-later-version"), None);
    }

    #[test]
    fn rewording_keeps_what_stands_around_a_cure() {
        const OURS: Wording = Wording {
            cures: &[(Code::NoFunctions, "Press S."), (Code::FilteredOut, "Press F.")],
            rest_of_list: "",
            rest_of_groups: "",
            selection: "",
        };
        let mut problem = Problem::coded(Code::NoFunctions, "a");
        problem.cure += " Or lines.";
        let mut problem = problem.with_also(Some(Problem::coded(Code::FilteredOut, "b")));
        problem.reword(&OURS);
        assert_eq!(problem.to_string(), "a. Press S. Or lines.\n  Also, b. Press F.");
    }

    #[test]
    fn rewording_twice_adds_nothing() {
        const OURS: Wording = Wording {
            cures: &[(Code::ChangedTestCode, "Press T.")],
            rest_of_list: "",
            rest_of_groups: "",
            selection: "",
        };
        let mut problem = Problem::coded(Code::ChangedTestCode, "a");
        (0..2).for_each(|_| problem.reword(&OURS));
        assert_eq!(problem.cure, "Press T.");
    }

    #[test]
    fn json_without_a_code_or_with_an_unknown_one_is_read() {
        for code in ["", r#","code":"of-a-later-version""#] {
            let json = format!(
                r#"{{"kind":"input","file":null,"line":null,"cause":"a","cure":"B."{code}}}"#
            );
            assert_eq!(serde_json::from_str::<Problem>(&json).unwrap(), Problem::new("a", "B."));
        }
    }
}
