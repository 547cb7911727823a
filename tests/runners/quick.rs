//! The main runners and real mutants, on programs that are small enough for every `scripts/test`.

use crate::support::mutants::finds_the_fix;
use crate::support::tiny::Tiny;
use crate::{javascript, python, rust};

/// `why` passes on the correct program. Once the sum is a difference, it names the one test that
/// fails, and has the right counts for that line.
fn why_measures_the_fault(tiny: &Tiny) {
    let why = |options: &str| tiny.project.crosstab(&format!("why {options} {}", tiny.command));
    why("").exits(0);

    let wrong = tiny.project.read(tiny.file).replace("a + b", "a - b");
    tiny.project.write(tiny.file, &wrong);
    let failing = Vec::from_iter(why("--format json").exits(1).failures().into_keys());
    assert!(matches!(&failing[..], [name] if name.ends_with("total")), "{failing:?}");

    let line = wrong.lines().position(|line| line.contains("a - b")).unwrap() + 1;
    let counts = tiny.project.crosstab("why --last --all --format csv").counts();
    assert_eq!(counts[&format!("{}:{line}", tiny.file)], [1, 2, 0, 0]);
}

#[test]
fn pytest() {
    why_measures_the_fault(&python::tiny::python());
}

#[test]
fn node() {
    why_measures_the_fault(&javascript::tiny::javascript());
}

#[test]
fn cargo() {
    why_measures_the_fault(&rust::tiny::rust());
}

#[test]
fn a_mutant_fixes_the_fault_under_pytest() {
    finds_the_fix(&python::tiny::python());
}
