//! One file, outside any archive.

use crosstab_analysis::{Found, Input};

use super::Label;

/// A plain file, with the file or archive that it was given in and that one's label.
pub(crate) struct Plain {
    pub found: Found,
    /// As the user knows it, so with an ending such as `.gz`.
    pub name: String,
    pub given: Input,
    pub label: Label,
}

impl Plain {
    /// Its name from what the user dropped.
    pub(crate) fn path(&self) -> &str {
        &self.name[self.label.shelf.len()..]
    }
}
