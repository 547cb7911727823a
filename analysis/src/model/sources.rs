//! Finds the source text of the files that coverage names.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use super::functions;
use crate::base::codes::Code;
use crate::base::input::{Input, decode};
use crate::base::path_index::{self, PathIndex};
use crate::base::problem::{Problem, Result, listed};
use crate::base::{limits, paths};
use crate::lang::test_files::{files_in_name, is_test_path};
use crate::lang::{is_source, outline, stack};
use crate::model::{Dataset, Element, Id, Kind, Verdict};

/// A folder of sources. Its paths are relative, with forward slashes.
pub trait SourceTree {
    /// The file at `path`, if there is one inside the folder. No path asked for has `..`.
    fn get(&self, path: &str) -> Option<Input>;

    /// The path of every file. It is asked for once at most, when `get` has not found a file.
    fn paths(&self) -> Vec<String>;

    /// For a tree that reaches above its folder: the path, with `..`, at which `get` has the file
    /// that this absolute or climbing path names.
    #[doc(hidden)]
    fn above(&self, _path: &str) -> Option<String> {
        None
    }
}

/// Files go by their paths below the folder that they were given in.
impl SourceTree for Vec<Input> {
    fn get(&self, path: &str) -> Option<Input> {
        self.iter().find(|input| input.below_root() == path).cloned()
    }

    fn paths(&self) -> Vec<String> {
        self.iter().map(|input| input.below_root().into()).collect()
    }
}

/// Finds a path from another machine in a tree.
pub(crate) struct Finder<'a> {
    pub tree: &'a dyn SourceTree,
    /// The tree's paths, indexed when they are first needed, since listing a tree is slow.
    pub index: &'a OnceLock<PathIndex<()>>,
}

impl Finder<'_> {
    /// The path in the tree that ends most like `path`, if just one does.
    pub(crate) fn find(&self, path: &str) -> Option<String> {
        if let Some(found) = (!paths::stays_inside(path)).then(|| self.tree.above(path)).flatten() {
            return Some(found);
        }
        let direct = paths::tails(path)
            .filter(|tail| paths::stays_inside(tail))
            .find(|tail| self.tree.get(tail).is_some());
        // A bare file name is weak evidence, so look for a match that shares a folder too.
        if let Some(found) = direct.filter(|found| found.contains('/') || *found == path) {
            return Some(found.into());
        }
        let index = self.index.get_or_init(|| PathIndex::of(self.tree.paths()));
        let closest = index
            .closest(path)
            .map(|(closest, ())| closest.as_str())
            .filter(|closest| path_index::is_convincing(closest, path));
        closest.or(direct).map(String::from)
    }
}

pub(crate) fn source_text(input: &Input) -> Result<String> {
    if input.size() > limits::SOURCE_BYTES {
        return Err(Problem::coded(
            Code::SourceTooLarge,
            "this source file is over the limit of 16 MiB",
        ));
    }
    Ok(decode(&input.bytes()?).into())
}

/// Gives files their text from `tree`, and returns how many it found.
pub(super) fn attach(data: &mut Dataset, tree: &dyn SourceTree) -> usize {
    let finder = Finder { tree, index: &OnceLock::new() };
    let mut claims: BTreeMap<String, Vec<(usize, usize)>> = BTreeMap::new();
    for (index, file) in data.files.iter().enumerate().filter(|(_, file)| file.text.is_none()) {
        if let Some(found) = finder.find(&file.path) {
            // A library's `urllib/parse.py` ends like `parse.py`, which is the very file.
            let shared = paths::shared_tail(&file.path, &found) + usize::from(file.path == found);
            claims.entry(found).or_default().push((shared, index));
        }
    }
    let mut attached = 0;
    for (found, mut files) in claims {
        // Of several files that end alike, only a clear best is the one in the tree.
        files.sort_unstable_by(|a, b| b.cmp(a));
        if let [(best, first), (next, second), ..] = files[..]
            && best == next
        {
            // Many files of a library may end like one of the project's by their name alone.
            if best > 1 {
                let paths = listed([first, second].map(|file| &data.files[file].path));
                let cause =
                    format!("{paths} both fit this source file, so neither is shown with it");
                data.warn(Problem::coded(Code::AmbiguousSource, cause).in_file(found));
            }
            continue;
        }
        match tree.get(&found).map(|input| source_text(&input)) {
            Some(Ok(text)) => {
                let file = &mut data.files[files[0].1];
                (file.found_at, file.text) = (Some(found), Some(text.into()));
                attached += 1;
            }
            Some(Err(mut problem)) => {
                problem.file = Some(found);
                data.warn(problem);
            }
            None => {}
        }
    }
    if attached > 0 {
        warn_if_stale(data);
        derive_functions(data);
        attach_test_sources(data, &finder);
    }
    attached
}

