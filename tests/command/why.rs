//! The method `evidence`, and `why` on inputs. `tests/runners/python/why.rs` has it run real tests.

use std::process::Command;

use serde_json::Value;

use crate::support::{Done, Scratch, csv_rows, fixture};

const SHOP: &str = r#"RATE = 20
def shipping(weight):
    fee = weight * 2
    return fee
def coupon(total):
    cut = total // 10
    return total - cut
def tax(total):
    due = total * RATE
    return due
def __repr__(self):
    text = "Cart"
    return text
"#;
const TESTS: &str = "def test_checkout():\n    order(1)\n    assert order(2) == 3\n";
/// The lines of the three functions that a checkout runs, and of the one that words a failure.
const ALL: &[u32] = &[3, 4, 6, 7, 9, 10];
const REPR: &[u32] = &[12, 13];

/// A project with these tests: a name, the lines that it ran, and a failure's text or nothing.
fn project(tests: &[(&str, &[u32], &str)]) -> Scratch {
    let scratch = Scratch::with([("shop.py", SHOP), ("tests/test_shop.py", TESTS)]);
    let mut cases = String::new();
    for (name, ran, failure) in tests {
        let counts = ALL
            .iter()
            .chain(REPR)
            .map(|line| format!("DA:{line},{}\n", u8::from(ran.contains(line))));
        scratch.write(
            format!("cov/{name}.info"),
            format!("SF:shop.py\n{}end_of_record\n", String::from_iter(counts)),
        );
        let message = failure
            .lines()
            .next()
            .map(|message| format!("<failure message=\"{message}\">{failure}</failure>"));
        cases += &format!("<testcase name=\"{name}\">{}</testcase>", message.unwrap_or_default());
    }
    scratch.write("cov/junit.xml", format!("<testsuite>{cases}</testsuite>"));
    scratch
}

/// One failing test that coverage cannot tell from a passing one.
fn one_failure(name: &str, failure: &str) -> Scratch {
    project(&[(name, ALL, failure), ("test_other", ALL, ""), ("test_idle", &[], "")])
}

fn why(scratch: &Scratch, options: &[&str]) -> Done {
    scratch.crosstab(&[&["why", "cov"], options].concat()).exits(1)
}

fn answer(scratch: &Scratch, options: &[&str]) -> Value {
    serde_json::from_str(&why(scratch, &[&["--format", "json"], options].concat()).stdout).unwrap()
}

fn ranked_lines(scratch: &Scratch, options: &[&str]) -> Vec<u32> {
    let rows = csv_rows(&why(scratch, &[&["--all", "--format", "csv"], options].concat()).stdout);
    rows.iter().map(|row| row["line"].parse().unwrap()).collect()
}

fn git(scratch: &Scratch, words: &str) {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=t", "-c", "user.email=t@example.org"]).args(words.split(' '));
    Done::of(git.current_dir(scratch.path(""))).exits(0);
}

#[test]
fn the_words_of_the_test_break_a_tie() {
    for (name, function) in [("test_coupons_apply", "coupon"), ("test_free_shipping", "shipping")] {
        let scratch = one_failure(name, "no");
        let lead = &answer(&scratch, &[])["causes"][0]["functions"][0];
        assert_eq!(lead["function"], function);
        assert!(
            lead["reasons"][0]["text"]
                .as_str()
                .unwrap()
                .contains("1 of 1 failing test and 1 of 2 passing")
        );
        assert!(
            lead["reasons"][1]["text"].as_str().unwrap().contains(&format!("\"{function}")),
            "{lead}"
        );
    }
}

#[test]
fn the_test_s_own_code_is_found_though_it_is_not_measured_and_goes_into_a_pack() {
    let scratch =
        one_failure("test_checkout", "assert 2 == 3\ntests/test_shop.py:3: in test_checkout");
    for (call, line) in [("order(weight=1)", 3), ("order(cut=1)", 6)] {
        scratch.write("tests/test_shop.py", TESTS.replace("order(1)", call));
        assert_eq!(ranked_lines(&scratch, &["-o", "run.xtab"])[0], line);
    }
    let elsewhere = Scratch::new();
    let pack = scratch.path("run.xtab");
    let from_pack = elsewhere.crosstab(&["why", pack.to_str().unwrap()]).exits(1);
    assert_eq!(from_pack.prints("at tests/test_shop.py:3").stdout, why(&scratch, &[]).stdout);
}

