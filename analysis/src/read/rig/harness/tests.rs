//! Logs in each harness's format, in which `<n>` stands for a frame of hits on probe `n`.

use std::sync::atomic::AtomicU8;

use crosstab_core::rig::Recorder;

use crate::base::input::Input;
use crate::base::problem::{ProblemKind, Result};
use crate::model::Dataset;
use crate::read::ReadOptions;

fn with_frames(text: &str, name: &str) -> String {
    (0..10).fold(text.into(), |log: String, probe| {
        let flags = [const { AtomicU8::new(0) }; 10];
        let (rig, mut frame) = (Recorder::new(&[], &flags, b"build 42"), String::new());
        rig.mark(probe);
        let name = name.replace('#', &probe.to_string());
        rig.send_hits(name.as_bytes(), &mut |byte| frame.push(byte.into())).unwrap();
        log.replace(&format!("<{probe}>"), &frame)
    })
}

fn read(logs: &[&str]) -> Result<Dataset> {
    let inputs = logs.iter().map(|&log| Input::from_bytes("serial.log", log));
    Dataset::read(inputs.collect(), &ReadOptions::default())
}

/// Each test with its verdict, its probes and its message, and then each warning.
fn told(log: &str) -> Vec<String> {
    let data = read(&[log]).unwrap();
    let mut lines = Vec::from_iter(data.tests.iter().map(|test| {
        let probes: String = test.hits.ids().map(|id| id.to_string()).collect();
        format!("{} {:?} [{probes}] {}", test.name, test.verdict, test.message).trim().to_owned()
    }));
    lines.sort();
    let warnings = data.warnings.iter().filter(|warning| warning.kind != ProblemKind::Note);
    lines.extend(warnings.map(|warning| warning.cause.clone()));
    lines
}

fn check(text: &str, expected: &[&str]) {
    assert_eq!(told(&with_frames(text, "")), expected);
}

const UNITY: &str = "<0>t.c:3:a:PASS\nt.c:8:b:FAIL: Expected 1 Was 2<1>\nt.c:9:c:IGNORE<2>\n\
                     <3>t.c:12:d(\":PASSED\"):PASS (3 ms)\n\n4 Tests 1 Failures 1 Ignored \nFAIL\n";
const OF_UNITY: [&str; 4] =
    ["a Passed [0]", "b Failed [1] Expected 1 Was 2", "c Skipped [2]", "d(\":PASSED\") Passed [3]"];

#[test]
fn unity_s_results_come_before_or_after_their_frames() {
    check(UNITY, &OF_UNITY);
    check(&UNITY.replace("Was 2<1>", "Was 2\ntorn down\n<1>"), &OF_UNITY);
    check(&UNITY.replace(":PASS\n", ":\x1b[42mPASS\x1b[00m\n"), &OF_UNITY);
    let log = with_frames(UNITY, "");
    let stamped: String = log.lines().map(|line| format!("3: [12:00:05] {line}\n")).collect();
    assert_eq!(told(&stamped), OF_UNITY);
}

#[test]
fn unity_s_forms_for_other_editors_are_read() {
    for form in
        ["(p.c:9) NAME:", "file://p.c:9 NAME:", "<SRCREF line=9 file=\"p.c\">NAME</SRCREF> "]
    {
        let [a, b] = ["a", "b"].map(|name| form.replace("NAME", name));
        check(
            &format!("{a}INFO: hi\n<0>{a}PASS\n{b}FAIL: No<1>\n2 Tests 1 Failures 0 Ignored\n"),
            &["a Passed [0]", "b Failed [1] No"],
        );
    }
}

#[test]
fn a_fixture_s_message_may_say_pass() {
    check(
        "TEST(g, a)t.c:8::FAIL: it must PASS<0>\nTEST(g, b)<1> PASS\n2 Tests 1 Failures 0 Ignored\n",
        &["TEST(g, a) Failed [0] it must PASS", "TEST(g, b) Passed [1]"],
    );
}

