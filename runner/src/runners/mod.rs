//! The table of runners. Each is a file or a folder here, with one line in [`RUNNERS`].

pub(crate) mod board;
mod c;
mod generic;
mod go;
mod java;
mod javascript;
pub(crate) mod needs;
pub(crate) mod python;
pub(crate) mod rust;
pub(crate) mod survey;
pub(crate) mod unsupported;
pub(crate) mod wrapper;

use std::path::Path;
use std::process::Command;

use crosstab_analysis::Problem;

pub(crate) use self::generic::Generic;
use crate::driver::Driver;
use crate::model::{Result, Suite, refuse};
use crate::process::system::find_program;
use crate::project;
use crate::runners::needs::Need;

/// Every runner. Where two recognise the same word or the same project, the first is chosen.
pub const RUNNERS: &[Runner] = &[
    python::pytest::RUNNER,
    python::unittest::DJANGO,
    python::unittest::UNITTEST,
    rust::nextest::RUNNER,
    rust::cargo::RUNNER,
    c::ctest::RUNNER,
    c::framework::standalone::GOOGLETEST,
    c::framework::standalone::CATCH2,
    go::RUNNER,
    javascript::VITEST,
    javascript::JEST,
    javascript::MOCHA,
    javascript::NODE_TEST,
    java::MAVEN,
    java::GRADLE,
];

/// Builds the tests, given the words that call the runner and then the runner's arguments.
type Build = for<'a> fn(&'a Driver, &[String], &[String]) -> Result<Box<dyn Suite + 'a>>;

/// What is known of one test runner.
pub struct Runner {
    /// What its users call it.
    pub name: &'static str,
    /// The language whose tests it runs, as in "Python".
    pub language: &'static str,
    /// A usual command.
    pub example: &'static str,
    /// If these words start with a call of the runner, how many the call takes: two for
    /// `cargo test`. It is asked at each word of a command, and given the root.
    pub(crate) recognise: fn(&[String], &Path) -> Option<usize>,
    /// The command that runs the tests of the project in this root, if its files point to the runner.
    pub(crate) detect: fn(&Path) -> Option<String>,
    pub(crate) build: Build,
    /// How it is reached when a script or a build tool starts it.
    pub attach: Attach,
    /// Whether it can record traces.
    pub(crate) traces: bool,
    /// What it needs beside the program that the call starts with.
    pub(crate) needs: fn(&Driver, &Call) -> Vec<Need>,
    /// For each program that it is called by, what to do if that is missing.
    pub(crate) install: &'static [(&'static str, &'static str)],
}

/// How a runner is reached when a wrapper, such as `make test`, starts it.
pub enum Attach {
    /// Gives the wrapper's command the variables that load a plugin, which keeps the journal.
    /// Every runner's are set together, so it must add to a variable and not replace it.
    Environment(fn(&Driver, &mut Command) -> Result<()>),
    /// The wrapper finds this program on the `PATH`, where ours can take its place.
    Program(&'static str),
    /// It is not.
    Never,
}

/// A command, cut after the words that call its runner.
pub(crate) struct Call {
    pub(crate) head: Vec<String>,
    pub(crate) arguments: Vec<String>,
}

/// The runner that `words` call first, and how many of them it takes: two for `npx jest`.
fn recognise(words: &[String], root: &Path) -> Option<(&'static Runner, usize)> {
    (0..words.len()).find_map(|at| {
        RUNNERS
            .iter()
            .find_map(|runner| Some((runner, at + (runner.recognise)(&words[at..], root)?)))
    })
}

pub(crate) fn choose(words: &[String], root: &Path) -> Result<(&'static Runner, Call)> {
    if words.is_empty() {
        return refuse("there is no command to run", supported(root));
    }
    let is_wrapper = (wrapper::RUNNER.recognise)(words, root).is_some();
    let known = recognise(words, root).filter(|_| !is_wrapper);
    let (runner, at) = known.unwrap_or((&wrapper::RUNNER, words.len()));
    Ok((runner, Call { head: words[..at].to_vec(), arguments: words[at..].to_vec() }))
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

/// What Crosstab can run, for the languages of the project in `root`, or else for all. Where
/// the project shows only a runner that is not supported, what to do about that.
pub fn supported(root: &Path) -> String {
    let is_known = RUNNERS.iter().any(|runner| (runner.detect)(root).is_some());
    if let Some(problem) = unsupported::in_project(root).filter(|_| !is_known) {
        return format!("It seems that {}. {}", problem.cause, problem.cure);
    }
    let near = project::project_files(root).max_depth(Some(3)).build();
    let used: Vec<&str> =
        near.flatten().take(5000).filter_map(|file| language_of(file.path())).collect();
    let mut languages: Vec<&str> = Vec::new();
    for Runner { language, .. } in RUNNERS {
        if !languages.contains(language) && (used.is_empty() || used.contains(language)) {
            languages.push(language);
        }
    }
    let mut text =
        "These work, alone or inside a script that passes its environment on:".to_owned();
    for language in &languages {
        let runners = RUNNERS.iter().filter(|runner| runner.language == *language);
        let examples: Vec<_> = runners.map(|runner| format!("`{}`", runner.example)).collect();
        text += &format!("\n{language}: {}", examples.join(", "));
    }
    if languages.iter().any(|language| ["C and C++", "Rust"].contains(language)) {
        text +=
            "\nAnother harness built with gcov or LLVM coverage: --list 'CMD' --each 'CMD {test}'";
        text += "\nFirmware: --elf FILE, with any command that prints the board's log";
    }
    text
}

/// As [`Runner::language`] has it.
fn language_of(file: &Path) -> Option<&'static str> {
    use crosstab_analysis::lang::Language;
    Some(match Language::of(&file.to_string_lossy())? {
        Language::Python => "Python",
        Language::JavaScript | Language::TypeScript | Language::Tsx => "JavaScript",
        Language::Rust => "Rust",
        Language::Go => "Go",
        Language::C | Language::Cpp => "C and C++",
        Language::Java | Language::Kotlin => "Java",
        Language::Other => return None,
    })
}

pub(crate) fn how_to_install(program: &str) -> Option<&'static str> {
    if cfg!(windows) && program == "sh" {
        return Some("Run Crosstab in Git Bash, or put Git's usr\\bin folder on the PATH.");
    }
    let mut known = RUNNERS.iter().flat_map(|runner| runner.install);
    known.find(|(name, _)| *name == program).map(|(_, cure)| *cure)
}

/// Whether the file can be read and holds `text`.
fn mentions(file: &Path, text: &str) -> bool {
    std::fs::read(file).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text))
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
