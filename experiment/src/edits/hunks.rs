//! Cuts a change into hunks, and makes the program that has only some of them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use crosstab_analysis::experiments::Edit;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::lab::Variant;

/// A file at the base and now. It may be absent from either.
pub(super) struct Versions {
    pub path: String,
    pub sides: [Option<Vec<u8>>; 2],
}

impl Versions {
    fn lines(&self, side: usize) -> Vec<&[u8]> {
        let bytes = self.sides[side].as_deref().unwrap_or_default();
        bytes.split_inclusive(|&byte| byte == b'\n').collect()
    }

    /// Whether it can only be taken or left as a whole: it is new, gone, or no text.
    fn is_whole(&self) -> bool {
        self.sides.iter().any(|side| side.as_ref().is_none_or(|bytes| bytes.contains(&0)))
    }
}

struct Hunk {
    file: usize,
    /// Its lines at the base and now, from 0.
    lines: [Range<usize>; 2],
}

pub(super) struct Change {
    files: Vec<Versions>,
    hunks: Vec<Hunk>,
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let words = text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    words.filter(|word| word.first().is_some_and(|first| !first.is_ascii_digit()))
}

impl Change {
    pub(super) fn new(mut files: Vec<Versions>) -> Self {
        files.retain(|file| file.sides[0] != file.sides[1]);
        let mut hunks: Vec<Hunk> = Vec::new();
        for (at, file) in files.iter().enumerate() {
            let [old, new] = [0, 1].map(|side| file.lines(side));
            if file.is_whole() {
                hunks.push(Hunk { file: at, lines: [0..old.len(), 0..new.len()] });
                continue;
            }
            let steps = capture_diff_slices(Algorithm::Patience, &old, &new);
            // An insertion's place on the old side is not to be relied on, so the lines are counted.
            let mut next = [0, 0];
            for step in steps {
                let from = next;
                next = [from[0] + step.old_range().len(), from[1] + step.new_range().len()];
                let ends_here = |last: &&mut Hunk| {
                    last.file == at && last.lines.each_ref().map(|lines| lines.end) == from
                };
                match hunks.last_mut().filter(ends_here) {
                    _ if step.tag() == DiffTag::Equal => {}
                    Some(last) => [last.lines[0].end, last.lines[1].end] = next,
                    None => hunks.push(Hunk { file: at, lines: [0, 1].map(|s| from[s]..next[s]) }),
                }
            }
        }
        Self { files, hunks }
    }

    pub(super) fn len(&self) -> usize {
        self.hunks.len()
    }

    /// The program that has these hunks, and is otherwise as at the base.
    pub(super) fn with(&self, kept: &BTreeSet<usize>) -> Variant {
        let content = |(at, file): (usize, &Versions)| {
            let own = self.hunks.iter().enumerate().filter(|(_, hunk)| hunk.file == at);
            let undone = Vec::from_iter(own.filter(|(index, _)| !kept.contains(index)));
            if undone.is_empty() || file.is_whole() {
                return (file.path.clone(), file.sides[usize::from(undone.is_empty())].clone());
            }
            let [old, mut lines] = [0, 1].map(|side| file.lines(side));
            for (_, Hunk { lines: [before, now], .. }) in undone.into_iter().rev() {
                lines.splice(now.clone(), old[before.clone()].iter().copied());
            }
            (file.path.clone(), Some(lines.concat()))
        };
        self.files.iter().enumerate().map(content).collect()
    }

    /// Whether a line of the program that has the `kept` hunks stands for the line `now` of the
    /// project. A message may give more of the `path` than the project's name for it, or less.
    pub(super) fn is_same_place(
        &self,
        kept: &BTreeSet<usize>,
        path: &str,
        line: u32,
        now: u32,
    ) -> bool {
        let is_meant = |file: &Versions| {
            let own = Path::new(file.path.trim_start_matches("../"));
            Path::new(path).ends_with(own) || own.ends_with(path)
        };
        let files = Vec::from_iter((0..self.files.len()).filter(|&at| is_meant(&self.files[at])));
        let [line, now] = [line, now].map(|line| (line as usize).saturating_sub(1));
        // A bare name may also be that of a file which has not changed.
        line == now && (files.is_empty() || !path.contains('/'))
            || files.into_iter().any(|file| self.lines_now(kept, file, line).contains(&now))
    }

    /// The lines of a file, from 0, that are now in the place of one line of its variant.
    fn lines_now(&self, kept: &BTreeSet<usize>, file: usize, mut line: usize) -> Range<usize> {
        let hunks = self.hunks.iter().enumerate();
        for (_, hunk) in hunks.filter(|(at, hunk)| hunk.file == file && !kept.contains(at)) {
            let [before, now] = &hunk.lines;
            match line.checked_sub(now.start) {
                None => break,
                Some(offset) if offset < before.len() => return now.clone(),
                Some(_) => line = line - before.len() + now.len(),
            }
        }
        line..line + 1
    }

