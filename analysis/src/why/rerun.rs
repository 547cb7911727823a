//! Chooses the few functions and tests whose values are worth a rerun.

use std::collections::BTreeSet;

use super::leads;
use crate::calls::likeness;
use crate::locate::Located;
use crate::model::values::Target;
use crate::model::{Dataset, Element, Id, Test};

/// The failing tests whose order of lines is recorded, where a runner can.
const ORDERED: usize = 8;
/// The passing tests for each of a cause's first functions.
const PASSING: [usize; 3] = [4, 2, 1];
/// No more passing tests than these are compared with a failing one.
const COMPARED: usize = 2000;

/// What a rerun may cost.
pub struct Allowance<'a> {
    /// How long a test takes, by its name. It is infinite for one that must not run again.
    pub cost: &'a dyn Fn(&str) -> f64,
    /// The seconds for the test that gives the first function's values.
    pub first: f64,
    /// The seconds for the other tests together.
    pub others: f64,
    /// Whether values are wanted.
    pub has_values: bool,
    /// Whether the rerun also gives the order of lines, which may change the ranking.
    pub has_order: bool,
}

/// What to run again.
#[derive(Debug, Default, PartialEq)]
pub struct Rerun {
    /// The functions, the most suspect first.
    pub targets: Vec<Target>,
    /// The tests, failing and passing.
    pub tests: Vec<String>,
    /// Whether the first function of a cause is left out since each failing test that runs it takes too long.
    pub is_too_slow: bool,
}

pub(super) fn target(data: &Dataset, function: &Element, lines: Vec<u32>) -> Option<Target> {
    Some(Target {
        file: data.file_of(function)?.path.clone(),
        function: function.label.to_string(),
        first: function.line,
        last: function.last_line(),
        lines,
    })
}

struct Choice<'a> {
    allowance: &'a Allowance<'a>,
    spent: f64,
    rerun: Rerun,
}

impl Choice<'_> {
    /// Whether the test is among the chosen now.
    fn take(&mut self, test: &Test) -> bool {
        if self.rerun.tests.contains(&test.name) {
            return true;
        }
        let spent = self.spent + (self.allowance.cost)(&test.name);
        let is_first = self.rerun.tests.is_empty() && self.allowance.has_values;
        let fits = spent <= if is_first { self.allowance.first } else { self.allowance.others };
        if fits {
            // A slow first test leaves time for quick ones.
            self.spent = if is_first { spent.min(self.allowance.others / 2.0) } else { spent };
            self.rerun.tests.push(test.name.clone());
        }
        fits
    }
}

/// The passing tests that enter the function, the most like the failing one first: by name and
/// by coverage in turn.
fn nearest_passing<'a>(located: &'a Located, failing: &Test, function: Id) -> Vec<&'a Test> {
    let (selection, data) = (&located.selection, &located.selection.data);
    let inside = (0..).zip(&data.elements).filter(|(_, it)| it.function == function);
    let inside = Vec::from_iter(inside.map(|(id, _)| id));
    let enters = |test: &&Test| inside.iter().any(|&id| test.hits.contains(id));
    let passing = selection.tests_of(&selection.passing).into_iter().map(|at| &data.tests[at]);
    let mut by_name = Vec::from_iter(passing.filter(enters));
    let unlikeness = |test: &Test| (1e6 * (1.0 - likeness(&test.name, &failing.name))) as u32;
    by_name.sort_by_cached_key(|&test| (unlikeness(test), &test.name));
    by_name.truncate(COMPARED);
    let (size, mut by_coverage) = (failing.hits.ids().count(), by_name.clone());
    by_coverage.sort_by_cached_key(|test| {
        let shared = test.hits.ids().filter(|&id| failing.hits.contains(id)).count();
        size + test.hits.ids().count() - 2 * shared
    });
    let mut seen = BTreeSet::new();
    let in_turn = by_name.into_iter().zip(by_coverage).flat_map(<[&Test; 2]>::from);
    in_turn.filter(|test| seen.insert(&test.name)).collect()
}

/// `causes` are the rankings of the groups of failures that a report shows, and `failing` all of them.
pub(super) fn choose(causes: &[&Located], failing: &[&Test], allowance: &Allowance) -> Rerun {
    let mut choice = Choice { allowance, spent: 0.0, rerun: Rerun::default() };
    // The order of lines may bring other functions to the top.
    let shown = leads::FUNCTIONS.div_ceil(causes.len().max(1));
    let functions = if allowance.has_order { 2 * shown + 1 } else { shown };
    let (mut seen, mut contrasted) = (BTreeSet::new(), Vec::new());
    let suspects = Vec::from_iter(causes.iter().map(|it| leads::suspects(it, functions)));
    for place in (0..functions).filter(|_| allowance.has_values) {
        for (located, suspects) in causes.iter().zip(&suspects) {
            let Some((function, lines)) = suspects.get(place) else { continue };
            let (selection, data) = (&located.selection, &located.selection.data);
            let tests = selection.failing.iter().map(|&test| &data.tests[test]);
            let mut tests = Vec::from_iter(tests.filter(|test| test.hits.contains(lines[0])));
            tests.sort_by_key(|test| !choice.rerun.tests.contains(&test.name));
            let Some(&test) = tests.iter().find(|test| choice.take(test)) else {
                choice.rerun.is_too_slow |=
                    place == 0 && tests.iter().any(|test| (allowance.cost)(&test.name).is_finite());
                continue;
            };
            if seen.insert(*function) {
                let lines = lines.iter().map(|&id| data.element(id).line).collect();
                choice.rerun.targets.extend(target(data, data.element(*function), lines));
            }
            let count = PASSING[..shown].get(place);
            contrasted.extend(count.map(|&count| (*located, test, *function, count)));
        }
    }
    let ordered = if allowance.has_order { failing.len().min(ORDERED) } else { 0 };
    for at in 0..ordered {
        choice.take(failing[at * failing.len() / ordered]);
    }
    for (located, failing, function, count) in contrasted {
        let near = nearest_passing(located, failing, function);
        near.into_iter().take(10 * count).filter(|test| choice.take(test)).take(count).count();
    }
    choice.rerun
}
