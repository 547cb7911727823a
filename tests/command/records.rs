//! Coverage as real tools write it: odd records, branches, functions and offsets.

use crate::support::{Done, Scratch, crosstab, files_below, fixture};

/// Each element's name after its folders, with its ef and ep.
#[track_caller]
fn counts(done: Done) -> Vec<String> {
    let rows = done.rows();
    let name = |element: &str| element.rsplit('/').next().unwrap().to_string();
    rows.iter().map(|row| format!("{} {}{}", name(&row["element"]), row["ef"], row["ep"])).collect()
}

fn all(folder: &str, more: &[&str]) -> Done {
    crosstab(&[&["locate", &fixture(folder), "--all", "-f", "csv"], more].concat())
}

fn of_one_test(coverage: &str, by: &str) -> Done {
    Scratch::with([("bad/coverage", coverage), ("results.tap", "1..1\nnot ok 1 bad\n")])
        .crosstab(&["locate", ".", "--by", by, "-f", "csv"])
}

#[test]
fn an_odd_record_is_left_out_and_named() {
    let lcov = |record: &str| format!("SF:a.c\n{record}\nDA:3,1\nend_of_record\n");
    let statement = r#""statementMap":{"0":{"start":{"line":3}}},"s":{"0":1}"#;
    let records = [
        "BRDA:3,0,0,undefined",
        "BRDA:,0,0,1",
        "FN:-1,f",
        "FN:NaN,f",
        "FNDA:NaN,f",
        "FNL:0,",
        "FNA:0,,f",
        "DA:-1,1",
    ];
    for (coverage, record) in records.map(|record| (lcov(record), record)).into_iter().chain([
        (format!(r#"{{"a.c":{{{statement},"fnMap":{{"0":{{"name":"f","loc":{{"start":{{"line":-1}}}}}}}},"f":{{"0":1}}}}}}"#), "function 0 of a.c"),
        (format!(r#"{{"a.c":{{{statement},"branchMap":{{"4":{{"line":3}}}}}}}}"#), "branch 4 of a.c"),
        ("mode: set\na.c:3.1,3.9 1 1\na.c:9.0,4.0 1 1\n".into(), "a.c:9.0,4.0"),
        ("<coverage line-rate='1'><class filename='a.c'><line number='-1' hits='1'/><line number='3' hits='1'/></class></coverage>".into(), "number='-1'"),
        ("<report><package name=''><class name='A' sourcefilename='a.c'><method name='f' line='-1'/></class><sourcefile name='a.c'><line nr='3' ci='1'/></sourcefile></package></report>".into(), "line='-1'"),
        (r#"{"gcc_version":"12","files":[{"file":"a.c","functions":[{"name":"f","start_line":-1}],"lines":[{"line_number":3,"count":1}]}]}"#.into(), "function f"),
        ("-: 0:Source:a.c\n1: 3:x\nbranch  0 taken\n".into(), "branch  0 taken"),
    ]) {
        let done = of_one_test(&coverage, "line").says("no sound place or count").says(record);
        assert!(!done.stderr.contains("damaged"));
        assert_eq!(counts(done), ["a.c:3 10"], "{record}");
    }
}

#[test]
fn a_line_with_no_count_is_no_hit() {
    for count in ["NaN", "9223372036854775807"] {
        let done = of_one_test(&format!("SF:a.c\nDA:1,1\nDA:2,{count}\nend_of_record\n"), "line");
        assert_eq!(counts(done.says("taken as no hit, at \"a.c:2\"")), ["a.c:1 10", "a.c:2 00"]);
    }
}

#[test]
fn whole_json_of_another_shape_is_not_called_damaged() {
    let done = of_one_test(r#"{"gcc_version":"12","files":{}}"#, "line").exits(2);
    assert!(!done.says("not as expected").stderr.contains("damaged"));
    of_one_test(r#"{"gcc_version":"12","files":["#, "line").exits(2).says("damaged or cut short");
}

#[test]
fn a_function_with_no_end_ran_only_if_it_was_called() {
    for folder in ["cov", "cov-json"] {
        let done = all(&format!("repro/lcov-function-end/{folder}"), &["--by", "function"]);
        assert_eq!(counts(done), ["shapes.js:2 area 10", "shapes.js:7 disc 01"]);
    }
}

#[test]
fn conditions_that_start_at_one_column_stay_apart() {
    let mut found = counts(all("repro/istanbul-branch-column/cov", &["--by", "branch"]));
    found.sort();
    assert_eq!(
        found,
        ["9.0 10", "9.1 02", "9b.0 12", "9b.1 11"]
            .map(|branch| format!("pick.js:2 branch {branch}"))
    );
}

#[test]
fn gcovs_prime_paths_are_passed_over() {
    assert_eq!(
        counts(all("repro/gcov-prime-paths/cov", &["--fail", "b"])),
        ["m.c:3 10", "m.c:1 11", "m.c:2 11", "m.c:4 01"]
    );
}

#[test]
fn gzoltars_files_read_alike_however_they_were_saved() {
    let explain = |files: &std::collections::BTreeMap<String, Vec<u8>>| {
        let done = Scratch::with(files).crosstab(&["locate", ".", "--explain", "shop/Calc.java:8"]);
        done.prints("2 of 2 failing tests and 0 of 2 passing")
            .prints("shop.CalcTest#t_sub\n")
            .prints("wanted 1");
    };
    let mut files = files_below(fixture("repro/gzoltar-quoted-spectra"));
    explain(&files);
    explain(&files_below(fixture("repro/gzoltar-resaved-tests")));
    let tests = String::from_utf8(files["tests.csv"].clone()).unwrap();
    let quoted = |line: &str| format!("\"{}\"\n", line.replacen(',', "\",\"", 3));
    for saved in [
        tests.replace(',', "\t"),
        tests.replace("1200", "NaN"),
        tests.replace(',', ", "),
        tests.replace("PASS", "pass").replace("FAIL", "fail"),
        tests.lines().map(quoted).collect(),
    ] {
        files.insert("tests.csv".into(), saved.into());
        explain(&files);
    }
    files.insert("tests.csv".into(), "name,outcome\na,1\n".into());
    Scratch::with(&files)
        .crosstab(&["locate", "."])
        .exits(2)
        .says("no line of it has a test's name and then its verdict");
}

#[test]
fn the_number_of_branches_taken_is_ranked() {
    let cobertura = |taken: u32| {
        format!(
            "<coverage line-rate='1'><class filename='A.java'><line number='3' hits='1' branch='true' condition-coverage='50% ({taken}/2)'/></class></coverage>"
        )
    };
    let jacoco = |taken: u32| {
        format!(
            "<report><package name=''><sourcefile name='A.java'><line nr='3' ci='1' cb='{taken}' mb='{}'/></sourcefile></package></report>",
            2 - taken
        )
    };
    for write in [cobertura, jacoco] {
        let scratch = Scratch::with([
            ("in/bad.xml", write(1)),
            ("in/good.xml", write(2)),
            ("in/r.csv", "bad,fail\ngood,pass\n".into()),
        ]);
        let done = scratch
            .crosstab(&["locate", "in", "--by", "branch", "--all", "-f", "csv"])
            .says("but not which");
        assert_eq!(
            counts(done),
            ["A.java:3 branch (1 of 2 taken) 10", "A.java:3 branch (2 of 2 taken) 01"]
        );
        // Two runs that each took one branch may have taken different ones.
        let rows = scratch.crosstab(&["compare", "in", "in", "-f", "csv"]).rows();
        let branches =
            rows.iter().filter(|row| row["spectrum"] == "BHS").map(|row| &*row["differs"]);
        assert_eq!(Vec::from_iter(branches), ["unavailable"; 2]);
        scratch
            .crosstab(&["locate", "in", "--method", "liblit05"])
            .exits(2)
            .says("needs branch coverage");
    }
    assert_eq!(
        counts(all("modelled/openclover", &["--by", "branch"]))[0],
        "Fee.java:4 branch 0.0 20"
    );
    assert!(
        counts(all("writers/clover-istanbul", &["--by", "branch"]))
            .contains(&"fee.js:4 branch (1 of 2 taken) 22".into())
    );
}

#[test]
fn source_maps_place_functions_and_branches_too() {
    assert_eq!(
        counts(all("writers/istanbul-source-map", &["--by", "branch"]))[0],
        "visit.ts:12 branch 2.0 20"
    );
    for folder in ["istanbul", "v8"] {
        assert_eq!(
            counts(all(&format!("writers/{folder}-source-map"), &["--by", "function"])),
            ["visit.ts:10 fee 22"]
        );
    }
}

#[test]
fn v8_needs_the_text_that_ran() {
    let mut files = files_below(fixture("writers/v8-mocha"));
    let source = files.remove("fee.js").unwrap();
    let scratch = Scratch::with(files.iter().map(|(path, bytes)| (format!("in/{path}"), bytes)));
    let locate = |more: &[&str]| scratch.crosstab(&[&["locate", "in", "-f", "csv"], more].concat());
    locate(&[])
        .exits(2)
        .says("lack of the text that ran: \"/ci/shop/fee.js\"")
        .says("--source DIR");
    scratch.write("old/fee.js", [b"// Another version.\n", &source[..]].concat());
    locate(&["--source", "old"]).exits(2).says("lack of the text that ran");
    scratch.write("src/fee.js", &source);
    assert_eq!(counts(locate(&["--source", "src"]))[0], "fee.js:5 20");
}

#[test]
fn v8_knows_typescript_whose_types_node_has_stripped() {
    let source = "const a: number = 1;\n";
    // A module ends with its address, and CommonJS with its path.
    for (name, end, fits) in
        [("c.mts", 59, true), ("c.cts", 50, true), ("c.cts", 55, false), ("c.cjs", 50, false)]
    {
        let ranges = serde_json::json!([{ "startOffset": 0, "endOffset": end, "count": 1 }]);
        let functions = serde_json::json!([{ "functionName": "", "ranges": ranges }]);
        let url = format!("file:///ci/a%20b/{name}");
        let report = serde_json::json!({ "result": [{ "url": url, "functions": functions }] });
        let scratch = Scratch::new();
        scratch.write("in/t.json", report.to_string());
        scratch.write("in/u.json", report.to_string());
        scratch.write("in/results.csv", "t,fail\nu,pass\n");
        scratch.write(format!("src/{name}"), source);
        let done = scratch.crosstab(&["locate", "in", "--source", "src"]);
        match fits {
            true => done.exits(0).prints("const a: number"),
            false => done.exits(2).says("lack of the text that ran"),
        };
    }
}

#[test]
fn a_browsers_scripts_come_with_their_text() {
    // The emoji is two units of UTF-16.
    let source = "// 😀😀😀\nif (a) {\nb();\n} else {\nc();\n}\n";
    let ranges = [(0, 40, 1), (17, 25, 0)].map(|(start, end, count)| serde_json::json!({ "startOffset": start, "endOffset": end, "count": count }));
    let scripts = serde_json::json!([{ "url": "http://localhost:8000/src/a.js?v=1", "source": source, "functions": [{ "functionName": "", "ranges": ranges }] }]);
    assert_eq!(
        counts(of_one_test(&scripts.to_string(), "line")),
        ["a.js:2 10", "a.js:3 00", "a.js:4 10", "a.js:5 10"]
    );
}

#[test]
fn a_function_that_only_a_child_process_ran_is_named() {
    let report = |functions: &str| {
        format!(
            r#"{{"meta":{{"branch_coverage":false}},"files":{{"a.py":{{"executed_lines":[1,2,5,6],"missing_lines":[],
        "contexts":{{"1":[""],"2":["bad"],"5":[""],"6":[""]}}{functions}}}}}}}"#
        )
    };
    let functions = r#","functions":{"f":{"executed_lines":[2],"missing_lines":[]},"g":{"executed_lines":[6],"missing_lines":[]}}"#;
    let named = "count as run by no test: \"a.py:6\". ";
    of_one_test(&report(functions), "line").says(named);
    let source = "def f():\n    return 1\n\n\ndef g():\n    return 2\n";
    Scratch::with([("cov.json", &*report("")), ("a.py", source)])
        .crosstab(&["locate", ".", "--fail", "bad"])
        .says(named);
    let both = report("").replace(r#"["bad"]"#, r#"["", "bad"]"#);
    of_one_test(&both, "line").says("functions of \"a.py\" also ran outside any test");
    assert!(!of_one_test(&report(""), "line").exits(0).stderr.contains("outside any test"));
}

#[test]
fn names_that_fit_no_test_give_way_to_the_files() {
    let lcov = |count: u32| {
        format!(
            "TN:core\nSF:a.c\nDA:1,{count}\nend_of_record\nTN:util\nSF:b.c\nDA:1,1\nend_of_record\n"
        )
    };
    let scratch = Scratch::with([
        ("bad.info", lcov(1)),
        ("good.info", lcov(0)),
        ("r.csv", "bad,fail\ngood,pass\n".into()),
    ]);
    assert_eq!(counts(scratch.crosstab(&["locate", ".", "-f", "csv"])), ["a.c:1 10", "b.c:1 11"]);
}
