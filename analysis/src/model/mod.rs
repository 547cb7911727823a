//! What every format is read into: files, elements, and tests with what they ran.

mod case;
mod change;
mod corrections;
mod coverage;
mod dataset;
mod element;
mod experiments;
mod functions;
mod hits;
mod looped;
mod names;
mod operations;
mod private;
mod secrets;
mod snippets;
mod sources;
mod tally;
mod test_code;
pub(crate) mod values;

use std::collections::BTreeMap;

pub use corrections::Corrections;
pub(crate) use coverage::Way;
pub use coverage::{CaseCoverage, Coverage, FileCoverage};
pub use dataset::Dataset;
pub(crate) use dataset::FileIndex;
pub use element::Kind;
pub(crate) use element::{Element, File, Id, NONE};
pub use experiments::{Culprit, Edit, Effect, Experiments, Mutation, Search};
pub(crate) use hits::Hits;
pub(crate) use looped::LoopedCase;
pub(crate) use names::Place;
pub use secrets::MASK;
use serde::{Deserialize, Serialize};
pub use snippets::Snippets;
pub use sources::SourceTree;
pub(crate) use sources::{Finder, source_text};
pub(crate) use tally::OwnedTally;
pub(crate) use test_code::TestCode;

/// How a test ended. Where records disagree, the later one in this list wins.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// There is coverage for the test, but no result.
    #[default]
    Unknown,
    /// It was skipped or is ignored, and counts for nothing.
    Skipped,
    /// It passed.
    Passed,
    /// It failed, met an error, crashed or timed out.
    Failed,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Test {
    pub name: String,
    /// Whether the input gave it no name, so that `name` says only which row it was.
    pub unnamed: bool,
    pub verdict: Verdict,
    /// Whether some coverage record belongs to it, even one in which nothing ran.
    pub recorded: bool,
    /// Whether its hits were counted into a tally. Such a test is dropped after the join.
    pub tallied: bool,
    pub hits: Hits,
    pub message: String,
    pub stack: String,
    pub output: Option<Box<[u8]>>,
    /// An execution trace, as its file had it.
    pub trace: Option<Box<[u8]>>,
    /// By path, the order in which it ran its lines, if it failed and was traced.
    pub visits: BTreeMap<String, Vec<Visit>>,
    /// The calls of a few functions, if it ran again to record them.
    pub recordings: Vec<values::Recording>,
    /// The cases that it loops over, in order. `hits` has all that they ran.
    pub cases: Vec<LoopedCase>,
    /// If this is the row of a looped case: the index of its test, and its own among that test's
    /// cases. Only a selection's dataset has such rows, after the runner's tests.
    pub case_of: Option<(usize, usize)>,
}

/// When a test ran one line. Only the order of the steps means anything.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Visit {
    pub line: u32,
    /// The steps at which it ran first and last.
    pub first: u32,
    pub last: u32,
    pub times: u32,
    /// The fewest calls of the project's own code that were open when it ran.
    pub depth: u32,
}

impl Test {
    /// A test whose verdict and coverage came together.
    pub(crate) fn new(name: impl Into<String>, verdict: Verdict, hits: Hits) -> Self {
        Self { name: name.into(), verdict, recorded: true, hits, ..Self::default() }
    }

    /// The test of a matrix's row, counted from 0.
    pub(crate) fn of_row(row: usize, verdict: Verdict, hits: Hits) -> Self {
        Self { unnamed: true, ..Self::new(format!("row {}", row + 1), verdict, hits) }
    }

    /// Replaces each element's id by its entry in `map`.
    pub(crate) fn map_hits(&mut self, map: &[Id]) {
        self.hits = self.hits.mapped(map);
        self.cases.iter_mut().for_each(|case| case.hits = case.hits.mapped(map));
    }

    /// Merges in another record of the same test.
    pub(crate) fn absorb(&mut self, other: Self) {
        // One record's cases do not say in which of them another record's elements ran.
        if !other.hits.is_empty() {
            self.cases = if self.hits.is_empty() { other.cases } else { Vec::new() };
        }
        self.verdict = self.verdict.max(other.verdict);
        self.recorded |= other.recorded;
        self.tallied |= other.tallied;
        self.hits.absorb(other.hits);
        // Keeping the longer text makes the result independent of the order of records.
        for (ours, theirs) in [(&mut self.message, other.message), (&mut self.stack, other.stack)] {
            if (theirs.len(), &theirs) > (ours.len(), ours) {
                *ours = theirs;
            }
        }
        self.output = self.output.take().max(other.output);
        self.trace = self.trace.take().max(other.trace);
        self.visits = std::mem::take(&mut self.visits).max(other.visits);
        self.recordings = std::mem::take(&mut self.recordings).max(other.recordings);
    }
}

/// A ranking that another tool made: element names with their scores.
#[derive(Clone, Debug)]
pub(crate) struct ForeignRanking {
    pub name: String,
    pub scores: Vec<(String, f64)>,
}

/// What a file was read as.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InputNote {
    /// The file, with its folders and archives.
    pub name: String,
    /// Its format, or `None` if it was passed over.
    pub format: Option<String>,
}

/// A test as reports show it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestInfo {
    /// Its name, as the results give it.
    pub name: String,
    /// How it ended.
    pub verdict: Verdict,
    /// Why it failed, or nothing.
    pub message: String,
    /// Its stack trace, or nothing.
    pub stack: String,
}

impl TestInfo {
    pub(crate) fn of(test: &Test, verdict: Verdict) -> Self {
        let Test { name, message, stack, .. } = test;
        Self { name: name.clone(), verdict, message: message.clone(), stack: stack.clone() }
    }
}
