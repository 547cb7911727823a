//! Mutants of C and C++: in experiments and behind the switch.

use std::fs;

use super::tiny;
use crate::support::mutants::finds_the_fix;
use crate::support::switch::{Subject, check};

#[test]
fn c_mutants_are_run_from_one_build() {
    let mut tiny = tiny::c();
    // The builds are counted in a file outside the project.
    tiny.command = format!("--unsealed {}", tiny.command).leak();
    finds_the_fix(&tiny);
    let builds = fs::read_to_string(tiny.project.path("../marker")).unwrap().lines().count();
    assert_eq!(
        builds,
        2 + 2 + 1,
        "twice by the test, then unchanged, with all mutants, and with the hint"
    );
}

#[test]
fn cpp_mutants_are_run() {
    finds_the_fix(&tiny::cpp());
}

const C: Subject = Subject {
    extension: "c",
    head: "void tick(void);\n",
    source: "int subject(int a, int b) {
    int sum = a - b * 3; /* a comment */
    for (int i = 0; i < a; i++) {
        tick();
        if (i == 1 || // another
            !(b > 2)) continue;
        else sum += i > 2 ? 5 : b;
    }
    return sum;
}
",
    main: r#"#include <stdio.h>
#include <stdlib.h>
void tick(void) { static int ticks; if (++ticks > 999) exit(1); }
int subject(int, int);
int main(int count, char **words) {
    for (int i = 0; i < 16; i++) {
        int a = i / 4 * 2 + 1, b = i % 4 + 1, result;
        switch (atoi(words[1])) { CASES default: result = subject(a, b); }
        printf("%d\n", result);
    }
}
"#,
    case: "case N: { int subjectN(int, int); result = subjectN(a, b); break; } ",
    build: "for cc in clang gcc; do $cc -std=c99 -pedantic -Wall -Wextra -Werror -c Switched.c || exit; done
        gcc -w Switched.o Plain.c Main.c",
    run: "./a.out",
    step: 1,
};

#[test]
fn c_mutants_are_switched() {
    check(&C);
}

#[test]
fn cpp_mutants_are_switched() {
    check(&Subject {
        extension: "cpp",
        head: "#include <cstdlib>\n#include <vector>\nvoid tick();\n",
        source: "namespace { template <class T> T subject_twice(T x) { return x + x; } }
int subject(int a, int b) {
    auto less = [b](int x) { return x < b; };
    int sum = subject_twice(a);
    for (int i : {1, 2, 3}) {
        tick();
        if (int j = i * 2; less(j) and a != 3) break;
        sum -= i;
    }
    return sum;
}
",
        build: "for cc in clang++ g++; do $cc -std=c++17 -pedantic -Wall -Wextra -Werror -c Switched.cpp || exit; done
            g++ -std=c++17 -w Switched.o Plain.cpp Main.cpp",
        ..C
    });
}
