//! `cargo test`: the real command runs, with the user's own build, and gives the verdicts. Its tests
//! share a process, so for coverage each then runs in a process of its own, from a build of ours.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::Mutex;
use std::time::Instant;

use crosstab_analysis::Problem;

use super::program::{Case, KEPT_SWITCHES, Program, Ran, Standing};
use super::reruns::Reruns;
use super::targets::Origin;
use super::watch::Watch;
use super::workspace::{COVERAGE_CURE, Workspace, own_and_passed_on};
use crate::debug::{self, Language};
use crate::driver::Driver;
use crate::model::{Names, Plan, Result, Round, Status, Stop, Suite, refuse};
use crate::parallel::{self, lock};
use crate::process::words::{command, program, subcommand, typed, without};
use crate::process::{Ending, Limit};
use crate::protocol::{Launch, ShimAction};
use crate::runners::{Attach, Runner};
use crate::shims::launch::{Build, patience};

pub(crate) const RUNNER: Runner = Runner {
    name: "cargo test",
    language: "Rust",
    example: "cargo test",
    recognise: |words, _| subcommand(words, &["test", "t"]).filter(|_| program(words) == "cargo"),
    detect: |root| root.join("Cargo.toml").exists().then(|| "cargo test".into()),
    build: |driver, head, arguments| Ok(Box::new(Cargo::new(driver, head, arguments)?)),
    attach: Attach::Program("cargo"),
    traces: false,
    needs: |driver, _| super::needs(driver),
    install: &[("cargo", "Install Rust with `rustup default stable`.")],
};

/// A build's test programs, in the order in which Cargo runs them.
#[derive(Clone)]
struct Programs {
    launches: Vec<Launch>,
    /// Whether Cargo would go on to look for doctests.
    documented: bool,
}

struct Cargo<'a> {
    driver: &'a Driver,
    head: Vec<String>,
    arguments: Vec<String>,
    workspace: Workspace<'a>,
    /// For each kind of build, once it has been asked for.
    programs: [Mutex<Option<Programs>>; 2],
    /// Each test seen so far, with its program and its name there.
    known: Mutex<BTreeMap<String, (Origin, Option<String>)>>,
}

impl<'a> Cargo<'a> {
    fn new(driver: &'a Driver, head: &[String], arguments: &[String]) -> Result<Self> {
        let (own, _) = own_and_passed_on(arguments);
        let workspace = Workspace::find(driver, &head[..head.len() - 1], own)?;
        let (head, arguments) = (head.to_vec(), arguments.to_vec());
        let (programs, known) = Default::default();
        Ok(Self { driver, head, arguments, workspace, programs, known })
    }

    /// The programs of a build, which is made if need be, and not run.
    fn programs(&self, build: Build) -> Result<Programs> {
        if let Some(known) = lock(&self.programs[build as usize]).clone() {
            return Ok(known);
        }
        let mut cargo = command(&self.head);
        let (own, passed_on) = own_and_passed_on(&self.arguments);
        let arguments = [&without(own, &["-q", "--quiet", "--timings"], &[]), passed_on].concat();
        let mut launches =
            self.workspace.hook(&mut cargo, &arguments, (build, ShimAction::Skip), &[])?;
        // This spares the compiling of doctests, which would not be run.
        let finished = self.driver.read(cargo.env("RUSTDOC", "true"), Limit::None)?;
        if let Ending::Interrupted(_) = finished.ending {
            return Err(Stop::Interrupted);
        } else if !finished.succeeded() {
            self.driver.progress.echo(&finished.stderr);
            return unbuilt();
        }
        let documented = finished.stderr.contains("Doc-tests");
        let programs = Programs { launches: launches.catch_up()?, documented };
        Ok(lock(&self.programs[build as usize]).insert(programs).clone())
    }

