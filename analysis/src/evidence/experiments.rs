//! What experiments say of the elements: which mutants lie in them, and which hunks were proved.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crosstab_core::evidence::{self as weigh, Clue, Clues};
use crosstab_core::mutation::Impact;
use foldhash::HashMap;

use crate::model::{Dataset, Edit, Effect, Element, Id, Kind, Mutation, NONE};

/// A mutant with its impact on the tests that count.
pub(crate) struct Tried<'a> {
    pub mutation: &'a Mutation,
    pub failing: Impact,
    pub passing: Impact,
    /// Whether every passing test was run on it and passed, even those that do not run its statement.
    pub spares_the_suite: bool,
    file: Id,
}

impl Tried<'_> {
    /// Whether the mutated statement is the element, holds it, or lies in it.
    pub(crate) fn is_in(&self, element: &Element) -> bool {
        overlaps(element, self.file, &self.mutation.statement)
    }

    /// Whether it had this effect on a failing test, or if that was not tried, on any other.
    fn has_effect(&self, test: &str, effect: Effect) -> bool {
        let effects = &self.mutation.effects;
        effects.get(test).map_or_else(|| effects.values().any(|&e| e == effect), |&e| e == effect)
    }

    /// Whether it could undo a slip of the pen, as one that cuts code out cannot.
    pub(crate) fn is_slight(&self) -> bool {
        let operator = &self.mutation.operator;
        let cuts = ["force-", "delete-", "unwrap-", "drop-operand"];
        !cuts.iter().any(|start| operator.starts_with(start)) && !operator.ends_with("-null")
    }

    /// Whether it makes a failing test pass, and every passing test that ran it still passes.
    pub(crate) fn is_clean_pass(&self) -> bool {
        let Impact { reached, tried, flipped, .. } = self.passing;
        self.failing.flipped > 0 && flipped == 0 && tried >= reached
    }
}

fn overlaps(element: &Element, file: Id, lines: &RangeInclusive<u32>) -> bool {
    element.file == file
        && (element.kind == Kind::File
            || element.line <= *lines.end() && *lines.start() <= element.last_line())
}

/// The dataset's mutants, for these failing and passing tests.
pub(crate) fn tried<'a>(data: &'a Dataset, failing: &[usize], passing: &[usize]) -> Vec<Tried<'a>> {
    let mut reach = HashMap::default();
    let tried = |mutation: &'a Mutation| {
        let file = data.file_shown_as(&mutation.edit.file).unwrap_or(NONE);
        let key = (file, mutation.statement.clone());
        let reached = reach.entry(key).or_insert_with(|| {
            let lines = data.lines_reaching(&mutation.edit.file, &mutation.statement);
            let runs = |&test: &usize| lines.iter().any(|&id| data.tests[test].hits.contains(id));
            [failing, passing].map(|tests| Vec::from_iter(tests.iter().copied().filter(runs)))
        });
        let impact = |tests: &[usize], flips: fn(Effect) -> bool| {
            let mut impact = Impact { reached: tests.len() as u32, ..Impact::default() };
            let effect = |&test: &usize| mutation.effects.get(&data.tests[test].name);
            for &effect in tests.iter().filter_map(effect) {
                if effect == Effect::Unusable {
                    impact.reached -= 1;
                    continue;
                }
                impact.tried += 1;
                impact.flipped += u32::from(flips(effect));
                impact.changed += u32::from(effect != Effect::Same);
            }
            impact
        };
        let effect = |&test: &usize| mutation.effects.get(&data.tests[test].name);
        // A test that does not run the statement may still read what it has made.
        let is_broken =
            |test: &usize| matches!(effect(test), Some(Effect::Fails | Effect::Stopped));
        let broken = passing.iter().copied().filter(is_broken);
        let affected =
            Vec::from_iter(BTreeSet::from_iter(broken.chain(reached[1].iter().copied())));
        Tried {
            mutation,
            failing: impact(&reached[0], |effect| effect == Effect::Passes),
            passing: impact(&affected, |effect| effect != Effect::Same),
            spares_the_suite: passing.iter().all(|test| effect(test) == Some(&Effect::Same))
                && mutation.effects.values().all(|&effect| effect != Effect::Unusable),
            file,
        }
    };
    data.experiments.mutations.iter().map(tried).collect()
}

