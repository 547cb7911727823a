//! Tells the caller how a run goes, and keeps its warnings.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crosstab_analysis::Problem;

use crate::model::{Plan, Status, Test};
use crate::parallel::lock;

/// A test that has run for this long is named.
pub(crate) const LONG: Duration = Duration::from_secs(10);

/// Is told of a run's progress, from any thread. By default each method does nothing.
pub trait Observer: Send + Sync {
    /// This many more tests are about to run.
    fn expect(&self, _count: usize) {}

    /// A test has ended.
    fn ended(&self, _status: Status) {}

    /// What the runner printed. It may hold control characters.
    fn output(&self, _text: &str) {}

    /// A line of our own about the run, such as that some tests are running again.
    fn note(&self, _line: &str) {}

    /// The verdicts are in. What follows are reruns, whose output is of no interest.
    fn rerunning(&self) {}
}

impl Observer for () {}

pub(crate) struct Progress {
    observer: Arc<dyn Observer>,
    notes: Mutex<BTreeSet<String>>,
    long_tests: Mutex<BTreeSet<String>>,
    warnings: Mutex<BTreeSet<Problem>>,
}

impl Progress {
    pub(super) fn new(observer: Arc<dyn Observer>) -> Self {
        let (notes, long_tests, warnings) = Default::default();
        Self { observer, notes, long_tests, warnings }
    }

    /// Announces `count` more tests.
    pub(crate) fn expect(&self, count: usize) {
        self.observer.expect(count);
    }

    pub(crate) fn advance(&self, status: Status) {
        self.observer.ended(status);
    }

    /// Counts a test that ran in a process of its own, and shows why it failed, if it did.
    pub(crate) fn report(&self, test: &Test) {
        self.advance(test.status);
        if test.status.is_failure() {
            let message: String =
                test.message.lines().map(|line| format!("    {line}\n")).collect();
            self.echo(&format!("FAILED {}\n{message}", test.name));
        }
    }

    pub(crate) fn echo(&self, text: &str) {
        if !text.is_empty() {
            self.observer.output(text);
        }
    }

    pub(crate) fn note_once(&self, note: String) {
        if lock(&self.notes).insert(note.clone()) {
            self.observer.note(&note);
        }
    }

    /// Names a test that is still running, once it has taken long.
    pub(crate) fn still_running(&self, test: &str, elapsed: Duration) {
        if elapsed >= LONG && lock(&self.long_tests).insert(test.into()) {
            let seconds = elapsed.as_secs();
            self.observer.note(&format!(
                "\"{test}\" has been running for {seconds} s. If it hangs, Ctrl-C will rank it."
            ));
        }
    }

    /// Says that `count` tests are about to run a second time, and for what. Nothing that they do
    /// may change a verdict, and a runner starts them only if the plan is not for `once`.
    pub(crate) fn announce_rerun(&self, count: usize, purpose: &str) {
        let tests = if count == 1 { "1 test".into() } else { format!("{count} tests") };
        let line = format!("Running {tests} again, {purpose}. --once forbids that.");
        tracing::debug!("{line}");
        self.observer.note(&line);
        self.observer.rerunning();
    }

    /// Announces a rerun for [`Measure::Values`](crate::model::Measure::Values).
    pub(crate) fn announce_recording(&self, plan: &Plan) {
        let purpose = match plan.inspection.targets.is_empty() {
            true => "to learn the order of the lines that lead to the failure",
            false => "to record values",
        };
        self.announce_rerun(plan.only.as_ref().map_or(0, BTreeSet::len), purpose);
    }

    /// Gives a test of the whole run what its rerun measured, if that ended in the same way.
    pub(crate) fn add_rerun(&self, test: &mut Test, again: Test) {
        test.seconds = test.seconds.max(again.seconds);
        if test.ends_like(&again) {
            (test.coverage, test.output) = (again.coverage, again.output);
        } else if again.status != Status::Skipped {
            let what = match (test.status.is_failure(), again.status.is_failure()) {
                (true, true) => "fails in another way",
                (true, false) => "passes",
                (false, _) => "fails",
            };
            self.warn(
                format!(
                    "the test \"{}\" {what} when it runs alone, so its coverage is not known",
                    test.name
                ),
                "Look for state that the tests share, or for timing and chance.",
            );
        }
    }

    /// Keeps a warning for the report.
    pub(crate) fn warn(&self, cause: impl Into<String>, cure: &str) {
        self.pass_on(Problem::new(cause, cure));
    }

    /// Keeps a warning that a reader gave.
    pub(crate) fn pass_on(&self, warning: Problem) {
        lock(&self.warnings).insert(warning);
    }

    pub(super) fn take_warnings(&self) -> BTreeSet<Problem> {
        std::mem::take(&mut lock(&self.warnings))
    }
}
