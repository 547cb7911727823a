//! The codes of problems, and the one table of their cures.
//!
//! A code's first cure suits any reader, so it names no flag, button or option. A front end has a
//! column of its own where it can name one.

use serde::{Deserialize, Serialize};

use super::front_end::FrontEnd;

macro_rules! codes {
    ($($(#[$doc:meta])+ $name:ident => $cure:literal $(, $front_end:ident: $theirs:literal)*;)+) => {
        /// Which problem it is. Programs go by this, since the text of a message may change.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$doc])+ $name,)+
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$name,)+];

            /// What to do about it in this front end.
            #[doc(hidden)]
            pub fn cure_in(self, front_end: FrontEnd) -> &'static str {
                match (self, front_end) {
                    $(
                        $((Self::$name, FrontEnd::$front_end) => $theirs,)*
                        (Self::$name, _) => $cure,
                    )+
                }
            }
        }
    };
}

// Packs and JSON hold these by name, and Rust programs by position: add new ones at the end.
codes! {
    /// A file does not follow its format.
    Damaged => "The file is damaged or cut short: collect it again, or leave it out.",
        Page: "The file is damaged or cut short: collect it again and drop it, or leave it out.";
    /// The input is past one of the limits.
    TooLarge => "Check that the file is sound, or collect coverage of less code.";
    /// A file cannot be read.
    Unreadable => "Check that it is whole and readable.";
    /// No input holds coverage.
    NoCoverage => "Give each test's coverage as LCOV, coverage.py data, gcov, Cobertura, llvm-cov \
            JSON, Istanbul, V8's JSON, Clover, a Go profile, JaCoCo XML, GZoltar, TCM or a table \
            with a verdict column.",
        Command: "Give each test's coverage as LCOV, coverage.py data, gcov, Cobertura, llvm-cov \
            JSON, Istanbul, V8's JSON, Clover, a Go profile, JaCoCo XML, GZoltar, TCM or a table \
            with a verdict column. `crosstab run -- TEST COMMAND` collects it for you.",
        Page: "Drop each test's coverage. The first page has a recipe for each language.";
    /// The coverage is of the whole suite, and not of single tests.
    WholeSuite => "Collect coverage per test, in a file or folder named after the test.",
        Command: "Collect coverage per test, in a file or folder named after the test. `crosstab \
            run -- TEST COMMAND` does this for you.",
        Page: "If it is one test's, drop the other tests' coverage too. If not, collect coverage \
            per test, in a file or folder named after the test: the first page has a recipe for \
            each language.";
    /// coverage.py's data has no contexts.
    NoContexts => "Run `pytest --cov --cov-context=test`, and add --show-contexts for a JSON \
            report.",
        Command: "Run `pytest --cov --cov-context=test`, and add --show-contexts for a JSON \
            report. `crosstab run -- pytest` does this for you.";
    /// The inputs are of different builds.
    DifferentBuilds => "Give shards of one build only, or compare the two as versions.",
        Command: "Give shards of one build only. To set two versions side by side, use `crosstab \
            compare`.",
        JavaScript: "Append shards of one build only. To set two versions side by side, call \
            `compare`.",
        Page: "Leave out the files of the other build. To set two versions side by side, drop \
            them on Compare.";
    /// The inputs are a study, where one run was expected.
    SeveralCases => "Pick one case, or evaluate methods on all.",
        Command: "Pick one with --case NAME, or measure methods on all with `crosstab evaluate`.",
        JavaScript: "Append one case only, or measure methods on all with `evaluate`.",
        Page: "Drop one case alone, or drop them all on Evaluate.";
    /// Nothing says which tests failed.
    NoVerdicts => "Add the test results (JUnit XML, TAP, TRX, NUnit XML, `go test -json`, the \
            output of `cargo test` or `unittest -v`, Jest's or Mocha's JSON or a table of \
            name,verdict), or say which tests failed.",
        Command: "Add the test results (JUnit XML, TAP, TRX, NUnit XML, `go test -json`, the \
            output of `cargo test` or `unittest -v`, Jest's or Mocha's JSON or a table of \
            name,verdict), or name the failing tests with --fail.",
        JavaScript: "Append the test results (JUnit XML, TAP, Jest's JSON or a table of \
            name,verdict, among others), or name the failing tests in `corrections.fail`.",
        Page: "Drop the test results too (JUnit XML, TAP, TRX, NUnit XML, `go test -json`, the \
            output of `cargo test` or `unittest -v`, Jest's or Mocha's JSON or a table of \
            name,verdict), or tick the failing tests.";
    /// A table's verdicts are a pair, such as 0 and 1, whose meaning differs from tool to tool.
    AmbiguousVerdict => "Say which value means failure, or write the verdicts as pass and fail.",
        Command: "Say which value means failure, as in --fail-value 1, or write the verdicts as \
            pass and fail.",
        JavaScript: "Say which value means failure with the session's `fail_value`, or write the \
            verdicts as pass and fail.",
        Page: "Choose below which value means failure, or write the verdicts as pass and fail.";
    /// A table has something else where a verdict belongs.
    UnknownVerdict => "Write pass, fail or skip, or say which value means failure.",
        Command: "Write pass, fail or skip, or say which value means failure with --fail-value.",
        JavaScript: "Write pass, fail or skip, or say which value means failure with the \
            session's `fail_value`.",
        Page: "Write each verdict as pass, fail or skip.";
    /// A test has more than one result.
    SeveralResults => "Give each test its own name, and the results of one run only. Leave a \
            flaky test out.",
        Command: "Give each test its own name, and the results of one run only. Leave a flaky \
            test out with --ignore.",
        JavaScript: "Give each test its own name, and the results of one run only. Leave a flaky \
            test out with `corrections.ignore`.",
        Page: "Give each test its own name, and drop the results of one run only. Click the test \
            counts to ignore a flaky test.";
    /// A test passed only when it was run again.
    PassedOnRerun => "Their coverage may be of a failed attempt: leave them out.",
        Command: "Their coverage may be of a failed attempt: leave them out with --ignore.",
        JavaScript: "Their coverage may be of a failed attempt: leave them out with \
            `corrections.ignore`.",
        Page: "Their coverage may be of a failed attempt: click the test counts to ignore them.";
    /// The output of `cargo test` stops before its summary.
    NoSummary => "A test may have crashed it: count that test as failed.",
        Command: "A test may have crashed it: name that test with --fail, or use `crosstab run -- \
            cargo test`.",
        JavaScript: "A test may have crashed it: name that test in `corrections.fail`.",
        Page: "A test may have crashed it: click the test counts to mark that test as failed.";
    /// A TAP file has more or fewer results than it planned.
    PlanNotMet => "A test may have crashed the run: count it as failed.",
        Command: "A test may have crashed the run: name it with --fail.",
        JavaScript: "A test may have crashed the run: name it in `corrections.fail`.",
        Page: "A test may have crashed the run: click the test counts to mark it as failed.";
    /// Some coverage matches no test result.
    CoverageWithoutResult => "Give the results of the same run, or give each of these a verdict.",
        Command: "Give the results of the same run, or name each of these with --pass or --fail.",
        JavaScript: "Append the results of the same run, or name each of these in \
            `corrections.pass` or `corrections.fail`.",
        Page: "Drop the results of the same run, or click the test counts to give each of these a \
            verdict.";
    /// A failing test has no coverage.
    FailureWithoutCoverage => "A test that crashes may write no coverage. If it did run code, \
            check that its coverage file is here and named after it.",
        Command: "A test that crashes may write no coverage, unless it runs under `crosstab run`. \
            If it did run code, check that its coverage file is here and named after it.";
    /// A passing test has no coverage.
    PassWithoutCoverage => "If they did run measured code, add their coverage, or leave them out.",
        Command: "If they did run measured code, add their coverage, or leave them out with \
            --ignore.",
        JavaScript: "If they did run measured code, append their coverage, or leave them out with \
            `corrections.ignore`.",
        Page: "If they did run measured code, drop their coverage too, or click the test counts \
            to ignore them.";
    /// The element to explain is not in the ranking.
    NotRanked => "Name it as a suspect's `element` does, or as FILE:LINE.",
        Command: "Give FILE:LINE as the ranking shows it. Test code needs --keep-test-code.";
    /// No test passed.
    NoPass => "Add the passing tests. Until then, the method ochiai ranks by how many failing \
            tests ran a line.",
        Command: "Add the passing tests. Until then, `--method ochiai` ranks by how many failing \
            tests ran a line.";
    /// All the code that was measured is test code.
    OnlyTestCode => "The fault may be in the test itself, or in code that was not measured.",
        Command: "The fault may be in the test itself, or in code that was not measured. \
            --keep-test-code ranks test code too.",
        JavaScript: "The fault may be in the test itself, or in code that was not measured. \
            `keep_test_code` ranks test code too.",
        Page: "The fault may be in the test itself, or in code that was not measured. Tick Test \
            code to rank that too.";
    /// A failing test ran nothing but test code.
    FailureInTestCode => "The fault may be in the test itself, or in code that was not measured.",
        Command: "The fault may be in the test itself, or in code that was not measured. \
            --keep-test-code ranks test code too.",
        JavaScript: "The fault may be in the test itself, or in code that was not measured. \
            `keep_test_code` ranks test code too.",
        Page: "The fault may be in the test itself, or in code that was not measured. Tick Test \
            code to rank that too.";
    /// The filters leave nothing to rank.
    FilteredOut => "Loosen the filters.",
        Command: "Loosen --include, --exclude or --only-changed.",
        JavaScript: "Loosen `include`, `exclude` or `only_changed`.",
        Page: "Loosen Filter by path, or untick Only changed.";
    /// The coverage names no functions, and there are no sources to find them in.
    NoFunctions => "Give the sources, or use a format that names functions.",
        Command: "Give the sources with --source DIR, or use a format that names functions.",
        JavaScript: "Append the sources, or use a format that names functions.",
        Page: "Drop the sources too, or use a format that names functions.";
    /// Paths or definition-use pairs were asked for, and there are no traces.
    NoTraces => "Record a trace of each test.",
        Command: "Record traces with `crosstab run --trace -- pytest`.";
    /// There is no method of that name.
    UnknownMethod => "Pick another, such as crosstab, ochiai or adaptive.",
        Command: "`crosstab methods` lists them all, such as crosstab, ochiai and adaptive.",
        Page: "Pick one from the list of methods.";
    /// The method needs to know how often each branch was taken.
    NoBranchCounts => "Collect each test's branch counts: `gcov --json-format \
            --branch-probabilities` or lcov with `--rc branch_coverage=1` for C, `cargo llvm-cov \
            --branch` for Rust, or Istanbul's JSON. The method liblit05 needs no counts.",
        Command: "Collect each test's branch counts: `gcov --json-format --branch-probabilities` \
            or lcov with `--rc branch_coverage=1` for C, `cargo llvm-cov --branch` for Rust, or \
            Istanbul's JSON. `--method liblit05` needs no counts.";
    /// Partitions were asked for, and the inputs hold only a tally.
    PartitionOfTally => "Give coverage per test (from firmware, send row frames), or rank the \
        whole by a formula such as ochiai.";
    /// A known fault is not among the elements of the coverage.
    UnlistedFault => "If tests do run them, name them as the ranking names its elements.",
        Command: "If tests do run them, name them as `crosstab locate --all --format csv` does.",
        JavaScript: "If tests do run them, name them as a suspect's `element` does.";
    /// A failing test ran no known fault.
    SpuriousFailures => "Such spurious failures count against the methods, unless they are \
            dropped.",
        Command: "Such spurious failures count against the methods. --drop-spurious leaves them \
            out.",
        JavaScript: "Such spurious failures count against the methods. `drop_spurious` leaves \
            them out.",
        Page: "They count against the methods, unless you tick Leave out spurious failures.";
    /// The earlier of two versions has no sources.
    NoSourcesBefore => "Give the folder that it was built from.",
        Command: "Give the folder that it was built from with --before-source.",
        JavaScript: "Append the sources that it was built from, in its folder.",
        Page: "Drop the folder that it was built from together with its coverage.";
    /// The later of two versions has no sources.
    NoSourcesAfter => "Give the folder that it was built from.",
        Command: "Give the folder that it was built from with --after-source.",
        JavaScript: "Append the sources that it was built from, in its folder.",
        Page: "Drop the folder that it was built from together with its coverage.";
    /// Two versions cannot be lined up without their sources.
    NoSourcesToCompare => "Give both versions' sources, or packs that hold them.",
        Command: "Give --before-source and --after-source, or packs that hold the sources.",
        Page: "Drop each version's sources with its coverage, or packs that hold the sources.";
    /// Two versions lack what their tests printed.
    NoOutputsToCompare => "Give what each test printed in both versions.",
        Command: "Give --before-output and --after-output, or collect with crosstab run.",
        Page: "Drop what each version's tests printed, in a folder whose name ends in output.";
    /// Two versions lack traces.
    NoTracesToCompare => "Trace both versions: see docs/reference/traces.md.",
        Command: "Trace both versions: crosstab run --trace -- pytest, or see \
            docs/reference/traces.md.",
        Page: "Drop a trace of each test for both versions.";
    /// A program that a test runner needs is not there.
    UnknownProgram => "Check the name, and that it is built or on the PATH.";
    /// Changed places in test code are left out of a comparison's ranking.
    ChangedTestCode => "",
        Command: "--keep-test-code keeps them.";
    /// A result file's own totals differ from the results that were read from it.
    TotalsDiffer => "It may be cut short, or count tests that it does not list. Check who failed \
        against the runner's own report.";
    /// The runner reports a failure that belongs to no test.
    FailureOutsideTests => "A hook, a fixture or an import failed, and may have stopped tests \
        from running: mend that first.";
    /// A record has no sound place or count, and is left out.
    OddRecords => "The coverage tool wrote them so. The rest is ranked.";
    /// A count is negative, too large or no number.
    CorruptCount => "A panic or an exception that skips code can cause this. So can threads that \
        race on the counters: compile with -fprofile-update=atomic.";
    /// V8's coverage has scripts whose text is not at hand.
    NoScriptSources => "Give the sources of the version that ran. If a runner compiles them in \
            memory, give its Istanbul JSON or LCOV instead.",
        Command: "Give the sources of the version that ran with --source DIR. If a runner \
            compiles them in memory, give its Istanbul JSON or LCOV instead.";
    /// V8's coverage counts functions and not blocks.
    NoBlockCoverage => "Start precise coverage with `detailed` before the scripts load, as \
        NODE_V8_COVERAGE does.";
    /// coverage.py credits code in functions to no test.
    RanOutsideTests => "A child process has no context, and neither has what an import calls or, \
        under dynamic_context, a fixture. If a test starts a subprocess, collect a coverage file \
        for each test.";
    /// A source file is too large to be shown.
    SourceTooLarge => "Its lines are ranked, without their text.";
    /// Several covered files fit one source file equally well.
    AmbiguousSource => "If they are one file, have the coverage tool write relative paths.";
    /// The method needs the outcomes of mutants, and the run has none.
    NoMutants => "Give a pack of a run that was made with experiments.",
        Command: "`crosstab why --experiments` runs them, and keeps them in its pack.",
        Page: "Drop the pack that the command writes when it is asked for experiments, or pick \
            another method.";
    /// The tests do not run the sources that experiments change.
    NotRebuilt => "The command must build what it tests, and import it from the project's folder.",
        Command: "If the test command builds nothing, give the one that does with --build. A \
            package must be imported from the project's folder, as an editable install is.";
    /// One comparison was asked of several pairs of versions.
    SeveralPairs => "Give one pair, or compare them as several.",
        JavaScript: "Append one pair only, or call `compare` with `pairs`.";
    /// A board's log lacks tests, or parts of them.
    IncompleteLog => "Capture the whole log, with nothing else writing to the line.";
    /// A board's tests ran code that the ranking lacks.
    UnrankedHits => "The fault may be in that code.";
    /// The failing tests run so much that many lines tie, as one that runs a whole specification does.
    CoarseTests => "Split such a test, so that each of its inputs is a test with coverage of its own.";
    /// A file repeats another, and its tests count once.
    Repeated => "";
    /// A board's log came without the firmware's ELF.
    NoElf => "For lines, give the firmware's ELF too.";
}

impl Code {
    /// What to do about it, in words that suit every front end.
    pub fn cure(self) -> &'static str {
        self.cure_in(FrontEnd::Library)
    }

    /// Its name in JSON and in packs, such as `no-verdicts`.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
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
    fn the_page_and_the_javascript_api_name_no_flag() {
        for &code in Code::ALL {
            for cure in [FrontEnd::Page, FrontEnd::JavaScript].map(|it| code.cure_in(it)) {
                assert!(cure == code.cure() || !cure.contains("--"), "{cure}");
            }
        }
        assert!(Code::AmbiguousVerdict.cure_in(FrontEnd::Page).starts_with("Choose below"));
    }
}
