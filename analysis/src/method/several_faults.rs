//! Methods made for several faults.

use std::cmp::Reverse;

use crosstab_core::Rows;
use crosstab_core::multi::{self, Classes, Flitsr};

use super::{Entry, How, Ranking, entry, published};
use crate::base::problem::{Problem, Result, quoted};
use crate::model::NONE;
use crate::read::Keep;
use crate::select::{FailingRows, Selection};

pub(super) fn entries() -> Vec<Entry> {
    const FLITSR: &str = "Callaghan and Fischer 2023";
    vec![
        Entry {
            name: "adaptive",
            definition: "weighs explanations of the failures, from one fault to many",
            paper: "this project, docs/internals/adaptive.md",
            how: How::Algorithm {
                keep: Keep::Tally,
                takes_argument: false,
                rank: |selection, _| adaptive(selection, "adaptive"),
            },
        },
        Entry {
            name: "flitsr",
            definition: "a few suspects that explain every failure, then the rest by ochiai (or flitsr:FORMULA)",
            paper: FLITSR,
            how: How::Algorithm {
                keep: Keep::Rows,
                takes_argument: true,
                rank: |selection, formula| flitsr(selection, Flitsr::Basis, formula),
            },
        },
        Entry {
            name: "flitsr-star",
            definition: "flitsr again and again on what is left (or flitsr-star:FORMULA)",
            paper: FLITSR,
            how: How::Algorithm {
                keep: Keep::Rows,
                takes_argument: true,
                rank: |selection, formula| flitsr(selection, Flitsr::Star, formula),
            },
        },
    ]
}

/// `user` is the method that was asked for.
pub(super) fn adaptive(selection: &Selection, user: &str) -> Result<Ranking> {
    let evidence = FailingRows::of(selection, user)?;
    // An element with no line has no neighbours, so it stands in a file of its own.
    let file = |unit: usize| match selection.element(unit) {
        element if element.file == NONE || element.line == 0 => NONE - unit as u32,
        element => element.file,
    };
    let file_of: Vec<u32> = (0..selection.len()).map(file).collect();
    let mut scores = vec![0.0; selection.len()];
    let mut words = vec![0; multi::adaptive_words(selection.failing.len(), selection.len())];
    let mut reals = vec![0.0; multi::adaptive_reals(selection.len())];
    let (constants, failures) = (&multi::Constants::CHOSEN, evidence.failures()?);
    multi::adaptive(constants, failures, &file_of, &mut scores, &mut words, &mut reals)?;
    // No score is negative, so their bits are in their order.
    let ranking = Ranking::by_key(selection.len(), |unit| scores[unit].to_bits())?;
    Ok(Ranking { scores: Some(scores), ..ranking })
}

fn flitsr(selection: &Selection, which: Flitsr, formula: &str) -> Result<Ranking> {
    let name = if formula.is_empty() { "ochiai" } else { formula.trim() };
    let formulas = published::base_formulas().into_iter().chain(published::entries());
    let Some(How::Formula(formula)) = entry::find(formulas.collect(), name)? else {
        let cause = format!("FLITSR works over a formula, and {} is none", quoted(name));
        return Err(Problem::new(cause, "Name one after the colon, as in flitsr:dstar."));
    };
    if !selection.has_all_rows() {
        return Err(Problem::new(
            "FLITSR needs to know what each test ran, and these inputs hold only a tally of some",
            "Give coverage per test (from firmware, send row frames), or use a formula such as ochiai.",
        ));
    }
    let mut memory = vec![0; multi::classes_words(selection.len())];
    let mut classes = Classes::new(&mut memory, selection.len())?;
    classes.refine(selection.failing_rows()?)?;
    for &test in &selection.passing {
        classes.refine(Rows::new(&selection.packed(test), 1, selection.len())?)?;
    }
    let evidence = FailingRows::of(selection, "FLITSR")?;
    let mut places = vec![0; selection.len()];
    let mut scratch = vec![0; multi::flitsr_words(selection.failing.len(), selection.len())];
    which.places(formula, evidence.failures()?, classes.finish(), &mut places, &mut scratch)?;
    let base = Ranking::by_formula(&selection.counts, formula)?;
    Ranking::by_key(selection.len(), |unit| Reverse((places[unit], base.ranks[unit])))
}
