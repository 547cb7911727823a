//! `crosstab doctor`, with stand-ins for the tools. `tests/ship` has it look at a real Python.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Done, Scratch};

/// Adds a program that prints this, and notes that it was called and with what.
fn tool(folder: &Scratch, path: &str, prints: &str) {
    folder.write(path, format!("#!/bin/sh\necho \"$0 $*\" >> calls\necho '{prints}'\n"));
    fs::set_permissions(folder.path(path), fs::Permissions::from_mode(0o755)).unwrap();
}

fn doctor(folder: &Scratch, arguments: &[&str]) -> Done {
    let mut command = folder.command(&[&["doctor"], arguments].concat());
    Done::of(command.env_clear().env("PATH", folder.path("bin")).env("HOME", folder.path("")))
}

#[test]
fn an_empty_folder_is_told_what_can_be_run() {
    doctor(&Scratch::new(), &[])
        .exits(1)
        .prints("missing  nothing in this folder says how its tests are run")
        .prints("Python: `pytest`")
        .prints("git is missing");
}

#[test]
fn python_s_needs_are_asked_of_the_interpreter_that_would_run() {
    let folder = Scratch::with([("pytest.ini", "")]);
    doctor(&folder, &[])
        .exits(1)
        .prints("`crosstab why` would run: pytest")
        .prints("missing  there is no program pytest\n           Activate the project's");

    let with = |answer| {
        tool(&folder, "bin/python3", answer);
        // The version of pytest is a question of its own.
        let script = fs::read_to_string(folder.path("bin/python3")).unwrap();
        let version = "case $* in *\"version('pytest')\"*) echo 8.0.0; exit; esac";
        folder.write("bin/python3", script.replace("calls\n", &format!("calls\n{version}\n")));
        doctor(&folder, &["--", "python3", "-m", "pytest"])
    };
    with("3.8.10 pytest").exits(1).prints("Python 3.8.10 is older than 3.9");
    with("3.12.1").exits(1).prints("no package pytest\n           python3 -m pip install pytest");
    with("3.11.2 pytest")
        .exits(0)
        .prints("note     without coverage.py")
        .prints("Nothing is missing.");
    assert!(!fs::read_to_string(folder.path("calls")).unwrap().contains("-m pytest"));
}

#[test]
fn a_test_script_needs_its_runner_and_a_makefile_may_bring_its_own() {
    let package = r#"{"scripts": {"test": "jest"}}"#;
    let folder = Scratch::with([("package.json", package), ("go.mod", "")]);
    for (name, prints) in
        [("npm", ""), ("make", ""), ("node", "v22.1.0"), ("go", "go version go1.19.8")]
    {
        tool(&folder, &format!("bin/{name}"), prints);
    }
    doctor(&folder, &[])
        .exits(1)
        .prints("tests for Jest: npm test")
        .prints("Go 1.19.8 is older than 1.20");
    doctor(&folder, &["make", "test"])
        .exits(0)
        .prints("note     the package jest is not installed")
        .prints("Only a run can tell whether anything is missing.");
    doctor(&folder, &["npm", "test"]).exits(1).prints("missing  the package jest is not installed");
    folder.write("node_modules/jest/package.json", "{}");
    doctor(&folder, &["npm", "test"]).exits(0).prints("ok       Node.js 22.1.0");
}

/// Both `doctor` and `why` say this, and `why` starts nothing.
#[track_caller]
fn is_refused(folder: &Scratch, command: &[&str], texts: &[&str]) {
    let command = if command.is_empty() { Vec::new() } else { [&["--"], command].concat() };
    let mut why = folder.command(&[&["why"], &*command].concat());
    let why = Done::of(why.env("PATH", folder.path("bin"))).exits(2);
    assert!(!folder.path("calls").exists());
    let doctor = doctor(folder, &command).exits(1).prints("1 thing is missing.");
    texts.iter().fold((why, doctor), |(why, doctor), text| (why.says(text), doctor.prints(text)));
}

