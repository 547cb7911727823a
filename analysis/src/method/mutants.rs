//! The methods that go by what mutants do to the tests: MUSE and Metallaxis.

use crosstab_core::mutation::{Muse, metallaxis};

use super::{Entry, How, Ranking};
use crate::base::codes::Code;
use crate::base::problem::{Problem, Result};
use crate::evidence::Tried;
use crate::read::Keep;
use crate::select::Selection;

pub(super) const ENTRIES: [Entry; 2] = [
    Entry {
        name: "muse",
        definition: "the mean over its mutants of the failing tests cured, less the passing tests broken",
        paper: "Moon, Kim, Kim and Yoo 2014",
        how: How::Algorithm { keep: Keep::Rows, takes_argument: false, rank: by_muse },
    },
    Entry {
        name: "metallaxis",
        definition: "the best of its mutants by ochiai, over the tests whose outcome each changes",
        paper: "Papadakis and Le Traon 2015",
        how: How::Algorithm { keep: Keep::Rows, takes_argument: false, rank: by_metallaxis },
    },
];

fn mutants<'a>(selection: &'a Selection, method: &str) -> Result<Vec<Tried<'a>>> {
    let cause = || format!("{method} needs what mutants did to the tests, and this run has none");
    let mutants = Some(selection.mutants()).filter(|mutants| !mutants.is_empty());
    mutants.ok_or_else(|| Problem::coded(Code::NoMutants, cause()))
}

/// `score` is given a unit's mutants. A unit with no score ranks last.
fn rank(
    selection: &Selection,
    mutants: &[Tried<'_>],
    score: impl Fn(&mut dyn Iterator<Item = &Tried<'_>>) -> Option<f64>,
) -> Result<Ranking> {
    let score = |unit: usize| {
        let mut own = mutants.iter().filter(|tried| tried.is_in(selection.element(unit)));
        // Adding 0 makes minus zero tie with zero.
        score(&mut own).map_or(f64::NEG_INFINITY, |score| score + 0.0)
    };
    let scores: Vec<f64> = (0..selection.len()).map(score).collect();
    let mut rising = scores.clone();
    rising.sort_by(f64::total_cmp);
    let ranking =
        Ranking::by_key(scores.len(), |unit| rising.partition_point(|&s| s < scores[unit]))?;
    Ok(Ranking { scores: Some(scores), ..ranking })
}

fn by_muse(selection: &Selection, _: &str) -> Result<Ranking> {
    let mutants = mutants(selection, "muse")?;
    let impacts = |tried: &Tried<'_>| (tried.failing, tried.passing);
    let [failed, _] = selection.test_totals();
    let muse = Muse::new(mutants.iter().map(impacts), failed);
    rank(selection, &mutants, |own| muse.score(own.map(impacts)))
}

fn by_metallaxis(selection: &Selection, _: &str) -> Result<Ranking> {
    let [failed, _] = selection.test_totals();
    let score = |tried: &Tried<'_>| metallaxis(tried.failing, tried.passing, failed);
    rank(selection, &mutants(selection, "metallaxis")?, |own| own.map(score).reduce(f64::max))
}
