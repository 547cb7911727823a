//! Splits a GoogleTest or Catch2 program into its cases. A run of the whole program gives the
//! verdicts, and each case then runs in a process of its own for its coverage.

mod catch2;
mod gtest;
pub(crate) mod standalone;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use crate::driver::Driver;
use crate::native::{Collector, addresses, first_text};
use crate::process::{Ending, Finished, Limit};
use crate::stop::Result;
use crate::suite::{Status, Test};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Framework {
    GoogleTest,
    Catch2v2,
    Catch2v3,
}

impl Framework {
    /// By a text of the framework, or by a symbol that the program takes from its library.
    /// `native/preload/divert.c` looks for the same.
    pub(super) fn of(program: &Path) -> Option<Self> {
        const SIGNS: [(&str, Framework); 5] = [
            ("--list-test-names-only", Framework::Catch2v2),
            ("N5Catch12ITestInvokerE", Framework::Catch2v3),
            ("_ZN5Catch7AutoReg", Framework::Catch2v3),
            ("N7testing4TestE", Framework::GoogleTest),
            ("_ZN7testing4TestC", Framework::GoogleTest),
        ];
        Some(SIGNS[first_text(program, &SIGNS.map(|(text, _)| text))??].1)
    }
}

/// How one case ended, by the framework's own account.
#[derive(Clone)]
pub(super) struct Outcome {
    pub(super) status: Status,
    pub(super) message: String,
    output: String,
}

/// What a process said of its cases.
#[derive(Default)]
pub(super) struct Transcript {
    pub(super) cases: BTreeMap<String, Outcome>,
    /// Whether the process got to the end of its cases.
    is_complete: bool,
    /// Whether it ran no cases but these.
    names_all: bool,
}

impl Transcript {
    /// Of a case that runs several times, the first failure stands.
    fn add(&mut self, name: String, outcome: Outcome) {
        if self.cases.get(&name).is_none_or(|earlier| !earlier.status.is_failure()) {
            self.cases.insert(name, outcome);
        }
    }
}

/// A program with its cases, as the user starts it.
pub(super) struct Program<'a> {
    driver: &'a Driver,
    collector: &'a Collector<'a>,
    framework: Framework,
    path: PathBuf,
    /// Gives the program with its folder and variables, but no arguments.
    start: Box<dyn Fn() -> Command + Sync + 'a>,
    arguments: &'a [String],
    pub(super) timeout: Duration,
    /// The addresses at which a failing case is stopped.
    stops: OnceLock<String>,
    /// Held while a case runs. Cases may share files, so by default only one does.
    turn: Option<Mutex<()>>,
}

