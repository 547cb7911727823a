//! What running the tests on variants of the program showed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// All the experiments of one run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Experiments {
    /// The search among the edits, if there was a change to search.
    pub search: Option<Search>,
    /// The mutants that ran.
    pub mutations: Vec<Mutation>,
    /// The failing tests that passed when they ran alone on the unchanged program.
    pub passed_alone: BTreeSet<String>,
    /// How many more mutants did not build.
    pub unbuilt: u32,
    /// How many more there was no time for.
    pub untried: u32,
}

impl Experiments {
    /// Adds those of another shard, so that the order of the shards does not show.
    pub(crate) fn absorb(&mut self, mut other: Self) {
        self.search = self.search.take().max(other.search);
        self.mutations.append(&mut other.mutations);
        self.mutations.sort_by(|a, b| a.key().cmp(&b.key()));
        self.mutations.dedup();
        self.passed_alone.append(&mut other.passed_alone);
        self.unbuilt = self.unbuilt.max(other.unbuilt);
        self.untried = self.untried.max(other.untried);
    }
}

/// Neighbouring lines of a file, and what stands in their place. It is a hunk with no context.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Edit {
    /// The file's path.
    pub file: String,
    /// Where the lines start in the file as it is now, from 1.
    pub line: u32,
    /// The old lines: those of the base for a hunk, and the present ones for a mutant.
    pub removed: Vec<String>,
    /// The new lines.
    pub added: Vec<String>,
}

impl Edit {
    /// The lines that a hunk has now. What it only removed is missed by the lines on either side.
    #[doc(hidden)]
    pub fn lines_of_hunk(&self) -> RangeInclusive<u32> {
        match self.added.len() as u32 {
            0 => self.line.saturating_sub(1)..=self.line,
            added => self.line..=self.line.saturating_add(added - 1),
        }
    }
}

/// Which hunks of a change cause which failures.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Search {
    /// The revision from which the change starts.
    pub base: String,
    /// How many hunks the change has.
    pub hunks: u32,
    /// How often the failing tests were run.
    pub runs: u32,
    /// What was found.
    pub culprits: Vec<Culprit>,
    /// The failing tests that no undoing made pass.
    pub never_passed: Vec<String>,
    /// The failing tests for which time ran out.
    pub unfinished: Vec<String>,
}

/// Hunks without which some tests pass, and with which they fail.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Culprit {
    /// The tests.
    pub tests: Vec<String>,
    /// With several, the tests pass or do not build unless all of them are there.
    pub hunks: Vec<Edit>,
    /// Whether the tests were seen to pass when these hunks alone are undone.
    pub undoing_cures: bool,
}

/// What a mutant did to a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// It ended as before.
    Same,
    /// It failed before, and passes.
    Passes,
    /// It fails in the same way and place as before, with other values.
    Differs,
    /// It passed before and fails, or it fails in another way.
    Fails,
    /// It looped, crashed or outgrew its limits.
    Stopped,
    /// It passed in the suite, but not alone on the unchanged program, so it tells nothing.
    Unusable,
}

impl Effect {
    /// Packs hold them by their place here.
    pub(crate) const ALL: [Self; 6] =
        [Self::Same, Self::Passes, Self::Differs, Self::Fails, Self::Stopped, Self::Unusable];
}

/// A mutant, and the tests that were run on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mutation {
    /// What it changes.
    pub edit: Edit,
    /// The lines of the statement that it changes.
    pub statement: RangeInclusive<u32>,
    /// Its kind, such as `negate-decision`.
    pub operator: String,
    /// By the test's name. Tests that do not run the statement are there only if the whole suite ran.
    pub effects: BTreeMap<String, Effect>,
}

impl Mutation {
    pub(crate) fn key(&self) -> impl Ord {
        (&self.edit, &self.operator, &self.effects)
    }
}
