//! Who failed, as real runners write it: parents, expected failures, stray output, and totals.

use crate::support::{Done, Scratch, crosstab, fixture};

/// The tests that these results give, as `name=verdict` in order of name, and the warnings.
fn read(results: &str) -> (String, String) {
    use crosstab_analysis::{Dataset, Input, ReadOptions};
    let coverage = "TN:zz\nSF:a.c\nDA:1,1\nend_of_record\n";
    let files = [("results", results), ("a.info", coverage), ("z.tap", "1..1\nok 1 zz\n")];
    let inputs = files.map(|(name, text)| Input::from_bytes(name, text));
    let data = Dataset::read(inputs.into(), &ReadOptions::default()).unwrap();
    let tests = data.tests().filter(|test| test.name != "zz");
    let mut tests = Vec::from_iter(tests.map(|test| format!("{}={:?}", test.name, test.verdict)));
    tests.sort();
    (
        tests.join(", "),
        data.warnings().iter().map(|warning| format!("{}\n", warning.cause)).collect(),
    )
}

#[track_caller]
fn gives(results: &str, tests: &str) {
    assert_eq!(read(results), (tests.into(), String::new()));
}

#[track_caller]
fn warns(results: &str, text: &str) {
    let warnings = read(results).1;
    assert!(warnings.contains(text), "{text:?} is not in {warnings:?} for {results}");
}

fn repro(folder: &str, files: &[&str], more: &[&str]) -> Done {
    let files = Vec::from_iter(files.iter().map(|file| fixture(&format!("repro/{folder}/{file}"))));
    crosstab(&Vec::from_iter(
        ["locate"].into_iter().chain(files.iter().map(String::as_str)).chain(more.iter().copied()),
    ))
}

/// Checks how many failed, passed and were skipped, and that nothing else is amiss.
#[track_caller]
fn counts(folder: &str, files: &[&str], expected: [u64; 3]) -> serde_json::Value {
    let report = repro(folder, files, &["--format", "json"]).json();
    let found = ["failed", "passed", "skipped"].map(|key| report["tests"][key].as_u64().unwrap());
    assert_eq!((found, &report["tests"]["left_out"]), (expected, &0.into()), "{folder}");
    report["warnings"].clone()
}

