//! Runs an awkward project bare and under Crosstab, with each runner, and compares the two.

use std::collections::BTreeSet;

use crosstab_runner::{Measure, Plan, Round, Status};
use serde_json::Value;

use super::{driver, installed, line_of, words};
use crate::support::project::Project;

fn awkward() -> Project {
    installed(Project::hazards("javascript-awkward"))
}

/// The titles of the tests that passed and of those that failed, each sorted.
type Verdicts = [Vec<String>; 2];

fn sorted(mut verdicts: Verdicts) -> Verdicts {
    verdicts.iter_mut().for_each(|titles| titles.sort());
    verdicts
}

/// Each name without its file and its number, and with a space between its titles.
fn verdicts(round: &Round) -> Verdicts {
    sorted([Status::Passed, Status::Failed].map(|status| {
        let tests = round.tests.iter().filter(|test| test.status == status);
        let titles = tests.map(|test| test.name.rsplit("::").next().unwrap());
        titles.map(|title| title.trim_end_matches(" #2").replace(" > ", " ")).collect()
    }))
}

/// Runs a failing command that writes `report.json`.
fn report(project: &Project, command: &str) -> Value {
    assert!(!project.attempt(command).0);
    serde_json::from_slice(&std::fs::read(project.path("report.json")).unwrap()).unwrap()
}

fn texts(items: &Value, field: &str) -> Vec<String> {
    let items = items.as_array().unwrap().iter();
    items.map(|item| item[field].as_str().unwrap().trim().to_owned()).collect()
}

/// The verdicts in a report of Jest or Vitest, which has none for the `suites` that failed.
fn in_jest_report(report: &Value, suites: &[&str]) -> Verdicts {
    let files = report["testResults"].as_array().unwrap();
    let tests = files.iter().flat_map(|file| file["assertionResults"].as_array().unwrap());
    let [passed, mut failed] = ["passed", "failed"].map(|status| {
        let tests = tests.clone().filter(|test| test["status"] == status);
        texts(&tests.cloned().collect(), "fullName")
    });
    failed.extend(suites.iter().map(|&suite| suite.to_owned()));
    sorted([passed, failed].map(|titles| titles.iter().map(|t| t.replace(" > ", " ")).collect()))
}

/// Checks the verdicts, the coverage, a plan and the command that reruns it.
fn agrees(project: &Project, command: &str, bare: Verdicts, unloadable: bool) {
    let driver = driver(project);
    let suite = words(command).build(&driver).unwrap();
    let round = suite.run(&Plan::default()).unwrap();
    assert_eq!(verdicts(&round), bare);
    let mut failures = round.suite_failures.iter();
    assert_eq!(failures.any(|failure| failure.cause.contains("unloadable")), unloadable);

    let name = |end: &str| {
        let found = round.tests.iter().find(|test| test.name.ends_with(end));
        found.map(|test| test.name.clone())
    };
    let thrown = round.tests.iter().find(|test| test.name.ends_with("::throws")).unwrap();
    let place = format!("src/shop.js:{}:", line_of(project, "src/shop.js", "throws"));
    assert!(thrown.message.starts_with("SyntaxError") && thrown.message.contains(&place));

    let data = round.clone().into_dataset().unwrap();
    let ran = |test: &str, file: &str, mark: &str| {
        let place = (file, line_of(project, file, mark));
        let lines = data.lines_run_by(&name(test).unwrap()).unwrap();
        lines.iter().any(|&(file, line, _)| (file, line) == place)
    };
    let mut expected = vec![
        ("twin (a) #2", "set up", true),
        ("twin (a) #2", "fine", true),
        ("::throws", "set up", false),
        ("::throws", "throws", true),
        ("::throws", "unreached", false),
        ("::words", "money", true),
        ("::words", "toJSON", false),
        ("::words", "inspect", false),
        ("::words", "getter", false),
        ("::words", "shown", false),
    ];
    if name("signals").is_some() {
        expected.extend([("waits", "waited", true), ("waits", "signalled", false)]);
        expected.extend([("signals", "signalled", true), ("signals", "waited", false)]);
    }
    for (test, mark, runs) in expected {
        assert_eq!(ran(test, "src/shop.js", mark), runs, "{test}: {mark}");
    }
    assert!(ran("sign -1", "src/sign.mjs", "wrong") && !ran("sign 1", "src/sign.mjs", "wrong"));
    assert!(ran("sign -1", "src/negative.mjs", "imported"));
    assert!(ran("::child", "src/tool.js", "child"));
    assert!(data.lines().contains(&("src/shop.js", line_of(project, "src/shop.js", "never"))));

    let chosen: BTreeSet<_> = ["twin (a) #2", "sign 1"].map(|end| name(end).unwrap()).into();
    let hook = round.failing().find(|name| !name.contains("::") || name.contains("::after"));
    let chosen: BTreeSet<_> = chosen.into_iter().chain([hook.unwrap().to_owned()]).collect();
    let again = suite.run(&Plan { measure: Measure::Nothing, ..Plan::only(&chosen) }).unwrap();
    assert_eq!(again.tests.iter().map(|test| test.name.clone()).collect::<BTreeSet<_>>(), chosen);
    assert_eq!((again.failing().count(), again.is_measured()), (2, false));

    let rerun = suite.rerun_command(&[&name("twin (a) #2").unwrap(), &name("sign -1").unwrap()]);
    let (passed, printed) = project.attempt(&format!("{rerun} 2>&1"));
    assert!(!passed && printed.contains("twin (a)") && printed.contains("sign -1"), "{printed}");
    assert!(!printed.contains("SyntaxError"), "another failing test ran: {printed}");
}

