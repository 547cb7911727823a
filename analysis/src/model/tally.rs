//! Owns the memory that the core's tally borrows.

use crosstab_core::{Counts, Rows, Tally, Verdict, scratch_words, words_for};

use super::Hits;
use crate::base::problem::Result;

/// A tally of tests, without their rows. Elements past its end were run by none.
#[derive(Clone, Debug, Default)]
pub(crate) struct OwnedTally {
    pub failed: u32,
    pub passed: u32,
    pub ef: Vec<u32>,
    pub ep: Vec<u32>,
}

impl OwnedTally {
    pub(crate) fn counts(&self, element: usize) -> Counts {
        let [ef, ep] =
            [&self.ef, &self.ep].map(|counters| counters.get(element).copied().unwrap_or(0));
        Counts { ef, ep, nf: self.failed - ef, np: self.passed - ep }
    }

    /// A copy of this tally, widened to `elements`, with the tests that `add` counts.
    pub(crate) fn with(
        &self,
        elements: usize,
        add: impl FnOnce(&mut Counting<'_>) -> Result<()>,
    ) -> Result<Self> {
        /// The bytes of rows that are counted at once, chosen to stay in the cache.
        const BLOCK: usize = 1 << 20;
        let mut counters = self.counters(elements);
        let mut counting = Counting {
            tally: Tally::resume(&mut counters, elements, self.failed, self.passed)?,
            waiting: [Vec::new(), Vec::new()],
            block_rows: (BLOCK / (4 * words_for(elements)).max(1)).next_multiple_of(16).max(16),
            scratch: Vec::new(),
        };
        add(&mut counting)?;
        counting.flush(Verdict::Failed)?;
        counting.flush(Verdict::Passed)?;
        // Failures that ran nothing never get here. An empty row is of one that ran other code.
        let failed = counting.tally.failed().saturating_add(counting.tally.left_out());
        let passed = counting.tally.passed();
        Ok(Self { failed, passed, ep: counters.split_off(elements), ef: counters })
    }

    pub(crate) fn plus(&self, other: &Self, elements: usize) -> Result<Self> {
        let mut counters = other.counters(elements);
        let theirs = Tally::resume(&mut counters, elements, other.failed, other.passed)?;
        self.with(elements, |counting| Ok(counting.tally.merge(&theirs)?))
    }

    fn counters(&self, elements: usize) -> Vec<u32> {
        let mut counters = vec![0; 2 * elements];
        for (half, ours) in counters.chunks_mut(elements.max(1)).zip([&self.ef, &self.ep]) {
            let shared = ours.len().min(elements);
            half[..shared].copy_from_slice(&ours[..shared]);
        }
        counters
    }
}

/// Gathers rows into blocks, which the core counts far faster than single rows.
pub(crate) struct Counting<'a> {
    tally: Tally<'a, u32>,
    /// The rows not yet counted, for each verdict.
    waiting: [Vec<u32>; 2],
    block_rows: usize,
    scratch: Vec<u32>,
}

impl Counting<'_> {
    pub(crate) fn add(&mut self, hits: &Hits, verdict: Verdict) -> Result<()> {
        match hits.as_words() {
            Ok(words) => self.add_words(words, verdict),
            Err(ids) => Ok(self.tally.add_sparse(ids, verdict)?),
        }
    }

    /// Counts a packed row, which may lack trailing zero words.
    pub(crate) fn add_words(&mut self, words: &[u32], verdict: Verdict) -> Result<()> {
        let width = words_for(self.tally.elements());
        if width == 0 {
            return Ok(self.tally.add_sparse(&[], verdict)?);
        }
        let block = &mut self.waiting[verdict as usize];
        let end = block.len() + width;
        block.extend_from_slice(words);
        block.resize(end, 0);
        if end == self.block_rows * width { self.flush(verdict) } else { Ok(()) }
    }

    fn flush(&mut self, verdict: Verdict) -> Result<()> {
        let (block, elements) = (&mut self.waiting[verdict as usize], self.tally.elements());
        if !block.is_empty() {
            self.scratch.resize(scratch_words(elements), 0);
            let rows = Rows::new(block, block.len() / words_for(elements), elements)?;
            self.tally.add_rows(rows, verdict, &mut self.scratch)?;
            block.clear();
        }
        Ok(())
    }
}
