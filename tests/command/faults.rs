//! Several faults at once: what `locate` proves and guesses, `--partition`, and the methods for it.

use serde_json::{Value, json};

use crate::support::{Done, Row, Scratch, crosstab, fixture, project};

/// A table of tests. Each is a name, the lines of `a.c` that it ran, and whether it failed.
fn table(lines: usize, tests: &[(&str, &[usize], bool)]) -> String {
    let header: String = (1..=lines).map(|line| format!("a.c:{line},")).collect();
    let row = |(name, ran, failed): &(&str, &[usize], bool)| {
        let cells: String =
            (1..=lines).map(|n| if ran.contains(&n) { "1," } else { "0," }).collect();
        format!("{name},{cells}{}\n", if *failed { "fail" } else { "pass" })
    };
    format!("test,{header}result\n{}", tests.iter().map(row).collect::<String>())
}

fn locate(table: &str, args: &[&str]) -> Done {
    Scratch::with([("runs.csv", table)])
        .crosstab(&[&["locate", "runs.csv"], args].concat())
        .exits(0)
}

fn library(args: &[&str]) -> Done {
    crosstab(&[&["locate", &fixture("faults/library.csv")], args].concat()).exits(0)
}

fn cells(rows: &[Row], columns: &[&str]) -> Vec<String> {
    let line = |row: &Row| columns.iter().map(|&c| &*row[c]).collect::<Vec<_>>().join(" ");
    rows.iter().map(line).collect()
}

fn of_groups(report: &Value, pointer: &str) -> Value {
    let groups = report["faults"]["groups"].as_array().unwrap();
    groups.iter().map(|group| group.pointer(pointer).unwrap().clone()).collect()
}

#[test]
fn figure_4_proves_four_faults() {
    let ran: [&[usize]; 7] = [&[2, 6], &[1, 4, 5], &[3], &[1, 2, 4, 6], &[1, 5], &[1, 5, 6], &[4]];
    let names = ["t1", "t2", "t3", "t4", "t5", "t6", "t7"];
    let tests: Vec<_> = names.into_iter().zip(ran).map(|(name, ran)| (name, ran, true)).collect();
    let table = table(6, &tests);
    locate(&table, &[]).prints(
        "At least 4 separate faults, unless a failure is flaky or depends on test order. Which tests",
    );
    let report = locate(&table, &["--format", "json"]).json();
    let facts = ["proved", "exact", "partitions"].map(|field| report["faults"][field].clone());
    assert_eq!(facts, [json!(4), json!(true), json!(2)]);
    assert_eq!(of_groups(&report, "/proved_by"), json!(["t5", "t1", "t3", "t7"]));
}

#[test]
fn each_fault_has_its_tests_and_its_own_ranking() {
    let report = library(&["--format", "json"]).json();
    let tests = json!([
        ["fine_capped", "fine_late", "fine_very_late", "return_late"],
        ["renew_reserved", "renew_twice"],
        ["isbn_with_x"]
    ]);
    assert_eq!(of_groups(&report, "/tests"), tests);
    let tops = json!(["loans.py:21", "loans.py:34", "isbn.py:9"]);
    assert_eq!(of_groups(&report, "/suspects/0/element"), tops);
    assert_eq!(of_groups(&report, "/likely"), json!([true, true, false]));
    assert_eq!(of_groups(&report, "/suspects/0/nf"), json!([0, 0, 0]));
    library(&[])
        .prints("At least 2 separate faults, unless a failure is flaky or depends on test order. Likely 3 in all.")
        .prints("Fault 1 (likely): 4 failing tests, fine_capped, fine_late, fine_very_late and 1 more")
        .prints("Fault 3: 1 failing test, isbn_with_x");
    library(&["--format", "markdown"])
        .prints("#### Fault 3\n\n1 failing test, `isbn_with_x`\n\n| Rank");
}

#[test]
fn shared_code_leaves_the_groups_only_likely() {
    let done = library(&["--ignore", "isbn_with_x"]).prints("Likely 2 separate faults.");
    assert!(!done.stdout.contains("At least"), "{}", done.stdout);
    done.prints("Fault 2 (likely)");
}

#[test]
fn one_fault_gives_the_plain_ranking() {
    let one = ["--ignore", "isbn_with_x", "--ignore", "renew_*"];
    assert_eq!(library(&[&one[..], &["--format", "json"]].concat()).json().get("faults"), None);
    assert!(!library(&one).stdout.to_lowercase().contains("fault"));
}

#[test]
fn a_failing_test_that_ran_nothing_ranked_proves_nothing() {
    let done = library(&["--exclude", "isbn.py", "--format", "json"]).says("isbn_with_x");
    assert_eq!(done.json()["faults"]["proved"], 1);
    let apart =
        table(2, &[("a", &[1], true), ("b", &[2], true)]).replacen("result", "b.c:1,result", 1);
    locate(&apart.replace(",fail", ",1,fail"), &["--exclude", "b.c"]).prints("was filtered out.");
}

#[test]
fn a_partition_ranks_as_if_the_other_failures_were_ignored() {
    let columns = ["rank", "element", "score", "ef", "ep", "nf", "np"];
    for method in ["ochiai", "adaptive", "flitsr-star"] {
        let rows =
            |args: &[&str]| library(&[args, &["-m", method, "--all", "-f", "csv"]].concat()).rows();
        let (mut parts, mut alone) = (rows(&["--partition"]), rows(&["--ignore", "isbn_with_x"]));
        let second = parts.split_off(parts.iter().position(|row| row["partition"] == "2").unwrap());
        alone.retain(|row| row["ef"] != "0");
        assert!(!parts.is_empty(), "{method}");
        assert_eq!(cells(&parts, &columns), cells(&alone, &columns), "{method}");
        assert_eq!(cells(&second[..1], &["rank", "element", "ef", "nf"]), ["1 isbn.py:9 1 0"]);
    }
    library(&["--partition"])
        .prints("Each of the 2 partitions is ranked alone.")
        .prints("Partition 2: 1 failing");
    library(&["--partition", "--ignore", "isbn_with_x"]).prints("into one partition");
    library(&["--partition", "-f", "sarif"]).prints("in partition 2").prints("1 of 1 failing");
}

