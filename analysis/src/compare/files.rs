//! Pairs each file of one version with its counterpart in the other, and aligns their sources.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::version::{Both, SIDES, Version};
use super::{ChangedPlace, Location, Row, SideBySide, SourceLine, TestDifference};
use crate::base::codes::Code;
use crate::base::input::decode;
use crate::base::path_index;
use crate::base::paths;
use crate::base::problem::{Problem, ProblemKind, Result, listed};
use crate::change::Alignment;
use crate::lang::family;
use crate::model::Id;

/// A file of one version.
#[derive(Default)]
struct Source {
    text: Option<Arc<str>>,
    /// What the coverage calls it, if it mentions it.
    ids: Vec<Id>,
}

/// A file in both versions, or in one.
pub(super) struct Pair {
    pub path: String,
    /// `None` unless each version that has the file has its source too.
    pub alignment: Option<Alignment>,
    pub exists: Both<bool>,
    texts: Both<Arc<str>>,
    /// Where each line of each text starts, worked out when a line is first asked for.
    starts: Both<OnceLock<Vec<usize>>>,
}

/// A line of either version, by a number that its counterpart shares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Place {
    /// A row of the file's alignment.
    Row(usize),
    /// A line with no source to align it by.
    Line(u32),
}

pub(super) struct Files {
    /// In order of path.
    pub pairs: Vec<Pair>,
    /// The pair of each file of each dataset.
    pair_of: Both<Vec<usize>>,
}

impl Files {
    pub(super) fn new(versions: Both<&Version>, warnings: &mut Vec<Problem>) -> Result<Self> {
        let covered = versions.iter().flat_map(|version| &version.data.files);
        let families: BTreeSet<&str> = covered.map(|file| family(&file.path)).collect();
        let mut sources = [sources(versions[0], &families)?, sources(versions[1], &families)?];
        let mut pair_of = versions.map(|version| vec![0; version.data.files.len()]);
        let (mut pairs, mut lacking) = (Vec::new(), Vec::new());
        let has_text =
            sources.each_ref().map(|all| all.values().any(|source| source.text.is_some()));

        for (path, names) in counterparts(&sources) {
            let both = SIDES.map(|side| sources[side].remove(names[side].as_ref()?));
            for (side, source) in both.iter().enumerate() {
                source
                    .iter()
                    .flat_map(|source| &source.ids)
                    .for_each(|&id| pair_of[side][id as usize] = pairs.len());
            }
            let exists = both.each_ref().map(Option::is_some);
            let is_known =
                has_text == [true; 2] && both.iter().flatten().all(|source| source.text.is_some());
            let texts =
                both.map(|source| source.and_then(|source| source.text).unwrap_or_default());
            let alignment = is_known.then(|| Alignment::new(&path, &texts[0], &texts[1]));
            lacking.extend((!is_known).then(|| path.clone()));
            pairs.push(Pair { path, alignment, exists, texts, starts: Default::default() });
        }

        for side in SIDES.into_iter().filter(|&side| !has_text[side]) {
            let code = [Code::NoSourcesBefore, Code::NoSourcesAfter][side];
            let cause = match (versions[side].sources.is_empty(), has_text[1 - side]) {
                (false, _) => "its source folder has none of the files that its coverage names",
                (true, true) => "it has no sources, so those of the other version are not used",
                (true, false) => continue,
            };
            warnings.push(Problem::coded(code, cause).in_file(&versions[side].name));
        }
        if has_text == [true; 2] && !lacking.is_empty() {
            let cause = format!(
                "one version or both lack the source of {}, taken as unchanged",
                listed(lacking)
            );
            warnings
                .push(Problem::new(cause, "If they changed, give source folders that hold them."));
        }
        warnings.extend(other_changes(versions, &families)?);
        Ok(Self { pairs, pair_of })
    }

