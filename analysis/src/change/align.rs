//! Lines up two versions of a source file by a diff of their code.
//!
//! Each line gets a *place*, a number that it shares with its counterpart in the other version:
//! the same line moved, its edited replacement, or the same statement wrapped another way.

use std::ops::Range;

use foldhash::HashSet;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::touched::{Deletion, FileChange};
use crate::lang::code::{self, Line, needs_space};

/// The most pairs of lines that are weighed in one hunk. Beyond it, lines pair off in order.
const MOST_PAIRS: usize = 40_000;

/// One of the two versions. Its methods count lines from 1.
#[derive(Debug)]
pub(crate) struct Version {
    lines: Vec<Line>,
    places: Vec<usize>,
    changed: Vec<bool>,
}

impl Version {
    fn new(path: &str, text: &str) -> Self {
        let lines = code::lines(path, text);
        Self { places: vec![0; lines.len()], changed: vec![false; lines.len()], lines }
    }

    /// The indexes of the lines that hold code.
    fn with_code(&self) -> Vec<usize> {
        (0..self.lines.len()).filter(|&at| !self.lines[at].code.is_empty()).collect()
    }

    fn codes(&self, indexes: &[usize]) -> Vec<&str> {
        indexes.iter().map(|&at| self.lines[at].code.as_str()).collect()
    }

    fn index(&self, line: u32) -> Option<usize> {
        (line as usize).checked_sub(1).filter(|&at| at < self.lines.len())
    }

    /// The line's place, or `None` if the file has no such line.
    pub(crate) fn place(&self, line: u32) -> Option<usize> {
        self.index(line).map(|at| self.places[at])
    }

    pub(crate) fn has_code(&self, line: u32) -> bool {
        self.index(line).is_some_and(|at| !self.lines[at].code.is_empty())
    }

    /// Whether the line's own code was edited, added or removed.
    pub(crate) fn is_changed(&self, line: u32) -> bool {
        self.index(line).is_some_and(|at| self.changed[at])
    }

    /// Whether the line takes effect before any test runs, as a macro does.
    pub(crate) fn is_global(&self, line: u32) -> bool {
        self.index(line).is_some_and(|at| self.lines[at].global)
    }

    /// Whether the line only opens or closes a block, as `} else {` does.
    pub(crate) fn is_structure(&self, line: u32) -> bool {
        let code = self.index(line).map_or("", |at| &self.lines[at].code);
        let mut words = code.split(|c: char| c.is_whitespace() || "{}();:".contains(c));
        words.all(|word| ["", "else", "do", "try", "finally", "end"].contains(&word))
    }

    /// The word that the line's code starts with, or nothing.
    pub(crate) fn first_word(&self, line: u32) -> &str {
        let code = self.index(line).map_or("", |at| self.lines[at].code.trim_start());
        code.trim_start_matches("async ")
            .split(|c| !crate::lang::is_word(c))
            .next()
            .unwrap_or_default()
    }

    /// All the lines of the statement that this one belongs to.
    pub(crate) fn statement(&self, line: u32) -> Range<u32> {
        let lines = self.index(line).map_or(0..0, |at| self.lines[at].statement.clone());
        lines.start as u32 + 1..lines.end as u32 + 1
    }
}

/// Neighbouring lines whose code changed, counted from 1, before and after.
pub(crate) type Hunk = [Vec<u32>; 2];

/// Two versions of one file.
#[derive(Debug)]
pub(crate) struct Alignment {
    /// Before and after.
    pub(crate) versions: [Version; 2],
    /// Every line of both versions, side by side. A place is the index of a row.
    pub(crate) rows: Vec<[Option<u32>; 2]>,
    pub(crate) hunks: Vec<Hunk>,
    /// The hunks that only removed code, each with the lines of code above and below the gap.
    gaps: Vec<(usize, [Option<u32>; 2])>,
}

