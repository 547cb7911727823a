//! Each round of a test's loop that is checked by itself is a case.

use std::collections::BTreeMap;

use super::installed;
use crate::support::project::{Project, Ran};

const REQUIRES: &str = "const assert = require('node:assert'), { grams, table } = require('./units.js'), \
    { checkAll } = require('./test/helper.js');";
const IMPORTS: &str = "import { test, expect } from 'vitest'; import assert from 'node:assert'; \
    import { grams, table } from './units.js'; import { checkAll } from './test/helper.js';";

/// The names of each failing test's failing cases, by the test's title.
fn failing_cases(ran: &Ran) -> BTreeMap<String, Vec<String>> {
    let answer = ran.json();
    let causes = answer["causes"].as_array().unwrap().iter();
    let tests = causes.flat_map(|cause| cause["tests"].as_array().unwrap());
    let named = |test: &serde_json::Value| {
        let title = test["name"].as_str().unwrap().rsplit("::").next().unwrap();
        (title.to_owned(), serde_json::from_value(test["cases"].clone()).unwrap_or_default())
    };
    tests.map(named).collect()
}

/// The lines of `file` that a runner's output names.
fn lines_named<'a>(printed: &'a str, file: &str) -> Vec<&'a str> {
    let places = printed.split(file).filter_map(|rest| rest.strip_prefix(':'));
    places.filter_map(|place| place.split_once(':')).map(|(line, _)| line).collect()
}

fn splits(command: &str, file: &str, head: &str) {
    let project = installed(Project::hazards("javascript-loops"));
    project.write(file, format!("{head} {}", project.read("body.txt")));
    let command = format!("{command} {file}");
    let ran = project.crosstab(&format!("why --format json -o run.xtab -- {command}"));
    let kilos = "round 4: text='2 kg', want=2000";
    let expected = [
        ("for of", &[kilos][..]),
        ("for", &["round 4: at=3"]),
        ("while", &["round 4"]),
        ("forEach", &[kilos]),
        ("await", &[kilos]),
        ("nested", &["round 2.3: amount=1, unit='kg'"]),
        ("helper", &[kilos]),
        ("many rounds", &["round 100001: amount=100000"]),
        ("state", &[]),
        ("after the loop", &[]),
        ("overlapping", &[]),
    ];
    let owned = |(title, cases): (&str, &[&str])| {
        (title.to_owned(), cases.iter().map(|&case| case.to_owned()).collect())
    };
    assert_eq!(failing_cases(ran.exits(1)), expected.map(owned).into());
    assert_eq!(ran.json()["causes"][0]["functions"][0]["line"], 6);

    // Three failing tests are not split. Of the others, seven pass a round with tons.
    let ranked = project.crosstab("locate --all --format csv run.xtab");
    let counts = ["fault", "tons", "plain"].map(|mark| ranked.ran("units.js", mark));
    assert_eq!(counts, [(11, 0), (3, 8), (counts[2].0, 1)]);
    assert_eq!(ranked.ran("units.js", "set-up"), (9, 15));

    let (_, bare) = project.attempt(&format!("{command} 2>&1"));
    let measured = project.sh(&format!("crosstab run -- sh -c '{command} >printed.txt 2>&1'"));
    measured.exits(1);
    assert!(lines_named(&bare, file).len() >= 10, "{bare}");
    assert_eq!(lines_named(&project.read("printed.txt"), file), lines_named(&bare, file));
}

#[test]
fn node_test() {
    splits("node --test", "a.test.js", &format!("const test = require('node:test'); {REQUIRES}"));
}

#[test]
fn mocha() {
    splits("node_modules/.bin/mocha", "a.js", &format!("const test = it; {REQUIRES}"));
}

#[test]
fn jest() {
    splits("node_modules/.bin/jest", "a.test.js", REQUIRES);
}

#[test]
fn vitest() {
    splits("node_modules/.bin/vitest run", "a.test.mjs", IMPORTS);
}

#[test]
fn a_round_fails_even_if_its_test_goes_on() {
    for (command, file, head, check) in [
        ("vitest run", "a.test.mjs", IMPORTS, "expect.soft(grams(text)).toBe(want)"),
        ("jest", "a.test.js", REQUIRES, "expect(grams(text)).toMatchSnapshot()"),
    ] {
        let project = installed(Project::hazards("javascript-loops"));
        let test = format!("for (const [text, want] of table()) {{\n{check};\n}}");
        project.write(file, format!("{head}\ntest('soft', () => {{\n{test}\n}});\n"));
        // The snapshots are those of the program without its fault.
        let source = project.read("units.js");
        project.write("units.js", source.replace(") + 1000", ") * 1000"));
        project.shell(&format!("node_modules/.bin/{command}"));
        project.write("units.js", source);
        let ran = project.crosstab(&format!("why --format json -- node_modules/.bin/{command}"));
        assert_eq!(failing_cases(ran.exits(1))["soft"], ["round 4: text='2 kg', want=2000"]);
    }
}
