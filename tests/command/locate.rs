//! What `crosstab locate` and `crosstab methods` print.

use std::process::Stdio;

use crate::support::{Done, Scratch, crosstab, fixture, project};

fn tool(folder: &str, more: &[&str]) -> Done {
    let sources = fixture(&format!("tools/{}/src", folder.split('/').next().unwrap()));
    crosstab(
        &[&["locate", &fixture(&format!("tools/{folder}")), "--source", &sources], more].concat(),
    )
}

fn column(done: Done, name: &str) -> Vec<String> {
    done.rows().iter().map(|row| row[name].clone()).collect()
}

#[test]
fn a_tie_is_one_block_and_its_lines_fold() {
    tool("python/sqlite-line", &[])
        .prints("3 tests failed, 10 passed, 2 skipped.")
        .prints("1-4    8.78     3/3    1/10  shop/pricing.py:36-39  apply_coupon\n")
        .prints(" 38 |     total -= amount * 10\n")
        .says("read as coverage.py database: .coverage");
    tool("python/sqlite-line", &["--top", "2"]).prints("and 2 more in this tie");
}

#[test]
fn a_line_is_explained() {
    tool("python/sqlite-line", &["--explain", "pricing.py:38"])
        .prints("Strongly tied to failure")
        .prints("chi-square      8.7750, p = 0.0031")
        .prints("Fisher's exact  p = 0.0140")
        .prints("tests.test_cart.TestCheckout.test_fixed_coupon\n    assert 2760 == 1689");
    tool("python/sqlite-line", &["--explain", "pricing.py:38", "--significance", "0.001"])
        .prints("Weakly tied to failure");
    tool("python/sqlite-line", &["--explain", "pricing.py:3800"]).exits(2).says("pricing.py:3800");
}

#[test]
fn functions_come_from_the_coverage_or_the_sources() {
    for (folder, function) in [
        ("python/sqlite-line", "apply_coupon"),
        ("python/json-contexts", "apply_coupon"),
        ("go/coverprofile", "Split"),
        ("java/jacoco-xml", "Report.average"),
        ("javascript/istanbul-jest", "toGrams"),
        ("rust/llvm-json", "library::fines::fine"),
        ("c/gcovr-cobertura", "fee"),
    ] {
        let rows = tool(folder, &["--by", "function", "--format", "csv"]).rows();
        let faulty = rows
            .iter()
            .find(|row| row["function"] == function)
            .unwrap_or_else(|| panic!("{folder}"));
        assert_eq!(faulty["nf"], "0", "{folder}");
    }
    crosstab(&["locate", &fixture("tools/go/coverprofile"), "--by", "function"])
        .exits(2)
        .says("--source");
    tool("go/coverprofile", &["--by", "branch"]).exits(2).says("Collect branches with");
}

#[test]
fn a_group_counts_each_test_once() {
    let java = fixture("awkward/gzoltar-crlf");
    for (by, element) in [("function", "shop/Calc.java:3 run(int,int)"), ("file", "shop/Calc.java")]
    {
        let rows = crosstab(&["locate", &java, "--by", by, "--format", "csv"]).rows();
        assert_eq!(
            rows.iter().map(|row| [&*row["element"], &row["ef"], &row["ep"]]).collect::<Vec<_>>(),
            [[element, "2", "2"]]
        );
    }
}

#[test]
fn globs_and_test_code_choose_the_files() {
    let files = |more: &[&str]| {
        let mut files = column(
            tool("python/sqlite-line", &[&["--by", "file", "--format", "csv"], more].concat()),
            "file",
        );
        files.sort();
        files.join(" ")
    };
    assert_eq!(files(&[]), "shop/cart.py shop/pricing.py");
    assert_eq!(files(&["--exclude", "cart.py"]), "shop/pricing.py");
    assert_eq!(
        files(&["--keep-test-code", "--include", "tests", "--exclude", "*pricing*"]),
        "tests/test_cart.py"
    );
    tool("python/sqlite-line", &["--include", "*.go"]).exits(2).says("nothing to rank");

    let in_lib = |more: &[&str]| {
        tool(
            "rust/lcov-per-test",
            &[&["--all", "--include", "src/lib.rs", "--format", "json"], more].concat(),
        )
        .json()
    };
    assert!(in_lib(&[])["test_code"].as_u64() > Some(0), "the #[cfg(test)] module is hidden");
    assert_eq!(in_lib(&["--keep-test-code"])["test_code"], 0);
}

#[test]
fn folders_above_the_project_do_not_make_it_test_code() {
    for (folder, place) in
        [("python/sqlite-line", "shop/pricing.py:36-39"), ("java/jacoco-xml", "school/Report.java")]
    {
        crosstab(&["locate", &fixture(&format!("tools/{folder}")), "--source", &project("")])
            .prints(place)
            .prints(" | ");
    }
    let lcov = "TN:bad\nSF:/home/test/app/src/a.c\nDA:1,1\nend_of_record\nSF:/home/test/app/test/b.c\nDA:1,1\nend_of_record\n";
    Scratch::with([("a.info", lcov)])
        .crosstab(&["locate", ".", "--fail", "bad"])
        .prints("1 line ranked by crosstab; 1 line of test code");
}

