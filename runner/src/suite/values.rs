//! Runs a few tests again, to record the values in some functions and the order of their lines.

use std::time::Duration;

use crosstab_analysis::lang::message::Message;
use crosstab_analysis::values::{MASK, Target};
use crosstab_analysis::{Dataset, TestInfo, Verdict};
use tracing::debug_span;

use crate::coverage::dataset::headline;
use crate::model::{Inspection, Measure, Plan, Result, Status, Test, without_volatile};
use crate::runners::{javascript, python};
use crate::suite::Built;

fn ends_alike(first: &TestInfo, again: &Test) -> bool {
    let status = match first.verdict {
        Verdict::Passed => Status::Passed,
        _ if again.status == Status::Died => Status::Died,
        _ => Status::Failed,
    };
    Test { message: first.stack.clone(), ..Test::new(&first.name, status) }.ends_like(again)
}

/// Whether two messages have the same values. If not, the recorded ones would not fit the failure
/// that is shown.
fn says_the_same(name: &str, first: &str, again: &str) -> bool {
    let words = |text: &str| {
        let said = Message::of(name, headline(text), text).text;
        without_volatile(said.lines().next().unwrap_or_default()).into_owned()
    };
    first.contains(MASK) || words(first) == words(again)
}

/// For each target, how often the test ran each of its lines.
fn counts(data: &Dataset, test: &str, targets: &[Target]) -> Vec<Vec<(u32, u64)>> {
    let lines = data.lines_run_by(test).unwrap_or_default();
    let within = |target: &Target| {
        let own = lines.iter().filter(|(file, ..)| *file == target.file);
        let own = own.map(|&(_, line, count)| (line, count));
        own.filter(|(line, _)| (target.first..=target.last).contains(line)).collect()
    };
    targets.iter().map(within).collect()
}

impl Built<'_> {
    /// Whether [`record`](Self::record) gives the order of lines too.
    pub fn records_order(&self) -> bool {
        python::has_run(self.driver) || javascript::has_run(self.driver)
    }

    /// Whether a test that ends its process takes with it all that a rerun has recorded.
    pub fn crash_loses_records(&self) -> bool {
        python::has_run(self.driver)
    }

    /// Whether the whole suite must run before [`record`](Self::record) can work.
    pub fn must_run_first(&self) -> bool {
        self.suite.must_run_first()
    }

    /// Adds to `data` what a rerun of these tests records. It is interrupted after `limit`.
    ///
    /// Gives the names of the tests that did not end as before, whose values are not used.
    ///
    /// # Errors
    /// If this runner cannot record, as without a debugger.
    pub fn record(
        &self,
        data: &mut Dataset,
        tests: &[String],
        inspection: Inspection,
        limit: Option<Duration>,
    ) -> Result<Vec<String>> {
        let _span = debug_span!("recording values").entered();
        let firsts = Vec::from_iter(data.tests().filter(|test| tests.contains(&test.name)));
        let failing = firsts.iter().filter(|test| test.verdict == Verdict::Failed);
        let failing = failing.map(|test| test.name.clone()).collect();
        let counts =
            tests.iter().map(|it| (it.clone(), counts(data, it, &inspection.targets))).collect();
        let plan = Plan {
            measure: Measure::Values,
            inspection: Inspection { failing, counts, ..inspection },
            timeout: limit,
            once: true,
            is_rerun: true,
            ..Plan::only(tests)
        };
        let mut again = self.suite.record(&plan)?;
        let mut unlike = Vec::new();
        for first in firsts {
            let is_alike = |it: &&Test| it.name == first.name && ends_alike(&first, it);
            let Some(second) = again.tests.iter().find(is_alike) else {
                unlike.push(first.name);
                continue;
            };
            let visits = again.orders.remove(&first.name);
            if let Some(visits) = visits.filter(|_| first.verdict == Verdict::Failed) {
                data.set_visits(&first.name, visits);
            }
            if second.status.is_failure()
                && !says_the_same(&first.name, &first.stack, &second.message)
            {
                unlike.push(first.name);
                continue;
            }
            data.add_recordings(&first.name, again.values.remove(&first.name).unwrap_or_default());
        }
        Ok(unlike)
    }
}