#[test]
fn the_file_in_a_test_s_name_is_its_own_however_it_is_called() {
    let scratch = one_failure("a", "assert 2 == 3\nspec/shop_spec.py:3: in test_checkout");
    let lcov = std::fs::read_to_string(scratch.path("cov/a.info")).unwrap();
    let results = std::fs::read_to_string(scratch.path("cov/junit.xml")).unwrap();
    let name = "spec/shop_spec.py::test_checkout";
    scratch.write("cov/a.info", format!("TN:{name}\n{lcov}"));
    scratch.write("cov/junit.xml", results.replace("\"a\"", &format!("\"{name}\"")));
    scratch.write("spec/shop_spec.py", TESTS);
    why(&scratch, &[]).prints("at spec/shop_spec.py:3");
}

#[test]
fn the_innermost_frame_comes_first() {
    for (outer, inner) in [(3, 6), (6, 3)] {
        let scratch = one_failure(
            "test_a",
            &format!("TypeError\nshop.py:{outer}: in f\nshop.py:{inner}: in g"),
        );
        assert_eq!(ranked_lines(&scratch, &[])[..2], [inner, outer]);
        why(&scratch, &[]).prints(&format!("Line {inner} is where the error came from."));
    }
}

#[test]
fn an_error_that_is_raised_on_purpose_comes_from_its_condition() {
    let scratch = one_failure("test_a", "KeyError\nshop.py:7: in coupon");
    let guarded = "if total < 0:\n        raise KeyError";
    scratch.write("shop.py", SHOP.replace("cut = total // 10\n    return total - cut", guarded));
    assert_eq!(ranked_lines(&scratch, &[])[..2], [6, 7]);
    why(&scratch, &[]).prints("Line 6 is the condition that led to the error.");
}

#[test]
fn a_word_in_the_name_of_every_passing_test_is_no_evidence() {
    let first = |passing| {
        let scratch = project(&[("test_shipping_b", ALL, "no"), (passing, ALL, "")]);
        answer(&scratch, &[])["causes"][0]["functions"][0]["function"].clone()
    };
    assert_eq!(first("test_other"), "shipping");
    assert_ne!(first("test_shipping_a"), "shipping");
}

#[test]
fn confidence_is_that_of_the_language_and_needs_a_choice() {
    let confidence = |failing: &[u32], passing: &[u32], file: &str| {
        let scratch = project(&[("test_coupon", failing, "no"), ("test_a", passing, "")]);
        for test in ["cov/test_coupon.info", "cov/test_a.info"] {
            let lcov = std::fs::read_to_string(scratch.path(test)).unwrap();
            let functions = "\nFN:2,4,shipping\nFN:5,7,coupon\nFN:8,10,tax";
            scratch.write(test, lcov.replace("shop.py", &format!("{file}{functions}")));
        }
        scratch.write(file, SHOP);
        answer(&scratch, &[])["causes"][0]["confidence"].clone()
    };
    let says = |it: Value, words: &str| assert!(it["text"].to_string().contains(words), "{it}");
    says(confidence(ALL, &[3, 4, 9, 10], "shop.py"), "strong. Of 21 real bugs in Python");
    says(confidence(ALL, &[3, 4, 9, 10], "shop.go"), "fair. Of 22 real bugs in Go");
    says(confidence(ALL, ALL, "shop.py"), "fair.");
    assert_eq!(confidence(ALL, &[3, 4, 9, 10], "shop.rb"), Value::Null);
    assert_eq!(confidence(&[6, 7], &[3, 4], "shop.py"), Value::Null);
}

