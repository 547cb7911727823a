//! Runs the tests for `why`: all of them, or after an edit only those that it can affect.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::ExitCode;

use crosstab_analysis::why::Reuse;
use crosstab_analysis::write::plain;
use crosstab_analysis::{Code, Dataset, Problem, ProblemKind};
use crosstab_runner::{Built, OrderLog, Plan, Result};

use super::Args;
use super::kept::{Kept, Notes};
use super::stamps::Stamps;
use crate::files::Sources;
use crate::run::collect::Collected;
use crate::run::recipe::Recipe;
use crate::terminal;

/// What stands of the last run, if it was of these tests and failed. A run that passed is never
/// reused, since only a whole run can say that the suite is green.
fn reuse(kept: &Kept, recipe: &Recipe, now: &Stamps) -> Option<Reuse> {
    let stamps = kept
        .stamps
        .as_ref()
        .filter(|_| kept.recipe == *recipe && kept.notes.rerun_all.is_some())?;
    let earlier = kept.dataset().ok()?;
    let mut edits = earlier.edited_sources(&Sources::new(Path::new(".")).ok()?);
    for path in stamps.differences(now) {
        if edits.iter().all(|(edited, _)| *edited != path) {
            let text = std::fs::read_to_string(&path).unwrap_or_default();
            edits.push((path, text));
        }
    }
    let reuse = Reuse::after(earlier, &edits).inspect_err(|path| {
        terminal::say(&format!(
            "Running every test: the change to {} could affect any.",
            plain(path)
        ));
    });
    reuse.ok().filter(|reuse| reuse.reused() > 0)
}

/// Runs the tests that must run, and all of them if those leave no failure or are not all there.
fn run_tests(
    suite: &Built,
    plan: &Plan,
    reuse: &mut Option<Reuse>,
    retries: u32,
) -> Result<Collected> {
    if let Some(names) = reuse.as_ref().map(Reuse::to_run) {
        terminal::say(&format!(
            "Running the tests that failed or that an edit can affect: {}.",
            names.len()
        ));
        let some = Plan { only: Some(names.clone()), ..plan.clone() };
        let collected = Collected::run(suite, &some, retries)?;
        let ran: BTreeSet<&String> = collected.round.tests.iter().map(|test| &test.name).collect();
        if !names.iter().all(|name| ran.contains(name)) {
            terminal::say("Some of them did not run, so every test is run.");
        } else if collected.round.failing().next().is_none() {
            terminal::say("They pass now, so every test is run.");
        } else {
            return Ok(collected);
        }
    }
    *reuse = None;
    Collected::run(suite, plan, retries)
}

fn notes(suite: &Built, collected: &Collected, reuse: Option<&Reuse>) -> Notes {
    /// The failing tests that each get a command of their own.
    const MOST: usize = 200;
    let failing: Vec<&str> = collected.round.failing().collect();
    let alone = |&name: &&str| (name.to_owned(), suite.rerun_command(&[name]));
    Notes {
        failed: !collected.succeeded(),
        reused: reuse.map_or(0, Reuse::reused),
        rerun_all: (!failing.is_empty()).then(|| suite.rerun_command(&failing)),
        rerun_each: failing.iter().take(MOST).map(alone).collect(),
    }
}

fn keep(kept: &Kept) {
    if let Err(problem) = kept.save() {
        let cause = format!("this run is not kept: {}", problem.cause);
        terminal::warn(&[Problem::new(cause, problem.cure).of_kind(ProblemKind::Note)]);
    }
}

/// Adds experiments to the last run, which is `data`.
pub(super) fn experiment_on(data: &mut Dataset, kept: Kept, args: &Args) -> Result<()> {
    let (started, recipe) = args.suite.start_or(Some(&kept.recipe))?;
    started.console.finish(started.driver.scratch().to_owned());
    args.experiments.add_to(data, &started, &args.options);
    keep(&Kept::new(data, recipe, kept.stamps, kept.notes).ranked_with(data, &args.options));
    Ok(())
}

pub(super) fn run(args: &Args, kept: Option<Kept>) -> Result<ExitCode> {
    let stamps = Stamps::now();
    let (started, recipe) = args.suite.start_or(kept.as_ref().map(|kept| &kept.recipe))?;
    let mut reuse = kept
        .filter(|_| !args.fresh && recipe.can_select() && !args.options.is_by_branch())
        .and_then(|kept| reuse(&kept, &recipe, &stamps));
    let mut plan = started.plan.clone();
    plan.only_on_failure = !args.suite.keeps_a_pack();
    plan.branches |= args.options.is_by_branch();
    let order = OrderLog::ask(&started.driver, &mut plan);

    let (suite, collected) = match started.command.build(&started.driver) {
        Ok(suite) => {
            let collected = run_tests(&suite, &plan, &mut reuse, args.suite.retries);
            (Some(suite), collected)
        }
        Err(stop) => (None, Err(stop)),
    };
    let collected = started.finish(collected)?;
    let notes = suite.map(|suite| notes(&suite, &collected, reuse.as_ref())).unwrap_or_default();
    let cure = collected.coverage_cure.clone();
    if collected.round.failing().next().is_some() && !collected.round.is_measured() {
        terminal::warn(&Vec::from_iter(collected.warnings));
        return Err(Problem::new("no test left any coverage", cure).into());
    }
    let mut data = collected.into_dataset()?;
    order.add_to(&mut data);
    reuse.iter().for_each(|reuse| reuse.add_to(&mut data));
    args.options.attach_sources(&mut data)?;
    args.options.record_change(&mut data, true)?;

    let stamps = stamps.after_run();
    args.experiments.add_to(&mut data, &started, &args.options);
    keep(&Kept::new(&data, recipe, stamps, notes.clone()).ranked_with(&data, &args.options));
    // The answer comes first, so that it is not lost with an output that cannot be written.
    let saved = args.suite.save(&data);
    let status = super::show(data, &args.options, &notes).map_err(|mut problem| {
        if problem.code == Some(Code::OnlyTestCode) {
            problem.cure += &format!("\n{cure}");
        }
        problem
    })?;
    let status = if started.console.cancel.is_interrupted() { ExitCode::from(130) } else { status };
    Ok(saved.map(|()| status)?)
}
