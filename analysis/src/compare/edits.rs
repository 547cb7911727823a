//! Maps the changes in the sources to the tests that ran them: Harrold's selection, and the
//! estimate of ETS that the paper makes from it (section 3.3.3).

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::files::Files;
use super::open_trace::open_trace;
use super::suite::{Suite, has_coverage};
use super::version::{Both, SIDES};
use super::{Location, Selection};
use crate::base::problem::{Problem, Result, listed};
use crate::change;
use crate::change::{Alignment, Hunk};
use crate::lang::family;
use crate::model::{Dataset, Element, Kind, Test};
use crate::read::trace::Trace;

/// A pair of files, and a line of one of them.
type Line = (usize, u32);

/// What one version's coverage says of its lines.
#[derive(Default)]
struct Known {
    /// Each line that is listed, and whether any test ran it.
    lines: HashMap<Line, bool>,
    /// The last line of each function, by its first.
    functions: HashMap<Line, u32>,
    /// The lines that traces say ran before any test, as at import.
    setup: HashSet<Line>,
}

fn line_of(element: &Element, side: usize, files: &Files) -> Option<Line> {
    Some((files.pair_of(side, element.file)?, element.line))
}

/// Whether running the element means running its line.
fn is_statement(element: &Element) -> bool {
    matches!(element.kind, Kind::Line | Kind::Branch | Kind::Probe | Kind::Function)
        && !element.derived
}

impl Known {
    fn new(data: &Dataset, side: usize, files: &Files) -> Result<Self> {
        let mut ran = vec![false; data.elements.len()];
        data.tests.iter().flat_map(|test| test.hits.ids()).for_each(|id| ran[id as usize] = true);
        let mut known = Self::default();
        for (element, ran) in data.elements.iter().zip(ran) {
            let Some(line) = line_of(element, side, files) else { continue };
            if element.kind == Kind::Function {
                known.functions.insert(line, element.last_line());
            }
            if is_statement(element) {
                *known.lines.entry(line).or_default() |= ran;
            }
        }
        for test in
            data.tests.iter().filter(|test| test.trace.as_deref().is_some_and(Trace::has_setup))
        {
            let (trace, pairs) = open_trace(test, data, side, files)?;
            let sites = trace.setup.iter().map(|&site| &trace.sites[site as usize]);
            known.setup.extend(sites.map(|site| (pairs[site.file], site.line)));
        }
        Ok(known)
    }

    /// Whether a test ran any of the lines, or `None` if the coverage lists none of them.
    fn ran(&self, pair: usize, lines: Range<u32>) -> Option<bool> {
        lines.filter_map(|line| self.lines.get(&(pair, line)).copied()).max()
    }

    /// The lines that stand for a changed one: its statement, as a rule. In a bare hunk, which has
    /// only the likes of braces, they are the statements on either side. For a function's header
    /// that no test is seen to run, they are the function.
    fn extent(
        &self,
        pair: usize,
        version: &change::Version,
        line: u32,
        is_bare: bool,
    ) -> Range<u32> {
        let statement = version.statement(line);
        if is_bare && self.ran(pair, statement.clone()).is_none() {
            let is_code = |&other: &u32| version.has_code(other);
            let previous =
                (1..line).rev().filter(is_code).find(|&other| !version.is_structure(other));
            // What follows may be the next function, which the brace has no say in.
            let mut rest = (line + 1..).take_while(|&other| version.place(other).is_some());
            let next =
                rest.find(is_code).filter(|&next| !self.functions.contains_key(&(pair, next)));
            let [first, last] =
                [previous, next].map(|other| version.statement(other.unwrap_or(line)));
            return first.start..last.end;
        }
        match self.functions.get(&(pair, statement.start)) {
            Some(&last) if self.ran(pair, statement.clone()) != Some(true) => {
                statement.start..statement.end.max(version.statement(last).end)
            }
            _ => statement,
        }
    }
}

#[derive(Default)]
pub(super) struct Edits {
    /// Whether any source is known on both sides.
    is_known: bool,
    /// The lines of changed statements, and for each element whether it is on one.
    lines: Both<HashSet<Line>>,
    elements: Both<Vec<bool>>,
    /// Changes that map to no executed statement.
    unmapped: Vec<Location>,
    /// Whether one of those is something that takes effect without being seen to run.
    unseen: bool,
}

