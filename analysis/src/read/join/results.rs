//! Gathers verdicts from shards and result files into one list of tests.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::matcher::{self, Match, Target, Wanted};
use crate::base::codes::Code;
use crate::base::problem::{Problem, listed};
use crate::model::{Test, Verdict};
use crate::read::TestResult;

pub(super) fn targets(results: &[TestResult]) -> Vec<Target<'_>> {
    let mut targets = Vec::new();
    for TestResult { test, aliases, folder, .. } in results {
        targets.push(Target {
            name: if test.unnamed { "" } else { &test.name },
            aliases,
            folder: folder.as_deref(),
        });
    }
    targets
}

/// The tests of all shards. A test that several have is one test.
pub(super) fn of_shards(
    mut shards: Vec<(String, Vec<Test>)>,
    warnings: &mut Vec<Problem>,
) -> Vec<Test> {
    shards.retain(|(_, tests)| !tests.is_empty());
    if shards.len() < 2 {
        return shards.pop().unwrap_or_default().1;
    }
    shards.sort_by(|a, b| a.0.cmp(&b.0));
    let (mut all, mut twice) = (Vec::<Test>::new(), BTreeSet::new());
    let mut known: HashMap<(String, usize), usize> = HashMap::default();
    let mut unnamed_shards = HashMap::default();
    for (origin, tests) in shards {
        // Rows with no names can be recognised only as a whole.
        let rows = || {
            tests
                .iter()
                .map(|test| (test.verdict, test.hits.ids().collect::<Vec<_>>()))
                .collect::<BTreeSet<_>>()
        };
        if tests.iter().all(|test| test.unnamed)
            && let Some(first) = unnamed_shards.insert((tests.len(), rows()), origin.clone())
        {
            let cause = format!("it has the same rows as {first}, so its tests may count twice");
            warnings.push(Problem::new(cause, "If it is a copy, leave it out.").in_file(&origin));
        }
        let mut occurrences: HashMap<String, usize> = HashMap::default();
        for mut test in tests {
            if test.unnamed {
                test.name = format!("{} of {origin}", test.name);
                all.push(test);
                continue;
            }
            // Namesakes within one shard stay apart.
            let nth =
                *occurrences.entry(test.name.clone()).and_modify(|nth| *nth += 1).or_default();
            let at = *known.entry((test.name.clone(), nth)).or_insert(all.len());
            match all.get_mut(at) {
                Some(first) => {
                    twice.extend((first.recorded && test.recorded).then(|| test.name.clone()));
                    first.absorb(test);
                }
                None => all.push(test),
            }
        }
    }
    if !twice.is_empty() {
        warnings.push(given_twice(twice));
    }
    all
}

/// Adds result files' tests to those known. Files of two formats may describe the same tests.
pub(super) fn add(
    known: &mut Vec<TestResult>,
    mut results: Vec<TestResult>,
    warnings: &mut Vec<Problem>,
) {
    results.sort_by(|a, b| {
        (a.format, &a.test.name, &a.origin).cmp(&(b.format, &b.test.name, &b.origin))
    });
    let mut by_format: BTreeMap<&str, Vec<TestResult>> = BTreeMap::new();
    let (mut repeated, mut disputed) = (BTreeSet::new(), BTreeSet::new());
    for mut result in results {
        let list = by_format.entry(result.format).or_default();
        match list.last_mut().filter(|last| last.test.name == result.test.name) {
            Some(last) => {
                // pytest lists a test twice when its teardown fails too. A shard skips the others' tests.
                let verdicts = [last.test.verdict, result.test.verdict];
                if verdicts.contains(&Verdict::Passed) && !verdicts.contains(&Verdict::Skipped) {
                    repeated.insert(result.test.name.clone());
                }
                // Within one file the first failure stands, since it may have caused the later.
                if last.test.verdict == Verdict::Failed && last.origin == result.origin {
                    (result.test.message, result.test.stack) = Default::default();
                }
                last.test.absorb(result.test);
            }
            None => list.push(result),
        }
    }
    for list in by_format.into_values() {
        let wanted = |result: &TestResult| Wanted {
            tiers: vec![vec![result.test.name.clone()]],
            group: "",
            path: "",
        };
        let matches =
            matcher::assign(&targets(known), &list.iter().map(wanted).collect::<Vec<_>>());
        let mut uses: HashMap<usize, usize> = HashMap::default();
        for found in &matches {
            if let Match::One { target, .. } = found {
                *uses.entry(*target).or_default() += 1;
            }
        }
        for (result, found) in list.into_iter().zip(matches) {
            // A match by the end of a name is too weak, unless that end is the whole name without its suite.
            let is_same = |target: usize, guessed: bool| {
                uses[&target] == 1
                    && (!guessed || result.aliases.contains(&known[target].test.name))
            };
            match found {
                Match::One { target, guessed, .. } if is_same(target, guessed) => {
                    let first = &mut known[target];
                    let verdicts = [first.test.verdict, result.test.verdict];
                    if verdicts.contains(&Verdict::Passed) && verdicts.contains(&Verdict::Failed) {
                        disputed.insert(first.test.name.clone());
                    }
                    first
                        .aliases
                        .extend(result.aliases.into_iter().chain([result.test.name.clone()]));
                    first.test.absorb(result.test);
                }
                _ => known.push(result),
            }
        }
    }
    repeated.append(&mut disputed);
    if !repeated.is_empty() {
        let cause = format!(
            "these tests have several results, and each counts once, as failed if any failed: {}",
            listed(repeated)
        );
        warnings.push(Problem::coded(Code::SeveralResults, cause));
    }
}

pub(super) fn given_twice(names: BTreeSet<String>) -> Problem {
    Problem::new(
        format!(
            "these tests appear twice, and each counts once, with all that it ran: {}",
            listed(names)
        ),
        "Give each test's coverage once, from one run.",
    )
}
