//! The table of test runners that Crosstab knows by name and cannot run.

use std::path::Path;

use super::{RUNNERS, mentions};
use crate::process::words::program;

/// A runner that Crosstab knows only by name.
pub(crate) struct Other {
    pub(crate) name: &'static str,
    /// The programs that call it, each with its subcommand if it has one.
    calls: &'static [&'static str],
    /// Files that show a project to use it, each with a text that it must hold. `*` starts a pattern.
    signs: &'static [(&'static str, &'static str)],
    /// As in [`super::Runner::language`], where Crosstab runs others of that language.
    language: &'static str,
    /// What its users can give to `crosstab why INPUT`, or a runner that takes the same tests.
    advice: &'static str,
}

const fn other(
    name: &'static str,
    calls: &'static [&'static str],
    signs: &'static [(&'static str, &'static str)],
    (language, advice): (&'static str, &'static str),
) -> Other {
    Other { name, calls, signs, language, advice }
}

const NODE: (&str, &str) = ("JavaScript", "c8's LCOV, and the results as TAP or JUnit XML");
const BROWSER: (&str, &str) = ("JavaScript", "Istanbul's JSON, and the results as JUnit XML");
const OWN_ENGINE: (&str, &str) = ("JavaScript", "its own LCOV, and the results as JUnit XML");
const PYTHON: (&str, &str) = ("Python", "coverage.py's file, and the results as JUnit XML");
const RUBY: (&str, &str) =
    ("Ruby", "SimpleCov's LCOV (simplecov-lcov), and the results as JUnit XML");
const PHP: (&str, &str) = ("PHP", "Clover XML (--coverage-clover), and the results as JUnit XML");
const SCALA: (&str, &str) = ("Scala", "JaCoCo's XML, and the results as JUnit XML");
const DOT_NET: (&str, &str) =
    (".NET", "Coverlet's Cobertura XML, and the results of `--logger trx`");
const ELIXIR: (&str, &str) =
    ("Elixir", "LCOV (`mix coveralls.lcov`), and the results as JUnit XML");
const SWIFT: (&str, &str) =
    ("Swift", "the JSON of `--enable-code-coverage`, and the results of `--xunit-output`");
const DART: (&str, &str) = ("Dart", "LCOV, and the results as JUnit XML");
const SHELL: (&str, &str) = ("shell", "kcov's Cobertura XML, and the results as TAP");
const ANY: (&str, &str) = ("", "LCOV or Cobertura XML, and the results as JUnit XML or TAP");

