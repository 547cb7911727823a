//! Runs mutants on a runner that stays alive between them, and keeps each from affecting the next.
//!
//! Python forks for each trial. Node.js and the JVM load the project's code afresh, but libraries may
//! keep state. So when a mutant seems to change a test there, the test runs again with no mutant. If
//! it does not end as it first did, state has leaked, and the runner is started again.

use std::collections::{BTreeMap, BTreeSet};

use crosstab_analysis::experiments::Effect;
use crosstab_analysis::lang::is_same_failure;
use crosstab_runner::{Change, Result, Start, Status, Trial, Warm};

use super::executors::{Executor, Ran};
use super::queue::{Candidate, switch_id};
use crate::lab::{Lab, Variant};
use crate::observation::{Observation, Observations};

/// How many seconds a test may take on the unchanged program, before it counts as hung.
const CONTROL_LIMIT: f64 = 5.0;

/// How a mutant gets into the runner.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Loading {
    /// Its file is changed.
    FromFile,
    /// The program has it built in, behind the switch.
    BySwitch,
}

pub(super) struct Warmed<'a, 'b> {
    lab: &'a Lab,
    warm: &'a mut Warm<'b>,
    loading: Loading,
    /// The test by which the runner is told from the command's others.
    anchor: &'a str,
    /// The tests that failed in the real run, with their messages.
    failing: &'a BTreeMap<String, String>,
    /// Those that the runner has, without any that do not fail on it as they did in the real run.
    tests: BTreeSet<String>,
    forks: bool,
    /// The least time that each test has taken with no mutant. Its first run also loads libraries.
    seconds: BTreeMap<String, f64>,
    /// Whether a mutant has run since the runner was last shown to be sound.
    is_used: bool,
    /// For each file, whether the runner takes up changes to it.
    reaches: BTreeMap<String, bool>,
}

impl<'a, 'b> Warmed<'a, 'b> {
    /// `warm` has been started, and has `anchor` among its tests.
    pub(super) fn new(
        lab: &'a Lab,
        warm: &'a mut Warm<'b>,
        loading: Loading,
        (anchor, failing): (&'a str, &'a BTreeMap<String, String>),
    ) -> Self {
        let (tests, forks) = (warm.tests().cloned().unwrap_or_default(), warm.forks());
        let (seconds, reaches, is_used) = Default::default();
        Self { lab, warm, loading, anchor, failing, tests, forks, seconds, is_used, reaches }
    }

    fn write(&self, variant: &Variant) -> Result<()> {
        match self.loading {
            Loading::FromFile => self.lab.tree().apply(variant),
            Loading::BySwitch => Ok(()),
        }
    }

    fn trial(
        &mut self,
        change: Option<Change>,
        limits: BTreeMap<String, f64>,
        until_failure: bool,
    ) -> Result<Option<Observations>> {
        let observe = |test: crosstab_runner::Test| {
            let mut outcome = Observation::of_test(&test);
            outcome.seconds = test.seconds;
            (test.name, outcome)
        };
        let is_control = change.is_none();
        let ran = self.warm.run(Trial { change, limits, until_failure })?;
        // Code that is loaded a second time may fail for that reason, as when a library has kept a class.
        let first_runs = ran
            .iter()
            .flatten()
            .filter(|it| is_control && !self.forks && !self.seconds.contains_key(&it.name));
        for test in first_runs.filter(|test| test.status == Status::Failed) {
            if self
                .failing
                .get(&test.name)
                .is_some_and(|real| !is_same_failure(real, &test.message))
            {
                self.tests.remove(&test.name);
            }
        }
        Ok(ran.map(|tests| tests.into_iter().map(observe).collect()))
    }

    /// Starts the runner again if it has ended. False if it does not come back.
    fn revive(&mut self) -> Result<bool> {
        if self.warm.tests().is_none() {
            self.write(&Variant::new())?;
            self.is_used = false;
            if self.warm.start(self.anchor)? != Start::Ready {
                self.tests.clear();
            }
        }
        Ok(self.warm.tests().is_some())
    }

    fn unchanged(&mut self, tests: &[&str]) -> Result<Option<Observations>> {
        if !self.revive()? {
            return Ok(None);
        }
        self.write(&Variant::new())?;
        let limit = self.lab.timeout().map_or(CONTROL_LIMIT, |it| it.as_secs_f64());
        let limits = tests.iter().map(|&test| (test.into(), limit.min(CONTROL_LIMIT)));
        let ran = self.trial(None, limits.collect(), false)?;
        for (test, outcome) in ran.iter().flatten().filter(|_| !self.forks) {
            let least = self.seconds.entry(test.clone()).or_insert(outcome.seconds);
            *least = least.min(outcome.seconds);
        }
        Ok(ran)
    }

    fn changed(
        &mut self,
        (change, variant): (Change, &Variant),
        tests: &[&str],
        controls: &Observations,
        until_failure: bool,
    ) -> Result<Option<Observations>> {
        // A new runner would load its libraries on the mutant's time.
        if self.warm.tests().is_none() && !self.forks {
            let survives =
                |test: &&str| controls.get(*test).is_some_and(|it| it.status != Status::Died);
            self.unchanged(&Vec::from_iter(tests.iter().copied().filter(survives)))?;
        }
        if !self.revive()? {
            return Ok(None);
        }
        self.write(variant)?;
        let limit = |test: &str| match controls.get(test) {
            Some(control) if control.status != Status::Died => {
                let mut control = control.clone();
                control.seconds = self.seconds.get(test).copied().unwrap_or(control.seconds);
                control.limit()
            }
            _ => Observation::FIRST_LIMIT,
        };
        let limits = tests.iter().map(|&test| (test.into(), limit(test))).collect();
        self.is_used = true;
        self.trial(Some(change), limits, until_failure)
    }