#[test]
fn real_output_of_each_runner_gives_its_own_totals() {
    for (folder, results, expected) in [
        ("node-junit-todo", "results.xml", [1, 1, 1]),
        ("tap-vitest", "results.tap", [1, 2, 0]),
        ("tap-buffered-subtest", "results.tap", [2, 2, 0]),
        ("libtest-nocapture", "results.txt", [1, 2, 0]),
        ("libtest-json-terse", "terse.txt", [1, 2, 0]),
        ("libtest-json-terse", "libtest.json", [1, 2, 0]),
    ] {
        assert_eq!(
            counts(folder, &[results, "cov.info"], expected),
            serde_json::json!([]),
            "{folder}"
        );
    }
    let warnings = counts("go-json-paused", &["cov"], [1, 0, 2]).to_string();
    assert!(
        warnings.contains(r#"count for nothing: \"TestAddOne\", \"TestAddTwo\""#),
        "{warnings}"
    );
    repro("tap-todo-subtest", &["results.tap", "cov.info"], &[]).exits(3);
    repro("vitest-hook-fails", &["results.json", "cov.info"], &[])
        .exits(3)
        .says("failed outside any test, and are not ranked: \"/ci/vitest-hook-fails/a.test.js\"");
}

#[test]
fn tap_subtests_in_braces_belong_to_the_line_before() {
    let text = |folder: &str| {
        std::fs::read_to_string(fixture(&format!("repro/{folder}/results.tap"))).unwrap()
    };
    gives(
        &text("tap-vitest"),
        "a.test.js > adds=Passed, a.test.js > store > reads=Passed, a.test.js > store > writes=Failed",
    );
    gives(
        &text("tap-buffered-subtest"),
        "parser > empty=Passed, parser > nested=Failed, prints=Passed, saves=Failed",
    );
    gives(
        "1..2\nok 1 - parses {\nnot ok 2 - a\n{\n  ok 1 - b\n  1..1\n}\n",
        "a > b=Passed, a=Failed, parses {=Passed",
    );
    gives("1..1\nnot ok 1 - a { # TODO\n  not ok 1 - b\n}\n", "a > b=Skipped");
    warns("1..1\nnot ok 1 - a {\n  1..2\n  not ok 1 - b\n", "the plan is for 2 tests");
}

#[test]
fn a_tap_name_loses_its_timing_and_nothing_else() {
    gives(
        "1..5\nok 1 Integer#times\nok 2 Array#skip\nok 3 a #todos\nok 4 b # time=3ms\nok 5 c in 5ms\n",
        "Array#skip=Passed, Integer#times=Passed, a #todos=Passed, b=Passed, c in 5ms=Passed",
    );
    gives(
        "1..3\nok 1 a in 12ms\nnot ok 2 b in 0sec\nok 3 c in 1ms # skip\n",
        "a=Passed, b=Failed, c=Skipped",
    );
}

fn go(events: &[&str]) -> String {
    let event = |event: &&str| {
        let mut words = event.splitn(3, ' ');
        let [action, test, output] = [(); 3].map(|()| words.next().unwrap_or_default());
        format!("{}\n", serde_json::json!({ "Action": action, "Test": test, "Output": output }))
    };
    events.iter().map(event).collect()
}

#[test]
fn a_go_test_that_never_ends_fails_only_if_it_may_have_crashed() {
    gives(&go(&["run A", "run A/b", "fail"]), "A/b=Failed");
    gives(&go(&["run A", "run B", "pass"]), "A=Passed, B=Passed");
    gives(
        &go(&["run A", "output A dots--- PASS: A (0.00s)\n", "run B", "fail B", "fail"]),
        "A=Passed, B=Failed",
    );
    let lost = go(&["run A", "run A/b", "run A/c", "fail A/c", "fail A", "fail"]);
    assert_eq!(read(&lost).0, "A/b=Skipped, A/c=Failed");
    let bystander = go(&[
        "run A",
        "pause A",
        "run B",
        "pause B",
        "cont A",
        "cont B",
        "output B panic: no\n",
        "fail B",
    ]);
    assert_eq!(read(&bystander).0, "A=Skipped, B=Failed");
}

#[test]
fn a_go_subtest_with_a_slash_in_its_name_is_no_child_of_its_sibling() {
    let events = ["run A", "run A//u", "fail A//u", "run A//u/1", "fail A//u/1", "fail A", "fail"];
    gives(&go(&events), "A//u/1=Failed, A//u=Failed");
}

#[test]
fn junit_marks_beside_a_failure() {
    let case =
        |inside: &str| format!("<testsuite><testcase name='a'>{inside}</testcase></testsuite>");
    gives(&case("<skipped/><failure/>"), "a=Skipped");
    gives(&case("<failure/><skipped type='todo'/>"), "a=Skipped");
    gives(&case("<skipped type='pytest.skip'/><error/>"), "a=Failed");
    gives(&case("<skipped type='pytest.skip'/><failure/>"), "a=Failed");
    gives("<testsuite><testcase name='a' status='ignored'/></testsuite>", "a=Skipped");
    let own_failure = "<testsuite><testcase name='TestA'><failure/></testcase><testcase name='TestA/b'/></testsuite>";
    gives(own_failure, "TestA/b=Passed, TestA=Failed");
}

#[test]
fn the_list_of_failures_decides_in_libtest() {
    let run = "running 3 tests\ntest a ... FAILED to connect\nok\nnoisetest b ... ok\ntest c ... ok so far\nFAILED\n\n\
               failures:\n\nfailures:\n    c\n\ntest result: FAILED. 2 passed; 1 failed; 0 ignored\n";
    gives(run, "a=Passed, b=Passed, c=Failed");
}

#[test]
fn results_that_name_no_pass_need_coverage_of_as_many() {
    let terse = std::fs::read_to_string(fixture("repro/libtest-json-terse/terse.txt")).unwrap();
    let coverage =
        "TN:wrong\nSF:a.c\nDA:1,1\nend_of_record\nTN:dots\nSF:a.c\nDA:1,0\nend_of_record\n";
    let locate = |results: &str| {
        Scratch::with([("a.info", coverage), ("results", results)]).crosstab(&["locate", "."])
    };
    locate(&terse).says("count 2 passing tests but do not name them").says("without -q");
    let [rule, double] = ["-", "="].map(|mark| mark.repeat(70));
    let quiet = format!(
        ".F\n{double}\nFAIL: wrong (m.T.wrong)\n{rule}\nboom\n\n{rule}\nRan 2 tests in 0.1s\n\nFAILED (failures=1)\n"
    );
    locate(&quiet).prints("1 test failed, 1 passed.");
}

#[test]
fn unittest_before_3_11_and_after_a_crash() {
    let [rule, double] = ["-", "="].map(|mark| mark.repeat(70));
    let old = format!(
        "test_a (m.T) ... test_b (m.T) ... ok\ntest_c (m.T) ... unexpected success\n\n{double}\nFAIL: test_a (m.T) (i=1)\n\
         {rule}\nboom\n\n{rule}\nRan 3 tests in 0.1s\n\nFAILED (failures=1, unexpected successes=1)\n"
    );
    gives(&old, "m.T.test_a=Failed, m.T.test_b=Passed, m.T.test_c=Failed");
    let crashed = "test_a (m.T.test_a) ... ok\ntest_b (m.T.test_b) ... Segmentation fault\n";
    assert_eq!(read(crashed).0, "m.T.test_a=Passed, m.T.test_b=Failed");
    warns(crashed, "has no summary");
}

#[test]
fn a_unittest_status_is_told_from_output_and_a_heading_from_a_docstring() {
    let warnings = counts("unittest-text-misread", &["cov", "results.txt"], [1, 1, 1]);
    assert_eq!(warnings, serde_json::json!([]));
    let run = |lines: &str, skipped: u32| {
        format!("{lines}\n\n{}\nRan 2 tests in 0.1s\n\nOK (skipped={skipped})\n", "-".repeat(70))
    };
    for lines in [
        "test_a (m.T) ... ok\nrow skipped 'x'\ntest_b (m.T) ... skipped 'later'\nclosed ok",
        "test_a (m.T) ... skipped 'x'\nok\ntest_b (m.T) ... no line endskipped 'later'",
        "test_a (m.T) ... \nLoading (cache) ... done\nok\nClosed (m.T)\ntest_b (m.T) ... skipped 'it is ok'",
        "test_a (m.T)\nReads (a.txt) ... ok\ntest_b (m.T)\ntest_c (up) ... expected failure",
    ] {
        gives(&run(lines, 1), "m.T.test_a=Passed, m.T.test_b=Skipped");
    }
    let both = "test_a (m.T) ... skipped 'x'\ntest_b (m.T) ... skipped 'y'";
    warns(&run(both, 1), "1 skipped, against 2 read");
}

#[test]
fn a_log_from_a_web_page_has_no_break_spaces() {
    let tap = "# Subtest: a\n    not ok 1 - b c\n    ok 2 - d # SKIP\n    1..2\nnot ok 1 - a\nok 2 - e\n1..2\n";
    for text in [tap.into(), tap.replace(' ', "\u{a0}"), tap.replace("  ", " \u{a0}")] {
        gives(&text, "a > b c=Failed, a > d=Skipped, e=Passed");
    }
}

#[test]
fn a_trx_run_that_was_aborted_says_so_beside_its_failures() {
    let warnings = counts("trx-aborted-run", &[""], [1, 1, 0]).to_string();
    assert!(warnings.contains("the run was aborted") && warnings.contains("crashed"), "{warnings}");
    let run = |outcome: &str, text: &str| {
        format!(
            "<TestRun><UnitTestResult testName='a' outcome='Failed'/><ResultSummary outcome='Failed'>\
             <RunInfo outcome='{outcome}'><Text>{text}</Text></RunInfo></ResultSummary></TestRun>"
        )
    };
    gives(&run("Error", "[xUnit.net 00:00:00.52]     a [FAIL]"), "a=Failed");
    gives(&run("Warning", "No adapter is installed"), "a=Failed");
    warns(&run("Error", "Der Testlauf wurde abgebrochen."), "wurde abgebrochen");
}

#[test]
fn mocha_is_told_from_mochawesome_whatever_its_tests_are_called() {
    let report = r#"{"stats": {"passes": 1, "failures": 1, "pending": 0}, "pending": [],
        "passes": [{"title": "uuid", "fullTitle": "ids uuid"}],
        "failures": [{"title": "passPercent", "fullTitle": "ids slug", "err": {"uuid": 1}}]}"#;
    gives(report, "ids slug=Failed, ids uuid=Passed");
    gives(&report.replace("\"pending\": 0", "\"pending\": 0, \"passPercent\": 50"), "");
}