/// Takes the test files that failing tests name, where the coverage has not brought them in.
fn attach_test_sources(data: &mut Dataset, finder: &Finder<'_>) {
    const MOST: usize = 50;
    let mut wanted = BTreeSet::new();
    for test in data.tests.iter().filter(|test| test.verdict == Verdict::Failed) {
        let frames = stack::innermost_first([&test.stack, &test.message]).into_iter();
        wanted.extend(frames.map(|(path, _)| path).filter(|path| is_test_path(path)));
        // The file in a test's name is its own, however it is called.
        wanted.extend(files_in_name(&test.name));
    }
    let measured = data.file_index();
    wanted.retain(|path| is_source(path) && measured.named(path).is_empty());
    for found in wanted.iter().take(MOST).filter_map(|path| finder.find(path)) {
        if let Some(text) = text_at(finder.tree, &found) {
            data.test_sources.entry(found).or_insert(text.into());
        }
    }
}

fn text_at(tree: &dyn SourceTree, path: &str) -> Option<String> {
    source_text(&tree.get(path)?).ok()
}

pub(super) fn edited(data: &Dataset, tree: &dyn SourceTree) -> Vec<String> {
    let held = data.files.iter().filter_map(|file| file.found_at.as_ref().zip(file.text.as_ref()));
    let edit = |(path, held): (&String, &Arc<str>)| {
        let is_inside = paths::stays_inside(path) || tree.above(path).is_some();
        let now = is_inside.then(|| text_at(tree, path))??;
        (!now.lines().eq(held.lines())).then(|| path.clone())
    };
    let mut edits: Vec<_> = held.chain(&data.test_sources).filter_map(edit).collect();
    edits.sort();
    edits
}

/// As [`attach`], from the inputs that were passed over.
pub(super) fn attach_among_inputs(data: &mut Dataset) -> usize {
    let inputs = data.passed_over.clone();
    let attached = attach(data, &inputs);
    let found: HashSet<&str> =
        data.files.iter().filter_map(|file| file.found_at.as_deref()).collect();
    let used = inputs.iter().filter(|input| found.contains(input.below_root()));
    let used: HashSet<&str> = used.map(Input::name).collect();
    for note in data.inputs.iter_mut().filter(|note| used.contains(&*note.name)) {
        note.format = Some("source".into());
    }
    attached
}

fn warn_if_stale(data: &mut Dataset) {
    let mut last_lines = vec![0; data.files.len()];
    for element in data.elements.iter().filter(|element| element.kind == Kind::Line) {
        if let Some(last) = last_lines.get_mut(element.file as usize) {
            *last = element.line.max(*last);
        }
    }
    let is_stale = |(file, last): &(&crate::model::File, u32)| {
        file.text.as_ref().is_some_and(|text| text.lines().count() + 1 < *last as usize)
    };
    let stale: Vec<&str> =
        data.files.iter().zip(last_lines).filter(is_stale).map(|(file, _)| file.shown()).collect();
    if !stale.is_empty() {
        let cause = format!(
            "the coverage has lines past the end of {}, so the text shown may be wrong",
            listed(stale)
        );
        data.warn(Problem::new(cause, "Give the sources of the version that was tested."));
    }
}

/// Outlines the files whose coverage names no functions.
pub(super) fn derive_functions(data: &mut Dataset) {
    if !data.has_sources() {
        return;
    }
    let mut is_outlined = vec![false; data.files.len()];
    for function in data.elements.iter().filter(|element| element.kind == Kind::Function) {
        if let Some(outlined) = is_outlined.get_mut(function.file as usize) {
            *outlined = true;
        }
    }
    for (id, file) in (0 as Id..).zip(&data.files).filter(|&(id, _)| !is_outlined[id as usize]) {
        for (name, line, end_line) in
            outline::functions(&file.path, file.text.as_deref().unwrap_or_default())
        {
            data.elements.push(Element {
                derived: true,
                end_line,
                ..Element::new(Kind::Function, id, line, &name)
            });
        }
    }
    functions::assign(data);
}