    pub(super) fn edits(&self) -> Vec<Edit> {
        let lines =
            Vec::from_iter(self.files.iter().map(|file| [0, 1].map(|side| file.lines(side))));
        let edit = |hunk: &Hunk| {
            let file = &self.files[hunk.file];
            let [removed, added] = [0, 1].map(|side| match &file.sides[side] {
                Some(bytes) if bytes.contains(&0) => vec![format!("({} bytes)", bytes.len())],
                _ => {
                    let lines = lines[hunk.file][side][hunk.lines[side].clone()].iter();
                    let texts = lines.map(|line| String::from_utf8_lossy(line));
                    texts.map(|text| text.trim_end_matches(['\r', '\n']).to_owned()).collect()
                }
            });
            Edit { file: file.path.clone(), line: hunk.lines[1].start as u32 + 1, removed, added }
        };
        self.hunks.iter().map(edit).collect()
    }

    /// For each hunk, the first of those that it may not build without: they share a name that the
    /// change brings in or does away with.
    pub(super) fn clusters(&self) -> Vec<usize> {
        let mut cluster: Vec<usize> = (0..self.len()).collect();
        for side in [0, 1] {
            let others = self.files.iter().filter_map(|file| file.sides[1 - side].as_deref());
            let known: HashSet<&[u8]> = others.flat_map(words).collect();
            let lines = Vec::from_iter(self.files.iter().map(|file| file.lines(side)));
            let mut first_with = HashMap::new();
            for (at, hunk) in self.hunks.iter().enumerate() {
                let own = lines[hunk.file][hunk.lines[side].clone()].iter().flat_map(|l| words(l));
                for word in own.filter(|word| !known.contains(word)) {
                    let (ours, theirs) =
                        (cluster[at], cluster[*first_with.entry(word).or_insert(at)]);
                    if ours != theirs {
                        let later = cluster.iter_mut().filter(|of| **of == ours.max(theirs));
                        later.for_each(|of| *of = ours.min(theirs));
                    }
                }
            }
        }
        cluster
    }

    /// Puts the hunks in falling order of suspicion, with each cluster's together.
    pub(super) fn order(&self, suspicion: &[f64]) -> Vec<usize> {
        let (clusters, mut most) = (self.clusters(), BTreeMap::<usize, f64>::new());
        for (&cluster, &own) in clusters.iter().zip(suspicion) {
            most.entry(cluster).and_modify(|most| *most = most.max(own)).or_insert(own);
        }
        let mut order: Vec<usize> = (0..self.len()).collect();
        order.sort_by(|&a, &b| {
            let by_cluster = most[&clusters[b]].total_cmp(&most[&clusters[a]]);
            by_cluster
                .then(clusters[a].cmp(&clusters[b]))
                .then(suspicion[b].total_cmp(&suspicion[a]))
        });
        order
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn change(old: Option<&str>, new: Option<&str>) -> Change {
        Change::new(vec![Versions {
            path: "a".into(),
            sides: [old, new].map(|it| it.map(Vec::from)),
        }])
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]
        #[test]
        fn no_hunk_gives_the_base_and_all_the_present(
            old in proptest::option::of("([abc\0]?\r?\n){0,12}a?"),
            new in proptest::option::of("([abc]?\r?\n){0,12}a?"),
        ) {
            prop_assume!(old != new);
            let change = change(old.as_deref(), new.as_deref());
            prop_assert_eq!(&change.with(&BTreeSet::new())["a"], &old.map(Vec::from));
            prop_assert_eq!(&change.with(&(0..change.len()).collect())["a"], &new.map(Vec::from));
        }
    }

    #[test]
    fn a_variant_s_lines_are_found_in_the_project() {
        let change = change(Some("a\nb\nc\nd\n"), Some("new\nnew\na\nB\nB\nc\nd\n"));
        let now = |kept: &[usize], line| {
            let kept = kept.iter().copied().collect();
            Vec::from_iter((1..=7).filter(|&now| change.is_same_place(&kept, "/p/a", line, now)))
        };
        assert_eq!([now(&[], 1), now(&[], 2), now(&[], 4)], [vec![3], vec![4, 5], vec![7]]);
        assert_eq!([now(&[0], 5), now(&[1], 4), now(&[0, 1], 4)], [[6], [6], [4]]);
    }

    #[test]
    fn hunks_that_share_a_new_name_go_together() {
        let change = change(Some("a\n.\nb\n,\nc\n"), Some("def twice\na\n.\nb b\n,\ntwice(c)\n"));
        assert_eq!(change.clusters(), [0, 1, 0]);
        assert_eq!(change.order(&[0.0, 0.4, 0.6]), [2, 0, 1]);
        assert_eq!(change.with(&[1].into())["a"], Some("a\n.\nb b\n,\nc\n".into()));
        let (removed, added) = (vec!["b".into()], vec!["b b".into()]);
        assert_eq!(change.edits()[1], Edit { file: "a".into(), line: 4, removed, added });
    }
}
