//! The units and tests that count, and the rows and tally that methods take from them.

use std::sync::{Arc, OnceLock};

use crosstab_core::{Counts, Rows, Verdict as Ended, words_for};
use foldhash::HashMap;

use super::Units;
use crate::base::problem::{Problem, Result};
use crate::evidence::{self, Evidence};
use crate::model::{Dataset, Element, Hits, Id, NONE, OwnedTally, Verdict};

/// What a query selects of a dataset. A unit is an element that is ranked, by its index in
/// source order. A test goes by its index in the dataset. A test that loops over cases is replaced
/// by a row for each, which has the test's name, and is called a test here too.
#[derive(Clone)]
pub(crate) struct Selection {
    pub data: Arc<Dataset>,
    /// What is known beside the coverage.
    pub evidence: Arc<Evidence>,
    pub units: Arc<Units>,
    /// Each test's verdict, as corrected.
    pub verdicts: Arc<[Verdict]>,
    /// The failing tests that count and whose rows are kept, in order of name.
    pub failing: Vec<usize>,
    /// The passing tests whose rows are kept, in no particular order.
    pub passing: Vec<usize>,
    /// F and P, with the tests that are only tallied.
    pub failed: u32,
    pub passed: u32,
    /// Each unit's crosstab.
    pub counts: Vec<Counts>,
    /// The hits of failing tests together with their stack frames, if the query counts those as run.
    pub(super) with_frames: Arc<HashMap<usize, Hits>>,
    pub(super) failing_words: OnceLock<Vec<u32>>,
}

impl Selection {
    /// The same units under some of the tests, which need [all rows](Self::has_all_rows).
    /// `failing` keeps the order that it has in this selection.
    pub(crate) fn of_tests(&self, failing: Vec<usize>, passing: Vec<usize>) -> Result<Self> {
        let mut selection = self.uncounted(failing, passing);
        selection.tally()?;
        Ok(selection)
    }

    /// Some units under some of the failing tests and all the passing ones. `ef` has those units
    /// in order, each with the number of those tests that ran it.
    pub(crate) fn of_failing(&self, failing: Vec<usize>, ef: &[(usize, u32)]) -> Self {
        Self {
            units: Arc::new(self.units.only(ef.iter().map(|&(unit, _)| unit))),
            passing: self.passing.clone(),
            ..self.counts_of_failing(failing, ef)
        }
    }

    /// As [`of_failing`](Self::of_failing), in time that grows only with `ef`. It can be ranked by a
    /// formula, but cannot say what a test [`ran`](Self::ran).
    pub(crate) fn counts_of_failing(&self, failing: Vec<usize>, ef: &[(usize, u32)]) -> Self {
        let ids = ef.iter().map(|&(unit, _)| self.units.ids[unit]).collect();
        let failed = failing.len() as u32;
        let counts =
            |&(unit, ef): &(usize, u32)| Counts { ef, nf: failed - ef, ..self.counts[unit] };
        Self {
            units: Arc::new(Units { ids, of: Vec::new(), ..*self.units }),
            failed,
            passed: self.passed,
            counts: ef.iter().map(counts).collect(),
            ..self.uncounted(failing, Vec::new())
        }
    }

    fn uncounted(&self, failing: Vec<usize>, passing: Vec<usize>) -> Self {
        Self {
            data: self.data.clone(),
            evidence: self.evidence.clone(),
            units: self.units.clone(),
            verdicts: self.verdicts.clone(),
            failing,
            passing,
            failed: 0,
            passed: 0,
            counts: Vec::new(),
            with_frames: self.with_frames.clone(),
            failing_words: OnceLock::new(),
        }
    }

    pub(super) fn tally(&mut self) -> Result<()> {
        let is_group = self.units.by.is_group();
        let size = if is_group { self.units.ids.len() } else { self.data.elements.len() };
        let tally =
            self.data.tally.as_ref().unwrap_or(&OwnedTally::default()).with(size, |counting| {
                for (tests, verdict) in
                    [(&self.failing, Ended::Failed), (&self.passing, Ended::Passed)]
                {
                    for &test in tests {
                        match is_group {
                            true => {
                                counting.add(&Hits::from_ids(self.ran(test).collect()), verdict)?
                            }
                            false => counting.add(self.hits(test), verdict)?,
                        }
                    }
                }
                Ok(())
            })?;
        let counts =
            |(unit, &id): (usize, &Id)| tally.counts(if is_group { unit } else { id as usize });
        self.counts = self.units.ids.iter().enumerate().map(counts).collect();
        (self.failed, self.passed) = (tally.failed, tally.passed);
        Ok(())
    }

    pub(crate) fn len(&self) -> usize {
        self.units.ids.len()
    }

    pub(crate) fn element(&self, unit: usize) -> &Element {
        self.data.element(self.units.ids[unit])
    }

