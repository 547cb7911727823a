//! The ways of running tests on a mutant: in a fork, behind a switch, or after a build of its own.

use std::time::Instant;

use crosstab_runner::{Built, Plan, Result, Status, Stop};

use super::queue::{Candidate, switch_id};
use crate::lab::forks::{ForkServer, Swap};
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
    pub suite: Built<'a>,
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
            self.lab.run(&self.suite, &plan)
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

/// A runner that has collected its tests, and takes up each mutant in a fork.
pub(super) struct Forked<'a> {
    pub lab: &'a Lab,
    pub forks: &'a mut ForkServer,
    /// The seconds of processor time that a test gets on the unchanged program.
    pub control_limit: f64,
}

impl Executor for Forked<'_> {
    fn run(
        &mut self,
        mutant: Option<(usize, &Candidate<'_>)>,
        tests: &[&str],
        controls: &Observations,
        until_failure: bool,
    ) -> Result<Ran> {
        self.lab.check_cancelled()?;
        if !self.forks.is_alive() {
            return Err(Stop::Interrupted);
        }
        let candidate = mutant.map(|(_, candidate)| candidate);
        // The file is changed too, for what is imported late and for the tests' child processes.
        self.lab.tree().apply(&candidate.map_or_else(Variant::new, Candidate::variant))?;
        let path = self.lab.tree().path(candidate.map_or("", |it| it.site.file));
        let swap =
            candidate.map(|it| Swap { path: &path, before: &it.site.source, line: it.mutant.line });
        let limit = |test: &str| match controls.get(test) {
            _ if swap.is_none() => self.control_limit,
            Some(control) if control.status != Status::Died => control.limit(),
            _ => Observation::FIRST_LIMIT,
        };
        let limits = Vec::from_iter(tests.iter().map(|&test| (test, limit(test))));
        let Some(ran) = self.forks.run(swap, &limits, until_failure) else {
            return Ok(Ran::Unsupported);
        };
        self.lab.check_cancelled()?;
        let has_ended = until_failure && ran.last().is_some_and(|last| last.status.is_failure());
        let stopped = tests.get(ran.len()).filter(|_| !has_ended);
        let ran = ran.iter().map(|test| (test.name.clone(), Observation::of_fork(test)));
        Ok(Ran::Tests(
            ran.chain(stopped.map(|&test| (test.into(), Observation::STOPPED))).collect(),
        ))
    }

    fn has(&self, test: &str) -> bool {
        self.forks.has(test)
    }

    fn is_cheap(&self) -> bool {
        true
    }
}
