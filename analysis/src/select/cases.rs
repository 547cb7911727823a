//! Gives each case of a test that loops over several a row of its own.

use std::sync::Arc;

use crate::base::problem::{Problem, ProblemKind, listed};
use crate::model::{Dataset, Id, LoopedCase, Test, Verdict};

/// The most failing cases of one test that get rows. More would outvote the other failing tests.
const MOST_FAILING: usize = 8;

/// The failing and the passing rows. Those of cases are added to `data` and to `verdicts`, after
/// the runner's tests, and count in the place of their test.
pub(super) fn rows(
    data: &mut Arc<Dataset>,
    verdicts: &mut Vec<Verdict>,
    warnings: &mut Vec<Problem>,
) -> [Vec<usize>; 2] {
    let (mut counted, mut added, mut sampled) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (test, &verdict)) in data.tests.iter().zip(&*verdicts).enumerate() {
        let has_failed = |&case: &usize| test.cases[case].failed && verdict == Verdict::Failed;
        let (failing, passing): (Vec<_>, Vec<_>) = (0..test.cases.len()).partition(has_failed);
        let is_split = match verdict {
            Verdict::Failed => !failing.is_empty(),
            Verdict::Passed => passing.len() > 1,
            _ => false,
        };
        if !is_split {
            counted.push(index);
            continue;
        }
        sampled.extend((failing.len() > MOST_FAILING).then_some(&test.name));
        let row = |case: usize, verdict| Test {
            case_of: Some((index, case)),
            ..Test::new(&test.name, verdict, test.cases[case].hits.clone())
        };
        added.extend(most_telling(&test.cases, failing).into_iter().map(|case| Test {
            message: test.message.clone(),
            stack: test.stack.clone(),
            visits: test.visits.clone(),
            recordings: test.recordings.clone(),
            ..row(case, Verdict::Failed)
        }));
        // A failing test's calls are no passing ones, and a passing test's are needed only once.
        added.extend(passing.into_iter().map(|case| match (verdict, case) {
            (Verdict::Passed, 0) => {
                Test { recordings: test.recordings.clone(), ..row(case, Verdict::Passed) }
            }
            _ => row(case, Verdict::Passed),
        }));
    }
    if !sampled.is_empty() {
        sampled.sort_unstable();
        let cause = format!(
            "only {MOST_FAILING} failing cases of each of these tests are ranked: {}",
            listed(sampled)
        );
        warnings.push(Problem::new(cause, "").of_kind(ProblemKind::Note));
    }
    if !added.is_empty() {
        counted.extend(verdicts.len()..verdicts.len() + added.len());
        verdicts.extend(added.iter().map(|row| row.verdict));
        Arc::make_mut(data).tests.append(&mut added);
    }
    [Verdict::Failed, Verdict::Passed]
        .map(|verdict| counted.iter().copied().filter(|&row| verdicts[row] == verdict).collect())
}

/// The first of the failing cases, and then those that leave the fewest elements common to all.
fn most_telling(cases: &[LoopedCase], mut failing: Vec<usize>) -> Vec<usize> {
    if failing.len() <= MOST_FAILING {
        return failing;
    }
    let mut chosen = vec![failing.remove(0)];
    let mut common: Vec<Id> = cases[chosen[0]].hits.ids().collect();
    failing.sort_by_cached_key(|&case| cases[case].hits.ids().count());
    while chosen.len() < MOST_FAILING {
        let shared =
            |&at: &usize| common.iter().filter(|&&id| cases[failing[at]].hits.contains(id)).count();
        let next = failing.remove((0..failing.len()).min_by_key(shared).unwrap_or(0));
        common.retain(|&id| cases[next].hits.contains(id));
        chosen.push(next);
    }
    chosen.sort_unstable();
    chosen
}
