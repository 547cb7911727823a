//! A ranking as a user interface needs it: by file, by function, and against the tests.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Located;
use crate::model::{Id, Kind, Verdict};

/// One file's text and suspects.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FileView {
    /// The path, as suspects give it.
    pub path: String,
    /// The source, if it is at hand.
    pub text: Option<String>,
    /// The lines that have a ranked element, in order.
    pub lines: Vec<LineHeat>,
}

/// A line, by the highest of the elements that start on it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LineHeat {
    /// Its number.
    pub line: u32,
    /// Failing tests that ran it.
    pub ef: u32,
    /// Passing tests that ran it.
    pub ep: u32,
    /// Its rank.
    pub rank: u32,
    /// Its position.
    pub position: usize,
    /// A shade for display: 1 at the top, falling with the logarithm of the rank, and 0 if no
    /// failing test ran it.
    pub heat: f64,
}

/// A file or a function, by the highest of its elements.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Area {
    /// The path or the function's name. It is empty for what lies in none.
    pub name: String,
    /// How many ranked elements it holds.
    pub elements: usize,
    /// The highest of them.
    pub top: LineHeat,
    /// A file's functions.
    pub parts: Vec<Area>,
}

/// Some suspects against the tests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Matrix {
    /// The suspects' names.
    pub columns: Vec<String>,
    /// Failing tests first, then the passing ones that ran most of the suspects.
    pub rows: Vec<MatrixRow>,
    /// How many more tests there are.
    pub omitted: usize,
}

/// One test of a [`Matrix`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MatrixRow {
    /// Its name.
    pub test: String,
    /// Its verdict, as corrected.
    pub verdict: Verdict,
    /// For each column, whether it ran that suspect.
    pub ran: Vec<bool>,
}

impl Located {
    /// The file that suspects give this path for.
    pub fn file(&self, path: &str) -> Option<FileView> {
        let selection = &self.selection;
        let (id, file) = (0..).zip(&selection.data.files).find(|(_, file)| file.shown() == path)?;
        let heat = self.heat();
        let mut lines: Vec<LineHeat> = (0..selection.len())
            .filter(|&unit| selection.element(unit).file == id)
            .map(heat)
            .collect();
        lines.sort_by_key(|line| (line.line, line.position));
        lines.dedup_by_key(|line| line.line);
        Some(FileView { path: path.into(), text: file.text.as_deref().map(String::from), lines })
    }

    /// Every file that has a ranked element, with its functions, the most suspicious first.
    pub fn overview(&self) -> Vec<Area> {
        let (selection, heat) = (&self.selection, self.heat());
        let mut files: Vec<Area> = Vec::new();
        let mut known: BTreeMap<(Id, Option<Id>), usize> = BTreeMap::new();
        // The first unit that an area meets is its highest.
        for unit in self.ranking.order.iter().map(|&unit| unit as usize) {
            let element = selection.element(unit);
            let mut enter = |areas: &mut Vec<Area>, key, name: Option<&str>| {
                let at = *known.entry(key).or_insert_with(|| {
                    areas.push(Area {
                        name: name.unwrap_or_default().into(),
                        elements: 0,
                        top: heat(unit),
                        parts: Vec::new(),
                    });
                    areas.len() - 1
                });
                areas[at].elements += 1;
                at
            };
            let file = enter(
                &mut files,
                (element.file, None),
                selection.data.file_of(element).map(|file| file.shown()),
            );
            let function = if element.kind == Kind::Function {
                selection.units.ids[unit]
            } else {
                element.function
            };
            enter(
                &mut files[file].parts,
                (element.file, Some(function)),
                selection.data.function_name(element),
            );
        }
        files
    }

    /// The suspects at these positions against at most `most_tests` tests.
    pub fn matrix(&self, positions: &[usize], most_tests: usize) -> Matrix {
        let selection = &self.selection;
        let units: Vec<usize> = positions
            .iter()
            .filter(|&&position| position < selection.len())
            .map(|&position| self.unit(position))
            .collect();
        let tests = [&selection.failing[..], &selection.passing].concat();
        let mut ran = vec![vec![false; units.len()]; selection.data.tests.len()];
        for (column, &unit) in units.iter().enumerate() {
            selection.that_ran(&tests, unit).for_each(|test| ran[test][column] = true);
        }
        let mut shown = tests;
        shown.sort_by_cached_key(|&test| {
            let hits = ran[test].iter().filter(|&&ran| ran).count();
            (
                std::cmp::Reverse((selection.verdicts[test], hits, &ran[test])),
                &selection.data.tests[test].name,
            )
        });
        shown.truncate(most_tests);
        let row = |&test: &usize| MatrixRow {
            test: selection.data.row_name(test),
            verdict: selection.verdicts[test],
            ran: ran[test].clone(),
        };
        Matrix {
            columns: units.iter().map(|&unit| selection.name(unit)).collect(),
            rows: shown.iter().map(row).collect(),
            omitted: selection.failed as usize + selection.passed as usize - shown.len(),
        }
    }

    /// The [shade](LineHeat::heat) of the element at each position that is in the ranking.
    pub fn heats(&self, positions: &[usize]) -> Vec<f64> {
        let (heat, ranked) =
            (self.heat(), positions.iter().filter(|&&at| at < self.selection.len()));
        ranked.map(|&position| heat(self.unit(position)).heat).collect()
    }

    fn heat(&self) -> impl Fn(usize) -> LineHeat {
        let selection = &self.selection;
        let lowest = (0..selection.len())
            .filter(|&unit| self.is_suspect(unit))
            .map(|unit| self.ranking.ranks[unit])
            .max();
        let scale = f64::from(lowest.unwrap_or(1) + 1).ln();
        move |unit| {
            let (counts, rank) = (selection.counts[unit], self.ranking.ranks[unit]);
            let heat = if self.is_suspect(unit) { 1.0 - f64::from(rank).ln() / scale } else { 0.0 };
            LineHeat {
                line: selection.element(unit).line,
                ef: counts.ef,
                ep: counts.ep,
                rank,
                position: self.position(unit),
                heat,
            }
        }
    }
}
