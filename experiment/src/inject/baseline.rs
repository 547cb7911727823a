//! Runs the tests on the unchanged program, which every faulty version is judged against.

use std::collections::BTreeSet;
use std::time::Instant;

use crosstab_analysis::write::plain;
use crosstab_analysis::{Dataset, Problem, SourceTree};
use crosstab_runner::{Measure, Plan, Result, Round, Status};

use crate::lab::{Lab, Variant};

pub(super) struct Baseline {
    /// How the tests of a faulty version are run.
    pub(super) plan: Plan,
    /// The tests that pass on the unchanged program.
    pub(super) passing: BTreeSet<String>,
}

impl Baseline {
    /// Runs the tests and calibrates the lab by them. Also gives their coverage.
    pub(super) fn measure(lab: &Lab, tree: &dyn SourceTree) -> Result<(Self, Dataset)> {
        let plan = Plan { timeout: lab.timeout(), ..Plan::default() };
        let suite = lab.build(&Variant::new())?.map_err(|problem| with_output(problem, lab))?;
        let start = Instant::now();
        let round = lab.with_real_paths(suite.run(&plan)?);
        lab.calibrate(start.elapsed());
        check(&round, &suite.coverage_cure())?;
        let passing = passed(&round).cloned().collect();
        let mut coverage = round.into_dataset()?;
        coverage.attach_sources(tree);
        Ok((Self { plan: Plan { only_on_failure: true, ..plan }, passing }, coverage))
    }

    /// Refuses tests that do not use a variant of this file. They would detect no fault in it.
    pub(super) fn check_reach(&self, lab: &Lab, file: &str) -> Result<()> {
        let plan = Plan { measure: Measure::Nothing, ..self.plan.clone() };
        let all_pass = |round: &Round| {
            passed(round).count() >= self.passing.len() && round.suite_failures.is_empty()
        };
        Ok(lab.check_reach(file, &plan, all_pass)??)
    }
}

fn passed(round: &Round) -> impl Iterator<Item = &String> {
    round.tests.iter().filter(|test| test.status == Status::Passed).map(|test| &test.name)
}

fn with_output(mut problem: Problem, lab: &Lab) -> Problem {
    const LINES: usize = 30;
    let output = lab.take_output();
    let lines: Vec<&str> = output.lines().collect();
    let last = lines[lines.len().saturating_sub(LINES)..].join("\n");
    if !last.trim().is_empty() {
        problem.cure = format!("Fix the program first. The build printed:\n{last}");
    }
    problem
}

/// Refuses a program on which a failing test would not point to a planted fault.
fn check(round: &Round, coverage_cure: &str) -> Result<(), Problem> {
    let failing: Vec<&str> = round.failing().collect();
    let cure = "Faults are planted only where all tests pass. Fix them, or leave them out of the command. \
        If they fail only here, they may need to write a file that the seal protects.";
    match (&failing[..], round.suite_failures.first()) {
        ([name], _) => Err(Problem::new(
            format!("\"{}\" fails before any fault is planted", plain(name)),
            cure,
        )),
        ([name, ..], _) => Err(Problem::new(
            format!(
                "{} tests fail before any fault is planted, such as \"{}\"",
                failing.len(),
                plain(name)
            ),
            cure,
        )),
        ([], Some(problem)) => Err(problem.clone()),
        _ if round.tests.iter().all(|test| test.status == Status::Skipped) => {
            Err(Problem::new("no test ran", "Check the command's folder, paths and filters."))
        }
        _ if !round.is_measured() => Err(Problem::new("no test left any coverage", coverage_cure)),
        _ => Ok(()),
    }
}
