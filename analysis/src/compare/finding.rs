//! Gathers what is known of one test's differences between the two versions.

use crosstab_core::spectra::{Differences, Spectrum};

use super::coverage::Coverage;
use super::edits::Edits;
use super::traced::Traced;
use super::version::Both;
use super::{Divergence, Status, TestDifference};
use crate::model::{Test, Verdict};

/// One test on both versions.
pub(super) struct Finding<'a> {
    pub tests: Both<&'a Test>,
    pub differences: Differences,
    /// Whether its ETS comes from the sources and not from a trace.
    pub estimated: bool,
    /// Whether a trace was there, but incomplete.
    pub is_cut: bool,
    divergence: Option<Divergence>,
}

impl<'a> Finding<'a> {
    pub(super) fn new(
        tests: Both<&'a Test>,
        output: Both<Option<&[u8]>>,
        traced: Option<Traced>,
        coverage: &Coverage,
        edits: &Edits,
    ) -> Self {
        let mut differences = coverage.differences(tests);
        differences.set(Spectrum::Output, output[0].zip(output[1]).map(|(a, b)| a != b));
        let (mut divergence, mut is_cut) = (None, false);
        if let Some(traced) = traced {
            for &kind in Spectrum::ALL {
                match kind {
                    Spectrum::LineHit | Spectrum::Output => {}
                    Spectrum::LineCount if !traced.is_cut => {}
                    _ => differences.set(kind, traced.differences.get(kind)),
                }
            }
            (divergence, is_cut) = (traced.divergence, traced.is_cut);
        }
        // Even a whole trace cannot see a change to a macro or a constant.
        let seen = differences.get(Spectrum::Execution);
        let estimate = if edits.has_unseen() { Some(true) } else { edits.ran(tests) };
        let estimated =
            estimate.is_some() && (seen.is_none() || seen == Some(false) && edits.has_unseen());
        if estimated {
            differences.set(Spectrum::Execution, estimate);
        }
        Self { tests, differences, estimated, is_cut, divergence }
    }

    fn fails(&self) -> Both<bool> {
        self.tests.map(|test| test.verdict == Verdict::Failed)
    }

    pub(super) fn newly_fails(&self) -> bool {
        self.fails() == [false, true]
    }

    pub(super) fn has_output(&self) -> bool {
        self.differences.get(Spectrum::Output).is_some()
    }

    /// The paper's FR: whether its output or its verdict changed, as far as either is known.
    pub(super) fn reveals_fault(&self) -> Option<bool> {
        let judged = self.tests.iter().all(|test| test.verdict != Verdict::Unknown);
        let verdict = judged.then(|| self.fails()[0] != self.fails()[1]);
        verdict.max(self.differences.get(Spectrum::Output))
    }

    pub(super) fn report(&self) -> TestDifference {
        let kinds =
            |state| Spectrum::ALL.iter().filter(move |&&kind| self.differences.get(kind) == state);
        let status = match (self.fails(), kinds(Some(true)).next()) {
            ([false, true], _) => Status::NewlyFails,
            ([true, false], _) => Status::Fixed,
            ([true, true], _) => Status::StillFails,
            (_, None) => Status::Same,
            // It is the last of the kinds, so no other differs.
            (_, Some(Spectrum::Execution)) => Status::RanChange,
            (_, Some(_)) => Status::BehavesDifferently,
        };
        let names = |state| kinds(state).map(|kind| kind.name().to_owned()).collect();
        TestDifference {
            name: self.tests[1].name.clone(),
            status,
            before: self.tests[0].verdict,
            after: self.tests[1].verdict,
            differs: names(Some(true)),
            unavailable: names(None),
            estimated: self.estimated,
            divergence: self.divergence.clone(),
        }
    }
}
