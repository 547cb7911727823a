//! What `adaptive` must do on spectra small enough to reason about.

use proptest::prelude::*;

use super::super::samples::{Matrix, matrices};
use super::candidates::MOST_CANDIDATES;
use super::*;

fn scores_in(matrix: &Matrix, ep: &[u32], file_of: &[u32]) -> Vec<f64> {
    let (tests, elements) = (matrix.rows().tests(), ep.len());
    let failures = Failures::new(matrix.rows(), ep, u32::MAX).unwrap();
    let mut scores = vec![f64::NAN; elements];
    let mut words = vec![7; adaptive_words(tests, elements)];
    let mut reals = vec![f64::NAN; adaptive_reals(elements)];
    adaptive(&Constants::CHOSEN, failures, file_of, &mut scores, &mut words, &mut reals).unwrap();
    scores
}

/// With each element in a file of its own, so that their order means nothing.
fn scores(matrix: &Matrix, ep: &[u32]) -> Vec<f64> {
    scores_in(matrix, ep, &Vec::from_iter(0..ep.len() as u32))
}

fn order(scores: &[f64]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..scores.len());
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    order
}

fn repeated(elements: usize, tests: &[(usize, &[usize])]) -> Matrix {
    Matrix::new(elements, &tests.iter().flat_map(|&(n, ran)| vec![ran; n]).collect::<Vec<_>>())
}

#[test]
fn one_fault_comes_before_the_branches_below_it() {
    let matrix = repeated(4, &[(10, &[0, 1, 2]), (10, &[0, 1, 3])]);
    assert_eq!(order(&scores(&matrix, &[100, 40, 15, 15]))[0], 1);
}

#[test]
fn a_rare_fault_comes_before_the_bystanders_of_a_common_one() {
    // 1 and 4 are faulty. Ochiai would put 0, 2 and 3 above 4.
    let matrix = repeated(5, &[(30, &[0, 1, 2, 3]), (1, &[0, 4])]);
    assert_eq!(order(&scores(&matrix, &[100, 0, 20, 30, 1]))[..2], [1, 4]);
}

#[test]
fn a_short_failing_test_speaks_louder() {
    let scores = scores(&Matrix::new(9, &[&[0, 1, 2, 3, 4, 5, 6][..], &[7, 8]]), &[3; 9]);
    assert!(scores[7] > 2.0 * scores[0], "{scores:?}");
    assert_eq!((scores[0], scores[7]), (scores[6], scores[8]), "like elements tie exactly");
}

#[test]
fn a_condition_is_credited_with_what_it_guards_in_its_own_file_only() {
    let (matrix, ep) = (Matrix::new(4, &[[0, 1, 2, 3]]), [9, 1, 9, 9]);
    let together = scores_in(&matrix, &ep, &[0; 4]);
    assert!(together[1] > together[0] && together[0] > together[2], "{together:?}");
    let apart = scores_in(&matrix, &ep, &[0, 1, 1, 1]);
    assert_eq!(apart[0], apart[2]);
}

#[test]
fn elements_that_the_sampler_never_weighs_keep_their_order() {
    let elements = MOST_CANDIDATES + 9;
    let matrix = Matrix::new(elements, &[Vec::from_iter(0..elements)]);
    assert!(scores(&matrix, &Vec::from_iter(0..elements as u32)).is_sorted_by(|a, b| a > b));
    let hopeless = scores(&Matrix::new(3, &[[0, 1]]), &[u32::MAX - 9, u32::MAX, 0]);
    assert!(hopeless.is_sorted_by(|a, b| a > b), "{hopeless:?}");
}

#[test]
fn short_buffers_are_refused() {
    let matrix = Matrix::new(1, &[[0]]);
    let done =
        adaptive(&Constants::CHOSEN, matrix.with(&[0]), &[0], &mut [0.0], &mut [0; 99], &mut []);
    assert_eq!(done, Err(Error::Buffer { needed: adaptive_reals(1), lent: 0 }));
    assert_eq!(scores(&Matrix::new(0, &[[]]), &[]), []);
}

proptest! {
    #![proptest_config(crate::seeded(32))]

    #[test]
    fn only_failing_code_scores_and_the_order_of_tests_is_nothing(
        matrix in matrices(20, 40, 12),
        ep in prop::collection::vec(prop_oneof![0u32..4, 0u32..5000], 40),
    ) {
        let (rows, scores) = (matrix.rows(), scores_in(&matrix, &ep, &[0; 40]));
        for (element, &score) in scores.iter().enumerate() {
            let ran = (0..rows.tests()).any(|test| rows.ran(test, element));
            let sound = if ran { score > 0.0 && score.is_finite() } else { score == 0.0 };
            prop_assert!(sound, "element {} scores {}", element, score);
        }
        prop_assert_eq!(scores_in(&matrix.reversed(), &ep, &[0; 40]), scores);
    }
}
