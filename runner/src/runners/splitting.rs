//! How to split a test that runs a whole specification or corpus, in the terms of each runner.

use super::runner::Runner;

/// For a harness that is given by the commands that list and run its tests.
pub(crate) const OF_HARNESS: &str =
    "Have --list print a name for each input, and --each run just that input.";

pub(crate) fn cure(runner: &Runner) -> Option<&'static str> {
    Some(match (runner.name, runner.language) {
        ("CTest", _) => {
            "Call add_test in a foreach over its cases or inputs, or use gtest_discover_tests or \
             catch_discover_tests. If the harness can run just one, you need change nothing:\n\
             crosstab why --list 'COMMAND THAT PRINTS THEIR NAMES' --each 'HARNESS {test}'"
        }
        ("GoogleTest", _) => "Make each input a test, with TEST_P and INSTANTIATE_TEST_SUITE_P.",
        ("Catch2", _) => {
            "Give each input a TEST_CASE. Sections and generators count as one test together."
        }
        ("pytest", _) => "Make each input a test, with @pytest.mark.parametrize.",
        (_, "Python") => "Check each input by itself in a loop, or in a test method of its own.",
        (_, "Rust") => {
            "Give each input a #[test] function, as a macro or the crates rstest and test-case can."
        }
        (_, "Go") => "Make each input a subtest, with t.Run.",
        (_, "JavaScript") => "Call test() or it() once for each input, in a loop around it.",
        (_, "Java") => "Make each input a test, with @ParameterizedTest or a data provider.",
        _ => return None,
    })
}