#[test]
fn adaptive_puts_each_fault_first_and_says_what_it_explains() {
    let report = library(&["--method", "adaptive", "--top", "3", "--format", "json"]).json();
    let suspects = report["suspects"].as_array().unwrap();
    let at =
        |element: &str| &suspects.iter().find(|s| s["element"] == element).unwrap()["explains"];
    assert_eq!(at("isbn.py:9"), &json!({ "tests": ["isbn_with_x"], "first": 1 }));
    assert_eq!(
        at("loans.py:34"),
        &json!({ "tests": ["renew_reserved", "renew_twice"], "first": 2 })
    );
    assert_eq!(at("loans.py:21")["first"], 4);
    library(&["--method", "adaptive"]).prints("explains isbn_with_x, which nothing above does");
}

#[test]
fn the_order_of_rows_and_columns_changes_nothing() {
    let text = std::fs::read_to_string(fixture("faults/library.csv")).unwrap();
    let mut rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    rows[1..].reverse();
    rows.iter_mut().for_each(|row| row[1..].reverse());
    let turned: String = rows.iter().map(|row| row.join(",") + "\n").collect();
    for method in ["adaptive", "flitsr", "flitsr-star:dstar"] {
        let args = ["--method", method, "--all", "--format", "json"];
        assert_eq!(locate(&turned, &args).stdout, locate(&text, &args).stdout);
    }
}

#[test]
fn flitsr_lifts_its_basis_over_any_formula() {
    for method in ["flitsr", "flitsr:dstar", "flitsr-star"] {
        let mut top =
            cells(&library(&["-m", method, "--top", "3", "-f", "csv"]).rows(), &["element"]);
        top.sort();
        assert_eq!(top, ["isbn.py:9", "loans.py:21", "loans.py:34"], "{method}");
    }
    let op2 = library(&["-m", "flitsr:op2", "--top", "3", "-f", "csv"]).rows();
    assert_eq!(cells(&op2, &["element"]), ["isbn.py:9", "loans.py:6", "loans.py:7"]);
    let path = fixture("faults/library.csv");
    crosstab(&["locate", &path, "-m", "flitsr:adaptive"]).exits(2).says("works over a formula");
    crosstab(&["locate", &path, "-m", "flitsr:nothing"]).exits(2).says("\"nothing\" is none");
}

#[test]
fn a_tally_alone_is_refused_with_the_cure() {
    let log = fixture("rig/by-hand-tally.log");
    for args in [&["-m", "adaptive"][..], &["-m", "flitsr"], &["--partition"]] {
        crosstab(&[&["locate", &log], args].concat())
            .exits(2)
            .says("only a tally")
            .says("row frames");
    }
}

#[test]
fn the_example_shows_each_fault_with_its_source() {
    let folder = project("examples/three-faults");
    let report = crosstab(&["locate", &folder, "--source", &folder, "--format", "json"]).json();
    let texts = of_groups(&report, "/suspects/0/text");
    let lines = texts.as_array().unwrap().iter().map(|text| text.as_str().unwrap().trim());
    let faulty = ["cents = 20 * (self.due - day)", "return True", "values.append(11)"];
    assert_eq!(lines.collect::<Vec<_>>(), faulty);
}

#[test]
fn many_groups_are_cut_short_and_names_stay_text() {
    let names: Vec<String> = (0..10).map(|n| format!("<b>\x1b[2J{n}")).collect();
    let lines: Vec<[usize; 1]> = (1..=10).map(|line| [line]).collect();
    let tests: Vec<_> = names.iter().zip(&lines).map(|(n, l)| (&**n, &l[..], true)).collect();
    let table = table(10, &tests);
    locate(&table, &["-m", "adaptive"]).prints("\\u{1b}[2J0").prints("and 2 more groups");
    let markdown = locate(&table, &["-m", "adaptive", "-f", "markdown"]).prints("&lt;b&gt;").stdout;
    assert!(!markdown.contains(['<', '\x1b']), "{markdown}");
    assert_eq!(of_groups(&locate(&table, &["-f", "json"]).json(), "/tests/0"), json!(names));
}

#[test]
fn hundreds_of_separate_faults_are_each_found() {
    let record = |test: usize| {
        format!("TN:t{test}\nSF:f{}.c\nDA:1,1\nDA:2,{}\nend_of_record\n", test / 2, test % 2)
    };
    let result = |test: usize| format!("t{test},{}\n", ["pass", "fail"][test % 2]);
    let files = [
        ("a.info", String::from_iter((0..600).map(record))),
        ("results.csv", (0..600).map(result).collect()),
    ];
    let report =
        crate::support::Scratch::with(files).crosstab(&["locate", ".", "-f", "json"]).json();
    assert_eq!([&report["faults"]["proved"], &report["faults"]["partitions"]], [300, 300]);
    let groups = report["faults"]["groups"].as_array().unwrap();
    assert_eq!(groups.len(), 300);
    for group in groups {
        let test: usize = group["tests"][0].as_str().unwrap()[1..].parse().unwrap();
        assert_eq!(group["suspects"][0]["element"], format!("f{}.c:2", test / 2));
    }
}
