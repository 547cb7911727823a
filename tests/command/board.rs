//! `--elf`, with `cat` and a saved log in the place of a board. `tests/board` runs real ones.
#![cfg(unix)]

use std::fs;
use std::process::Command;

use crate::support::{Done, Scratch, fixture, project};

fn log() -> String {
    fs::read_to_string(fixture("rig/hits-gcc.log")).unwrap()
}

/// A project with the firmware's source, and then its build.
fn board(log: &str) -> Scratch {
    let scratch = Scratch::with([("serial.log", log)]);
    scratch.write("unity/gauge.c", fs::read(project("tests/board/unity/gauge.c")).unwrap());
    for name in ["hits-gcc.elf", "hits-clang.elf"] {
        scratch.write(format!("build/{name}"), fs::read(fixture(&format!("rig/{name}"))).unwrap());
    }
    scratch
}

fn shell(scratch: &Scratch, script: &str) -> Done {
    scratch.crosstab(&["run", "--elf", "build", "--", "sh", "-c", script])
}

fn green() -> String {
    log().replace(" FAIL - ", " PASS - ").replace("FAILED", "SUCCESSFUL")
}

#[test]
fn why_runs_the_board_and_remembers_how() {
    let scratch = board(&log());
    let first = scratch.crosstab(&["why", "--elf", "build", "--", "cat", "serial.log"]);
    for done in [first, scratch.crosstab(&["why"])] {
        let done = done.exits(1).prints("FAILED gauge.test_half").prints("1. unity/gauge.c:9");
        assert!(
            !done.stderr.contains("[XT1") && !done.stderr.contains("warning"),
            "{}",
            done.stderr
        );
    }
    let file = fs::File::options().append(true).open(scratch.path("unity/gauge.c")).unwrap();
    file.set_modified(std::time::SystemTime::now() + std::time::Duration::from_secs(60)).unwrap();
    scratch.crosstab(&["why"]).exits(1).says("gauge.c was changed after the firmware was built");
}

#[test]
fn a_run_is_green_only_if_the_command_and_the_whole_log_are() {
    shell(&board(&green()), "cat serial.log").exits(0).says("All 3 tests passed");
    shell(&board(&green()), "cat serial.log; exit 4").exits(1).says("status 4, though no test");
    shell(&board(&green()), "head -4 serial.log").exits(1).says("stops before its totals");
    // A debugger may exit with 0 whatever the board did.
    shell(&board(&log()), "cat serial.log").exits(1).prints("gauge.c:9");
}

#[test]
fn a_monitor_that_never_exits_is_stopped_after_the_totals() {
    let scratch = board(&log());
    assert!(Command::new("mkfifo").arg(scratch.path("port")).status().unwrap().success());
    let words = ["run", "--timeout", "24", "--elf", "build", "--", "cat", "serial.log", "port"];
    scratch.crosstab(&words).exits(1).says("cat was stopped").prints("gauge.c:9");
}

#[test]
fn a_script_that_goes_on_logging_is_stopped_after_a_failing_suite() {
    let script = "cat serial.log; while echo heartbeat; do sleep 0.2; done";
    let words = ["run", "--timeout", "24", "--elf", "build", "--", "sh", "-c", script];
    board(&log()).crosstab(&words).exits(1).says("sh was stopped").prints("gauge.c:9");
}

#[test]
fn ctrl_c_ranks_the_log_of_a_board_that_keeps_talking() {
    let script = "sed '$d' serial.log; for beat in 1 2 3; do echo heartbeat; sleep 0.2; done; \
                  kill -INT $PPID; while echo heartbeat; do sleep 0.2; done";
    let words = ["why", "--elf", "build", "--", "sh", "-c", script];
    board(&log()).crosstab(&words).exits(130).prints("gauge.c:9");
}

#[test]
fn what_is_missing_is_named() {
    let scratch = board(&log());
    shell(&scratch, "echo booting").exits(2).says("sh printed no frame");
    shell(&scratch, "echo crosstab: raise the capacity to 10").exits(2).says("capacity to 10");
    let with = |elf| scratch.crosstab(&["run", "--elf", elf, "--", "cat", "serial.log"]).exits(2);
    with("absent.elf").says("absent.elf does not exist");
    with("serial.log").says("serial.log is not an ELF file");
    with("unity").says("unity holds no firmware");
    with("build/hits-clang.elf").says("this ELF is of another build");
    scratch.crosstab(&["run", "--elf", "build"]).exits(2).says("COMMAND");
}

#[test]
fn ctrl_c_ranks_the_log_of_a_board_that_has_gone_silent() {
    let unfinished = log()
        .lines()
        .filter(|line| !line.contains("PROJECT EXECUTION"))
        .collect::<Vec<_>>()
        .join("\n");
    let script = "cat serial.log; echo; sleep 2; kill -INT $PPID; sleep 600";
    let words = ["why", "--elf", "build", "--", "sh", "-c", script];
    board(&unfinished).crosstab(&words).exits(130).prints("gauge.c:9");
}
