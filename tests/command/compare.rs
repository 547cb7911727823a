//! `crosstab compare`, and `locate` with a change or on paths and pairs.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Done, Scratch, crosstab, csv_rows, fixture, project};

const SOURCES: [&str; 4] = ["--before-source", "before/src", "--after-source", "after/src"];

/// Two versions, each with one source file and an LCOV record for each passing test.
struct Versions(Scratch);

impl Versions {
    /// A record is written like `1=2 3=0 3:0.1=2`: counts of lines, and of a line's branches.
    fn new(file: &str, sources: [&str; 2], tests: &[(&str, [&str; 2])]) -> Self {
        let scratch = Scratch::new();
        for (side, name) in ["before", "after"].into_iter().enumerate() {
            scratch.write(format!("{name}/src/{file}"), sources[side]);
            let mut results = String::from("TAP version 13\n");
            let present = tests.iter().filter(|(_, records)| records[side] != "absent");
            for (number, (test, records)) in (1..).zip(present.clone()) {
                let mut lcov = format!("TN:{test}\nSF:/build/{name}/{file}\n");
                for (place, count) in
                    records[side].split(' ').filter_map(|item| item.split_once('='))
                {
                    lcov += &match place.split_once(':') {
                        Some((line, branch)) => {
                            format!("BRDA:{line},{},{count}\n", branch.replace('.', ","))
                        }
                        None => format!("DA:{place},{count}\n"),
                    };
                }
                scratch.write(format!("{name}/run/{test}.info"), lcov + "end_of_record\n");
                let not = if records[side].contains("fails") { "not " } else { "" };
                results += &format!("{not}ok {number} - {test}\n");
            }
            scratch.write(
                format!("{name}/run/results.tap"),
                format!("{results}1..{}\n", present.count()),
            );
        }
        Self(scratch)
    }

    fn compare(&self, options: &[&str]) -> Done {
        self.0.crosstab(&[&["compare", "before/run", "after/run"], options].concat())
    }

    fn json(&self) -> Value {
        self.compare(&[&SOURCES[..], &["-f", "json"]].concat()).json()
    }

    fn select(&self) -> Done {
        self.compare(&[&SOURCES[..], &["--select"]].concat()).exits(0)
    }
}

fn test<'a>(report: &'a Value, name: &str) -> &'a Value {
    let mut tests = report["tests"].as_array().unwrap().iter();
    tests.find(|test| test["name"].as_str().unwrap().ends_with(name)).unwrap()
}

fn example(options: &[&str]) -> Done {
    let [before, after] =
        ["before", "after"].map(|name| project(&format!("examples/compare/{name}.xtab")));
    crosstab(&[&["compare", &before, &after], options].concat())
}

/// The paper's two runs of Sums as two versions, with each trace passed through `edit`.
fn sums(inputs: [&str; 2], edit: impl Fn(usize, String) -> String) -> Scratch {
    Scratch::with([0, 1].map(|side| {
        let trace =
            fs::read_to_string(fixture(&format!("compare/sums-{}.trace", inputs[side]))).unwrap();
        (["before/sums.trace", "after/sums.trace"][side], edit(side, trace))
    }))
}

#[test]
fn real_lcov_files_give_the_known_differences() {
    let c = |name: &str| fixture(&format!("tools/c/{name}"));
    let names = [
        "fixed-lcov-per-test",
        "flush-lcov-per-test",
        "src-fixed",
        "src",
        "fixed-stdout",
        "stdout",
    ];
    let [before, after, a, b, x, y] = names.map(c);
    let sources = ["--before-source", &a, "--after-source", &b];
    let outputs = ["--before-output", &x, "--after-output", &y];
    let rows =
        crosstab(&[&["compare", &before, &after, "-f", "csv"], &sources[..], &outputs].concat())
            .rows();
    let expected = csv_rows(&fs::read_to_string(c("differences.csv")).unwrap());
    assert!(expected.len() > 50);
    for wanted in expected {
        assert!(
            rows.iter().any(|row| wanted.iter().all(|(key, value)| row[key] == *value)),
            "{wanted:?}"
        );
    }
}