#[test]
fn mocha_after_output_with_a_failing_hook_for_one_test() {
    let report = r#"loading { a: 1 }
        {"stats": {"passes": 2, "failures": 1, "pending": 0}, "pending": [],
        "passes": [{"title": "a", "fullTitle": "s a"}, {"title": "b", "fullTitle": "s inner b"}],
        "failures": [{"title": "\"after each\" hook for \"b\"", "fullTitle": "s \"after each\" hook for \"b\"", "err": {"message": 7}}]}
        done"#;
    gives(report, "s a=Passed, s inner b=Failed");
}

#[test]
fn messages_of_the_real_and_modelled_results_are_kept() {
    for (folder, place, message) in [
        ("writers/unittest-verbose", "fee.py:4", "KeyError: 14.0"),
        ("writers/v8-mocha", "fee.js:5", "10 == 37"),
        ("writers/nunit-2", "Fee.cs:5", "System.DivideByZeroException"),
        ("modelled/nunit-3", "Fee.cs:5", "expected 37, got 10"),
        ("modelled/trx", "Fee.cs:5", "Expected:<37>. Actual:<10>."),
    ] {
        crosstab(&["locate", &fixture(folder), "--explain", place]).prints(message);
    }
}

#[test]
fn a_files_own_totals_are_checked() {
    let rule = "-".repeat(70);
    for (results, difference) in [
        ("<testsuite tests='2'><testcase name='a'/></testsuite>", "2 tests, against 1 read"),
        (
            "<testsuites failures='1'><testsuite><testcase name='a'><crashed/></testcase></testsuite></testsuites>",
            "1 failed, against 0",
        ),
        (
            "<testsuite tests='1' failures='0'><testcase name='a'><failure/></testcase></testsuite>",
            "0 failed, against 1",
        ),
        (
            "<testsuite tests='1' skipped='1'><testcase name='a' state='off'/></testsuite>",
            "1 skipped, against 0",
        ),
        (
            "<testsuites><testsuite><testcase classname='test' name='a'/></testsuite><!-- fail 1 --></testsuites>",
            "1 failed, against 0",
        ),
        ("1..1\nok 1 a\n# fail 1\n", "1 failed, against 0"),
        (
            "running 2 tests\ntest a ... ok\ntest result: ok. 2 passed; 0 failed; 0 ignored\n",
            "2 passed, against 1",
        ),
        (
            r#"{"numFailedTests":1,"testResults":[{"assertionResults":[{"fullName":"a","status":"broken"}]}]}"#,
            "1 failed, against 0",
        ),
        (
            r#"{"stats":{"failures":1},"passes":[{"title":"a","fullTitle":"a"}],"failures":[],"pending":[]}"#,
            "1 failed, against 0",
        ),
        (
            "<TestRun><UnitTestResult testName='a' outcome='Passed'/><Counters passed='2'/></TestRun>",
            "2 passed, against 1",
        ),
        (
            "<test-run passed='1' failed='1'><test-case name='a' result='Passed'/></test-run>",
            "1 failed, against 0",
        ),
        (&format!("test_a (m.T) ... ok\n{rule}\nRan 2 tests in 1s\n\nOK\n"), "2 tests, against 1"),
    ] {
        warns(results, difference);
    }
}

