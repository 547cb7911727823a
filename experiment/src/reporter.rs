//! What the experiments tell the user as they run: the present step, and the warnings so far.

use std::collections::BTreeSet;
use std::sync::Mutex;

use crosstab_analysis::Problem;
use crosstab_analysis::experiments::Culprit;

use crate::sync::lock;

pub(crate) struct Reporter {
    step: Mutex<String>,
    warnings: Mutex<BTreeSet<Problem>>,
    announce: fn(&Culprit),
}

impl Reporter {
    pub(crate) fn new(announce: fn(&Culprit)) -> Self {
        Self { step: Mutex::default(), warnings: Mutex::default(), announce }
    }

    /// Tells of a culprit at once, ahead of the report.
    pub(crate) fn announce(&self, culprit: &Culprit) {
        (self.announce)(culprit);
    }

    pub(crate) fn set_step(&self, step: &str) {
        step.clone_into(&mut lock(&self.step));
    }

    pub(crate) fn step(&self) -> String {
        lock(&self.step).clone()
    }

    pub(crate) fn warn(&self, problem: Problem) {
        lock(&self.warnings).insert(problem);
    }

    /// Warns that a test, and so many `others`, do not fail on the unchanged variant as they did in
    /// the suite. `how` follows that. Only the first such warning is given.
    pub(crate) fn warn_of_control(&self, test: &str, how: &str, others: usize) {
        const CURE: &str = "It may be flaky, depend on other tests, or need to write a file that \
            the seal protects.";
        if lock(&self.warnings).iter().all(|warning| warning.cure != CURE) {
            let others = if others == 0 { String::new() } else { format!(" and {others} more") };
            let cause = format!(
                "\"{test}\" does not fail in the same way when run alone on an unchanged \
                 variant{how}, so experiments skip it{others}"
            );
            self.warn(Problem::new(cause, CURE));
        }
    }

    pub(crate) fn take_warnings(&self) -> BTreeSet<Problem> {
        std::mem::take(&mut lock(&self.warnings))
    }
}
