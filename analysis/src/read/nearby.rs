//! The files that lie near the coverage: the inputs that hold no results, and the source folder.
//! Most formats need none, but they tell packages apart, and give V8's offsets their lines.

use std::collections::BTreeMap;
use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, OnceLock};

use crate::base::input::Input;
use crate::base::path_index::PathIndex;
use crate::base::paths;
use crate::model::{Finder, SourceTree, source_text};

#[derive(Default)]
pub(crate) struct Nearby {
    /// The inputs that no format recognises, by name.
    inputs: BTreeMap<String, Input>,
    tree: Option<Arc<dyn SourceTree + Send + Sync>>,
    /// The paths of the inputs and of the tree, indexed when they are first needed.
    indexes: [OnceLock<PathIndex<()>>; 2],
}

impl Nearby {
    pub(super) fn of_tree(tree: impl SourceTree + Send + Sync + 'static) -> Self {
        Self { tree: Some(Arc::new(tree)), ..Self::default() }
    }

    /// The same source folder, with these inputs.
    pub(super) fn with_inputs<'a>(&self, others: impl Iterator<Item = &'a Input>) -> Self {
        let inputs = others.map(|input| (paths::normalise(input.name()), input.clone())).collect();
        Self { inputs, tree: self.tree.clone(), ..Self::default() }
    }

    pub(super) fn input_paths(&self) -> impl Iterator<Item = &str> {
        self.inputs.keys().map(String::as_str)
    }

    /// The file at this very path, which is normalised.
    pub(super) fn at(&self, path: &str) -> Option<Input> {
        let in_tree = || self.tree.as_ref().filter(|_| paths::stays_inside(path))?.get(path);
        self.inputs.get(path).cloned().or_else(in_tree)
    }

    /// The texts that a path from another machine may mean: one among the inputs, one in the tree.
    pub(super) fn texts(&self, path: &str) -> impl Iterator<Item = String> {
        let index = self.indexes[0].get_or_init(|| PathIndex::of(self.input_paths()));
        let given = index.closest(path).map(|(name, ())| self.inputs[name].clone());
        let in_tree = self.tree.iter().filter_map(move |tree| {
            tree.get(&Finder { tree: &**tree, index: &self.indexes[1] }.find(path)?)
        });
        given.into_iter().chain(in_tree).filter_map(|input| source_text(&input).ok())
    }
}

/// It is only read, and the options that hold it are promised to be safe across a panic.
impl RefUnwindSafe for Nearby {}

impl fmt::Debug for Nearby {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Nearby").field("has_tree", &self.tree.is_some()).finish_non_exhaustive()
    }
}
