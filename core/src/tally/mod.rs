//! The tally: how many failing and passing tests ran each element.

use crate::error::{same_length, take};
use crate::{Counter, Counts, Error, Rows, planes, words_for};

/// How a test ended. An error, a crash or a time-out is a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The test passed.
    Passed,
    /// The test failed.
    Failed,
}

/// The words of scratch that [`Tally::add_rows`] needs.
pub const fn scratch_words(elements: usize) -> usize {
    planes::scratch_words(words_for(elements))
}

/// Adds each column of `rows` to its counter, with the widest vectors that the CPU has.
fn add_columns<C: Counter>(rows: Rows<'_>, counters: &mut [C], scratch: &mut [u32]) {
    #[cfg(all(target_arch = "x86_64", feature = "dispatch"))]
    if let Some(avx2) = crate::x86::Avx2::detect() {
        return avx2.add_planes(rows, counters, scratch);
    }
    planes::add(rows, counters, scratch);
}

/// Two counters an element, in memory that does not grow with the number of tests.
///
/// A failing test that ran nothing is [left out](Self::left_out) of F. Such a test clears no
/// element, yet counting it would lower the score of each.
#[derive(Debug)]
pub struct Tally<'a, C> {
    ef: &'a mut [C],
    ep: &'a mut [C],
    failed: u32,
    passed: u32,
    left_out: u32,
}

impl<'a, C: Counter> Tally<'a, C> {
    /// Starts an empty tally in `2 * elements` counters.
    ///
    /// # Errors
    /// [`Error::Buffer`] if there are fewer.
    pub fn new(counters: &'a mut [C], elements: usize) -> Result<Self, Error> {
        take(counters, elements.saturating_mul(2))?.fill(C::default());
        Self::resume(counters, elements, 0, 0)
    }

    /// Takes up a tally again from its counters, which hold every ef and then every ep.
    ///
    /// # Errors
    /// [`Error::Buffer`] if there are too few, [`Error::Overflow`] if a total does not fit a
    /// counter, and [`Error::Counts`] if a counter exceeds its total.
    pub fn resume(
        counters: &'a mut [C],
        elements: usize,
        failed: u32,
        passed: u32,
    ) -> Result<Self, Error> {
        let (ef, ep) = take(counters, elements.saturating_mul(2))?
            .split_at_mut_checked(elements)
            .ok_or(Error::Counts)?;
        let within = |counters: &[C], total: u32| counters.iter().all(|&n| n.into() <= total);
        if failed.max(passed) > C::LIMIT {
            Err(Error::Overflow)
        } else if within(ef, failed) && within(ep, passed) {
            Ok(Self { ef, ep, failed, passed, left_out: 0 })
        } else {
            Err(Error::Counts)
        }
    }

    /// How many failing tests ran nothing, and so are not in F. It starts at 0 when a tally resumes.
    pub fn left_out(&self) -> u32 {
        self.left_out
    }

    /// The number of elements.
    pub fn elements(&self) -> usize {
        self.ef.len()
    }

    /// F, the number of failing tests.
    pub fn failed(&self) -> u32 {
        self.failed
    }

    /// P, the number of passing tests.
    pub fn passed(&self) -> u32 {
        self.passed
    }

    /// An element's crosstab. No test ran an element past the last.
    pub fn counts(&self, element: usize) -> Counts {
        let read = |counters: &[C]| counters.get(element).map_or(0, |&n| n.into());
        let (ef, ep) = (read(self.ef), read(self.ep));
        Counts { ef, ep, nf: self.failed.wrapping_sub(ef), np: self.passed.wrapping_sub(ep) }
    }

    /// Counts one test.
    ///
    /// # Errors
    /// [`Error::Length`] if the row has another number of elements, and [`Error::Overflow`].
    #[cfg(feature = "bitvec")]
    pub fn add(&mut self, row: &crate::Row, verdict: Verdict) -> Result<(), Error> {
        same_length(self.elements(), row.len())?;
        self.add_packed(row.chunks(32).map(bitvec::field::BitField::load_le::<u32>), verdict)
    }

    /// Counts one test from plain words, in which element `n` is bit `n % 32` of word `n / 32`.
    ///
    /// # Errors
    /// [`Error::Length`] unless there are [`words_for`] words whose spare bits are zero, and
    /// [`Error::Overflow`].
    pub fn add_words(&mut self, words: &[u32], verdict: Verdict) -> Result<(), Error> {
        self.check_packed(words)?;
        self.add_packed(words.iter().copied(), verdict)
    }

    /// Counts one test from plain bytes, in which element `n` is bit `n % 8` of byte `n / 8`.
    /// For a whole byte an element, use [`add_counters`](Self::add_counters).
    ///
    /// # Errors
    /// [`Error::Length`] unless there are just enough bytes and their spare bits are zero, and
    /// [`Error::Overflow`].
    pub fn add_bytes(&mut self, bytes: &[u8], verdict: Verdict) -> Result<(), Error> {
        self.check_packed(bytes)?;
        let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
        self.add_packed(bytes.chunks(4).map(word), verdict)
    }

