//! `crosstab.toml`, and the Action's command. `tests/runners/python/why.rs` has settings with real tests.
#![cfg(unix)]

use std::process::Command;

use crate::support::{Done, Scratch, project, with_program};

const HARNESS: &str = "list = 'echo good; echo bad'\neach = './program {test}'\n";

#[test]
fn why_run_and_doctor_take_the_command_and_flags_override_the_options() {
    let folder = with_program();
    let utf16 = format!("\u{feff}{HARNESS}method = 'ochiai'\ntop = 1\n");
    folder.write("crosstab.toml", Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)));
    for verb in ["why", "run"] {
        let report =
            folder.crosstab(&[verb, "-f", "json"]).exits(1).says("the command in crosstab.toml");
        let report: serde_json::Value = serde_json::from_str(&report.stdout).unwrap();
        assert_eq!((&report["method"], &report["suspects"][1]), (&"ochiai".into(), &().into()));
    }
    folder.crosstab(&["run", "-m", "dstar", "-f", "json"]).prints("\"method\": \"dstar\"");
    folder
        .crosstab(&["why", "--list", "echo good", "--each", "[ {test} = good ] && ./program"])
        .exits(0);
    folder.crosstab(&["why"]).exits(1);
    folder.crosstab(&["doctor"]).prints("would run the command in crosstab.toml");
}

#[test]
fn a_mistake_is_refused_with_its_line_before_any_test_runs() {
    for (line, says) in [
        ("timeuot = 3", "crosstab.toml:3: unknown field `timeuot`"),
        ("timeout = 0", "crosstab.toml:3: give a number of seconds above 0"),
        ("exclude = 'vendor'", "crosstab.toml:3: invalid type"),
        ("command = \"a 'b\"", "crosstab.toml:3: a quote is not closed"),
        ("command = 3", "crosstab.toml:3: a command is a string, or a list"),
        ("command = 'pytest'", "crosstab.toml: it has both `command` and `list`"),
        ("jobs = ", "crosstab.toml:3: "),
    ] {
        let folder = Scratch::with([("crosstab.toml", format!("{HARNESS}{line}\n"))]);
        folder.crosstab(&["why"]).exits(2).says(says);
    }
}

#[test]
#[ignore = "needs bash, so scripts/test runs it"]
fn in_the_action_a_variable_that_is_not_set_is_empty() {
    let folder = with_program();
    let bin = std::path::Path::new(env!("CARGO_BIN_EXE_crosstab")).parent().unwrap();
    let mut action = Command::new("bash");
    action.arg(project("scripts/action/why")).current_dir(folder.path(""));
    action.env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()));
    action.env("CROSSTAB_COMMAND", "$NOT_SET").env("RUNNER_TEMP", folder.path(""));
    action
        .env("CROSSTAB_OPTIONS", "--list 'echo a' --each '[ {test} = a ] && ./program' $NOR_THIS");
    action.env("GITHUB_OUTPUT", "output").env("GITHUB_STEP_SUMMARY", "summary");
    Done::of(&mut action).exits(0);
    assert_eq!(std::fs::read_to_string(folder.path("output")).unwrap(), "status=0\n");
}
