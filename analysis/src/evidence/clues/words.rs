//! The clues from words that a failing test shares with the source.

use crosstab_core::evidence::{self as weigh, Clue};
use foldhash::HashMap;

use super::{Gatherer, Table};
use crate::evidence::failure::Failure;
use crate::lang::names::ABOUT_TEXT;
use crate::lang::words::Words;

/// Each of these is scaled to the best line of a test.
pub(super) const OF_FUNCTION: [Clue; 3] =
    [Clue::NameInFunctionName, Clue::NameInFunction, Clue::CodeInFunction];
pub(super) const OF_LINE: [Clue; 3] = [Clue::NameNearLine, Clue::CodeInLine, Clue::MessageInLine];

impl Gatherer<'_> {
    /// The words that make up a clue, each with what it tells.
    pub(super) fn shared<'s>(
        &'s self,
        failure: &'s Failure,
        unit: usize,
        clue: Clue,
    ) -> Vec<(f64, &'s str)> {
        let Some(suspect) = self.all.suspects.get(&unit) else { return Vec::new() };
        let function = &self.all.functions[suspect.function];
        let (theirs, ours, frequencies) = match clue {
            Clue::NameInFunctionName => (&failure.name, &function.name, &self.all.in_functions),
            Clue::NameInFunction => (&failure.name, &function.text, &self.all.in_functions),
            Clue::NameNearLine => (&failure.name, &suspect.nearby, &self.all.in_functions),
            Clue::CodeInFunction => (&failure.code, &function.text, &self.all.in_functions),
            Clue::CodeInLine => (&failure.code, &suspect.words, &self.all.in_lines),
            _ => (&failure.message, &suspect.words, &self.all.in_lines),
        };
        // A word in most tests' names, as their suite's is, tells little of this one.
        let is_of_name = std::ptr::eq(theirs, &failure.name);
        let own = |stem| if is_of_name { self.in_test_names.rarity(stem) } else { 1.0 };
        theirs
            .shared(ours)
            .filter(|(stem, _)| !(is_of_name && self.in_passing_names.all_have(stem)))
            .map(|(stem, word)| (frequencies.rarity(stem) * own(stem), word))
            .collect()
    }

    pub(super) fn add_words(&self, table: &mut Table) {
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
            OF_LINE.into_iter().for_each(|clue| clues[clue] = sum(clue));
            clues[Clue::FormatsText] = (function.formats_text && !wants_text).into();
        }
        for clue in OF_FUNCTION.into_iter().chain(OF_LINE) {
            weigh::scale_to_best(&mut table.clues, clue);
        }
    }
}
