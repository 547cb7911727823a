//! Tells from its path which version a file belongs to, and whether it is a test's output.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::paths;
use crate::lang::is_source;

use super::version::Both;

pub(super) const NAMES: Both<&str> = ["before", "after"];
/// These serve too, where the usual names do not give both sides.
const OTHER_NAMES: Both<&str> = ["old", "new"];

/// A path, cut at the folder, archive or file that says which side it belongs to.
#[derive(Clone)]
pub(super) struct Sided {
    pub side: usize,
    /// The folders above that part, each with its slash.
    pub above: String,
    /// What follows the side's name in that part, such as `1` in `after-1.xtab`.
    pub tag: String,
    pub below: String,
    pub is_output: bool,
}

/// A file that the user put on a side, so that its path does not decide that.
#[doc(hidden)]
pub struct Placed<'a> {
    pub name: &'a str,
    pub side: usize,
    /// The end of its name, from the folder or archive that the user gave.
    pub path: &'a str,
}

/// How the paths of one heap of files name their sides.
#[doc(hidden)]
#[derive(Clone, Default)]
pub struct Naming {
    takes_other_names: bool,
    /// The folders that hold versions, so that their own names say nothing.
    parents: BTreeSet<String>,
    placed: BTreeMap<String, Sided>,
}

impl Naming {
    /// `runs` are the names of the files with coverage, apart from those that were `placed`.
    pub fn new(runs: &[&str], placed: &[Placed<'_>]) -> Self {
        let with = |takes_other_names| {
            let mut naming = Self { takes_other_names, ..Self::default() };
            naming.parents = naming.parents_of(runs);
            naming
        };
        let count = |naming: &Self| runs.iter().filter_map(|run| naming.sided(run)).count();
        let has_both = |naming: &Self, given: &[Placed<'_>]| {
            let named = runs.iter().filter_map(|run| Some(naming.sided(run)?.side));
            BTreeSet::from_iter(named.chain(given.iter().map(|file| file.side))).len() == 2
        };
        let (usual, other) = (with(false), with(true));
        let tells_more = has_both(&other, &[]) || count(&other) > count(&usual);
        let takes_other = !has_both(&usual, &[]) && has_both(&other, placed) && tells_more;
        let mut naming = if takes_other { other } else { usual };

        let folders = runs.iter().filter_map(|run| Some(naming.sided(run)?.above));
        let mut folders = BTreeSet::from_iter(folders);
        let above = folders.pop_first().filter(|_| folders.is_empty()).unwrap_or_default();
        for &Placed { name, side, path } in placed {
            let (part, below) = path.split_once('/').unwrap_or((path, ""));
            let part = part.to_lowercase();
            let tag = tag(part.strip_prefix(NAMES[side]).unwrap_or(&part), below);
            let (above, is_output) = (above.clone(), is_output(NAMES[side], path));
            naming
                .placed
                .insert(name.into(), Sided { side, above, tag, below: path.into(), is_output });
        }
        naming
    }

    /// The side of the file with this name, and its path up to the part that says so.
    pub fn side<'a>(&self, name: &'a str) -> Option<(usize, &'a str)> {
        self.sided(name).map(|path| (path.side, &name[..name.len() - path.below.len()]))
    }

    /// The folders that are named like a side, though every run in them has a side further down.
    fn parents_of(&self, runs: &[&str]) -> BTreeSet<String> {
        let mut inside: BTreeMap<&str, (bool, BTreeSet<Option<usize>>)> = BTreeMap::new();
        for run in runs {
            let mut rest = *run;
            while let Some(outer) = self.sided(rest).filter(|outer| !outer.below.is_empty()) {
                rest = &rest[rest.len() - outer.below.len()..];
                let inner = self.sided(rest).map(|inner| inner.side);
                let (is_opposed, sides) = inside.entry(&run[..run.len() - rest.len()]).or_default();
                *is_opposed |= !outer.tag.is_empty() && inner == Some(1 - outer.side);
                sides.insert(inner);
            }
        }
        inside.retain(|_, (is_opposed, sides)| {
            !sides.contains(&None) && (*is_opposed || sides.len() == 2)
        });
        inside.into_keys().map(String::from).collect()
    }

    pub(super) fn sided(&self, path: &str) -> Option<Sided> {
        if let Some(placed) = self.placed.get(path) {
            return Some(placed.clone());
        }
        let mut rest = path;
        loop {
            let (part, below) = rest.split_once('/').unwrap_or((rest, ""));
            let part = part.to_lowercase();
            if let Some((side, after_name)) = self.side_of(&part)
                && !self.parents.contains(&path[..path.len() - below.len()])
            {
                return Some(Sided {
                    side,
                    above: path[..path.len() - rest.len()].into(),
                    tag: tag(after_name, below),
                    below: below.into(),
                    is_output: is_output(&part, below),
                });
            }
            rest = Some(below).filter(|below| !below.is_empty())?;
        }
    }

    /// The side that a part of a path names, and the rest of that part.
    fn side_of<'a>(&self, part: &'a str) -> Option<(usize, &'a str)> {
        let by = |names: Both<&str>| {
            (0..2).find_map(|side| {
                let rest = part.strip_prefix(names[side])?;
                let is_word = names == NAMES || !rest.starts_with(char::is_alphabetic);
                (is_word && !rest.contains(names[1 - side])).then_some((side, rest))
            })
        };
        by(NAMES).or_else(|| by(OTHER_NAMES).filter(|_| self.takes_other_names))
    }
}

/// The end of a part of a path, without its extension if the part is a file or an archive.
fn tag(end: &str, below: &str) -> String {
    let stem = match end.rsplit_once('.') {
        Some((stem, _)) if below.is_empty() => stem,
        _ => paths::without_archive_ending(end),
    };
    stem.trim_matches(|c: char| !c.is_alphanumeric()).into()
}

/// Deeper down, a folder of such a name may be part of the sources.
fn is_output(part: &str, below: &str) -> bool {
    let is_named = |name: &str| name.ends_with("output") || name.ends_with("stdout");
    let mut folders = paths::folder(below).split('/');
    is_named(part)
        || folders.next().is_some_and(is_named)
        || folders.next().is_some_and(is_named) && !is_source(below)
}
