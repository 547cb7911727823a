//! Runs a few tests once more, to record their values and the order of their lines.
//!
//! The rerun is a new process of the runner, started as the whole run's was. Whatever started that,
//! such as `npx` or a script with other steps, is not repeated.

use std::collections::BTreeMap;
use std::process::Command;

use super::plugin;
use crate::driver::Driver;
use crate::model::{NodeProcess, Plan, Result, Round};
use crate::parallel::lock;
use crate::protocol::Session;

/// How a test's name begins.
fn file_of(name: &str) -> &str {
    name.split("::").next().unwrap_or(name)
}

/// The process's arguments. `node --test` gets only the tests' files, since it would start a process
/// for each other one.
fn arguments(driver: &Driver, process: &NodeProcess, names: &[&str]) -> Vec<String> {
    let mut files = Vec::from_iter(names.iter().map(|name| driver.root.join(file_of(name))));
    files.dedup();
    let files = Vec::from_iter(files.iter().map(|file| file.to_string_lossy().into_owned()));
    let has = |start: &str| process.options.iter().any(|option| option.starts_with(start));
    // It takes each as a glob, and other files would make other shards.
    let is_plain = !files.iter().any(|file| file.contains(['*', '?', '[', '{', '(']));
    match process.options.iter().any(|it| it == "--test") && is_plain && !has("--test-shard") {
        true => files,
        false => process.arguments.clone(),
    }
}

fn rerun(driver: &Driver, process: &NodeProcess, names: &[&str], plan: &Plan) -> Result<Round> {
    let mut node = Command::new(&process.program);
    node.args(&process.options).args(arguments(driver, process, names));
    node.current_dir(&process.folder).env_clear().envs(&process.environment);
    plugin::attach(driver, &mut node)?;
    let plan = Plan { only: Plan::only(names.iter().copied()).only, ..plan.clone() };
    Session::new("Node.js", &plan).run(driver, &mut node)
}

/// Whether a runner of JavaScript has run under this driver.
pub(crate) fn has_run(driver: &Driver) -> bool {
    !lock(&driver.invocations).node.is_empty()
}

/// Nothing, unless the plan has a target, and a runner of JavaScript has run some of its tests under
/// this driver.
pub(crate) fn record(driver: &Driver, plan: &Plan) -> Option<Result<Round>> {
    let mut by_process: BTreeMap<u32, (NodeProcess, Vec<&str>)> = BTreeMap::new();
    let noted = lock(&driver.invocations);
    for name in plan.only.iter().flatten() {
        let id = noted.node_files.get(file_of(name));
        if let Some(process) = id.and_then(|id| noted.node.get(id)) {
            let new = || (process.clone(), Vec::new());
            by_process.entry(process.id).or_insert_with(new).1.push(name);
        }
    }
    drop(noted);
    if by_process.is_empty() || plan.inspection.targets.is_empty() {
        return None;
    }
    driver.progress.announce_recording(plan);
    Some(by_process.values().try_fold(Round::default(), |mut all, (process, names)| {
        let round = rerun(driver, process, names, plan)?;
        all.tests.extend(round.tests);
        all.values.extend(round.values);
        Ok(all)
    }))
}
