//! `go test`: the real command runs, with a hook in Go's testing package that notes as each test
//! starts, fails and ends. In a build with coverage, the hook notes the counters too.

mod blocks;
mod command;
mod coverage;
mod journal;
mod once;
mod output;
mod overlay;
mod package;
mod reruns;
mod rewrite;
mod rounds;
mod tokens;

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::Mutex;
use std::time::{Instant, SystemTime};

use crosstab_analysis::Problem;

use self::blocks::{Blocks, import_path};
use self::command::GoTest;
use self::journal::Journal;
use self::package::{Package, Programs};
use self::reruns::Reruns;
use super::{Attach, Runner};
use crate::debug::{self, Language};
use crate::driver::{Driver, LONG};
use crate::model::{HANGING, Measure, Plan, Result, Round, Stop, Suite, refuse};
use crate::parallel::{self, cores, lock};
use crate::process::words::{exactly, program, subcommand};
use crate::process::{Ending, Limit};
use crate::protocol::{Launch, Reader, ShimAction};
use crate::shims::launch::{Build, Launches, patience};

pub(crate) const RUNNER: Runner = Runner {
    name: "go test",
    language: "Go",
    example: "go test ./...",
    recognise: |words, _| subcommand(words, &["test"]).filter(|_| program(words) == "go"),
    detect: |root| root.join("go.mod").exists().then(|| "go test ./...".into()),
    build: |driver, head, arguments| Ok(Box::new(Go::new(driver, head, arguments)?)),
    attach: Attach::Program("go"),
    traces: false,
    needs: |driver, _| {
        let (mut go, cure) = (Command::new("go"), "Put Go 1.20 or later on the PATH.");
        // Asked for another toolchain by go.mod, Go would download it.
        let go = driver.tool("Go", go.arg("version").env("GOTOOLCHAIN", "local"), [1, 20], cure);
        vec![go, driver.debugger(Language::Go)]
    },
    install: &[("go", "Install Go 1.20 or later, as with `apt-get install golang`.")],
};

pub(super) struct Go<'a> {
    driver: &'a Driver,
    go_test: GoTest<'a>,
    /// For each kind of build, once it has been made.
    programs: [Mutex<Option<Programs>>; 3],
}

/// Follows the journals of the programs that run for long, to name the tests that do.
struct Watch {
    launches: Launches,
    all: Vec<Launch>,
    running: Vec<(Launch, Option<Reader>, Journal)>,
    last_look: Instant,
}

impl Watch {
    fn look(&mut self, driver: &Driver) -> Result<()> {
        if self.last_look.elapsed() < HANGING {
            return Ok(());
        }
        self.last_look = Instant::now();
        for launch in self.launches.catch_up()? {
            self.all.push(launch.clone());
            self.running.push((launch, None, Journal::default()));
        }
        self.running.retain(|(launch, ..)| self.launches.ending(launch).is_none());
        for (launch, reader, journal) in &mut self.running {
            let age = launch.age_at(SystemTime::now());
            if age >= LONG && reader.is_none() {
                *reader = Reader::open(&launch.journal()).ok();
            }
            // A damaged journal is reported when it is read for its verdicts.
            let _ = reader.as_mut().map(|reader| journal.read(reader, false));
            for test in journal.running().filter(|test| test.since + LONG <= age) {
                let name = format!("{}.{}", import_path(&launch.folder), test.name);
                driver.progress.still_running(&name, age - test.since);
            }
        }
        Ok(())
    }
}

/// The package in the name of a test, unless that can be read in two ways.
fn package_of(test: &str) -> Option<&str> {
    let mut starts =
        [".Test", ".Example", ".Fuzz"].into_iter().flat_map(|it| test.match_indices(it));
    let (at, _) = starts.next().filter(|_| starts.next().is_none())?;
    Some(&test[..at])
}

fn unbuilt<T>() -> Result<T> {
    refuse("the tests do not build, so nothing is ranked", "Go's errors are above.")
}

impl<'a> Go<'a> {
    fn new(driver: &'a Driver, head: &[String], arguments: &[String]) -> Result<Self> {
        let go_test = GoTest::new(driver, &head[..head.len() - 1], arguments)?;
        Ok(Self { driver, go_test, programs: Default::default() })
    }

    /// Keeps and gives the programs that a build's command has recorded.
    fn recorded(&self, build: Build, launches: Vec<Launch>) -> Programs {
        let named = |launch: Launch| (import_path(&launch.folder), launch);
        let mut programs: Programs = launches.into_iter().map(named).collect();
        programs.sort_by(|a, b| a.0.cmp(&b.0));
        lock(&self.programs[build as usize]).insert(programs).clone()
    }

