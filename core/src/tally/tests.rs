//! Every way of adding a test, against counting cells one by one.

use bitvec::prelude::*;
use proptest::prelude::*;

use super::*;

#[test]
fn overflow_is_an_error_that_changes_nothing() {
    let mut counters = [u16::MAX, 0];
    let mut tally = Tally::resume(&mut counters, 1, 65_535, 0).unwrap();
    assert_eq!(tally.add(bits![u32, Lsb0; 1], Verdict::Failed), Err(Error::Overflow));
    tally.add(bits![u32, Lsb0; 1], Verdict::Passed).unwrap();
    assert_eq!(tally.counts(0), Counts { ef: 65_535, ep: 1, nf: 0, np: 0 });

    let mut wide = [0u32; 2];
    let mut sum = Tally::resume(&mut wide, 1, 0, u32::MAX).unwrap();
    assert_eq!(sum.merge(&tally), Err(Error::Overflow));
    assert_eq!((sum.failed(), sum.counts(0).ef), (0, 0));
}

#[test]
fn wrong_sizes_are_refused() {
    assert_eq!(Tally::new(&mut [0u16; 3], 2).unwrap_err(), Error::Buffer { needed: 4, lent: 3 });
    assert_eq!(Tally::resume(&mut [2u16, 0], 1, 1, 0).unwrap_err(), Error::Counts);
    let added = Tally::new(&mut [0u16; 4], 2).unwrap().add(bits![u32, Lsb0; 1], Verdict::Failed);
    assert_eq!(added, Err(Error::Length { expected: 2, found: 1 }));
}

#[test]
fn plain_rows_of_the_wrong_shape_are_refused_with_their_cause() {
    let mut counters = [0u8; 20];
    let mut tally = Tally::new(&mut counters, 10).unwrap();
    let length = |expected, found| Err(Error::Length { expected, found });
    assert_eq!(tally.add_words(&[1, 0], Verdict::Failed), length(1, 2));
    assert_eq!(tally.add_words(&[1 << 10], Verdict::Failed), length(10, 11));
    assert_eq!(tally.add_bytes(&[1; 10], Verdict::Failed), length(2, 10));
    assert_eq!(tally.add_bytes(&[0, 0x80], Verdict::Failed), length(10, 16));
    assert_eq!(tally.add_counters(&[true; 9], Verdict::Failed), length(10, 9));
    assert_eq!(tally.add_sparse(&[3, 10], Verdict::Failed), length(10, 11));
    for (ran, at) in [(&[1, 5, 2][..], 2), (&[4, 4], 1), (&[5, 1, 99], 1)] {
        assert_eq!(tally.add_sparse(ran, Verdict::Failed), Err(Error::Unsorted { at }));
    }
    (0..255).for_each(|_| tally.add_words(&[1], Verdict::Failed).unwrap());
    assert_eq!(tally.add_words(&[1], Verdict::Failed), Err(Error::Overflow));
    assert_eq!(tally.counts(0), Counts { ef: 255, ep: 0, nf: 0, np: 0 });
}

#[test]
fn a_failing_test_that_ran_nothing_is_left_out() {
    type Add = fn(&mut Tally<'_, u16>) -> Result<(), Error>;
    let ways: [Add; 6] = [
        |tally| tally.add(bits![u32, Lsb0; 0, 0], Verdict::Failed),
        |tally| tally.add_words(&[0], Verdict::Failed),
        |tally| tally.add_bytes(&[0], Verdict::Failed),
        |tally| tally.add_counters(&[0u8, 0], Verdict::Failed),
        |tally| tally.add_sparse(&[], Verdict::Failed),
        |tally| tally.add_rows(Rows::new(&[0], 1, 2)?, Verdict::Failed, &mut [0; 4096]),
    ];
    for add_empty_failure in ways {
        let mut counters = [0; 4];
        let mut tally = Tally::new(&mut counters, 2).unwrap();
        add_empty_failure(&mut tally).unwrap();
        tally.add_words(&[1], Verdict::Failed).unwrap();
        tally.add_words(&[2], Verdict::Passed).unwrap();
        tally.add_words(&[0], Verdict::Passed).unwrap();
        assert_eq!(tally.counts(0), Counts { ef: 1, ep: 0, nf: 0, np: 2 });
        assert_eq!(tally.left_out(), 1);
    }
}

#[test]
fn a_row_may_start_inside_a_word() {
    let mut counters = [0u32; 80];
    let mut tally = Tally::new(&mut counters, 40).unwrap();
    tally.add(&[1u32 << 5, 1 << 12].view_bits()[5..45], Verdict::Failed).unwrap();
    assert_eq!((0..40).filter(|&e| tally.counts(e).ef == 1).collect::<Vec<_>>(), [0, 39]);
}

proptest! {
    #![proptest_config(crate::seeded(48))]

    #[test]
    fn every_way_of_adding_equals_counting_cells(
        elements in 1usize..700,
        tests in prop_oneof![0usize..40, 1000usize..1100, 4000usize..4200],
        seed: u32,
    ) {
        let width = words_for(elements);
        let mut state = seed | 1;
        let mut words = vec![0u32; tests * width];
        for (at, word) in words.iter_mut().enumerate() {
            state ^= state << 13;
            state ^= state >> 17;
            state ^= state << 5;
            let spare = if at % width == width - 1 { 32 * width - elements } else { 0 };
            // The top element of each word is run by every test, which fills every plane.
            *word = (state | 1 << 31) >> spare;
        }
        let rows = Rows::new(&words, tests, elements).unwrap();
        let (mut a, mut b) = (vec![0u16; 2 * elements], vec![0u32; 2 * elements]);
        let mut single = Tally::new(&mut a, elements).unwrap();
        let mut batch = Tally::new(&mut b, elements).unwrap();
        for test in 0..tests {
            let ran: Vec<u32> = rows.ones(test).map(|element| element as u32).collect();
            let bytes: Vec<u8> =
                rows.words(test).iter().flat_map(|word| word.to_le_bytes()).collect();
            let hits = || rows.row(test).iter().map(|ran| u64::from(*ran) << 40);
            match test % 5 {
                0 => single.add(rows.row(test), Verdict::Passed).unwrap(),
                1 => single.add_words(rows.words(test), Verdict::Passed).unwrap(),
                2 => single.add_bytes(&bytes[..elements.div_ceil(8)], Verdict::Passed).unwrap(),
                3 => single.add_counters(&hits().collect::<Vec<_>>(), Verdict::Passed).unwrap(),
                _ => single.add_sparse(&ran, Verdict::Passed).unwrap(),
            }
        }
        batch.add_rows(rows, Verdict::Failed, &mut vec![7; scratch_words(elements)]).unwrap();
        batch.merge(&single).unwrap();
        for element in 0..elements {
            let ran = (0..tests).filter(|&test| rows.ran(test, element)).count() as u32;
            let not = tests as u32 - ran;
            prop_assert_eq!(batch.counts(element), Counts { ef: ran, ep: ran, nf: not, np: not });
        }
    }
}
