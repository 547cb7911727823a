//! The method `evidence`: each failing test divides its suspicion by the clues of the lines it ran.

use crosstab_core::evidence::{self as weigh, Clue, Clues};
use crosstab_core::study::nearest_neighbour;
use foldhash::{HashMap, HashSet};

use super::ranking::{Basis, Weighed};
use super::{Entry, How, Ranking, several_faults};
use crate::base::problem::Result;
use crate::evidence::{Gatherer, Ranked, Table, Tried};
use crate::read::Keep;
use crate::select::Selection;

pub(super) const NAME: &str = "evidence";

pub(super) const ENTRY: Entry = Entry {
    name: NAME,
    definition: "adaptive, weighed with the failing tests' words, stacks and order, the source, the diff and experiments",
    paper: "this project, docs/internals/evidence.md",
    how: How::Algorithm {
        keep: Keep::Counts,
        takes_argument: false,
        rank: |selection, _| rank(selection),
    },
};

/// The failing tests that are sampled in all, and from one group. More would mostly repeat them.
const TESTS: usize = 64;
const TESTS_OF_GROUP: usize = 8;
/// The part of the suspicion that goes by `adaptive` alone, so that every suspect has some.
const RESERVE: f64 = 0.01;
/// What a failure counts for that may be flaky: an experiment could not repeat it, or it is a time limit.
const FLAKY_WEIGHT: f64 = 0.1;
/// The suspects from the top that get reasons, beside those that changed.
const EXPLAINED: usize = 200;

/// A sample of the failing tests, each with its part of the suspicion. Every likely group gets the same,
/// so that many failures of one kind do not drown a single failure of another.
fn sampled_failures(selection: &Selection) -> Result<Vec<(usize, f64)>> {
    let mut groups = selection.groups_apart_from_time_limits()?;
    groups.truncate(TESTS);
    let (each, all) = ((TESTS / groups.len().max(1)).min(TESTS_OF_GROUP), groups.len());
    let mut sample = Vec::new();
    for rows in groups {
        let is_traced =
            |&row: &usize| !selection.data.tests[selection.failing[row]].visits.is_empty();
        let traced: Vec<usize> = rows.iter().copied().filter(is_traced).collect();
        let rows = if traced.len() >= each { traced } else { rows };
        let chosen = rows.len().min(each);
        sample.extend(
            (0..chosen).map(|at| (rows[at * rows.len() / chosen], 1.0 / (all * chosen) as f64)),
        );
    }
    let is_flaky = |row: usize| {
        let name = &selection.data.tests[selection.failing[row]].name;
        selection.data.experiments.passed_alone.contains(name) || selection.is_time_limit(row)
    };
    if sample.iter().any(|&(row, _)| is_flaky(row)) {
        let flaky = sample.iter_mut().filter(|(row, _)| is_flaky(*row));
        flaky.for_each(|(_, part)| *part *= FLAKY_WEIGHT);
        let total: f64 = sample.iter().map(|(_, part)| part).sum();
        sample.iter_mut().for_each(|(_, part)| *part /= total);
    }
    Ok(sample)
}

fn tables(selection: &Selection, gatherer: &mut Gatherer<'_>) -> Result<Vec<(Table, f64)>> {
    let failing = selection.failing_rows()?;
    let passing = if selection.has_all_rows() { selection.passing_in_order() } else { Vec::new() };
    let packed: Vec<Vec<u32>> = passing.iter().map(|&test| selection.packed(test)).collect();
    let table = |(row, suspicion): (usize, f64)| {
        let nearest = nearest_neighbour(failing.words(row), packed.iter().map(Vec::as_slice));
        let nearest = nearest.and_then(|words| {
            let missed = failing.ones(row).filter(|&unit| words[unit / 32] >> (unit % 32) & 1 == 0);
            Some((passing[packed.iter().position(|other| other == words)?], missed.collect()))
        });
        (gatherer.table(selection.failing[row], failing.ones(row).collect(), nearest), suspicion)
    };
    Ok(sampled_failures(selection)?.into_iter().map(table).collect())
}

