//! Gathers the clues of the lines that one failing test ran.

mod execution;
mod reasons;
mod words;

use crosstab_core::evidence::{self as weigh, Clue, Clues};
use foldhash::{HashMap, HashSet};

use super::Evidence;
use super::experiments::{self, Proved};
use super::failure::{Failure, TestFiles};
use super::suspects::{Frequencies, Ranked, Suspects, set_content};
use crate::lang::words::Words;
use crate::model::{Dataset, Element, Id, Kind, Verdict};

/// The suspects of one failing test.
pub(crate) struct Table {
    /// Those that it ran in rising order, and then the definitions that those read.
    pub units: Vec<usize>,
    pub clues: Vec<Clues>,
    failure: Failure,
    nearest_pass: Option<usize>,
    /// For each row of a definition, the name that it defines and the unit that reads it.
    readers: HashMap<usize, (String, usize)>,
}

pub(crate) struct Gatherer<'a> {
    data: &'a Dataset,
    evidence: &'a Evidence,
    ranked: Ranked<'a>,
    all: Suspects<'a>,
    test_files: TestFiles<'a>,
    in_test_names: Frequencies,
    in_passing_names: Frequencies,
    /// The unit of each line that no failing test ran.
    unrun_lines: HashMap<(Id, u32), usize>,
}

impl<'a> Gatherer<'a> {
    pub(crate) fn new(data: &'a Dataset, evidence: &'a Evidence, ranked: Ranked<'a>) -> Self {
        let (mut in_test_names, mut in_passing_names) = <(Frequencies, Frequencies)>::default();
        for test in data.tests.iter().filter(|test| test.case_of.is_none()) {
            let words = Words::of([&*test.name]);
            in_test_names.add(&words);
            if test.verdict == Verdict::Passed {
                in_passing_names.add(&words);
            }
        }
        let elements = ranked.ids.iter().map(|&id| data.element(id)).zip(0..);
        let unrun = elements.filter(|(element, unit): &(&Element, usize)| {
            element.kind == Kind::Line && ranked.counts[*unit].ef == 0
        });
        Self {
            data,
            evidence,
            ranked,
            all: Suspects::new(data, ranked),
            test_files: TestFiles::of(data),
            in_test_names,
            in_passing_names,
            unrun_lines: unrun
                .map(|(element, unit)| ((element.file, element.line), unit))
                .collect(),
        }
    }