    /// Gives the program's cases their full names, which `names` keeps apart.
    fn name(&self, program: &Program, cases: &mut [Case], names: &mut Names) {
        let mut known = lock(&self.known);
        for Case { inner, test, .. } in cases {
            test.name = names.unique(program.name_of(inner.as_deref()));
            known.insert(test.name.clone(), ((&program.launch).into(), inner.clone()));
        }
    }

    /// Runs the user's command, and then what that leaves to be measured.
    fn run_whole(&self, plan: &Plan) -> Result<Round> {
        let (driver, started, mut round) = (self.driver, Instant::now(), Round::default());
        // A variant is built only once, in our way.
        let build = if driver.sandbox().is_some() { Build::Covered } else { Build::Plain };
        let mut cargo = command(&self.head);
        let arguments =
            without(&self.arguments, &[], if plan.is_rerun { &["--logfile"] } else { &[] });
        let launches =
            self.workspace.hook(&mut cargo, &arguments, (build, ShimAction::Watch), &[])?;
        let mut watch = Watch::new(driver, plan, launches);
        let finished =
            driver.follow(plan.apply(&mut cargo), |text| watch.take_in(text).map(|()| true))?;
        let patience = patience(started.elapsed());
        let interrupted = driver.is_interrupted();
        driver.resume();

        let (mut ran, mut doctests) = watch.finish(finished.succeeded())?;
        let mut names = Names::default();
        ran.iter_mut().for_each(|it| self.name(&it.program, &mut it.cases, &mut names));
        let has_failed = ran.iter().any(|it| it.has_failed());
        let doctest_failed = doctests.iter().any(|test| test.status.is_failure());
        if !finished.succeeded() && !interrupted && !has_failed && !doctest_failed {
            if ran.is_empty() && doctests.is_empty() {
                return unbuilt();
            }
            let cause = format!("cargo test {} though no test program failed", finished.ending);
            round.suite_failures.push(Problem::new(cause, "Its output is above."));
        }

        let reruns = Reruns { driver, plan, patience, interrupted };
        if !plan.once && reruns.announce_unfinished(&ran) {
            self.rerun(&reruns, &mut ran, |case| !case.is_judged())?;
        }
        for test in &mut doctests {
            test.name = names.unique(std::mem::take(&mut test.name));
            if test.status.is_failure() {
                round.suite_failures.push(Problem::new(
                    format!("the doctest \"{}\" failed, and doctests give no coverage", test.name),
                    "Copy it into a #[test] to have its lines ranked.",
                ));
            }
        }
        let cases = || ran.iter().flat_map(|it| &it.cases);
        driver.progress.expect(cases().count() + doctests.len());
        cases()
            .map(|case| &case.test)
            .chain(&doctests)
            .for_each(|test| driver.progress.report(test));

        let is_due = |case: &Case| case.is_judged() && case.test.status != Status::Skipped;
        let is_wanted = plan.needs_coverage(has_failed) && (has_failed || !interrupted);
        let due = if is_wanted && !plan.once { cases().filter(|it| is_due(it)).count() } else { 0 };
        if due > 0 {
            driver.progress.announce_rerun(due, "to measure each alone");
            self.rerun(&reruns, &mut ran, is_due)?;
        }
        if has_failed && !interrupted && !self.has("--no-fail-fast") {
            let known = lock(&self.programs[Build::Covered as usize]).clone();
            let programs = known.or_else(|| self.programs(build).ok());
            if programs.is_some_and(|all| all.go_on_after(ran.len())) {
                driver.progress.note_once(
                    "Cargo stopped at the first test program that failed. To run the later tests \
                     too, add --no-fail-fast."
                        .into(),
                );
            }
        }
        for it in ran {
            round.suite_failures.extend(it.unexplained());
            round.tests.extend(it.cases.into_iter().map(|case| case.test));
        }
        round.tests.extend(doctests);
        Ok(round)
    }