#[test]
fn tap_is_read_with_its_plan_first_or_last() {
    let results = "<0>ok 1 - a\nok 2 - b # SKIP\n<2>not ok 3 - c\n# wanted 2\n";
    let expected = ["a Passed [0]", "b Skipped []", "c Failed [2] wanted 2"];
    check(&format!("TAP version 13\n1..3\n{results}"), &expected);
    check(&format!("{results}1..3\n"), &expected);
    check("1..2\nok 1 - a\n<0>not ok 2 - b\n<1>", &["a Passed [0]", "b Failed [1]"]);
    let twice = told(&with_frames(&format!("1..3\n{results}").repeat(2), ""));
    assert_eq!((twice.len(), &*twice[0]), (6, "a (2) Passed [0]"));

    let warning = |log: &str| told(&with_frames(log, "")).pop().unwrap();
    assert!(warning(results).starts_with("TAP has no plan"));
    assert!(warning(&format!("1..4\n{results}")).starts_with("TAP's plan is for 4 tests"));
    for half in ["not tick\n", "nottick\n ", "n~t "] {
        let log = format!("1..3\n{}", results.replace("not ", half));
        assert!(warning(&log).starts_with("other text runs into"), "{log}");
    }
}

#[test]
fn results_in_another_file_may_repeat_the_log_s_own() {
    let log = with_frames("1..2\n<0>ok 1 - case 0\n<1>not ok 2 - case 1\n", "case #");
    let data = read(&[&log, "1..2\nok 1 - case 0\nnot ok 2 - case 1\n"]).unwrap();
    assert!(data.tests.len() == 2 && data.tests.iter().all(|test| test.recorded));
}

#[test]
fn older_ztest_is_read_and_a_quiet_one_is_refused_with_its_setting() {
    check(
        "Running test suite s\nSTART - a\n<0> PASS - a\nSTART - b\n<1> FAIL - b\nTest suite s failed.\n\
         PROJECT EXECUTION FAILED\n",
        &["s.a Passed [0]", "s.b Failed [1]"],
    );
    let quiet =
        "Running TESTSUITE s\n<0>TESTSUITE s failed.\n - FAIL - [s.a]\nPROJECT EXECUTION FAILED\n";
    let refusal = read(&[&with_frames(quiet, "")]).unwrap_err();
    assert!(refusal.cure.contains("CONFIG_ZTEST_VERBOSE_OUTPUT=y"), "{refusal}");
}

#[test]
fn a_test_whose_suite_was_not_set_up_gets_no_other_test_s_hits() {
    let found = told(&with_frames(
        "Running TESTSUITE s\nSTART - a\n<0> PASS - a in 0.001 seconds\nRunning TESTSUITE t\n\
         Assertion failed at t.c:9: no device\nSTART - b\n<0> FAIL - b in 0.000 seconds\n\
         PROJECT EXECUTION FAILED\n",
        "",
    ));
    assert_eq!(
        found[..2],
        ["s.a Passed [0]", "t.b Failed [] Assertion failed at t.c:9: no device"]
    );
    assert!(found[2].starts_with("the set-up of the suite \"t\" failed"), "{found:?}");
}

#[test]
fn a_lost_or_damaged_frame_moves_no_other_to_the_wrong_test() {
    for (probe, result) in OF_UNITY.iter().enumerate() {
        let mut expected = OF_UNITY.map(String::from);
        expected[probe] = result.replace(&format!("[{probe}]"), "[]");
        for damage in ["", "[XT1:BgAA]\r\n"] {
            let log = with_frames(&UNITY.replace(&format!("<{probe}>"), damage), "");
            assert_eq!(told(&log)[..4], expected);
        }
    }
}

#[test]
fn unity_s_totals_are_checked_and_a_fault_s_frame_fails() {
    let found = told(&with_frames(&UNITY.replace("1 Failures", "2 Failures"), ""));
    assert!(found[4].starts_with("the harness counts 1 passed and 2 failed"), "{found:?}");

    let found = told(&with_frames("<0>t.c:3:a:PASS\n<1>hard fault\n", "test #"));
    assert!(found[1].starts_with("test 1 Failed [1] It has no result"), "{found:?}");
    assert!(found[2].starts_with("a suite stops before its totals"), "{found:?}");
}

