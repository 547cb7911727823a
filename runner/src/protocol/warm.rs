//! Keeps a runner alive between runs of its tests, so that each costs no start.
//!
//! The runner's plug-in loads the tests, says in the *lobby* that it is ready, and waits. Each trial
//! is then a file of orders, which the plug-in answers in a journal like any others. Removing the
//! lobby ends the runner.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::{Duration, Instant};

use tracing::debug;

use super::events::Ready;
use super::journal::Journal;
use super::lines::Reader;
use super::orders::{Orders, Trial};
use crate::driver::Driver;
use crate::model::{At, Measure, Plan, Result, Round, Status, Stop, Test};

/// A test that waits uses no processor, so it gets so many times its limit by the clock, and more.
const BY_THE_CLOCK: f64 = 4.0;
const MORE_SECONDS: f64 = 2.0;

/// How an attempt to start a warm runner ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// It waits for trials.
    Ready,
    /// The tests are there, but their runner cannot stay warm.
    Cold,
    /// The command ended with no sign of a test, as when they do not build.
    NoTests,
}

/// A runner that waits for orders.
struct Waiting {
    lobby: PathBuf,
    ready: Ready,
    /// The time that it took to get ready.
    start_up: Duration,
    /// The most time that it has spent in one trial outside the tests.
    overhead: Option<Duration>,
}

/// A runner that can be started, given trials, and started again when one has ended it.
pub struct Warm<'a> {
    driver: &'a Driver,
    plan: Plan,
    starts: Sender<Plan>,
    ends: Receiver<Result<Round>>,
    runner: Option<Waiting>,
}

