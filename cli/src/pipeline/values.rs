//! Decides whether a failed run is followed by a rerun that records values, and of what.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use crosstab_analysis::why::{Allowance, Rerun};
use crosstab_analysis::write::plain;
use crosstab_analysis::{Dataset, TestInfo, Verdict};
use crosstab_runner::{Built, Inspection, Round, Status, Test};

use super::format::is_under_ci;
use super::options::Options;
use crate::terminal;

/// The first test that runs again may have taken so many seconds, or this part of the whole run.
/// Traced, it takes about twice as long.
const FIRST: (f64, f64) = (0.5, 0.5);
/// The same for the other tests together.
const OTHERS: (f64, f64) = (0.25, 0.125);
/// A rerun is interrupted if it takes this much longer than twice the whole run.
const PATIENCE: Duration = Duration::from_secs(10);

/// How long the whole run and its tests took.
pub(crate) struct Costs {
    whole: Duration,
    tests: HashMap<String, f64>,
}

impl Costs {
    /// A test that hung would hang again. One that crashed would take with it a plug-in's records.
    pub(super) fn of(round: &Round, whole: Duration, has_plug_in: bool) -> Self {
        let cost =
            |test: &Test| match test.timed_out() || has_plug_in && test.status == Status::Died {
                true => f64::INFINITY,
                false => test.seconds,
            };
        Self {
            whole,
            tests: round.tests.iter().map(|test| (test.name.clone(), cost(test))).collect(),
        }
    }
}

pub(super) fn are_wanted(options: &Options) -> bool {
    options.values.unwrap_or(!is_under_ci())
}

/// Gives a failed run the values in its suspect functions, and the order of its lines.
pub(super) fn add(data: Dataset, suite: &Built, costs: &Costs, options: &Options) -> Dataset {
    let (has_values, has_order) = (are_wanted(options), suite.records_order());
    if !(has_values || has_order) || data.tests().all(|test| test.verdict != Verdict::Failed) {
        return data;
    }
    let [first, others] = [FIRST, OTHERS].map(|(least, part)| match options.values {
        Some(true) => f64::MAX,
        _ => least.max(part * costs.whole.as_secs_f64()),
    });
    let cost = |name: &str| costs.tests.get(name).copied().unwrap_or(0.0);
    let data = Arc::new(data);
    // What keeps the run from being ranked is reported with the answer.
    let rerun = options
        .request()
        .rerun(&data, &Allowance { cost: &cost, first, others, has_values, has_order });
    let (Rerun { targets, tests, is_too_slow }, mut data) =
        (rerun.unwrap_or_default(), Arc::unwrap_or_clone(data));
    if has_values && is_too_slow {
        terminal::note(
            "The failing tests are too slow to run again unasked. `crosstab inspect PLACE` or --values \
             records their values.",
        );
    }
    if tests.is_empty() {
        return data;
    }
    let limit = Some(2 * costs.whole + PATIENCE);
    // The verdicts and the ranking stand without it.
    let unlike = suite.record(&mut data, &tests, Inspection::brief(targets), limit);
    let unlike = unlike
        .ok()
        .filter(|_| !suite.driver.settings().cancel.is_interrupted())
        .unwrap_or_default();
    let is_lost = |test: &TestInfo| test.verdict == Verdict::Failed && unlike.contains(&test.name);
    if let Some(lost) = data.tests().find(is_lost).filter(|_| has_values) {
        let name = plain(&lost.name);
        terminal::note(&format!(
            "{name} did not fail in the same way again, so its values are left out."
        ));
    }
    data
}

pub(crate) fn mask_secrets(data: &mut Dataset) {
    let text = |word: std::ffi::OsString| word.to_string_lossy().into_owned();
    data.mask_secrets(std::env::vars_os().map(|(name, value)| (text(name), text(value))));
}
