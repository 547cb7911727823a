//! Mutants of Java: in experiments, in `crosstab inject` and behind the switch.

use super::tiny;
use crate::support::inject::makes_a_study;
use crate::support::mutants::finds_the_fix;
use crate::support::switch::{Subject, check};

#[test]
fn mutants_are_run() {
    finds_the_fix(&tiny::java());
}

#[test]
fn inject_makes_a_study() {
    makes_a_study(&tiny::java(), "replace-operator");
}

#[test]
fn mutants_are_switched() {
    check(&Subject {
        extension: "java",
        head: "",
        source: "class subject { static int of(int a, int b) {
    int sum = a - b * 3; // a comment
    java.util.function.IntPredicate isOdd = x -> x % 2 == 1;
    for (int i = 0; i < a; i++) {
        Main.tick();
        if (isOdd.test(i) || // another
            b > 2) continue;
        else sum += i;
    }
    return sum;
} } // the last line
",
        main: "class Main {
    static int ticks;
    static void tick() { if (++ticks > 999) System.exit(1); }
    static int of(int id, int a, int b) { switch (id) { CASES default: return subject.of(a, b); } }
    public static void main(String[] words) {
        for (int i = 0; i < 16; i++) System.out.println(of(Integer.parseInt(words[0]), i / 4 * 2 + 1, i % 4 + 1));
    }
}
",
        case: "case N: return subjectN.of(a, b); ",
        build: "javac -Xlint:all,-auxiliaryclass -Werror Main.java Switched.java Plain.java",
        run: "java -XX:TieredStopAtLevel=1 -cp . Main",
        step: 9,
    });
}
