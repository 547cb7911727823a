//! What is left out. `tests/runners/support/switch.rs` builds and runs what is not.

use crate::mutate::{Mutant, mutants, switched};

/// The lines of the mutants that are built in.
fn included(path: &str, source: &str) -> Vec<u32> {
    let all = mutants(path, source);
    let numbered: Vec<(u32, &Mutant)> = (0..).zip(&all).collect();
    let switched = switched(path, source, &numbered);
    assert_eq!(switched.text.lines().count(), source.lines().count());
    assert_eq!(switched.text == source, switched.included.is_empty());
    let mut lines: Vec<u32> = switched.included.iter().map(|&id| all[id as usize].line).collect();
    lines.dedup();
    lines
}

#[test]
fn nothing_is_switched_where_a_constant_is_needed() {
    let rust = "const A: u8 = 1;\nconst fn f() -> u8 { 2 }\nfn g() -> &'static [u8] {\nstatic B: u8 = 3;\nh(4);\n&[5]\n}";
    assert_eq!(included("a.rs", rust), [5]);
    let cpp = "int a = 1;\nconstexpr int f() { return 2; }\nvoid g() {\nstatic int b = 3;\nconst int c = 4;\nif constexpr (c > 5)\nh(6);\n}";
    assert_eq!(included("a.cpp", cpp), [7]);
    assert_eq!(
        included("a.go", "package a\nvar a = 1\nfunc f() {\nconst b = 2\nc := 3\nd := g(4)\n}"),
        [5]
    );
    assert_eq!(
        included(
            "A.java",
            "class A {\nint a = 1;\nvoid f() {\nfinal int b = 2;\nbyte c = 3;\nint d = 4;\n} }"
        ),
        [6]
    );
}

#[test]
fn a_final_field_keeps_its_assignment_though_a_builder_has_its_namesake() {
    let source = "class A {\nstatic class B { boolean b; }\nfinal boolean b;\nboolean c;\n\
                  A(boolean b) {\nthis.b = b;\nthis.c = b;\n} }";
    assert_eq!(included("A.java", source), [7]);
}

#[test]
fn nothing_is_switched_without_a_compiler_or_an_environment() {
    assert!(included("a.py", "def f():\n  g(1)\n").is_empty());
    assert!(included("a.rs", "#![no_std]\n#![no_main]\nfn f() { g(1); }\n").is_empty());
}

#[test]
fn a_text_of_several_lines_is_not_copied_onto_one() {
    assert!(included("a.rs", "fn f() {\ng(\"a\nb\", 1);\ng(\"//\", //\n1);\n}").is_empty());
}
