//! The ways of running tests on a mutant in an ordinary run: behind a switch, or after its own build.

use std::time::Instant;

use crosstab_runner::{Built, Plan, Result};

use super::queue::{Candidate, switch_id};
use crate::lab::{Lab, Trial, Variant};
use crate::observation::{Observation, Observations, observe};

pub(super) enum Ran {
    /// Those that ran, which after a failure may not be all.
    Tests(Observations),
    Unbuilt,
    /// Another executor must run this mutant.
    Unsupported,
}

/// One way of running tests on mutants.
pub(super) trait Executor {
    /// Runs tests on a mutant, which comes with its place in the queue, or on the unchanged program.
    fn run(
        &mut self,
        mutant: Option<(usize, &Candidate<'_>)>,
        tests: &[&str],
        controls: &Observations,
        until_failure: bool,
    ) -> Result<Ran>;

    fn has(&self, _test: &str) -> bool {
        true
    }

    /// Whether a run costs little more than its tests do.
    fn is_cheap(&self) -> bool {
        false
    }
}

/// Runs a plan for these tests. The first whose tests do run calibrates the lab.
fn run_tests(lab: &Lab, tests: &[&str], run: impl FnOnce(Plan) -> Result<Trial>) -> Result<Ran> {
    let began = Instant::now();
    let mut ran = match run(lab.plan(tests.iter().copied()))? {
        Trial::Ran(round) if !round.tests.is_empty() => observe(&round),
        _ => return Ok(Ran::Unbuilt),
    };
    lab.calibrate(began.elapsed());
    ran.retain(|test, _| tests.contains(&&**test));
    Ok(if ran.is_empty() { Ran::Unbuilt } else { Ran::Tests(ran) })
}

/// Writes each mutant, builds it and starts the runner.
pub(super) struct Rebuilt<'a>(pub &'a Lab);

impl Executor for Rebuilt<'_> {
    fn run(
        &mut self,
        mutant: Option<(usize, &Candidate<'_>)>,
        tests: &[&str],
        _: &Observations,
        _: bool,
    ) -> Result<Ran> {
        let variant = mutant.map_or_else(Variant::new, |(_, candidate)| candidate.variant());
        run_tests(self.0, tests, |plan| self.0.try_variant(&variant, &plan))
    }
}

/// A program that has many mutants built in, of which a variable turns on one.
pub(super) struct Switched<'a> {
    pub lab: &'a Lab,
    pub suite: &'a Built<'a>,
}

impl Executor for Switched<'_> {
    fn run(
        &mut self,
        mutant: Option<(usize, &Candidate<'_>)>,
        tests: &[&str],
        _: &Observations,
        _: bool,
    ) -> Result<Ran> {
        let ran = run_tests(self.lab, tests, |mut plan| {
            let switch = |(at, _)| (crate::mutate::SWITCH.into(), switch_id(at).to_string().into());
            plan.environment.extend(mutant.map(switch));
            self.lab.run(self.suite, &plan)
        })?;
        Ok(match ran {
            // The program is built, so the mutant has ended it before its first test.
            Ran::Unbuilt if mutant.is_some() => {
                Ran::Tests([(tests[0].into(), Observation::STOPPED)].into())
            }
            ran => ran,
        })
    }
}
