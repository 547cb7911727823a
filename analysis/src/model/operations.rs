//! The methods of a dataset that the other files of this folder carry out.

use std::collections::BTreeMap;

use super::{Dataset, File, SourceTree, case, change, functions, sources};
use crate::change::Change;

impl Dataset {
    /// Takes the text of each file that has none yet from `tree`, and returns how many it found.
    /// Reports then show those files by their paths in the tree.
    pub fn attach_sources(&mut self, tree: &dyn SourceTree) -> usize {
        sources::attach(self, tree)
    }

    /// As [`attach_sources`](Self::attach_sources), from the inputs that were passed over.
    pub fn attach_sources_among_inputs(&mut self) -> usize {
        sources::attach_among_inputs(self)
    }

    /// Where in `tree` each file lies, by the path that reports show, for those that are there.
    #[doc(hidden)]
    pub fn paths_in(&self, tree: &dyn SourceTree) -> BTreeMap<String, String> {
        let finder = sources::Finder { tree, index: &Default::default() };
        let found = |file: &File| finder.find(&file.path).or_else(|| finder.find(file.shown()));
        self.files.iter().filter_map(|file| Some((file.shown().into(), found(file)?))).collect()
    }

    /// The path of each file that differs in `tree` from the copy that is held.
    #[doc(hidden)]
    pub fn edited_sources(&self, tree: &dyn SourceTree) -> Vec<String> {
        sources::edited(self, tree)
    }

    /// Marks the faults, each by its `file:line`s, and sets the tags. It needs every test's row.
    ///
    /// Test code is taken out of the coverage, since an evaluation ranks every element that it is
    /// given. To keep a study small, so are the tests' outputs, and the text of each file that no
    /// failing test ran.
    #[doc(hidden)]
    pub fn make_case(&mut self, faults: Vec<Vec<String>>, tags: BTreeMap<String, String>) {
        case::make(self, faults, tags);
    }

    /// Records the lines that a change touched, for every later ranking and for a pack.
    #[doc(hidden)]
    pub fn set_change(&mut self, change: Change) {
        change::record(self, change);
    }

    /// Puts elements that were added later into their functions.
    pub(crate) fn assign_functions(&mut self) {
        functions::assign(self);
    }

    /// Adds the functions and files that no input listed. Run once, when all inputs are read.
    pub(crate) fn derive_groups(&mut self) {
        functions::derive_groups(self);
        sources::derive_functions(self);
    }
}
