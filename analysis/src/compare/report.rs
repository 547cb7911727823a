//! What a comparison finds, in a form that can be saved and shown.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::codes::Code;
use crate::base::front_end::{FrontEnd, Reword};
use crate::base::problem::Problem;
use crate::base::problem::known_code;
use crate::model::{Kind, Verdict};

/// How two versions of a program differ under one test suite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The version of this layout.
    pub version: u32,
    /// The name of the earlier version.
    pub before: String,
    /// The name of the later one.
    pub after: String,
    /// The tests that ran on both sides, by [`Status`] and then by name.
    pub tests: Vec<TestDifference>,
    /// The tests that ran on the earlier version alone.
    pub only_before: Vec<String>,
    /// The tests that ran on the later version alone.
    pub only_after: Vec<String>,
    /// The lines and branches whose hits or counts changed, the most suspicious first.
    pub places: Vec<ChangedPlace>,
    /// Whether `places` are ranked against changed outputs and verdicts, as no test newly fails.
    pub ranked_by_output: bool,
    /// The tests to run again, if both sources are known.
    pub selection: Option<Selection>,
    /// Each kind of spectrum, with its imprecision and unsafety.
    pub kinds: Vec<KindSummary>,
    /// How many tests were judged by their output and verdict, and not by their verdict alone.
    pub judged_by_output: usize,
    /// Each two available kinds, as in the paper's Table 5.
    pub pairs: Vec<KindPair>,
    /// Where the data breaks the subsumption hierarchy.
    pub violations: Vec<Violation>,
    /// Both sources side by side, for each file that was edited or that behaves differently.
    pub files: Vec<SideBySide>,
    /// What could mislead.
    pub warnings: Vec<Problem>,
}

/// What became of a test, the most useful to know first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// It does not fail, but some kind other than ETS differs.
    BehavesDifferently,
    /// It fails now, and did not before.
    NewlyFails,
    /// It failed before, and does not now.
    Fixed,
    /// It fails on both sides.
    StillFails,
    /// It ran changed code, and nothing else about it differs.
    RanChange,
    /// No available kind differs.
    Same,
}

impl Status {
    /// Its name in JSON and CSV.
    pub fn name(self) -> &'static str {
        ["behaves-differently", "newly-fails", "fixed", "still-fails", "ran-change", "same"]
            [self as usize]
    }

    /// A heading for the tests with this status.
    pub fn title(self) -> &'static str {
        match self {
            Self::BehavesDifferently => "Still pass, but behave differently",
            Self::NewlyFails => "Newly fail",
            Self::Fixed => "No longer fail",
            Self::StillFails => "Still fail",
            Self::RanChange => "Ran changed code, with no other difference",
            Self::Same => "No difference",
        }
    }
}

/// One test on both versions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestDifference {
    /// Its name, as the results give it.
    pub name: String,
    /// What became of it.
    pub status: Status,
    /// How it ended on the earlier version.
    pub before: Verdict,
    /// How it ended on the later one.
    pub after: Verdict,
    /// The names of the kinds that differ.
    pub differs: Vec<String>,
    /// The names of the kinds that its data cannot give.
    pub unavailable: Vec<String>,
    /// Whether its ETS is estimated from coverage and sources, and not read from traces.
    pub estimated: bool,
    /// Where its two traces first part, if it has traces and they do.
    pub divergence: Option<Divergence>,
}

impl TestDifference {
    /// Whether the kind of this name differs, or `None` if it is unavailable.
    pub fn differs_in(&self, kind: &str) -> Option<bool> {
        let is_in = |names: &[String]| names.iter().any(|name| name == kind);
        (!is_in(&self.unavailable)).then(|| is_in(&self.differs))
    }
}

/// A line in either version, or in both.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    /// Its file, as [`SideBySide::path`] has it. It is empty if the input names no file.
    pub file: String,
    /// Its number in the earlier version, unless it was added.
    pub before: Option<u32>,
    /// Its number in the later version, unless it was removed.
    pub after: Option<u32>,
}

/// `file:line` in the later version, or in the earlier one if the line was removed.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.before, self.after) {
            (_, Some(line)) => write!(f, "{}:{line}", self.file),
            (Some(line), None) => write!(f, "{}:{line} (before)", self.file),
            (None, None) => f.write_str(&self.file),
        }
    }
}

