//! `cargo test`: the real command runs and gives the verdicts. Its tests share a process and its
//! counters, so for coverage each then runs in a process of its own.

use std::collections::{HashMap, HashSet};
use std::process::Command;
use std::sync::{Arc, Mutex};

use crosstab_analysis::Problem;

use super::libtest;
use super::workspace::{COVERAGE_CURE, Workspace, label, own_and_passed_on};
use crate::driver::{Driver, command, cores, lock, typed};
use crate::launch::{Launch, RECORD, Then};
use crate::native::{Collector, Compiler, first_text};
use crate::plan::Plan;
use crate::process::{Finished, Limit};
use crate::runners::{Attach, Runner};
use crate::stop::{Result, refuse};
use crate::suite::{Names, Round, Status, Suite, Test};
use crate::words::{option, program, subcommand, without};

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

/// libtest's options about what it prints, which we choose when we start it ourselves.
const PRINTING_SWITCHES: [&str; 5] =
    ["-q", "--quiet", "--nocapture", "--no-capture", "--show-output"];
const PRINTING_OPTIONS: [&str; 3] = ["--format", "--color", "--logfile"];
/// Those that still matter once a test is chosen.
const KEPT_SWITCHES: [&str; 2] = ["--ignored", "--include-ignored"];

struct Case {
    name: String,
    /// Absent if the program has a harness of its own, and so is one test.
    inner: Option<String>,
}

struct Program {
    launch: Launch,
    cases: Vec<Case>,
}

struct Cargo<'a> {
    driver: &'a Driver,
    head: Vec<String>,
    arguments: Vec<String>,
    workspace: Workspace<'a>,
    collector: Collector<'a>,
    /// Known once Cargo has run.
    programs: Mutex<Option<Arc<[Program]>>>,
}

impl<'a> Cargo<'a> {
    fn new(driver: &'a Driver, head: &[String], arguments: &[String]) -> Result<Self> {
        let (own, _) = own_and_passed_on(arguments);
        let workspace = Workspace::find(driver, &head[..head.len() - 1], own)?;
        let collector = Collector::new(driver, Compiler::Rustc, &workspace.target);
        let (head, arguments) = (head.to_vec(), arguments.to_vec());
        Ok(Self { driver, head, arguments, workspace, collector, programs: Mutex::default() })
    }

    /// Runs the user's command. Gives its programs, and its failures that are none of theirs.
    fn cargo_test(&self, then: Then) -> Result<(Arc<[Program]>, Vec<Problem>)> {
        let (own, passed_on) = own_and_passed_on(&self.arguments);
        let mut cargo = command(&self.head);
        let profile = [("LLVM_PROFILE_FILE", format!("{RECORD}/%m%c.profraw"))];
        let records = self.workspace.hook(&mut cargo, then, &profile)?;
        cargo.arg("--no-fail-fast");
        cargo.args(without(own, &["--no-fail-fast"], &["--target-dir"])).args(passed_on);
        let finished = self.driver.relay(&mut cargo, || true)?;
        let launches = Launch::recorded(&records)?;

        let doctests = finished.stdout.split_once("   Doc-tests ").map_or("", |(_, rest)| rest);
        let doctest = |name| {
            Problem::new(
                format!(
                    "the doctest \"{name}\" failed, and is left out: doctests give no coverage"
                ),
                "Copy it into a #[test] to have it count.",
            )
        };
        let mut failures: Vec<_> =
            libtest::failure_lists(doctests).flatten().map(doctest).collect();
        let has_failed = |launch: &Launch| launch.finished().is_some_and(|it| !it.succeeded());
        if !finished.succeeded() && failures.is_empty() && !launches.iter().any(has_failed) {
            if launches.is_empty() {
                return refuse(
                    "the tests do not build, so nothing is ranked",
                    "Cargo's errors are above.",
                );
            }
            let cause = format!("cargo test {} though no test program failed", finished.ending);
            failures.push(Problem::new(cause, "Its output is above."));
        }

        let listed = self.driver.each(cores(), &launches, |launch| self.list(launch))?;
        let mut names = Names::default();
        let programs = launches.into_iter().zip(listed).map(|(launch, listed)| {
            let label =
                label(launch.variable("CARGO_PKG_NAME").unwrap_or_default(), &launch.program);
            let case = |inner: Option<String>| {
                let name = inner.as_ref().map_or(label.clone(), |inner| format!("{label} {inner}"));
                Case { name: names.unique(name), inner }
            };
            Program { cases: listed.into_iter().map(case).collect(), launch }
        });
        Ok((lock(&self.programs).insert(programs.collect()).clone(), failures))
    }

    /// The program with the user's filters, for a run whose coverage is not wanted.
    fn filtered(&self, launch: &Launch, options: &[&str]) -> Command {
        let mut program = launch.command(self.driver);
        program.args(options);
        program.args(without(&launch.arguments, &PRINTING_SWITCHES, &PRINTING_OPTIONS));
        program.env("LLVM_PROFILE_FILE", &self.workspace.unwanted);
        program
    }

