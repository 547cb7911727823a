//! What a change touched, in the lines of the later version.

use std::collections::{BTreeMap, BTreeSet};

/// The lines that a change touched, by path, as [`Query::changed`](crate::Query::changed) takes them.
pub type Changed = BTreeMap<String, BTreeSet<u32>>;

/// What a change did to each file, by path.
pub type Change = BTreeMap<String, FileChange>;

/// What a change did to one file.
#[derive(Clone, Debug, Default)]
pub struct FileChange {
    /// The lines of the statements that were edited or added.
    pub edited: BTreeSet<u32>,
    /// The code that was removed with nothing in its place.
    pub deletions: Vec<Deletion>,
}

/// Lines that were removed, and the statements on both sides of the gap.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deletion {
    /// The lines of the statement above the gap.
    pub above: Vec<u32>,
    /// Those of the statement below it.
    pub below: Vec<u32>,
    /// The removed lines, as they were written.
    pub text: Vec<String>,
}

impl FileChange {
    pub(super) fn absorb(&mut self, other: Self) {
        self.edited.extend(other.edited);
        self.deletions.extend(other.deletions);
    }

    /// The edited lines, and those beside a deletion.
    pub(crate) fn touched(&self) -> BTreeSet<u32> {
        self.edited
            .iter()
            .copied()
            .chain(self.deletions.iter().flat_map(Deletion::beside))
            .collect()
    }
}

impl Deletion {
    pub(crate) fn beside(&self) -> impl Iterator<Item = u32> {
        self.above.iter().chain(&self.below).copied()
    }

    /// The line by which it is placed, and whether the gap is `above` or `below` that.
    pub(crate) fn place(&self) -> (&'static str, u32) {
        let below = self.above.last().map(|&line| ("below", line));
        self.below.first().map(|&line| ("above", line)).or(below).unwrap_or(("above", 1))
    }

    pub(crate) fn sentence(&self) -> String {
        let ((side, line), first) = (self.place(), self.text.first().map_or("", |it| it.trim()));
        match self.text.len() {
            1 => format!("A line was deleted {side} line {line}: {first}"),
            lines => {
                format!("{lines} lines were deleted {side} line {line}, starting with: {first}")
            }
        }
    }
}
