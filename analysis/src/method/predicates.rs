//! SOBER and Liblit05, on the predicates "this branch is taken".

use std::collections::BTreeMap;

use crosstab_core::study::Predicate;
use crosstab_core::{Key, Verdict};
use foldhash::HashMap;

use crate::base::codes::Code;
use crate::base::problem::{Problem, Result};
use crate::method::Ranking;
use crate::model::{Dataset, Id, Kind, NONE};
use crate::select::Selection;

const COLLECT: &str = "Collect each test's branch counts: `gcov --json-format --branch-probabilities` or lcov with \
    `--rc branch_coverage=1` for C, `cargo llvm-cov --branch` for Rust, or Istanbul's JSON.";

pub(super) fn sober(selection: &Selection) -> Result<Ranking> {
    let predicates = observe(selection, "sober")?;
    if !selection.data.counted {
        let cause = "sober needs how often each branch was taken, and this coverage says only whether it was taken";
        return Err(Problem::coded(Code::NoBranchCounts, cause));
    }
    // A sample of the tests may hold no passing one, and must still be ranked.
    if !selection.verdicts.contains(&crate::model::Verdict::Passed) {
        return Err(Problem::new("sober needs passing tests", "Add the coverage of those too."));
    }
    rank(selection, &predicates, |predicate| predicate.sober(selection.failed, selection.passed))
}

pub(super) fn liblit05(selection: &Selection) -> Result<Ranking> {
    rank(selection, &observe(selection, "liblit05")?, |predicate| {
        predicate.liblit05(selection.failed)
    })
}

/// The branches of each condition. A branch's label is `condition.outcome`, or has no dot.
fn conditions(data: &Dataset) -> Vec<Vec<Id>> {
    let mut groups: BTreeMap<_, Vec<(Option<u32>, Id)>> = BTreeMap::new();
    for (id, branch) in (0..)
        .zip(&data.elements)
        .filter(|(_, element)| element.kind == Kind::Branch && !element.is_share_of_branches())
    {
        let (condition, outcome) = branch.label.split_once('.').unwrap_or_default();
        groups
            .entry((branch.file, branch.line, condition))
            .or_default()
            .push((outcome.parse().ok(), id));
    }
    let mut conditions = Vec::new();
    for mut group in groups.into_values().filter(|group| group.len() > 1) {
        group.sort_unstable();
        // gcov and LCOV number a line's branches straight through, so `a && b` is two pairs.
        let in_pairs = group.len() % 2 == 0 && group[0].0.is_some();
        let each = group.chunks(if in_pairs { 2 } else { group.len() });
        conditions.extend(each.map(|branches| branches.iter().map(|&(_, id)| id).collect()));
    }
    conditions
}

/// Each branch of a condition, with what the tests saw of it.
fn observe(selection: &Selection, method: &str) -> Result<Vec<(Id, Predicate)>> {
    selection.need_all_rows(method)?;
    let conditions = conditions(&selection.data);
    if conditions.is_empty() {
        return Err(Problem::new(
            format!("{method} needs branch coverage, and this input has none"),
            COLLECT,
        ));
    }
    let elements = selection.data.elements.len();
    let mut condition_of = vec![NONE; elements];
    for (at, branches) in (0..).zip(&conditions) {
        branches.iter().for_each(|&id| condition_of[id as usize] = at);
    }
    let (mut predicates, mut taken) = (vec![Predicate::default(); elements], vec![0u64; elements]);
    for (tests, verdict) in
        [(&selection.failing, Verdict::Failed), (&selection.passing, Verdict::Passed)]
    {
        for &test in tests {
            let mut reached = Vec::new();
            for (id, times) in
                selection.hits(test).counts().filter(|&(id, _)| condition_of[id as usize] != NONE)
            {
                taken[id as usize] = times;
                reached.push(condition_of[id as usize]);
            }
            reached.sort_unstable();
            reached.dedup();
            for branches in reached.into_iter().map(|at| &conditions[at as usize]) {
                let all =
                    branches.iter().fold(0, |all: u64, &id| all.saturating_add(taken[id as usize]));
                for &id in branches {
                    let held = std::mem::take(&mut taken[id as usize]);
                    predicates[id as usize].add(held, all - held, verdict);
                }
            }
        }
    }
    Ok(conditions.into_iter().flatten().map(|id| (id, predicates[id as usize])).collect())
}

/// A unit has the score of its best predicate, and with none it ranks last.
fn rank(
    selection: &Selection,
    predicates: &[(Id, Predicate)],
    score: impl Fn(&Predicate) -> Option<f64>,
) -> Result<Ranking> {
    let places = (0..selection.len())
        .map(|unit| ((selection.element(unit).file, selection.element(unit).line), unit));
    let lines: HashMap<_, usize> = places.filter(|_| selection.units.by == Kind::Line).collect();
    let mut scores = vec![f64::NEG_INFINITY; selection.len()];
    for (id, predicate) in predicates {
        let branch = selection.data.element(*id);
        let unit = lines
            .get(&(branch.file, branch.line))
            .copied()
            .unwrap_or(selection.units.of[*id as usize] as usize);
        if let Some((best, score)) = scores.get_mut(unit).zip(score(predicate)) {
            *best = best.max(score);
        }
    }
    let ranking = Ranking::by_key(scores.len(), |unit| Key::real(scores[unit]))?;
    Ok(Ranking { scores: Some(scores), ..ranking })
}
