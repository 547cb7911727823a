//! Decides which tests run on a mutant, and what their outcomes mean.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crosstab_analysis::experiments::{Effect, Mutation};
use crosstab_runner::{Result, Status, Stop};

use super::executors::{Executor, Ran};
use super::queue::Candidate;
use crate::lab::Lab;
use crate::observation::{Observation, Observations};
use crate::reporter::Reporter;

/// The failing tests that every mutant gets, and those that one gets which helps.
const FIRST_FAILING: usize = 3;
const MOST_FAILING: usize = 50;
/// The passing tests that tell how much harm a mutant does. If they pass, the rest run until one fails.
const SAMPLE: usize = 10;

#[derive(Clone, PartialEq)]
pub(super) enum State {
    Waiting,
    Unbuilt,
    Ran(BTreeMap<String, Effect>),
}

pub(super) struct Campaign<'a> {
    reporter: &'a Reporter,
    pub queue: Vec<Candidate<'a>>,
    pub states: Vec<State>,
    /// How each test ends on the present executor with no mutant.
    controls: Observations,
    /// The failing tests that passed with no mutant.
    pub passed_alone: BTreeSet<String>,
}

impl<'a> Campaign<'a> {
    pub(super) fn new(reporter: &'a Reporter, queue: Vec<Candidate<'a>>) -> Self {
        let (states, controls) = (vec![State::Waiting; queue.len()], Observations::new());
        Self { reporter, queue, states, controls, passed_alone: BTreeSet::new() }
    }

    /// Runs unchanged those of the tests that have not been. False if that does not build.
    fn control(&mut self, executor: &mut dyn Executor, tests: &[&str]) -> Result<bool> {
        loop {
            let new = tests.iter().copied().filter(|test| !self.controls.contains_key(*test));
            let new = Vec::from_iter(new);
            if new.is_empty() {
                return Ok(true);
            }
            let Ran::Tests(mut ran) = executor.run(None, &new, &self.controls, false)? else {
                return Ok(false);
            };
            let failed = ran.iter().filter(|(_, outcome)| outcome.status == Status::Failed);
            let failed = Vec::from_iter(failed.map(|(test, _)| test.as_str()));
            if executor.is_cheap() && !failed.is_empty() {
                let again = executor.run(None, &failed, &ran, false)?;
                let again = if let Ran::Tests(again) = again { again } else { Observations::new() };
                let failed = ran.iter_mut().filter(|(_, outcome)| outcome.status == Status::Failed);
                failed.for_each(|(test, outcome)| outcome.agree_with(again.get(test)));
            }
            // A run ends at a test that dies, and those after it get another.
            let was_cut = ran.values().any(|outcome| outcome.status == Status::Died);
            for test in new.into_iter().filter(|_| !was_cut) {
                ran.entry(test.into()).or_insert(Observation::UNKNOWN);
            }
            self.controls.append(&mut ran);
        }
    }

    /// Starts over on a new executor, with the failing tests of these mutants. False if it does not build.
    pub(super) fn begin(&mut self, executor: &mut dyn Executor, mutants: &[usize]) -> Result<bool> {
        self.controls.clear();
        let first = |&at: &usize| self.queue[at].site.failing.iter().copied().take(FIRST_FAILING);
        let mut tests =
            Vec::from_iter(mutants.iter().flat_map(first).filter(|test| executor.has(test)));
        tests.sort_unstable();
        tests.dedup();
        self.reporter.set_step("running the failing tests with no mutant");
        self.control(executor, &tests)
    }

    /// Runs tests on a mutant and notes their effects. Returns what kept it from running, if anything.
    fn ask(
        &mut self,
        executor: &mut dyn Executor,
        at: usize,
        (tests, before): (&[&str], Status),
        until_failure: bool,
    ) -> Result<Option<Ran>> {
        let has_run =
            |test: &&str| matches!(&self.states[at], State::Ran(e) if e.contains_key(*test));
        let mut tests =
            Vec::from_iter(tests.iter().copied().filter(|t| !has_run(t) && executor.has(t)));
        // In this order, tests that share a set-up run one after another.
        tests.sort_unstable();
        if before == Status::Failed {
            self.control(executor, &tests)?;
            let fails = |test: &str| self.controls.get(test).is_some_and(|c| c.status.is_failure());
            let odd = Vec::from_iter(tests.extract_if(.., |test| !fails(test)));
            for test in odd {
                self.reporter.warn_of_control(test, "", 0);
                let has_passed =
                    self.controls.get(test).is_some_and(|c| c.status == Status::Passed);
                self.passed_alone.extend(has_passed.then(|| test.into()));
            }
        }
        if tests.is_empty() {
            return Ok(None);
        }
        let ran = match executor.run(
            Some((at, &self.queue[at])),
            &tests,
            &self.controls,
            until_failure,
        )? {
            Ran::Tests(ran) => ran,
            other => return Ok(Some(other)),
        };
        // A passing test is run unchanged only if it may have to answer for a failure.
        let broken = ran.iter().filter(|(_, outcome)| outcome.status != Status::Passed);
        let mut unknown = Vec::from_iter(broken.map(|(test, _)| test.as_str()));
        unknown.retain(|test| !self.controls.contains_key(*test));
        self.control(executor, &unknown)?;
        let mut effects = match &self.states[at] {
            State::Ran(effects) => effects.clone(),
            _ => BTreeMap::new(),
        };
        for (test, outcome) in &ran {
            let effect = match self.controls.get(test) {
                Some(control) if before == Status::Failed => outcome.against(control),
                _ if outcome.status == Status::Passed => Effect::Same,
                Some(control) if control.status == Status::Passed => {
                    // It was stopped before anyone knew that it is slow, and gets another turn.
                    if outcome.status == Status::Died
                        && control.is_slow()
                        && unknown.contains(&&**test)
                    {
                        continue;
                    }
                    outcome.against(control)
                }
                _ => Effect::Unusable,
            };
            effects.insert(test.clone(), effect);
        }
        self.states[at] = State::Ran(effects);
        Ok(None)
    }