impl Alignment {
    pub(crate) fn new(path: &str, before: &str, after: &str) -> Self {
        let mut versions = [Version::new(path, before), Version::new(path, after)];
        let [old, new] = versions.each_ref().map(Version::with_code);
        let codes = [versions[0].codes(&old), versions[1].codes(&new)];

        let (mut pairs, mut rewrapped, mut hunks, mut gaps) = (vec![], vec![], vec![], vec![]);
        for (equal, left, right) in runs(&codes[0], &codes[1]) {
            let (from, to) = (&old[left.clone()], &new[right.clone()]);
            let (from_code, to_code) = (&codes[0][left], &codes[1][right.clone()]);
            if equal || joined(from_code) == joined(to_code) {
                pairs.extend(from.iter().zip(to).map(|(&a, &b)| [a, b]));
                rewrapped.extend((!equal).then_some([from, to]));
                continue;
            }
            pairs.extend(
                replacements(from_code, to_code).into_iter().map(|[a, b]| [from[a], to[b]]),
            );
            hunks.push([from, to].map(|lines| lines.iter().map(|&at| at as u32 + 1).collect()));
            if to.is_empty() {
                let around = [right.start.wrapping_sub(1), right.start].map(|at| new.get(at));
                gaps.push((hunks.len() - 1, around.map(|at| at.map(|&at| at as u32 + 1))));
            }
        }

        let rows = rows(&versions, &pairs);
        for (side, version) in versions.iter_mut().enumerate() {
            for (place, row) in rows.iter().enumerate() {
                if let Some(line) = row[side] {
                    version.places[line as usize - 1] = place;
                }
            }
            for &line in hunks.iter().flat_map(|hunk: &Hunk| &hunk[side]) {
                version.changed[line as usize - 1] = true;
            }
        }
        for group in rewrapped {
            let place = versions[0].places[group[0][0]];
            for (version, lines) in versions.iter_mut().zip(group) {
                lines.iter().for_each(|&at| version.places[at] = place);
            }
        }
        let mut alignment = Self { versions, rows, hunks, gaps };
        alignment.follow_moves();
        alignment
    }

    /// Gives a block that was removed here and added there one set of places. It stays changed,
    /// because the order of statements can matter.
    fn follow_moves(&mut self) {
        let [old, new] = [0, 1].map(|side| {
            let alone = self.rows.iter().filter(|row| row[1 - side].is_none());
            let lines = alone.filter_map(|row| row[side]);
            let changed = lines.filter(|&line| self.versions[side].is_changed(line));
            changed.map(|line| line as usize - 1).collect::<Vec<_>>()
        });
        let runs = runs(&self.versions[0].codes(&old), &self.versions[1].codes(&new));
        for (_, left, right) in runs.into_iter().filter(|run| run.0 && run.1.len() > 1) {
            for (&from, &to) in old[left].iter().zip(&new[right]) {
                self.versions[0].places[from] = self.versions[1].places[to];
            }
        }
    }

    /// What the change did, in whole statements. `before` is the earlier version's text.
    pub(super) fn change(&self, before: &str) -> FileChange {
        let (texts, after) = (Vec::from_iter(before.lines()), &self.versions[1]);
        let mut change = FileChange::default();
        for &line in self.hunks.iter().flat_map(|hunk| &hunk[1]) {
            if !change.edited.contains(&line) {
                change.edited.extend(after.statement(line));
            }
        }
        for &(hunk, around) in &self.gaps {
            let [above, below] =
                around.map(|line| line.into_iter().flat_map(|it| after.statement(it)).collect());
            let text = self.hunks[hunk][0].iter().map(|&line| texts[line as usize - 1].into());
            change.deletions.push(Deletion { above, below, text: text.collect() });
        }
        change
    }
}

/// Stretches that are equal, and the whole of what lies between two of them.
fn runs(old: &[&str], new: &[&str]) -> Vec<(bool, Range<usize>, Range<usize>)> {
    let mut runs: Vec<(bool, Range<usize>, Range<usize>)> = Vec::new();
    let mut next = (0, 0);
    let mut extend = |equal: bool, end: (usize, usize)| {
        let start = std::mem::replace(&mut next, end);
        match runs.last_mut() {
            _ if start == end => {}
            Some(last) if last.0 == equal => (last.1.end, last.2.end) = end,
            _ => runs.push((equal, start.0..end.0, start.1..end.1)),
        }
    };
    for (a, b) in equal_lines(old, new) {
        extend(false, (a, b));
        extend(true, (a + 1, b + 1));
    }
    extend(false, (old.len(), new.len()));
    runs
}

