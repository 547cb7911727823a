//! What users and their programs rely on: `--help`, the CSV reports, and the fields of the JSON ones.
//!
//! After a change that is meant, record them again and read the diff:
//! `INSTA_UPDATE=always cargo test --test command snapshots`.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::support::{Done, project};

const INPUTS: &str = "tests/command/snapshots/inputs";
const VERSIONS: &str = "examples/compare/before.xtab examples/compare/after.xtab";

/// What the command prints in the project's root.
fn printed(line: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crosstab"));
    command.args(line.split_whitespace()).current_dir(project("")).env_clear();
    // `why` exits as the sample's tests did.
    let status = i32::from(line.starts_with("why ") && !line.ends_with("--help"));
    Done::of(&mut command).exits(status).stdout
}

/// Compares the text with `snapshots/NAME.snap`.
fn check(name: &str, text: &str) {
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

#[test]
fn help() {
    let overview = printed("--help");
    check("help", &overview);
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<_> = names.filter(|name| !["", "help"].contains(name)).collect();
    assert!(names.contains(&"why") && names.contains(&"completions"), "{names:?}");
    for name in names {
        check(&format!("help-{name}"), &printed(&format!("{name} --help")));
    }
}

#[test]
fn version() {
    assert_eq!(printed("--version"), format!("crosstab {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn csv() {
    for (name, arguments) in [
        ("methods", ""),
        ("locate", "examples/three-faults --top 5"),
        ("why", "examples/invoice.xtab --top 5"),
        ("evaluate", "tests/fixtures/sequence --method crosstab"),
        ("compare", VERSIONS),
    ] {
        check(&format!("csv-{name}"), &printed(&format!("{name} {arguments} --format csv")));
    }
}

/// Adds a line such as `.suspects[].rank number` for each value that is not null.
fn add_fields(path: &str, value: &Value, fields: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| add_fields(&format!("{path}[]"), item, fields));
            "array"
        }
        Value::Object(members) => {
            for (key, member) in members {
                add_fields(&format!("{path}.{key}"), member, fields);
            }
            return;
        }
    };
    fields.insert(format!("{path} {kind}\n"));
}

/// Checks every field that any of the commands prints. Values hold times and messages, which may change.
fn check_fields(format: &str, name: &str, commands: &[&str]) {
    let mut fields = BTreeSet::new();
    for command in commands {
        let report = printed(&format!("{command} --format {format}"));
        add_fields("", &serde_json::from_str(&report).unwrap(), &mut fields);
    }
    check(&format!("{format}-{name}"), &String::from_iter(fields));
}

#[test]
fn json() {
    let check = |name, commands: &[&str]| check_fields("json", name, commands);
    check("methods", &["methods"]);
    check("why", &["why examples/invoice.xtab"]);
    check(
        "locate",
        &[
            "locate examples/three-faults --method adaptive --partition",
            "locate examples/three-faults --method dstar",
            "locate tests/fixtures/tools/python/sqlite-py314 --explain shop/pricing.py:38",
        ],
    );
    check(
        "evaluate",
        &[
            "evaluate tests/fixtures/sequence --sample-tests 10 --sample-cases 2 --by faults",
            &format!("evaluate {INPUTS}/study"),
        ],
    );
    check(
        "compare",
        &[&format!("compare {VERSIONS}"), &format!("compare {INPUTS}/before {INPUTS}/after")],
    );
    check("compare-many", &[&format!("compare {VERSIONS} examples/compare/before.xtab")]);
}

#[test]
fn sarif() {
    check_fields("sarif", "locate", &["locate examples/three-faults"]);
}