/// The first point at which two runs of a test went different ways.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Divergence {
    /// The statements that both ran before it.
    pub statements: u64,
    /// The statement in which, or just after which, they part. `None` if they part at once.
    pub at: Option<Location>,
    /// What the earlier version did next, in words.
    pub before: String,
    /// What the later version did instead.
    pub after: String,
    /// The last edited statement that ran before they part.
    pub last_edit: Option<Location>,
}

/// A line or branch whose count changed in some test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChangedPlace {
    /// 1 + the number of places that score higher.
    pub rank: u32,
    /// Wong's signed chi-square between the count changing and the test newly failing.
    pub score: f64,
    /// Where it is.
    pub location: Location,
    /// A line or a branch.
    pub kind: Kind,
    /// Which branch of its line it is, or the element's name if it has no line.
    pub label: String,
    /// Its source text, or nothing.
    pub text: String,
    /// Newly failing tests in which its count changed.
    pub ef: u32,
    /// Other tests in which its count changed.
    pub ep: u32,
    /// Newly failing tests in which it did not.
    pub nf: u32,
    /// Other tests in which it did not.
    pub np: u32,
    /// The tests that ran it only on the later version.
    pub gained: u32,
    /// The tests that ran it only on the earlier version.
    pub lost: u32,
}

/// Harrold's selection: the tests that the change can affect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Selection {
    /// The later version's tests that ran a changed statement on either side, and its new tests.
    pub tests: Vec<String>,
    /// Changes that map to no executed statement. If there is one, every test is selected.
    pub unmapped: Vec<Location>,
}

/// One kind of spectrum over all tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KindSummary {
    /// Its short name, such as `BHS`.
    pub name: String,
    /// What it records.
    pub title: String,
    /// The tests for which it is available.
    pub available: u64,
    /// The tests for which it differs.
    pub differing: u64,
    /// Whether it is an estimate for some test.
    pub estimated: bool,
    /// The percentage of differing tests that reveal no fault.
    pub imprecision: Option<f64>,
    /// The percentage of fault-revealing tests that do not differ.
    pub unsafety: Option<f64>,
    /// How to collect it, if it is unavailable for some test.
    pub to_collect: Option<String>,
    /// The code of that advice, until a front end has reworded it.
    #[serde(default, deserialize_with = "known_code", skip_serializing_if = "Option::is_none")]
    pub(crate) code: Option<Code>,
}

impl Reword for KindSummary {
    fn reword(&mut self, front_end: FrontEnd) {
        if let Some(code) = self.code.take() {
            self.to_collect = Some(code.cure_in(front_end).into());
        }
    }
}

impl Reword for Comparison {
    fn reword(&mut self, front_end: FrontEnd) {
        self.warnings.reword(front_end);
        self.kinds.reword(front_end);
    }
}

/// A row of the paper's Table 5.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KindPair {
    /// One kind's name.
    pub first: String,
    /// The other's.
    pub second: String,
    /// The tests for which the first differs.
    pub first_differs: u64,
    /// The tests for which the second differs.
    pub second_differs: u64,
    /// The tests for which only the first does.
    pub only_first: u64,
    /// The tests for which only the second does.
    pub only_second: u64,
}

/// A test for which a kind differs though one that subsumes it does not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Violation {
    /// The test.
    pub test: String,
    /// The kind that differs.
    pub differs: String,
    /// The kind that should then differ too.
    pub same: String,
}

/// Both versions of a file, aligned.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SideBySide {
    /// Its path.
    pub path: String,
    /// Every line of both versions, in order.
    pub rows: Vec<Row>,
}

/// A line and its counterpart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// The earlier version's line, unless this one was added.
    pub before: Option<SourceLine>,
    /// The later version's line, unless it was removed.
    pub after: Option<SourceLine>,
    /// Whether code changed here, and not only comments or white space.
    pub changed: bool,
    /// The best rank among the [`places`](Comparison::places) on this line.
    pub rank: Option<u32>,
}

/// A line of source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SourceLine {
    /// From 1.
    pub number: u32,
    /// Without its line break.
    pub text: String,
}

/// How much of a report to show, and in what form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The most tests and places in each list. `None` shows all, even tests with no difference.
    pub top: Option<usize>,
    /// Whether to add the paper's Table 5.
    pub pairs: bool,
    /// Markdown, instead of text with a terminal's colour codes.
    pub markdown: bool,
    /// Whose hints to give.
    #[doc(hidden)]
    pub front_end: FrontEnd,
}