/// The indexes of the lines that a diff keeps.
fn equal_lines(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    /// A diff's time grows with the length times the number of edits. In files longer than this,
    /// the lines that one version alone has, which are most edits, are set aside first.
    const LONG: usize = 2000;
    let is_long = old.len().max(new.len()) > LONG;
    let [(left, old), (right, new)] = [[old, new], [new, old]].map(|[ours, theirs]| {
        let theirs: HashSet<&str> = theirs.iter().copied().filter(|_| is_long).collect();
        let shared =
            ours.iter().copied().enumerate().filter(|(_, line)| !is_long || theirs.contains(line));
        shared.unzip::<usize, &str, Vec<_>, Vec<_>>()
    });
    let (mut equal, mut next) = (Vec::new(), (0, 0));
    for operation in capture_diff_slices(Algorithm::Patience, &old, &new) {
        let (tag, from, to) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            equal.extend((0..from.len()).map(|at| (left[next.0 + at], right[next.1 + at])));
        }
        next = (next.0 + from.len(), next.1 + to.len());
    }
    equal
}

fn joined(codes: &[&str]) -> String {
    codes.iter().fold(String::new(), |mut all, code| {
        if code.starts_with(|first| needs_space(&all, first)) {
            all.push(' ');
        }
        all + code
    })
}

/// Pairs the lines of a hunk in order, as many and as alike as can be.
fn replacements(old: &[&str], new: &[&str]) -> Vec<[usize; 2]> {
    if old.len().saturating_mul(new.len()) > MOST_PAIRS {
        return (0..old.len().min(new.len())).map(|at| [at, at]).collect();
    }
    let [old, new] = [old, new].map(|codes| codes.iter().map(|c| bigrams(c)).collect::<Vec<_>>());
    let worth = |a: usize, b: usize| 20 + likeness(&old[a], &new[b]);
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for a in (0..old.len()).rev() {
        for b in (0..new.len()).rev() {
            best[a][b] = (best[a + 1][b + 1] + worth(a, b)).max(best[a + 1][b]).max(best[a][b + 1]);
        }
    }
    let (mut pairs, mut a, mut b) = (Vec::new(), 0, 0);
    while a < old.len() && b < new.len() {
        if best[a][b] == best[a + 1][b + 1] + worth(a, b) {
            pairs.push([a, b]);
            (a, b) = (a + 1, b + 1);
        } else if best[a][b] == best[a + 1][b] {
            a += 1;
        } else {
            b += 1;
        }
    }
    pairs
}

fn bigrams(code: &str) -> Vec<&[u8]> {
    let mut all: Vec<_> = code.trim().as_bytes().windows(2).take(400).collect();
    all.sort_unstable();
    all.dedup();
    all
}

/// Dice's coefficient, from 0 to 100.
fn likeness(one: &[&[u8]], other: &[&[u8]]) -> usize {
    let shared = one.iter().filter(|pair| other.binary_search(pair).is_ok()).count();
    200 * shared / (one.len() + other.len()).max(1)
}