    /// The pair that a dataset's file belongs to.
    pub(super) fn pair_of(&self, side: usize, file: Id) -> Option<usize> {
        self.pair_of[side].get(file as usize).copied()
    }

    pub(super) fn place(&self, side: usize, pair: usize, line: u32) -> Place {
        let alignment = self.pairs[pair].alignment.as_ref();
        alignment
            .and_then(|both| both.versions[side].place(line))
            .map_or(Place::Line(line), Place::Row)
    }

    /// The place of the first line of code from this one on that both versions have.
    pub(super) fn shared_place(&self, side: usize, pair: usize, line: u32) -> Place {
        let own = self.place(side, pair, line);
        let (Place::Row(row), Some(alignment)) = (own, &self.pairs[pair].alignment) else {
            return own;
        };
        let version = &alignment.versions[side];
        if !version.is_changed(line) || alignment.rows[row][side] != Some(line) {
            return own;
        }
        let mut shared =
            alignment.rows[row..].iter().filter_map(|lines| lines[1 - side].and(lines[side]));
        shared.find(|&line| version.has_code(line)).map_or(own, |line| self.place(side, pair, line))
    }

    /// Whether the place holds a line and its edited replacement.
    pub(super) fn is_edited(&self, pair: usize, place: Place) -> bool {
        let (Place::Row(row), Some(alignment)) = (place, &self.pairs[pair].alignment) else {
            return false;
        };
        SIDES.iter().all(|&side| {
            alignment.rows[row][side].is_some_and(|line| alignment.versions[side].is_changed(line))
        })
    }

    pub(super) fn location(&self, pair: usize, place: Place) -> Location {
        let Pair { path, alignment, exists, .. } = &self.pairs[pair];
        let [before, after] = match (place, alignment) {
            (Place::Row(row), Some(alignment)) => alignment.rows[row],
            (Place::Line(line), _) => exists.map(|exists| (exists && line > 0).then_some(line)),
            (Place::Row(_), None) => [None; 2],
        };
        Location { file: path.clone(), before, after }
    }

    /// A line's text without its indentation, or nothing.
    pub(super) fn text(&self, side: usize, pair: usize, line: u32) -> &str {
        let (text, starts) = (&self.pairs[pair].texts[side], &self.pairs[pair].starts[side]);
        let after_ends = || text.match_indices('\n').map(|(at, _)| at + 1);
        let starts = starts.get_or_init(|| [0].into_iter().chain(after_ends()).collect());
        let start = (line as usize).checked_sub(1).and_then(|at| starts.get(at));
        start.and_then(|&start| text[start..].lines().next()).unwrap_or_default().trim()
    }

    pub(super) fn side_by_side(
        &self,
        places: &[ChangedPlace],
        tests: &[TestDifference],
    ) -> Vec<SideBySide> {
        let mut ranks: BTreeMap<_, u32> = BTreeMap::new();
        for ChangedPlace { location, rank, .. } in places {
            ranks
                .entry((location.file.as_str(), [location.before, location.after]))
                .or_insert(*rank);
        }
        let parted = tests.iter().filter_map(|test| test.divergence.as_ref()?.at.as_ref());
        let wanted: BTreeSet<&str> =
            ranks.keys().map(|key| key.0).chain(parted.map(|at| &*at.file)).collect();

        let view = |pair: &Pair| {
            let alignment = pair.alignment.as_ref()?;
            if alignment.hunks.is_empty() && !wanted.contains(pair.path.as_str()) {
                return None;
            }
            let mut texts = pair.texts.each_ref().map(|text| text.lines());
            let row = |&lines: &Both<Option<u32>>| {
                let [before, after] = SIDES.map(|side| {
                    Some(SourceLine { number: lines[side]?, text: texts[side].next()?.into() })
                });
                let is_changed = |side: usize| {
                    lines[side].is_some_and(|line| alignment.versions[side].is_changed(line))
                };
                let rank = ranks.get(&(pair.path.as_str(), lines)).copied();
                Row { before, after, changed: is_changed(0) || is_changed(1), rank }
            };
            Some(SideBySide {
                path: pair.path.clone(),
                rows: alignment.rows.iter().map(row).collect(),
            })
        };
        self.pairs.iter().filter_map(view).collect()
    }
}

