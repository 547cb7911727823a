//! Gathers the clues of the lines that one failing test ran, and words them as reasons.

use crosstab_core::evidence::{self as weigh, Clue, Clues, WEIGHTS};
use foldhash::{HashMap, HashSet};

use super::experiments::{self, Proved};
use super::failure::{Failure, TestFiles};
use super::suspects::{Frequencies, Ranked, Suspects};
use super::{Evidence, Reason};
use crate::change::Deletion;
use crate::lang::names::ABOUT_TEXT;
use crate::lang::words::Words;
use crate::model::{Dataset, Element, Id, Kind, Visit};

/// The clues that come from shared words. Each is scaled to the best line of a test.
const WORDS: [Clue; 5] = [
    Clue::NameInFunctionName,
    Clue::NameInFunction,
    Clue::CodeInFunction,
    Clue::CodeInLine,
    Clue::MessageInLine,
];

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
    /// The unit of each line that no failing test ran.
    unrun_lines: HashMap<(Id, u32), usize>,
}

impl<'a> Gatherer<'a> {
    pub(crate) fn new(data: &'a Dataset, evidence: &'a Evidence, ranked: Ranked<'a>) -> Self {
        let mut in_test_names = Frequencies::default();
        let tests = data.tests.iter().filter(|test| test.case_of.is_none());
        tests.for_each(|test| in_test_names.add(&Words::of([&*test.name])));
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
        self.add_execution(&mut table, test);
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
        let has_clue =
            |clues: &Clues| clues[Clue::FunctionInStack] > 0.0 || clues[Clue::Changed] > 0.0;
        table.clues.iter().any(has_clue)
            || table.units.iter().any(|&unit| self.all.sources.of(self.element(unit)).is_some())
    }

