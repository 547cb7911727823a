//! What is measured on one case.

use std::collections::BTreeMap;

use crosstab_core::study::{self, Wasted};
use crosstab_core::{Effort, exam};
use serde::{Deserialize, Serialize};

use super::{Denominator, Options, Ties};
use crate::base::problem::Problem;

/// What came of one case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measurement {
    /// Every method ranked it.
    Measured(Box<CaseResult>),
    /// It was read, but holds nothing to measure.
    LeftOut(LeftOut),
}

impl Measurement {
    /// What came of a case that cannot be read.
    #[doc(hidden)]
    pub fn unread(case: &str, reason: Problem) -> Self {
        Self::LeftOut(LeftOut { case: case.into(), reason })
    }
}

/// A case that takes no part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// Its name.
    pub case: String,
    /// Why.
    pub reason: Problem,
}

/// A number of elements under each tie rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Efforts {
    /// If the fault is read first in its tie.
    pub best: f64,
    /// If it is read last.
    pub worst: f64,
    /// If the tie is read in random order.
    pub expected: f64,
}

impl Efforts {
    /// The number under one rule.
    pub fn under(self, ties: Ties) -> f64 {
        match ties {
            Ties::Best => self.best,
            Ties::Worst => self.worst,
            Ties::Expected => self.expected,
        }
    }

    pub(super) fn each(value: impl Fn(Ties) -> f64) -> Self {
        Self { best: value(Ties::Best), worst: value(Ties::Worst), expected: value(Ties::Expected) }
    }

    pub(super) fn total(all: impl Iterator<Item = Self> + Clone) -> Self {
        Self::each(|ties| all.clone().map(|one| one.under(ties)).sum())
    }

    pub(crate) fn mean(all: &[Self]) -> Option<Self> {
        let mean = |ties| study::mean(all.iter().map(|one| one.under(ties)));
        let (best, worst) = (mean(Ties::Best)?, mean(Ties::Worst)?);
        Some(Self { best, worst, expected: mean(Ties::Expected)? })
    }
}

impl From<Effort> for Efforts {
    fn from(effort: Effort) -> Self {
        Self { best: effort.best.into(), worst: effort.worst.into(), expected: effort.expected }
    }
}

impl From<Wasted> for Efforts {
    fn from(Wasted { best, worst, expected, .. }: Wasted) -> Self {
        Self { best, worst, expected }
    }
}

/// One case: what it is like, what it allows of any method, and how each method did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CaseResult {
    /// Its path below the folder of cases.
    pub case: String,
    /// Its tags. `program` (the folder that holds it) and `faults` (their number) are always there.
    pub tags: BTreeMap<String, String>,
    /// F, the failing tests that were used.
    pub failed: usize,
    /// P, the passing tests.
    pub passed: usize,
    /// The elements that were ranked.
    pub elements: usize,
    /// The elements that some test ran.
    pub covered_elements: usize,
    /// The elements that a failing test ran.
    pub failing_elements: usize,
    /// The known faults.
    pub faults: usize,
    /// The faults that no test ran (Steimann, section 4.4.2).
    pub masked_faults: usize,
    /// The faults that only passing tests ran.
    pub silent_faults: usize,
    /// The failing tests that ran no known fault (section 4.2.3), whether used or left out.
    pub spurious_failures: usize,
    /// The elements examined by reading the shortest failing test in random order (section 5.3.1).
    pub lower_bound: f64,
    /// The least expected effort of any method that ties elements with the same coverage.
    pub ceiling: f64,
    /// Failing tests that share no element, shortest first. Each proves a fault (section 4.4.3).
    pub packing: Vec<PackedTest>,
    /// Whether no larger packing exists.
    pub packing_is_exact: bool,
    /// The connected blocks of the failing tests.
    pub partitions: Vec<Partition>,
    /// Each method's result, and then that of each ranking by another tool.
    pub methods: Vec<MethodResult>,
    /// What was doubtful in its input.
    pub warnings: Vec<Problem>,
}

/// A failing test of the set packing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PackedTest {
    /// Its name.
    pub test: String,
    /// The elements that it ran.
    pub elements: usize,
    /// The elements examined by reading them in random order.
    pub lower_bound: f64,
}

/// A connected block of the failing tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Partition {
    /// Its failing tests.
    pub failed: usize,
    /// The elements that they ran.
    pub elements: usize,
    /// The lower bound from its shortest test.
    pub lower_bound: f64,
}

/// One method on one case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MethodResult {
    /// The method's name.
    pub method: String,
    /// The elements examined up to the first fault, that one included.
    pub effort: Efforts,
    /// The effort as a percentage of the denominator, under the tie rule.
    pub exam: f64,
    /// The elements examined in vain, under the tie rule.
    pub wasted: f64,
    /// The same as a percentage of the denominator.
    pub relative_wasted: f64,
    /// The innocent elements ahead of a fault, as a mean over the faults that a failing test ran.
    pub wasted_per_fault: Option<Efforts>,
    /// Many at a time: the innocent elements read until [`sought`](CaseResult::sought) faults are
    /// found, over that number.
    pub wasted_per_proved_fault: Efforts,
    /// The effort in each partition, ranked alone. It is absent for one that holds no fault.
    pub partitions: Vec<Option<Efforts>>,
    /// The mean effort at each percentage of the tests. It is empty for another tool's ranking.
    pub test_samples: Vec<Efforts>,
    /// The time that ranking took, if there was a clock.
    pub seconds: Option<f64>,
}

impl CaseResult {
    /// The number of elements that relative measures are a share of.
    pub fn denominator(&self, denominator: Denominator) -> usize {
        match denominator {
            Denominator::All => self.elements,
            Denominator::Covered => self.covered_elements,
            Denominator::Failing => self.failing_elements,
        }
    }

    /// The faults to find many at a time: as many as the failures prove, but no more than failing
    /// tests ran, since a spurious failure proves one that is not there.
    pub fn sought(&self) -> usize {
        let exposed = self.faults.saturating_sub(self.masked_faults + self.silent_faults);
        self.packing.len().min(exposed).max(1)
    }

    /// The lower bound on [`MethodResult::wasted_per_proved_fault`]: the mean that the shortest
    /// packed tests waste, one for each fault sought.
    pub fn packing_bound(&self) -> f64 {
        let packed = self.packing.iter().take(self.sought());
        study::mean(packed.map(|test| study::wasted(test.lower_bound))).unwrap_or_default()
    }

    /// A method's result.
    pub fn method(&self, name: &str) -> Option<&MethodResult> {
        self.methods.iter().find(|result| result.method == name)
    }

    /// Sets the measures that depend on the tie rule and the denominator.
    pub(super) fn restate(&mut self, options: &Options) {
        let elements = self.denominator(options.denominator);
        for result in &mut self.methods {
            let effort = result.effort.under(options.ties);
            result.exam = exam(effort, elements);
            result.wasted = study::wasted(effort);
            result.relative_wasted = exam(result.wasted, elements);
        }
    }
}
