//! What the experiments tell the user as they run: the present step, and the warnings so far.

use std::collections::BTreeSet;
use std::sync::Mutex;

use crosstab_analysis::Problem;

use crate::sync::lock;

#[derive(Default)]
pub(crate) struct Reporter {
    step: Mutex<String>,
    warnings: Mutex<BTreeSet<Problem>>,
}

impl Reporter {
    pub(crate) fn set_step(&self, step: &str) {
        step.clone_into(&mut lock(&self.step));
    }

    pub(crate) fn step(&self) -> String {
        lock(&self.step).clone()
    }

    pub(crate) fn warn(&self, problem: Problem) {
        lock(&self.warnings).insert(problem);
    }

    /// Warns that a test does not fail in the lab as it did in the suite. Only the first is named.
    pub(crate) fn warn_of_control(&self, test: &str) {
        const CURE: &str = "It may be flaky, or depend on other tests or on the project's path.";
        if lock(&self.warnings).iter().all(|warning| warning.cure != CURE) {
            let cause = format!(
                "\"{test}\" does not fail in the same way when run alone in a copy of the project, \
                 so experiments skip it"
            );
            self.warn(Problem::new(cause, CURE));
        }
    }

    pub(crate) fn take_warnings(&self) -> BTreeSet<Problem> {
        std::mem::take(&mut lock(&self.warnings))
    }
}
