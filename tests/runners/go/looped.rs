//! Each round of a loop in a test is a case.

use serde_json::json;

use crate::support::project::Project;

const UNITS: &str = r#"package units

func Grams(amount int, unit string) int {
	switch unit {
	case "t":
		amount *= 1000000 // tonnes
	case "kg":
		amount += 1000 // fault
	case "hg":
		amount *= 100 // hectograms
	case "oz":
		amount /= len(unit) - 2 // panics
	}
	return amount
}
"#;

const HEAD: &str = r#"package units

import "testing"

type row struct {
	amount int
	unit   string
	want   int
}

var table = []row{{1, "t", 1000000}, {2, "t", 2000000}, {2, "kg", 2000}, {3, "hg", 300}}

func TestPlain(t *testing.T) { Grams(7, "g") }
"#;

const TABLE: &str = r#"func TestTable(t *testing.T) {
	for _, c := range table {
		if got := Grams(c.amount, c.unit); got != c.want {
			t.Errorf("got %d, want %d", got, c.want)
		}
	}
}"#;

fn project(tests: &str) -> Project {
    let tests = format!("{HEAD}\n{tests}\n");
    Project::of(&[
        ("go.mod", "module units\ngo 1.20\n"),
        ("units.go", UNITS),
        ("units_test.go", &tests),
    ])
}

#[test]
fn the_failing_case_is_named_and_the_others_clear_their_lines() {
    let project = project(TABLE);
    let ran = project.crosstab("why --values -- go test ./...");
    ran.exits(1).prints("1 test failed, 1 passed.").prints("-run '^TestTable$' units\n");
    ran.prints(concat!(
        "FAILED units.TestTable  at units_test.go:18\n",
        "       In round 3: c={amount:2 unit:\"kg\" want:2000}\n",
    ));
    ran.prints("1. units.go:8").prints("Grams(amount=2, unit=\"kg\")");
    ran.prints("1 of 1 failing case and 0 of 3 passing cases");
    let answer = project.with("CI", "true").crosstab("why -f json -- go test ./...").json();
    assert_eq!(answer["causes"][0]["tests"][0]["cases"], json!(["round 3"]));
}

#[test]
fn rounds_are_found_in_every_shape_of_test() {
    let project = project(
        r#"func check(t testing.TB, rows []row) {
            for i := range rows {
                if c := rows[i]; c.amount == 1 { continue } else if Grams(c.amount, c.unit) != c.want { t.Fatal() }
                if i == 1 && len(rows) == 2 { return }
            }
        }
        func TestHelper(t *testing.T) { check(t, table) }
        func TestAfterReturn(t *testing.T) { check(t, table[:2]); t.Error(Grams(1, "kg")) }
        func TestParallelA(t *testing.T) { t.Parallel(); check(t, table) }
        func TestParallelB(t *testing.T) { t.Parallel(); check(t, table[2:]) }
        func TestSubtests(t *testing.T) {
            for _, name := range []string{"a"} { t.Run(name, func(t *testing.T) { check(t, table) }) }
        }
        func TestNested(t *testing.T) {
        units:
            for _, unit := range []string{"t", "kg"} {
                for n := 1; n < 9; n++ {
                    if Grams(n, unit) == 1002 { t.Error() }
                    if n == 2 { continue units }
                }
            }
        }
        func TestPanic(t *testing.T) {
            for _, unit := range []string{"t", "oz"} { if Grams(1, unit) == 0 { t.Fail() } }
        }
        func TestSum(t *testing.T) {
            sum := 0
            for _, c := range table { sum += Grams(c.amount, c.unit) }
            t.Error(sum)
        }"#,
    );
    let answer = project.crosstab("why --no-values -f json -- go test ./...").exits(1).json();
    let causes = answer["causes"].as_array().unwrap().iter();
    let tests = causes.flat_map(|cause| cause["tests"].as_array().unwrap());
    let cases = tests.map(|it| (it["name"].as_str().unwrap().to_owned(), it["cases"][0].clone()));
    assert_eq!(
        serde_json::Value::Object(cases.collect()),
        json!({
            "units.TestHelper": "round 3", "units.TestAfterReturn": null,
            "units.TestParallelA": "round 3", "units.TestParallelB": "round 1",
            "units.TestSubtests/a": "round 3", "units.TestNested": "round 2.2",
            "units.TestPanic": "round 2", "units.TestSum": null,
        })
    );
    assert_eq!((&answer["tests"]["failed"], &answer["tests"]["passed"]), (&json!(8), &json!(1)));
}

#[test]
fn a_loop_that_builds_the_state_counts_for_the_case_that_checks_it() {
    let project = project(
        r#"func TestTwoLoops(t *testing.T) {
            var got []int
            for _, c := range table { if got = append(got, Grams(c.amount, c.unit)); c.want == 0 { t.Fatal() } }
            for i, c := range table { if Grams(got[i], "g") != c.want { t.Error() } }
        }"#,
    );
    assert_eq!(project.run("-- go test").exits(1).ran("units.go", "fault").0, 1);
}

#[test]
fn tests_pass_as_they_do_bare_though_they_count_allocations_or_loop_for_long() {
    let project = project(&format!(
        r#"{TABLE}
        func TestAllocations(t *testing.T) {{
            each := func() {{ for _, c := range table {{ if Grams(1, c.unit) == 0 {{ t.Fatal() }} }} }}
            if count := testing.AllocsPerRun(10, each); count > 0 {{ t.Error(count) }}
        }}
        func TestLong(t *testing.T) {{
            for n := 0; n < 5000000; n++ {{ if Grams(n, "hg") != 100*n {{ t.Fatal(n) }} }}
        }}"#
    ));
    let ran = project.run("--once -- go test");
    assert_eq!((ran.exits(1).totals(), ran.ran("units.go", "tonnes")), ((1, 5), (0, 2)));
}

#[test]
fn cases_come_through_a_wrapper() {
    let project = project(TABLE);
    let ran = project.run("-- sh -c 'go test ./...'");
    assert_eq!((ran.ran("units.go", "fault"), ran.ran("units.go", "tonnes")), ((1, 0), (0, 1)));
}

#[test]
fn no_call_of_a_passing_round_is_shown_as_the_failing_one() {
    let project = project(
        r#"func TestLong(t *testing.T) {
            for n := 0; n < 4000; n++ {
                unit := "t"
                if n == 3000 { unit = "kg" }
                if Grams(n+1, unit)%1000 != 0 { t.Error() }
            }
        }"#,
    );
    let cause = &project.crosstab("why -f json -- go test").exits(1).json()["causes"][0];
    assert_eq!(cause["tests"][0]["cases"], json!(["round 3001: n=3000"]));
    let call = &cause["functions"][0]["call"];
    assert!(call.is_null() || call["number"] == 3001, "{call}");
}
