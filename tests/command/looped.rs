//! Tests that loop over cases, as packs hold them.

use crosstab_analysis::{
    CaseCoverage, Coverage, DatasetBuilder, Pack, ReadOptions, TestRun, Verdict,
};
use serde_json::{Value, json};

use crate::support::{Scratch, crosstab, csv_rows, fixture};

fn ran(lines: &[u32]) -> Coverage {
    let mut coverage = Coverage::default();
    lines.iter().for_each(|&line| coverage.file(&"a.c".into()).line(line, 1));
    coverage
}

/// A test that ran line 1, and then a round for each case.
fn looping(cases: impl IntoIterator<Item = (bool, Vec<u32>)>) -> Coverage {
    let mut coverage = ran(&[1]);
    for (round, (failed, lines)) in (1..).zip(cases) {
        let name = format!("round {round}: n={}", 10 * round);
        coverage.add_case(CaseCoverage { name, failed, rounds: 1, coverage: ran(&lines) });
    }
    coverage
}

/// A folder with these tests in `run.xtab`.
fn packed(tests: Vec<(&str, Verdict, Coverage)>) -> Scratch {
    let mut builder = DatasetBuilder::new(&ReadOptions::default());
    for (name, verdict, coverage) in tests {
        builder.add_test(TestRun::new(name, verdict), Some(coverage)).unwrap();
    }
    Scratch::with([("run.xtab", Pack::of(&builder.finish().unwrap()).unwrap())])
}

fn table() -> Scratch {
    let cases = [(false, vec![2, 3]), (false, vec![2, 3]), (true, vec![2, 4]), (false, vec![2, 5])];
    packed(vec![("table", Verdict::Failed, looping(cases)), ("plain", Verdict::Passed, ran(&[1]))])
}

/// Each line, in the order of the ranking, with its ef, ep, nf and np.
fn crosstabs(scratch: &Scratch, options: &[&str]) -> Vec<String> {
    let words = [&["locate", "run.xtab", "--all", "-f", "csv"], options].concat();
    let rows = csv_rows(&scratch.crosstab(&words).exits(0).stdout);
    rows.iter().map(|row| ["line", "ef", "ep", "nf", "np"].map(|it| &*row[it]).join(" ")).collect()
}

fn answer(scratch: &Scratch) -> Value {
    serde_json::from_str(&scratch.crosstab(&["why", "run.xtab", "-f", "json"]).stdout).unwrap()
}

#[test]
fn each_case_is_a_row_and_the_counts_of_tests_stay_the_runner_s() {
    let scratch = table();
    let rows = ["4 1 0 0 3", "2 1 2 0 1", "1 1 3 0 0", "3 0 1 1 2", "5 0 1 1 2"];
    assert_eq!(crosstabs(&scratch, &[]), rows);
    let answer = answer(&scratch);
    assert_eq!(answer["tests"], json!({"failed": 1, "passed": 1, "skipped": 0, "left_out": 0}));
    let failure = &answer["causes"][0]["tests"][0];
    assert_eq!((&failure["name"], &failure["cases"]), (&json!("table"), &json!(["round 3: n=30"])));
    let text = scratch.crosstab(&["why", "run.xtab"]).stdout;
    for said in [
        "1 test failed, 1 passed.",
        "In round 3: n=30",
        "1 of 1 failing case and 0 of 3 passing cases",
    ] {
        assert!(text.contains(said), "{said}: {text}");
    }
}

#[test]
fn a_corrected_verdict_holds_for_every_case() {
    let scratch = table();
    let rows = crosstabs(&scratch, &["--pass", "table", "--fail", "plain"]);
    assert_eq!(rows[0], "1 1 3 0 0");
    scratch.crosstab(&["locate", "run.xtab", "--ignore", "table"]).exits(3);
}

#[test]
fn a_failure_in_no_round_leaves_its_test_one_row() {
    let cases = looping([(false, vec![2]), (false, vec![3])]);
    let scratch = packed(vec![("t", Verdict::Failed, cases), ("u", Verdict::Passed, ran(&[1]))]);
    assert_eq!(crosstabs(&scratch, &[]), ["2 1 0 0 1", "3 1 0 0 1", "1 1 1 0 0"]);
}

#[test]
fn many_failing_cases_do_not_hide_another_failing_test() {
    let cases = (0..500).map(|round| (true, vec![100 + round % 5, 1000 + round]));
    let scratch = packed(vec![
        ("many", Verdict::Failed, looping(cases)),
        ("other", Verdict::Failed, ran(&[7])),
        ("plain", Verdict::Passed, ran(&[1])),
    ]);
    let done = scratch.crosstab(&["why", "run.xtab"]).says("only 8 failing cases");
    for said in ["2 tests failed, 1 passed", "In 500 rounds, such as", "FAILED other", "1. a.c:7"] {
        assert!(done.stdout.contains(said), "{said}: {}", done.stdout);
    }
    assert!(done.stdout.lines().count() < 45, "{}", done.stdout);
}

#[test]
fn the_sample_pack_with_cases_opens_whole() {
    let text = crosstab(&["why", &fixture("xtab/cases-v1.xtab")]).exits(1).stdout;
    for said in ["In round 5: c={in:\"2 kg\" want:2000}", "1. units.go:16", "0 of 5 passing cases"]
    {
        assert!(text.contains(said), "{said}: {text}");
    }
}
