//! Gathers a ranking's top lines into the few functions to read.

use std::collections::BTreeMap;

use super::{CodeLine, Lead, call};
use crate::base::problem::count;
use crate::evidence::Reason;
use crate::locate::Located;
use crate::model::{Id, Kind, NONE};

pub(super) const FUNCTIONS: usize = 3;
/// The suspect lines that are marked in one function.
const MARKED: usize = 3;
/// A function with less than this part of the first one's share is not worth reading. On the real
/// bugs, 1 of 106 such second or third functions was the first with the fault, and just above, 7 of 71.
const WORTH: f64 = 0.05;
/// A line with less than this part of the share of its function's first line is not marked.
const WORTH_MARKING: f64 = 0.3;
/// The lines shown on each side of a function's first suspect.
const AROUND: u32 = 2;
const REASONS: usize = 5;
/// The steps that are shown of the first function's call, and of the others'.
const STEPS: [usize; 2] = [8, 4];

/// A function's suspects, from the most suspect down.
struct Gathered {
    units: Vec<usize>,
    share: Option<f64>,
}

/// A line outside every function stands alone, since its neighbours have nothing to do with it.
fn holder(located: &Located, unit: usize) -> Id {
    let element = located.selection.element(unit);
    if element.function == NONE || element.kind == Kind::Function {
        located.selection.units.ids[unit]
    } else {
        element.function
    }
}

/// Every function that has a suspect: by share if the method gives shares, else by its best line.
fn functions(located: &Located) -> Vec<Gathered> {
    let (mut functions, mut known) = (Vec::<Gathered>::new(), BTreeMap::new());
    let units = located.ranking.order.iter().map(|&unit| unit as usize);
    for unit in units.filter(|&unit| located.is_suspect(unit)) {
        let at = *known.entry(holder(located, unit)).or_insert_with(|| {
            functions.push(Gathered { units: Vec::new(), share: None });
            functions.len() - 1
        });
        functions[at].units.push(unit);
    }
    for function in &mut functions {
        function.share = function.units.iter().map(|&unit| located.ranking.share(unit)).sum();
    }
    functions.sort_by(|a, b| b.share.unwrap_or(0.0).total_cmp(&a.share.unwrap_or(0.0)));
    functions
}

/// Whether it has a line that every failing test ran, and none of those that pass. Words and shapes
/// can put such a function second, but cannot clear it.
fn fits_the_verdicts(located: &Located, function: &Gathered) -> bool {
    let selection = &located.selection;
    let mut counts = function.units.iter().map(|&unit| selection.counts[unit]);
    selection.passed > 0 && counts.any(|it| it.ef == selection.failed && it.ep == 0)
}

pub(super) fn of(located: &Located) -> Vec<Lead> {
    let functions = functions(located);
    let least = functions.first().and_then(|first| first.share).map(|share| WORTH * share);
    let is_worth = |it: &&Gathered| it.share >= least || fits_the_verdicts(located, it);
    let worth = functions.iter().take(FUNCTIONS).filter(is_worth);
    worth.enumerate().map(|(at, function)| lead(located, function, STEPS[at.min(1)])).collect()
}

/// Whether coverage tells the first function apart: some passing test did not run its top suspect, and
/// no other function fits the verdicts. There is no answer if no other function has a suspect.
pub(super) fn is_first_told_apart(located: &Located) -> Option<bool> {
    let [first, others @ ..] = &functions(located)[..] else { return None };
    let is_missed = located.selection.counts[first.units[0]].ep < located.selection.passed;
    let has_rival = others.iter().any(|other| fits_the_verdicts(located, other));
    (!others.is_empty()).then_some(is_missed && !has_rival)
}

/// So many of the most suspect functions, each with the elements that a report would mark in it.
pub(super) fn suspects(located: &Located, most: usize) -> Vec<(Id, Vec<Id>)> {
    let (selection, all) = (&located.selection, functions(located));
    let with_lines = all.iter().take(most).filter_map(|function| {
        let id = selection.element(function.units[0]).function;
        let lines = marked(located, function).into_iter().map(|unit| selection.units.ids[unit]);
        (id != NONE).then(|| (id, lines.collect()))
    });
    with_lines.collect()
}

