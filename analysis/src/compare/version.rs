//! One of the two versions that are compared.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::input::Input;
use crate::base::limits;
use crate::model::{Dataset, SourceTree};

/// Something for the earlier version and for the later one, in that order.
pub(super) type Both<T> = [T; 2];
pub(super) const SIDES: Both<usize> = [0, 1];

/// One version of a program, with a run of its tests.
#[derive(Clone, Debug)]
pub struct Version {
    pub(super) name: String,
    pub(super) data: Arc<Dataset>,
    pub(super) sources: BTreeMap<String, Input>,
    pub(super) outputs: Vec<Input>,
    pub(super) keeps_test_code: bool,
}

impl Version {
    /// A version with the sources and outputs that the dataset holds. Read the dataset with
    /// [`Keep::Counts`](crate::Keep::Counts), or the kinds that count will be unavailable.
    pub fn new(name: impl Into<String>, data: impl Into<Arc<Dataset>>) -> Self {
        Self {
            name: name.into(),
            data: data.into(),
            sources: BTreeMap::new(),
            outputs: Vec::new(),
            keeps_test_code: false,
        }
    }

    /// Adds the files of its source folder. Give them all: a header of macros has no coverage,
    /// and a change to it matters.
    #[must_use]
    pub fn with_sources(self, tree: impl SourceTree) -> Self {
        let small = |path: String| {
            Some((tree.get(&path).filter(|input| input.size() <= limits::SOURCE_BYTES)?, path))
        };
        Self {
            sources: tree
                .paths()
                .into_iter()
                .filter_map(small)
                .map(|(input, path)| (path, input))
                .collect(),
            ..self
        }
    }

    /// Adds what the tests printed, in a file for each that is named after it.
    #[must_use]
    pub fn with_outputs(self, outputs: Vec<Input>) -> Self {
        Self { outputs, ..self }
    }

    /// Says whether places in its test code are ranked. By default they are not.
    #[must_use]
    pub fn with_test_code(self, keeps_test_code: bool) -> Self {
        Self { keeps_test_code, ..self }
    }
}
