//! Chooses the runner for a command or a project. Each runner is a file or a folder here, with one
//! line in [`RUNNERS`].

pub(crate) mod board;
mod c;
mod generic;
mod go;
mod java;
pub(crate) mod javascript;
pub(crate) mod needs;
mod others;
pub(crate) mod python;
mod runner;
pub(crate) mod rust;
pub(crate) mod splitting;
mod supported;
pub(crate) mod survey;
mod table;
pub(crate) mod unsupported;
pub(crate) mod wrapper;

use std::path::Path;

use crosstab_analysis::Problem;

pub(crate) use self::generic::Generic;
pub use self::runner::{Attach, Runner};
pub(crate) use self::runner::{Call, mentions};
pub use self::supported::supported;
pub use self::table::RUNNERS;
pub(crate) use self::table::how_to_install;
use self::table::{is_wrapper, recognise};
use crate::driver::Driver;
use crate::model::{Result, Suite, refuse};

pub(crate) fn choose(words: &[String], root: &Path) -> Result<(&'static Runner, Call)> {
    if words.is_empty() {
        return refuse("there is no command to run", supported(root));
    }
    let known = recognise(words, root).filter(|_| !is_wrapper(words));
    let (runner, at) = known.unwrap_or((&wrapper::RUNNER, words.len()));
    Ok((runner, Call { head: words[..at].to_vec(), arguments: words[at..].to_vec() }))
}

/// Builds the suite of a command.
pub(crate) fn build<'a>(driver: &'a Driver, words: &[String]) -> Result<Box<dyn Suite + 'a>> {
    let (runner, call) = choose(words, &driver.root)?;
    if may_replace_node_options(words, &driver.root) {
        javascript::guard_options(driver)?;
    }
    (runner.build)(driver, &call.head, &call.arguments)
}

/// Whether the command may have a step like `NODE_OPTIONS=--experimental-vm-modules jest`.
fn may_replace_node_options(words: &[String], root: &Path) -> bool {
    const SIGN: &str = "NODE_OPTIONS";
    let survey = survey::Survey::of(words, root);
    let is_in_workspace = survey.is_open && root.join("package.json").exists();
    let is_in_makefile = survey.is_open && mentions(&root.join("Makefile"), SIGN);
    let is_named = survey.mentions(SIGN) || words.iter().any(|word| word.contains(SIGN));
    is_named || is_in_workspace || is_in_makefile
}

/// The runners that the files in `root` point to, each with the command that runs its tests.
pub fn detect(root: &Path) -> Vec<(&'static Runner, String)> {
    let all = RUNNERS.iter().chain([&wrapper::RUNNER]);
    all.filter_map(|runner| Some((runner, (runner.detect)(root)?))).collect()
}

/// Why there is no command to run, where [`detect`] finds none.
pub fn undetected(root: &Path) -> Problem {
    unsupported::in_project(root).unwrap_or_else(|| {
        let cure = "Go to the project's root, or give the command after `--`.";
        let cause = "nothing in this folder says how its tests are run";
        Problem::new(cause, format!("{cure}\n{}", supported(root)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::words::words;

    fn recognised(line: &str) -> Option<(&'static str, usize)> {
        recognise(&words(line), Path::new("/nowhere")).map(|(runner, at)| (runner.name, at))
    }

    #[test]
    fn recognises_runners_behind_launchers() {
        for (line, expected) in [
            ("pytest tests/jest", Some(("pytest", 1))),
            ("uv run .venv/bin/python -m pytest -x", Some(("pytest", 5))),
            ("cargo +nightly --offline test -p go", Some(("cargo test", 4))),
            ("go test ./...", Some(("go test", 2))),
            ("node node_modules/jest/bin/jest.js", Some(("Jest", 2))),
            ("/opt/bin/ctest -R pytest", Some(("CTest", 1))),
            ("python3 -B -m unittest discover", Some(("unittest", 4))),
            ("python manage.py test shop", Some(("Django", 3))),
            ("cargo run test", None),
            ("make test", None),
        ] {
            assert_eq!(recognised(line), expected, "{line}");
        }
    }

    #[test]
    fn detects_a_runner_by_the_project_s_files() {
        for (file, text, command) in [
            ("pyproject.toml", "[tool.pytest.ini_options]", "pytest"),
            ("manage.py", "import django", "python3 manage.py test"),
            ("Cargo.toml", "", "cargo test"),
            ("go.mod", "", "go test ./..."),
            ("build/CTestTestfile.cmake", "", "ctest --test-dir build"),
            ("package.json", r#"{"devDependencies": {"jest": "30"}}"#, "npx jest"),
        ] {
            let root = tempfile::tempdir().unwrap();
            assert!(detect(root.path()).is_empty());
            std::fs::create_dir(root.path().join("build")).unwrap();
            std::fs::write(root.path().join(file), text).unwrap();
            let found = detect(root.path());
            assert_eq!(found[0].1, command);
            assert_eq!(recognised(command).unwrap().0, found[0].0.name);
        }
    }
}
