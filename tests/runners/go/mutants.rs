//! Mutants of Go: in experiments, in `crosstab inject` and behind the switch.

use super::tiny;
use crate::support::inject::makes_a_study;
use crate::support::mutants::finds_the_fix;
use crate::support::switch::{Subject, check};

#[test]
fn mutants_are_run() {
    finds_the_fix(&tiny::go());
}

#[test]
fn mutants_are_run_under_landlock() {
    let mut tiny = tiny::go();
    tiny.project = tiny.project.with("CROSSTAB_SEAL", "landlock");
    finds_the_fix(&tiny);
}

#[test]
fn inject_makes_a_study() {
    makes_a_study(&tiny::go(), "delete-statement,replace-operator");
}

#[test]
fn mutants_are_switched() {
    check(&Subject {
        extension: "go",
        head: "package main\n",
        source: "func subject(a, b int) int {
	sum := a - b*3 // a comment
	for i := 0; i < a; i++ {
		tick()
		if i == 1 || // another
			i == 2 {
			continue
		}
		sum += i + b
	}
	switch {
	case a < b:
		return 7
	}
	_, _ = a, b
	return sum
} // the last line
",
        main: r#"package main
import ("fmt"; "os")
var ticks int
func tick() { if ticks++; ticks > 999 { os.Exit(1) } }
func main() {
	chosen := subject
	switch os.Args[1] { CASES }
	for i := 0; i < 16; i++ { fmt.Println(chosen(i/4*2+1, i%4+1)) }
}
"#,
        case: r#"case "N": chosen = subjectN; "#,
        build: "printf 'package main\\nfunc tick() {}\\nfunc main() {}' >Vet.go && go vet Switched.go Vet.go &&
            go build -o main Main.go Switched.go Plain.go",
        run: "./main",
        step: 1,
    });
}
