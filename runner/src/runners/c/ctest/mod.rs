//! CTest: the real command runs the tests and gives their verdicts. We only add to each test's
//! environment a folder for its counters.

mod build;
mod case;
mod log;
mod outer;
mod split;

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crosstab_analysis::Problem;

use self::case::{Case, Listing};
use self::log::Verdicts;
use self::outer::Outer;
use super::framework::Framework;
use crate::driver::{Driver, command, typed};
use crate::native::{Collector, Compiler};
use crate::plan::Plan;
use crate::runners::{Attach, Runner};
use crate::stop::{Result, refuse};
use crate::suite::{Names, Round, Status, Suite, Test, ends};
use crate::words::{exactly, option, program, without};

pub(crate) const RUNNER: Runner = Runner {
    name: "CTest",
    language: "C and C++",
    example: "ctest --test-dir build",
    recognise: |words, _| (program(words) == "ctest").then_some(1),
    detect: build::detect,
    build: |driver, head, arguments| Ok(Box::new(Ctest::list(driver, head, arguments)?)),
    attach: Attach::Program("ctest"),
    traces: false,
    needs: build::needs,
    install: &[("ctest", "Install CMake, as with `apt-get install cmake`.")],
};

/// The switches that would hide or cut the lines that we read, and the options that would lead
/// CTest out of our folder, or cut those lines too.
const DROPPED: ([&str; 3], [&str; 10]) = (
    ["-Q", "--quiet", "--progress"],
    [
        "--test-dir",
        "--output-junit",
        "-T",
        "--test-action",
        "-M",
        "--test-model",
        "-D",
        "--dashboard",
        "-W",
        "--max-width",
    ],
);
/// CTest's regular expressions cannot be much longer than this.
const LONGEST_PATTERN: usize = 8000;

struct Ctest<'a> {
    driver: &'a Driver,
    head: Vec<String>,
    arguments: Vec<String>,
    /// From the root.
    build: PathBuf,
    cases: Vec<Case>,
    collector: Collector<'a>,
}

/// A test as CTest ran it.
struct Ran<'a> {
    case: &'a Case,
    test: Test,
    timed_out: bool,
}

impl<'a> Ctest<'a> {
    fn list(driver: &'a Driver, head: &[String], arguments: &[String]) -> Result<Self> {
        const CURE: &str =
            "crosstab needs CTest 3.20 or later, and a configured build: `cmake -S . -B build`.";
        if driver.original.is_some() {
            build::make_in_copy(driver, arguments)?;
        }
        let build = build::find(driver, head, arguments)?;
        let collector = Collector::new(driver, Compiler::Unknown, &driver.root.join(&build));
        let (head, arguments) = (head.to_vec(), arguments.to_vec());
        let mut suite = Self { driver, head, arguments, build, cases: Vec::new(), collector };

        let (mut ctest, _) = suite.ctest(&Outer::default())?;
        // Some projects run their programs to list the tests.
        suite.collector.discard(&mut ctest);
        let listed = driver.ask(ctest.arg("--show-only=json-v1"), CURE)?;
        let json = listed.find("{\n").map_or("", |start| &listed[start..]);
        let Some(Ok(Listing { tests })) =
            serde_json::Deserializer::from_str(json).into_iter().next()
        else {
            return refuse("ctest did not list its tests", CURE);
        };
        if let Some(case) = tests.iter().find(|it| it.command.is_empty() && !it.is("DISABLED")) {
            let build = typed(["cmake", "--build", &suite.build.to_string_lossy()]);
            return refuse(
                format!(
                    "the program of the test \"{}\" is not built, so nothing is ranked",
                    case.name
                ),
                format!("Build it:\n{build}"),
            );
        }
        let mut names = Names::default();
        let named = |case: Case| case.shown_as(&mut names);
        suite.cases = tests.into_iter().map(named).collect();
        Ok(suite)
    }

    /// The user's command, sent to a new folder of ours, and that folder.
    fn ctest(&self, outer: &Outer) -> Result<(Command, PathBuf)> {
        let folder = outer.write(self.driver, &self.driver.root.join(&self.build))?;
        let mut ctest = command(&self.head);
        ctest.args(without(&self.arguments, &DROPPED.0, &DROPPED.1)).arg("--test-dir").arg(&folder);
        // A preset names the build's folder in this setting, which older versions prefer.
        ctest.arg("--overwrite").arg(format!("BuildDirectory={}", folder.display()));
        ctest.env_remove("CTEST_PROGRESS_OUTPUT").env_remove("CLICOLOR_FORCE");
        Ok((ctest, folder))
    }

    /// Gives each test the folder within `counters` that has its place in our list, or if it has
    /// namesakes, a folder that has CTest's number for it.
    fn measuring(&self, plan: &Plan, counters: &Path) -> Outer {
        let variables = |test: &Command, folder: String| {
            let variables = self.collector.variables(test, &counters.join(folder));
            let assigned = |(name, to): (_, std::ffi::OsString)| format!("{name}={}", to.display());
            Vec::from_iter(variables.into_iter().map(assigned))
        };
        let (mut outer, places) = (Outer::default(), self.places());
        for (at, case) in self.cases.iter().enumerate() {
            if places[&*case.name].len() == 1 {
                let own = case.list("ENVIRONMENT").map(String::from);
                let all = own.chain(variables(&case.start(), format!("at-{at}")));
                outer.set(&case.name, "ENVIRONMENT", &Vec::from_iter(all));
            }
            if let Some(limit) = plan.timeout {
                outer.set(&case.name, "TIMEOUT", &[limit.as_secs_f64().to_string()]);
            }
        }
        let shared = places.iter().filter(|(_, places)| places.len() > 1).map(|(name, _)| *name);
        let shared: Vec<_> = shared.collect();
        if !shared.is_empty() {
            outer.set_for_namesakes(&shared, &variables(&Command::new(""), "<number>".into()));
        }
        outer
    }

