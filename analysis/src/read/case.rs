//! Splits a study into its cases, each one run of one faulty program.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::paths;
use crate::base::problem::Result;
use crate::model::Dataset;
use crate::read::{InputFile, ReadOptions, Readable, marks_a_case, pack};

/// The files of one case.
#[derive(Clone)]
pub struct Case {
    name: String,
    is_marked: bool,
    files: Vec<InputFile>,
}

impl Case {
    /// The cases among the inputs, in order of name.
    ///
    /// A folder with a `faults.txt` or a `.buggy.lines` file is a case, with all that lies below
    /// it. Outside such folders, so is each TCM file, each case of an `.xtab` file, and each other
    /// folder with coverage.
    ///
    /// # Errors
    /// If an archive or a pack is damaged.
    pub fn find(inputs: Vec<impl Readable>, options: &ReadOptions) -> Result<Vec<Self>> {
        let found = Readable::plain_files(inputs, options)?;
        let found = || found.iter().map(|found| &found.0);
        let marked: BTreeSet<&str> = found()
            .filter(|file| marks_a_case(file))
            .map(|file| paths::folder(file.input.name()))
            .collect();

        // Each case is keyed by its whole path, and keeps the length of the part that the user gave.
        let mut cases: BTreeMap<String, (usize, Self)> = BTreeMap::new();
        let mut add = |path: String, root: usize, is_marked: bool, file: InputFile| {
            let case = Self { name: String::new(), is_marked, files: Vec::new() };
            cases.entry(path).or_insert((root, case)).1.files.push(file);
        };
        for file in found() {
            let (name, root) = (file.input.name(), file.input.root().len());
            let parent = |folder: &&str| !folder.is_empty();
            let mut folders = std::iter::successors(Some(paths::folder(name)), |folder| {
                Some(*folder).filter(parent).map(paths::folder)
            });
            if let Some(folder) = folders.find(|folder| marked.contains(folder)) {
                add(folder.into(), root, true, file.clone());
            } else if file.is(&pack::FORMATS[0]) {
                for (inner, input) in pack::split(&file.input)? {
                    let (path, root) = if inner.is_empty() {
                        (name.into(), root)
                    } else {
                        (format!("{name}/{inner}"), name.len() + 1)
                    };
                    add(path, root, !inner.is_empty(), InputFile { input, ..file.clone() });
                }
            } else if file.is(&super::coverage::TCM) {
                add(name.into(), root, false, file.clone());
            } else {
                add(paths::folder(name).into(), root, false, file.clone());
            }
        }
        cases.retain(|_, (_, case)| {
            case.is_marked || case.files.iter().any(InputFile::has_coverage)
        });

        let short = |path: &'_ str, root: usize| match path.get(root..).filter(|_| root > 0) {
            Some(below) if !below.is_empty() => below.to_string(),
            _ => Some(paths::file_name(path)).filter(|name| !name.is_empty()).unwrap_or(".").into(),
        };
        let names: BTreeSet<String> =
            cases.iter().map(|(path, (root, _))| short(path, *root)).collect();
        let are_distinct = names.len() == cases.len();
        let named = |(path, (root, case)): (String, (usize, Self))| Self {
            name: if are_distinct { short(&path, root) } else { path },
            ..case
        };
        let mut cases: Vec<Self> = cases.into_iter().map(named).collect();
        cases.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(cases)
    }

    /// The names of its files.
    #[doc(hidden)]
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.input.name())
    }

    /// Its path below the folder or pack that was given, or its whole path if that is not unique.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it has a list of faults beside it or a name in a pack, which a shard of one run lacks.
    pub fn is_marked(&self) -> bool {
        self.is_marked
    }

    /// Reads it.
    ///
    /// # Errors
    /// As [`Dataset::read`].
    pub fn read(&self, options: &ReadOptions) -> Result<Dataset> {
        Dataset::from_files(self.files.clone(), options)
            .map_err(|problem| problem.in_file(&self.name))
    }
}
