//! The folder of a project's sources, as the library reads it.

use std::fs;
use std::path::{Path, PathBuf};

use crosstab_analysis::{Input, Problem, SourceTree};
use crosstab_runner::walk;

use crate::files::{OnDisk, relative, slashed, unreadable};
use crate::git;

/// A folder of sources.
pub(crate) struct Sources {
    /// Where files are named from. It is absolute, and has no link in it.
    pub(crate) folder: PathBuf,
    /// That folder or one above it. No file outside it is read, even through a link.
    pub(crate) bound: PathBuf,
}

impl Sources {
    pub(crate) fn new(folder: &Path) -> Result<Self, Problem> {
        match folder.canonicalize() {
            Ok(real) if real.is_dir() => Ok(Self { bound: real.clone(), folder: real }),
            Ok(_) => {
                Err(Problem::new("it is not a folder", "Give the folder that holds the sources.")
                    .in_file(slashed(folder)))
            }
            Err(error) => Err(unreadable(folder, error)),
        }
    }

    /// The files of the whole repository that `folder` is a part of, named from `folder`.
    pub(crate) fn of_repository(folder: &Path) -> Result<Self, Problem> {
        let Self { folder, .. } = Self::new(folder)?;
        Ok(Self { bound: git::project_root(&folder).unwrap_or(&folder).into(), folder })
    }

    /// Its path from the root of its Git repository, if it is in one.
    pub(crate) fn path_in_repository(&self) -> PathBuf {
        git::root(&self.folder).map(|root| relative(&self.folder, root)).unwrap_or_default()
    }

    /// The name of the file at this absolute path.
    pub(crate) fn name(&self, path: &Path) -> String {
        slashed(&relative(path, &self.folder))
    }
}

impl SourceTree for Sources {
    fn get(&self, path: &str) -> Option<Input> {
        let path = self.folder.join(path);
        let about = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
        let real = path.canonicalize().ok().filter(|real| real.starts_with(&self.bound))?;
        Some(Input::new(slashed(&real), about.len(), OnDisk(real)))
    }

    fn above(&self, path: &str) -> Option<String> {
        let real = self.folder.join(path).canonicalize().ok()?;
        let is_above = real.starts_with(&self.bound) && !real.starts_with(&self.folder);
        (is_above && real.is_file()).then(|| self.name(&real))
    }

    fn paths(&self) -> Vec<String> {
        /// The current folder may be a whole home or disk.
        const MOST: usize = 100_000;
        let is_folder = |kind: Option<fs::FileType>| kind.is_some_and(|kind| kind.is_dir());
        // What Git ignores stays in, since generated code is measured too.
        let entries = walk(&self.folder, &[".*", "site-packages", "target/"])
            .same_file_system(true)
            // The order of names, without parsing both paths for every comparison.
            .sort_by_file_path(|a, b| a.as_os_str().cmp(b.as_os_str()))
            .filter_entry(move |entry| {
                !(is_folder(entry.file_type()) && entry.path().join("CACHEDIR.TAG").exists())
            })
            .build();
        let files = entries.flatten().take(MOST).filter(|entry| !is_folder(entry.file_type()));
        files
            .filter_map(|entry| entry.path().strip_prefix(&self.folder).ok().map(slashed))
            .collect()
    }
}