#[test]
fn an_added_comment_is_no_difference_but_without_sources_it_is_warned_of() {
    let sources = ["a();\nb();\n", "/* Why. */\na();  // so\n\n    b();\n"];
    let versions = Versions::new("x.c", sources, &[("one", ["1=1 2=0", "2=1 4=0"])]);
    let report = versions.json();
    assert_eq!(
        (&test(&report, "one")["status"], &report["warnings"]),
        (&json!("same"), &json!([]))
    );
    assert_eq!(versions.select().stdout, "");

    versions.compare(&[]).exits(0).says("do not line up").prints("For ETS: Give --before-source");
    versions.compare(&["--select"]).exits(2).says("without both versions' sources");
}

#[test]
fn tests_are_sorted_by_what_became_of_them_and_places_by_new_failures() {
    let sources = ["f() {\n a(1);\n b();\n c();\n}\n", "f() {\n a(2);\n b();\n c();\n}\n"];
    let versions = Versions::new(
        "x.c",
        sources,
        &[
            ("broken", ["2=1 3=0 4=1", "2=1 3=1 4=2 fails"]),
            ("drifts", ["2=1 3=0 4=1", "2=1 3=0 4=5"]),
            ("mended", ["2=1 3=0 4=0 fails", "2=1 3=0 4=0"]),
            ("quiet", ["2=1 3=0 4=0", "2=1 3=0 4=0"]),
            ("apart", ["2=0 3=0 4=1", "2=0 3=0 4=1"]),
            ("old", ["2=1 3=0 4=0", "absent"]),
            ("young", ["absent", "2=0 3=0 4=1"]),
        ],
    );
    let report = versions.json();
    let column = |list: &str, key: &str| -> Value {
        report[list].as_array().unwrap().iter().map(|item| item[key].clone()).collect()
    };
    assert_eq!(column("tests", "name"), json!(["drifts", "broken", "mended", "quiet", "apart"]));
    assert_eq!(
        column("tests", "status"),
        json!(["behaves-differently", "newly-fails", "fixed", "ran-change", "same"])
    );
    assert_eq!(
        [&report["only_before"], &report["only_after"]],
        [&json!(["old"]), &json!(["young"])]
    );
    assert_eq!(column("places", "text"), json!(["b();", "c();"]));
    // ef 1, ep 0, nf 0, np 4, and then ef 1, ep 1, nf 0, np 3.
    assert_eq!(column("places", "score"), json!([5.0, 1.875]));
    assert_eq!(versions.select().stdout, "broken\ndrifts\nmended\nquiet\nyoung\n");

    // Two verdicts changed. Counts differ for one of those tests and for one other.
    let measures = |kind: usize| {
        ["imprecision", "unsafety"].map(|key| report["kinds"][kind].get(key).unwrap())
    };
    assert_eq!(
        json!([measures(1), measures(10), measures(2)]),
        json!([[50.0, 50.0], [50.0, 0.0], [null, null]])
    );
    let table_5 = json!({"first": "line-hit", "second": "line-count", "first_differs": 1, "second_differs": 2, "only_first": 0, "only_second": 1});
    assert_eq!(report["pairs"][0], table_5);
    assert_eq!(test(&report, "quiet")["estimated"], true);
}

#[test]
fn test_code_counts_in_spectra_but_is_ranked_only_on_request() {
    let versions = Versions::new("tests/test_x.c", ["a();\n"; 2], &[("one", ["1=1", "1=2 fails"])]);
    let report = versions.compare(&["-f", "json"]).says("leaves out 1 changed place").json();
    assert_eq!(
        [&report["places"], &test(&report, "one")["differs"]],
        [&json!([]), &json!(["line-count"])]
    );
    assert_eq!(versions.compare(&["-f", "json", "--keep-test-code"]).json()["places"][0]["ef"], 1);
}

#[test]
fn a_macro_or_a_constant_selects_every_test() {
    let tests = [("one", ["3=1", "3=1"]), ("two", ["3=0", "3=0"])];
    for (file, source) in
        [("x.c", "#define N 1\nf() {\n a(N);\n}\n"), ("x.py", "N = 1\ndef f():\n  a(N)\n")]
    {
        let versions = Versions::new(file, [source, &source.replace('1', "2")], &tests);
        assert_eq!(
            versions.select().says(&format!("\"{file}:1\" is no statement")).stdout,
            "one\ntwo\n"
        );
        assert_eq!(test(&versions.json(), "two")["differs"], json!(["ETS"]));
    }

    // The header has no coverage at all.
    let versions = Versions::new("x.c", ["\n\na(N);\n"; 2], &tests);
    versions.0.write("before/src/n.h", "#define N 1\n");
    versions.0.write("after/src/n.h", "#define N 1 /* one */\n");
    assert_eq!(versions.select().stdout, "");
    versions.0.write("after/src/n.h", "#define N 2\n");
    assert_eq!(versions.select().says("n.h:1").stdout, "one\ntwo\n");
}