    fn list(&self, launch: &Launch) -> Result<Vec<Option<String>>> {
        // A harness that knows nothing of libtest's options would take `--list` for a run.
        if first_text(&launch.program, &["nocapture"]) == Some(None) {
            return Ok(vec![None]);
        }
        let limit = Limit::total(self.driver.timeout());
        let listed = self.driver.read(&mut self.filtered(launch, &["--list"]), limit)?;
        if listed.stderr.starts_with("error: Unrecognized option") {
            return refuse("the tests refuse their arguments", listed.stderr.trim());
        }
        let names: Vec<_> = libtest::listed(&listed.stdout).map(|it| Some(it.into())).collect();
        let is_libtest = !names.is_empty() || listed.stdout.contains("0 tests, 0 benchmarks");
        Ok(if listed.succeeded() && is_libtest { names } else { vec![None] })
    }

    /// Each case's verdict in a run of the whole program. None, if that was cut short.
    fn verdicts<'p>(
        &self,
        program: &'p Program,
        run: &Finished,
    ) -> Result<HashMap<&'p str, Status>> {
        let failures = libtest::failure_lists(&run.stdout).last().filter(|_| !run.succeeded());
        let failures: HashSet<&str> = failures.into_iter().flatten().collect();
        let inner = |case: &'p Case| case.inner.as_deref().unwrap_or_default();
        if !run.succeeded() && !program.cases.iter().any(|case| failures.contains(inner(case))) {
            return Ok(HashMap::new());
        }
        let mut ignored = String::new();
        if libtest::summary(&run.stdout).is_some_and(|summary| !summary.contains(" 0 ignored")) {
            let mut list = self.filtered(&program.launch, &["--list", "--ignored"]);
            ignored = self.driver.read(&mut list, Limit::total(self.driver.timeout()))?.stdout;
        }
        let ignored: HashSet<&str> = libtest::listed(&ignored).collect();
        let status = |inner| match (failures.contains(inner), ignored.contains(inner)) {
            (true, _) => Status::Failed,
            (_, true) => Status::Skipped,
            _ => Status::Passed,
        };
        Ok(program.cases.iter().map(|case| (&*case.name, status(inner(case)))).collect())
    }

    fn run_alone(&self, launch: &Launch, case: &Case) -> Result<Test> {
        let mut program = launch.command(self.driver);
        let Some(inner) = &case.inner else {
            program.args(&launch.arguments);
            let (finished, coverage) = self.collector.run(&mut program, self.driver.timeout())?;
            return Ok(Test::judged(&case.name, finished, coverage));
        };
        // These are the options that nextest gives, so every harness that lists takes them.
        program.args(["--exact", inner, "--nocapture"]).env("RUST_TEST_THREADS", "1");
        program.args(launch.arguments.iter().filter(|word| KEPT_SWITCHES.contains(&&***word)));
        let (mut finished, coverage) = self.collector.run(&mut program, self.driver.timeout())?;
        let summary = libtest::summary(&finished.stdout);
        if summary.is_some_and(|it| it.starts_with("ok. 0 passed; 0 failed; 1 ignored;")) {
            return Ok(Test::new(&case.name, Status::Skipped));
        }
        let exited_early = summary.is_none() && finished.stdout.contains("running 1 test");
        finished.stderr += libtest::note(&finished.stdout).unwrap_or_default();
        finished.stdout = libtest::own_output(&finished.stdout, inner).to_owned();
        let mut test = Test::judged(&case.name, finished, coverage);
        if exited_early && test.status.is_failure() {
            test.status = Status::Died;
        }
        Ok(test)
    }

    /// The case as Cargo's own run left it, if that tells all that the plan wants of it.
    fn as_cargo_ran_it(
        &self,
        program: &Program,
        case: &Case,
        verdict: Option<Status>,
        measured: bool,
    ) -> Result<Option<Test>> {
        let launch = &program.launch;
        if let Some(finished) = case.inner.is_none().then(|| launch.finished()).flatten() {
            let coverage = self.collector.collect(&launch.record, &launch.program, false)?;
            return Ok(Some(Test::judged(&case.name, finished, coverage)));
        }
        let enough = |status: &Status| match status {
            Status::Passed => !measured,
            other => *other == Status::Skipped,
        };
        Ok(verdict.filter(enough).map(|status| Test::new(&case.name, status)))
    }

    /// For a program whose process died: runs it again without the tests that die alone too.
    fn after_death(&self, program: &Program, death: &Finished, round: &mut Round) -> Result<()> {
        let status = |case: &Case| round.tests.iter().find(|it| it.name == case.name);
        let ended = |wanted: fn(Status) -> bool| {
            let cases = program.cases.iter();
            let cases = cases.filter(|case| status(case).is_some_and(|test| wanted(test.status)));
            Vec::from_iter(cases.filter_map(|case| case.inner.as_deref()))
        };
        let dead = ended(|status| status == Status::Died);
        let is_libtest = death.stdout.contains("\nrunning ");
        if dead.is_empty() && (is_libtest || ended(Status::is_failure).is_empty()) {
            let name = program.launch.program.file_name().unwrap_or_default().display();
            round.suite_failures.push(Problem::new(
                format!("{name} {} when its tests share one process", death.ending),
                "The verdicts here are those of each test alone. Look for state that the tests share.",
            ));
        }
        if dead.is_empty() || !is_libtest {
            return Ok(());
        }
        let skips: Vec<&str> = dead.iter().flat_map(|inner| ["--skip", inner]).collect();
        let mut rest = self.filtered(&program.launch, &skips);
        let finished = self.driver.read(
            &mut rest,
            Limit::Silence(self.driver.timeout().unwrap_or(std::time::Duration::MAX)),
        )?;
        let verdicts = self.verdicts(program, &finished)?;
        // `--skip` also drops the tests whose names contain a dead one's.
        let ran = |case: &&Case| !dead.iter().any(|it| case.inner.iter().any(|i| i.contains(it)));
        let known = |case: &Case| Some((case.name.clone(), *verdicts.get(&*case.name)?));
        round.together.extend(program.cases.iter().filter(ran).filter_map(known));
        Ok(())
    }

    fn jobs(&self, programs: &[Program]) -> usize {
        let threads = programs.first().and_then(|Program { launch, .. }| {
            option(&launch.arguments, &["--test-threads"]).or(launch.variable("RUST_TEST_THREADS"))
        });
        self.driver.settings.jobs.or(threads.and_then(|it| it.parse().ok())).unwrap_or_else(cores)
    }
}

