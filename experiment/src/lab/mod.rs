//! The one engine for variants, under `why --experiments` and `inject` alike.
//!
//! Only this folder knows where a variant's files are. `work_tree.rs` writes a variant into an overlay
//! of the project, or into the copy that `copy.rs` makes and `relocation.rs` leads to. `guard.rs`
//! limits its memory and processes. This file builds a variant, runs tests on it, and derives its
//! time limits from the first run.

mod copy;
mod guard;
mod relocation;
mod work_tree;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use crosstab_analysis::{Code, Problem};
use crosstab_runner::{
    Built, Driver, Measure, Observer, Plan, Result, Round, Sandbox, Scratch, Settings, Stop,
    TestCommand,
};

use self::guard::Guard;
use self::relocation::Relocation;
pub use self::work_tree::{Variant, WorkTree};
use crate::sync::lock;

/// How the tests did on a variant.
#[derive(Debug)]
pub(crate) enum Trial {
    /// They ran. A runner that builds as it goes leaves out those that did not build.
    Ran(Round),
    /// The variant did not build, or the tests could not be loaded.
    Unbuilt,
    /// The run as a whole passed its time limit, and was ended.
    Hung,
}

/// The start of what the commands printed, which is where a compiler says most.
#[derive(Default)]
struct Transcript(Mutex<String>);

impl Observer for Transcript {
    fn output(&self, text: &str) {
        const MOST: usize = 1 << 20;
        let mut kept = lock(&self.0);
        if kept.len() < MOST {
            kept.push_str(text);
        }
    }
}

/// What the runners are told of the lab.
struct Place {
    /// Absent under an overlay, where all paths are the project's own.
    copy: Option<Relocation>,
    guard: Mutex<Guard>,
}

impl Sandbox for Place {
    fn copy(&self) -> Option<(&Path, &Path)> {
        self.copy.as_ref().map(|copy| (&*copy.from, &*copy.to))
    }

    fn relocated(&self, text: &str) -> String {
        self.copy.as_ref().map_or_else(|| text.into(), |copy| copy.forth(text))
    }

    fn seed(&self, build: &Path, own: &Path, left_out: &[&str]) {
        if let Some(copy) = self.copy.as_ref().filter(|_| !own.exists()) {
            copy::build(&copy.in_repository(build), own, left_out);
        }
    }

    fn ends_if_overgrown(&self, group: u32) -> bool {
        lock(&self.guard).ends_if_overgrown(group)
    }
}

/// An overlay or a copy of a project, which holds one variant at a time.
pub struct Lab {
    driver: Driver,
    place: Arc<Place>,
    tree: WorkTree,
    command: TestCommand,
    build_command: Option<String>,
    /// The user's limit on each test's time.
    timeout: Option<Duration>,
    transcript: Arc<Transcript>,
    /// Since when time counts against the budget.
    clock: OnceLock<Instant>,
    /// How long the run took that the time limits are derived from.
    baseline: OnceLock<Duration>,
}

impl Lab {
    /// A lab in a copy, which it makes in `scratch`. The folders are the root and the repository of a
    /// [`Subject`](crate::Subject). The settings' `sandbox` and `observer` are replaced by the lab's own.
    pub fn in_copy(
        [root, repository]: [&Path; 2],
        scratch: Scratch,
        command: TestCommand,
        mut settings: Settings,
    ) -> Result<Self> {
        let to = scratch.root().join("copy").join(repository.file_name().unwrap_or_default());
        copy::repository(repository, &to, scratch.root())?;
        let copy = Relocation::new(repository.into(), to.clone());
        settings.environment.extend(copy.variables());
        Self::new([&copy.in_copy(root), &to], Some(copy), scratch, command, settings)
    }

    /// Likewise, in the project's own folder. This process must have entered the overlay.
    pub(crate) fn in_overlay(
        folders: [&Path; 2],
        scratch: Scratch,
        command: TestCommand,
        settings: Settings,
    ) -> Result<Self> {
        Self::new(folders, None, scratch, command, settings)
    }

    fn new(
        [root, repository]: [&Path; 2],
        copy: Option<Relocation>,
        scratch: Scratch,
        command: TestCommand,
        mut settings: Settings,
    ) -> Result<Self> {
        let transcript = Arc::new(Transcript::default());
        let place = Arc::new(Place { copy, guard: Mutex::default() });
        settings.sandbox = Some(place.clone());
        settings.observer = transcript.clone();
        Ok(Self {
            tree: WorkTree::new(root.into(), repository.into()),
            driver: Driver::with_scratch(root, settings, scratch)?,
            place,
            command,
            build_command: None,
            timeout: None,
            transcript,
            clock: OnceLock::new(),
            baseline: OnceLock::new(),
        })
    }

    /// Runs this shell command before each build, for a test command that builds nothing.
    #[must_use]
    pub fn built_by(mut self, build_command: Option<String>) -> Self {
        self.build_command = build_command;
        self
    }