    fn change_of(&self, at: usize, candidate: &Candidate<'_>) -> Change {
        match self.loading {
            Loading::BySwitch => Change::Switch(switch_id(at)),
            Loading::FromFile => Change::File {
                path: self.lab.tree().path(candidate.site.file),
                before: candidate.site.source.to_string(),
                line: candidate.mutant.line,
            },
        }
    }

    /// Whether the tests notice when the mutant's file is nonsense. They do not if they load a build
    /// of it, or if it was loaded once and for all.
    fn is_reached(
        &mut self,
        (at, candidate): (usize, &Candidate<'_>),
        tests: &[&str],
        controls: &Observations,
    ) -> Result<bool> {
        let file = candidate.site.file;
        if !self.reaches.contains_key(file) {
            let broken = Variant::from([(file.into(), Some(b") nonsense (\n".into()))]);
            let ran =
                self.changed((self.change_of(at, candidate), &broken), tests, controls, false)?;
            let differs = |ran: Observations| ran.is_empty() || deviation(&ran, controls).is_some();
            self.reaches.insert(file.into(), ran.is_some_and(differs));
        }
        Ok(self.reaches[file])
    }

    /// Whether this test still ends as it first did with no mutant. If not, the runner is ended.
    fn is_sound(&mut self, test: &str, controls: &Observations) -> Result<bool> {
        let again = self.unchanged(&[test])?.unwrap_or_default();
        self.is_used = again.is_empty() || deviation(&again, controls).is_some();
        if self.is_used {
            self.warm.stop();
        }
        Ok(!self.is_used)
    }

    fn mutated(
        &mut self,
        (at, candidate): (usize, &Candidate<'_>),
        tests: &[&str],
        controls: &Observations,
        until_failure: bool,
    ) -> Result<Option<Observations>> {
        let file = candidate.site.file;
        if self.reaches.get(file) == Some(&false) {
            return Ok(None);
        }
        loop {
            let may_be_tainted = self.is_used && self.warm.tests().is_some();
            let change = (self.change_of(at, candidate), &candidate.variant());
            let Some(ran) = self.changed(change, tests, controls, until_failure)? else {
                return Ok(None);
            };
            if self.forks || ran.is_empty() {
                return Ok(Some(ran));
            }
            let Some(test) = deviation(&ran, controls) else {
                let is_seen = self.loading == Loading::BySwitch
                    || self.is_reached((at, candidate), tests, controls)?;
                return Ok(is_seen.then_some(ran));
            };
            self.reaches.insert(file.into(), true);
            let can_check = self.warm.tests().is_some() && controls[test].status != Status::Died;
            // A leak of the mutant's own making does not put its results in doubt.
            if !can_check || self.is_sound(test, controls)? || !may_be_tainted {
                return Ok(Some(ran));
            }
        }
    }
}

/// A test that did not end as it does with no mutant.
fn deviation<'a>(ran: &'a Observations, controls: &Observations) -> Option<&'a str> {
    let differs = |(test, outcome): &(&String, &Observation)| {
        let control = controls.get(*test).filter(|control| control.status != Status::Skipped);
        control.is_some_and(|control| outcome.against(control) != Effect::Same)
    };
    ran.iter().find(differs).map(|(test, _)| test.as_str())
}

impl Executor for Warmed<'_, '_> {
    fn run(
        &mut self,
        mutant: Option<(usize, &Candidate<'_>)>,
        tests: &[&str],
        controls: &Observations,
        until_failure: bool,
    ) -> Result<Ran> {
        self.lab.check_cancelled()?;
        let ran = match mutant {
            Some(mutant) => self.mutated(mutant, tests, controls, until_failure)?,
            None => {
                let ran = self.unchanged(tests)?.unwrap_or_default();
                let was_cut = ran.values().any(|it| it.status == Status::Died);
                // An ordinary run may yet make these fail.
                for &test in tests.iter().filter(|test| self.failing.contains_key(**test)) {
                    let is_steady = |now: &Observation| {
                        controls.get(test).is_none_or(|first| now.fails_like(first))
                    };
                    if !ran.get(test).map_or(was_cut, |it| it.status.is_failure() && is_steady(it))
                    {
                        self.tests.remove(test);
                    }
                }
                Some(ran)
            }
        };
        Ok(match ran {
            None => Ran::Unsupported,
            Some(ran) if ran.is_empty() && mutant.is_some() => match self.loading {
                Loading::FromFile => Ran::Unbuilt,
                // The program is built, so the mutant has failed the set-up of the tests.
                Loading::BySwitch => Ran::Tests([(tests[0].into(), Observation::STOPPED)].into()),
            },
            Some(ran) => Ran::Tests(ran),
        })
    }

    fn has(&self, test: &str) -> bool {
        self.tests.contains(test)
    }

    fn is_cheap(&self) -> bool {
        true
    }
}