#[test]
fn a_failure_outside_the_tests_is_named() {
    let hook = r#"{"numFailedTestSuites":3,"numFailedTests":1,"testResults":[{"status":"failed","assertionResults":[{"ancestorTitles":["s"],"fullName":"s b","status":"failed"}]}]}"#;
    warns(hook, "outside any test");
    gives(&hook.replace(":3", ":2"), "s b=Failed");
    let tear_down = "<test-run><test-suite name='all' result='Failed'><test-suite fullname='Shop.T' result='Failed' site='TearDown'>\
                     <test-case name='a' result='Passed'/></test-suite></test-suite></test-run>";
    assert_eq!(
        read(tear_down).1,
        "these failed outside any test, and are not ranked: \"Shop.T\"\n"
    );
    warns(
        "<TestRun><ResultSummary outcome='Failed'><RunInfo><Text>Test host crashed</Text></RunInfo></ResultSummary></TestRun>",
        "Test host crashed",
    );
}

#[test]
fn cases_with_parameters_join_the_coverage_of_their_test() {
    for name in ["bad (n=1)", "bad [why] (n=1)", "bad(int)[1]", "bad with data set #0"] {
        let results = format!(
            "<testsuite><testcase name='{name}'><failure/></testcase><testcase name='good'/></testsuite>"
        );
        let coverage =
            "TN:bad\nSF:a.c\nDA:1,1\nend_of_record\nTN:good\nSF:a.c\nDA:1,0\nend_of_record\n";
        Scratch::with([("a.info", coverage), ("junit.xml", &results)])
            .crosstab(&["locate", "."])
            .prints("1 test failed, 1 passed.");
    }
}
