//! What to rank, and how.

use std::collections::{BTreeMap, BTreeSet};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};

use crate::base::paths;
use crate::base::problem::{Problem, Result};
use crate::model::{Corrections, Dataset, Kind};

/// A request for a ranking. The default ranks every line outside test code with `crosstab`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Query {
    /// A name that [`Method::parse`](crate::Method::parse) takes.
    pub method: String,
    /// The kind of element. By default it is lines, or probes if there are no lines.
    pub by: Option<Kind>,
    /// If there are any, only files that match one of these globs are ranked.
    pub include: Vec<String>,
    /// Files that match one of these globs are not ranked.
    pub exclude: Vec<String>,
    /// Whether test code is ranked too.
    pub keep_test_code: bool,
    /// Whether the lines of a failing test's stack trace count as run by it.
    pub stack_frames: bool,
    /// Changes to the verdicts.
    pub corrections: Corrections,
    /// The lines that a change touched, by path. Suspects among them are marked.
    pub changed: BTreeMap<String, BTreeSet<u32>>,
    /// Whether only elements that the change touched are ranked.
    pub only_changed: bool,
    /// Whether each block of failing tests that shares no element with the others is ranked alone.
    /// A report then lists one block's suspects after another's.
    pub partition: bool,
    /// The level of significance for Wong's classes.
    pub significance: f64,
    /// Whether to rank as an evaluation does: only the elements that the coverage lists, and by a
    /// case's own ranking if the method is `tool:NAME`.
    #[serde(skip)]
    pub as_measured: bool,
    /// Whether globs match only the path that a report shows, and not the coverage's own as well.
    #[doc(hidden)]
    #[serde(skip)]
    pub matches_shown_paths: bool,
}

impl Default for Query {
    fn default() -> Self {
        Self {
            method: "crosstab".into(),
            by: None,
            include: Vec::new(),
            exclude: Vec::new(),
            keep_test_code: false,
            stack_frames: false,
            corrections: Corrections::default(),
            changed: BTreeMap::new(),
            only_changed: false,
            partition: false,
            significance: 0.05,
            as_measured: false,
            matches_shown_paths: false,
        }
    }
}

impl Query {
    /// Whether each of the dataset's files passes the globs.
    pub(crate) fn wanted_files(&self, data: &Dataset) -> Result<Vec<bool>> {
        let (include, exclude) = (globs(&self.include)?, globs(&self.exclude)?);
        let wanted = |file: &crate::model::File| {
            // A glob may start at any folder, since the coverage's paths are of another machine.
            let fits = |globs: &GlobSet| {
                !globs.is_empty()
                    && paths::tails(&file.path)
                        .filter(|_| !self.matches_shown_paths)
                        .chain(paths::tails(file.shown()))
                        .any(|tail| globs.is_match(tail))
            };
            (include.is_empty() || fits(&include)) && !fits(&exclude)
        };
        Ok(data.files.iter().map(wanted).collect())
    }
}

fn globs(patterns: &[String]) -> Result<GlobSet> {
    let unsound = |error: globset::Error| {
        Problem::new(error.to_string(), "Write a glob such as 'src/**/*.c'.")
    };
    let mut set = GlobSetBuilder::new();
    for pattern in
        patterns.iter().map(|pattern| pattern.trim_start_matches("./").trim_end_matches('/'))
    {
        // A folder stands for all that it holds.
        for glob in [pattern, &format!("{pattern}/**")] {
            set.add(GlobBuilder::new(glob).build().map_err(unsound)?);
        }
    }
    set.build().map_err(unsound)
}
