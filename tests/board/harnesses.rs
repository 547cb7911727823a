//! What `crosstab why --elf` answered for the examples, and under `tests/board/cmake/run` and
//! `tests/board/harnesses/run`. Those scripts have checked that it exited with 1.

use std::fs;

use serde_json::Value;

use crate::{file, locate, log, top_tie};

pub(crate) fn output(run: &str) -> String {
    fs::read_to_string(file(run, "output.txt")).unwrap()
}

pub(crate) fn answer(run: &str) -> Value {
    serde_json::from_slice(&fs::read(file(run, "answer.json")).unwrap()).unwrap()
}

/// The numbers of tests that failed, passed and were skipped.
pub(crate) fn tests(run: &str) -> [u64; 3] {
    let answer = answer(run);
    ["failed", "passed", "skipped"].map(|verdict| answer["tests"][verdict].as_u64().unwrap())
}

/// Checks that the first suspect has this text, and that just these tests ran it, which all failed.
fn blames(run: &str, text: &str, failing: &[&str]) {
    let answer = answer(run);
    let suspects = answer["suspects"].as_array().unwrap();
    let only_failures = suspects.iter().filter(|suspect| suspect["ep"] == 0 && suspect["ef"] != 0);
    let mut with_text = only_failures.filter(|it| it["text"].as_str().unwrap().contains(text));
    let suspect = with_text.next().unwrap_or_else(|| panic!("{run}: {answer}"));
    assert!(suspect["rank"].as_u64().unwrap() <= answer["tests"]["failed"].as_u64().unwrap() + 1);
    assert_eq!(suspect["explains"]["tests"], Value::from(failing), "{run}");
}

pub(crate) fn has_no_warning(run: &str) {
    assert!(!output(run).contains("warning"), "{run}: {}", output(run));
}

#[test]
fn the_code_that_the_docs_show_finds_the_fault() {
    for run in ["guide-rule", "guide-loop"] {
        let (rows, warnings) = locate(&[run], "line");
        let is_faulty = |row: &&crate::Row| row["element"].ends_with("gauge.c:9");
        let faulty = top_tie(&rows).into_iter().find(is_faulty).expect(run);
        assert_eq!(["ef", "ep", "nf", "np"].map(|cell| &*faulty[cell]), ["1", "0", "0", "1"]);
        assert!(!warnings.contains("warning"), "{warnings}");
    }
    assert_eq!(tests("guide-macros"), [2, 1, 0]);
    blames("guide-macros", "/ 10", &["half", "traps"]);
    has_no_warning("guide-macros");
    assert_eq!(tests("guide-rust"), [1, 2, 0]);
    blames("guide-rust", "PLANTED BUG", &["half"]);
}

#[test]
fn the_examples_rank_their_planted_line_first() {
    for run in ["unity-example", "riscv-gcc", "riscv-clang", "riscv-rustc"] {
        let output = output(run);
        let first = Vec::from_iter(output.lines().filter(|line| line.contains(" #1 ")));
        assert!(matches!(first[..], [line] if line.contains("PLANTED BUG")), "{output}");
    }
    // Its two ELFs add up, and Unity's messages are there.
    let output = output("unity-example");
    for text in ["2 of 2 failing tests and 0 of 9", "Expected 255 Was 254", "Expected 300 Was -1"] {
        assert!(output.contains(text), "{output}");
    }
}

#[test]
fn embedded_test_gives_the_names_and_the_verdicts() {
    for run in ["embedded-test", "embedded-test-no-script"] {
        assert_eq!(tests(run), [2, 3, 1], "{run}");
        blames(run, "PLANTED BUG", &["tests::half", "tests::nearly_full"]);
        assert!(answer(run).to_string().contains("assertion `left == right` failed"));
        has_no_warning(run);
    }
    let alone = log("embedded-test-alone");
    assert!(alone.contains("3 passed; 2 failed; 1 ignored") && !alone.contains("[XT"), "{alone}");
}

#[test]
fn frames_travel_over_defmt_and_rtt() {
    for run in ["defmt-test", "rtt"] {
        assert_eq!(tests(run), [1, 2, 0], "{run}");
        blames(run, "PLANTED BUG", &["half"]);
        has_no_warning(run);
    }
}

#[test]
fn unity_needs_neither_a_linker_script_nor_a_build_id() {
    for run in ["gcc-no-script", "clang-no-script", "riscv-unity"] {
        assert_eq!(tests(run), [2, 2, 1], "{run}");
        blames(run, "/ 10", &["test_half"]);
        has_no_warning(run);
    }
    assert!(output("gcc-no-script").contains("crosstab: failed 2 passed 2"));
    for run in ["gcc-no-reset", "clang-no-reset"] {
        assert_eq!(tests(run), [2, 1, 1], "{run}");
        assert!(output(run).contains("unfinished, so tests may be missing"), "{run}");
    }
}

#[test]
fn unity_s_log_judges_hits_that_come_alone() {
    for compiler in ["gcc", "clang"] {
        let (plain, fixture) = (format!("{compiler}-hits"), format!("{compiler}-hits-fixture"));
        assert_eq!((tests(&plain), tests(&fixture)), ([1, 2, 1], [2, 4, 0]));
        blames(&plain, "/ 10", &["half"]);
        blames(&fixture, "/ 10", &["TEST(gauge, half)", "TEST(gauge, half) (2)"]);
        [plain, fixture].iter().for_each(|run| has_no_warning(run));
    }
}

#[test]
fn an_emulator_keeps_the_run_across_a_reset() {
    assert_eq!(tests("reset"), [3, 17, 0]);
    has_no_warning("reset");
}