/// Both ways, the command ends with this status.
fn exits(project: &Project, command: &str, status: i32) {
    assert_eq!(project.attempt(command).0, status == 0, "{command}");
    project.run(&format!("-- {command}")).exits(status);
}

#[test]
fn vitest() {
    let project = awkward();
    let command = "node_modules/.bin/vitest run --dir vitest";
    let bare = report(&project, &format!("{command} --reporter=json --outputFile=report.json"));
    agrees(&project, command, in_jest_report(&bare, &["beforeAll", "afterAll"]), true);
    exits(&project, &format!("{command} rejection"), 1);
    exits(&project, &format!("{command} only --pool=threads"), 0);
}

#[test]
fn jest() {
    let project = awkward();
    let command = "node --experimental-vm-modules node_modules/jest/bin/jest.js --verbose=false";
    let bare = report(&project, &format!("{command} --json --outputFile=report.json"));
    agrees(&project, command, in_jest_report(&bare, &["jest/after.test.js"]), true);
    exits(&project, &format!("{command} unloadable"), 1);
}

#[test]
fn mocha() {
    let project = awkward();
    let command = "node_modules/.bin/mocha mocha/main.test.js mocha/module.test.mjs";
    let bare = report(&project, &format!("{command} -R json -O output=report.json"));
    let failed = texts(&bare["failures"], "fullTitle");
    let mut passed = texts(&bare["passes"], "fullTitle");
    // Mocha lists a test that fails after it has passed both ways.
    passed.retain(|title| title != "is done twice");
    agrees(&project, command, sorted([passed, failed]), false);
    for (files, status) in [
        ("mocha/only.js", 0),
        ("mocha/unloadable.js", 1),
        ("--parallel --jobs 2 mocha/module.test.mjs mocha/main.test.js", 1),
    ] {
        exits(&project, &format!("node_modules/.bin/mocha {files}"), status);
    }
    // Whether this fails depends on Mocha's version.
    let command = "node_modules/.bin/mocha mocha/rejection.js";
    project.run(&format!("-- {command}")).exits(i32::from(!project.attempt(command).0));
}

#[test]
fn node_test() {
    let project = awkward();
    let files = ["main.test.js", "module.test.mjs", "plain.test.js", "unloadable.test.js"];
    let files = files.map(|file| format!("node/{file}")).join(" ");
    let bare = format!("node --test --test-reporter=./reporter.mjs {files} >report.json");
    let bare = report(&project, &bare);
    let [passed, mut failed] = ["passed", "failed"].map(|list| texts(&bare[list], "title"));
    failed.retain(|title| !title.contains("unloadable"));
    agrees(&project, &format!("node --test {files}"), sorted([passed, failed]), true);
    exits(&project, "node --test node/rejection.test.js", 1);
    exits(&project, "node --test node/plain.test.js", 0);
}

#[test]
fn an_exit_or_an_endless_loop_keeps_its_lines_and_stops_no_other_test() {
    let project = installed(Project::hazards("javascript"));
    let tests = "const hazards = require('./hazards');\n\
        for (const name of ['hang', 'leave', 'fine']) it(name, async () => { await 0; hazards[name](); });\n";
    project.write("mocha.test.js", tests);
    project.write("node.test.js", format!("const {{ it }} = require('node:test');\n{tests}"));
    for command in ["node_modules/.bin/mocha mocha.test.js", "node --test node.test.js"] {
        let ran = project.run(&format!("--timeout 1 -- {command}"));
        assert_eq!(ran.exits(1).totals(), (2, 1));
        for (mark, expected) in [("hang", (1, 0)), ("leave", (1, 0)), ("fine", (0, 1))] {
            assert_eq!(ran.ran("hazards.js", mark), expected, "{command}: {mark}");
        }
    }
}

#[test]
fn an_exit_with_status_zero_passes_as_it_does_bare_but_is_told() {
    let project = installed(Project::empty());
    project.write("test/a.js", "it('first', () => {});\nit('leaves', () => process.exit(0));\n");
    project.shell("node_modules/.bin/mocha");
    project.run("-- node_modules/.bin/mocha").exits(0).says("exited with status 0 during");
}
