//! What experiments say of the elements: which mutants lie in them, and which hunks were proved.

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
        let failing = impact(&reached[0], |effect| effect == Effect::Passes);
        let passing = impact(&reached[1], |effect| effect != Effect::Same);
        Tried { mutation, failing, passing, file }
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
                clues[Clue::SmallMutantPasses] = 1.0;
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

/// The hunks that were shown to make one test fail.
pub(super) struct Proved(Vec<(Id, RangeInclusive<u32>)>);

impl Proved {
    pub(super) fn of(data: &Dataset, test: &str) -> Self {
        let culprits = data.experiments.search.iter().flat_map(|search| &search.culprits);
        let own = culprits.filter(|culprit| culprit.tests.iter().any(|name| name == test));
        let place = |hunk: &Edit| {
            let lines = match hunk.added.len() as u32 {
                // What was only removed is missed by the lines on either side.
                0 => hunk.line.saturating_sub(1)..=hunk.line,
                added => hunk.line..=hunk.line.saturating_add(added - 1),
            };
            Some((data.file_shown_as(&hunk.file)?, lines))
        };
        Self(own.flat_map(|culprit| &culprit.hunks).filter_map(place).collect())
    }

    pub(super) fn touch(&self, element: &Element) -> bool {
        self.0.iter().any(|(file, lines)| overlaps(element, *file, lines))
    }
}
