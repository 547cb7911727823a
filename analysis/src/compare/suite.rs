//! Matches the two versions' tests by name.

use std::collections::BTreeMap;

use super::version::{Both, SIDES, Version};
use crate::base::problem::{Problem, ProblemKind, Result, count, quoted};
use crate::model::{Test, Verdict};

/// The tests that ran, in order of name. A skipped test did not.
pub(super) struct Suite<'a> {
    pub shared: Vec<Both<&'a Test>>,
    pub alone: Both<Vec<&'a Test>>,
}

impl<'a> Suite<'a> {
    pub(super) fn new(versions: Both<&'a Version>) -> Result<Self> {
        let mut by_name: BTreeMap<&str, Both<Option<&Test>>> = BTreeMap::new();
        for (side, version) in versions.into_iter().enumerate() {
            for test in version.data.tests.iter().filter(|test| test.verdict != Verdict::Skipped) {
                if by_name.entry(&test.name).or_default()[side].replace(test).is_some() {
                    let cause = format!("two tests are called {}", quoted(&test.name));
                    let cure = "Tests are matched by name, so give each its own.";
                    return Err(Problem::new(cause, cure).in_file(&version.name));
                }
            }
        }
        let mut suite = Self { shared: Vec::new(), alone: Default::default() };
        for tests in by_name.into_values() {
            match tests {
                [Some(before), Some(after)] => suite.shared.push([before, after]),
                _ => SIDES.into_iter().for_each(|side| suite.alone[side].extend(tests[side])),
            }
        }
        if suite.shared.is_empty() {
            let [before, after] = SIDES.map(|side| match suite.alone[side].as_slice() {
                [] => format!("{} has none", versions[side].name),
                all => format!(
                    "{} has {}, such as {}",
                    versions[side].name,
                    all.len(),
                    quoted(&all[0].name)
                ),
            });
            let cause = format!("no test ran on both versions: {before}, and {after}");
            return Err(Problem::new(
                cause,
                "Run the same suite on both, and name its tests alike.",
            ));
        }
        Ok(suite)
    }

    /// What about the tests themselves could mislead.
    pub(super) fn warnings(&self) -> impl Iterator<Item = Problem> {
        let mismatched = self.alone.iter().flatten().any(|test| test.unnamed).then(|| {
            Problem::new(
                "the tests have no names and differ in number, so rows may be mismatched",
                "Give the tests' names, such as GZoltar's tests.csv.",
            )
        });
        let lacks_verdict =
            |tests: &&Both<&Test>| tests.iter().any(|test| test.verdict == Verdict::Unknown);
        let unjudged = self.shared.iter().filter(lacks_verdict).count();
        let unjudged = (unjudged > 0).then(|| {
            let cause =
                format!("a missing verdict is taken as a pass, for {}", count(unjudged, "test"));
            Problem::new(cause, "Give the test results too, to see which newly fail.")
                .of_kind(ProblemKind::Note)
        });
        mismatched.into_iter().chain(unjudged)
    }
}

/// Whether the test's coverage can be trusted. A crash often loses it.
pub(super) fn has_coverage(test: &Test) -> bool {
    test.verdict != Verdict::Failed || !test.hits.is_empty()
}