#[test]
fn an_edit_that_no_test_ran_selects_every_test_but_changes_no_trace() {
    let sources = ["f() {\n if (a)\n  b(1);\n}\n", "f() {\n if (a)\n  b(2);\n}\n"];
    let versions = Versions::new("x.c", sources, &[("one", ["2=1 3=0"; 2])]);
    assert_eq!(versions.select().says("x.c:3").stdout, "one\n");
    assert_eq!(test(&versions.json(), "one")["status"], "same");
}

#[test]
fn an_edit_belongs_to_its_whole_statement_and_an_added_line_is_a_difference() {
    let before = "f() {\n a(1,\n   2);\n b();\n c();\n}\n";
    let after = "f() {\n a(1,\n   3);\n b();\n log();\n c();\n}\n";
    let tests = [
        ("call", ["2=1 4=0 5=0", "2=1 4=0 5=0 6=0"]),
        ("logs", ["2=0 4=1 5=1", "2=0 4=1 5=1 6=1"]),
    ];
    let report = Versions::new("x.c", [before, after], &tests).json();
    assert_eq!(test(&report, "call")["differs"], json!(["ETS"]));
    assert_eq!(test(&report, "logs")["differs"], json!(["line-hit", "line-count", "ETS"]));
    let added = json!({"before": null, "after": {"number": 5, "text": " log();"}, "changed": true, "rank": 1});
    assert_eq!(report["files"][0]["rows"][4], added);
}

#[test]
fn a_brace_belongs_to_the_statements_around_it() {
    let before = "f() {\n a();\n b();\n}\ng() {\n c();\n}\n";
    let after = "f() {\n if (x) {\n  a();\n }\n b();\n}\ng() {\n c();\n}\n";
    let tests =
        [("f", ["2=1 3=1 6=0", "2=1 3=1 5=1 8=0"]), ("g", ["2=0 3=0 6=1", "2=0 3=0 5=0 8=1"])];
    assert_eq!(Versions::new("x.c", [before, after], &tests).select().stdout, "f\n");
}

#[test]
fn branches_keep_their_identity_when_a_tool_renumbers_them_or_an_edit_adds_some() {
    let sources =
        ["f() {\n if (a) x();\n if (b) y();\n}\n", "f() {\n if (a && c) x();\n if (b) y();\n}\n"];
    let before = "2=1 3=1 2:0.0=1 2:0.1=0 3:9.0=1 3:9.1=0";
    let tests = [
        ("same", [before, "2=1 3=1 2:0.0=1 2:0.1=0 2:1.0=1 2:1.1=0 3:10.0=1 3:10.1=0"]),
        ("other", [before, "2=1 3=1 2:0.0=1 2:0.1=0 2:1.0=1 2:1.1=0 3:10.0=0 3:10.1=1"]),
    ];
    let report = Versions::new("x.c", sources, &tests).json();
    assert_eq!(test(&report, "same")["differs"], json!(["ETS"]));
    assert_eq!(test(&report, "other")["differs"], json!(["BHS", "BCS", "ETS"]));
}

#[test]
fn unsound_data_stale_sources_and_lost_coverage_are_flagged() {
    let tests = [("flaky", ["1=1", "1=2"]), ("crash", ["1=1", "1=0 fails"])];
    let versions = Versions::new("x.c", ["a();\n"; 2], &tests);
    let report = versions.json();
    assert_eq!(
        report["violations"],
        json!([{"test": "flaky", "differs": "line-count", "same": "ETS"}])
    );
    assert_eq!(test(&report, "crash")["unavailable"].as_array().unwrap().len(), 11);
    versions.compare(&SOURCES).says("the data is unsound").prints("fails for 1 of 2 tests");

    let stale = Versions::new("x.c", ["a();\n"; 2], &[("one", ["1=1", "7=1"])]);
    stale.compare(&SOURCES).exits(0).says("does not fit the sources");
}

