//! What a ranking says, as data. Its serialised form is the command's JSON.

use serde::{Deserialize, Serialize};

use super::{Explanation, Suspect};
use crate::base::front_end::{FrontEnd, Reword};
use crate::base::problem::Problem;
use crate::locate::faults::Faults;
use crate::model::{InputNote, Kind};

/// A ranking with all that is needed to show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The version of this form. Fields may be added without changing it.
    pub version: u32,
    /// The method that ranked.
    pub method: String,
    /// The kind of element that was ranked.
    pub by: Kind,
    /// How many tests there were.
    pub tests: Totals,
    /// How many elements were ranked, listed here or not.
    pub elements: usize,
    /// How many more were left out as test code.
    pub test_code: usize,
    /// The top of the ranking.
    pub suspects: Vec<Suspect>,
    /// The separate faults, if there seem to be several or partitions were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub faults: Option<Faults>,
    /// The crosstabs that were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explanations: Vec<Explanation>,
    /// What could make the ranking mislead.
    pub warnings: Vec<Problem>,
    /// Which files were read as what.
    pub inputs: Vec<InputNote>,
    /// Whose hints its text gives.
    #[serde(skip)]
    pub(crate) front_end: FrontEnd,
}

impl Reword for Report {
    fn reword(&mut self, front_end: FrontEnd) {
        self.warnings.reword(front_end);
        self.front_end = front_end;
    }
}

/// The tests, by how they count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Totals {
    /// Those that failed. This is F, unless [cases are counted](Suspect::counts_cases).
    pub failed: u32,
    /// Those that passed, and likewise P.
    pub passed: u32,
    /// Those that were skipped or ignored.
    pub skipped: u32,
    /// Those with no verdict, and failing ones with no coverage. Warnings name them.
    pub left_out: u32,
}
