//! Runs a few tests of pytest once more, to record their values and the order of their lines.
//!
//! The rerun is a new process of pytest, started as the whole run's was. A wrapper's other steps
//! are not repeated.

use std::process::Command;

use super::calls::{Call, Calls};
use crate::driver::Driver;
use crate::model::{Plan, Result, Round};
use crate::protocol::Session;

fn rerun(driver: &Driver, call: &Call, names: &[&str], plan: &Plan) -> Result<Round> {
    let mut python = Command::new(&call.python);
    python.args(["-m", "crosstab_rerun"]).arg(serde_json::json!(call.path).to_string());
    python.args(&call.options).args(call.files_of(names));
    python.current_dir(&call.folder).env_clear().envs(&call.environment);
    let plan = Plan { only: Plan::only(names.iter().copied()).only, ..plan.clone() };
    Session::new("pytest", &plan).run(driver, &mut python)
}

/// Whether pytest has run under this driver.
pub(crate) fn has_run(driver: &Driver) -> bool {
    !Calls::read(driver).calls.is_empty()
}

/// Nothing, unless pytest has run each of the plan's tests under this driver.
pub(crate) fn record(driver: &Driver, plan: &Plan) -> Option<Result<Round>> {
    let (noted, names) = (Calls::read(driver), plan.only.iter().flatten().map(String::as_str));
    let by_call = noted.by_call(&Vec::from_iter(names)).filter(|calls| !calls.is_empty())?;
    driver.progress.announce_recording(plan);
    Some(by_call.into_iter().try_fold(Round::default(), |mut all, (call, names)| {
        let round = rerun(driver, call, &names, plan)?;
        all.tests.extend(round.tests);
        all.orders.extend(round.orders);
        all.values.extend(round.values);
        Ok(all)
    }))
}
