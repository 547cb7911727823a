//! Coverage that a caller has measured itself, by file and line, before it joins a dataset.

use std::collections::BTreeMap;
use std::sync::Arc;

/// What one test ran. With every count zero, it lists what could have run.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    pub(crate) files: BTreeMap<Arc<str>, FileCoverage>,
    pub(crate) uncounted: bool,
    /// With these, `files` has only what the test ran outside them.
    pub(crate) cases: Vec<CaseCoverage>,
}

/// A round of a loop in test code that is checked by itself.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct CaseCoverage {
    /// As in `round 5` or `round 5: unit='km'`.
    pub name: String,
    pub failed: bool,
    /// How many rounds it stands for.
    pub rounds: u64,
    pub coverage: Coverage,
}

/// One source file's part of a [`Coverage`]. Counts that are given for one place add up.
#[derive(Clone, Debug, Default)]
pub struct FileCoverage {
    pub(crate) lines: Vec<(u32, u64)>,
    pub(crate) branches: Vec<((u32, Way), u64)>,
    /// By first and last line, so that the instances of a generic function share one name.
    pub(crate) functions: BTreeMap<(u32, Option<u32>), String>,
}

/// Tells apart the branches of one line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Way {
    Numbered(u32),
    Labelled(Box<str>),
}

impl Coverage {
    /// The part for the file at `path`, which is added if it is new.
    pub fn file(&mut self, path: &Arc<str>) -> &mut FileCoverage {
        self.files.entry(path.clone()).or_default()
    }

    /// Says that the counts tell only whether a place ran, and not how often.
    pub fn mark_uncounted(&mut self) {
        self.uncounted = true;
    }

    /// Whether it names no file.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.cases.iter().all(|case| case.coverage.is_empty())
    }

    /// Adds a case that the test loops over. Each case counts as having run all the rest too.
    #[doc(hidden)]
    pub fn add_case(&mut self, case: CaseCoverage) {
        self.cases.push(case);
    }

    /// The cases that the test loops over. The other methods leave out what those ran.
    #[doc(hidden)]
    pub fn cases(&self) -> &[CaseCoverage] {
        &self.cases
    }

    /// Each file, line and count, perhaps more than once.
    #[doc(hidden)]
    pub fn line_counts(&self) -> impl Iterator<Item = (&str, u32, u64)> {
        self.files
            .iter()
            .flat_map(|(path, file)| file.lines.iter().map(|&(line, count)| (&**path, line, count)))
    }

    /// Each file and line with a count above zero, perhaps more than once.
    pub fn lines_run(&self) -> impl Iterator<Item = (&str, u32)> {
        self.line_counts().filter(|(.., count)| *count > 0).map(|(path, line, _)| (path, line))
    }

    /// Each function's file, first and last line, and name.
    #[doc(hidden)]
    pub fn functions(&self) -> impl Iterator<Item = (&str, u32, Option<u32>, &str)> {
        self.files.iter().flat_map(|(path, file)| {
            file.functions.iter().map(|(&(first, last), name)| (&**path, first, last, &**name))
        })
    }

    /// Adds what another process of the same test ran.
    pub fn absorb(&mut self, other: Self) {
        self.uncounted |= other.uncounted;
        self.cases.extend(other.cases);
        for (path, mut theirs) in other.files {
            let ours = self.files.entry(path).or_default();
            ours.lines.append(&mut theirs.lines);
            ours.branches.append(&mut theirs.branches);
            for ((first, last), name) in theirs.functions {
                ours.function(first, last, &name);
            }
        }
    }
}

impl FileCoverage {
    /// Counts a line. Lines are numbered from 1.
    pub fn line(&mut self, line: u32, count: u64) {
        self.lines.push((line, count));
    }

    /// Counts the branch with this place among those of its line.
    pub fn branch(&mut self, line: u32, place: u32, count: u64) {
        self.branches.push(((line, Way::Numbered(place)), count));
    }

    /// Counts the branch of a line that `label` names.
    pub fn labelled_branch(&mut self, line: u32, label: &str, count: u64) {
        self.branches.push(((line, Way::Labelled(label.into())), count));
    }

    /// Declares a function. It counts as run when one of its lines does.
    pub fn function(&mut self, first: u32, last: Option<u32>, name: &str) {
        let kept = self.functions.entry((first, last)).or_insert_with(|| name.to_owned());
        if name < kept.as_str() {
            name.clone_into(kept);
        }
    }

    /// Leaves each place once, in order.
    pub(crate) fn add_up(&mut self) {
        add_up(&mut self.lines);
        add_up(&mut self.branches);
    }
}

/// A total stays below the counts that are taken for corrupt.
fn add_up<Place: Ord>(counts: &mut Vec<(Place, u64)>) {
    counts.sort_by(|a, b| a.0.cmp(&b.0));
    counts.dedup_by(|(place, count), (kept, total)| {
        if place == kept {
            *total = total.saturating_add(*count).min(i64::MAX as u64);
        }
        place == kept
    });
}