    /// For each name, the places in our list of the tests that have it.
    fn places(&self) -> HashMap<&str, VecDeque<usize>> {
        let mut places: HashMap<_, VecDeque<_>> = HashMap::new();
        for (at, case) in self.cases.iter().enumerate() {
            places.entry(&*case.name).or_default().push_back(at);
        }
        places
    }

    /// Runs the user's command with `more` arguments. A failure that is no test's goes in `round`.
    fn run_ctest(&self, plan: &Plan, more: &[&str], round: &mut Round) -> Result<Vec<Ran<'_>>> {
        let counters = self.driver.folder()?;
        let (mut ctest, folder) = self.ctest(&self.measuring(plan, &counters))?;
        ctest.args(more).args(self.driver.settings.jobs.map(|jobs| format!("-j{jobs}")));
        let given = |name| option(&self.arguments, &[name]);
        if let Some(report) = given("--output-junit") {
            ctest.arg("--output-junit").arg(self.driver.root.join(&self.build).join(report));
        }
        self.collector.discard(&mut ctest);

        let places = self.places();
        let collect = |number: usize, name: &str| {
            let Some(places) = places.get(name) else { return Ok(None) };
            let own =
                if places.len() == 1 { format!("at-{}", places[0]) } else { number.to_string() };
            self.collector.collect(&counters.join(own), self.cases[places[0]].program(), false)
        };
        // Counters are read while the next tests run, unless a test may run again.
        let may_repeat = self.arguments.iter().any(|word| word.starts_with("--repeat"))
            || given("--preset").is_some();
        let (mut verdicts, mut measured) = (Verdicts::default(), HashMap::new());
        let finished = self.driver.follow(&mut ctest, |text| {
            for line in text.lines() {
                let Some(number) = verdicts.read(line).filter(|_| !may_repeat) else { continue };
                measured.insert(number, collect(number, &verdicts.tests[&number].name)?);
            }
            Ok(true)
        })?;

        let log = fs::read(folder.join("Testing/Temporary/LastTest.log")).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let (outputs, mut left, mut ran) = (log::outputs(&log), places.clone(), Vec::new());
        for (number, verdict) in verdicts.tests {
            let at = left.get_mut(&*verdict.name).and_then(VecDeque::pop_front);
            let Some((at, status)) = at.zip(verdict.status) else { continue };
            let case = &self.cases[at];
            let mut test = Test::new(&case.shown, status);
            test.coverage =
                measured.remove(&number).map_or_else(|| collect(number, &case.name), Ok)?;
            test.output = outputs.get(&number).copied().unwrap_or_default().to_owned();
            if status.is_failure() {
                let said = format!("{}\n{}", verdict.reason, ends(test.output.trim()));
                let unsaid =
                    if case.is("WILL_FAIL") { "passed, but has WILL_FAIL" } else { "failed" };
                test.message =
                    Some(said.trim()).filter(|it| !it.is_empty()).unwrap_or(unsaid).into();
            }
            if let Some(set_up) = verdict.lacks {
                let cause = format!("the tests that need the fixture of \"{set_up}\" did not run");
                self.driver.warn(cause, "Mend the test that failed to set it up first.");
            }
            ran.push(Ran { case, test, timed_out: verdict.timed_out });
        }
        if !finished.succeeded() && !ran.iter().any(|ran| ran.test.status.is_failure()) {
            let cause = format!("ctest {} though no test failed", finished.ending);
            round.suite_failures.push(Problem::new(cause, "Its output is above."));
        } else if ran.is_empty() && !self.cases.is_empty() && more.is_empty() {
            return refuse(
                "ctest did not say how its tests did",
                "Do not let its preset be quiet.",
            );
        }
        Ok(ran)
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
        let mut round = Round::default();
        let whole: Vec<_> = self.cases.iter().filter(|case| plan.wants(&case.shown)).collect();
        let pattern = exactly(whole.iter().map(|case| &*case.name));
        let mut ran = match &plan.only {
            Some(_) if whole.is_empty() => Vec::new(),
            Some(_) if pattern.len() < LONGEST_PATTERN => {
                self.run_ctest(plan, &["-R", &pattern], &mut round)?
            }
            _ => self.run_ctest(plan, &[], &mut round)?,
        };
        // A fixture's set-up that fails is the reason why the test that was asked for did not run.
        ran.retain(|ran| plan.wants(&ran.test.name) || ran.test.status.is_failure());
        self.split(plan, ran, &mut round)?;
        self.driver.expect(round.tests.len());
        round.tests.iter().for_each(|test| self.driver.report(test));
        for skipped in round.tests.iter_mut().filter(|test| test.status == Status::Skipped) {
            skipped.coverage = None;
        }
        round.outline = self.collector.outline();
        Ok(round)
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
        let own = without(&self.arguments, &["--output-on-failure"], &["-R", "--tests-regex"]);
        let words = self.head.iter().chain(&own).map(String::as_str);
        cases.unwrap_or_default() + &typed(words.chain(["--output-on-failure", "-R", &filter]))
    }

    fn coverage_cure(&self) -> String {
        build::coverage_cure(&self.driver.root, &self.build)
    }
}