#[test]
fn fixtures_are_read_with_and_without_names() {
    check(
        "TEST(g, a)<0> PASS\nIGNORE_TEST(g, b)\nTEST(g, c)t.c:8::FAIL: No<1>\n\
         3 Tests 1 Failures 1 Ignored\n",
        &["TEST(g, a) Passed [0]", "TEST(g, b) Skipped []", "TEST(g, c) Failed [1] No"],
    );
    let quiet = ".<0>!.t.c:8:TEST(g, c):FAIL: No<1>\n.<2>\n4 Tests 1 Failures 1 Ignored\n";
    assert_eq!(
        told(&with_frames(quiet, "case #")),
        ["TEST(g, c) Failed [1] No", "case 0 Passed [0]", "case 2 Passed [2]"]
    );
}

#[test]
fn ztest_names_its_suites_and_a_test_that_never_ends_has_failed() {
    check(
        "Running TESTSUITE crc\n=====\nSTART - a\n<0> PASS - a in 0.001 seconds\n=====\n\
         START - b\n\n    Assertion failed at t.c:9: crc_b: (1 not equal to 2)\n\
         <1> FAIL - b in 0.002 seconds\nSTART - c\n SKIP - c in 0.000 seconds\n\
         TESTSUITE crc failed.\nRunning TESTSUITE io\nSTART - a\nE: ***** BUS FAULT *****\n<2>\
         PROJECT EXECUTION FAILED\n - PASS - [crc.a] duration = 0.001 seconds\n",
        &[
            "crc.a Passed [0]",
            "crc.b Failed [1] Assertion failed at t.c:9: crc_b: (1 not equal to 2)",
            "crc.c Skipped []",
            "io.a Failed [2] It has no result: it crashed or hung, or the log is cut short.",
        ],
    );
}

#[test]
fn embedded_test_s_runner_decides_whatever_the_board_did() {
    let log = "\nrunning 4 tests\ntest t::err    ... <0>FAILED\ntest t::later  ... ignored\n\
               test t::panics ... <1>panicked at a.rs:1:1:\nboom\nok\ntest t::z      ... <2>hiok\n\n\
               failures:\n\n---- t::err ----\nTest should succeed but it did panic\n\n\
               failures:\n    t::err\n\n\
               test result: FAILED. 2 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out\n";
    let expected = [
        "t::err Failed [0] Test should succeed but it did panic",
        "t::later Skipped []",
        "t::panics Passed [1]",
        "t::z Passed [2]",
    ];
    check(log, &expected);
    check(&log.replace("<0>FAILED", "FAILED").replace("<1>", "<0><1>"), &expected);
}

#[test]
fn a_defmt_test_has_passed_when_the_next_begins() {
    let start = "0.01 (1/3) running `a`...\n<0>0.02 (2/3) ignoring `b`...\n(3/3) running `c`...\n";
    check(
        &format!("{start}<1>all tests passed!\n"),
        &["a Passed [0]", "b Skipped []", "c Passed [1]"],
    );
    check(
        &format!("{start}ERROR panicked at 'no'\n<1>"),
        &["a Passed [0]", "b Skipped []", "c Failed [1] ERROR panicked at 'no'"],
    );
}

#[test]
fn without_a_harness_hits_need_names_and_other_results() {
    let refusal = read(&[&with_frames("<0><1>", "")]).unwrap_err();
    assert!(refusal.cause.contains("no harness"), "{refusal}");

    let results = "1..2\nok 1 - case 0\nnot ok 2 - case 1\n";
    let data = read(&[&with_frames("<0><1>", "case #"), results]).unwrap();
    let failing = data.tests.iter().find(|test| test.name == "case 1").unwrap();
    assert_eq!(
        format!("{:?} {:?}", failing.verdict, Vec::from_iter(failing.hits.ids())),
        "Failed [1]"
    );
}

#[test]
fn a_log_that_is_cut_anywhere_or_starts_anywhere_is_read_or_refused() {
    let log = with_frames(UNITY, "");
    for at in 0..log.len() {
        for part in [&log[..at], &log[at..]] {
            let Ok(data) = read(&[part]) else { continue };
            let b = data.tests.iter().find(|test| test.name == "b");
            assert!(b.is_none_or(|b| b.hits.ids().all(|probe| probe == 1)), "{part}");
        }
    }
}
