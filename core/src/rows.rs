//! Packed spectra: a row for each test, a bit for each element.

use crate::Error;

/// One test's coverage: bit `i` is set if the test ran element `i`.
#[cfg(feature = "bitvec")]
pub type Row = bitvec::slice::BitSlice<u32, bitvec::order::Lsb0>;

/// The words in a packed row of this many elements.
pub const fn words_for(elements: usize) -> usize {
    elements.div_ceil(32)
}

/// A view of packed rows, each starting on a word. Bits past the last element are zero.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    words: &'a [u32],
    tests: usize,
    elements: usize,
}

impl<'a> Rows<'a> {
    /// Views the first `tests * words_for(elements)` words.
    ///
    /// # Errors
    /// [`Error::Buffer`] if there are fewer, and [`Error::Length`] if a row has a bit set past
    /// its last element.
    pub fn new(words: &'a [u32], tests: usize, elements: usize) -> Result<Self, Error> {
        let needed = tests.saturating_mul(words_for(elements));
        let words = words.get(..needed).ok_or(Error::Buffer { needed, lent: words.len() })?;
        let rows = Self { words, tests, elements };
        for last in (0..tests).filter_map(|test| rows.words(test).last()) {
            let found = 32 * words_for(elements) - last.leading_zeros() as usize;
            if found > elements {
                return Err(Error::Length { expected: elements, found });
            }
        }
        Ok(rows)
    }

    /// The number of rows.
    pub const fn tests(&self) -> usize {
        self.tests
    }

    /// The number of bits in a row.
    pub const fn elements(&self) -> usize {
        self.elements
    }

    /// One test's words. They are empty for a test past the last.
    pub fn words(&self, test: usize) -> &'a [u32] {
        let width = words_for(self.elements);
        let rest = self.words.get(test.saturating_mul(width)..).unwrap_or_default();
        rest.get(..width).unwrap_or_default()
    }

    /// One test's row. It is empty for a test past the last.
    #[cfg(feature = "bitvec")]
    pub fn row(&self, test: usize) -> &'a Row {
        Row::from_slice(self.words(test)).get(..self.elements).unwrap_or_default()
    }

    /// Whether the test ran the element.
    pub fn ran(&self, test: usize, element: usize) -> bool {
        self.words(test).get(element / 32).is_some_and(|word| word >> (element % 32) & 1 == 1)
    }

    /// The elements that the test ran, in rising order.
    pub fn ones(&self, test: usize) -> impl Iterator<Item = usize> + use<'a> {
        self.words(test).iter().enumerate().flat_map(|(index, &word)| {
            let rest = |&word: &u32| Some(word & (word - 1)).filter(|&rest| rest != 0);
            core::iter::successors(Some(word).filter(|&word| word != 0), rest)
                .map(move |word| 32 * index + word.trailing_zeros() as usize)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_start_on_words() {
        let rows = Rows::new(&[0b101, 1, 0, 0], 2, 33).unwrap();
        assert_eq!(rows.ones(0).collect::<Vec<_>>(), [0, 2, 32]);
        assert_eq!((rows.row(0).len(), rows.row(0).count_ones()), (33, 3));
        assert!(rows.ran(0, 32) && !rows.ran(1, 32) && !rows.ran(2, 0));
    }

    #[test]
    fn short_buffers_and_stray_bits_are_refused() {
        assert_eq!(Rows::new(&[0], 2, 3).unwrap_err(), Error::Buffer { needed: 2, lent: 1 });
        assert_eq!(Rows::new(&[8], 1, 3).unwrap_err(), Error::Length { expected: 3, found: 4 });
    }
}
