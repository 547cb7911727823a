//! The rows that show one source file.

use crosstab_analysis::locate::LineHeat;

use crate::syntax::Source;

/// A file's rows: each line of its text, and then the ranked lines that have none.
pub(crate) struct Listing {
    pub text: Option<Source>,
    pub ranked: Vec<LineHeat>,
    /// How many of `ranked` lie within the text.
    pub within: usize,
}

impl Listing {
    pub(super) fn written(&self) -> usize {
        self.text.as_ref().map_or(0, Source::len)
    }

    pub(super) fn len(&self) -> usize {
        self.written() + self.ranked.len() - self.within
    }

    pub(super) fn number(&self, row: usize) -> u32 {
        row.checked_sub(self.written())
            .map_or(row as u32 + 1, |past| self.ranked[self.within + past].line)
    }

    pub(super) fn row(&self, number: u32) -> usize {
        if number as usize <= self.written() {
            return (number as usize).saturating_sub(1);
        }
        self.written() + self.ranked[self.within..].partition_point(|ranked| ranked.line < number)
    }
}