    fn any(&self, at: usize, tests: &[&str], wanted: &[Effect]) -> bool {
        let State::Ran(effects) = &self.states[at] else { return false };
        tests.iter().any(|&test| effects.get(test).is_some_and(|effect| wanted.contains(effect)))
    }

    /// Runs the passing tests until one is broken, or all have had their turn.
    fn refute(&mut self, executor: &mut dyn Executor, at: usize) -> Result<()> {
        let site = self.queue[at].site.clone();
        let mut before = State::Waiting;
        while self.states[at] != before
            && !self.any(at, &site.passing, &[Effect::Fails, Effect::Stopped])
        {
            before = self.states[at].clone();
            self.ask(executor, at, (&site.passing, Status::Passed), true)?;
        }
        Ok(())
    }

    /// Runs a few failing tests on a mutant, and more tests as far as it is of interest. It is left
    /// waiting if this executor cannot run it.
    pub(super) fn try_mutant(&mut self, executor: &mut dyn Executor, at: usize) -> Result<()> {
        let (site, line) = (self.queue[at].site.clone(), self.queue[at].mutant.line);
        let done = self.states.iter().filter(|state| **state != State::Waiting).count();
        self.reporter.set_step(&format!(
            "mutant {} of {}, {}:{line}",
            done + 1,
            self.queue.len(),
            site.file
        ));
        let first = |tests: &[&'a str], most: usize| tests[..tests.len().min(most)].to_vec();
        let failing = first(&site.failing, FIRST_FAILING);
        if let Some(Ran::Unbuilt) = self.ask(executor, at, (&failing, Status::Failed), false)? {
            self.states[at] = State::Unbuilt;
        }
        let helps = self.any(at, &failing, &[Effect::Passes]);
        if helps {
            self.ask(executor, at, (&first(&site.failing, MOST_FAILING), Status::Failed), false)?;
        }
        if helps && executor.is_cheap() {
            self.ask(executor, at, (&first(&site.passing, SAMPLE), Status::Passed), false)?;
        }
        if helps { self.refute(executor, at) } else { Ok(()) }
    }

    /// Runs all the tests that reach a mutant which has run, as MUSE and Metallaxis would have it.
    pub(super) fn complete(&mut self, executor: &mut dyn Executor, at: usize) -> Result<()> {
        let site = self.queue[at].site.clone();
        if matches!(self.states[at], State::Ran(_)) {
            self.reporter.set_step(&format!(
                "all tests on mutant {} of {}",
                at + 1,
                self.queue.len()
            ));
            self.ask(executor, at, (&site.failing, Status::Failed), false)?;
            self.ask(executor, at, (&site.passing, Status::Passed), false)?;
        }
        Ok(())
    }

    /// The mutants that make a failing test pass, and are not known to break another.
    pub(super) fn helpful(&self) -> impl Iterator<Item = &Candidate<'a>> {
        let is_helpful = |(at, candidate): &(usize, &Candidate<'_>)| {
            self.any(*at, &candidate.site.failing, &[Effect::Passes])
                && !self.any(*at, &candidate.site.passing, &[Effect::Fails, Effect::Stopped])
        };
        self.queue.iter().enumerate().filter(is_helpful).map(|(_, candidate)| candidate)
    }

    /// The time that is left for mutants. Once one is helpful, a quarter of the budget is kept for the
    /// whole suite to run on it, unless that is plainly too little.
    pub(super) fn time_left(&self, lab: &Lab, budget: Duration) -> Duration {
        let is_kept = 2 * lab.baseline() < budget / 4 && self.helpful().next().is_some();
        let kept = if is_kept { budget / 4 } else { Duration::ZERO };
        (budget - kept).saturating_sub(lab.time_since_first_trial())
    }

    /// Fails if there is none.
    pub(super) fn check_time(&self, lab: &Lab, budget: Duration) -> Result<()> {
        if self.time_left(lab, budget).is_zero() { Err(Stop::Interrupted) } else { Ok(()) }
    }

    pub(super) fn waiting(&self) -> Vec<usize> {
        (0..self.queue.len()).filter(|&at| self.states[at] == State::Waiting).collect()
    }

    pub(super) fn mutations(&self) -> Vec<Mutation> {
        let mutation = |(candidate, state): (&Candidate<'_>, &State)| {
            let State::Ran(effects) = state else { return None };
            Some(Mutation {
                edit: candidate.edit(),
                statement: candidate.mutant.statement.clone(),
                operator: candidate.mutant.operator.name().into(),
                effects: effects.clone(),
            })
        };
        self.queue.iter().zip(&self.states).filter_map(mutation).collect()
    }
}
