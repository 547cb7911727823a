//! `crosstab why --experiments` finds the mutant that fixes a wrong operator.

use std::fs;

use serde_json::json;

use crate::support::tiny::Tiny;

/// Turns the sum into a difference, which fails one of the three tests that run it.
pub(crate) fn finds_the_fix(tiny: &Tiny) {
    let read = || fs::read_to_string(tiny.project.path(tiny.file)).unwrap();
    let (right, wrong) = (read(), read().replace("a + b", "a - b"));
    tiny.project.write(tiny.file, &wrong);
    tiny.project.shell("[ ! -e Makefile ] || make -B; [ ! -e build ] || cmake --build build");
    let ran = tiny.project.crosstab(&format!("why --experiments=3600 -f json {}", tiny.command));
    let report: serde_json::Value = serde_json::from_str(&ran.exits(1).stdout).unwrap();
    let found = &report["experiments"];
    assert!(found["mutants"].as_u64().unwrap() >= 4);
    assert_eq!([&found["helped"], &found["unbuilt"], &found["untried"]], [1, 0, 0]);

    let (index, line) = right.lines().enumerate().find(|it| it.1.contains("a + b")).unwrap();
    let lead = &found["leads"][0];
    let shown = ["file", "line", "removed", "added", "spared"].map(|field| &lead[field]);
    assert_eq!(json!(shown), json!([tiny.file, index + 1, [line.replace('+', "-")], [line], 2]));
    assert_eq!(read(), wrong);
}