/// Failing tests that ran the same lines tell no more than one of them.
fn different_failures(selection: &Selection) -> Result<usize> {
    let failing = selection.failing_rows()?;
    Ok(HashSet::from_iter((0..selection.failing.len()).map(|row| failing.words(row))).len())
}

fn gatherer<'a>(
    selection: &'a Selection,
    scores: &'a [f64],
    mutants: &'a [Tried<'a>],
) -> Gatherer<'a> {
    let ranked = Ranked { ids: &selection.units.ids, counts: &selection.counts, scores, mutants };
    Gatherer::new(&selection.data, &selection.evidence, ranked)
}

/// A failing test's part of the suspicion, and its suspects with their clues.
pub(crate) type Sampled<T> = (f64, Vec<(T, Clues)>);

/// What the weights are fitted to, and the number of different failures.
pub(crate) fn clues(selection: &Selection) -> Result<(Vec<Sampled<usize>>, usize)> {
    let scores = several_faults::adaptive(selection, NAME)?.scores.unwrap_or_default();
    let mutants = selection.mutants();
    let tables = tables(selection, &mut gatherer(selection, &scores, &mutants))?.into_iter();
    let sampled =
        tables.map(|(table, part)| (part, table.units.into_iter().zip(table.clues).collect()));
    Ok((sampled.collect(), different_failures(selection)?))
}

fn rank(selection: &Selection) -> Result<Ranking> {
    let adaptive = several_faults::adaptive(selection, NAME)?;
    let scores = adaptive.scores.as_deref().unwrap_or_default();
    let total = scores.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let mutants = selection.mutants();
    let mut gatherer = gatherer(selection, scores, &mutants);
    let tables = tables(selection, &mut gatherer)?;
    if !tables.iter().any(|(table, _)| gatherer.tells_more(table)) {
        let weighed = Weighed { basis: Basis::CoverageAlone, reasons: HashMap::default() };
        let shares = scores.iter().map(|score| score / total).collect();
        return Ok(Ranking { scores: Some(shares), weighed: Some(weighed), ..adaptive.clone() });
    }

    let mut shares: Vec<f64> = scores.iter().map(|score| RESERVE * score / total).collect();
    // For each unit, the most that one test gives it, and that test's table and row.
    let mut loudest: HashMap<usize, (f64, &Table, usize)> = HashMap::default();
    for (table, suspicion) in &tables {
        weigh::divide((1.0 - RESERVE) * suspicion, &table.clues, |row, share| {
            shares[table.units[row]] += share;
            let most = loudest.entry(table.units[row]).or_insert((share, table, row));
            if share > most.0 {
                *most = (share, table, row);
            }
        });
    }
    let failures = different_failures(selection)?;
    let best = scores.iter().copied().fold(0.0, f64::max);
    for (unit, share) in shares.iter_mut().enumerate().filter(|(_, share)| **share > 0.0) {
        let mut unsampled = Clues::default();
        unsampled[Clue::Adaptive] = weigh::against_best(scores[unit], best);
        let clues = loudest.get(&unit).map_or(&unsampled, |&(_, table, row)| &table.clues[row]);
        *share = weigh::among(failures, *share, clues.lasting());
    }
    let total = shares.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    shares.iter_mut().for_each(|share| *share /= total);
    // No share is negative, so their bits are in their order.
    let ranking = Ranking::by_key(shares.len(), |unit| shares[unit].to_bits())?;
    loudest.retain(|&unit, _| {
        ranking.ranks[unit] as usize <= EXPLAINED
            || selection.evidence.changes.touch(selection.element(unit))
    });
    let reasons =
        loudest.into_iter().map(|(unit, (_, table, row))| (unit, gatherer.reasons(table, row)));
    let weighed = Weighed { basis: Basis::Clues, reasons: reasons.collect() };
    Ok(Ranking { scores: Some(shares), weighed: Some(weighed), ..ranking })
}