#[test]
fn a_constant_that_no_test_runs_is_ranked_after_its_reader() {
    let scratch = one_failure("test_tax", "no");
    let lines = ranked_lines(&scratch, &[]);
    assert!(lines[0] == 9 && lines[1..3].contains(&1), "{lines:?}");
    why(&scratch, &[])
        .prints("Line 1 defines RATE before any test runs, and the suspect shop.py:9");
    assert!(!ranked_lines(&scratch, &["--method", "adaptive"]).contains(&1));
}

#[test]
fn code_that_only_words_a_failure_is_discounted_unless_the_test_is_about_it() {
    let both = [ALL, REPR].concat();
    let first =
        |name| ranked_lines(&project(&[(name, &both, "no"), ("test_other", ALL, "")]), &[])[0];
    assert!(ALL.contains(&first("test_coupon")));
    assert!(REPR.contains(&first("test_repr")));
}

#[test]
#[ignore = "needs git, so scripts/test runs it"]
fn uncommitted_work_and_the_branch_s_commits_are_the_change() {
    let scratch = one_failure("test_coupon", "no");
    scratch.write("shop.py", SHOP.replace("= 20", "= 19").replace("* 2\n", "* 3\n"));
    for words in ["init -qb main", "add .", "commit -qm first", "checkout -qb topic"] {
        git(&scratch, words);
    }
    let changed = |options: &[&str]| -> Vec<u64> {
        let files = answer(&scratch, options)["changed"].as_array().unwrap().clone();
        let lines = files.iter().flat_map(|file| file["lines"].as_array().unwrap());
        lines.map(|line| line["line"].as_u64().unwrap()).collect()
    };
    assert_eq!(changed(&[]), [0; 0]);
    scratch.write("shop.py", SHOP.replace("= 20", "= 19"));
    git(&scratch, "commit -qam second");
    scratch.write("shop.py", SHOP);
    assert_eq!(changed(&[]), [1, 3]);
    assert_eq!(changed(&["--since", "HEAD"]), [1]);
    why(&scratch, &["-o", "run.xtab"])
        .prints("Changed lines that the failing tests depend on\n   shop.py:1, 3\n");
    assert!(
        ranked_lines(&scratch, &["--since", "HEAD"]).iter().position(|&line| line == 1)
            < ranked_lines(&scratch, &[]).iter().position(|&line| line == 9)
    );

    let pack = scratch.path("run.xtab");
    Scratch::new().crosstab(&["why", pack.to_str().unwrap()]).prints("shop.py:1, 3");
}

#[test]
fn an_unrelated_failure_is_a_cause_of_its_own() {
    let scratch = project(&[
        ("test_coupon", &[6, 7], "cut is wrong"),
        ("test_ship_1", &[3, 4], "down"),
        ("test_ship_2", &[3, 4], "down"),
        ("test_ship_3", &[3, 4], "down"),
        ("test_lost", &[], "no network"),
        ("test_tax", &[9, 10], ""),
    ]);
    let answer = answer(&scratch, &[]);
    let causes = answer["causes"].as_array().unwrap().iter();
    let causes: Vec<_> = causes
        .map(|c| (c["tests"].as_array().unwrap().len(), c["functions"][0]["function"].as_str()))
        .collect();
    assert_eq!(causes, [(3, Some("shipping")), (1, Some("coupon")), (1, None)]);
    assert!(ranked_lines(&scratch, &[])[..2].contains(&6));
    why(&scratch, &[]).prints("5 tests failed, 1 passed").prints("no network");
}

#[test]
fn with_coverage_alone_it_is_adaptive_and_says_that_this_is_weak() {
    let table = "test,a.c:f:1,a.c:sum:2,a.c:g:3,a.c:h:4,result\ntest_sum,1,1,0,0,fail\nt2,1,0,1,0,fail\nt3,1,0,0,1,pass\nt4,1,0,1,1,pass\n";
    let scratch = Scratch::with([("cov/runs.csv", table)]);
    let ranks = |method| -> Vec<_> {
        let rows = scratch.crosstab(&["locate", "cov", "-m", method, "--all", "-f", "csv"]).rows();
        rows.into_iter().map(|row| (row["element"].clone(), row["rank"].clone())).collect()
    };
    assert_eq!((ranks("evidence").len(), ranks("evidence")), (4, ranks("adaptive")));
    why(&scratch, &[]).prints("Weak evidence: there is only coverage.");
}