impl Suite for Cargo<'_> {
    fn run(&self, plan: &Plan) -> Result<Round> {
        let (mut round, whole) = (Round::default(), plan.only.is_none());
        let known = lock(&self.programs).clone();
        let programs;
        (programs, round.suite_failures) = match known {
            _ if whole => self.cargo_test(Then::Watch(self.driver.timeout()))?,
            Some(programs) => (programs, Vec::new()),
            None => self.cargo_test(Then::Skip)?,
        };
        let (mut deaths, mut failed) = (Vec::new(), false);
        for program in programs.iter().filter(|_| whole) {
            let Some(finished) = program.launch.finished() else { continue };
            failed |= !finished.succeeded();
            let verdicts = self.verdicts(program, &finished)?;
            let is_split = program.cases.first().is_none_or(|case| case.inner.is_some());
            if verdicts.is_empty() && !finished.succeeded() && is_split {
                deaths.push((program, finished));
            }
            round.together.extend(verdicts.into_iter().map(|(name, it)| (name.to_owned(), it)));
        }

        let cases = programs.iter().flat_map(|it| it.cases.iter().map(move |case| (it, case)));
        let cases: Vec<_> = cases.filter(|(_, case)| plan.wants(&case.name)).collect();
        let measured = plan.needs_coverage(failed);
        self.driver.expect(cases.len());
        round.tests = self.driver.each(self.jobs(&programs), &cases, |&(program, case)| {
            let verdict = round.together.get(&case.name).copied();
            let known = whole.then(|| self.as_cargo_ran_it(program, case, verdict, measured));
            let test = match known.transpose()?.flatten() {
                Some(test) => test,
                None => self.run_alone(&program.launch, case)?,
            };
            self.driver.report(&test);
            Ok(test)
        })?;
        for (program, death) in deaths {
            self.after_death(program, &death, &mut round)?;
        }
        round.outline = self.collector.outline();
        Ok(round)
    }

    fn rerun_command(&self, names: &[&str]) -> String {
        let programs = lock(&self.programs).clone().unwrap_or_default();
        let cases = programs.iter().flat_map(|program| &program.cases);
        let cases = cases.filter(|case| names.contains(&case.name.as_str()));
        let inner: Vec<_> = cases.filter_map(|case| case.inner.as_deref()).collect();
        let (own, passed_on) = own_and_passed_on(&self.arguments);
        let own = without(own, &["--no-fail-fast"], &[]);
        let kept = passed_on.iter().filter(|word| KEPT_SWITCHES.contains(&word.as_str()));
        let words = self.head.iter().chain(&own).map(String::as_str).chain(["--no-fail-fast"]);
        let filter = ["--", "--exact"].into_iter().chain(kept.map(String::as_str));
        let is_filtered = !inner.is_empty();
        typed(words.chain(filter.filter(|_| is_filtered)).chain(inner))
    }

    fn coverage_cure(&self) -> String {
        COVERAGE_CURE.to_owned()
    }
}