#[test]
fn outputs_stand_in_for_verdicts() {
    let versions = Versions::new(
        "x.c",
        ["a(1);\nb();\n", "a(2);\nb();\n"],
        &[("one", ["1=1 2=1", "1=1 2=2"]), ("two", ["1=1 2=0"; 2])],
    );
    for (path, text) in [
        ("a/one.txt", "1"),
        ("b/one.txt", "2"),
        ("a/two.txt", ""),
        ("b/two.txt", ""),
        ("b/stray.txt", ""),
    ] {
        versions.0.write(path, text);
    }
    let outputs = ["--before-output", "a", "--after-output", "b", "-f", "json"];
    let report = versions.compare(&[&SOURCES[..], &outputs].concat()).says("stray.txt").json();
    assert_eq!(test(&report, "one")["differs"], json!(["line-count", "OPS", "ETS"]));
    assert_eq!(
        [&report["ranked_by_output"], &report["places"][0]["ef"]],
        [&json!(true), &json!(1)]
    );
    assert_eq!(report["kinds"][10]["imprecision"], 50.0);
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let versions = Versions::new(
        "x.c",
        ["a();\n"; 2],
        &[("old", ["1=1", "absent"]), ("new", ["absent", "1=1"])],
    );
    versions.compare(&[]).exits(2).says("no test ran on both versions");
    versions.compare(&["--before-source", "nowhere"]).exits(2).says("nowhere");
    versions
        .compare(&["after/run", "--after-source", "after/src"])
        .exits(2)
        .says("once for each AFTER");
    let broken = sums(["10"; 2], |side, trace| trace.replace(["s 0", "s 7"][side], "s 8"));
    broken
        .crosstab(&["compare", "before", "after"])
        .exits(2)
        .says("sums.trace:20: site 8 is used before");
}

#[test]
fn the_two_runs_of_sums_differ_in_every_kind() {
    let report = sums(["10", "8-2-4"], |_, trace| trace)
        .crosstab(&["compare", "before", "after", "-f", "json"])
        .json();
    assert!(report["warnings"].to_string().contains("a missing verdict is taken as a pass"));
    let found = test(&report, "sums");
    assert_eq!(
        (found["differs"].as_array().unwrap().len(), &found["estimated"]),
        (11, &json!(false))
    );
    let at = json!({"file": "sums.c", "before": 3, "after": 3});
    let parting = json!({"statements": 2, "at": at, "before": "took false", "after": "took true", "last_edit": null});
    assert_eq!(found["divergence"], parting);
}

#[test]
fn what_a_trace_does_not_record_is_unavailable() {
    let unavailable = |edit: fn(String) -> String| {
        let scratch = sums(["8-2-4"; 2], |side, trace| if side == 1 { edit(trace) } else { trace });
        scratch.write("src/sums.c", "a;\n".repeat(7));
        let report = scratch
            .crosstab(&[
                "compare",
                "before",
                "after",
                "--before-source",
                "src",
                "--after-source",
                "src",
                "-f",
                "json",
            ])
            .json();
        assert_eq!(test(&report, "sums")["differs"], json!([]));
        test(&report, "sums")["unavailable"].clone()
    };
    assert_eq!(unavailable(|trace| trace), json!([]));
    assert_eq!(unavailable(|trace| trace.replace("back 6 3", "")), json!(["PHS", "PCS"]));
    let control_only = |trace: String| {
        let is_control = |line: &&str| {
            !["records", "d ", "u ", "o "].iter().any(|start| line.starts_with(start))
        };
        trace.lines().filter(is_control).flat_map(|line| [line, "\n"]).collect()
    };
    assert_eq!(unavailable(control_only), json!(["DHS", "DCS", "OPS"]));
    let cut = |trace: String| {
        trace.replace("s 3\nu 1\np 0\ns 7\nu 2\n", "cut\ns 7\n").replace("l 1\n", "")
    };
    assert_eq!(
        unavailable(cut),
        json!(["line-count", "BHS", "BCS", "PHS", "PCS", "CPS", "DHS", "DCS"])
    );
}

