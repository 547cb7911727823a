//! Groups the failing tests by the suspect that explains them. Unlike a packing, this is a guess.

use super::cover::{Cover, cover_words};
use super::failures::{count_columns, failure_rate};
use super::words::carve;
use super::{Failures, NONE};
use crate::error::{same_length, take};
use crate::{Counts, Error};

/// When one element could explain every failure, several suspects are believed only if their
/// failure rate is at least this many times that element's,
const SHARPER: f64 = 2.0;
/// and at least this.
pub(super) const RELIABLE: f64 = 0.3;

/// The words that [`likely_groups`] needs.
pub const fn groups_words(tests: usize, elements: usize) -> usize {
    cover_words(tests, elements).saturating_add(elements).saturating_add(tests)
}

/// Gives each failing test the element that most likely explains it, and returns how many
/// different suspects that makes. Tests that share no element never share a suspect.
///
/// The suspects are FLITSR's basis over Ochiai, and a test goes to the one with the highest
/// failure rate that it ran. One element that every failing test ran is preferred to them unless
/// they fit far better. A test that ran nothing gets [`NONE`].
///
/// # Errors
/// [`Error::Length`] unless `suspect_of` has an item for each test, and [`Error::Buffer`] if
/// `scratch` has fewer than [`groups_words`] words.
pub fn likely_groups(
    failures: Failures<'_>,
    suspect_of: &mut [u32],
    scratch: &mut [u32],
) -> Result<usize, Error> {
    diagnose(failures, suspect_of, scratch).map(|diagnosis| diagnosis.groups)
}

/// Whether the tally alone shows that [`likely_groups`] will find one group: every failing test ran
/// an element that is picked before any other.
pub fn is_one_group(counts: &[Counts]) -> bool {
    let ran = counts.iter().rev().filter(|counts| counts.ef > 0);
    ran.max_by_key(|counts| ochiai_order(counts.ef, counts.ep)).is_some_and(|first| first.nf == 0)
}

pub(super) struct Diagnosis<'a> {
    /// The suspects, before one common element is considered in their place.
    pub(super) symptoms: &'a [u32],
    /// The geometric mean, over the failing tests, of their symptoms' failure rates.
    pub(super) rate: f64,
    pub(super) groups: usize,
}

/// [`likely_groups`], with what it found on the way.
pub(super) fn diagnose<'a>(
    failures: Failures<'a>,
    suspect_of: &mut [u32],
    scratch: &'a mut [u32],
) -> Result<Diagnosis<'a>, Error> {
    let Failures { rows, ep, .. } = failures;
    same_length(rows.tests(), suspect_of.len())?;
    let mut scratch = take(scratch, groups_words(rows.tests(), rows.elements()))?;
    let (ef, symptoms) = (carve(&mut scratch, rows.elements()), carve(&mut scratch, rows.tests()));
    count_columns(rows, ef);
    let rate_of = |element: u32| failure_rate(ef[element as usize], ep[element as usize]);

    let mut cover = Cover::new(rows, &mut scratch);
    cover.grow(|element| ef[element] > 0, |element, ef, _| ochiai_order(ef, ep[element]));
    let basis = cover.sift();
    let symptoms = &mut symptoms[..basis.len()];
    symptoms.copy_from_slice(basis);
    symptoms.sort_unstable_by(|&a, &b| rate_of(b).total_cmp(&rate_of(a)).then(a.cmp(&b)));

    suspect_of.fill(NONE);
    let (mut explained, mut log_rates) = (0, 0.0);
    for &symptom in &*symptoms {
        let mut size = 0;
        for (test, slot) in suspect_of.iter_mut().enumerate() {
            if *slot == NONE && rows.ran(test, symptom as usize) {
                *slot = symptom;
                size += 1;
            }
        }
        explained += size;
        log_rates += f64::from(size) * libm::log(rate_of(symptom));
    }
    let rate = libm::exp(log_rates / f64::from(explained.max(1)));

    let common = (0..ef.len()).filter(|&e| ef[e] == explained).min_by_key(|&e| ep[e]);
    let good_enough = |&common: &u32| rate < RELIABLE.max(SHARPER * rate_of(common));
    let mut groups = symptoms.len();
    if let Some(common) = common.map(|e| e as u32).filter(|e| groups > 1 && good_enough(e)) {
        suspect_of.iter_mut().filter(|slot| **slot != NONE).for_each(|slot| *slot = common);
        groups = 1;
    }
    Ok(Diagnosis { symptoms, rate, groups })
}

/// Orders as Ochiai does among elements that face the same failing tests. A float that is not
/// negative orders as its bits do.
fn ochiai_order(ef: u32, ep: u32) -> u64 {
    let ef = f64::from(ef);
    (ef * ef / (ef + f64::from(ep))).to_bits()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::samples::{Matrix, matrices};
    use super::*;

    fn group(matrix: &Matrix, ep: &[u32]) -> (usize, Vec<u32>) {
        let mut suspect_of = vec![7; matrix.rows().tests()];
        let mut scratch = vec![7; groups_words(suspect_of.len(), ep.len())];
        (likely_groups(matrix.with(ep), &mut suspect_of, &mut scratch).unwrap(), suspect_of)
    }

    /// Element 0 is above two branches, 1 and 2.
    fn branches() -> Matrix {
        Matrix::new(3, &[[0, 1], [0, 1], [0, 1], [0, 2], [0, 2]])
    }

    #[test]
    fn code_that_passing_tests_share_does_not_join_two_faults() {
        assert_eq!(group(&branches(), &[90, 0, 1]), (2, vec![1, 1, 1, 2, 2]));
    }

    #[test]
    fn branches_below_one_fault_stay_together() {
        assert_eq!(group(&branches(), &[4, 0, 1]), (1, vec![0; 5]), "they are not much sharper");
        assert_eq!(group(&branches(), &[90, 12, 9]), (1, vec![0; 5]), "they mostly pass");
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]

        #[test]
        fn each_test_ran_its_suspect_in_any_order(
            matrix in matrices(14, 9, 7),
            ep in prop::collection::vec(0u32..9, 9),
        ) {
            let (count, mut suspect_of) = group(&matrix, &ep);
            for (test, &suspect) in suspect_of.iter().enumerate() {
                let ran = matrix.rows().ran(test, suspect as usize);
                prop_assert!(ran || suspect == NONE && matrix.rows().row(test).not_any());
            }
            prop_assert_eq!(count, (0..9).filter(|suspect| suspect_of.contains(suspect)).count());
            let failed = suspect_of.len() as u32;
            let counts = |(element, &ep): (usize, &u32)| {
                let ef = (0..suspect_of.len()).filter(|&test| matrix.rows().ran(test, element)).count() as u32;
                Counts { ef, ep, nf: failed - ef, np: 9 - ep }
            };
            prop_assert!(count == 1 || !is_one_group(&Vec::from_iter(ep.iter().enumerate().map(counts))));
            suspect_of.reverse();
            prop_assert_eq!(group(&matrix.reversed(), &ep), (count, suspect_of));
        }
    }
}
