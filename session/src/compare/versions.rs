//! Answers for Compare: one comparison, cut into the pieces that are in sight.

use crosstab_analysis::Problem;
use crosstab_analysis::compare::{
    ChangedPlace, Comparison, KindPair, KindSummary, Location, Row, SourceLine, Status,
    TestDifference, Violation,
};
use serde::{Deserialize, Serialize};
use std::ops::Range;

use crate::memo::Memo;
use crate::syntax::{Pieces, Source};
use crate::window::{Window, contains};

/// A row of the list of tests.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Entry {
    /// A title, and the number of tests under it.
    Heading(String, usize),
    Test(TestDifference),
    /// A test that only one version ran.
    Lone(String),
}

/// What the user has selected. An empty text means the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CompareView {
    /// The name of the later version, if there are several.
    pub pair: String,
    pub search: String,
    pub test: String,
    /// An index into the ranked places.
    pub place: Option<usize>,
    pub file: String,
}

/// The selected test and place, and where they are.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct PairFocus {
    /// The names that the comparison gives its versions.
    pub names: [String; 2],
    /// How many tests have each status, the most useful to know first.
    pub statuses: Vec<(Status, usize)>,
    /// The test, and its row in the list.
    pub test: Option<(TestDifference, usize)>,
    pub next: Option<String>,
    pub previous: Option<String>,
    pub kinds: Vec<KindSummary>,
    pub ranked_by_output: bool,
    /// The files that can be shown side by side.
    pub files: Vec<String>,
    /// The file to show, and the row of it to point out.
    pub shown_row: Option<(String, usize)>,
    /// Where that row starts if the versions are stacked.
    pub stacked_row: usize,
}

/// The paper's measures.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Measures {
    pub kinds: Vec<KindSummary>,
    pub pairs: Vec<KindPair>,
    pub violations: Vec<Violation>,
    pub tests: usize,
    pub judged_by_output: usize,
    /// How many tests the change selects, if both sources are known.
    pub selected: Option<usize>,
}

/// A line and its counterpart.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LinePair {
    pub row: usize,
    pub sides: [Option<(u32, Pieces)>; 2],
    pub changed: bool,
    /// If it is a line and its edited replacement, the characters of each that differ.
    pub edit: Option<[Range<usize>; 2]>,
    pub rank: Option<u32>,
}

pub(crate) struct Versions {
    pub comparison: Comparison,
    sources: Memo<String, [Source; 2]>,
}

impl Versions {
    pub(crate) fn new(comparison: Comparison) -> Self {
        Self { comparison, sources: Memo::default() }
    }

    pub(crate) fn entries(&self, search: &str) -> Vec<Entry> {
        let Comparison { tests, only_before, only_after, .. } = &self.comparison;
        let mut entries = Vec::new();
        let mut add = |title: &str, group: Vec<Entry>| {
            entries.extend((!group.is_empty()).then(|| Entry::Heading(title.into(), group.len())));
            entries.extend(group);
        };
        for group in tests.chunk_by(|a, b| a.status == b.status) {
            let found = group.iter().filter(|test| contains(&test.name, search));
            add(group[0].status.title(), found.cloned().map(Entry::Test).collect());
        }
        for (title, names) in [("Ran only before", only_before), ("Ran only after", only_after)] {
            add(
                title,
                names
                    .iter()
                    .filter(|name| contains(name, search))
                    .cloned()
                    .map(Entry::Lone)
                    .collect(),
            );
        }
        entries
    }

    pub(crate) fn focus(&self, view: &CompareView) -> PairFocus {
        let comparison = &self.comparison;
        let tests: Vec<_> = (self.entries(&view.search).into_iter().zip(0..))
            .filter_map(
                |(entry, row)| if let Entry::Test(test) = entry { Some((test, row)) } else { None },
            )
            .collect();
        let at = tests.iter().position(|(test, _)| test.name == view.test).unwrap_or(0);
        let name = |at: usize| tests.get(at).map(|(test, _)| test.name.clone());
        let place = |index: usize| self.row_of(&comparison.places.get(index)?.location);
        let divergence = || self.row_of(tests.get(at)?.0.divergence.as_ref()?.at.as_ref()?);
        let first_change = |wanted: &dyn Fn(&str) -> bool| {
            let file = comparison.files.iter().find(|file| wanted(&file.path))?;
            let row = file.rows.iter().position(|row| row.changed || row.rank.is_some());
            Some((file.path.clone(), row.unwrap_or(0)))
        };
        let shown_row = (first_change(&|path| path == view.file))
            .or_else(|| view.place.and_then(place))
            .or_else(divergence)
            .or_else(|| place(0))
            .or_else(|| first_change(&|_| true));
        let stacked_row = shown_row.as_ref().map_or(0, |(path, row)| {
            stacked(self.rows(path)).partition_point(|(above, _)| above < row)
        });
        let groups = comparison.tests.chunk_by(|a, b| a.status == b.status);
        PairFocus {
            names: [comparison.before.clone(), comparison.after.clone()],
            statuses: groups.map(|group| (group[0].status, group.len())).collect(),
            test: tests.get(at).cloned(),
            next: name(at + 1),
            previous: at.checked_sub(1).and_then(name),
            kinds: comparison.kinds.clone(),
            ranked_by_output: comparison.ranked_by_output,
            files: comparison.files.iter().map(|file| file.path.clone()).collect(),
            shown_row,
            stacked_row,
        }
    }

