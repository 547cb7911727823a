//! Why an element ranks where it does: its crosstab, its statistics and its tests.

use serde::{Deserialize, Serialize};

use super::{Located, Score, Suspect};
use crate::model::{TestInfo, Verdict};

/// One element's evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The element, with the observed cells.
    pub suspect: Suspect,
    /// The cells if running it had nothing to do with the verdict.
    pub expected: Cells,
    /// Pearson's chi-square.
    pub chi_square: f64,
    /// Its p-value.
    pub p_value: f64,
    /// Fisher's exact one-tailed p-value.
    pub fisher: f64,
    /// Whether an expected cell is under 5, so that Fisher's value is the one to trust.
    pub small_counts: bool,
    /// Wong's M: chi-square over the number of tests.
    pub coefficient: f64,
    /// Wong's phi: the share of failing tests that ran it over the share of passing ones.
    pub phi: Option<Score>,
    /// The level of significance that the class is for.
    pub significance: f64,
    /// Wong's class.
    pub class: Class,
    /// The class in plain words.
    pub meaning: String,
    /// The failing tests that ran it, as far as their rows are kept.
    pub failing: Vec<TestInfo>,
    /// The first 1,000 passing tests that ran it, by name, as far as their rows are kept.
    pub passing: Vec<String>,
}

/// The four cells of a crosstab.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cells {
    /// Failed, and ran it.
    pub ef: f64,
    /// Passed, and ran it.
    pub ep: f64,
    /// Failed, and did not.
    pub nf: f64,
    /// Passed, and did not.
    pub np: f64,
}

/// Wong's five classes, from the most suspicious to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    /// Significantly associated with failure.
    StronglyFailing,
    /// Associated with failure, but not significantly.
    WeaklyFailing,
    /// Independent of the verdict.
    Independent,
    /// Associated with passing, but not significantly.
    WeaklyPassing,
    /// Significantly associated with passing.
    StronglyPassing,
}

impl Located {
    /// The evidence for the element at a position, if there is one.
    pub fn explain(&self, position: usize) -> Option<Explanation> {
        use crosstab_core::Class as Of;
        const MOST_PASSING: usize = 1000;
        let suspect = self.suspects(position..position.saturating_add(1)).pop()?;
        let (selection, unit) = (&self.selection, self.unit(position));
        let counts = selection.counts[unit];
        let (class, meaning) = match counts.class(self.significance) {
            Of::StronglyFailing => (Class::StronglyFailing, "Strongly tied to failure"),
            Of::WeaklyFailing => (Class::WeaklyFailing, "Weakly tied to failure"),
            Of::Independent => (Class::Independent, "Not tied to failing or passing"),
            Of::WeaklyPassing => (Class::WeaklyPassing, "Weakly tied to passing"),
            Of::StronglyPassing => (Class::StronglyPassing, "Strongly tied to passing"),
        };
        // Other evidence can put a line first that every test ran.
        let is_suspect_anyway = self.ranking.share(unit) > Some(0.0)
            && !matches!(class, Class::StronglyFailing | Class::WeaklyFailing);
        let meaning =
            if is_suspect_anyway { "Its counts alone do not point to it" } else { meaning };
        let that_ran = |rows: &[usize]| {
            let tests = selection.tests_of(&Vec::from_iter(selection.that_ran(rows, unit)));
            tests.into_iter().map(|test| &selection.data.tests[test])
        };
        let failing = that_ran(&selection.failing).map(|test| TestInfo::of(test, Verdict::Failed));
        let mut passing = Vec::from_iter(that_ran(&selection.passing).map(|test| &test.name));
        passing.sort_unstable();
        let crosstab_core::Expected { ef, ep, nf, np } = counts.expected();
        Some(Explanation {
            suspect,
            expected: Cells { ef, ep, nf, np },
            chi_square: counts.chi_square(),
            p_value: counts.p_value(),
            fisher: counts.fisher(),
            small_counts: counts.is_small(),
            coefficient: counts.coefficient(),
            phi: counts.phi().map(Score),
            significance: self.significance,
            class,
            meaning: meaning.into(),
            failing: failing.collect(),
            passing: passing.into_iter().take(MOST_PASSING).cloned().collect(),
        })
    }
}