fn marked(located: &Located, function: &Gathered) -> Vec<usize> {
    let (ranking, top) = (&located.ranking, function.units[0]);
    let is_worth = |&&unit: &&usize| match ranking.share(top) {
        Some(best) => ranking.share(unit) >= Some(WORTH_MARKING * best),
        None => ranking.ranks[unit] == ranking.ranks[top],
    };
    function.units.iter().filter(is_worth).take(MARKED).copied().collect()
}

fn lead(located: &Located, function: &Gathered, steps: usize) -> Lead {
    let (selection, top) = (&located.selection, function.units[0]);
    let (element, marked) = (selection.element(top), marked(located, function));
    let lines = Vec::from_iter(marked.iter().map(|&unit| selection.element(unit).line));
    let ranks = marked.iter().map(|&unit| located.ranking.ranks[unit]);
    let ranks = lines.iter().copied().zip(ranks).rev().collect();
    let holder = selection.data.elements.get(element.function as usize);
    Lead {
        function: selection.data.function_name(element).map(String::from),
        element: selection.name(top),
        file: selection.data.file_of(element).map(|file| file.shown().into()),
        line: Some(element.line).filter(|&line| line > 0),
        share: function.share,
        code: code(located, &marked),
        call: holder.and_then(|holder| call::of(selection, holder, (&lines, &ranks), steps)),
        reasons: reasons(located, &marked),
    }
}

fn code(located: &Located, marked: &[usize]) -> Vec<CodeLine> {
    let (selection, data) = (&located.selection, &located.selection.data);
    let top = selection.element(marked[0]);
    let text = data.file_of(top).and_then(|file| file.text.as_deref()).unwrap_or_default();
    let texts: Vec<&str> = text.lines().collect();
    let text = |line: u32| texts.get((line as usize).wrapping_sub(1)).copied();
    let function = data.elements.get(top.function as usize).unwrap_or(top);
    let first = function.line.max(top.line.saturating_sub(AROUND));
    let last = function.last_line().min(top.line.saturating_add(AROUND));
    let mut ranks: BTreeMap<u32, Option<u32>> = (first..=last).map(|line| (line, None)).collect();
    for &unit in marked.iter().rev() {
        ranks.insert(selection.element(unit).line, Some(located.ranking.ranks[unit]));
    }
    // Marking a gap of one line would take as much room as the line.
    let lines: Vec<u32> = ranks.keys().copied().collect();
    ranks.extend(
        lines.windows(2).filter(|pair| pair[1] - pair[0] == 2).map(|pair| (pair[0] + 1, None)),
    );
    let shown = |(line, rank)| Some(CodeLine { line, text: text(line)?.into(), rank, note: None });
    let lines: Vec<CodeLine> = ranks.into_iter().filter_map(shown).collect();
    let is_filled = |line: &CodeLine| !line.text.trim().is_empty();
    let filled = lines.iter().position(is_filled).zip(lines.iter().rposition(is_filled));
    filled.map_or_else(Vec::new, |(first, last)| lines[first..=last].into())
}

fn reasons(located: &Located, marked: &[usize]) -> Vec<Reason> {
    let (selection, top) = (&located.selection, marked[0]);
    let counts = selection.counts[top];
    let what = match selection.element(top) {
        element if element.kind == Kind::Line && element.line > 0 => {
            format!("Line {}", element.line)
        }
        _ => "It".into(),
    };
    let noun = if selection.has_cases() { "case" } else { "test" };
    let tests = |all: u32, kind: &str| count(all as usize, &format!("{kind} {noun}"));
    let text = format!(
        "{what} was run by {} of {} and {} of {}.",
        counts.ef,
        tests(selection.failed, "failing"),
        counts.ep,
        tests(selection.passed, "passing"),
    );
    let text =
        if counts.ef + counts.ep == 0 { format!("{what} was run by no test.") } else { text };
    let mut reasons = vec![Reason::new("coverage", text)];
    reasons.extend_from_slice(located.ranking.reasons(top));
    for reason in marked[1..].iter().flat_map(|&unit| located.ranking.reasons(unit)) {
        if reasons.iter().all(|known| known.kind != reason.kind) {
            reasons.push(reason.clone());
        }
    }
    reasons.truncate(REASONS);
    reasons
}
