//! Gives each line and branch a key that its counterpart in the other version shares.
//!
//! Tools name a branch in ways that edits disturb: by its column, by a number that runs through
//! the file, or by the line that it goes to. Each way is turned into one that they do not.

use std::collections::{BTreeMap, BTreeSet};

use super::files::{Files, Place};
use super::version::{Both, SIDES};
use crate::change;
use crate::model::{Dataset, Element, Kind};

/// Which of a place's elements it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Way {
    Line,
    /// A probe, or a column with no line, by its name.
    Named(String),
    /// The decision to enter a function.
    Entry,
    /// A branch that a trace names.
    Outcome(String),
    /// A branch by its position among those of its line.
    Nth(usize),
    /// A jump to another line, or out of the function.
    Arc(Option<Place>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub at: Option<(usize, Place)>,
    pub way: Way,
}

impl Key {
    pub(super) fn is_branch(&self) -> bool {
        !matches!(self.way, Way::Line | Way::Named(_))
    }
}

/// The key of each element of each version. An element that is not compared has none.
pub(super) fn keys(data: Both<&Dataset>, files: &Files) -> Both<Vec<Option<Key>>> {
    let mut keys = SIDES.map(|side| {
        let mut keys: Vec<_> =
            data[side].elements.iter().map(|element| key(element, side, files)).collect();
        number_branches(data[side], &mut keys);
        keys
    });
    drop_incomparable(&mut keys, files);
    keys
}

fn key(element: &Element, side: usize, files: &Files) -> Option<Key> {
    let label = &*element.label;
    let Some(pair) = files.pair_of(side, element.file) else {
        let is_line = matches!(element.kind, Kind::Line | Kind::Probe);
        return is_line.then(|| Key { at: None, way: Way::Named(label.into()) });
    };
    let source = files.pairs[pair].alignment.as_ref().map(|alignment| &alignment.versions[side]);
    let mut line = element.line;
    // V8 and Go credit blank lines and comments with the count of their block.
    if source.is_some_and(|source| source.place(line).is_some() && !source.has_code(line)) {
        return None;
    }
    let way = match element.kind {
        Kind::Line if line > 0 => Way::Line,
        Kind::Line | Kind::Probe => Way::Named(label.into()),
        Kind::Function => Way::Entry,
        Kind::Branch if element.is_share_of_branches() => return None,
        Kind::Branch if label == "entry" => Way::Entry,
        Kind::Branch => match label.strip_prefix("to ").map(|target| target.parse::<u32>().ok()) {
            Some(mut target) => {
                if let Some(source) = source {
                    (line, target) = decision(source, line, target)?;
                }
                Way::Arc(target.map(|target| files.shared_place(side, pair, target)))
            }
            // Coverage tools write a block and a branch, with a dot between.
            None if label.contains('.') => Way::Nth(0),
            None => Way::Outcome(label.into()),
        },
        _ => return None,
    };
    Some(Key { at: Some((pair, files.place(side, pair, line))), way })
}

/// coverage.py lists every step from one line to the next. This keeps those that leave a predicate,
/// from the start of its statement to the start of another.
fn decision(source: &change::Version, from: u32, to: Option<u32>) -> Option<(u32, Option<u32>)> {
    let statement = source.statement(from);
    let decides = ["if", "elif", "while", "for", "case", "except"]
        .contains(&source.first_word(statement.start));
    let leaves = !to.is_some_and(|to| statement.contains(&to));
    (decides && leaves).then(|| (statement.start, to.map(|to| source.statement(to).start)))
}

/// Puts the numbered branches of each place in the order of their lines and numbers.
fn number_branches(data: &Dataset, keys: &mut [Option<Key>]) {
    let mut branches = Vec::new();
    for (element, key) in data.elements.iter().zip(keys) {
        if let Some(Key { at, way: Way::Nth(nth) }) = key {
            let numbers = element.label.split(|c: char| !c.is_ascii_digit());
            let numbers: Vec<u64> = numbers.filter_map(|number| number.parse().ok()).collect();
            branches.push(((*at, element.line, numbers, &element.label), nth));
        }
    }
    branches.sort_unstable();
    for place in branches.chunk_by_mut(|a, b| a.0.0 == b.0.0) {
        for (position, (_, nth)) in place.iter_mut().enumerate() {
            **nth = position;
        }
    }
}

/// Takes the keys from the branches that an edit added to a line or removed from it, which have
/// nothing to differ from, and from arcs that no source shows to be decisions and that never vary.
fn drop_incomparable(keys: &mut Both<Vec<Option<Key>>>, files: &Files) {
    let mut ways: BTreeMap<(usize, Place), Both<BTreeSet<Way>>> = BTreeMap::new();
    for side in SIDES {
        for key in
            keys[side].iter().flatten().filter(|key| matches!(key.way, Way::Nth(_) | Way::Arc(_)))
        {
            key.at
                .into_iter()
                .for_each(|at| _ = ways.entry(at).or_default()[side].insert(key.way.clone()));
        }
    }
    for slot in keys.iter_mut().flatten() {
        slot.take_if(|key| {
            let Some(((pair, place), ways)) = key.at.and_then(|at| Some((at, ways.get(&at)?)))
            else {
                return false;
            };
            match key.way {
                Way::Nth(_) => {
                    files.is_edited(pair, place) && ways.iter().any(|ways| !ways.contains(&key.way))
                }
                Way::Arc(_) => {
                    files.pairs[pair].alignment.is_none() && ways[0].union(&ways[1]).count() < 2
                }
                _ => false,
            }
        });
    }
}
