//! Which lines `why` takes for suspects: no test code, no braces, and the definitions that are meant.

use serde_json::Value;

use crate::support::Scratch;

/// A test's name, the `file:line`s that it ran, and its failure's message or nothing.
type Test<'a> = (&'a str, &'a str, &'a str);

fn project(files: &[(&str, &str)], tests: &[Test]) -> Scratch {
    let (scratch, mut cases) = (Scratch::new(), String::new());
    files.iter().for_each(|(path, text)| scratch.write(path, text));
    for (name, ran, message) in tests {
        let unmeasured =
            files.iter().map(|(path, _)| format!("SF:{path}\nDA:1,0\nend_of_record\n"));
        let records = ran.split(' ').map(|place| {
            let (path, lines) = place.split_once(':').unwrap();
            let counts = String::from_iter(lines.split(',').map(|line| format!("DA:{line},1\n")));
            format!("SF:{path}\n{counts}end_of_record\n")
        });
        scratch.write(format!("cov/{name}.info"), String::from_iter(unmeasured.chain(records)));
        let failure =
            if message.is_empty() { "" } else { &format!("<failure message=\"{message}\"/>") };
        cases += &format!("<testcase name=\"{name}\">{failure}</testcase>");
    }
    scratch.write("cov/junit.xml", format!("<testsuite>{cases}</testsuite>"));
    scratch
}

fn answer(scratch: &Scratch, options: &[&str]) -> Value {
    let done = scratch.crosstab(&[&["why", "cov", "--all", "-f", "json"], options].concat());
    serde_json::from_str(&done.exits(1).stdout).unwrap()
}

/// Those with any suspicion, in source order.
fn suspects(scratch: &Scratch) -> String {
    let answer = answer(scratch, &[]);
    let all =
        answer["suspects"].as_array().unwrap().iter().filter(|it| it["score"].as_f64() > Some(0.0));
    let mut places =
        Vec::from_iter(all.map(|it| (it["file"].as_str().unwrap(), it["line"].as_u64().unwrap())));
    places.sort();
    Vec::from_iter(places.iter().map(|(file, line)| format!("{file}:{line}"))).join(" ")
}

const UNITS: &str = "package units\nfunc Grams(unit string, n int) int {\n\tswitch unit {\n\tcase \"kg\":\n\
    \t\tn += 1000\n\t}\n\treturn n\n}\n";
const CHECK: &str =
    "package check\nimport \"testing\"\nfunc Equal(t *testing.T) {\n\tt.Errorf(\"no\")\n}\n";
const COPY: &str = "package assert\nfunc Equal() bool {\n\treturn false\n}\n";

#[test]
fn helpers_of_tests_and_lines_that_do_nothing_have_no_rank() {
    let ran = "units.go:2,3,4,5,6,7 check/check.go:3,4,5 internal/testify/assert/a.go:3";
    let mut files =
        [("units.go", UNITS), ("check/check.go", CHECK), ("internal/testify/assert/a.go", COPY)];
    let scratch = project(&files, &[("units.TestTable", ran, "no")]);
    assert_eq!(suspects(&scratch), "units.go:3 units.go:5 units.go:7");
    // A helper's own test has it for a suspect, and so has the test of a program that imports it.
    assert!(suspects(&project(&files, &[("check.TestEqual", ran, "no")])).contains("check.go:4"));
    let importing = format!("{UNITS}import \"units/check\"\n");
    files[0].1 = &importing;
    assert!(suspects(&project(&files, &[("units.TestTable", ran, "no")])).contains("check.go:4"));
}

#[test]
fn a_local_name_or_a_bare_one_is_no_field() {
    let code = "class Key:\n    column = 'id'\n    width = 3\nLIMIT = 5\nrow = 0\ndef defaults(rows, key):\n    \
        first = [row[0] for row in rows]\n    return column + key.width + LIMIT + first.row\n";
    let files = [("lib.py", code), ("other.py", "column = 'x'\n")];
    let scratch = project(&files, &[("test_a", "lib.py:7,8", "no")]);
    assert_eq!(suspects(&scratch), "lib.py:3 lib.py:4 lib.py:7 lib.py:8");
}

