//! The dataset and its accessors. It is made in `read`, and `operations.rs` adds to it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::values::Recording;
use super::{
    Corrections, Element, Experiments, File, ForeignRanking, Id, InputNote, Kind, LoopedCase, NONE,
    OwnedTally, Place, Test, TestInfo, Verdict,
};
use crate::base::input::Input;
use crate::base::path_index::PathIndex;
use crate::base::paths;
use crate::base::problem::{Problem, Result};
use crate::change::Deletion;

/// One run of a test suite: each test's verdict and what it ran.
///
/// Its tables are in no particular order, so whatever depends on order must sort by name.
#[derive(Clone, Debug, Default)]
pub struct Dataset {
    pub(crate) files: Vec<File>,
    pub(crate) elements: Vec<Element>,
    pub(crate) tests: Vec<Test>,
    pub(crate) tally: Option<OwnedTally>,
    /// Whether hits say how often an element ran, and not only that it did.
    pub(crate) counted: bool,
    /// Each known fault's elements, by names that [`Dataset::find`] takes.
    pub(crate) faults: Vec<Vec<String>>,
    /// By path, the failing tests' own files where the coverage does not measure them.
    pub(crate) test_sources: BTreeMap<String, Arc<str>>,
    /// By path, the lines that had been changed when the tests ran.
    pub(crate) changed: BTreeMap<String, BTreeSet<u32>>,
    /// The deletions, each with its path. Their neighbours are among the `changed` lines only for them.
    pub(crate) deletions: BTreeSet<(String, Deletion)>,
    pub(crate) experiments: Experiments,
    pub(crate) tags: BTreeMap<String, String>,
    pub(crate) rankings: Vec<ForeignRanking>,
    /// The builds of firmware whose ELF would give its probes their lines.
    pub(crate) unplaced: BTreeSet<crosstab_core::rig::Origin>,
    pub(crate) inputs: Vec<InputNote>,
    pub(crate) passed_over: Vec<Input>,
    pub(crate) warnings: Vec<Problem>,
}

impl Dataset {
    /// Which files were read as what, and which were passed over.
    pub fn inputs(&self) -> &[InputNote] {
        &self.inputs
    }

    /// What reading found that could mislead.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    /// The faults that the input marks, each as the names of its elements.
    pub fn known_faults(&self) -> &[Vec<String>] {
        &self.faults
    }

    /// Adds a warning that reports and packs will carry.
    pub fn warn(&mut self, warning: Problem) {
        self.warnings.push(warning);
    }

    /// The tests whose rows are kept.
    pub fn tests(&self) -> impl ExactSizeIterator<Item = TestInfo> {
        self.tests.iter().map(|test| TestInfo::of(test, test.verdict))
    }

    /// The kinds of element that can be ranked, the finest first.
    pub fn kinds(&self) -> Vec<Kind> {
        let has = |&kind: &Kind| self.elements.iter().any(|element| element.kind == kind);
        // A tally cannot be summed by function or file: it does not say which tests ran two lines.
        let possible = |kind: &Kind| self.tally.is_none() || !kind.is_group();
        Kind::ALL.into_iter().filter(possible).filter(has).collect()
    }

    /// Changes the verdicts for good, as for a pack.
    ///
    /// # Errors
    /// If a pattern fits no test.
    pub fn correct(&mut self, corrections: &Corrections) -> Result<()> {
        let verdicts = corrections.apply(&self.tests)?;
        self.tests.iter_mut().zip(verdicts).for_each(|(test, verdict)| test.verdict = verdict);
        Ok(())
    }

    /// The verdicts that these corrections would change, by the tests' names.
    #[doc(hidden)]
    pub fn corrected(&self, corrections: &Corrections) -> Result<BTreeMap<String, Verdict>> {
        let verdicts = self.tests.iter().zip(corrections.apply(&self.tests)?);
        let changed = verdicts.filter(|(test, verdict)| test.verdict != *verdict);
        Ok(changed.map(|(test, verdict)| (test.name.clone(), verdict)).collect())
    }

    /// Whether any file has its text.
    pub fn has_sources(&self) -> bool {
        self.files.iter().any(|file| file.text.is_some())
    }

    /// Records by path the order in which a test ran its lines.
    #[doc(hidden)]
    pub fn set_visits(&mut self, test: &str, visits: BTreeMap<String, Vec<super::Visit>>) {
        if let Some(test) = self.tests.iter_mut().find(|found| found.name == test) {
            test.visits = visits;
        }
    }

