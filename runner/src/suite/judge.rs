//! Decides which failures count, and whether the run as a whole has failed.

use std::collections::BTreeSet;

use crosstab_analysis::{Dataset, Problem};

use crate::model::{Plan, Result, Round, Status, Stop, refuse};
use crate::suite::Built;
use crate::suite::retries::{self, Flakiness};

/// One whole run of the user's command.
pub struct Judged {
    /// Its tests. Those that retries have shown to be unsteady are marked as skipped.
    pub round: Round,
    /// What could mislead, and the failures that belong to no test.
    pub warnings: BTreeSet<Problem>,
    /// Whether the bare command would have failed.
    pub has_failed: bool,
    /// Whether retries have left some failure out.
    pub has_left_out: bool,
}

impl Built<'_> {
    /// Runs the plan, and each failing test alone up to `retries` more times. After Ctrl-C it gives
    /// the tests so far, if one of them failed or hung.
    pub fn judge(&self, plan: &Plan, retries: u32) -> Result<Judged> {
        let mut round = self.run(plan)?;
        let is_interrupted = self.driver.settings.cancel.is_interrupted();
        let failures = round.failing().count();
        if is_interrupted && failures == 0 {
            return Err(Stop::Interrupted);
        }
        let mut warnings = BTreeSet::from_iter(round.suite_failures.iter().cloned());
        let mut has_failed = !warnings.is_empty();
        if !has_failed && round.tests.iter().all(|test| test.status == Status::Skipped) {
            let cure = "Check the command's folder, paths and filters.";
            if round.tests.is_empty() && !self.has_own_status() {
                return refuse("no test ran", cure);
            }
            warnings
                .insert(Problem::new("the command succeeded, but no test was seen to run", cure));
        }
        let mut has_left_out = false;
        if retries > 0 && failures > 0 && !is_interrupted {
            for (name, flakiness) in retries::unsteady(self.retrier(plan), &round, retries)? {
                let namesakes = round.tests.iter_mut().filter(|test| test.name == name);
                namesakes.for_each(|test| test.status = Status::Skipped);
                warnings.insert(flakiness.warning(&name));
                has_failed |= flakiness == Flakiness::PassesAlone;
                has_left_out = true;
            }
        }
        warnings.extend(time_outs(&round));
        has_failed |= round.failing().next().is_some();
        if !plan.needs_coverage(has_failed) {
            round.outline = None;
            round.tests.iter_mut().for_each(|test| test.coverage = None);
        }
        Ok(Judged { round, warnings, has_failed, has_left_out })
    }
}

/// A limit from `--timeout` is not the runner's, so a ranking that rests on it must say so.
fn time_outs(round: &Round) -> Option<Problem> {
    let late: Vec<_> = round.tests.iter().filter(|test| test.timed_out()).collect();
    let which = match (late.len(), round.failing().count() - late.len()) {
        (0, _) => return None,
        (1, 0) => "the only failure is a time-out".to_owned(),
        (_, 0) => "every failure is a time-out".to_owned(),
        (1, _) => "one failure is a time-out".to_owned(),
        (count, _) => format!("{count} failures are time-outs"),
    };
    let headline = late[0].message.lines().next().unwrap_or_default();
    Some(Problem::new(
        format!("{which} that Crosstab set: \"{}\" {headline}", late[0].name),
        "A test that is merely slow may pass with a longer limit.",
    ))
}

impl Judged {
    /// The tests, their coverage and the warnings, without sources.
    pub fn into_dataset(self) -> Result<Dataset> {
        let mut data = self.round.into_dataset()?;
        self.warnings.into_iter().for_each(|warning| data.warn(warning));
        Ok(data)
    }
}
