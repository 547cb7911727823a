//! The clues from where a failing test went: its stack trace, its order of lines, and its path.

use crosstab_core::evidence::Clue;
use foldhash::{HashMap, HashSet};

use super::{Gatherer, Table};
use crate::model::{Element, Id, Kind};

impl Gatherer<'_> {
    pub(super) fn add_stack(&self, table: &mut Table, test: usize) {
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
        let Some(innermost) = own.first() else { return };
        for (unit, clues) in table.units.iter().zip(&mut table.clues) {
            let function = self.all.suspects[unit].function;
            if functions.contains(&function) {
                clues[Clue::FormatsText] = 0.0;
            }
            clues[Clue::CrashedFunction] = (function == innermost.function).into();
        }
        own.iter().for_each(|suspect| table.set(suspect.head, Clue::InStack, 1.0));
        let before = &table.units[..table.units.partition_point(|&unit| unit < innermost.head)];
        let guard = before.last().map(|unit| &self.all.suspects[&self.all.suspects[unit].head]);
        let guard = guard.filter(|it| it.function == innermost.function && it.is_condition);
        if let Some(cause) = if innermost.raises { guard } else { Some(*innermost) } {
            table.set(cause.head, Clue::Crashed, 1.0);
        }
    }

    pub(super) fn add_order(&self, table: &mut Table, test: usize) {
        let (index, mut last_run) = (self.data.file_index(), HashMap::<(Id, u32), u32>::default());
        for (path, lines) in &self.data.tests[test].visits {
            if let [file] = index.named(path)[..] {
                last_run.extend(lines.iter().map(|visit| ((file, visit.line), visit.last)));
            }
        }
        let timed = |(row, &unit): (usize, &usize)| {
            Some((*last_run.get(&(self.element(unit).file, self.element(unit).line))?, row))
        };
        let mut rows = Vec::from_iter(table.units.iter().enumerate().filter_map(timed));
        rows.sort_unstable();
        for (&(_, row), place) in rows.iter().zip(1..) {
            table.clues[row][Clue::LastRun] = f64::from(place) / rows.len() as f64;
        }
    }

    /// Compares each line with the next of its function that the test ran.
    pub(super) fn add_path(&self, table: &mut Table) {
        let mut following = HashMap::default();
        for (unit, clues) in table.units.iter().zip(&mut table.clues).rev() {
            let suspect = &self.all.suspects[unit];
            let Some(indentation) = suspect.indentation else { continue };
            if let Some(next) = following.insert(suspect.function, indentation) {
                clues[Clue::SkipsBlock] = (suspect.is_condition && next <= indentation).into();
                clues[Clue::EndsBlock] = (next < indentation).into();
            }
        }
    }

    /// Gives each line what is known of its function. A line is taken to call those that it names.
    pub(super) fn add_callers(&self, table: &mut Table) {
        let suspects = Vec::from_iter(table.units.iter().map(|unit| &self.all.suspects[unit]));
        let mut best: HashMap<usize, Best> = HashMap::default();
        let mut named: HashMap<&str, Vec<usize>> = HashMap::default();
        for suspect in &suspects {
            let own = best.entry(suspect.function).or_insert_with(|| {
                let name = &*self.all.functions[suspect.function].called;
                named.entry(name).or_default().push(suspect.function);
                Best { line: f64::MIN, working_line: None, caller: None }
            });
            let score = suspect.clues[Clue::Adaptive];
            own.line = own.line.max(score);
            if !suspect.gives_up {
                raise_to(&mut own.working_line, score);
            }
        }
        for suspect in &suspects {
            let callees = suspect.names.iter().filter_map(|name| named.get(&**name)).flatten();
            for callee in callees.filter(|&&callee| callee != suspect.function) {
                let Some(callee) = best.get_mut(callee) else { continue };
                raise_to(&mut callee.caller, suspect.clues[Clue::Adaptive]);
            }
        }
        for (suspect, clues) in suspects.into_iter().zip(&mut table.clues) {
            let Best { line, working_line, caller } = best[&suspect.function];
            clues[Clue::FunctionAdaptive] = working_line.unwrap_or(line);
            clues[Clue::SuspectCaller] = caller.map_or(0.0, |caller| (caller - line).max(0.0));
            clues[Clue::Outermost] = caller.is_none().into();
        }
    }
}

/// The most of [`Clue::Adaptive`] in a function's lines, in those that do not give up, and in its callers.
#[derive(Clone, Copy)]
struct Best {
    line: f64,
    working_line: Option<f64>,
    caller: Option<f64>,
}

fn raise_to(most: &mut Option<f64>, score: f64) {
    *most = Some(most.map_or(score, |most| most.max(score)));
}