#[test]
fn a_script_that_starts_only_an_unsupported_runner_is_refused_by_name() {
    let folder = Scratch::with([("package.json", r#"{"scripts": {"test": "tape test.js"}}"#)]);
    tool(&folder, "bin/npm", "");
    for command in [&[][..], &["npm", "test"], &["npx", "tape", "test.js"]] {
        let texts = ["tape, which crosstab does not support", "`node --test`", "c8's LCOV"];
        is_refused(&folder, command, &texts);
    }
}

#[test]
fn a_script_that_may_also_start_a_supported_runner_is_not_refused() {
    let package = r#"{"scripts": {"test": "tape a.js && node b.js", "all": "tape a.js; jest"}}"#;
    let folder = Scratch::with([("package.json", package), ("node_modules/jest/index.js", "")]);
    tool(&folder, "bin/npm", "");
    tool(&folder, "bin/node", "v22.1.0");
    doctor(&folder, &["npm", "test"])
        .exits(0)
        .prints("note     `npm test` uses tape")
        .prints("Only a run can tell whether anything is missing.");
    doctor(&folder, &["npm", "run", "all"]).exits(0).prints("ok       the package jest");
    let mut why = folder.command(&["why", "--", "npm", "test"]);
    Done::of(why.env("PATH", folder.path("bin"))).exits(2).says("`npm test` uses tape");
    assert!(fs::read_to_string(folder.path("calls")).unwrap().contains("npm test"));
}

#[test]
fn a_runner_that_is_too_old_is_refused_with_the_oldest_that_works() {
    let folder = Scratch::with([
        ("package.json", r#"{"scripts": {"test": "jest"}}"#),
        ("node_modules/jest/package.json", r#"{"version": "22.4.4"}"#),
    ]);
    tool(&folder, "bin/npm", "");
    for command in [&[][..], &["npx", "jest"], &["node_modules/.bin/jest"]] {
        is_refused(&folder, command, &["Jest 22.4.4 is too old", "Jest 27"]);
    }
}

#[test]
fn the_runner_of_another_language_is_named_with_a_format_that_fits() {
    for (file, command, texts) in [
        (".rspec", &["bundle", "exec", "rspec"][..], ["RSpec", "SimpleCov"]),
        ("phpunit.xml", &["vendor/bin/phpunit"], ["PHPUnit", "Clover"]),
        ("Shop.csproj", &["dotnet", "test"], ["dotnet test", "Cobertura"]),
        ("features/steps/cart.py", &["behave"], ["behave", "`pytest`"]),
    ] {
        let folder = Scratch::with([(file, "")]);
        is_refused(&folder, command, &texts);
        is_refused(&folder, &[], &texts);
    }
}

#[test]
fn a_cmake_build_without_coverage_gets_the_commands_that_add_it() {
    let cache = "CMAKE_C_FLAGS:STRING=-Wall\n";
    let folder =
        Scratch::with([("build/CTestTestfile.cmake", ""), ("build/CMakeCache.txt", cache)]);
    tool(&folder, "bin/ctest", "ctest version 3.25.1");
    doctor(&folder, &[]).exits(1).prints("-DCMAKE_C_FLAGS='-Wall --coverage'");
    folder.write("build/src/a.c.gcno", "");
    doctor(&folder, &[]).exits(0).prints("build is built with coverage");
}

#[test]
fn java_needs_a_jdk_and_jacoco() {
    let folder = Scratch::with([("pom.xml", "")]);
    tool(&folder, "bin/mvn", "");
    let mut command = folder.command(&["doctor"]);
    command.env_clear().env("PATH", folder.path("bin")).env("CROSSTAB_JACOCO", "gone.jar");
    Done::of(&mut command)
        .exits(1)
        .prints("missing  javac cannot be started")
        .prints("mvn dependency:get")
        .prints("2 things are missing.");
}
