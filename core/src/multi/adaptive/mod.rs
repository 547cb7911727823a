//! `adaptive`: weighs explanations of the failures, from one fault to many.
//!
//! The model is a noisy OR: each fault fails a test that runs it with a chance of its own. Tests
//! are far from independent, so the model is made to treat them as only a few, and it is sampled
//! by turns with very few (which favours one fault above the symptoms) and with more (which
//! separates faults). `docs/internals/adaptive.md` gives every step.

mod candidates;
mod chain;
mod constants;
mod prior;
#[cfg(test)]
mod tests;

use self::candidates::{Candidates, candidates_words, most_candidates};
use self::chain::{Chain, chain_reals, chain_words};
pub use self::constants::Constants;
use super::failures::count_columns;
use super::groups::{Diagnosis, RELIABLE, diagnose, groups_words};
use super::words::carve;
use super::{Failures, NONE};
use crate::Error;
use crate::error::{same_length, take};

/// The words that [`adaptive`] needs.
pub const fn adaptive_words(tests: usize, elements: usize) -> usize {
    candidates_words(tests, elements)
        .saturating_add(elements)
        .saturating_add(tests)
        .saturating_add(groups_words(tests, most_candidates(elements)))
        .saturating_add(chain_words(tests, most_candidates(elements)))
}

/// The floats that [`adaptive`] needs.
pub const fn adaptive_reals(elements: usize) -> usize {
    let candidates = most_candidates(elements);
    elements.saturating_add(candidates + chain_reals(candidates))
}

/// Scores each element by how much of the blame falls on it. A score is not a probability.
/// It is 0 exactly if no failing test ran the element. The order of the tests does not matter.
///
/// Elements are in source order, and neighbours with equal items in `file_of` are taken to follow
/// each other in the source. If their order means nothing, give each a file of its own.
/// The constants must be positive, and are usually [`Constants::CHOSEN`].
///
/// # Errors
/// [`Error::Length`] unless `file_of` and `scores` have an item for each element, and
/// [`Error::Buffer`] if there are fewer than [`adaptive_words`] or [`adaptive_reals`].
pub fn adaptive(
    constants: &Constants,
    failures: Failures<'_>,
    file_of: &[u32],
    scores: &mut [f64],
    words: &mut [u32],
    reals: &mut [f64],
) -> Result<(), Error> {
    let (tests, elements) = (failures.rows.tests(), failures.rows.elements());
    same_length(elements, file_of.len())?;
    same_length(elements, scores.len())?;
    let mut words = take(words, adaptive_words(tests, elements))?;
    let mut reals = take(reals, adaptive_reals(elements))?;
    let ef = carve(&mut words, elements);
    count_columns(failures.rows, ef);
    let shares = carve(&mut reals, elements);
    prior::shares(failures, ef, scores, shares);
    let Candidates { rows, of: candidate_of, ep } =
        Candidates::new(failures, ef, shares, &mut words)?;

    // Until the end, `scores` holds each element's prior weight.
    prior::weigh(constants, failures, ef, file_of, scores);
    let priors = carve(&mut reals, ep.len());
    priors.fill(0.0);
    for (&candidate, weight) in candidate_of.iter().zip(&*scores).filter(|(c, _)| **c != NONE) {
        priors[candidate as usize] += weight;
    }

    let merged = Failures { rows, ep, ..failures };
    let scratch = carve(&mut words, groups_words(tests, ep.len()));
    let Diagnosis { symptoms, rate, groups } = diagnose(merged, carve(&mut words, tests), scratch)?;
    let scale = constants.faults * groups as f64 / scores.iter().sum::<f64>();
    let trusted = constants.trust.map(|trust| trust * symptoms.len() as f64);
    let [cautious, bold] = trusted.map(|trusted| trusted / (trusted + tests.max(1) as f64));
    // Symptoms that mostly pass are seldom faults of their own, so then the bold turns count less.
    let turns = [(cautious, 1.0), (bold, (rate / RELIABLE).min(1.0))];
    let chain = Chain::new(rows, symptoms, constants.seed, &mut words, &mut reals);
    let blame = chain.run(turns, |candidate| (priors[candidate] * scale, ep[candidate]));

    for (score, &candidate) in scores.iter_mut().zip(candidate_of) {
        let part = |c: usize| blame[c] * (*score / priors[c]);
        *score = if candidate == NONE { 0.0 } else { part(candidate as usize) };
    }
    // What the sampler gave nothing, or never saw, goes below the rest in the order of its share.
    let floor = scores.iter().copied().filter(|&score| score > 0.0).fold(1.0, f64::min) / 2.0;
    for (score, share) in scores.iter_mut().zip(&*shares).filter(|(score, _)| **score == 0.0) {
        *score = floor * share;
    }
    Ok(())
}