    /// Counts one test from a counter or a flag for each element, which ran if that is not zero.
    ///
    /// # Errors
    /// [`Error::Length`] if there is another number of them, and [`Error::Overflow`].
    pub fn add_counters<T: Copy + Into<u64>>(
        &mut self,
        hits: &[T],
        verdict: Verdict,
    ) -> Result<(), Error> {
        same_length(self.elements(), hits.len())?;
        let next = |word: u32, &hits: &T| word << 1 | u32::from(hits.into() != 0);
        self.add_packed(hits.chunks(32).map(|hits| hits.iter().rfold(0, next)), verdict)
    }

    /// Counts one test from the elements that it ran, which suits sparse coverage.
    ///
    /// # Errors
    /// [`Error::Unsorted`] unless they rise strictly, [`Error::Length`] if one lies past the last
    /// element, and [`Error::Overflow`].
    pub fn add_sparse(&mut self, ran: &[u32], verdict: Verdict) -> Result<(), Error> {
        if !ran.is_sorted_by(|a, b| a < b) {
            let rising = ran.array_windows().take_while(|[a, b]| a < b).count();
            return Err(Error::Unsorted { at: rising + 1 });
        }
        let found = ran.last().map_or(0, |&last| (last as usize).saturating_add(1));
        same_length(self.elements(), found.max(self.elements()))?;
        let counters = self.admit(1, verdict, || ran.is_empty().into())?;
        for &element in ran {
            counters[element as usize] = counters[element as usize].plus(1);
        }
        Ok(())
    }

    /// Checks that the items have a bit for each element, and none set past the last.
    fn check_packed<T: Copy + Into<u32>>(&self, items: &[T]) -> Result<(), Error> {
        let bits = 8 * size_of::<T>();
        same_length(self.elements().div_ceil(bits), items.len())?;
        let Some((&last, whole)) = items.split_last() else { return Ok(()) };
        let found = bits * whole.len() + 32 - last.into().leading_zeros() as usize;
        same_length(self.elements(), found.max(self.elements()))
    }

    fn add_packed(
        &mut self,
        words: impl Iterator<Item = u32> + Clone,
        verdict: Verdict,
    ) -> Result<(), Error> {
        let empty = || words.clone().all(|word| word == 0).into();
        for (counters, word) in self.admit(1, verdict, empty)?.chunks_mut(32).zip(words) {
            if word != 0 {
                for (bit, counter) in counters.iter_mut().enumerate() {
                    *counter = counter.plus(word >> (bit % 32) & 1);
                }
            }
        }
        Ok(())
    }

    /// Counts many tests that share a verdict, at about the speed of copying their rows.
    /// `scratch` has [`scratch_words`] words, of any content.
    ///
    /// # Errors
    /// As [`add`](Self::add), and [`Error::Buffer`] if the scratch is too short.
    pub fn add_rows(
        &mut self,
        rows: Rows<'_>,
        verdict: Verdict,
        scratch: &mut [u32],
    ) -> Result<(), Error> {
        same_length(self.elements(), rows.elements())?;
        let scratch = take(scratch, scratch_words(rows.elements()))?;
        let tests = u32::try_from(rows.tests()).map_err(|_| Error::Overflow)?;
        let is_empty = |&test: &usize| rows.words(test).iter().all(|&word| word == 0);
        let empty = || (0..rows.tests()).filter(is_empty).count() as u32;
        add_columns(rows, self.admit(tests, verdict, empty)?, scratch);
        Ok(())
    }

    /// Adds another tally of the same elements.
    ///
    /// # Errors
    /// [`Error::Length`] if it has another number of elements, and [`Error::Overflow`].
    pub fn merge<D: Counter>(&mut self, other: &Tally<'_, D>) -> Result<(), Error> {
        same_length(self.elements(), other.elements())?;
        (self.failed, self.passed) =
            (Self::sum(self.failed, other.failed)?, Self::sum(self.passed, other.passed)?);
        self.left_out = self.left_out.saturating_add(other.left_out);
        for (ours, theirs) in [(&mut *self.ef, &*other.ef), (&mut *self.ep, &*other.ep)] {
            for (counter, &more) in ours.iter_mut().zip(theirs) {
                *counter = counter.plus(more.into());
            }
        }
        Ok(())
    }

    /// Raises a total and gives its counters. No counter exceeds its total, so none can wrap.
    /// `empty` says how many of the tests ran nothing, and is asked only if that matters.
    fn admit(
        &mut self,
        tests: u32,
        verdict: Verdict,
        empty: impl FnOnce() -> u32,
    ) -> Result<&mut [C], Error> {
        if verdict == Verdict::Passed {
            self.passed = Self::sum(self.passed, tests)?;
            return Ok(self.ep);
        }
        let empty = empty();
        self.failed = Self::sum(self.failed, tests - empty)?;
        self.left_out = self.left_out.saturating_add(empty);
        Ok(self.ef)
    }

    fn sum(a: u32, b: u32) -> Result<u32, Error> {
        a.checked_add(b).filter(|&sum| sum <= C::LIMIT).ok_or(Error::Overflow)
    }
}

#[cfg(test)]
mod tests;
