//! The experiments of `why`, in order of expected gain and within a budget.

use std::sync::Arc;
use std::time::Duration;

use crosstab_analysis::experiments::{Experiments, Search};
use crosstab_analysis::locate::Suspect;
use crosstab_analysis::{Dataset, Located, Problem, Query};
use crosstab_runner::Result;
use serde::{Deserialize, Serialize};

use crate::edits::{self, Base};
use crate::lab::{Lab, Trial, Variant};
use crate::mutants;
use crate::observation::observe;
use crate::reporter::Reporter;

/// The suspects from the top that experiments look at.
const SUSPECTS: usize = 1000;

/// What to find out.
#[derive(Serialize, Deserialize)]
pub struct Inquiry {
    /// The time for it all, counted from the end of the first run, which may include a build.
    pub budget: Duration,
    /// Where the change may have begun, the latest first.
    pub bases: Vec<Base>,
    /// What is ranked.
    pub query: Query,
    /// Whether to run the passing tests on every mutant, as far as the budget goes.
    pub is_thorough: bool,
}

/// The inner error says that the tests do not use the copy of this file.
fn check_reach(lab: &Lab, file: &str, data: &Dataset) -> Result<Result<(), Problem>> {
    let [failing, _] = data.tests_reaching(file, &(0..=u32::MAX));
    let plan = lab.plan(failing.into_iter().take(1));
    let Trial::Ran(control) = lab.try_variant(&Variant::new(), &plan)? else { return Ok(Ok(())) };
    let control = observe(&control);
    lab.check_reach(file, &plan, |round| !control.is_empty() && observe(round) == control)
}

fn suspects(data: &Dataset, query: &Query) -> Result<Vec<Suspect>> {
    let mut query = query.clone();
    (query.method, query.by, query.partition) = ("evidence".into(), None, false);
    Ok(Located::new(Arc::new(data.clone()), &query)?.suspects(0..SUSPECTS))
}

impl Inquiry {
    /// The experiments on a run that has its sources, and what cut them short, if anything did.
    pub(crate) fn answer(
        &self,
        lab: &Lab,
        reporter: &Reporter,
        data: &mut Dataset,
    ) -> (Experiments, Result<()>) {
        let mut found = Experiments::default();
        let done = self.work(lab, reporter, data, &mut found);
        (found, done)
    }

    fn work(
        &self,
        lab: &Lab,
        reporter: &Reporter,
        data: &mut Dataset,
        found: &mut Experiments,
    ) -> Result<()> {
        data.set_experiments(Experiments::default());
        let (mut ranked, mut search) = (suspects(data, &self.query)?, Search::default());
        let searched = edits::search(lab, reporter, &self.bases, (data, &ranked), &mut search);
        let has_culprit = !search.culprits.is_empty();
        found.search = Some(search).filter(|search| search.hunks > 0);
        searched?;
        if has_culprit {
            data.set_experiments(found.clone());
            ranked = suspects(data, &self.query)?;
        }
        let mutated =
            mutants::run(lab, reporter, (data, &ranked), (self.budget, self.is_thorough), found);

        // With no effect at all, it may be that the tests never saw the copy.
        let has_effect = has_culprit || found.mutations.iter().any(mutants::has_effect);
        let file = found.mutations.first().map(|mutation| &mutation.edit.file);
        let file = file.or(ranked.first().and_then(|top| top.file.as_ref())).cloned();
        let file = file.filter(|file| !has_effect && lab.tree().original(file).is_some());
        if let Some(file) = file.filter(|_| mutated.is_ok())
            && let Err(mut problem) = check_reach(lab, &file, data)?
        {
            *found = Experiments::default();
            problem.cause += ", so no experiment was made";
            reporter.warn(problem);
        }
        mutated
    }
}
