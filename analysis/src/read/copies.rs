//! Finds what was given twice under different names, so that its tests count once.
//!
//! Tests with names of their own are joined by them, and the coverage of one test is never a copy,
//! since two tests may run the same lines. What is left is whole runs: packs, logs and rows with no
//! names. No large file is read for this.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{InputFile, format_tag, verdicts};
use crate::base::codes::Code;
use crate::base::paths;
use crate::base::problem::{Problem, ProblemKind};
use crate::model::Test;

/// Two shards do not have this many different rows in common by chance.
pub(super) const TELLING_ROWS: usize = 3;

/// A run, or a part of one.
pub(super) struct Part<'a> {
    pub name: &'a str,
    /// A copy that was cut short has less.
    pub length: usize,
    /// Whether it holds enough to be known by that alone. If not, it must be named like its original.
    pub is_telling: bool,
}

/// For each part, a note if it repeats another. `holds` says whether the part at the first index has
/// all that the one at the second has.
pub(super) fn find(
    parts: &[Part<'_>],
    holds: impl Fn(usize, usize) -> bool,
) -> Vec<Option<Problem>> {
    let names = Vec::from_iter(parts.iter().map(|part| paths::without_copy_marks(part.name)));
    let mut order = Vec::from_iter(0..parts.len());
    order.sort_by_key(|&at| (Reverse(parts[at].length), parts[at].name.len(), parts[at].name));
    let (mut kept, mut notes) = (Vec::<usize>::new(), vec![None; parts.len()]);
    for at in order {
        let is_original = |&&other: &&usize| {
            let is_alike = parts[at].length == parts[other].length
                && paths::same_file(&names[at], &names[other]);
            (parts[at].is_telling || is_alike) && holds(other, at)
        };
        match kept.iter().find(is_original) {
            Some(&other) => notes[at] = Some(note(parts[at].name, parts[other].name)),
            None => kept.push(at),
        }
    }
    notes
}

fn note(copy: &str, original: &str) -> Problem {
    let cause = format!("its tests are all in {original} too, and count once");
    Problem::coded(Code::Repeated, cause).in_file(copy).of_kind(ProblemKind::Note)
}

/// Passes over a pack that equals another, and results that equal those whose name they have.
pub(super) fn pass_over_files(found: &mut [InputFile]) -> Vec<Problem> {
    let mut alike: HashMap<(u64, String), Vec<usize>> = HashMap::default();
    for (at, file) in found.iter().enumerate().filter(|(_, file)| file.run.is_none()) {
        let name = match file.format {
            Some(format) if format.name == format_tag::PACK.name => String::new(),
            _ if verdicts::FORMATS.iter().any(|format| file.is(format)) => {
                paths::without_copy_marks(file.input.name())
            }
            _ => continue,
        };
        alike.entry((file.input.size(), name)).or_default().push(at);
    }
    let mut notes = Vec::new();
    for group in alike.into_values().filter(|group| group.len() > 1) {
        let input = |at: usize| &found[group[at]].input;
        let part = |at| Part { name: input(at).name(), length: 0, is_telling: true };
        let parts = Vec::from_iter((0..group.len()).map(part));
        let copies = find(&parts, |a, b| input(a).has_same_content(input(b)));
        for (at, note) in group.into_iter().zip(copies).filter(|(_, note)| note.is_some()) {
            found[at].format = None;
            notes.extend(note);
        }
    }
    notes
}

/// Takes out the shards whose rows have no names, and are the first rows of another.
pub(super) fn take_out_rows(shards: &mut Vec<(String, Vec<Test>)>) -> Vec<Problem> {
    if shards.len() < 2 {
        return Vec::new();
    }
    let is_same = |a: &Test, b: &Test| a.verdict == b.verdict && a.hits.ids().eq(b.hits.ids());
    let is_unnamed = |tests: &[Test]| !tests.is_empty() && tests.iter().all(|test| test.unnamed);
    let unnamed = Vec::from_iter(shards.extract_if(.., |(_, tests)| is_unnamed(tests)));
    let parts = unnamed.iter().map(|(name, tests)| {
        let mut different: Vec<&Test> = Vec::new();
        let is_telling = tests.iter().any(|test| {
            different.extend(different.iter().all(|old| !is_same(old, test)).then_some(test));
            different.len() == TELLING_ROWS
        });
        Part { name, length: tests.len(), is_telling }
    });
    let notes = find(&Vec::from_iter(parts), |whole, part| {
        unnamed[whole].1.iter().zip(&unnamed[part].1).all(|(a, b)| is_same(a, b))
    });
    let kept = unnamed.into_iter().zip(&notes).filter(|(_, note)| note.is_none());
    shards.extend(kept.map(|(shard, _)| shard));
    notes.into_iter().flatten().collect()
}
