//! A GoogleTest or Catch2 program that the user starts themselves.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crosstab_analysis::Problem;

use super::{Framework, Program, announce, catch2, gtest, read_report};
use crate::coverage::native::{Collector, Compiler, has_coverage};
use crate::debug::{self, Language};
use crate::driver::Driver;
use crate::model::{At, Plan, Result, Round, Suite, Test, refuse};
use crate::process::words::{command, typed};
use crate::process::{Ending, Finished};
use crate::runners::c::assigned;
use crate::runners::needs::Need;
use crate::runners::{Attach, Runner};

pub(crate) const GOOGLETEST: Runner = Runner {
    name: "GoogleTest",
    language: "C and C++",
    example: "build/tests",
    recognise: |words, root| (framework(words, root)? == Framework::GoogleTest).then_some(1),
    detect: |_| None,
    build: |driver, head, arguments| Ok(Box::new(Standalone::new(driver, head, arguments)?)),
    attach: Attach::Never,
    traces: false,
    needs: |driver, call| {
        let program = &call.head[call.head.len() - 1];
        // Its notes may lie anywhere in the build, which is mostly the folder above or that one's.
        let path = driver.root.join(program);
        let mut near = path.ancestors().skip(1).take(2).chain([&*driver.root]);
        let build =
            match near.any(|folder| folder.starts_with(&driver.root) && has_coverage(folder)) {
                true => Need::met("a build with coverage"),
                false => Need::doubtful(
                    format!("{program} seems to be built without coverage"),
                    "Compile and link it with `--coverage -O0`.",
                ),
            };
        vec![build, driver.debugger(Language::C)]
    },
    install: &[],
};

pub(crate) const CATCH2: Runner = Runner {
    name: "Catch2",
    recognise: |words, root| (framework(words, root)? != Framework::GoogleTest).then_some(1),
    ..GOOGLETEST
};

/// That of the program whose path is the first word.
fn framework(words: &[String], root: &Path) -> Option<Framework> {
    Framework::of(&root.join(words.first().filter(|word| word.contains(std::path::is_separator))?))
}

struct Standalone<'a> {
    driver: &'a Driver,
    collector: Collector<'a>,
    framework: Framework,
    path: PathBuf,
    /// The program, after any launcher.
    head: Vec<String>,
    arguments: Vec<String>,
}

impl<'a> Standalone<'a> {
    fn new(driver: &'a Driver, head: &[String], arguments: &[String]) -> Result<Self> {
        let path = driver.root.join(&head[head.len() - 1]);
        let Some(framework) = Framework::of(&path) else {
            return refuse(format!("{} is not a test program", path.display()), "Build it first.");
        };
        let collector = Collector::new(driver, Compiler::Unknown, &driver.root);
        let (head, arguments) = (head.to_vec(), arguments.to_vec());
        Ok(Self { driver, collector, framework, path, head, arguments })
    }

    fn program<'p>(&'p self, plan: &'p Plan) -> Program<'p> {
        // A launcher would set these after we have, so it is given the others only.
        let start = || {
            let is_ours =
                |name: &str| name.starts_with("GCOV_PREFIX") || name == "LLVM_PROFILE_FILE";
            let ours = assigned(&self.head).filter(|(name, _)| is_ours(name));
            let ours: Vec<_> = ours.map(|(name, value)| format!("{name}={value}")).collect();
            command(&Vec::from_iter(self.head.iter().filter(|it| !ours.contains(it)).cloned()))
        };
        let file = (self.framework, &*self.path);
        Program::new((self.driver, &self.collector, plan), file, start, &self.arguments)
    }

    fn show(&self, tests: &[Test]) {
        self.driver.progress.expect(tests.len());
        tests.iter().for_each(|test| self.driver.progress.report(test));
    }

