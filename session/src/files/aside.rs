//! A file that is not read, and how to tell that a good copy of a bad one has come.

use crosstab_analysis::names::{without_archive_ending, without_copy_marks};
use crosstab_analysis::{Code, Input, Problem};
use serde::{Deserialize, Serialize};

use super::{Label, Plain, tails};

/// What became of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fate {
    /// It was read as this.
    Read(String),
    /// It is of no use to this result.
    PassedOver,
    /// There is no result yet. Its format, if that is known.
    Waiting(Option<String>),
    /// The user left it out.
    LeftOut,
    /// It is the file of this name again.
    Repeat(String),
    /// A good copy took its place, or a later drop on its side of a comparison did.
    Replaced,
    /// It cannot be read, so the result is without it.
    Bad(Problem),
}

pub(super) struct Aside {
    pub name: String,
    pub input: Input,
    pub label: Label,
    pub fate: Fate,
    /// Whether it has coverage, or cannot be opened and so may have.
    pub may_be_run: bool,
}

/// A path without what a copy, or another way of packing it, changes.
fn stem(path: &str) -> String {
    let path = without_copy_marks(path);
    Vec::from_iter(path.split('/').map(without_archive_ending)).join("/")
}

impl Aside {
    pub(super) fn of(file: Plain, fate: Fate) -> Self {
        let (input, may_be_run) = (file.found.input().clone(), file.found.has_coverage());
        Self { name: file.name, input, label: file.label, fate, may_be_run }
    }

    /// Whether this is a bad file, and `good` is a sound copy of it or lies in one.
    ///
    /// Shards often share a name, so the content decides where the bad file has any of its own.
    pub(super) fn is_mended_by(&self, good: &Plain) -> bool {
        let Fate::Bad(problem) = &self.fate else { return false };
        if good.found.format().is_none() || good.label.place != self.label.place {
            return false;
        }
        let (own, path) = (stem(&self.name[self.label.shelf.len()..]), good.path());
        let is_namesake = |other: &&str| {
            let other = stem(other);
            tails(&other).any(|tail| tail == own) || tails(&own).any(|tail| tail == other)
        };
        let mut outer = path.match_indices('/').map(|(at, _)| &path[..at]).chain([path]);
        let Some(namesake) = outer.find(is_namesake) else { return false };
        let is_later = good.label.turn > self.label.turn;
        let name = |path: &str| without_copy_marks(tails(path).last().unwrap_or(path));
        if problem.code == Some(Code::Unreadable) || name(namesake) != name(&self.name) {
            return is_later;
        }
        [good.found.input(), &good.given].into_iter().any(|whole| {
            let (shared, length) = self.input.shared_start(whole);
            shared > 0 && shared == length || is_later && 2 * shared >= length
        })
    }
}
