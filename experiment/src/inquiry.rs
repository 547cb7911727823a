//! The experiments of `why`, in order of expected gain and within a budget.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use crosstab_analysis::experiments::{Culprit, Edit, Experiments, Search};
use crosstab_analysis::locate::Suspect;
use crosstab_analysis::why::passing_mutants;
use crosstab_analysis::{Dataset, Located, Problem, Query};
use crosstab_runner::{Result, Stop};
use serde::{Deserialize, Serialize};

use crate::control::Control;
use crate::edits::{Base, Searcher};
use crate::lab::{Lab, Trial, Variant};
use crate::observation::observe;
use crate::reporter::Reporter;
use crate::{mutants, whole_suite};

/// The suspects from the top that experiments look at.
const SUSPECTS: usize = 1000;

/// What to find out.
#[derive(Serialize, Deserialize)]
pub struct Inquiry {
    /// The time for it all, without the run of the unchanged program, which may include a build.
    pub budget: Duration,
    /// Where the change may have begun, the latest first.
    pub bases: Vec<Base>,
    /// What is ranked.
    pub query: Query,
    /// Whether to run the passing tests on every mutant, as far as the budget goes.
    pub is_thorough: bool,
}

/// The inner error says that the tests do not use a variant of this file.
fn check_reach(lab: &Lab, file: &str, test: &str) -> Result<Result<(), Problem>> {
    let plan = lab.plan([test]);
    let Trial::Ran(control) = lab.try_variant(&Variant::new(), &plan)? else { return Ok(Ok(())) };
    let control = observe(&control);
    lab.check_reach(file, &plan, |round| !control.is_empty() && observe(round) == control)
}

/// Whether the statement lies in one of the test's culprits, or the test has none.
fn may_be_at_fault(
    culprits: &[Culprit],
    test: &str,
    file: &str,
    lines: &RangeInclusive<u32>,
) -> bool {
    let own = culprits.iter().filter(|culprit| culprit.tests.iter().any(|name| name == test));
    let mut hunks = own.flat_map(|culprit| &culprit.hunks).peekable();
    let overlaps = |hunk: &Edit| {
        let own = hunk.lines_of_hunk();
        hunk.file == file && own.start() <= lines.end() && lines.start() <= own.end()
    };
    hunks.peek().is_none() || hunks.any(overlaps)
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

    /// The ranking, given what has been found so far.
    fn rank(&self, data: &mut Dataset, found: &Experiments) -> Result<Located> {
        data.set_experiments(found.clone());
        let mut query = self.query.clone();
        (query.method, query.by, query.partition) = ("evidence".into(), None, false);
        Ok(Located::new(Arc::new(data.clone()), &query)?)
    }

    fn suspects(&self, data: &mut Dataset, found: &Experiments) -> Result<Vec<Suspect>> {
        Ok(self.rank(data, found)?.suspects(0..SUSPECTS))
    }

    fn work(
        &self,
        lab: &Lab,
        reporter: &Reporter,
        data: &mut Dataset,
        found: &mut Experiments,
    ) -> Result<()> {
        let mut control = Control::run(lab, reporter, data)?;
        found.passed_alone = std::mem::take(&mut control.passed);
        if control.failures.is_empty() {
            return Ok(());
        }
        let mut suspects = self.suspects(data, &Experiments::default())?;
        let (budget, mut search, mut flaky) = (self.budget, Search::default(), BTreeSet::new());
        let searcher = Searcher { lab, reporter, control: &control, suspects: &suspects, budget };
        let searched = searcher.search(&self.bases, &mut search, &mut flaky);
        let culprits = search.culprits.clone();
        found.search = Some(search).filter(|search| search.hunks > 0);
        searched?;
        control.failures.retain(|test, _| !flaky.contains(test));
        if control.failures.is_empty() {
            return Ok(());
        } else if !culprits.is_empty() {
            suspects = self.suspects(data, found)?;
        }

        let scope = |test: &str, file: &str, lines: &RangeInclusive<u32>| {
            control.failures.contains_key(test)
                && (self.is_thorough || may_be_at_fault(&culprits, test, file, lines))
        };
        let (limits, mut helpful) = ((budget, self.is_thorough), BTreeMap::new());
        match mutants::run(lab, reporter, (data, &suspects, &scope), limits, (found, &mut helpful))
        {
            // The mutants may have left some of the budget for what follows.
            Ok(()) | Err(Stop::Interrupted) => lab.check_cancelled()?,
            refused => return refused,
        }
        if !helpful.is_empty() {
            let best = passing_mutants(&self.rank(data, found)?);
            let hints = best.iter().filter_map(|it| helpful.get_key_value(&it.edit)).collect();
            return whole_suite::check(lab, reporter, data, hints, &mut found.mutations);
        }

        // With no effect at all, it may be that the tests never saw a variant.
        let has_effect = !culprits.is_empty() || found.mutations.iter().any(mutants::has_effect);
        let file = found.mutations.first().map(|mutation| &mutation.edit.file);
        let file = file.or(suspects.first().and_then(|top| top.file.as_ref())).cloned();
        if let Some(file) = file.filter(|file| !has_effect && lab.tree().original(file).is_some())
            && let [failing, _] = data.tests_reaching(&file, &(0..=u32::MAX))
            && let Some(test) = failing.into_iter().find(|&it| control.failures.contains_key(it))
            && let Err(mut problem) = check_reach(lab, &file, test)?
        {
            *found = Experiments::default();
            problem.cause += ", so no experiment was made";
            reporter.warn(problem);
        }
        Ok(())
    }
}