    /// Fails any test that runs for longer than this.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Option<Duration>) -> Self {
        self.timeout = timeout;
        self
    }

    /// The files that its tests see.
    pub fn tree(&self) -> &WorkTree {
        &self.tree
    }

    pub(crate) fn timeout(&self) -> Option<Duration> {
        self.timeout
    }

    /// Fails once the work has been cancelled.
    pub(crate) fn check_cancelled(&self) -> Result<()> {
        if self.driver.settings().cancel.is_cancelled() { Err(Stop::Interrupted) } else { Ok(()) }
    }

    /// From now on, stops a variant that takes far more memory or processes than any so far.
    pub fn confine(&self) {
        lock(&self.place.guard).arm(true);
    }

    /// Does `work`, which must run only the unchanged program, and raises the limits to suit it.
    pub(crate) fn unconfined<T>(&self, work: impl FnOnce() -> T) -> T {
        lock(&self.place.guard).arm(false);
        let done = work();
        self.confine();
        done
    }

    /// Takes a run whose tests ended as the baseline for the limits on time, memory and processes.
    /// Only the first call counts for that, and any later one starts the clock.
    pub(crate) fn calibrate(&self, took: Duration) {
        self.start_clock();
        self.baseline.get_or_init(|| took);
        self.confine();
    }

    /// How long that run took.
    pub(crate) fn baseline(&self) -> Duration {
        self.baseline.get().copied().unwrap_or_default()
    }

    /// Starts to count time against the budget, unless the baseline is yet to be taken.
    pub(crate) fn start_clock(&self) {
        if self.baseline.get().is_some() {
            self.clock.get_or_init(Instant::now);
        }
    }

    /// The time that counts against the budget. Unless it was started sooner, the clock runs from the
    /// end of the first trial after the baseline, since that trial builds the mutants.
    pub(crate) fn time_since_first_trial(&self) -> Duration {
        self.clock.get().map_or(Duration::ZERO, Instant::elapsed)
    }

    /// A plan for these tests, with no coverage, and a time limit that ends an endless loop soon.
    pub(crate) fn plan(&self, tests: impl IntoIterator<Item = impl Into<String>>) -> Plan {
        let limit = self.baseline.get().map(|&baseline| 2 * baseline + Duration::from_secs(2));
        let timeout = [limit, self.timeout].into_iter().flatten().min();
        Plan { measure: Measure::Nothing, timeout, ..Plan::only(tests) }
    }

    /// Builds a variant, for any number of plans. The inner error says why it does not build.
    pub fn build(&self, variant: &Variant) -> Result<Result<Built<'_>, Problem>> {
        self.tree.apply(variant)?;
        self.take_output();
        let prepared = self.build_command.iter().try_for_each(|line| self.driver.shell(line));
        let built = unless_interrupted(prepared.and_then(|()| self.command.build(&self.driver)))?;
        Ok(built.inspect_err(|_| self.start_clock()))
    }

    /// Runs a plan on a variant that was built. If the plan has no time limit for each test, the
    /// whole run gets five times the baseline, and five seconds more.
    pub(crate) fn run(&self, suite: &Built<'_>, plan: &Plan) -> Result<Trial> {
        let baseline = self.baseline.get().filter(|_| plan.timeout.is_none());
        let relocated = |names: &BTreeSet<String>| {
            names.iter().map(|name| self.place.relocated(name)).collect()
        };
        // A test's name may hold a path, as may its message.
        let plan = &Plan { only: plan.only.as_ref().map(relocated), ..plan.clone() };
        let ran = match baseline.map(|&baseline| 5 * baseline + Duration::from_secs(5)) {
            Some(limit) => self.driver.settings().cancel.within(limit, || suite.run(plan)),
            None => suite.run(plan),
        };
        self.start_clock();
        match ran {
            Ok(round) => Ok(Trial::Ran(self.with_real_paths(round))),
            Err(Stop::Refused(_)) => Ok(Trial::Unbuilt),
            Err(Stop::Interrupted) if baseline.is_some() => {
                self.check_cancelled().map(|()| Trial::Hung)
            }
            Err(Stop::Interrupted) => Err(Stop::Interrupted),
        }
    }

    /// The round with the paths that its tests would have in the project.
    pub(crate) fn with_real_paths(&self, mut round: Round) -> Round {
        if let Some(copy) = &self.place.copy {
            for test in &mut round.tests {
                (test.name, test.message) = (copy.back(&test.name), copy.back(&test.message));
            }
        }
        round
    }

    /// Builds a variant and runs a plan on it.
    pub(crate) fn try_variant(&self, variant: &Variant, plan: &Plan) -> Result<Trial> {
        self.build(variant)?.map_or(Ok(Trial::Unbuilt), |suite| self.run(&suite, plan))
    }

    /// Replaces a file by text that no language accepts, and runs a plan whose tests need that file.
    /// If the round `is_unchanged`, the tests use a stale build or an installed package, and would
    /// notice no mutant either. The inner error says so.
    pub(crate) fn check_reach(
        &self,
        file: &str,
        plan: &Plan,
        is_unchanged: impl FnOnce(&Round) -> bool,
    ) -> Result<Result<(), Problem>> {
        let broken = Variant::from([(file.into(), Some(b"#error\n) nonsense (\n".into()))]);
        let cause = "the tests do not notice changes to it";
        Ok(match self.try_variant(&broken, plan)? {
            Trial::Ran(round) if is_unchanged(&round) => {
                Err(Problem::coded(Code::NotRebuilt, cause).in_file(file))
            }
            _ => Ok(()),
        })
    }

    /// What was printed since the last build began, or since this was last called.
    pub fn take_output(&self) -> String {
        std::mem::take(&mut lock(&self.transcript.0))
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        // If the work was cancelled, this ends what the tests left running.
        let _ = self.driver.finish();
    }
}

fn unless_interrupted<T>(done: Result<T>) -> Result<Result<T, Problem>> {
    match done {
        Ok(done) => Ok(Ok(done)),
        Err(Stop::Refused(problem)) => Ok(Err(problem)),
        Err(Stop::Interrupted) => Err(Stop::Interrupted),
    }
}