    pub(crate) fn name(&self, unit: usize) -> String {
        self.data.name(self.units.ids[unit])
    }

    /// Whether every failing test's row is kept, which it is not for a device's tally.
    pub(crate) fn has_failing_rows(&self) -> bool {
        self.failing.len() == self.failed as usize
    }

    pub(crate) fn has_all_rows(&self) -> bool {
        self.has_failing_rows() && self.passing.len() == self.passed as usize
    }

    /// What a test ran, by the dataset's ids.
    pub(crate) fn hits(&self, test: usize) -> &Hits {
        self.with_frames.get(&test).unwrap_or(&self.data.tests[test].hits)
    }

    /// The units that a test ran, in no particular order. A function or a file may repeat.
    pub(crate) fn ran(&self, test: usize) -> impl Iterator<Item = u32> {
        self.hits(test).ids().map(|id| self.units.of[id as usize]).filter(|&unit| unit != NONE)
    }

    /// The units that a test ran, as a packed row.
    pub(crate) fn packed(&self, test: usize) -> Vec<u32> {
        let mut words = vec![0; words_for(self.len())];
        self.ran(test).for_each(|unit| words[unit as usize / 32] |= 1 << (unit % 32));
        words
    }

    /// The rows of [`failing`](Self::failing), over the units.
    pub(crate) fn failing_rows(&self) -> Result<Rows<'_>> {
        let words = self
            .failing_words
            .get_or_init(|| self.failing.iter().flat_map(|&test| self.packed(test)).collect());
        Ok(Rows::new(words, self.failing.len(), self.len())?)
    }

    /// Those of `tests` that ran a unit.
    pub(crate) fn that_ran<'a>(
        &'a self,
        tests: &'a [usize],
        unit: usize,
    ) -> impl Iterator<Item = usize> + use<'a> {
        let members: Vec<Id> = match self.units.by.is_group() {
            true => (0..)
                .zip(&self.units.of)
                .filter(|&(_, &of)| of as usize == unit)
                .map(|(id, _)| id)
                .collect(),
            false => vec![self.units.ids[unit]],
        };
        tests
            .iter()
            .copied()
            .filter(move |&test| members.iter().any(|&id| self.hits(test).contains(id)))
    }

    /// The mutants that were run, with their impact on the tests that count.
    pub(crate) fn mutants(&self) -> Vec<evidence::Tried<'_>> {
        evidence::tried(&self.data, &self.tests_of(&self.failing), &self.tests_of(&self.passing))
    }

    /// Whether some rows are those of looped cases.
    pub(crate) fn has_cases(&self) -> bool {
        self.data.tests.last().is_some_and(|row| row.case_of.is_some())
    }

    /// The runner's test that a row is, or is a case of.
    pub(crate) fn test_of(&self, row: usize) -> usize {
        self.data.tests[row].case_of.map_or(row, |(test, _)| test)
    }

    /// The runner's tests behind these rows, in which a test's cases must be neighbours. A failing
    /// test is not behind the rows of its passing cases.
    pub(crate) fn tests_of(&self, rows: &[usize]) -> Vec<usize> {
        let own =
            rows.iter().filter(|&&row| self.verdicts[self.test_of(row)] == self.verdicts[row]);
        let mut tests = Vec::from_iter(own.map(|&row| self.test_of(row)));
        tests.dedup();
        tests
    }

    /// The runner's tests with this verdict, as corrected, whether or not they count.
    pub(crate) fn tests_with(&self, verdict: Verdict) -> impl Iterator<Item = usize> {
        let is_test = |&row: &usize| self.data.tests[row].case_of.is_none();
        (0..self.verdicts.len()).filter(move |&row| self.verdicts[row] == verdict).filter(is_test)
    }

    /// How many of the runner's tests count as failed, and as passed.
    pub(crate) fn test_totals(&self) -> [u32; 2] {
        [(self.failed, &self.failing), (self.passed, &self.passing)]
            .map(|(all, rows)| all - (rows.len() - self.tests_of(rows).len()) as u32)
    }

    /// Refuses a tally, on behalf of `what`.
    pub(crate) fn need_all_rows(&self, what: &str) -> Result<()> {
        self.has_all_rows().then_some(()).ok_or_else(|| {
            Problem::new(
                format!("{what} needs what each test ran, and this input has only a tally"),
                "Give each test's own coverage; from firmware, send row frames.",
            )
        })
    }

    /// The passing tests by name, or by coverage if they have none, whatever the inputs' order.
    pub(crate) fn passing_in_order(&self) -> Vec<usize> {
        let mut passing = self.passing.clone();
        passing.sort_by_cached_key(|&at| match &self.data.tests[at] {
            test if test.unnamed => ("", self.packed(at)),
            test => (test.name.as_str(), Vec::new()),
        });
        passing
    }
}
