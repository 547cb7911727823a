//! Merges the elements that the model cannot tell apart: the same failing tests, the same ep.

use super::super::failures::project;
use super::super::words::carve;
use super::super::{Classes, Failures, NONE, classes_words};
use crate::{Error, Rows, words_for};

/// The most candidates that are sampled.
pub(super) const MOST_CANDIDATES: usize = 4096;

pub(super) const fn most_candidates(elements: usize) -> usize {
    if elements < MOST_CANDIDATES { elements } else { MOST_CANDIDATES }
}

pub(super) const fn candidates_words(tests: usize, elements: usize) -> usize {
    classes_words(elements)
        .saturating_add(elements.saturating_mul(3))
        .saturating_add(tests.saturating_mul(words_for(most_candidates(elements))))
}

pub(super) struct Candidates<'a> {
    /// The failing tests, with a column for each candidate.
    pub(super) rows: Rows<'a>,
    /// Each element's candidate, or [`NONE`].
    pub(super) of: &'a [u32],
    /// Each candidate's ep. Candidates are in the order of their first elements.
    pub(super) ep: &'a [u32],
}

impl<'a> Candidates<'a> {
    /// Takes up to [`candidates_words`] words from `memory`. If there are too many candidates,
    /// those with the largest shares are kept.
    pub(super) fn new(
        failures: Failures<'_>,
        ef: &[u32],
        shares: &[f64],
        memory: &mut &'a mut [u32],
    ) -> Result<Self, Error> {
        let elements = ef.len();
        let mut classes = Classes::new(carve(memory, classes_words(elements)), elements)?;
        classes.refine(failures.rows)?;
        let class_of = classes.finish();
        let [order, leaders, of] = [(); 3].map(|()| carve(memory, elements));

        let mut suspects = 0;
        for element in (0..elements).filter(|&element| ef[element] > 0) {
            order[suspects] = element as u32;
            suspects += 1;
        }
        let order = &mut order[..suspects];
        let evidence = |element: u32| (class_of[element as usize], failures.ep[element as usize]);
        order.sort_unstable_by_key(|&element| (evidence(element), element));
        let merged = || order.chunk_by(|&a, &b| evidence(a) == evidence(b));

        let found = leaders.iter_mut().zip(merged()).map(|(slot, alike)| *slot = alike[0]).count();
        let share = |element: u32| shares[element as usize];
        leaders[..found].sort_unstable_by(|&a, &b| share(b).total_cmp(&share(a)).then(a.cmp(&b)));
        let leaders = &mut leaders[..found.min(most_candidates(elements))];
        leaders.sort_unstable();

        of.fill(NONE);
        leaders.iter().zip(0..).for_each(|(&leader, candidate)| of[leader as usize] = candidate);
        let words = carve(memory, failures.rows.tests() * words_for(leaders.len()));
        let rows = project(failures.rows, of, leaders.len(), words)?;
        for alike in merged() {
            let candidate = of[alike[0] as usize];
            alike.iter().for_each(|&element| of[element as usize] = candidate);
        }
        let ep = leaders;
        ep.iter_mut().for_each(|slot| *slot = failures.ep[*slot as usize]);
        Ok(Self { rows, of, ep })
    }
}
