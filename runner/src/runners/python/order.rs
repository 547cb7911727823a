//! Runs a few failing tests of pytest once more, to learn in what order they run their lines.
//!
//! The rerun is a new process of pytest, started as the whole run's was. A wrapper's other steps
//! are not repeated.

use std::process::Command;
use std::time::Duration;

use super::calls::{Call, Calls};
use crate::driver::Driver;
use crate::model::{Measure, Plan, Result, Round, Stop};
use crate::protocol::Session;

const MOST_TESTS: usize = 8;
/// The chosen tests may together have taken this part of the whole run, or `LEAST_SECONDS`.
const PART: f64 = 0.15;
const LEAST_SECONDS: f64 = 0.25;
/// A rerun is interrupted if it takes this much longer than twice the whole run.
const PATIENCE: Duration = Duration::from_secs(10);

/// Up to `MOST_TESTS` of the failures, evenly spread, as far as `seconds` pays for them.
fn affordable<'a>(costs: &[(&'a str, f64)], mut seconds: f64) -> Vec<&'a str> {
    let count = costs.len().min(MOST_TESTS);
    let mut chosen = Vec::new();
    for (name, cost) in (0..count).map(|at| costs[at * costs.len() / count]) {
        if cost <= seconds {
            seconds -= cost;
            chosen.push(name);
        }
    }
    chosen
}

fn rerun(driver: &Driver, call: &Call, names: &[&str], limit: Duration) -> Result<Round> {
    let mut python = Command::new(&call.python);
    python.args(["-m", "crosstab_rerun"]).arg(serde_json::json!(call.path).to_string());
    python.args(&call.options).args(call.files_of(names));
    python.current_dir(&call.folder).env_clear().envs(&call.environment);
    let plan = Plan {
        measure: Measure::Order,
        timeout: Some(limit),
        once: true,
        is_rerun: true,
        ..Plan::only(names.iter().copied())
    };
    Session::new("pytest", &plan).run(driver, &mut python)
}

/// Adds the orders to `round`, which took `whole` to run. Only those of tests that fail as before
/// are used.
pub(crate) fn add_order(driver: &Driver, round: &mut Round, whole: Duration) -> Result<()> {
    let noted = Calls::read(driver);
    let costs = round.failing().filter_map(|name| noted.costs.get_key_value(name));
    let costs = Vec::from_iter(costs.map(|(name, &seconds)| (name.as_str(), seconds)));
    let chosen = affordable(&costs, LEAST_SECONDS.max(PART * whole.as_secs_f64()));
    let Some(by_call) = noted.by_call(&chosen).filter(|calls| !calls.is_empty()) else {
        return Ok(());
    };
    driver
        .progress
        .announce_rerun(chosen.len(), "to learn the order of the lines that lead to the failure");
    for (call, names) in by_call {
        let mut again = match rerun(driver, call, &names, 2 * whole + PATIENCE) {
            // The verdicts stand without it.
            Err(Stop::Refused(_)) => continue,
            again => again?,
        };
        for test in &again.tests {
            if round.tests.iter().any(|first| first.name == test.name && first.ends_like(test)) {
                round.orders.extend(again.orders.remove_entry(&test.name));
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_tests_are_passed_over_and_the_choice_is_spread() {
        assert_eq!(
            affordable(&[("a", 0.2), ("slow", 5.0), ("b", 0.2), ("c", 0.2)], 0.5),
            ["a", "b"]
        );
        let names = Vec::from_iter((0..80).map(|at| at.to_string()));
        let many = Vec::from_iter(names.iter().map(|name| (name.as_str(), 0.0)));
        assert_eq!(affordable(&many, 1.0), ["0", "10", "20", "30", "40", "50", "60", "70"]);
    }
}