#[test]
fn a_function_reads_the_constants_of_those_around_it_and_of_no_other() {
    let code = "def other():\n    RATE = 1\n    STEP = 2\ndef outer():\n    RATE = 3\n    \
        def inner(x):\n        return x * RATE + STEP + LAST\nLAST = 4\n";
    let scratch = project(&[("lib.py", code)], &[("test_a", "lib.py:7", "no")]);
    assert_eq!(suspects(&scratch), "lib.py:5 lib.py:7 lib.py:8");
}

#[test]
fn a_pattern_is_found_through_the_table_that_holds_it() {
    let rules = "const fence = /^~~~/;\nconst unused = /x/;\nexport const block = {\n  fence,\n  unused,\n  \
        rule: /^---/,\n  text: /.*/,\n};\n";
    let lexer = "export function lex(src, token) {\n  token.text = this.rules.block.fence.exec(src);\n  \
        return this.rules.block.rule.test(src);\n}\n";
    let scratch =
        project(&[("rules.js", rules), ("lexer.js", lexer)], &[("lexes", "lexer.js:2,3", "no")]);
    assert_eq!(suspects(&scratch), "lexer.js:2 lexer.js:3 rules.js:1 rules.js:6");
}

const TOTAL: &str = "def total(prices):\n    result = 0\n    for price in prices:\n        result += price\n    \
    return result - 1\ndef tax(due):\n    return due * 2\n";

#[test]
fn a_deletion_is_told_as_one_and_keeps_to_its_function() {
    let scratch = project(&[("lib.py", TOTAL)], &[("test_a", "lib.py:2,3,4,5,6,7", "no")]);
    let deleted = |after: usize, gone: &str| {
        let lines = TOTAL.lines().enumerate().map(|(at, line)| match at + 1 == after {
            true => format!(" {line}\n{gone}"),
            false => format!(" {line}\n"),
        });
        let header =
            format!("--- a/lib.py\n+++ b/lib.py\n@@ -1,{} +1,7 @@\n", 7 + gone.lines().count());
        scratch.write("a.diff", header + &String::from_iter(lines));
        answer(&scratch, &["--diff", "a.diff", "-o", "run.xtab"])["changed"].to_string()
    };
    assert_eq!(deleted(5, "-def old():\n-    pass\n"), "[]");
    assert!(deleted(5, "-    print(1)\n").contains("A line was deleted below line 5: print(1)"));
    assert!(deleted(2, "-    print(prices)\n").contains("\"lines\":[]"));
    let report = scratch.crosstab(&["why", "run.xtab"]).exits(1);
    assert!(
        !report
            .prints("A line was deleted above line 3: print(prices)")
            .stdout
            .contains("has changed")
    );
}

#[test]
fn a_time_limit_is_a_cause_of_its_own_and_comes_last() {
    let late = "Error: Timeout of 2000ms exceeded.";
    let tests = [
        ("test_a", "lib.py:2,3,7", late),
        ("test_b", "lib.py:2,3,7", late),
        ("test_c", "lib.py:2,3,5", "no"),
    ];
    let answer = answer(&project(&[("lib.py", TOTAL)], &tests), &[]);
    let causes = answer["causes"].as_array().unwrap().iter();
    assert_eq!(Vec::from_iter(causes.map(|it| it["tests"].as_array().unwrap().len())), [1, 2]);
}

#[test]
fn a_library_file_of_the_same_name_does_not_take_the_source_away() {
    let scratch =
        project(&[("lib.py", TOTAL)], &[("test_a", "lib.py:2 /usr/lib/a/lib.py:9", "no")]);
    assert_eq!(answer(&scratch, &[])["suspects"][0]["function"], "total");
}
