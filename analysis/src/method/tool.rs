//! Rankings that other tools made, which come with a case.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crosstab_core::Key;
use foldhash::HashMap;

use super::Ranking;
use crate::base::problem::{Problem, Result, count, quoted};
use crate::model::{FileIndex, ForeignRanking, Id, Place};
use crate::select::Selection;

/// What the name of another tool's ranking starts with.
pub(crate) const PREFIX: &str = "tool:";

pub(crate) fn name(ranking: &ForeignRanking) -> String {
    format!("{PREFIX}{}", ranking.name.strip_suffix(".ranking").unwrap_or(&ranking.name))
}

/// Each unit's rank in each of the case's rankings, by name.
pub(crate) fn all(
    selection: &Selection,
    warnings: &mut Vec<Problem>,
) -> Result<BTreeMap<String, Vec<u32>>> {
    let mut tools = BTreeMap::new();
    for ranking in &selection.data.rankings {
        let name = name(ranking);
        if tools.contains_key(&name) {
            let cause = format!("two rankings are both {name}");
            return Err(Problem::new(cause, "Rename one of the files."));
        }
        let ranks = ranks(ranking, &name, selection, warnings)?;
        tools.insert(name, ranks);
    }
    Ok(tools)
}

/// The ranking `tool:NAME`, given its `NAME`.
pub(super) fn rank(selection: &Selection, tool: &str) -> Result<Ranking> {
    let name = format!("{PREFIX}{tool}");
    let ranks = all(selection, &mut Vec::new())?.remove(&name).ok_or_else(|| missing(&name))?;
    Ranking::by_key(ranks.len(), |unit| Reverse(ranks[unit]))
}

pub(crate) fn missing(name: &str) -> Problem {
    let file = name.strip_prefix(PREFIX).unwrap_or(name);
    let cure = format!("Put lines of name;score in its folder, as {file}.ranking.csv.");
    Problem::new(format!("the case has no ranking {name}"), cure)
}

/// A unit has its highest score. Those that the file leaves out, or gives NaN, tie for last.
fn ranks(
    ranking: &ForeignRanking,
    name: &str,
    selection: &Selection,
    warnings: &mut Vec<Problem>,
) -> Result<Vec<u32>> {
    let (index, mut keys, mut unknown) =
        (Index::new(selection), vec![None; selection.len()], Vec::new());
    for (element, score) in &ranking.scores {
        let units = index.find(element);
        unknown.extend(units.is_empty().then_some(element));
        for unit in units {
            keys[unit] = keys[unit].max((!score.is_nan()).then(|| Key::real(*score)));
        }
    }
    let cure = format!(
        "Give a ranking of this same run, whose elements are named like {}.",
        quoted(selection.name(0))
    );
    if unknown.len() == ranking.scores.len() {
        return Err(Problem::new(format!("{name} ranks none of this case's elements"), cure));
    }
    if let Some(example) = unknown.iter().min() {
        let (many, example) = (count(unknown.len(), "name"), quoted(example));
        warnings.push(Problem::new(
            format!("{name} has {many} that the coverage lacks, such as {example}"),
            cure,
        ));
    }
    if ranking.scores.iter().any(|(_, score)| score.is_nan()) {
        warnings.push(Problem::new(
            format!("{name} has scores that are NaN, which rank last"),
            "If they mean something else, replace them.",
        ));
    }
    Ok(Ranking::by_key(keys.len(), |unit| keys[unit])?.ranks)
}

/// Finds units as [`Dataset::find`](crate::Dataset::find) does, but quickly enough for a whole ranking.
struct Index {
    by_name: HashMap<String, Vec<usize>>,
    by_place: HashMap<(Id, u32), Vec<usize>>,
    files: FileIndex,
}

impl Index {
    fn new(selection: &Selection) -> Self {
        let (by_name, by_place) = Default::default();
        let files = selection.data.file_index();
        let mut index = Self { by_name, by_place, files };
        for unit in 0..selection.len() {
            let element = selection.element(unit);
            index.by_name.entry(selection.name(unit)).or_default().push(unit);
            index.by_place.entry((element.file, element.line)).or_default().push(unit);
        }
        index
    }

    fn find(&self, name: &str) -> Vec<usize> {
        if let Some(units) = self.by_name.get(name) {
            return units.clone();
        }
        let place = Place::parse(name);
        let Some(path) = place.file() else { return Vec::new() };
        self.files
            .named(&path)
            .iter()
            .filter_map(|&file| self.by_place.get(&(file, place.line)))
            .flatten()
            .copied()
            .collect()
    }
}
