//! Picks from a run's experiments what is worth a reader's time.

use std::cmp::Reverse;

use super::{Findings, PassingMutant};
use crate::evidence::Tried;
use crate::locate::Located;
use crate::model::{Effect, Experiments};

/// The mutants that make a failing test pass and break no test that was run, the most suspect first.
pub fn passing_mutants(located: &Located) -> Vec<PassingMutant> {
    let (selection, mutants) = (&located.selection, located.selection.mutants());
    let position = |tried: &Tried<'_>| {
        located.ranking.order.iter().position(|&unit| tried.is_in(selection.element(unit as usize)))
    };
    let leads = mutants.iter().filter(|tried| tried.is_clean_pass());
    let mut leads = Vec::from_iter(leads.filter_map(|tried| Some((position(tried)?, tried))));
    leads.sort_by_key(|&(position, tried)| {
        // A wrong operator is more often the slip than the number beside it.
        let is_number = tried.mutation.operator == "replace-constant";
        (position, Reverse(tried.failing.flipped), !tried.is_slight(), is_number)
    });
    let failing = selection.tests_of(&selection.failing);
    let describe = |(_, tried): (usize, &Tried<'_>)| {
        let names = failing.iter().map(|&test| &selection.data.tests[test].name);
        let passes = |name: &&String| tried.mutation.effects.get(*name) == Some(&Effect::Passes);
        PassingMutant {
            edit: tried.mutation.edit.clone(),
            operator: tried.mutation.operator.clone(),
            cured: names.filter(passes).cloned().collect(),
            spared: tried.passing.tried,
            whole_suite: tried.spares_the_suite,
        }
    };
    leads.into_iter().map(describe).collect()
}

pub(super) fn of(located: &Located) -> Option<Findings> {
    let (selection, experiments) = (&located.selection, &located.selection.data.experiments);
    if *experiments == Experiments::default() {
        return None;
    }
    let (mutants, mut leads) = (selection.mutants(), passing_mutants(located));
    if leads.iter().any(|lead| lead.whole_suite) {
        leads.retain(|lead| lead.whole_suite);
    }
    Some(Findings {
        search: experiments.search.clone(),
        leads,
        mutants: mutants.len(),
        helped: mutants.iter().filter(|tried| tried.failing.flipped > 0).count(),
        unbuilt: experiments.unbuilt,
        untried: experiments.untried,
    })
}