/// Puts each pair on a row. Of the lines between two pairs, only those with no code share rows.
fn rows(versions: &[Version; 2], pairs: &[[usize; 2]]) -> Vec<[Option<u32>; 2]> {
    let ends = versions.each_ref().map(|version| version.lines.len());
    let (mut rows, mut next) = (Vec::new(), [0, 0]);
    for &pair in pairs.iter().chain([&ends]) {
        while next != pair {
            let left = [0, 1].map(|side| next[side] < pair[side]);
            let code =
                [0, 1].map(|side| left[side] && versions[side].has_code(next[side] as u32 + 1));
            let take = match code {
                [true, _] => [true, false],
                [_, true] => [false, true],
                _ => left,
            };
            rows.push([0, 1].map(|side| take[side].then_some(next[side] as u32 + 1)));
            next = [0, 1].map(|side| next[side] + usize::from(take[side]));
        }
        if pair != ends {
            next = pair.map(|at| at + 1);
            rows.push(next.map(|line| Some(line as u32)));
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_long_file_has_a_hunk_for_each_edit() {
        let version = |edit: u32| {
            String::from_iter((1..=5000).map(|line| {
                format!("x = {}\n", if line % 50 == 7 { edit + line } else { line % 300 })
            }))
        };
        let hunks = Alignment::new("a.py", &version(10_000), &version(20_000)).hunks;
        assert_eq!(
            hunks,
            Vec::from_iter((7..5000).step_by(50).map(|line| [vec![line], vec![line]]))
        );
    }

    fn same_place(alignment: &Alignment, before: u32, after: u32) -> bool {
        alignment.versions[0].place(before) == alignment.versions[1].place(after)
    }

    #[test]
    fn comments_indentation_and_wrapping_are_no_change() {
        let before = "def f(a):\n  x = g(a, 1)\n  return x\n";
        let after =
            "# Doubles.\ndef f( a ):  # here\n\n    x = g(\n        a, 1\n    )\n    return x";
        let alignment = Alignment::new("f.py", before, after);
        assert!(alignment.hunks.is_empty());
        assert!(
            [(1, 2), (2, 4), (2, 5), (3, 7)].iter().all(|&(a, b)| same_place(&alignment, a, b))
        );
    }

    #[test]
    fn leaving_a_python_block_is_a_change() {
        let alignment = Alignment::new("f.py", "if a:\n  b()\n  c()\n", "if a:\n  b()\nc()\n");
        assert_eq!(alignment.hunks, [[vec![3], vec![3]]]);
    }

    #[test]
    fn an_edited_line_pairs_with_the_line_most_like_it() {
        let before = "a();\ntotal = price * 2;\nz();\n";
        let after = "a();\nlog(\"here\");\n/* why */\ntotal = price * 3;\nz();\n";
        let alignment = Alignment::new("f.c", before, after);
        assert_eq!(alignment.hunks, [[vec![2], vec![2, 4]]]);
        assert!(same_place(&alignment, 2, 4) && !same_place(&alignment, 2, 2));
    }

    #[test]
    fn a_moved_function_keeps_its_places() {
        let (f, g) = ("def f():\n  return 1\n", "def g():\n  x = 2\n  return x\n");
        let alignment = Alignment::new("f.py", &[f, g].concat(), &[g, f].concat());
        assert!(
            [(1, 4), (2, 5), (3, 1), (5, 3)].iter().all(|&(a, b)| same_place(&alignment, a, b))
        );
    }

    #[test]
    fn a_change_touches_its_whole_statement_and_a_removal_its_neighbours() {
        let before = "a()\nf(1,\n  2)\nb()\nc()\ngone()\n\nd()\n";
        let alignment = Alignment::new("f.py", before, "a()\nf(1,\n  3)\nb()\nc()\n\nd()\n");
        let change = alignment.change(before);
        assert_eq!(Vec::from_iter(change.touched()), [2, 3, 5, 7]);
        assert_eq!(change.deletions[0].sentence(), "A line was deleted above line 7: gone()");
    }

    proptest! {
        #![proptest_config(crate::seeded(400))]

        #[test]
        fn any_two_texts_give_each_line_one_row_in_order(
            texts in prop::array::uniform2("([ab(){}\"'`#/*\\\\é; ]{0,5}\n){0,9}"),
            path in prop::sample::select(&["a.c", "a.py", "a.js", "a.rs", "a.txt"][..]),
        ) {
            let alignment = Alignment::new(path, &texts[0], &texts[1]);
            for (side, text) in texts.iter().enumerate() {
                let lines: Vec<_> = alignment.rows.iter().filter_map(|row| row[side]).collect();
                prop_assert_eq!(lines, (1..=text.lines().count() as u32).collect::<Vec<_>>());
            }
            prop_assert!(Alignment::new(path, &texts[0], &texts[0]).hunks.is_empty());
        }
    }
}