    /// Gives a test these recordings, in the place of any earlier ones of the same functions.
    #[doc(hidden)]
    pub fn add_recordings(&mut self, test: &str, new: Vec<Recording>) {
        let Some(test) = self.tests.iter_mut().find(|found| found.name == test) else { return };
        let place = |it: &Recording| (it.file.clone(), it.first, it.function.clone());
        test.recordings.retain(|old| new.iter().all(|it| place(it) != place(old)));
        test.recordings.extend(new);
        test.recordings.sort_by_key(place);
    }

    /// Every recording, with its test's name and verdict.
    #[doc(hidden)]
    pub fn recordings(&self) -> impl Iterator<Item = (&str, Verdict, &Recording)> {
        let tests = self.tests.iter();
        tests.flat_map(|test| test.recordings.iter().map(|it| (&*test.name, test.verdict, it)))
    }

    /// What running the tests on variants of the program showed.
    #[doc(hidden)]
    pub fn experiments(&self) -> &Experiments {
        &self.experiments
    }

    /// Records experiments in the place of any earlier ones.
    #[doc(hidden)]
    pub fn set_experiments(&mut self, experiments: Experiments) {
        self.experiments = Experiments::default();
        self.experiments.absorb(experiments);
    }

    /// The failing and the passing tests that a mutant of this statement could affect.
    #[doc(hidden)]
    pub fn tests_reaching(&self, file: &str, statement: &RangeInclusive<u32>) -> [Vec<&str>; 2] {
        let lines = self.lines_reaching(file, statement);
        [Verdict::Failed, Verdict::Passed].map(|verdict| {
            let tests = self.tests.iter().filter(|test| test.verdict == verdict);
            let tests = tests.filter(|test| lines.iter().any(|&id| test.hits.contains(id)));
            tests.map(|test| &*test.name).collect()
        })
    }

    /// The lines whose running brings a statement into play: its own, or if no test runs those, as
    /// none runs a constant's, all that its file has.
    pub(crate) fn lines_reaching(&self, file: &str, statement: &RangeInclusive<u32>) -> Vec<Id> {
        let file = self.file_shown_as(file);
        let is_line = |(_, e): &(Id, &Element)| e.kind == Kind::Line && Some(e.file) == file;
        let all = (0..).zip(&self.elements).filter(is_line);
        let own = all.clone().filter(|(_, element)| statement.contains(&element.line));
        let own: Vec<Id> = own.map(|(id, _)| id).collect();
        let is_run = self.tests.iter().any(|test| own.iter().any(|&id| test.hits.contains(id)));
        if is_run { own } else { all.map(|(id, _)| id).collect() }
    }

    pub(crate) fn file_shown_as(&self, path: &str) -> Option<Id> {
        (0..).zip(&self.files).find(|(_, file)| file.shown() == path).map(|(id, _)| id)
    }

    /// Whether some tests are only counted, with no row of their own.
    #[doc(hidden)]
    pub fn is_tally(&self) -> bool {
        self.tally.is_some()
    }

    /// Whether it has probes that the firmware's ELF would give lines.
    #[doc(hidden)]
    pub fn awaits_elf(&self) -> bool {
        self.unplaced.len() == 1
    }

    /// Whether it has a change recorded.
    #[doc(hidden)]
    pub fn has_change(&self) -> bool {
        !self.changed.is_empty()
    }

    /// The looped case that a row of a selection is, if it is one.
    pub(crate) fn case(&self, row: usize) -> Option<&LoopedCase> {
        self.tests[row].case_of.map(|(test, case)| &self.tests[test].cases[case])
    }

    /// The name of a row's test, and its round if it is a looped case.
    pub(crate) fn row_name(&self, row: usize) -> String {
        match (&self.tests[row].name, self.case(row)) {
            (test, Some(case)) => format!("{test} ({})", case.round_and_variables().0),
            (test, None) => test.clone(),
        }
    }

    pub(crate) fn element(&self, id: Id) -> &Element {
        &self.elements[id as usize]
    }

    pub(crate) fn file_of(&self, element: &Element) -> Option<&File> {
        self.files.get(element.file as usize)
    }

    /// An element's name in the input, else its place.
    pub(crate) fn name(&self, id: Id) -> String {
        let element = self.element(id);
        let Element { kind, line, label, .. } = element;
        let file = self.file_of(element).filter(|_| !element.verbatim || label.is_empty());
        match (file.map(|file| if element.verbatim { &file.path } else { file.shown() }), kind) {
            (None, _) => label.to_string(),
            (Some(file), Kind::File) => file.into(),
            (Some(file), Kind::Line) => format!("{file}:{line}"),
            (Some(file), Kind::Function) => format!("{file}:{line} {label}"),
            (Some(file), _) => format!("{file}:{line} {kind} {label}"),
        }
    }

