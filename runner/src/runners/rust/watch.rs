//! Follows `cargo test` as it runs: names the tests that take long, and applies `--timeout`.

use std::fs;
use std::time::{Duration, SystemTime};

use super::doctests::Doctests;
use super::program::{Busy, Program, Ran};
use crate::driver::{Driver, LONG};
use crate::model::{HANGING, Plan, Result, Test};
use crate::process::Ending;
use crate::shims::launch::Launches;

/// The time between two looks at the running program.
const STEP: Duration = Duration::from_millis(200);

struct Watched<'a> {
    program: Program<'a>,
    /// The size of its standard output at each look that found it grown.
    sizes: Vec<(SystemTime, usize)>,
    /// What was running too long, if it was stopped for that.
    overdue: Option<Busy>,
}

impl Watched<'_> {
    /// What had been running for `age` at the moment `now`.
    fn busy_for(&self, age: Duration, now: SystemTime) -> Result<Option<Busy>> {
        let old =
            |(at, _): &&(SystemTime, usize)| now.duration_since(*at).is_ok_and(|it| it >= age);
        let Some(&(_, size)) = self.sizes.iter().rfind(old) else { return Ok(None) };
        let stdout = self.program.launch.finished(Ending::Stopped).stdout;
        self.program.busy(&stdout[..stdout.floor_char_boundary(size)], &stdout)
    }
}

pub(super) struct Watch<'a> {
    driver: &'a Driver,
    plan: &'a Plan,
    launches: Launches,
    watched: Vec<Watched<'a>>,
    doctests: Doctests,
    last_look: SystemTime,
    last_naming: SystemTime,
    interrupted: Option<SystemTime>,
}

impl<'a> Watch<'a> {
    pub(super) fn new(driver: &'a Driver, plan: &'a Plan, launches: Launches) -> Self {
        let (watched, doctests, interrupted) = Default::default();
        let (last_look, last_naming) = (SystemTime::now(), SystemTime::now());
        Self { driver, plan, launches, watched, doctests, last_look, last_naming, interrupted }
    }

    fn catch_up(&mut self) -> Result<()> {
        for launch in self.launches.catch_up()? {
            let program = Program::new(self.driver, self.plan, launch);
            self.watched.push(Watched { program, sizes: Vec::new(), overdue: None });
        }
        Ok(())
    }

    /// Takes Cargo's newest lines, and from time to time looks at the program that is running.
    pub(super) fn take_in(&mut self, text: &str) -> Result<()> {
        self.doctests.take_in(text);
        let now = SystemTime::now();
        let is_past = |moment, age| now.duration_since(moment).is_ok_and(|it| it >= age);
        if self.driver.is_interrupted() {
            self.interrupted.get_or_insert(now);
            return Ok(());
        } else if !is_past(self.last_look, STEP) {
            return Ok(());
        }
        self.last_look = now;
        self.catch_up()?;
        let is_running = |it: &&mut Watched| self.launches.ending(&it.program.launch).is_none();
        let running = self.watched.last_mut().filter(is_running);
        let Some(watched) = running.filter(|it| it.overdue.is_none()) else { return Ok(()) };
        let [stdout, _] = watched.program.launch.streams();
        let size = fs::metadata(stdout).map_or(0, |it| it.len() as usize);
        if watched.sizes.last().is_none_or(|&(_, before)| before < size) {
            watched.sizes.push((now, size));
        }
        if let Some(limit) = self.plan.timeout {
            watched.overdue = watched.busy_for(limit, now)?;
            watched.overdue.iter().try_for_each(|_| watched.program.launch.stop())?;
        }
        if is_past(self.last_naming, HANGING) {
            self.last_naming = now;
            let names = watched.busy_for(LONG, now)?.map(|busy| match busy.certain {
                true => busy.names.into_iter().map(Some).collect(),
                false => vec![None],
            });
            for inner in names.into_iter().flatten() {
                self.driver
                    .progress
                    .still_running(&watched.program.name_of(inner.as_deref()), LONG);
            }
        }
        Ok(())
    }

    /// The programs that Cargo ran, with their verdicts, and the doctests.
    pub(super) fn finish(mut self, succeeded: bool) -> Result<(Vec<Ran<'a>>, Vec<Test>)> {
        self.catch_up()?;
        let (mut ran, mut summaries) = (Vec::new(), 0);
        for mut watched in self.watched {
            let launch = &watched.program.launch;
            let last = self.launches.last_ending(launch, self.interrupted);
            let (ending, hanging) = match (last, self.interrupted) {
                (ending @ Ending::Interrupted(_), Some(at)) => {
                    let silent = watched.sizes.last().and_then(|it| at.duration_since(it.0).ok());
                    let hanging = watched.busy_for(HANGING, at)?;
                    let is_named = hanging.as_ref().is_some_and(|busy| !busy.names.is_empty());
                    let age = silent.filter(|_| is_named).map(|it| it.max(HANGING));
                    (age.map_or(ending, Ending::Interrupted), hanging)
                }
                (Ending::Stopped, _) => {
                    let limit = self.plan.timeout;
                    (limit.map_or(Ending::Stopped, Ending::TimedOut), watched.overdue.take())
                }
                (ending, _) => (ending, None),
            };
            let run = launch.finished(ending);
            summaries += run.stdout.matches("\ntest result: ").count();
            ran.push(watched.program.judge(&run, hanging)?);
        }
        let mut doctests = self.doctests.finish(summaries);
        doctests.retain(|test| !(succeeded && test.status.is_failure()));
        Ok((ran, doctests))
    }
}
