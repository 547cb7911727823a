//! Splits a GoogleTest or Catch2 program into its cases. One run of the whole program gives the
//! verdicts, and each case then runs again in a process of its own for its coverage.

mod account;
mod alone;
mod catch2;
mod gtest;
pub(crate) mod standalone;
mod transcript;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;

pub(super) use self::account::Account;
pub(super) use self::alone::announce;
pub(super) use self::transcript::without_colours;
use crate::coverage::native::{Collector, first_text};
use crate::driver::Driver;
use crate::model::{Plan, Result};
use crate::process::Limit;

/// The limit on listing cases, and on each rerun, after Ctrl-C.
const HURRIED: Duration = Duration::from_secs(5);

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

/// A program with its cases, as the user starts it.
pub(super) struct Program<'a> {
    driver: &'a Driver,
    collector: &'a Collector<'a>,
    plan: &'a Plan,
    framework: Framework,
    path: PathBuf,
    /// Gives the program with its folder and variables, but no arguments.
    start: Box<dyn Fn() -> Command + Sync + 'a>,
    arguments: &'a [String],
    /// The user's limit on each case.
    pub(super) timeout: Option<Duration>,
    /// Held while a case runs. Cases may share files, so by default only one does.
    turn: Option<Mutex<()>>,
}

impl<'a> Program<'a> {
    pub(super) fn new(
        (driver, collector, plan): (&'a Driver, &'a Collector<'a>, &'a Plan),
        (framework, path): (Framework, &Path),
        start: impl Fn() -> Command + Sync + 'a,
        arguments: &'a [String],
    ) -> Self {
        Self {
            driver,
            collector,
            plan,
            framework,
            path: path.to_owned(),
            start: Box::new(start),
            arguments,
            timeout: plan.timeout,
            turn: driver.settings.jobs.is_none_or(|jobs| jobs == 1).then(Mutex::default),
        }
    }

    pub(super) fn names_one_case(&self) -> bool {
        match self.framework {
            Framework::GoogleTest => gtest::names_one_case(self.arguments),
            _ => catch2::names_one_case(self.arguments),
        }
    }

    /// Whether Ctrl-C was pressed, even if commands may start again since.
    fn is_hurried(&self) -> bool {
        self.driver.settings.cancel.is_interrupted()
    }

    /// The cases that the user's arguments choose.
    pub(super) fn list(&self) -> Result<Vec<String>> {
        self.list_with(self.arguments)
    }

    fn list_with(&self, arguments: &[String]) -> Result<Vec<String>> {
        let (mut program, plain) = ((self.start)(), catch2::without_reporting(arguments));
        self.collector.discard(program.env_remove("XML_OUTPUT_FILE"));
        match self.framework {
            Framework::GoogleTest => {
                program.args(arguments).args(["--gtest_list_tests", "--gtest_output="])
            }
            Framework::Catch2v2 => program.args(plain).arg("--list-test-names-only"),
            Framework::Catch2v3 => program.args(plain).args(["--list-tests", "-v", "quiet"]),
        };
        let limit = Limit::total(self.is_hurried().then_some(HURRIED).or(self.timeout));
        let stdout = self.driver.read(self.plan.apply(&mut program), limit)?.stdout;
        Ok(match self.framework {
            Framework::GoogleTest => gtest::listed(&stdout, arguments),
            _ => catch2::listed(&stdout),
        })
    }

    /// The program with just these cases, and none of the user's reports.
    fn command(&self, names: &[&str]) -> Command {
        let mut program = (self.start)();
        match self.framework {
            Framework::GoogleTest => gtest::choose(&mut program, self.arguments, names),
            _ => program.args(catch2::choose(self.arguments, names)).env_remove("XML_OUTPUT_FILE"),
        };
        program
    }

    /// Names files from the root, as the ranking does.
    fn with_short_paths(&self, message: &str) -> String {
        message.replace(&format!("{}/", self.driver.root.display()), "")
    }
}

/// A report's text. A program that died may have written none.
fn read_report(path: &Path) -> String {
    let bytes = path.is_file().then(|| std::fs::read(path).ok()).flatten();
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}
