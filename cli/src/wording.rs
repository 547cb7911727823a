//! The library's advice in the command's words, which name its flags.

use crosstab_analysis::{Code, Problem, Reword, Wording};

/// Puts the command's words in a report that is about to be shown.
pub(crate) fn reword(advice: &mut (impl Reword + ?Sized)) {
    advice.reword(&COMMAND);
}

/// The problem in the command's words.
pub(crate) fn worded(problem: &Problem) -> Problem {
    let mut problem = problem.clone();
    if problem.code == Some(Code::PartitionOfTally) {
        problem.cause = "--partition needs to know what each failing test ran, and these inputs hold only a tally".into();
    }
    reword(&mut problem);
    problem
}

const TEST_CODE: &str = "The fault may be in the test itself, or in code that was not measured. \
                         --keep-test-code ranks test code too.";

pub(crate) const COMMAND: Wording = Wording {
    rest_of_list: "--top N or --all shows them",
    rest_of_groups: "--format json lists them all",
    selection: "--select lists them.",
    cures: &[
        (
            Code::NoCoverage,
            "Give each test's coverage as LCOV, coverage.py data, gcov, Cobertura, llvm-cov JSON, \
             Istanbul, V8's JSON, Clover, a Go profile, JaCoCo XML, GZoltar, TCM or a table with a verdict column. \
             `crosstab run -- TEST COMMAND` collects it for you.",
        ),
        (
            Code::WholeSuite,
            "Collect coverage per test, in a file or folder named after the test. \
             `crosstab run -- TEST COMMAND` does this for you.",
        ),
        (
            Code::NoContexts,
            "Run `pytest --cov --cov-context=test`, and add --show-contexts for a JSON report. \
             `crosstab run -- pytest` does this for you.",
        ),
        (
            Code::NotRebuilt,
            "If the test command builds nothing, give the one that does with --build. \
             A package must be imported from the project's folder, as an editable install is.",
        ),
        (Code::NoMutants, "`crosstab why --experiments` runs them, and keeps them in its pack."),
        (
            Code::DifferentBuilds,
            "Give shards of one build only. To set two versions side by side, use `crosstab compare`.",
        ),
        (
            Code::SeveralCases,
            "Pick one with --case NAME, or measure methods on all with `crosstab evaluate`.",
        ),
        (
            Code::NoVerdicts,
            "Add the test results (JUnit XML, TAP, TRX, NUnit XML, `go test -json`, the output of `cargo test` or `unittest -v`, Jest's or Mocha's JSON \
             or a table of name,verdict), or name the failing tests with --fail.",
        ),
        (
            Code::AmbiguousVerdict,
            "Say which value means failure, as in --fail-value 1, or write the verdicts as pass and fail.",
        ),
        (
            Code::UnknownVerdict,
            "Write pass, fail or skip, or say which value means failure with --fail-value.",
        ),
        (
            Code::SeveralResults,
            "Give each test its own name, and the results of one run only. Leave a flaky test out with --ignore.",
        ),
        (
            Code::PassedOnRerun,
            "Their coverage may be of a failed attempt: leave them out with --ignore.",
        ),
        (
            Code::NoSummary,
            "A test may have crashed it: name that test with --fail, or use `crosstab run -- cargo test`.",
        ),
        (Code::PlanNotMet, "A test may have crashed the run: name it with --fail."),
        (
            Code::CoverageWithoutResult,
            "Give the results of the same run, or name each of these with --pass or --fail.",
        ),
        (
            Code::FailureWithoutCoverage,
            "A test that crashes may write no coverage, unless it runs under `crosstab run`. If it did \
             run code, check that its coverage file is here and named after it.",
        ),
        (
            Code::NotRanked,
            "Give FILE:LINE as the ranking shows it. Test code needs --keep-test-code.",
        ),
        (
            Code::PassWithoutCoverage,
            "If they did run measured code, add their coverage, or leave them out with --ignore.",
        ),
        (
            Code::NoPass,
            "Add the passing tests. Until then, `--method ochiai` ranks by how many failing tests ran a line.",
        ),
        (Code::OnlyTestCode, TEST_CODE),
        (Code::FailureInTestCode, TEST_CODE),
        (Code::FilteredOut, "Loosen --include, --exclude or --only-changed."),
        (
            Code::NoFunctions,
            "Give the sources with --source DIR, or use a format that names functions.",
        ),
        (Code::NoTraces, "Record traces with `crosstab run --trace -- pytest`."),
        (
            Code::UnknownMethod,
            "`crosstab methods` lists them all, such as crosstab, ochiai and adaptive.",
        ),
        (Code::NoBranchCounts, "`--method liblit05` needs no counts."),
        (
            Code::UnlistedFault,
            "If tests do run them, name them as `crosstab locate --all --format csv` does.",
        ),
        (
            Code::SpuriousFailures,
            "Such spurious failures count against the methods. --drop-spurious leaves them out.",
        ),
        (Code::NoSourcesBefore, "Give the folder that it was built from with --before-source."),
        (Code::NoSourcesAfter, "Give the folder that it was built from with --after-source."),
        (
            Code::NoSourcesToCompare,
            "Give --before-source and --after-source, or packs that hold the sources.",
        ),
        (
            Code::NoOutputsToCompare,
            "Give --before-output and --after-output, or collect with crosstab run.",
        ),
        (
            Code::NoTracesToCompare,
            "Trace both versions: crosstab run --trace -- pytest, or see docs/reference/traces.md.",
        ),
        (
            Code::NoScriptSources,
            "Give the sources of the version that ran with --source DIR. If a runner compiles them in memory, \
             give its Istanbul JSON or LCOV instead.",
        ),
        (Code::ChangedTestCode, "--keep-test-code keeps them."),
    ],
};

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::CommandFactory;

    use super::*;

    fn flags_in(text: &str) -> impl Iterator<Item = &str> {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        words.filter_map(|word| word.strip_prefix("--")).filter(|flag| !flag.is_empty())
    }

    fn own_flags() -> BTreeSet<String> {
        let command = crate::Command::command();
        let arguments = command.get_subcommands().flat_map(clap::Command::get_arguments);
        arguments.filter_map(clap::Arg::get_long).map(String::from).collect()
    }

    #[test]
    fn every_flag_in_the_advice_exists() {
        let hints = [COMMAND.rest_of_list, COMMAND.rest_of_groups, COMMAND.selection];
        let advice = COMMAND.cures.iter().map(|(_, cure)| *cure).chain(hints);
        let own = own_flags();
        let foreign: BTreeSet<&str> =
            advice.flat_map(flags_in).filter(|&flag| !own.contains(flag)).collect();
        assert_eq!(foreign, ["cov", "cov-context", "show-contexts"].into());
    }

    #[test]
    fn the_library_names_no_flag_and_no_subcommand() {
        let (own, command) = (own_flags(), crate::Command::command());
        let calls: Vec<String> =
            command.get_subcommands().map(|sub| format!("crosstab {}", sub.get_name())).collect();
        let library = concat!(env!("CARGO_MANIFEST_DIR"), "/../analysis/src");
        let (mut files, mut named) = (0, Vec::new());
        for entry in walkdir::WalkDir::new(library).into_iter().map(Result::unwrap) {
            if entry.file_type().is_file() {
                files += 1;
                let text = std::fs::read_to_string(entry.path()).unwrap();
                let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
                let names_one = |line: &&str| {
                    flags_in(line).any(|flag| own.contains(flag))
                        || calls.iter().any(|call| line.contains(call))
                };
                let place = |line: &str| format!("{}: {}", entry.path().display(), line.trim());
                named.extend(code.filter(names_one).map(place));
            }
        }
        assert!(files > 50);
        assert!(named.is_empty(), "give these a Code, and word them here:\n{}", named.join("\n"));
    }
}
