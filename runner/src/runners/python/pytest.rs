//! pytest, measured by the plugin or traced.

use std::fs;
use std::path::Path;

use super::{has_tests, interpreter, plugin, record, rerun_command, trace};
use crate::driver::Driver;
use crate::model::{At, Measure, Measured, Plan, Result, Round, Suite};
use crate::parallel;
use crate::process::system::{find_program, program_at};
use crate::process::words::{command, program, typed};
use crate::protocol::Session;
use crate::runners::{Attach, Runner, mentions};

pub(crate) const RUNNER: Runner = Runner {
    name: "pytest",
    language: "Python",
    example: "pytest",
    recognise: |words, _| matches!(program(words), "pytest" | "pytest-3" | "py.test").then_some(1),
    detect,
    build: |driver, head, arguments| {
        plugin::write(driver)?;
        Ok(Box::new(Pytest { driver, head: head.into(), arguments: arguments.into() }))
    },
    attach: Attach::Environment(plugin::attach),
    traces: true,
    needs: |driver, call| super::needs::of(driver, call, Some("pytest")),
    install: &[(
        "pytest",
        "Activate the project's environment, or run `python3 -m pip install pytest`.",
    )],
};

/// pytest's status when it finds no test to run.
const NO_TESTS: i32 = 5;

/// A project that asks for pytest, or one with tests and no runner of its own where pytest is at hand.
fn detect(root: &Path) -> Option<String> {
    let own = ["pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py"];
    let shared = ["pyproject.toml", "setup.cfg", "tox.ini"];
    let is_asked_for = own.iter().any(|file| root.join(file).exists())
        || shared.iter().any(|file| mentions(&root.join(file), "pytest"));
    let python = interpreter(root);
    let is_installed = match python {
        Some(python) => program_at(&root.join(python).with_file_name("pytest")).is_some(),
        None => find_program("pytest", &std::env::var_os("PATH").unwrap_or_default()).is_some(),
    };
    let could_serve = is_installed
        && !root.join("manage.py").exists()
        && [".", "tests", "test"].iter().any(|folder| has_tests(&root.join(folder)));
    let call = python.filter(|_| is_installed).map(|python| format!("{python} -m pytest"));
    (is_asked_for || could_serve).then(|| call.unwrap_or("pytest".into()))
}

struct Pytest<'a> {
    driver: &'a Driver,
    head: Vec<String>,
    arguments: Vec<String>,
}

impl Pytest<'_> {
    fn run_in_shares(&self, plan: &Plan, jobs: usize) -> Result<Round> {
        let (driver, traces) = (self.driver, self.driver.scratch.folder()?);
        let python = typed(self.head.iter().map(String::as_str).take_while(|word| *word != "-m"));
        let install = format!("Install it:\n{python} -m pip install pytest");
        let shares = parallel::each(jobs, &Vec::from_iter(0..jobs), |&share| {
            let mut pytest = command(&self.head);
            plugin::load(driver, &mut pytest)?;
            if plan.measure == Measure::Trace {
                // Two versions can only be compared if their sets are walked in one order.
                let seed = driver.variable(&pytest, "PYTHONHASHSEED").unwrap_or("0".into());
                pytest.arg(format!("-p{}", trace::PLUGIN));
                pytest.env(trace::FOLDER, &traces).env("PYTHONHASHSEED", seed);
            }
            let session = Session {
                share: (share, jobs),
                idle: NO_TESTS,
                missing: Some(("No module named pytest", &install)),
                ..Session::new("pytest", plan)
            };
            session.run(driver, pytest.args(&self.arguments))
        })?;
        let mut round = Round::default();
        let mut outline = crosstab_analysis::Coverage::default();
        for share in shares {
            round.tests.extend(share.tests);
            round.values.extend(share.values);
            round.suite_failures.extend(share.suite_failures);
            if let Some(Measured::Counts(lines)) = share.outline {
                outline.absorb(lines);
            }
        }
        round.outline = Measured::counts(outline);
        for entry in fs::read_dir(&traces).at(&traces)? {
            round.files.push(entry.at(&traces)?.path());
        }
        round.files.sort();
        Ok(round)
    }
}

impl Suite for Pytest<'_> {
    fn run(&self, plan: &Plan) -> Result<Round> {
        let is_alone = plan.is_one_test() || plan.warm.is_some();
        let jobs = if is_alone { 1 } else { self.driver.settings.jobs.unwrap_or(1) };
        self.run_in_shares(plan, jobs)
    }

    fn record(&self, plan: &Plan) -> Result<Round> {
        record(self.driver, plan).unwrap_or_else(|| {
            self.driver.progress.announce_recording(plan);
            self.run_in_shares(plan, 1)
        })
    }

    fn rerun_command(&self, names: &[&str]) -> String {
        let plain = || typed(self.head.iter().map(String::as_str).chain(names.iter().copied()));
        rerun_command(self.driver, names, Some(&self.head)).unwrap_or_else(plain)
    }

    fn coverage_cure(&self) -> String {
        "Name the package under test with pytest-cov's --cov=NAME, or as `source` in .coveragerc."
            .to_owned()
    }
}
