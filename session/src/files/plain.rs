//! One file, outside any archive.

use crosstab_analysis::Found;

use super::Label;

/// A plain file, with the label of the file or archive that it was given in.
pub(crate) struct Plain {
    pub found: Found,
    pub label: Label,
}

impl Plain {
    pub(crate) fn name(&self) -> &str {
        self.found.input().name()
    }
}
