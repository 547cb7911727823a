//! Finds the lines that do nothing, which some coverage counts: braces, labels and headers.

use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use super::Evidence;
use crate::lang::source::Source;
use crate::lang::{family, names, shape};
use crate::model::{Dataset, Element, Id, Kind, TestCode};

/// The lines of a function's header, if that works nothing out.
fn idle_header(source: &Source<'_>, function: &Element) -> Option<RangeInclusive<u32>> {
    let header = shape::header(source, function.line, &names::own_name(&function.label));
    header.filter(|header| !shape::header_computes(source, header.clone()))
}

fn all_idle(data: &Dataset, evidence: &Evidence) -> HashSet<Id> {
    let mut headers = HashMap::default();
    let mut is_idle = |line: &Element| {
        let Some((file, source)) = data.file_of(line).and_then(|it| Some((it, it.source()?)))
        else {
            return false;
        };
        let tokens = source.tokens(line.line);
        let function =
            data.elements.get(line.function as usize).filter(|it| line.line < it.line + 20);
        let is_header = function.is_some_and(|function| {
            let header =
                headers.entry(line.function).or_insert_with(|| idle_header(source, function));
            header.as_ref().is_some_and(|header| header.contains(&line.line))
        });
        // Python's `case` matches a pattern.
        let is_label = shape::is_label(tokens) && family(&file.path) != "py";
        shape::is_structure(tokens) || (is_label || is_header) && !evidence.changes.touch(line)
    };
    let lines = (0..).zip(&data.elements).filter(|(_, element)| element.kind == Kind::Line);
    lines.filter(|(_, line)| is_idle(line)).map(|(id, _)| id).collect()
}

/// A line is not among them if a failure was raised there, or if a failing test ran no other code.
pub(crate) fn idle_lines(data: &Dataset, evidence: &Evidence, failing: &[usize]) -> HashSet<Id> {
    let mut idle = all_idle(data, evidence);
    let test_code = TestCode::of(data);
    for &test in failing {
        let ran = || data.tests[test].hits.ids();
        let is_code =
            |id: Id| data.element(id).kind == Kind::Line && !test_code.holds(data.element(id));
        if ran().all(|id| idle.contains(&id) || !is_code(id)) {
            ran().for_each(|id| _ = idle.remove(&id));
        }
        evidence.stack(test).first().inspect(|id| _ = idle.remove(id));
    }
    idle
}