/// Gives each of a failing test's suspects what the mutants say.
pub(super) fn add_clues(
    mutants: &[Tried<'_>],
    test: &str,
    elements: &[&Element],
    clues: &mut [Clues],
) {
    if mutants.is_empty() {
        return;
    }
    let passes = |tried: &&Tried<'_>| tried.has_effect(test, Effect::Passes);
    let mut functions = Vec::new();
    for (element, clues) in elements.iter().zip(&mut *clues) {
        let own = mutants.iter().filter(|tried| tried.is_in(element));
        for tried in own.clone().filter(passes) {
            let cleanness = weigh::cleanness(tried.failing, tried.passing);
            clues[Clue::MutantPasses] = clues[Clue::MutantPasses].max(cleanness);
            if tried.is_clean_pass() && tried.passing.tried > 0 && tried.is_slight() {
                // A condition that came out wrong is no less suspect for the block that it skipped.
                (clues[Clue::SmallMutantPasses], clues[Clue::SkipsBlock]) = (1.0, 0.0);
            }
            functions.extend(Some(element.function).filter(|&function| function != NONE));
        }
        clues[Clue::Differs] =
            own.into_iter().any(|it| it.has_effect(test, Effect::Differs)).into();
    }
    for (element, clues) in elements.iter().zip(clues) {
        let has_passing_mutant =
            functions.contains(&element.function) || clues[Clue::MutantPasses] > 0.0;
        clues[Clue::FunctionMutantPasses] = has_passing_mutant.into();
    }
}

/// The value of [`Clue::Proved`] for new code that a culprit switches to. It tells those lines apart.
pub(super) const SWITCHED_TO: f64 = 0.99;
/// Its value for a culprit's import, where the fault is more likely in what that brings in.
const IMPORT: f64 = 0.5;

fn words(lines: &[String]) -> impl Iterator<Item = &str> {
    lines.iter().flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'))
}

fn is_import(line: &str) -> bool {
    let starts = ["import ", "from ", "use ", "#include"];
    starts.iter().any(|start| line.trim_start().starts_with(start)) || line.contains("require(")
}

/// The hunks that were shown to make one test fail.
pub(super) struct Proved<'a> {
    data: &'a Dataset,
    hunks: Vec<(Id, &'a Edit)>,
    /// The words that they bring in.
    new_words: BTreeSet<&'a str>,
}

impl<'a> Proved<'a> {
    pub(super) fn of(data: &'a Dataset, test: &str) -> Self {
        let culprits = data.experiments.search.iter().flat_map(|search| &search.culprits);
        let own = culprits.filter(|culprit| culprit.tests.iter().any(|name| name == test));
        let hunks = own.flat_map(|culprit| &culprit.hunks);
        let new_words = |hunk: &'a Edit| {
            &BTreeSet::from_iter(words(&hunk.added)) - &BTreeSet::from_iter(words(&hunk.removed))
        };
        Self {
            data,
            new_words: hunks.clone().flat_map(new_words).collect(),
            hunks: hunks.filter_map(|hunk| Some((data.file_shown_as(&hunk.file)?, hunk))).collect(),
        }
    }

    /// Whether the hunks begin to use the element's function or file.
    fn switch_to(&self, element: &Element) -> bool {
        let function = self.data.function_name(element).and_then(|it| it.rsplit(['.', ':']).next());
        let file = self.data.file_of(element).and_then(|it| it.shown().rsplit('/').next());
        let module = file.and_then(|name| name.split('.').next());
        function.into_iter().chain(module).any(|it| !it.is_empty() && self.new_words.contains(it))
    }

    /// The value of [`Clue::Proved`] for an element that the test ran.
    pub(super) fn clue(&self, element: &Element, has_changed: bool) -> f64 {
        let touches = |(file, hunk): &&(Id, &Edit)| overlaps(element, *file, &hunk.lines_of_hunk());
        match self.hunks.iter().find(touches) {
            Some((_, hunk)) => {
                let offset =
                    element.line.checked_sub(hunk.line).filter(|_| element.kind == Kind::Line);
                let text = offset.and_then(|offset| hunk.added.get(offset as usize));
                if text.is_some_and(|text| is_import(text)) { IMPORT } else { 1.0 }
            }
            None if has_changed && self.switch_to(element) => SWITCHED_TO,
            None => 0.0,
        }
    }
}