    /// The programs of a build, which is made if need be, and not run. A run that stopped early may
    /// have left too few.
    fn programs(
        &self,
        plan: &Plan,
        build: Build,
        are_enough: impl Fn(&Programs) -> bool,
    ) -> Result<Programs> {
        if let Some(known) = lock(&self.programs[build as usize]).clone().filter(are_enough) {
            return Ok(known);
        }
        let (mut go, mut launches) = self.go_test.command(
            plan,
            (build, ShimAction::Skip),
            &self.packages_for(plan, build),
        )?;
        let finished = self.driver.read(&mut go, Limit::None)?;
        if let Ending::Interrupted(_) = finished.ending {
            return Err(Stop::Interrupted);
        } else if !finished.succeeded() {
            self.driver.progress.echo(&finished.stderr);
            return unbuilt();
        }
        Ok(self.recorded(build, launches.catch_up()?))
    }

    /// The packages that a build for the debugger or of a variant needs. None stands for all of the user's.
    fn packages_for(&self, plan: &Plan, build: Build) -> Vec<String> {
        // Each variant is built afresh, so no program is known yet.
        if self.driver.sandbox().is_some() && self.go_test.has_wildcard() {
            let all: Option<BTreeSet<_>> =
                plan.only.iter().flatten().map(|it| package_of(it)).collect();
            return all.into_iter().flatten().map(String::from).collect();
        }
        let known = self.known_programs();
        let package = |name: &String| Some(known[Self::split(&known, name)?.0].0.clone());
        let all: Option<BTreeSet<_>> = plan.only.iter().flatten().map(package).collect();
        Vec::from_iter(all.filter(|_| build == Build::Debug).unwrap_or_default())
    }

    fn known_programs(&self) -> Programs {
        self.programs.iter().find_map(|known| lock(known).clone()).unwrap_or_default()
    }

    /// Runs the user's command. Gives its programs with their endings, and a failure if it failed
    /// though none of them did.
    fn run_whole(
        &self,
        plan: &Plan,
        build: Build,
    ) -> Result<(Programs, Vec<Ending>, Option<Problem>)> {
        let (mut go, launches) = self.go_test.command(plan, (build, ShimAction::Watch), &[])?;
        let (all, running, mut interrupted, mut is_unbuilt) = Default::default();
        let mut watch = Watch { launches, all, running, last_look: Instant::now() };
        let finished = self.driver.follow(plan.apply(&mut go), |text| {
            let signs = [" [build failed]", " [setup failed]"];
            is_unbuilt = is_unbuilt || signs.iter().any(|sign| text.contains(sign));
            if self.driver.is_interrupted() {
                Option::get_or_insert_with(&mut interrupted, SystemTime::now);
            }
            watch.look(self.driver).map(|()| true)
        })?;
        let Watch { mut launches, mut all, .. } = watch;
        all.extend(launches.catch_up()?);
        let programs = self.recorded(build, all);
        let endings = programs.iter().map(|(_, it)| launches.last_ending(it, interrupted));
        let endings = Vec::from_iter(endings);
        let has_failed = !finished.succeeded() && interrupted.is_none();
        if has_failed && (is_unbuilt || programs.is_empty()) {
            return unbuilt();
        }
        let unexplained = has_failed && endings.iter().all(|it| *it == Ending::Exited(0));
        let failure = unexplained.then(|| {
            let cause = format!("go test {} though none of its tests failed", finished.ending);
            Problem::new(cause, "Its output is above.")
        });
        Ok((programs, endings, failure))
    }

    fn jobs(&self) -> usize {
        self.driver.settings.jobs.or(self.go_test.packages_at_once()).unwrap_or_else(cores)
    }

    /// The package that has the test, by the longest path that fits, and the test's name there.
    fn split<'n>(programs: &Programs, name: &'n str) -> Option<(usize, &'n str)> {
        let fits = programs
            .iter()
            .enumerate()
            .filter_map(|(at, (path, _))| Some((at, name.strip_prefix(path)?.strip_prefix('.')?)));
        fits.min_by_key(|(_, inner)| inner.len())
    }

    /// Runs the named tests of these programs, one at a time in each package.
    fn run_named<'p>(
        &'p self,
        programs: &'p Programs,
        blocks: Option<&'p Blocks>,
        (plan, names): (&'p Plan, &BTreeSet<String>),
    ) -> Result<Vec<Package<'p>>> {
        let mut wanted = vec![Vec::new(); programs.len()];
        for (at, inner) in names.iter().filter_map(|name| Self::split(programs, name)) {
            wanted[at].push(inner.to_owned());
        }
        let work: Vec<_> = programs.iter().zip(wanted).filter(|(_, it)| !it.is_empty()).collect();
        parallel::each(self.jobs(), &work, |&((path, launch), ref wanted)| {
            let mut package = Package::new(self.driver, plan, blocks, (path, launch));
            package.serial = true;
            package.run(Some(wanted))?;
            Ok(package)
        })
    }

    /// Runs tests again for their coverage, if they have none of their own.
    fn measure(&self, reruns: &Reruns, packages: &mut [Package]) -> Result<()> {
        if !reruns.announce(packages) {
            return Ok(());
        }
        let has_all = |known: &Programs| {
            packages.iter().all(|package| known.iter().any(|(path, _)| path == package.path))
        };
        match self.programs(reruns.plan, Build::Covered, has_all) {
            Ok(programs) => reruns.run(packages, &programs, self.go_test.blocks()?)?,
            Err(Stop::Refused(_)) => self.driver.progress.warn(
                "the tests do not build with coverage, so they have none",
                "To see why, run them with -coverpkg=./...",
            ),
            // The verdicts are in. A run that is cancelled is refused as the driver finishes.
            Err(Stop::Interrupted) => {}
        }
        Ok(())
    }
}