    /// Runs the cases that are due alone, in our build.
    fn rerun(
        &self,
        reruns: &Reruns,
        ran: &mut [Ran],
        is_due: impl Fn(&Case) -> bool,
    ) -> Result<()> {
        match self.programs(Build::Covered) {
            Ok(covered) => {
                reruns.run(ran, is_due, covered.launches, self.workspace.collector()?)?
            }
            Err(Stop::Refused(_)) => self.driver.progress.warn(
                "the tests do not build with coverage, so they have none",
                "To see why, run them with RUSTFLAGS=-Cinstrument-coverage.",
            ),
            // The verdicts are in. A run that is cancelled is refused as the driver finishes.
            Err(Stop::Interrupted) => {}
        }
        Ok(())
    }

    /// Runs each test that the plan names in a process of its own.
    fn run_named(&self, plan: &Plan) -> Result<Round> {
        let (mut round, mut names) = (Round::default(), Names::default());
        for launch in self.programs(Build::Covered)?.launches {
            let program = Program::new(self.driver, plan, launch);
            let mut cases = program.cases(Standing::Unreached)?;
            self.name(&program, &mut cases, &mut names);
            cases.retain(|case| plan.wants(&case.test.name));
            self.driver.progress.expect(cases.len());
            round.tests.extend(parallel::each(program.jobs(), &cases, |case| {
                let (test, _) =
                    program.run_alone(self.workspace.collector()?, case, plan.timeout)?;
                self.driver.progress.report(&test);
                Ok(test)
            })?);
        }
        Ok(round)
    }

    fn has(&self, switch: &str) -> bool {
        own_and_passed_on(&self.arguments).0.iter().any(|word| word == switch)
    }
}

fn unbuilt<T>() -> Result<T> {
    refuse("the tests do not build, so nothing is ranked", "Cargo's errors are above.")
}

impl Programs {
    /// Whether there seem to be more tests after the first `count` programs.
    fn go_on_after(&self, count: usize) -> bool {
        let has_example = |entry: walkdir::DirEntry| {
            let signs = ["/// ```", "//! ```", "doc = include_str!"];
            fs::read_to_string(entry.path()).is_ok_and(|it| signs.iter().any(|s| it.contains(s)))
        };
        let folders: BTreeSet<_> = self.launches.iter().map(|it| it.folder.join("src")).collect();
        let mut sources = folders.into_iter().flat_map(walkdir::WalkDir::new).flatten();
        self.launches.len() > count || self.documented && sources.any(has_example)
    }
}

impl Suite for Cargo<'_> {
    fn run(&self, plan: &Plan) -> Result<Round> {
        let round = if plan.only.is_some() { self.run_named(plan) } else { self.run_whole(plan) }?;
        Ok(Round { outline: self.workspace.outline(), ..round })
    }

    fn record(&self, plan: &Plan) -> Result<Round> {
        debug::record(self.driver, Language::Rust, plan, |one| self.run(one))
    }

    fn rerun_command(&self, names: &[&str]) -> String {
        let known = lock(&self.known);
        let named = Vec::from_iter(names.iter().filter_map(|&name| known.get(name)));
        let origins = BTreeSet::from_iter(named.iter().map(|(origin, _)| origin));
        let inner = BTreeSet::from_iter(named.iter().filter_map(|(_, inner)| inner.as_deref()));
        let (own, passed_on) = own_and_passed_on(&self.arguments);
        let own = without(own, &["--no-fail-fast"], &[]);
        let narrowed = self.workspace.metadata().ok().and_then(|it| it.narrowed(&own, &origins));
        let goes_on = (narrowed.is_none() || origins.len() > 1).then_some("--no-fail-fast");
        let own = narrowed.unwrap_or(own);
        let kept = passed_on.iter().filter(|word| KEPT_SWITCHES.contains(&word.as_str()));
        let words = self.head.iter().chain(&own).map(String::as_str).chain(goes_on);
        let filter = ["--", "--exact"].into_iter().chain(kept.map(String::as_str));
        let is_filtered = !inner.is_empty();
        typed(words.chain(filter.filter(|_| is_filtered)).chain(inner))
    }

    fn coverage_cure(&self) -> String {
        COVERAGE_CURE.to_owned()
    }
}
