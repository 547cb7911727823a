//! Puts a line's clues into words.

use crosstab_core::evidence::{Clue, WEIGHTS};

use super::words::{OF_FUNCTION, OF_LINE};
use super::{Gatherer, Table};
use crate::change::Deletion;
use crate::evidence::{Reason, experiments};

impl Gatherer<'_> {
    /// The clues of a row that are worth telling, the weightiest first.
    pub(crate) fn reasons(&self, table: &Table, row: usize) -> Vec<Reason> {
        let clues = &table.clues[row];
        let mut told: Vec<Clue> =
            Clue::ALL.iter().copied().filter(|&clue| clues[clue] >= 0.6).collect();
        told.sort_by(|&a, &b| (WEIGHTS[b] * clues[b]).total_cmp(&(WEIGHTS[a] * clues[a])));
        // Of the words, one reason about the function and one about the line are enough.
        for alike in [OF_FUNCTION, OF_LINE] {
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
            Clue::NameNearLine => {
                format!("{line} or those around it share {} with the test's name.", words()?)
            }
            Clue::CodeInLine => format!("{line} shares {} with the test's code.", words()?),
            Clue::MessageInLine => format!("{line} shares {} with the failure message.", words()?),
            Clue::Crashed if clues[Clue::InStack] == 0.0 => {
                format!("{line} is the condition that led to the error.")
            }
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