impl Suite for Go<'_> {
    fn run(&self, plan: &Plan) -> Result<Round> {
        let (driver, started, mut round) = (self.driver, Instant::now(), Round::default());
        let is_wanted_now = plan.needs_coverage(plan.once) && !self.go_test.has_own_coverage();
        // Atomic counters would hide races from the detector.
        let is_covered = (is_wanted_now || plan.only.is_some()) && !self.go_test.detects_races();
        let build = if is_covered { Build::Covered } else { Build::Plain };
        let is_measured = is_covered && plan.measure != Measure::Nothing;
        let blocks = is_measured.then(|| self.go_test.blocks()).transpose()?;
        let programs;
        let mut packages = if let Some(names) = &plan.only {
            let has_all =
                |known: &Programs| names.iter().all(|it| Self::split(known, it).is_some());
            programs = self.programs(plan, build, has_all)?;
            self.run_named(&programs, blocks, (plan, names))?
        } else {
            let (endings, failure);
            (programs, endings, failure) = self.run_whole(plan, build)?;
            round.suite_failures.extend(failure);
            let ended: Vec<_> = programs.iter().zip(endings).collect();
            parallel::each(self.jobs(), &ended, |&((path, launch), ending)| {
                let mut package = Package::new(driver, plan, blocks, (path, launch));
                package.finish(ending, plan.once || driver.is_interrupted())?;
                Ok(package)
            })?
        };
        let found = packages.iter().flat_map(|package| package.tests.values());
        let tests = Vec::from_iter(found.map(|it| &it.test).filter(|it| plan.wants(&it.name)));
        driver.progress.expect(tests.len());
        tests.iter().for_each(|test| driver.progress.report(test));
        let has_failed = tests.iter().any(|test| test.status.is_failure());
        let interrupted = driver.is_interrupted();
        if plan.needs_coverage(has_failed) && !plan.once && (has_failed || !interrupted) {
            driver.resume();
            let (jobs, patience) = (self.jobs(), patience(started.elapsed()));
            self.measure(
                &Reruns { driver, plan, jobs, patience, interrupted, is_covered },
                &mut packages,
            )?;
        }
        for package in packages {
            round.suite_failures.extend(package.failures);
            let tests = package.tests.into_values().map(|found| found.test);
            round.tests.extend(tests.filter(|test| plan.wants(&test.name)));
        }
        round.outline = self.go_test.outline();
        Ok(round)
    }

    fn record(&self, plan: &Plan) -> Result<Round> {
        debug::record(self.driver, Language::Go, plan, |one| {
            let has_all = |known: &Programs| {
                one.only.iter().flatten().all(|name| Self::split(known, name).is_some())
            };
            let programs = self.programs(plan, Build::Debug, has_all)?;
            let names = one.only.clone().unwrap_or_default();
            let packages = self.run_named(&programs, None, (one, &names))?;
            let tests = packages.into_iter().flat_map(|package| package.tests.into_values());
            let tests = tests.map(|found| found.test).filter(|test| one.wants(&test.name));
            Ok(Round { tests: tests.collect(), ..Round::default() })
        })
    }

    fn rerun_command(&self, names: &[&str]) -> String {
        let programs = self.known_programs();
        let found = names.iter().filter_map(|name| Self::split(&programs, name));
        let pattern =
            |name: &str| Vec::from_iter(name.split('/').map(|it| exactly([it]))).join("/");
        let (packages, patterns): (BTreeSet<_>, Vec<_>) =
            found.map(|(at, inner)| (programs[at].0.as_str(), pattern(inner))).unzip();
        self.go_test.typed_for(&patterns.join("|"), packages)
    }

    fn coverage_cure(&self) -> String {
        "Only the packages of the module are measured: name others with -coverpkg.".to_owned()
    }
}
