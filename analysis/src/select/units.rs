//! Chooses the elements that a query ranks.

use foldhash::HashSet;

use crate::base::codes::Code;
use crate::base::problem::{Problem, Result};
use crate::evidence::Changes;
use crate::lang;
use crate::model::{Dataset, Element, Id, Kind, NONE, TestCode};
use crate::select::Query;

pub(crate) struct Units {
    pub by: Kind,
    /// The elements that are ranked, in source order.
    pub ids: Vec<Id>,
    /// For each of the dataset's elements, the unit that running it counts for, or [`NONE`].
    pub of: Vec<u32>,
    /// How many were left out as test code.
    pub test_code: usize,
    /// Whether globs or a change left any out.
    pub is_filtered: bool,
}

impl Units {
    /// The elements that are `idle` are left out in silence.
    pub(super) fn new(
        data: &Dataset,
        query: &Query,
        changes: &Changes,
        idle: &HashSet<Id>,
    ) -> Result<Self> {
        let kinds = data.kinds();
        let by = query
            .by
            .or(kinds.iter().copied().find(|kind| !kind.is_group()))
            .or(kinds.first().copied())
            .unwrap_or(Kind::Line);
        if !kinds.contains(&by) {
            return Err(lacking(by, &kinds, data));
        }
        let mut units =
            Self { by, ids: Vec::new(), of: Vec::new(), test_code: 0, is_filtered: false };

        let wanted_files = query.wanted_files(data)?;
        // A device ranks all its probes, and the two rankings must agree.
        let test_code = (!query.keep_test_code && by != Kind::Probe).then(|| TestCode::of(data));
        let is_test_code =
            |element: &Element| test_code.as_ref().is_some_and(|code| code.holds(element));
        for (id, element) in (0..).zip(&data.elements).filter(|(_, element)| element.kind == by) {
            let is_wanted = wanted_files
                .get(element.file as usize)
                .copied()
                .unwrap_or(query.include.is_empty());
            if !is_wanted || query.only_changed && !changes.touch(element) {
                units.is_filtered = true;
            } else if is_test_code(element) {
                units.test_code += 1;
            } else if !idle.contains(&id) {
                units.ids.push(id);
            }
        }
        data.sort_by_source(&mut units.ids);

        // Where calls are counted, they overrule a line that may belong to other code: one before a
        // function's guessed end, or the line on which a closure is made.
        let is_call = |id: Id| data.element(id).kind == Kind::Function;
        let has_calls =
            by == Kind::Function && data.tests.iter().any(|test| test.hits.ids().any(is_call));
        let is_doubtful = |element: &Element| {
            let function = data
                .elements
                .get(element.function as usize)
                .filter(|function| has_calls && !function.derived);
            function.is_some_and(|function| {
                function.open_ended || element.line == function.line && function.is_closure()
            })
        };
        units.of = vec![NONE; data.elements.len()];
        let mut of_file = vec![NONE; data.files.len()];
        for (unit, &id) in (0..).zip(&units.ids) {
            units.of[id as usize] = unit;
            if by == Kind::File {
                of_file[data.element(id).file as usize] = unit;
            }
        }
        for (id, element) in data
            .elements
            .iter()
            .enumerate()
            .filter(|(_, element)| by.is_group() && element.kind != by)
        {
            units.of[id] = match by {
                Kind::File if !is_test_code(element) => of_file.get(element.file as usize).copied(),
                Kind::Function if !defines_function(data, element) && !is_doubtful(element) => {
                    units.of.get(element.function as usize).copied()
                }
                _ => None,
            }
            .unwrap_or(NONE);
        }
        Ok(units)
    }

    /// Some of the units, which come in order.
    pub(super) fn only(&self, kept: impl Iterator<Item = usize>) -> Self {
        let (mut ids, mut moved) = (Vec::new(), vec![NONE; self.ids.len()]);
        for unit in kept {
            moved[unit] = ids.len() as u32;
            ids.push(self.ids[unit]);
        }
        let of = self.of.iter().map(|&unit| moved.get(unit as usize).copied().unwrap_or(NONE));
        Self { ids, of: of.collect(), ..*self }
    }
}

/// In a script, a function's first line runs when it is defined, which is not running it.
fn defines_function(data: &Dataset, element: &Element) -> bool {
    data.elements.get(element.function as usize).is_some_and(|function| {
        element.kind == Kind::Line
            && element.line == function.line
            && (!function.derived || function.end_line > function.line)
            && data.file_of(element).is_some_and(|file| lang::is_script(&file.path))
    })
}

fn lacking(by: Kind, kinds: &[Kind], data: &Dataset) -> Problem {
    let coded = |code: Code| (Some(code), code.cure());
    let (code, how) = match by {
        _ if data.tally.is_some() && (by.is_group() || by == Kind::Line) => (
            None,
            "That needs each test's row and not only a tally; from firmware, send row frames and give the ELF file.",
        ),
        Kind::Line if kinds.contains(&Kind::Probe) => {
            (None, "Give the firmware's ELF file, built with debug information.")
        }
        Kind::Line => (None, "Check that the code was built with coverage."),
        Kind::Branch => (
            None,
            "Collect branches with `gcov -b -c`, lcov's branch_coverage=1 or `--cov-branch`.",
        ),
        Kind::Function => coded(Code::NoFunctions),
        Kind::File => (None, "Name the elements as file:line."),
        Kind::Probe => (None, "Probes come from the serial log of a firmware rig."),
        Kind::Path | Kind::DefUse => coded(Code::NoTraces),
    };
    let names: Vec<&str> = kinds.iter().map(|kind| kind.name()).collect();
    let others = if names.is_empty() {
        String::new()
    } else {
        format!(" It can be ranked by {}.", names.join(", "))
    };
    let mut problem =
        Problem::new(format!("this coverage cannot be ranked by {by}"), format!("{how}{others}"));
    problem.code = code;
    problem
}
