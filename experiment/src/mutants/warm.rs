//! Gives mutants to a runner that stays alive, and has an ordinary run confirm those that mend a test.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use crosstab_analysis::experiments::Effect;
use crosstab_analysis::{Dataset, Verdict};
use crosstab_runner::{Built, Result, Start, Status, Warm};

use super::campaign::{Campaign, State};
use super::executors::{Executor, Ran, Rebuilt, Switched};
use super::warm_executor::{Loading, Warmed};
use crate::lab::{Lab, Variant};
use crate::observation::Observations;

/// The mutants that mend a test for whose confirmation some of the budget is kept.
const TO_CONFIRM: usize = 3;

/// The mutants that are left for warm runners of one build.
pub(super) struct Batch<'a, 'b> {
    pub lab: &'a Lab,
    pub data: &'a Dataset,
    pub campaign: &'a mut Campaign<'b>,
    pub loading: Loading,
    pub left: Vec<usize>,
    pub budget: Duration,
    pub is_thorough: bool,
}

impl Batch<'_, '_> {
    /// Those that no warm runner can take are left waiting. Tells how the first start ended.
    pub(super) fn run(&mut self, suite: &Built<'_>) -> Result<Start> {
        let (lab, mut first) = (self.lab, None);
        while !self.left.is_empty() {
            self.campaign.check_time(lab, self.budget)?;
            let sites = self.left.iter().map(|&at| &self.campaign.queue[at].site);
            let tests = sites.flat_map(|site| site.failing.iter().chain(&site.passing).copied());
            let (plan, mut unconfirmed) = (lab.plan(BTreeSet::from_iter(tests)), Vec::new());
            if self.loading == Loading::FromFile {
                lab.tree().apply(&Variant::new())?;
            }
            let started = suite.keep_warm(&plan, |warm| self.serve(warm, &mut unconfirmed));
            let confirmed = match self.loading {
                Loading::FromFile => self.confirm(&mut Rebuilt(lab), &unconfirmed),
                Loading::BySwitch => self.confirm(&mut Switched { lab, suite }, &unconfirmed),
            };
            let start = confirmed.and(started)?;
            first.get_or_insert(start);
            if start != Start::Ready {
                break;
            }
        }
        Ok(first.unwrap_or(Start::Cold))
    }

    /// Starts the runner of the first mutant's tests, and gives it every mutant that it can test.
    fn serve(&mut self, warm: &mut Warm<'_>, unconfirmed: &mut Vec<usize>) -> Result<Start> {
        let (queue, began) = (&self.campaign.queue, Instant::now());
        let failing_of = |&at: &usize| queue[at].site.failing.iter().copied();
        let failing = self.data.tests().filter(|test| test.verdict == Verdict::Failed);
        let failing = failing.map(|test| (test.name, test.stack)).collect();
        let Some(anchor) = failing_of(&self.left[0]).next() else { return Ok(Start::Cold) };
        let start = warm.start(anchor)?;
        if start != Start::Ready {
            return Ok(start);
        }
        let start_up = began.elapsed();
        self.lab.calibrate(start_up);
        let executor = &mut Warmed::new(self.lab, warm, self.loading, (anchor, &failing));
        let is_own = |at: &usize| failing_of(at).any(|test| executor.has(test));
        let own = Vec::from_iter(self.left.iter().copied().filter(is_own));
        self.campaign.begin(executor, &own)?;
        for &at in &own {
            self.left.retain(|&other| other != at);
            unconfirmed.push(at);
            self.campaign.try_mutant(executor, at)?;
            if self.mended_by(at).is_empty() {
                unconfirmed.pop();
            }
            // An ordinary run also has its tests to run and its runner to end.
            let needed = start_up.mul_f64(1.5 * unconfirmed.len().min(TO_CONFIRM) as f64);
            let time_left = self.campaign.time_left(self.lab, self.budget);
            if time_left <= needed.min(self.budget / 2) {
                return Ok(start);
            }
        }
        for &at in own.iter().filter(|_| self.is_thorough) {
            self.campaign.complete(executor, at)?;
        }
        Ok(start)
    }

    /// The failing tests that a mutant makes pass, unless it is known to break another.
    fn mended_by(&self, at: usize) -> Vec<&str> {
        let State::Ran(effects) = &self.campaign.states[at] else { return Vec::new() };
        let is_broken =
            |test: &&str| matches!(effects.get(*test), Some(Effect::Fails | Effect::Stopped));
        let is_harmless = !self.campaign.queue[at].site.passing.iter().any(is_broken);
        let mended = effects.iter().filter(|(_, effect)| is_harmless && **effect == Effect::Passes);
        mended.map(|(test, _)| test.as_str()).collect()
    }

    /// A mutant whose tests do not pass in an ordinary run, or that gets none, counts as not run.
    fn confirm(&mut self, ordinary: &mut dyn Executor, mutants: &[usize]) -> Result<()> {
        // If time runs out, it is better to have one mutant of each statement than all of one.
        let place = |at: usize| {
            let candidate = &self.campaign.queue[at];
            (candidate.site.file, &candidate.mutant.statement)
        };
        let earlier =
            |at: usize| mutants.iter().filter(|&&it| it < at && place(it) == place(at)).count();
        let mut ordered = mutants.to_vec();
        ordered.sort_by_cached_key(|&at| earlier(at));
        let mut done = Ok(());
        for at in ordered {
            let passes = done.and_then(|()| self.passes(ordinary, at));
            match (&passes, &mut self.campaign.states[at]) {
                (Ok(true), State::Ran(effects)) => effects.retain(|_, it| *it != Effect::Unusable),
                (_, state) => *state = State::Waiting,
            }
            // The warm runner may not have been able to run all the passing tests.
            done = passes.and_then(|passes| match passes {
                true => self.campaign.try_mutant(ordinary, at),
                false => Ok(()),
            });
        }
        done
    }

    fn passes(&self, ordinary: &mut dyn Executor, at: usize) -> Result<bool> {
        self.lab.check_cancelled()?;
        let (tests, mutant) = (self.mended_by(at), Some((at, &self.campaign.queue[at])));
        if tests.is_empty() {
            return Ok(false);
        }
        let Ran::Tests(ran) = ordinary.run(mutant, &tests, &Observations::new(), false)? else {
            return Ok(false);
        };
        Ok(tests.iter().all(|&test| ran.get(test).is_some_and(|it| it.status == Status::Passed)))
    }
}