    /// The name of the function that is, or holds, the element.
    pub(crate) fn function_name<'a>(&'a self, element: &'a Element) -> Option<&'a str> {
        let own = Some(element).filter(|element| element.kind == Kind::Function);
        own.or_else(|| self.elements.get(element.function as usize))
            .map(|function| &*function.label)
    }

    /// Sorts elements by file, line and name, which the order of inputs cannot change.
    pub(crate) fn sort_by_source(&self, ids: &mut [Id]) {
        let mut by_path: Vec<usize> = (0..self.files.len()).collect();
        by_path.sort_unstable_by_key(|&file| &self.files[file].path);
        let mut order = vec![0; by_path.len()];
        for (position, file) in (0u32..).zip(by_path) {
            order[file] = position;
        }
        // Inputs list their elements in long sorted runs, which a stable sort exploits.
        ids.sort_by_key(|&id| {
            let Element { file, line, kind, label, .. } = self.element(id);
            let file = order.get(*file as usize).copied().unwrap_or(NONE);
            // The shorter name first puts s2 before s10.
            (file, *line, *kind, label.len(), label)
        });
    }

    /// The elements with this name. If there are none, those at the `file:line` that it gives.
    /// The file may have more leading folders than the coverage has, or fewer.
    pub(crate) fn find(&self, name: &str) -> Vec<Id> {
        let matching = |test: &dyn Fn(&Element) -> bool| -> Vec<Id> {
            (0..).zip(&self.elements).filter(|(_, e)| test(e)).map(|(id, _)| id).collect()
        };
        let named = matching(&|element| element.verbatim && *element.label == *name);
        let place = Place::parse(name);
        let Some(path) = place.file().filter(|_| named.is_empty()) else { return named };
        let files = self.file_index().named(&path);
        matching(&|e| e.line == place.line && !e.kind.is_group() && files.contains(&e.file))
    }

    /// The files, by the paths that the coverage gives them and by those that they were found at.
    pub(crate) fn file_index(&self) -> FileIndex {
        let files = (0..).zip(&self.files);
        FileIndex(files.flat_map(|(id, file)| [(&*file.path, id), (file.shown(), id)]).collect())
    }

    fn file_and_line(&self, id: Id) -> Option<(&str, u32)> {
        let element = Some(self.element(id)).filter(|element| element.kind == Kind::Line)?;
        Some((self.file_of(element)?.shown(), element.line))
    }

    /// The file and number of every line, whether or not it ran, in source order.
    #[doc(hidden)]
    pub fn lines(&self) -> Vec<(&str, u32)> {
        let ids = 0..self.elements.len() as Id;
        let mut lines: Vec<_> = ids.filter_map(|id| self.file_and_line(id)).collect();
        lines.sort_unstable();
        lines
    }

    /// The file, first line and name of every function.
    #[doc(hidden)]
    pub fn function_starts(&self) -> impl Iterator<Item = (&str, u32, &str)> {
        let functions = self.elements.iter().filter(|element| element.kind == Kind::Function);
        functions.filter_map(|it| Some((self.file_of(it)?.shown(), it.line, &*it.label)))
    }

    /// The lines that the test ran, in source order, each with how often. `None` if there is no
    /// such test.
    #[doc(hidden)]
    pub fn lines_run_by(&self, test: &str) -> Option<Vec<(&str, u32, u64)>> {
        let hits = self.tests.iter().find(|found| found.name == test)?.hits.counts();
        let mut lines: Vec<_> = hits
            .filter_map(|(id, count)| self.file_and_line(id).map(|(file, at)| (file, at, count)))
            .collect();
        lines.sort_unstable();
        Some(lines)
    }

    /// Whether there is coverage of the test, even if it ran nothing.
    #[doc(hidden)]
    pub fn is_recorded(&self, test: &str) -> bool {
        self.tests.iter().any(|found| found.name == test && found.recorded)
    }

    /// What the test printed, if that was kept.
    #[doc(hidden)]
    pub fn output_of(&self, test: &str) -> Option<&[u8]> {
        self.tests.iter().find(|found| found.name == test)?.output.as_deref()
    }
}

/// Finds a dataset's files by a path that may have more leading folders, or fewer.
pub(crate) struct FileIndex(PathIndex<Id>);

impl FileIndex {
    /// The file with this path, else all that could be it, in rising order.
    pub(crate) fn named(&self, path: &str) -> Vec<Id> {
        let mut files =
            Vec::from_iter(self.0.matching(&paths::normalise(path)).iter().map(|(_, id)| *id));
        files.dedup();
        files
    }
}