/// JavaScript's runners need no signs, since package.json's `test` script shows them.
const OTHERS: &[Other] = &[
    other("tape", &["tape", "tape-es", "babel-tape-runner", "blue-tape"], &[], NODE),
    other("tap", &["tap"], &[], NODE),
    other("AVA", &["ava"], &[("ava.config.js", ""), ("ava.config.mjs", "")], NODE),
    other("Jasmine", &["jasmine", "jasmine-node"], &[("spec/support/jasmine.json", "")], NODE),
    other("uvu", &["uvu"], &[], NODE),
    other("QUnit", &["qunit"], &[], NODE),
    other("lab", &["lab"], &[], NODE),
    other("nodeunit", &["nodeunit"], &[], NODE),
    other("Vows", &["vows"], &[], NODE),
    other("Cucumber.js", &["cucumber-js"], &[], NODE),
    other("Karma", &["karma"], &[("karma.conf.js", "")], BROWSER),
    other("Playwright", &["playwright test"], &[("playwright.config.ts", "")], BROWSER),
    other("Cypress", &["cypress run", "cypress open"], &[("cypress.config.js", "")], BROWSER),
    other("WebdriverIO", &["wdio"], &[], BROWSER),
    other("TestCafe", &["testcafe"], &[], BROWSER),
    other("Web Test Runner", &["web-test-runner", "wtr"], &[], BROWSER),
    other("Bun's test runner", &["bun test"], &[("bun.lock", ""), ("bun.lockb", "")], OWN_ENGINE),
    other(
        "Deno's test runner",
        &["deno test"],
        &[("deno.json", ""), ("deno.jsonc", "")],
        OWN_ENGINE,
    ),
    other("nose", &["nosetests", "nose", "nose2"], &[("setup.cfg", "[nosetests]")], PYTHON),
    other("behave", &["behave"], &[("behave.ini", ""), ("features/steps/*.py", "")], PYTHON),
    other("Robot Framework", &["robot"], &[("*.robot", ""), ("tests/*.robot", "")], PYTHON),
    other("Twisted's trial", &["trial", "twisted.trial"], &[], PYTHON),
    other(
        "RSpec",
        &["rspec"],
        &[(".rspec", ""), ("Gemfile", "rspec"), ("spec/*_spec.rb", "")],
        RUBY,
    ),
    other("Minitest", &["rails test"], &[("Gemfile", "minitest"), ("test/*.rb", "")], RUBY),
    other("Cucumber", &["cucumber"], &[("Gemfile", "cucumber")], RUBY),
    other("Pest", &["pest"], &[("tests/Pest.php", "")], PHP),
    other(
        "PHPUnit",
        &["phpunit", "phpunit.phar", "paratest", "artisan test"],
        &[("phpunit.xml", ""), ("phpunit.xml.dist", ""), ("composer.json", "phpunit")],
        PHP,
    ),
    other(
        "dotnet test",
        &["dotnet test"],
        &[("*.sln", ""), ("*.slnx", ""), ("*.csproj", ""), ("*.fsproj", "")],
        DOT_NET,
    ),
    other("ExUnit", &["mix test"], &[("mix.exs", "")], ELIXIR),
    other("swift test", &["swift test"], &[("Package.swift", "")], SWIFT),
    other("dart test", &["dart test", "flutter test"], &[("pubspec.yaml", "")], DART),
    other("Bats", &["bats"], &[("*.bats", ""), ("test/*.bats", ""), ("tests/*.bats", "")], SHELL),
    other("sbt", &["sbt test"], &[("build.sbt", "")], SCALA),
    other("Leiningen", &["lein test"], &[("project.clj", "")], ANY),
    other("Haskell's test suites", &["cabal test", "stack test"], &[("*.cabal", "")], ANY),
    other("prove", &["prove"], &[("t/*.t", "")], ANY),
    other("Busted", &["busted"], &[(".busted", "")], ANY),
    other("zig test", &["zig test"], &[("build.zig", "")], ANY),
];

impl Other {
    /// The runner that `words` start with.
    pub(super) fn called(words: &[String]) -> Option<&'static Self> {
        let name = program(words).split('@').next()?;
        let subcommand = words.get(1).map(String::as_str);
        let is_called = |call: &&str| match call.split_once(' ') {
            Some((first, second)) => first == name && Some(second) == subcommand,
            None => *call == name,
        };
        OTHERS.iter().find(|other| other.calls.iter().any(is_called))
    }

    /// The runner that a script for Node.js imports, and so is run by.
    pub(super) fn imported(script: &str) -> Option<&'static Self> {
        let imports = |name: &&str| {
            ["require('#')", "require(\"#\")", "from '#'", "from \"#\""]
                .iter()
                .any(|form| script.contains(&form.replace('#', name)))
        };
        let name = ["tape", "tap", "uvu"].into_iter().find(imports)?;
        Self::called(&[name.to_owned()])
    }

    pub(crate) fn cure(&self) -> String {
        let siblings = RUNNERS.iter().filter(|runner| runner.language == self.language);
        let siblings: Vec<_> = siblings.map(|runner| format!("`{}`", runner.example)).collect();
        let runs = match siblings.is_empty() {
            true => String::new(),
            false => format!("For {} it runs {}. ", self.language, siblings.join(", ")),
        };
        format!(
            "{runs}To rank these tests, run each alone with coverage, and keep a file named after \
             each test in one folder: {}. Then give the folder to `crosstab why FOLDER`.",
            self.advice
        )
    }
}

/// The first that the files of the project in `root` point to.
pub(super) fn shown_by(root: &Path) -> Option<&'static Other> {
    OTHERS.iter().find(|it| it.signs.iter().any(|&sign| has_sign(root, sign)))
}

fn has_sign(root: &Path, (file, text): (&str, &str)) -> bool {
    let Some((folder, ending)) = file.split_once('*') else {
        return mentions(&root.join(file), text);
    };
    let mut entries = root.join(folder).read_dir().into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name().to_string_lossy().ends_with(ending))
}
