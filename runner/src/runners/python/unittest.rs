//! `python -m unittest`, and Django's `manage.py test`, which runs unittest's suites too.

use std::path::Path;

use super::{has_tests, interpreter, plugin};
use crate::driver::Driver;
use crate::model::{Plan, Result, Round, Suite};
use crate::process::system::PYTHON;
use crate::process::words::{command, program, subcommand, typed, without};
use crate::protocol::Session;
use crate::runners::{Attach, Runner, mentions};

pub(crate) const UNITTEST: Runner = Runner {
    name: "unittest",
    language: "Python",
    example: "python -m unittest",
    recognise: |words, _| {
        matches!(words, [m, name, ..] if m == "-m" && name == "unittest").then_some(2)
    },
    detect,
    build: |driver, head, arguments| build(driver, "unittest", head, arguments),
    attach: Attach::Environment(plugin::attach),
    traces: false,
    needs: |driver, call| super::needs::of(driver, call, None),
    install: &[("python", "Activate the project's environment, or call `python3`.")],
};

pub(crate) const DJANGO: Runner = Runner {
    name: "Django",
    example: "python manage.py test",
    recognise: |words, _| {
        subcommand(words, &["test"])
            .filter(|_| matches!(program(words), "manage.py" | "django-admin" | "django"))
    },
    detect: |root| {
        let python = interpreter(root).unwrap_or(PYTHON);
        mentions(&root.join("manage.py"), "django").then(|| format!("{python} manage.py test"))
    },
    build: |driver, head, arguments| build(driver, "Django", head, arguments),
    needs: |driver, call| super::needs::of(driver, call, Some("django")),
    install: &[],
    ..UNITTEST
};

/// The status of Python 3.12 and later when no test ran.
const NO_TESTS: i32 = 5;

fn detect(root: &Path) -> Option<String> {
    let folder = ["tests", "test", "."].into_iter().find(|name| has_tests(&root.join(name)))?;
    // Discovery enters only packages.
    let is_found = folder == "." || root.join(folder).join("__init__.py").exists();
    let start = if is_found { String::new() } else { format!(" discover -s {folder}") };
    Some(format!("{} -m unittest{start}", interpreter(root).unwrap_or(PYTHON)))
}

struct Unittest<'a> {
    driver: &'a Driver,
    runner: &'static str,
    words: Vec<String>,
}

fn build<'a>(
    driver: &'a Driver,
    runner: &'static str,
    head: &[String],
    arguments: &[String],
) -> Result<Box<dyn Suite + 'a>> {
    Ok(Box::new(Unittest { driver, runner, words: [head, arguments].concat() }))
}

/// The value of `-k` that selects a test, or all the tests of one like "setUpClass (a.B)".
fn pattern(name: &str) -> String {
    match name.split_once(" (") {
        Some((_, group)) => format!("{}.*", group.trim_end_matches(')')),
        // Without a star, a pattern matches any name that contains it.
        None => format!("*{}", name.split(" #").next().unwrap_or(name)),
    }
}

impl Suite for Unittest<'_> {
    fn run(&self, plan: &Plan) -> Result<Round> {
        let mut python = command(&self.words);
        plugin::load(self.driver, &mut python)?;
        let session = Session {
            idle: NO_TESTS,
            missing: Some(("No module named 'django'", "Activate the project's environment."))
                .filter(|_| self.runner == DJANGO.name),
            ..Session::new(self.runner, plan)
        };
        session.run(self.driver, &mut python)
    }

    fn record(&self, plan: &Plan) -> Result<Round> {
        self.driver.progress.announce_recording(plan);
        self.run(plan)
    }

    fn rerun_command(&self, names: &[&str]) -> String {
        let mut words = without(&self.words, &[], &["-k"]);
        words.extend(names.iter().flat_map(|name| ["-k".to_owned(), pattern(name)]));
        typed(words.iter().map(String::as_str))
    }

    fn coverage_cure(&self) -> String {
        "Name the package under test as `source` in .coveragerc.".to_owned()
    }
}