    fn element(&self, unit: usize) -> &'a Element {
        self.data.element(self.ranked.ids[unit])
    }

    /// `units` are those that the test ran, in rising order. `nearest_pass` is the passing test most
    /// like it, with those of them that it did not run.
    pub(crate) fn table(
        &mut self,
        test: usize,
        units: Vec<usize>,
        nearest_pass: Option<(usize, Vec<usize>)>,
    ) -> Table {
        let mut table = Table {
            clues: units.iter().map(|unit| self.all.suspects[unit].clues).collect(),
            units,
            failure: self.test_files.failure(&self.data.tests[test]),
            nearest_pass: nearest_pass.as_ref().map(|(test, _)| *test),
            readers: HashMap::default(),
        };
        for unit in nearest_pass.into_iter().flat_map(|(_, units)| units) {
            table.set(unit, Clue::NearestPass, 1.0);
        }
        self.add_words(&mut table);
        self.add_stack(&mut table, test);
        self.add_order(&mut table, test);
        self.add_path(&mut table);
        self.add_callers(&mut table);
        self.add_definitions(&mut table);
        let changed: Vec<usize> = (0..table.units.len())
            .filter(|&row| self.evidence.changes.touch(self.element(table.units[row])))
            .collect();
        for &row in &changed {
            table.clues[row][Clue::Changed] = weigh::change_odds(changed.len(), table.units.len());
        }
        let name = &self.data.tests[test].name;
        let elements = Vec::from_iter(table.units.iter().map(|&unit| self.element(unit)));
        experiments::add_clues(self.ranked.mutants, name, &elements, &mut table.clues);
        let proved = Proved::of(self.data, name);
        for (element, clues) in elements.into_iter().zip(&mut table.clues) {
            clues[Clue::Proved] = proved.clue(element, self.evidence.changes.touch(element));
        }
        table
    }

    /// Whether the table knows more of its lines than their coverage. Names alone do not count:
    /// without the source they did worse than `adaptive` on Defects4J.
    pub(crate) fn tells_more(&self, table: &Table) -> bool {
        let has_clue = |clues: &Clues| clues[Clue::InStack] > 0.0 || clues[Clue::Changed] > 0.0;
        table.clues.iter().any(has_clue)
            || table.units.iter().any(|&unit| self.all.sources.of(self.element(unit)).is_some())
    }

    /// The most suspect row among that of a line and those of the lines that depend on it.
    fn best_dependent(&self, table: &Table, row: usize) -> usize {
        let (element, weighed) =
            (self.element(table.units[row]), |row: usize| table.clues[row].weighed());
        let last = self.data.elements.get(element.function as usize).unwrap_or(element).last_line();
        let lines =
            self.all.sources.of(element).map(|source| source.dependents(element.line, last));
        let lines = lines.unwrap_or_default();
        let line = |other: usize| {
            Some(self.element(table.units[other]))
                .filter(|e| e.file == element.file)
                .map(|e| e.line)
        };
        let below = (row..table.units.len())
            .take_while(|&other| line(other).is_some_and(|line| line <= last));
        let dependents =
            below.filter(|&other| line(other).is_some_and(|line| lines.contains(&line)));
        dependents.max_by(|&a, &b| weighed(a).total_cmp(&weighed(b))).unwrap_or(row)
    }

    /// A definition has the clues of the most suspect line that depends on it.
    fn add_definitions(&self, table: &mut Table) {
        let mut readers = Vec::new();
        for (row, &unit) in table.units.iter().enumerate() {
            let definitions = self.all.sources.read_by(self.element(unit));
            if !definitions.is_empty() {
                readers.push((self.best_dependent(table, row), unit, definitions));
            }
        }
        readers.sort_by(|a, b| table.clues[b.0].weighed().total_cmp(&table.clues[a.0].weighed()));
        let (mut known, mut listed) = (HashSet::default(), HashSet::default());
        for (row, reader, definitions) in readers {
            for definition in definitions {
                if !known.insert((definition.file, *definition.lines.start())) {
                    continue;
                }
                for line in self.all.sources.lines(definition, &self.evidence.changes) {
                    let unit = self.unrun_lines.get(&(definition.file, line));
                    let Some(&unit) = unit.filter(|&&unit| listed.insert(unit)) else { continue };
                    let mut clues = table.clues[row];
                    // In a table, an entry that the test mentions is as likely as the whole.
                    let source = self.all.sources.of(self.element(unit));
                    let words = Words::of(source.map(|source| source.text(line)));
                    let is_meant = words
                        .shared(&table.failure.code)
                        .any(|(stem, _)| self.all.in_lines.lacks(stem));
                    clues[Clue::Continuation] =
                        (line != *definition.lines.start() && !is_meant).into();
                    clues[Clue::Definition] = 1.0;
                    if let Some(source) = source {
                        let tokens = source.tokens_in(source.statement(line));
                        set_content(&mut clues, &Vec::from_iter(tokens));
                    }
                    table.readers.insert(table.units.len(), (definition.name.into(), reader));
                    table.units.push(unit);
                    table.clues.push(clues);
                }
            }
        }
    }
}

impl Table {
    /// Sets a clue of a unit, if the test ran it.
    fn set(&mut self, unit: usize, clue: Clue, value: f64) {
        if let Ok(row) = self.units.binary_search(&unit) {
            self.clues[row][clue] = value;
        }
    }
}