#[test]
fn the_example_has_all_nine_kinds() {
    let report = example(&["-f", "json"]).json();
    let kinds = report["kinds"].as_array().unwrap();
    assert_eq!(kinds.len(), 11);
    assert!(kinds.iter().all(|kind| kind["available"] == 10 && kind["estimated"] == false));
    assert_eq!([&report["violations"], &report["warnings"]], [&json!([]); 2]);
    for (name, status) in [
        ("is_capped", "behaves-differently"),
        ("one_parcel", "newly-fails"),
        ("letter", "ran-change"),
        ("label", "same"),
    ] {
        assert_eq!(test(&report, name)["status"], status);
    }
    assert_eq!(
        test(&report, "is_capped")["divergence"]["at"],
        json!({"file": "shipping.py", "before": 13, "after": 14})
    );
    example(&[])
        .exits(0)
        .prints("first difference at shipping.py:14: before it took false, and now it took true");
    example(&["-f", "markdown", "--pairs"]).exits(0).prints("| BHS | BCS | 1 | 4 | 0 | 3 |");
}

#[test]
fn many_pairs_are_summed_up_and_drawn() {
    let [before, after] =
        ["before", "after"].map(|name| project(&format!("examples/compare/{name}.xtab")));
    let scratch = Scratch::new();
    let study = |more: &[&str]| {
        scratch
            .crosstab(&[&["compare", &before, &after, &before, "-f", "json"], more].concat())
            .json()
    };
    // Seven tests run the edit and three reveal it. The other pair is a version against itself.
    let against_first = study(&["--charts", "plots"]);
    let imprecision = &against_first["kinds"][10]["imprecision"];
    assert_eq!([&imprecision["min"], &imprecision["max"]], [0.0, 400.0 / 7.0]);
    assert!(
        fs::read_to_string(scratch.path("plots/imprecision.svg")).unwrap().contains("median 28.57")
    );
    let differing = |study: &Value| {
        study["pairs"].as_array().unwrap().last().unwrap()["second_differs"].clone()
    };
    assert_eq!([differing(&against_first), differing(&study(&["--consecutive"]))], [7, 14]);
}

#[test]
fn names_stay_text_in_every_form() {
    let scratch =
        sums(["10", "8-2-4"], |_, trace| trace.replace("test sums", "test =<b>|\\x1b[2J"));
    for (format, shown) in [
        ("table", "=<b>|\\u{1b}[2J"),
        ("csv", "'=<b>"),
        ("markdown", "=&lt;b&gt;\\|"),
        ("json", "\\u001b"),
    ] {
        let done = scratch.crosstab(&["compare", "before", "after", "-f", format]).prints(shown);
        assert!(!done.stdout.contains('\x1b') && !done.stderr.contains('\x1b'));
    }
}

#[test]
fn paths_and_pairs_are_ranked() {
    let after = project("examples/compare/after.xtab");
    let top = |by| crosstab(&["locate", &after, "--by", by, "--all", "-f", "csv"]).rows();
    let has = |by, name: &str| top(by).iter().any(|row| row["element"] == name && row["ef"] == "2");
    assert!(has("path", "shipping.py:11 path 11 13 14T 15 16 back to 14"));
    assert!(has("def-use", "shipping.py:14 def-use grams set at 11 (true)"));
}

#[test]
fn a_diff_marks_the_suspects_that_it_touched() {
    let (run, diff) = (fixture("tools/c/fixed-lcov-per-test"), fixture("tools/c/fix.diff"));
    let locate = |more: &[&str]| {
        crosstab(&[&["locate", &run, "--fail", "two_days", "--all", "-f", "csv"], more].concat())
    };
    let rows = locate(&["--diff", &diff]).rows();
    let marked: Vec<_> =
        rows.iter().filter(|row| row["changed"] == "true").map(|row| &row["line"]).collect();
    assert_eq!((marked, rows.len() > 10), (vec![&"27".to_owned()], true));
    assert_eq!(locate(&["--diff", &diff, "--only-changed"]).rows().len(), 1);
    locate(&["--only-changed"]).exits(2).says("--since");
    locate(&["--diff", &fixture("tools/c/fault.txt")])
        .exits(2)
        .says("fault.txt: it is no unified diff");
}
