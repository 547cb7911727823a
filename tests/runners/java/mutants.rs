//! Mutants of Java: in experiments, in `crosstab inject` and behind the switch.

use super::tiny::{self, Framework};
use crate::support::inject::makes_a_study;
use crate::support::mutants::finds_the_fix;
use crate::support::switch::{Subject, check};
use crate::support::warm::{BODY, runs_mutants_warm};

#[test]
fn mutants_are_run() {
    finds_the_fix(&tiny::java());
}

const FEE: &str = "src/main/java/shop/Fee.java";
const FEE_TESTS: &str = "
    @Test public void below() { assertEquals(5, Fee.of(9)); }
    @Test public void edge() { assertEquals(0, Fee.of(10)); }
    @Test public void above() { assertEquals(0, Fee.of(11)); }";

#[test]
fn the_jvm_stays_warm_and_no_state_leaks() {
    // The JDK's classes are loaded once, so their state outlives a trial.
    let body = BODY
        .replace("VAR", "int")
        .replace("IS_FREE", "LOG.getLevel() == Level.OFF")
        .replace("MAKE_FREE", "LOG.setLevel(Level.OFF)")
        .replace("EXIT", "System.exit(3)");
    let fee = format!(
        "package shop;\nimport java.util.logging.*;\nclass Fee {{\nstatic boolean never;\n\
         static final Logger LOG = Logger.getGlobal();\nstatic int of(int size) {{{body}}} }}\n"
    );
    runs_mutants_warm(tiny::project(Framework::JUnit4, &fee, FEE_TESTS), FEE, "mvn -o -q test");
}

#[test]
fn gradle_and_testng_stay_warm_and_static_fields_start_afresh() {
    let fee = "package shop;\nclass Fee {\nstatic java.util.Map<Integer, Integer> known = new java.util.HashMap<>();\n\
               static int of(int size) { return known.computeIfAbsent(size, Fee::workOut); }\n\
               static int workOut(int size) {\nreturn size > 10 ? 0 : 5;\n} }\n";
    for (framework, command) in
        [(Framework::Jupiter, "gradle --offline test"), (Framework::TestNg, "mvn -o -q test")]
    {
        let project = tiny::project(framework, fee, FEE_TESTS).with("CROSSTAB_LOG", "debug");
        let ran = project.crosstab(&format!("why --experiments=3600 --no-values -- {command}"));
        ran.exits(1).prints("+ return size >= 10 ? 0 : 5;");
        assert!(ran.stderr.matches("a trial ran").count() > 8);
    }
}

#[test]
fn mutants_are_run_under_landlock() {
    let mut tiny = tiny::java();
    tiny.project = tiny.project.with("CROSSTAB_SEAL", "landlock");
    finds_the_fix(&tiny);
}

/// The real run leaves a daemon, which would build the real project.
#[test]
fn gradle_builds_mutants_under_each_seal() {
    let jars = "junit-jupiter-api junit-jupiter-engine junit-platform-commons junit-platform-engine \
                junit-platform-launcher opentest4j apiguardian-api";
    let build = format!(
        "apply plugin: 'java'\ntest.useJUnitPlatform()\n\
         dependencies {{ testImplementation files('{jars}'.split().collect {{ \"/usr/share/java/${{it}}.jar\" }}) }}\n"
    );
    for seal in ["overlay", "landlock"] {
        let mut tiny = tiny::java();
        tiny.project.write("build.gradle", &build);
        tiny.project = tiny.project.with("CROSSTAB_SEAL", seal);
        tiny.command = "-- gradle --offline test";
        finds_the_fix(&tiny);
    }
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