impl<'a> Program<'a> {
    pub(super) fn new(
        (driver, collector): (&'a Driver, &'a Collector<'a>),
        (framework, path): (Framework, &Path),
        start: impl Fn() -> Command + Sync + 'a,
        arguments: &'a [String],
    ) -> Self {
        Self {
            driver,
            collector,
            framework,
            path: path.to_owned(),
            start: Box::new(start),
            arguments,
            timeout: driver.timeout().unwrap_or(std::time::Duration::MAX),
            stops: OnceLock::new(),
            turn: driver.settings.jobs.is_none_or(|jobs| jobs == 1).then(Mutex::default),
        }
    }

    pub(super) fn names_one_case(&self) -> bool {
        match self.framework {
            Framework::GoogleTest => gtest::names_one_case(self.arguments),
            _ => catch2::names_one_case(self.arguments),
        }
    }

    /// The program, for a run whose coverage is not wanted.
    fn unmeasured(&self) -> Command {
        let mut program = (self.start)();
        self.collector.discard(&mut program);
        program
    }

    /// The cases that the user's arguments choose.
    pub(super) fn list(&self) -> Result<Vec<String>> {
        let mut program = self.unmeasured();
        let plain = catch2::without_reporting(self.arguments);
        match self.framework {
            Framework::GoogleTest => {
                program.args(self.arguments).args(["--gtest_list_tests", "--gtest_output="])
            }
            Framework::Catch2v2 => program.args(plain).arg("--list-test-names-only"),
            Framework::Catch2v3 => program.args(plain).args(["--list-tests", "-v", "quiet"]),
        };
        let stdout = self.driver.read(&mut program, Limit::Total(self.timeout))?.stdout;
        Ok(match self.framework {
            Framework::GoogleTest => gtest::listed(&stdout, self.arguments),
            _ => catch2::listed(&stdout),
        })
    }

    /// Runs the program and shows its output. It is ended if, for `limit`, neither that nor the
    /// file `report` grows.
    fn show(&self, program: &mut Command, report: &Path, limit: Duration) -> Result<Finished> {
        let (mut output, mut progress) = (String::new(), (0, Instant::now()));
        let finished = self.driver.follow(program, |text| {
            output += text;
            let size = output.len() as u64 + fs::metadata(report).map_or(0, |file| file.len());
            if size != progress.0 {
                progress = (size, Instant::now());
            }
            Ok(progress.1.elapsed() < limit)
        })?;
        let timed_out = finished.ending == Ending::Stopped;
        let ending = if timed_out { Ending::TimedOut(limit) } else { finished.ending };
        Ok(Finished { ending, stdout: output, ..finished })
    }

    /// Runs the user's command.
    pub(super) fn run_whole(&self) -> Result<(Finished, Transcript)> {
        let (mut program, report) = (self.unmeasured(), self.driver.path());
        program.args(self.arguments);
        let is_catch2 = self.framework != Framework::GoogleTest;
        if is_catch2 && catch2::without_reporting(self.arguments) == self.arguments {
            program.args(["-r", "xml", "-o"]).arg(&report);
            let finished = self.show(&mut program, &report, self.timeout)?;
            let mut transcript = read_report(&report);
            transcript.names_all = transcript.is_complete;
            return Ok((finished, transcript));
        }
        // Catch2's other reporters may say nothing until the end.
        let cases = if is_catch2 { self.list()?.len() } else { 1 };
        let limit = self.timeout.saturating_mul(cases.clamp(1, 1 << 20) as u32);
        let finished = self.show(&mut program, &report, limit)?;
        let transcript = self.transcribe(&finished.stdout, finished.succeeded())?;
        Ok((finished, transcript))
    }

    /// What a run of the user's command, which printed `output`, found. Catch2's usual output does
    /// not name every case, so after a failure the program runs again to write a report.
    pub(super) fn transcribe(&self, output: &str, passed: bool) -> Result<Transcript> {
        if self.framework == Framework::GoogleTest {
            return Ok(gtest::transcript(output));
        }
        if passed {
            return Ok(Transcript { is_complete: true, ..Transcript::default() });
        }
        let (mut program, report) = (self.unmeasured(), self.driver.path());
        program.args(catch2::without_reporting(self.arguments));
        self.show(program.args(["-r", "xml", "-o"]).arg(&report), &report, self.timeout)?;
        let mut transcript = read_report(&report);
        transcript.names_all = transcript.is_complete;
        Ok(transcript)
    }

    /// Every case, with how it did in the run of the whole program if that got to it.
    pub(super) fn cases(&self, mut whole: Transcript) -> Result<Vec<(String, Option<Outcome>)>> {
        let listed = if whole.names_all { Vec::new() } else { self.list()? };
        let passed = Outcome { status: Status::Passed, message: "".into(), output: "".into() };
        let unnamed = whole.is_complete.then_some(passed);
        let known = |name: String| {
            let outcome = whole.cases.remove(&name).or(unnamed.clone());
            (name, outcome)
        };
        let listed: Vec<_> = listed.into_iter().map(known).collect();
        Ok(listed.into_iter().chain(whole.cases.into_iter().map(|(a, b)| (a, Some(b)))).collect())
    }

    /// The program with just these cases, or with none given, those of the user's arguments.
    pub(super) fn command(&self, names: Option<&[&str]>) -> Command {
        let mut program = (self.start)();
        match (self.framework, names) {
            (Framework::GoogleTest, Some(names)) => {
                gtest::choose(&mut program, self.arguments, names)
            }
            (Framework::GoogleTest, None) => program.args(self.arguments).arg("--gtest_output="),
            (_, Some(names)) => program.args(catch2::choose(self.arguments, names)),
            (_, None) => program.args(catch2::without_reporting(self.arguments)),
        };
        program
    }

    /// Runs a case to its end.
    fn run_plainly(&self, name: &str) -> Result<Test> {
        let (mut program, report) = (self.command(Some(&[name])), self.driver.path());
        if self.framework != Framework::GoogleTest {
            program.args(["-r", "xml", "-o"]).arg(&report);
        }
        let (finished, coverage) =
            self.collector.run_in_turn(&mut program, Some(self.timeout), self.turn.as_ref())?;
        let transcript = match self.framework {
            Framework::GoogleTest => gtest::transcript(&finished.stdout),
            _ => read_report(&report),
        };
        let printed = if self.framework == Framework::GoogleTest { "" } else { &finished.stdout };
        let (printed, ending) = (printed.to_owned(), finished.ending);
        let mut test = Test::judged(name, finished, coverage);
        if let Some(outcome) = transcript.cases.get(name) {
            test.output = printed + &outcome.output;
            match (outcome.status, ending) {
                (Status::Skipped, Ending::Exited(0 | 4)) => test = Test::new(name, Status::Skipped),
                (Status::Failed, Ending::Exited(_)) => test.message.clone_from(&outcome.message),
                (Status::Died, _) => test.message = format!("{ending}\n{}", outcome.message),
                _ => {}
            }
        }
        Ok(test)
    }

    /// Runs a case, or the user's arguments, up to the first failure, before the framework words
    /// it. Nothing, if it did not stop there, or its counters were lost.
    pub(super) fn run_to_failure(&self, name: Option<&str>) -> Result<Option<Test>> {
        const SIGTRAP: i32 = 5;
        let mut program = self.command(name.as_ref().map(std::slice::from_ref));
        let wording: &[&str] = match self.framework {
            Framework::GoogleTest => &gtest::WORDING,
            _ => &catch2::WORDING,
        };
        let stops = self.stops.get_or_init(|| {
            let is_wording = |symbol: &str| {
                !symbol.contains(".cold") && wording.iter().any(|part| symbol.contains(part))
            };
            addresses(&self.path, is_wording).iter().map(|at| format!("{at:x} ")).collect()
        });
        // Each variable may have 128 KiB.
        let stops = Some(stops).filter(|stops| stops.len() < 120_000);
        program.envs(stops.map(|stops| ("CROSSTAB_STOP_AT", stops)));
        program.env("CROSSTAB_STOP_IN", &self.path);
        let is_gtest = self.framework == Framework::GoogleTest;
        program.arg(if is_gtest { "--gtest_break_on_failure" } else { "--abort" });
        let (finished, coverage) =
            self.collector.run_in_turn(&mut program, Some(self.timeout), self.turn.as_ref())?;
        let stopped = match finished.ending {
            Ending::Signalled(SIGTRAP) => true,
            Ending::Exited(status) => status != 0 && !is_gtest,
            _ => false,
        };
        let test = Test { coverage, ..Test::new(name.unwrap_or_default(), Status::Failed) };
        Ok(Some(test).filter(|test| stopped && test.coverage.is_some()))
    }

    fn run_case(&self, name: &str, whole: Option<&Outcome>, measured: bool) -> Result<Test> {
        let as_it_was = |outcome: &Outcome, coverage| {
            let Outcome { status, message, output } = outcome.clone();
            Test { name: name.to_owned(), status, message, output, coverage }
        };
        match whole {
            Some(it) if !measured || it.status == Status::Skipped => {
                return Ok(as_it_was(it, None));
            }
            Some(it) if it.status == Status::Failed => {
                if let Some(stopped) = self.run_to_failure(Some(name))? {
                    return Ok(as_it_was(it, stopped.coverage));
                }
            }
            _ => {}
        }
        let mut test = self.run_plainly(name)?;
        if measured && whole.is_none() && test.status == Status::Failed {
            let stopped = self.run_to_failure(Some(name))?;
            test.coverage = stopped.map_or(test.coverage, |stopped| stopped.coverage);
        }
        Ok(test)
    }

    /// Runs alone those of `cases` of which more is needed than is known.
    pub(super) fn run_cases(
        &self,
        cases: &[(String, Option<Outcome>)],
        measured: bool,
    ) -> Result<Vec<Test>> {
        // With one case running at a time, a second thread reads the counters of the one before.
        let threads = self.driver.settings.jobs.unwrap_or(2);
        let mut tests = self
            .driver
            .each(threads, cases, |(name, whole)| self.run_case(name, whole.as_ref(), measured))?;
        tests.iter_mut().for_each(|test| test.message = self.with_short_paths(&test.message));
        Ok(tests)
    }

    /// Names files from the root, as the ranking does.
    pub(super) fn with_short_paths(&self, message: &str) -> String {
        message.replace(&format!("{}/", self.driver.root.display()), "")
    }
}

fn read_report(path: &Path) -> Transcript {
    let bytes = fs::read(path).unwrap_or_default();
    let _ = fs::remove_file(path);
    catch2::transcript(&String::from_utf8_lossy(&bytes))
}