/// The files that the coverage names, and the others of the same languages, by path.
fn sources(version: &Version, families: &BTreeSet<&str>) -> Result<BTreeMap<String, Source>> {
    let mut sources: BTreeMap<String, Source> = BTreeMap::new();
    let tree = &version.sources;
    let covered: Vec<&str> = version.data.files.iter().map(|file| file.path.as_str()).collect();
    let mut found =
        path_index::pairs(&covered, &tree.keys().map(String::as_str).collect::<Vec<_>>());
    found.retain(|path, own| path_index::is_convincing(path, own));
    for (id, file) in (0..).zip(&version.data.files) {
        let name = found.get(file.path.as_str()).copied().unwrap_or(file.shown());
        let source = sources.entry(name.into()).or_default();
        source.ids.push(id);
        source.text = file.text.clone();
    }
    if !found.is_empty() {
        for (path, input) in tree.iter().filter(|(path, _)| families.contains(family(path))) {
            sources.entry(path.clone()).or_default().text = Some(decode(&input.bytes()?).into());
        }
    }
    Ok(sources)
}

/// Each file's name in either version, under its latest name.
fn counterparts(sources: &Both<BTreeMap<String, Source>>) -> Vec<(String, Both<Option<String>>)> {
    let [old, new] =
        sources.each_ref().map(|all| all.keys().map(String::as_str).collect::<Vec<_>>());
    let mut was: BTreeMap<&str, &str> = path_index::pairs(&new, &old);
    let kept: BTreeSet<&str> = was.values().copied().collect();
    let mut gone: Vec<&str> = old.into_iter().filter(|path| !kept.contains(path)).collect();
    // A file that was only renamed is known by its text.
    for path in new.iter().filter(|&path| !was.contains_key(path)).collect::<Vec<_>>() {
        let text = &sources[1][*path].text;
        if let Some(at) =
            gone.iter().position(|&old| text.is_some() && sources[0][old].text == *text)
        {
            was.insert(path, gone.remove(at));
        }
    }
    let mut all: Vec<_> =
        new.iter().map(|&path| (path, [was.get(path).copied(), Some(path)])).collect();
    all.extend(gone.into_iter().map(|path| (path, [Some(path), None])));
    all.sort_unstable();
    all.into_iter()
        .map(|(path, names)| (path.into(), names.map(|name| name.map(Into::into))))
        .collect()
}

/// Names the files that differ but are in no language of the coverage, such as data.
fn other_changes(versions: Both<&Version>, families: &BTreeSet<&str>) -> Result<Option<Problem>> {
    let [before, after] = versions.map(|version| &version.sources);
    let results: BTreeSet<&str> = (versions.iter().flat_map(|version| &version.data.inputs))
        .filter_map(|input| input.format.as_ref().map(|_| paths::file_name(&input.name)))
        .collect();
    let mut changed = Vec::new();
    for (path, old) in before.iter().filter(|(path, _)| !families.contains(family(path))) {
        // Results and compiled files differ as a matter of course.
        if let Some(new) = after.get(path).filter(|_| !results.contains(paths::file_name(path)))
            && !old.head(1024)?.contains(&0)
            && (old.size() != new.size() || old.bytes()? != new.bytes()?)
        {
            changed.push(path);
        }
    }
    Ok((!changed.is_empty()).then(|| {
        let cause = format!(
            "files in no language of the coverage differ, and select no test: {}",
            listed(changed)
        );
        Problem::new(cause, "If the program or its build reads them, run every test.")
            .of_kind(ProblemKind::Note)
    }))
}