#[test]
fn the_line_that_threw_is_marked_and_can_count_as_run() {
    let thrower = |more: &[&str]| {
        let rows = tool("java/jacoco-xml", &[&["--all", "--format", "csv"], more].concat()).rows();
        rows.into_iter().find(|row| row["element"].ends_with("Report.java:17")).unwrap()
    };
    let (plain, counted) = (thrower(&[]), thrower(&["--stack-frames"]));
    assert_eq!((&*plain["in_stack_trace"], &*plain["ef"], &*counted["ef"]), ("true", "2", "3"));
}

#[test]
fn each_format_has_the_ranking() {
    let json = crosstab(&[
        "locate",
        &fixture("awkward/table-plain"),
        "--method",
        "dstar",
        "--format",
        "json",
    ])
    .json();
    assert_eq!((&json["version"], &json["suspects"][0]["score"]), (&1.into(), &"inf".into()));
    tool("python/sqlite-line", &["--format", "markdown"])
        .prints("| 1-4 | `shop/pricing.py:36-39` in `apply_coupon` | 8.78 | 3 of 3 | 1 of 10 |");
    let sarif = tool("python/sqlite-line", &["--format", "sarif"]).json();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    // The folders before these depend on whether the fixtures lie in a Git repository.
    assert!(place["artifactLocation"]["uri"].as_str().unwrap().ends_with("shop/pricing.py"));
    assert_eq!(place["region"], serde_json::json!({ "startLine": 36, "endLine": 39 }));
}

#[test]
fn names_stay_text() {
    let table = "test,\"=SUM(A1)\x1b[2J<b>|[x](y).c:1\",b.c:2,result\n\x1b]0;title\x07,1,0,fail\ngood,0,1,pass\n";
    let scratch = Scratch::with([("\x1b[31m.csv", table)]);
    for format in ["table", "json", "csv", "markdown", "sarif"] {
        let done = scratch.crosstab(&["locate", ".", "--format", format]).exits(0).prints("SUM");
        assert!(!(done.stdout.clone() + &done.stderr).contains(['\x1b', '\x07']), "{format}");
        assert!(
            format != "markdown" || !done.stdout.contains("<b>") && !done.stdout.contains("[x](y)")
        );
        assert!(format != "csv" || !done.stdout.contains(",=SUM"));
    }
    scratch
        .crosstab(&["locate", ".", "--explain", "=SUM(A1)\x1b[2J<b>|[x](y).c:1"])
        .prints("\\u{1b}]0;title\\u{7}");
}

#[test]
fn colour_can_be_forced_and_forbidden() {
    let scratch = Scratch::new();
    let is_coloured = |variables: &[&str]| {
        let mut command = scratch.command(&["locate", &fixture("awkward/table-plain")]);
        Done::of(command.envs(variables.iter().map(|name| (name, "1")))).stdout.contains('\x1b')
    };
    assert_eq!(
        [
            is_coloured(&[]),
            is_coloured(&["CLICOLOR_FORCE"]),
            is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"])
        ],
        [false, true, false]
    );
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let record = |test: &str, first: u32| {
        let lines: String = (first..20_000).map(|line| format!("DA:{line},1\n")).collect();
        format!("TN:{test}\nSF:a.c\n{lines}end_of_record\n")
    };
    let scratch = Scratch::with([("a.info", record("bad", 1) + &record("good", 2))]);
    let mut command =
        scratch.command(&["locate", ".", "--fail", "bad", "--all", "--format", "csv"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), &*String::from_utf8_lossy(&output.stderr)),
        (Some(0), "read as LCOV: a.info\n")
    );
}

#[test]
fn a_large_matrix_is_read_in_parts_with_the_same_result() {
    const COLUMNS: usize = 9000;
    let row = |test: usize| {
        let mut row = b"0 ".repeat(COLUMNS);
        (test % 7..COLUMNS).step_by(1 + test % 50).for_each(|column| row[2 * column] = b'1');
        [row, if test.is_multiple_of(97) { b"-\n".into() } else { b"+\n".into() }].concat()
    };
    let mut matrix: Vec<u8> = (0..1000).flat_map(row).collect();
    let names: String = (1..=COLUMNS).map(|line| format!("a.c:{line}\n")).collect();
    let scratch = Scratch::with([("matrix.txt", &*matrix), ("spectra.csv", names.as_bytes())]);
    let rows = scratch.crosstab(&["locate", ".", "--all", "--format", "csv"]).rows();
    let hits: usize = rows
        .iter()
        .map(|row| row["ef"].parse::<usize>().unwrap() + row["ep"].parse::<usize>().unwrap())
        .sum();
    assert_eq!(hits, matrix.iter().filter(|&&cell| cell == b'1').count());

    matrix[900 * (2 * COLUMNS + 2) + 10] = b'x';
    scratch.write("matrix.txt", &matrix);
    scratch.crosstab(&["locate", "."]).exits(2).says("matrix.txt:901: cell 6 is \"x\"");
}

#[test]
fn every_listed_method_is_known() {
    let methods = column(crosstab(&["methods", "--format", "csv"]), "name");
    assert_eq!(methods[..6], ["crosstab", "tarantula", "tarantula-star", "ochiai", "dstar", "op2"]);
    for method in methods.iter().filter(|method| !method.contains(':')) {
        let done = crosstab(&["locate", &fixture("tools/c/gcov-json"), "--method", method]);
        match &**method {
            "muse" | "metallaxis" => done.exits(2).says("crosstab why --experiments"),
            _ => done.exits(0),
        };
    }
    crosstab(&["locate", &fixture("tools/c/gcov-json"), "--method", "guess"])
        .exits(2)
        .says("crosstab methods");
    crosstab(&["completions", "bash"]).prints("--keep-test-code");
}