#[test]
fn json_is_valid_when_the_tests_pass() {
    let scratch = project(&[("test_a", ALL, ""), ("test_b", &[3], "")]);
    let answer = scratch.crosstab(&["why", "cov", "--format", "json"]).json();
    assert_eq!((&answer["passed"], &answer["tests"]["passed"]), (&true.into(), &2.into()));
    assert_eq!(answer["causes"], Value::Array(Vec::new()));
    scratch.crosstab(&["why", "cov"]).exits(0).prints("All 2 tests passed.");
}

#[test]
fn a_stored_run_says_when_its_sources_have_changed() {
    let scratch = one_failure("test_coupon", "no");
    why(&scratch, &["-o", "run.xtab"]);
    assert!(!scratch.crosstab(&["locate", "run.xtab"]).exits(0).stderr.contains("has changed"));
    scratch.write("shop.py", format!("import os\n{SHOP}"));
    for verb in ["locate", "why"] {
        scratch.crosstab(&[verb, "run.xtab"]).says("since this run, \"shop.py\" has changed");
    }
}

#[test]
fn names_messages_and_code_stay_text() {
    let scratch = one_failure("test_coupon", "&lt;b&gt;`\u{202e}");
    scratch.write("shop.py", SHOP.replace("// 10", "// 10 # ```\x1b[2J"));
    let (table, markdown) = (why(&scratch, &[]).stdout, why(&scratch, &["-f", "markdown"]).stdout);
    assert!(table.contains("\\u{1b}[2J") && !table.contains('\u{202e}'), "{table}");
    assert!(markdown.contains("\n````\n") && markdown.contains("&lt;b&gt;"), "{markdown}");
}

#[test]
fn a_command_without_dashes_gets_the_cure() {
    Scratch::new().crosstab(&["why", "pytest"]).exits(2).says("crosstab why -- pytest");
    Scratch::new().crosstab(&["why", "--last"]).exits(2).says("no run is kept");
}

#[test]
fn the_sample_pack_with_a_deletion_opens_whole() {
    let done = Scratch::new().crosstab(&["why", &fixture("xtab/deletion-v1.xtab")]);
    done.exits(1).prints("2 lines were deleted above line 3, starting with: if total >= 50:");
}

#[test]
fn the_sample_pack_with_evidence_opens_whole() {
    let done = Scratch::new()
        .crosstab(&["why", &fixture("xtab/evidence-v1.xtab"), "--all", "-f", "json"])
        .exits(1);
    let answer: Value = serde_json::from_str(&done.stdout).unwrap();
    let reasons = answer["suspects"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|s| s["reasons"].as_array())
        .flatten();
    let kinds: Vec<&str> = reasons.map(|reason| reason["kind"].as_str().unwrap()).collect();
    for kind in ["execution", "change", "words"] {
        assert!(kinds.contains(&kind), "{kind} is not in {kinds:?}");
    }
}

#[test]
fn the_sample_pack_with_values_opens_whole() {
    let (scratch, sample) = (Scratch::new(), fixture("xtab/values-v1.xtab"));
    scratch.crosstab(&["pack", &sample, "-o", "again.xtab"]).exits(0);
    for pack in [&*sample, "again.xtab"] {
        let done = scratch.crosstab(&["why", pack]).exits(1);
        done.prints("> delivery_fee(code='FREE10', total=40)").prints("passes with code='free10'");
    }
}

#[test]
fn advice_on_a_failure_without_coverage_fits_the_language() {
    for (file, is_c) in [("a.py", false), ("a.ts", false), ("a.cpp", true)] {
        let table = format!("test,{file}:1,result\na,1,fail\nb,0,fail\nc,1,pass\n");
        let done = Scratch::with([("runs.csv", table)]).crosstab(&["why", "runs.csv"]);
        assert_eq!(done.says("have no coverage").stderr.contains("__gcov_dump"), is_c, "{file}");
    }
}