impl<'a> Warm<'a> {
    /// Does `work` on another thread, while this one calls `run` for each start of the runner.
    pub(crate) fn with<T: Send>(
        driver: &'a Driver,
        plan: &Plan,
        run: impl Fn(&Plan) -> Result<Round>,
        work: impl FnOnce(&mut Warm<'a>) -> T + Send,
    ) -> T {
        let plan = Plan { measure: Measure::Nothing, once: true, ..plan.clone() };
        let ((starts, plans), (rounds, ends)) = (mpsc::channel(), mpsc::channel());
        std::thread::scope(|scope| {
            let worker =
                scope.spawn(move || work(&mut Warm { driver, plan, starts, ends, runner: None }));
            plans.iter().for_each(|plan| drop(rounds.send(run(&plan))));
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// Starts the command, and waits for a runner that has this test. Its other runners run nothing.
    pub fn start(&mut self, test: &str) -> Result<Start> {
        self.stop();
        let lobby = self.driver.scratch.path();
        let mut file = Reader::open(&lobby).at(&lobby)?;
        let plan = Plan { warm: Some(lobby.clone()), ..self.plan.clone() };
        self.starts.send(plan).map_err(|_| Stop::Interrupted)?;
        let (mut journal, began, mut has_answered) = (Journal::default(), Instant::now(), false);
        loop {
            let ended = self.ends.try_recv();
            journal.catch_up(&mut file, self.driver);
            has_answered |= !journal.ready.is_empty();
            match ended {
                Err(TryRecvError::Empty) => {}
                Ok(Err(Stop::Interrupted)) => return Err(Stop::Interrupted),
                Ok(Ok(round)) if !round.tests.is_empty() => return Ok(Start::Cold),
                _ => return Ok(if has_answered { Start::Cold } else { Start::NoTests }),
            }
            for ready in journal.ready.drain(..) {
                if ready.tests.contains(test) {
                    self.runner =
                        Some(Waiting { lobby, ready, start_up: began.elapsed(), overhead: None });
                    return Ok(Start::Ready);
                }
                let nothing = Plan { only: Some(BTreeSet::new()), ..self.plan.clone() };
                let orders = Orders::new(self.driver, &nothing, (0, 1), Vec::new());
                if send(&orders, &ready.orders).is_err() {
                    let _ = fs::remove_file(&lobby);
                }
            }
            pause(began);
        }
    }

    /// Ends the runner, if it is alive.
    pub fn stop(&mut self) {
        if let Some(runner) = self.runner.take() {
            let _ = fs::remove_file(runner.lobby);
            let _ = self.ends.recv();
        }
    }

    /// The tests that it can run, unless it has to be started.
    pub fn tests(&self) -> Option<&BTreeSet<String>> {
        self.runner.as_ref().map(|runner| &runner.ready.tests)
    }

    /// Whether each trial has a process of its own, so that none can affect the next.
    pub fn forks(&self) -> bool {
        self.runner.as_ref().is_some_and(|runner| runner.ready.forks)
    }

    /// Runs a trial, and gives each test that ended. A test in which the
    /// runner died or hung has died. `None` if the runner cannot take up the trial's change.
    pub fn run(&mut self, trial: Trial) -> Result<Option<Vec<Test>>> {
        let Some(runner) = &mut self.runner else { return Ok(None) };
        let (limits, until_failure) = (trial.limits.clone(), trial.until_failure);
        let plan = Plan { only: Some(limits.keys().cloned().collect()), ..self.plan.clone() };
        let mut orders = Orders::new(self.driver, &plan, (0, 1), Vec::new());
        (orders.warm, orders.trial) = (Some(runner.lobby.clone()), Some(trial));
        let mut file = Reader::open(&orders.journal).at(&orders.journal)?;
        send(&orders, &runner.ready.orders)?;

        // A fork has timers of its own, which cost less than a restart and so come first.
        let more = MORE_SECONDS * if runner.ready.forks { 2.0 } else { 1.0 };
        let by_the_clock = |seconds: f64| Duration::from_secs_f64(BY_THE_CLOCK * seconds + more);
        let longest = by_the_clock(limits.values().copied().fold(0.0, f64::max));
        let between_tests = longest + 2 * runner.overhead.unwrap_or(runner.start_up);
        let (mut journal, began) = (Journal::default(), Instant::now());
        let (mut last_end, mut has_exited) = ((0, began), false);
        while journal.ready.is_empty() && !has_exited {
            pause(began);
            has_exited = !matches!(self.ends.try_recv(), Err(TryRecvError::Empty));
            journal.catch_up(&mut file, self.driver);
            if journal.tests.len() > last_end.0 {
                last_end = (journal.tests.len(), Instant::now());
            }
            let is_late = |(name, since): (&String, &Instant)| {
                since.elapsed() > limits.get(name).map_or(longest, |&limit| by_the_clock(limit))
            };
            let is_stuck = journal.open.is_empty() && last_end.1.elapsed() > between_tests;
            if is_stuck || journal.open.iter().any(is_late) {
                break;
            }
        }
        let _ = fs::remove_file(&orders.journal);
        debug!(after = ?began.elapsed(), "a trial ran {} of {} tests", journal.tests.len(), limits.len());
        let is_cut_short = journal.ready.is_empty() || runner.ready.forks;
        if has_exited {
            let _ = fs::remove_file(&runner.lobby);
            self.runner = None;
        } else if journal.ready.first().is_none_or(|ready| ready.spent) {
            self.stop();
        } else {
            let in_tests =
                Duration::from_secs_f64(journal.tests.values().map(|it| it.seconds).sum());
            runner.overhead = runner.overhead.max(Some(began.elapsed().saturating_sub(in_tests)));
        }
        if self.driver.settings.cancel.is_cancelled() {
            return Err(Stop::Interrupted);
        } else if journal.has_declined {
            return Ok(None);
        }

        let mut dead = Vec::from_iter(journal.open.keys().cloned());
        let ends_it = |test: &Test| {
            test.status == Status::Died || until_failure && test.status == Status::Failed
        };
        if dead.is_empty() && is_cut_short && !journal.tests.values().any(ends_it) {
            dead.extend(limits.keys().find(|name| !journal.tests.contains_key(*name)).cloned());
        }
        let dead = dead.into_iter().map(|name| (name.clone(), Test::new(&name, Status::Died)));
        journal.tests.extend(dead);
        let tests = journal.tests.into_iter().filter(|(name, _)| limits.contains_key(name));
        Ok(Some(tests.map(|(_, test)| test).collect()))
    }
}

impl Drop for Warm<'_> {
    fn drop(&mut self) {
        self.stop();
    }
}

/// The plug-in looks for the file, so it appears whole.
fn send(orders: &Orders, path: &Path) -> Result<()> {
    let draft = orders.journal.with_extension("orders");
    fs::write(&draft, serde_json::to_vec(orders).at(path)?).at(&draft)?;
    fs::rename(draft, path).at(path)
}

fn pause(since: Instant) {
    let time = since.elapsed() / 16;
    std::thread::sleep(time.clamp(Duration::from_micros(200), Duration::from_millis(20)));
}
