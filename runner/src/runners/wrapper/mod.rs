//! Any other command, such as `make test` or a script. It runs as it is, with every runner's way
//! of attaching in its environment, and whichever runners start inside it keep one journal.

pub(crate) mod divert;
pub(crate) mod nested;

use std::path::Path;
use std::time::Duration;

use crosstab_analysis::Problem;

use super::survey::Survey;
use super::table::is_wrapper;
use super::{Attach, RUNNERS, Runner, javascript, mentions, python, supported, unsupported};
use crate::driver::Driver;
use crate::model::{Plan, Result, Round, Suite, refuse};
use crate::process::Ending;
use crate::process::words::{command, typed};
use crate::protocol::Session;

/// It is not in the table: it takes what no row recognises.
pub(super) const RUNNER: Runner = Runner {
    name: "a wrapper",
    language: "any",
    example: "make test",
    recognise: |words, _| is_wrapper(words).then_some(words.len()),
    detect,
    build: |driver, head, arguments| {
        Ok(Box::new(Wrapper { driver, words: [head, arguments].concat() }))
    },
    attach: Attach::Never,
    traces: false,
    needs: |_, _| Vec::new(),
    install: &[],
};

fn detect(root: &Path) -> Option<String> {
    mentions(&root.join("Makefile"), "\ntest:").then(|| "make test".into())
}

struct Wrapper<'a> {
    driver: &'a Driver,
    words: Vec<String>,
}

impl Wrapper<'_> {
    fn typed(&self) -> String {
        typed(self.words.iter().map(String::as_str))
    }
}

impl Suite for Wrapper<'_> {
    fn run(&self, plan: &Plan) -> Result<Round> {
        let mut wrapper = command(&self.words);
        // Where no terminal can be asked, npx would otherwise download a missing runner.
        wrapper.env("npm_config_yes", "false");
        for runner in RUNNERS {
            if let Attach::Environment(attach) = runner.attach {
                attach(self.driver, &mut wrapper)?;
            }
        }
        nested::attach(self.driver, &mut wrapper)?;
        let name = format!("`{}`", self.typed());
        let session = Session {
            // The plugin for JavaScript ends a hung test itself, and keeps its coverage.
            patience: Duration::from_secs(5),
            has_java: super::java::is_attached(&wrapper),
            ..Session::new(&name, plan)
        };
        let no_runner = |ending| {
            let survey = Survey::of(&self.words, &self.driver.root);
            if let Some(other) = survey.others.first().filter(|_| survey.supported.is_empty()) {
                return Problem::new(unsupported::starts(&survey, &self.words), other.cure());
            }
            let cause = match (ending, survey.supported.first()) {
                (Ending::Exited(0), _) => {
                    format!("{name} started no test runner that crosstab knows")
                }
                (_, Some((runner, _))) => {
                    let cause = format!("{name} {ending}, and {} reported no test", runner.name);
                    let cure = "If an earlier step failed, its output is above. Otherwise, check \
                                that the script passes its environment on.";
                    return Problem::new(cause, cure);
                }
                _ => format!(
                    "{name} ran and {ending}, but started no test runner that crosstab knows"
                ),
            };
            Problem::new(cause, supported(&self.driver.root))
        };
        session.run_unless(self.driver, &mut wrapper, Some(&no_runner))
    }

    /// Its other steps are not repeated, so only a runner that has said how it was called can record.
    fn record(&self, plan: &Plan) -> Result<Round> {
        let again = python::record(self.driver, plan);
        again.or_else(|| javascript::record(self.driver, plan)).unwrap_or_else(|| {
            refuse(
                format!("values cannot be recorded through `{}`", self.typed()),
                "Give crosstab the runner's own command.",
            )
        })
    }

    fn must_run_first(&self) -> bool {
        true
    }

    /// The whole command, unless the runners inside have said how they were called.
    fn rerun_command(&self, names: &[&str]) -> String {
        python::rerun_command(self.driver, names, None)
            .or_else(|| javascript::rerun_command(self.driver, names, None))
            .or_else(|| nested::rerun_command(self.driver, names))
            .unwrap_or_else(|| self.typed())
    }

    fn coverage_cure(&self) -> String {
        "Give crosstab the runner's own command, and it will say what is missing.".to_owned()
    }
}
