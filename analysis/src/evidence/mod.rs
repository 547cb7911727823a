//! What is known of the elements beside their coverage. It goes by the dataset's ids, so it holds
//! for any selection of the units and of the failing tests.

mod changes;
mod clues;
mod definitions;
mod experiments;
mod failure;
mod idle;
mod stack;
mod suspects;
mod test_body;

pub(crate) use changes::Changes;
pub(crate) use clues::{Gatherer, Table};
pub(crate) use definitions::unlisted;
pub(crate) use experiments::{Tried, tried};
pub(crate) use failure::TestFiles;
use foldhash::HashMap;
pub(crate) use idle::idle_lines;
use serde::{Deserialize, Serialize};
pub(crate) use suspects::Ranked;

use crate::change::Changed;
use crate::model::{Dataset, Id};

/// One reason why an element is suspect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reason {
    /// The kind of evidence: `coverage`, `words`, `stack`, `execution`, `change`, `definition`,
    /// `wording` or `experiment`. More may come.
    pub kind: String,
    /// A sentence.
    pub text: String,
}

impl Reason {
    pub(crate) fn new(kind: &str, text: String) -> Self {
        Self { kind: kind.into(), text }
    }
}

pub(crate) struct Evidence {
    pub changes: Changes,
    /// For each failing test, the lines that its stack trace names.
    stacks: HashMap<usize, Vec<Id>>,
}

impl Evidence {
    /// `failing` are indexes into the dataset's tests. With no `changed`, the dataset's own change counts.
    pub(crate) fn new(data: &Dataset, failing: &[usize], changed: &Changed) -> Self {
        let stacks = stack::lines_named(data, failing.iter().map(|&test| &data.tests[test]));
        Self {
            changes: Changes::new(data, changed),
            stacks: failing.iter().copied().zip(stacks).collect(),
        }
    }

    /// The lines that a failing test's stack trace names, the innermost first.
    pub(crate) fn stack(&self, test: usize) -> &[Id] {
        self.stacks.get(&test).map_or(&[], Vec::as_slice)
    }
}