    /// Runs the user's command, which writes its counters and reports where it always does, unless
    /// this is a rerun. Gives its end as that of one test, and any report that Catch2 wrote for us.
    fn run_whole(&self, program: &Program) -> Result<(Test, Ending, String)> {
        let (mut whole, report) = (command(&self.head), self.driver.scratch.path());
        let is_rerun = program.plan.is_rerun;
        match self.framework {
            Framework::GoogleTest => {
                whole.args(&self.arguments).args(is_rerun.then_some("--gtest_output="))
            }
            _ if is_rerun => {
                let plain = catch2::without_reporting(&self.arguments);
                whole.args(plain).args(["-r", "xml", "-o"]).arg(&report)
            }
            Framework::Catch2v2 => whole.args(&self.arguments),
            Framework::Catch2v3 => {
                whole.args(&self.arguments).args(catch2::also_xml(&self.arguments, &report))
            }
        };
        if is_rerun {
            self.collector.discard(&mut whole);
        }
        let mut growing = File::create(&report).and_then(|_| File::open(&report)).at(&report)?;
        // Until a case is seen to start, the limit is that of all of them together.
        let cases = if program.timeout.is_some() { program.list()?.len().max(1) } else { 1 };
        let mut limit = program.timeout.map(|each| each.saturating_mul(cases as u32));
        let (mut name, mut since) = (self.head.join(" "), Instant::now());
        let (mut output, mut age) = (String::new(), Duration::ZERO);
        let finished = self.driver.follow(program.plan.apply(&mut whole), |text| {
            output += text;
            let mut more = Vec::new();
            growing.read_to_end(&mut more).at(&report)?;
            let started = match self.framework {
                Framework::GoogleTest => gtest::last_started(text),
                _ => catch2::xml::last_started(&String::from_utf8_lossy(&more)),
            };
            if let Some(started) = started {
                (name, since, limit) = (started, Instant::now(), program.timeout);
            }
            age = since.elapsed();
            self.driver.progress.still_running(&name, age);
            Ok(limit.is_none_or(|limit| age < limit))
        })?;
        let ending = match (finished.ending, program.timeout) {
            (Ending::Stopped, Some(limit)) => Ending::TimedOut(limit),
            (Ending::Interrupted(_), _) => Ending::Interrupted(age),
            (ending, _) => ending,
        };
        let status = Test::judged("", Finished { ending, ..Finished::UNSTARTED }, None).status;
        let test = Test { message: ending.to_string(), output, ..Test::new("", status) };
        Ok((test, ending, read_report(&report)))
    }
}

impl Suite for Standalone<'_> {
    fn run(&self, plan: &Plan) -> Result<Round> {
        let (program, mut round) = (self.program(plan), Round::default());
        if plan.only.is_some() {
            let wanted = program.list()?.into_iter().filter(|name| plan.wants(name));
            round.tests = program.run_each(&Vec::from_iter(wanted))?;
            self.show(&round.tests);
        } else {
            let started = Instant::now();
            let (whole, ending, report) = self.run_whole(&program)?;
            self.driver.resume();
            let mut account = program.account(&whole, Some(report), started.elapsed())?;
            let has_failed = whole.status.is_failure() || account.has_failure();
            account.plan_reruns(self.driver, plan, has_failed);
            self.show(&account.tests);
            announce(self.driver, [&account]);
            program.rerun(&mut account)?;
            let is_interrupted = matches!(ending, Ending::Interrupted(_));
            if whole.status.is_failure() && !account.explains(&whole) && !is_interrupted {
                let why = match account.has_failure() || account.is_vague() {
                    true => "and its output does not name every case that failed",
                    false => "though none of its cases failed",
                };
                let cause = format!("{} {ending} {why}", self.head.join(" "));
                round.suite_failures.push(Problem::new(cause, "Its output is above."));
            }
            round.tests = account.tests;
        }
        round.outline = self.collector.outline();
        Ok(round)
    }

    fn record(&self, plan: &Plan) -> Result<Round> {
        debug::record(self.driver, Language::C, plan, |one| self.run(one))
    }

    fn rerun_command(&self, names: &[&str]) -> String {
        let program = self.program(&Plan::default()).command(names);
        let words = [program.get_program()].into_iter().chain(program.get_args());
        typed(words.filter_map(|word| word.to_str()))
    }

    fn coverage_cure(&self) -> String {
        "Compile and link the program and the code under test with `--coverage -O0`, or with \
         Clang's `-fprofile-instr-generate -fcoverage-mapping`."
            .to_owned()
    }
}
