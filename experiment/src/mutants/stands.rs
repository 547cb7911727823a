//! The ways of running tests on a mutant: in a fork, behind a switch, or after a build of its own.

use std::collections::BTreeMap;
use std::time::Instant;

use crosstab_runner::{Built, Plan, Result, Status, Stop};

use super::forks::{Forks, Swap};

use super::queue::Candidate;
use crate::inquiry::Bench;
use crate::lab::{self, Trial, Variant};
use crate::outcome::Outcome;

pub(crate) type Outcomes = BTreeMap<String, Outcome>;

pub(super) enum Ran {
    /// Those that ran, which after a failure may not be all.
    Tests(Outcomes),
    Unbuilt,
    /// Another stand must run this mutant.
    Unfit,
}

pub(super) trait Stand {
    /// Runs tests on a mutant, which comes with its place in the queue, or on the unchanged program.
    fn run(
        &mut self,
        mutant: Option<(usize, &Candidate<'_>)>,
        tests: &[&str],
        controls: &Outcomes,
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

/// `None` if no test ran.
pub(crate) fn outcomes(trial: Trial) -> Option<Outcomes> {
    let Trial::Ran(round) = trial else { return None };
    let outcomes = round.tests.iter().map(|test| (test.name.clone(), Outcome::of_test(test)));
    Some(outcomes.collect()).filter(|outcomes: &Outcomes| !outcomes.is_empty())
}

/// Runs a plan for these tests, and sets the limits by the first that runs.
fn follow(
    bench: &Bench<'_>,
    tests: &[&str],
    run: impl FnOnce(Plan) -> Result<Trial>,
) -> Result<Ran> {
    let began = Instant::now();
    let mut ran = outcomes(run(bench.plan(tests.iter().copied()))?);
    ran.iter_mut().for_each(|ran| ran.retain(|test, _| tests.contains(&&**test)));
    bench.has_run(ran.as_ref().map(|_| began.elapsed()));
    Ok(ran.filter(|ran| !ran.is_empty()).map_or(Ran::Unbuilt, Ran::Tests))
}

/// Writes each mutant, builds it and starts the runner.
pub(super) struct Rebuilt<'a>(pub &'a Bench<'a>);

impl Stand for Rebuilt<'_> {
    fn run(
        &mut self,
        mutant: Option<(usize, &Candidate<'_>)>,
        tests: &[&str],
        _: &Outcomes,
        _: bool,
    ) -> Result<Ran> {
        let variant = mutant.map_or_else(Variant::new, |(_, candidate)| candidate.variant());
        follow(self.0, tests, |plan| self.0.lab.try_variant(&variant, &plan))
    }
}

/// A program that has many mutants built in, of which a variable turns on one.
pub(super) struct Switched<'a> {
    pub bench: &'a Bench<'a>,
    pub suite: Built<'a>,
}

impl Stand for Switched<'_> {
    fn run(
        &mut self,
        mutant: Option<(usize, &Candidate<'_>)>,
        tests: &[&str],
        _: &Outcomes,
        _: bool,
    ) -> Result<Ran> {
        let ran = follow(self.bench, tests, |mut plan| {
            let switch = |(at, _)| (crate::mutate::SWITCH.into(), super::id(at).to_string().into());
            plan.environment.extend(mutant.map(switch));
            lab::trial(&self.suite, &plan)
        })?;
        Ok(match ran {
            // The program is built, so the mutant has ended it before its first test.
            Ran::Unbuilt if mutant.is_some() => {
                Ran::Tests([(tests[0].into(), Outcome::STOPPED)].into())
            }
            ran => ran,
        })
    }
}

/// A runner that has collected its tests, and takes up each mutant in a fork.
pub(super) struct Forked<'a> {
    pub bench: &'a Bench<'a>,
    pub forks: &'a mut Forks,
    /// The processor's time for a test on the unchanged program.
    pub patience: f64,
}

impl Stand for Forked<'_> {
    fn run(
        &mut self,
        mutant: Option<(usize, &Candidate<'_>)>,
        tests: &[&str],
        controls: &Outcomes,
        until_failure: bool,
    ) -> Result<Ran> {
        self.bench.check()?;
        if !self.forks.is_alive() {
            return Err(Stop::Interrupted);
        }
        let candidate = mutant.map(|(_, candidate)| candidate);
        // The file is changed too, for what is imported late and for the tests' child processes.
        self.bench.lab.apply(&candidate.map_or_else(Variant::new, Candidate::variant))?;
        let path = self.bench.lab.path(candidate.map_or("", |it| it.site.file));
        let swap =
            candidate.map(|it| Swap { path: &path, before: &it.site.source, line: it.mutant.line });
        let limit = |test: &str| match controls.get(test) {
            _ if swap.is_none() => self.patience,
            Some(control) if control.status != Status::Died => control.limit(),
            _ => Outcome::FIRST_LIMIT,
        };
        let limits = Vec::from_iter(tests.iter().map(|&test| (test, limit(test))));
        let Some(ran) = self.forks.run(swap, &limits, until_failure) else { return Ok(Ran::Unfit) };
        self.bench.check()?;
        let has_ended = until_failure && ran.last().is_some_and(|last| last.status.is_failure());
        let stopped = tests.get(ran.len()).filter(|_| !has_ended);
        let ran = ran.iter().map(|test| (test.name.clone(), Outcome::of_fork(test)));
        Ok(Ran::Tests(ran.chain(stopped.map(|&test| (test.into(), Outcome::STOPPED))).collect()))
    }

    fn has(&self, test: &str) -> bool {
        self.forks.has(test)
    }

    fn is_cheap(&self) -> bool {
        true
    }
}
