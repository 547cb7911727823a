//! `crosstab inject` with C and C++, and what it does in every language.

use std::fs;

use super::tiny;
use crate::support::inject::makes_a_study;
use crate::support::project::{Project, Ran};
use crate::support::tiny::Tiny;

#[test]
fn c_makes_a_study() {
    makes_a_study(&tiny::c(), "negate-decision,replace-constant,delete-statement,return-null");
}

#[test]
fn cpp_makes_a_study() {
    makes_a_study(&tiny::cpp(), "replace-operator");
}

/// One row of the table of counts.
fn counts(ran: &Ran, name: &str) -> Vec<usize> {
    let row = ran.stdout.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    row.split_whitespace().map(|cell| cell.parse().unwrap()).collect()
}

/// A program with the one test "one".
fn harness(fails: &str) -> String {
    format!("int fee(int);\nint main(int n, char **w) {{ return *w[1] == 'o' ? {fails} : 2; }}\n")
}

/// A function of C with one test. `$MARKER` gets a line for each build, and the command is killed
/// at the build whose number `../stop` holds. A seal would keep the build from writing there.
fn counted(source: &str) -> Tiny {
    let project = Project::empty();
    project.write("fee.c", source);
    project.write("test_fee.c", harness("fee(4) != 5"));
    project.write(
        "build.sh",
        r#"echo >>"$MARKER"
        [ "$(wc -l <"$MARKER")" != "$(cat "$MARKER.stop")" ] || kill -9 "$(cat "$MARKER.pid")"
        gcc --coverage -Werror fee.c test_fee.c -o check"#,
    );
    let command = "--unsealed --build 'sh build.sh' --list 'echo one' --each './check {test}'";
    Tiny { project, file: "fee.c", command }
}

const CONSTANTS: &str = "int unrun(void) {\nreturn 7;\n}\nint fee(int n) {\nint idle = n / (3 - 2);\nreturn n + 1;\n}\n";

#[test]
fn counts_each_mutant_and_goes_on_after_a_kill() {
    let tiny = counted(CONSTANTS);
    let options = "--injectors replace-constant --seed 7";
    let whole = tiny.inject(options);
    // 7 has five mutants, 3 five, 2 four and 1 three. 2 - 2 and 3 - 3 divide by zero.
    assert_eq!(counts(whole.exits(0), "replace-constant"), [17, 5, 12, 2, 7, 0, 0, 3]);
    let study = || fs::read(tiny.project.path("../study.xtab")).unwrap();
    let (first, before) = (study(), tiny.project.files());

    let kill_at_the_eighth_mutant = || {
        let crosstab = env!("CARGO_BIN_EXE_crosstab");
        let line = format!(
            r#"rm "$MARKER"; echo 10 >"$MARKER.stop"; echo $$ >"$MARKER.pid"
            exec '{crosstab}' inject -o ../study.xtab {options} {}"#,
            tiny.command
        );
        assert!(!tiny.project.attempt(&line).0);
    };
    kill_at_the_eighth_mutant();
    assert!(tiny.project.files() == before);
    let resumed = tiny.inject(options);
    assert_eq!(resumed.exits(0).says("Resumed: 7 of these versions").stdout, whole.stdout);
    assert!(study() == first);
    let builds = fs::read_to_string(tiny.project.path("../marker")).unwrap().lines().count();
    // Each start builds the program as it is, and once with nonsense in it.
    assert_eq!(builds, 10 + 2 + 5);

    kill_at_the_eighth_mutant();
    tiny.project.write("test_fee.c", harness("fee(4) < 5"));
    let edited = tiny.inject(options);
    assert!(!edited.exits(0).stderr.contains("Resumed"));
    assert_eq!(counts(&edited, "replace-constant")[7], 2);
}

#[test]
fn draws_by_the_seed() {
    let tiny = counted("int fee(int n) {\nreturn n * 2 - 3;\n}\n");
    let drawn = |seed: u32| {
        tiny.inject(&format!("--injectors replace-operator --cases 2 --seed {seed}")).exits(0);
        [tiny.patch("replace-operator-1"), tiny.patch("replace-operator-2")]
    };
    assert_eq!(drawn(0), drawn(0));
    assert_ne!(drawn(0), drawn(1));
}

#[test]
fn gives_up_a_mutant_that_hangs_unless_tests_have_a_limit() {
    let tiny = counted("int fee(int n) {\nwhile (n < 5)\nn++;\nreturn n;\n}\n");
    let ran = tiny.inject("--injectors delete-statement");
    assert_eq!(ran.says("no fault became a case").status, 2);
    assert_eq!(counts(&ran, "delete-statement"), [1, 0, 1, 0, 0, 1, 0, 0]);
    let ran = tiny.inject("--injectors delete-statement --timeout 3");
    assert_eq!(counts(ran.exits(0), "delete-statement"), [1, 0, 1, 0, 0, 0, 0, 1]);
}

#[test]
fn says_why_there_can_be_no_study() {
    counted("int fee(int n) { return n; }")
        .inject("")
        .exits(2)
        .says("\"one\" fails before any fault is planted");
    counted("int fee(int n) { return m; }").inject("").exits(2).says("undeclared");
    let tiny = counted(CONSTANTS);
    tiny.inject("--within lib")
        .exits(2)
        .says("lib: the tests run no code there")
        .says("such as fee.c");
    tiny.inject("--injectors force-true").exits(2).says("negate-decision");
    tiny.inject("--faults 0").exits(2).says("--faults");
    tiny.project
        .crosstab("inject -o missing/study.xtab -- make")
        .exits(2)
        .says("missing/study.xtab");
    tiny.project.shell("sh build.sh");
    let stale = "inject -o ../study.xtab --list 'echo one' --each './check {test}'";
    tiny.project.crosstab(stale).exits(2).says("fee.c: the tests do not notice").says("--build");
    let ran = tiny.inject("--within ./fee.c --injectors return-null --faults 1,2");
    ran.exits(0).says("there is no case of 2 faults");
}