    fn rows(&self, path: &str) -> &[Row] {
        let file = self.comparison.files.iter().find(|file| file.path == path);
        file.map_or(&[], |file| &file.rows)
    }

    fn row_of(&self, location: &Location) -> Option<(String, usize)> {
        let file = self.comparison.files.iter().find(|file| file.path == location.file)?;
        let number = |line: &Option<SourceLine>| line.as_ref().map(|line| line.number);
        let wanted = (location.before, location.after);
        let row =
            file.rows.iter().position(|row| (number(&row.before), number(&row.after)) == wanted);
        Some((file.path.clone(), row?))
    }

    pub(crate) fn places(&self, range: Range<usize>) -> Window<(usize, ChangedPlace)> {
        let places = &self.comparison.places;
        Window::of(places.len(), range, |index| (index, places[index].clone()))
    }

    pub(crate) fn measures(&self) -> Measures {
        let Comparison { kinds, pairs, violations, tests, selection, .. } = &self.comparison;
        Measures {
            kinds: kinds.clone(),
            pairs: pairs.clone(),
            violations: violations.clone(),
            tests: tests.len(),
            judged_by_output: self.comparison.judged_by_output,
            selected: selection.as_ref().map(|selection| selection.tests.len()),
        }
    }

    pub(crate) fn line_pairs(
        &mut self,
        path: &String,
        is_stacked: bool,
        range: Range<usize>,
    ) -> Result<Window<LinePair>, Problem> {
        let file = self.comparison.files.iter().find(|file| file.path == *path);
        let rows = file.map_or(&[][..], |file| &file.rows);
        let sides = |row: usize| [rows[row].before.as_ref(), rows[row].after.as_ref()];
        let sources = self.sources.get(path, || {
            let lines =
                |side: usize| (0..rows.len()).filter_map(move |row| Some(&*sides(row)[side]?.text));
            Ok([0, 1].map(|side| Source::new(path, lines(side))))
        })?;
        let pair = |row: usize, only: Option<usize>| LinePair {
            row,
            sides: [0, 1].map(|side| {
                let number = sides(row)[side].filter(|_| only.is_none_or(|it| it == side))?.number;
                Some((number, sources[side].line(number as usize)?))
            }),
            changed: rows[row].changed,
            edit: match sides(row) {
                [Some(old), Some(new)] if rows[row].changed => Some(edit(&old.text, &new.text)),
                _ => None,
            },
            rank: rows[row].rank,
        };
        if !is_stacked {
            return Ok(Window::of(rows.len(), range, |row| pair(row, None)));
        }
        let lines = stacked(rows);
        Ok(Window::of(lines.len(), range, |at| pair(lines[at].0, Some(lines[at].1))))
    }
}

/// The row and side of each line of a unified diff, which has an unchanged line once.
fn stacked(rows: &[Row]) -> Vec<(usize, usize)> {
    let lines = rows.iter().enumerate().flat_map(|(at, row)| {
        let shows_before = row.before.is_some() && (row.changed || row.after.is_none());
        [shows_before.then_some((at, 0)), row.after.is_some().then_some((at, 1))]
    });
    lines.flatten().collect()
}

/// What is left of two lines without the start and the end that they share.
fn edit(old: &str, new: &str) -> [Range<usize>; 2] {
    let lengths = [old, new].map(|line| line.chars().count());
    let start = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
    let end = old.chars().rev().zip(new.chars().rev()).take_while(|(a, b)| a == b).count();
    let end = end.min(lengths[0].min(lengths[1]) - start);
    lengths.map(|length| start..length - end)
}