    /// The words that make up a clue, each with what it tells.
    fn shared<'s>(&'s self, failure: &'s Failure, unit: usize, clue: Clue) -> Vec<(f64, &'s str)> {
        let Some(suspect) = self.all.suspects.get(&unit) else { return Vec::new() };
        let function = &self.all.functions[suspect.function];
        let (theirs, ours, frequencies) = match clue {
            Clue::NameInFunctionName => (&failure.name, &function.name, &self.all.in_functions),
            Clue::NameInFunction => (&failure.name, &function.text, &self.all.in_functions),
            Clue::CodeInFunction => (&failure.code, &function.text, &self.all.in_functions),
            Clue::CodeInLine => (&failure.code, &suspect.words, &self.all.in_lines),
            _ => (&failure.message, &suspect.words, &self.all.in_lines),
        };
        // A word in most tests' names, as their suite's is, tells little of this one.
        let is_of_name = matches!(clue, Clue::NameInFunctionName | Clue::NameInFunction);
        let own = |stem| if is_of_name { self.in_test_names.rarity(stem) } else { 1.0 };
        theirs
            .shared(ours)
            .map(|(stem, word)| (frequencies.rarity(stem) * own(stem), word))
            .collect()
    }

    fn add_words(&self, table: &mut Table) {
        let failure = &table.failure;
        let about_text = Words::of([ABOUT_TEXT]);
        let wants_text = [&failure.name, &failure.code]
            .iter()
            .any(|words| about_text.shared(words).next().is_some());
        let mut of_function: HashMap<usize, [f64; 3]> = HashMap::default();
        for (&unit, clues) in table
            .units
            .iter()
            .zip(&mut table.clues)
            .filter(|(_, clues)| clues[Clue::TestCode] == 0.0)
        {
            let at = self.all.suspects[&unit].function;
            let function = &self.all.functions[at];
            let sum = |clue: Clue| {
                self.shared(failure, unit, clue).iter().map(|(tells, _)| tells).sum::<f64>()
            };
            [
                clues[Clue::NameInFunctionName],
                clues[Clue::NameInFunction],
                clues[Clue::CodeInFunction],
            ] = *of_function.entry(at).or_insert_with(|| {
                [
                    weigh::per_name(sum(Clue::NameInFunctionName), function.name.len()),
                    weigh::per_text(sum(Clue::NameInFunction), function.text.len()),
                    weigh::per_text(sum(Clue::CodeInFunction), function.text.len()),
                ]
            });
            clues[Clue::CodeInLine] = sum(Clue::CodeInLine);
            clues[Clue::MessageInLine] = sum(Clue::MessageInLine);
            clues[Clue::FileName] =
                function.file.shared(&failure.name_and_file).next().is_some().into();
            clues[Clue::FormatsText] = (function.formats_text && !wants_text).into();
        }
        WORDS.into_iter().for_each(|clue| weigh::scale_to_best(&mut table.clues, clue));
    }

    fn add_stack(&self, table: &mut Table, test: usize) {
        let holds = |unit: usize, frame: &Element| {
            let element = self.element(unit);
            element.file == frame.file
                && (element.kind == Kind::File
                    || (element.line..=element.last_line()).contains(&frame.line))
        };
        let frames = self.evidence.stack(test).iter().map(|&id| self.data.element(id));
        let own = frames
            .filter_map(|frame| table.units.iter().copied().rfind(|&unit| holds(unit, frame)));
        let own: Vec<_> = own
            .map(|unit| &self.all.suspects[&unit])
            .filter(|suspect| suspect.clues[Clue::TestCode] == 0.0)
            .collect();
        let functions: HashSet<usize> = own.iter().map(|suspect| suspect.function).collect();
        for (unit, clues) in table.units.iter().zip(&mut table.clues) {
            if functions.contains(&self.all.suspects[unit].function) {
                (clues[Clue::FunctionInStack], clues[Clue::FormatsText]) = (1.0, 0.0);
            }
        }
        own.iter().for_each(|suspect| table.set(suspect.head, Clue::InStack, 1.0));
        if let Some(innermost) = own.first().filter(|suspect| !suspect.raises) {
            table.set(innermost.head, Clue::Crashed, 1.0);
        }
    }

    fn add_execution(&self, table: &mut Table, test: usize) {
        let test = &self.data.tests[test];
        let times: HashMap<Id, u64> = test.hits.counts().filter(|&(_, times)| times > 1).collect();
        for (&unit, clues) in table.units.iter().zip(&mut table.clues) {
            clues[Clue::Repeats] =
                weigh::log_of(times.get(&self.ranked.ids[unit]).copied().unwrap_or(1));
        }
        let (index, mut visits) = (self.data.file_index(), HashMap::<(Id, u32), &Visit>::default());
        for (path, lines) in &test.visits {
            if let [file] = index.named(path)[..] {
                visits.extend(lines.iter().map(|visit| ((file, visit.line), visit)));
            }
        }
        let visit = |(row, &unit): (usize, &usize)| {
            Some((row, *visits.get(&(self.element(unit).file, self.element(unit).line))?))
        };
        let mut rows: Vec<(usize, &Visit)> =
            table.units.iter().enumerate().filter_map(visit).collect();
        for clue in [Clue::FirstRun, Clue::LastRun] {
            rows.sort_by_key(
                |(_, visit)| if clue == Clue::FirstRun { visit.first } else { visit.last },
            );
            for (&(row, visit), place) in rows.iter().zip(1..) {
                table.clues[row][clue] = f64::from(place) / rows.len() as f64;
                table.clues[row][Clue::Repeats] = weigh::log_of(visit.times.into());
                table.clues[row][Clue::Depth] = weigh::log_of(visit.depth.into());
            }
        }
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
                    table.readers.insert(table.units.len(), (definition.name.into(), reader));
                    table.units.push(unit);
                    table.clues.push(clues);
                }
            }
        }
    }

    /// The clues of a row that are worth telling, the weightiest first.
    pub(crate) fn reasons(&self, table: &Table, row: usize) -> Vec<Reason> {
        let clues = &table.clues[row];
        let mut told: Vec<Clue> =
            Clue::ALL.iter().copied().filter(|&clue| clues[clue] >= 0.6).collect();
        told.sort_by(|&a, &b| (WEIGHTS[b] * clues[b]).total_cmp(&(WEIGHTS[a] * clues[a])));
        // Of the words, one reason about the function and one about the line are enough.
        for alike in [&WORDS[..3], &WORDS[3..]] {
            let best = told.iter().copied().find(|clue| alike.contains(clue));
            told.retain(|clue| !alike.contains(clue) || Some(*clue) == best);
        }
        if table.readers.contains_key(&row) {
            told.retain(|&clue| matches!(clue.kind(), "change" | "definition" | "experiment"));
        }
        let reason = |clue: Clue| Some(Reason::new(clue.kind(), self.sentence(table, row, clue)?));
        told.into_iter().filter_map(reason).collect()
    }

    fn sentence(&self, table: &Table, row: usize, clue: Clue) -> Option<String> {
        let (unit, clues) = (table.units[row], &table.clues[row]);
        let element = self.element(unit);
        let line =
            if element.kind.is_group() { "It".into() } else { format!("Line {}", element.line) };
        let words = || {
            let mut words = self.shared(&table.failure, unit, clue);
            words.sort_by(|a, b| b.0.total_cmp(&a.0));
            let best = words.first()?.0;
            let best = words.iter().take(3).filter(|(tells, _)| 2.0 * tells >= best);
            Some(Vec::from_iter(best.map(|(_, word)| format!("\"{word}\""))).join(", "))
        };
        Some(match clue {
            Clue::NearestPass => {
                let row = table.nearest_pass.filter(|&row| !self.data.tests[row].unnamed)?;
                let what = if self.data.case(row).is_some() { "case" } else { "test" };
                let name = self.data.row_name(row);
                format!("{line} was not run by the most similar passing {what}, {name}.")
            }
            Clue::NameInFunctionName => {
                format!("The function's name shares {} with the test's name.", words()?)
            }
            Clue::NameInFunction => {
                format!("The function shares {} with the test's name.", words()?)
            }
            Clue::CodeInFunction => {
                format!("The function shares {} with the test's code.", words()?)
            }
            Clue::CodeInLine => format!("{line} shares {} with the test's code.", words()?),
            Clue::MessageInLine => format!("{line} shares {} with the failure message.", words()?),
            Clue::Crashed => format!("{line} is where the error came from."),
            Clue::InStack if clues[Clue::Crashed] == 0.0 => {
                format!("{line} is in the stack trace.")
            }
            Clue::LastRun if clues[clue] > 0.85 => {
                format!("{line} is among the last that ran before the failure.")
            }
            Clue::Proved if clues[clue] == experiments::SWITCHED_TO => {
                format!("{line} is new code that the edit switches to.")
            }
            Clue::Proved => format!("{line} is in the edit that makes the test fail."),
            Clue::SmallMutantPasses => {
                format!("{line} has a mutant that makes the test pass and breaks none that run it.")
            }
            Clue::MutantPasses if clues[Clue::SmallMutantPasses] == 0.0 => {
                format!("{line} has a mutant that makes the test pass.")
            }
            Clue::Differs if clues[Clue::MutantPasses] == 0.0 => {
                format!("{line} has a mutant that changes the wrong value.")
            }
            Clue::Changed if clues[Clue::Proved] == 0.0 => {
                let deletion = self.evidence.changes.deletion(element);
                deletion.map_or_else(|| format!("{line} has changed."), Deletion::sentence)
            }
            Clue::FormatsText => {
                "The function may have run only to format the failure message.".into()
            }
            Clue::Definition => {
                let (name, reader) = table.readers.get(&row)?;
                let reader = self.data.name(self.ranked.ids[*reader]);
                format!(
                    "{line} defines {name} before any test runs, and the suspect {reader} depends on it."
                )
            }
            _ => return None,
        })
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
