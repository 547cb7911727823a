//! Finds the lines that do nothing, which some coverage counts: braces, labels and headers.

use foldhash::HashSet;

use super::Evidence;
use crate::lang::{family, names, shape};
use crate::model::{Dataset, Element, Id, Kind, TestCode};

fn is_idle(data: &Dataset, evidence: &Evidence, line: &Element) -> bool {
    let Some((file, source)) = data.file_of(line).and_then(|it| Some((it, it.source()?))) else {
        return false;
    };
    let tokens = source.tokens(line.line);
    let is_header = || {
        let function =
            data.elements.get(line.function as usize).filter(|it| line.line < it.line + 20)?;
        let header = shape::header(source, function.line, &names::own_name(&function.label))?;
        Some(header.contains(&line.line) && !shape::header_computes(source, header))
    };
    // Python's `case` matches a pattern.
    let is_label = family(&file.path) != "py" && shape::is_label(tokens);
    shape::is_structure(tokens)
        || (is_label || is_header() == Some(true)) && !evidence.changes.touch(line)
}

/// A line is not among them if a failure was raised there, or if a failing test ran no other code.
pub(crate) fn idle_lines(data: &Dataset, evidence: &Evidence, failing: &[usize]) -> HashSet<Id> {
    let lines = (0..).zip(&data.elements).filter(|(_, element)| element.kind == Kind::Line);
    let mut idle = HashSet::from_iter(
        lines.filter(|(_, line)| is_idle(data, evidence, line)).map(|(id, _)| id),
    );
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