impl Edits {
    pub(super) fn new(data: Both<&Dataset>, files: &Files) -> Result<Self> {
        let known = [Known::new(data[0], 0, files)?, Known::new(data[1], 1, files)?];
        let mut edits = Self::default();
        for (pair, file) in files.pairs.iter().enumerate() {
            let Some(alignment) = &file.alignment else { continue };
            edits.is_known = true;
            for hunk in &alignment.hunks {
                let (unmapped, unseen) = edits.add(pair, &file.path, alignment, hunk, &known);
                // A file that came or went matters only through a change that refers to it.
                if file.exists == [true; 2] {
                    let location =
                        |(side, line)| files.location(pair, files.place(side, pair, line));
                    edits.unmapped.extend(unmapped.map(location));
                    edits.unseen |= unseen;
                }
            }
        }
        edits.elements = SIDES.map(|side| {
            let is_changed = |element| {
                is_statement(element)
                    && line_of(element, side, files)
                        .is_some_and(|line| edits.lines[side].contains(&line))
            };
            data[side].elements.iter().map(is_changed).collect()
        });
        Ok(edits)
    }

    /// Marks a hunk's statements as changed. Returns a side and a line of it that maps to no test,
    /// if there is one, and whether the hunk can affect a test that is not seen to run it.
    fn add(
        &mut self,
        pair: usize,
        path: &str,
        alignment: &Alignment,
        hunk: &Hunk,
        known: &Both<Known>,
    ) -> (Option<(usize, u32)>, bool) {
        // Python's coverage lists only what ran, but all that is in a function can run.
        // What is outside one runs once, in whichever test happens to import it.
        let is_python = family(path) == "py";
        let mut changed: Vec<_> = [1, 0]
            .iter()
            .flat_map(|&side| hunk[side].iter().map(move |&line| (side, line)))
            .collect();
        let is_bare =
            changed.iter().all(|&(side, line)| alignment.versions[side].is_structure(line));
        changed.dedup_by_key(|&mut (side, line)| (side, alignment.versions[side].statement(line)));

        let (mut ran, mut global, mut unseen) = (None, None, false);
        for &(side, line) in &changed {
            let (version, known) = (&alignment.versions[side], &known[side]);
            let extent = known.extent(pair, version, line, is_bare);
            self.lines[side].extend(extent.clone().map(|line| (pair, line)));
            ran = ran.max(known.ran(pair, extent.clone()));

            let is_setup = extent.into_iter().any(|line| known.setup.contains(&(pair, line)));
            let is_hidden =
                version.is_global(line) && known.ran(pair, version.statement(line)) != Some(true);
            unseen |= is_setup || is_hidden;
            if is_setup || is_hidden || is_python && version.is_global(line) {
                global = global.or(Some((side, line)));
            }
        }
        let not_run = changed.first().copied().filter(|_| ran != Some(true));
        (global.or(not_run), unseen || ran.is_none() && !is_python)
    }

    pub(super) fn is_known(&self) -> bool {
        self.is_known
    }

    pub(super) fn has_unseen(&self) -> bool {
        self.unseen
    }

    pub(super) fn is_changed(&self, side: usize, pair: usize, line: u32) -> bool {
        self.lines[side].contains(&(pair, line))
    }

    /// Whether the test ran a changed statement on either version, if that can be told.
    pub(super) fn ran(&self, tests: Both<&Test>) -> Option<bool> {
        let ran = SIDES
            .iter()
            .any(|&side| tests[side].hits.ids().any(|id| self.elements[side][id as usize]));
        (ran || self.is_known && tests.into_iter().all(has_coverage)).then_some(ran)
    }

    pub(super) fn selection(
        &self,
        suite: &Suite<'_>,
        warnings: &mut Vec<Problem>,
    ) -> Option<Selection> {
        let everything = !self.unmapped.is_empty();
        if everything {
            let places = listed(self.unmapped.iter().map(Location::to_string));
            warnings.push(Problem::new(
                format!("every test is selected, because what changed at {places} is no statement that a test ran, or runs before the tests do"),
                "A macro or a constant can affect any test, and code that no test runs needs one.",
            ));
        }
        let affected =
            suite.shared.iter().filter(|&&tests| everything || self.ran(tests) != Some(false));
        let all = affected.map(|tests| tests[1]).chain(suite.alone[1].iter().copied());
        let mut tests: Vec<String> = all.map(|test| test.name.clone()).collect();
        tests.sort_unstable();
        self.is_known.then(|| Selection { tests, unmapped: self.unmapped.clone() })
    }
}
