//! CTest: the real command runs the tests and gives their verdicts. We only add to each test's
//! environment a folder for its counters.

mod build;
mod case;
mod log;
mod outer;
mod run;
mod split;
mod suite;
mod words;

use std::collections::HashMap;
use std::time::Duration;

use self::case::{Case, Listing};
use self::outer::Outer;
use self::run::{Purpose, Ran};
use self::suite::Ctest;
use super::framework::Framework;
use crate::coverage::native::{Collector, Compiler};
use crate::debug::{self, Language};
use crate::driver::Driver;
use crate::model::{Names, Plan, Result, Round, Status, Suite, refuse};
use crate::process::words::{exactly, program, typed, without};
use crate::runners::{Attach, Runner};

pub(crate) const RUNNER: Runner = Runner {
    name: "CTest",
    language: "C and C++",
    example: "ctest --test-dir build",
    recognise: |words, _| (program(words) == "ctest").then_some(1),
    detect: build::detect,
    build: |driver, head, arguments| Ok(Box::new(Ctest::new(driver, head, arguments)?)),
    attach: Attach::Program("ctest"),
    traces: false,
    needs: build::needs,
    install: &[("ctest", "Install CMake, as with `apt-get install cmake`.")],
};

/// CTest's regular expressions cannot be much longer than this.
const LONGEST_PATTERN: usize = 8000;

impl<'a> Ctest<'a> {
    fn new(driver: &'a Driver, head: &[String], arguments: &[String]) -> Result<Self> {
        if driver.sandbox().is_some() {
            build::make_variant(driver, arguments)?;
        }
        let suite = Self::listed(driver, head, arguments)?;
        // A dashboard's steps may build it.
        let is_unbuilt = |case: &&Case| {
            case.command.is_empty() && !case.is("DISABLED") && !words::is_dashboard(arguments)
        };
        if let Some(case) = suite.cases.iter().find(is_unbuilt) {
            let build = typed(["cmake", "--build", &suite.build.to_string_lossy()]);
            return refuse(
                format!(
                    "the program of the test \"{}\" is not built, so nothing is ranked",
                    case.name
                ),
                format!("Build it:\n{build}"),
            );
        }
        Ok(suite)
    }

    fn listed(driver: &'a Driver, head: &[String], arguments: &[String]) -> Result<Self> {
        const CURE: &str =
            "crosstab needs CTest 3.20 or later, and a configured build: `cmake -S . -B build`.";
        let (build, is_quiet) = build::find(driver, head, arguments)?;
        let collector = Collector::new(driver, Compiler::Unknown, &driver.root.join(&build));
        let (head, arguments, cases) = (head.to_vec(), arguments.to_vec(), Vec::new());
        let mut suite = Self { driver, head, arguments, build, is_quiet, cases, collector };

        let (mut ctest, _) = suite.in_outer(&Outer::default(), Purpose::Rerun)?;
        let listed = driver.ask(ctest.arg("--show-only=json-v1"), CURE)?;
        let json = listed.find("{\n").map_or("", |start| &listed[start..]);
        let Some(Ok(Listing { tests })) =
            serde_json::Deserializer::from_str(json).into_iter().next()
        else {
            return refuse("ctest did not list its tests", CURE);
        };
        let mut names = Names::default();
        let named = |case: Case| case.placed(&mut names, &suite.head);
        suite.cases = tests.into_iter().map(named).collect();
        Ok(suite)
    }

    /// Runs the whole command as it is, and then its tests once more if their coverage is needed.
    fn run_in_place_and_again(&self, plan: &Plan) -> Result<Round> {
        let (report, mut round) = (self.run_in_place(plan)?, Round::default());
        self.driver.resume();
        // The command may have built other tests, or changed which of them failed last.
        let may_build = words::is_dashboard(&self.arguments);
        let rebuilt = may_build.then(|| Self::listed(self.driver, &self.head, &self.arguments));
        let rebuilt = rebuilt.transpose()?;
        let is_failed_only = self.arguments.iter().any(|word| word == "--rerun-failed");
        let suite = rebuilt.as_ref().filter(|_| !is_failed_only).unwrap_or(self);

        let mut ran = suite.tests_of(report, plan, &mut round)?;
        let has_failed = ran.iter().any(|ran| ran.test.status.is_failure());
        let is_interrupted = self.driver.settings.cancel.is_interrupted();
        let due = ran.iter().filter(|ran| ran.test.status != Status::Skipped);
        let (count, slowest) = (due.clone().count(), due.map(|ran| ran.took).max());
        let may_run = !plan.once && count > 0 && (has_failed || !is_interrupted);
        if may_run && plan.needs_coverage(has_failed) {
            self.driver.progress.announce_rerun(count, "to measure each alone");
            let limit = match is_interrupted {
                true => Duration::from_secs(5),
                false => slowest.unwrap_or_default() * 5 + Duration::from_secs(30),
            };
            let timeout = Some(plan.timeout.map_or(limit, |own| own.min(limit)));
            let limited = Plan { timeout, ..plan.clone() };
            let pattern = exactly(ran.iter().map(|ran| &*ran.case.name));
            let more = if pattern.len() < LONGEST_PATTERN { &["-R", &*pattern][..] } else { &[] };
            let report = suite.run_measured(&limited, more, Purpose::Rerun)?;
            let again = suite.tests_of(report, &limited, &mut Round::default())?.into_iter();
            let mut again: HashMap<_, _> = again.map(|it| (&it.case.shown, it.test)).collect();
            for Ran { case, test, .. } in &mut ran {
                again
                    .remove(&case.shown)
                    .into_iter()
                    .for_each(|it| self.driver.progress.add_rerun(test, it));
            }
        }
        suite.conclude(plan, ran, round)
    }

    fn conclude(&self, plan: &Plan, ran: Vec<Ran>, mut round: Round) -> Result<Round> {
        self.split(plan, ran, &mut round)?;
        round.outline = self.collector.outline();
        Ok(round)
    }

    /// The test that is `name`, or whose program has that case.
    fn owner(&self, name: &str) -> Option<&Case> {
        let owns = |case: &&Case| {
            name.strip_prefix(&case.shown).is_some_and(|it| it.is_empty() || it.starts_with(' '))
        };
        self.cases.iter().filter(owns).max_by_key(|case| case.shown.len())
    }
}

impl Suite for Ctest<'_> {
    fn run(&self, plan: &Plan) -> Result<Round> {
        let is_whole = plan.only.is_none() && !plan.is_rerun;
        if is_whole && words::must_run_in_place(&self.arguments, &self.build_folder()) {
            return self.run_in_place_and_again(plan);
        }
        let mut round = Round::default();
        let wanted: Vec<_> = self.cases.iter().filter(|case| plan.wants(&case.shown)).collect();
        let pattern = exactly(wanted.iter().map(|case| &*case.name));
        let report = match &plan.only {
            None if is_whole => self.run_measured(plan, &[], Purpose::Whole)?,
            Some(_) if wanted.is_empty() => return self.conclude(plan, Vec::new(), round),
            Some(_) if pattern.len() < LONGEST_PATTERN => {
                self.run_measured(plan, &["-R", &pattern], Purpose::Part)?
            }
            _ => self.run_measured(plan, &[], Purpose::Part)?,
        };
        let mut ran = self.tests_of(report, plan, &mut round)?;
        // A fixture's set-up that fails is the reason why the test that was asked for did not run.
        ran.retain(|ran| plan.wants(&ran.test.name) || ran.test.status.is_failure());
        self.conclude(plan, ran, round)
    }

    fn record(&self, plan: &Plan) -> Result<Round> {
        debug::record(self.driver, Language::C, plan, |one| self.run(one))
    }

    fn rerun_command(&self, names: &[&str]) -> String {
        let mut owners: Vec<_> = names.iter().filter_map(|name| self.owner(name)).collect();
        let cases = names.iter().map(|name| {
            let owner = self.owner(name)?;
            let is_gtest = Framework::of(owner.program()) == Some(Framework::GoogleTest);
            name[owner.shown.len()..].strip_prefix(' ').filter(|_| is_gtest)
        });
        // GoogleTest alone takes its filter from the environment. Catch2 runs all its cases.
        let cases = cases.collect::<Option<Vec<_>>>().map(|cases| cases.join(":"));
        let cases = cases.map(|cases| format!("GTEST_FILTER={} ", typed([&*cases])));
        owners.dedup_by_key(|case| &case.name);
        let filter = exactly(owners.iter().map(|case| &*case.name));
        let own = without(
            &words::for_rerun(&self.arguments),
            &["--output-on-failure"],
            &["-R", "--tests-regex"],
        );
        let words = self.head.iter().chain(&own).map(String::as_str);
        cases.unwrap_or_default() + &typed(words.chain(["--output-on-failure", "-R", &filter]))
    }

    fn coverage_cure(&self) -> String {
        build::coverage_cure(&self.driver.root, &self.build)
    }
}
