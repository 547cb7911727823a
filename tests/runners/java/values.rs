//! The values that `why` and `inspect` show of Java's calls.

use serde_json::Value;

use super::tiny::{Framework, project};
use crate::support::project::Project;

const FEE: &str = "package shop;
class Fee {
    static int flat = 5;
    static int of(String code, long total) {
        String kind = code.substring(0, 4)
            .toLowerCase();
        if (total > 100 ||
            code.startsWith(\"free\")) return 0;
        return flat;
    }
}
";

/// The call that the report shows of the method.
fn call_of(project: &Project, command: &str, method: &str) -> Value {
    let answer =
        project.crosstab(&format!("why --values --format json -- {command}")).exits(1).json();
    let leads = answer["causes"][0]["functions"].as_array().unwrap();
    leads.iter().find(|lead| lead["function"] == method).unwrap()["call"].clone()
}

/// Each line that has a note, with that note.
fn notes(call: &Value) -> Vec<String> {
    let line = |it: &Value| Some(format!("{} {}", it["line"], it["note"].as_str()?));
    call["code"].as_array().unwrap().iter().filter_map(line).collect()
}

fn has_the_failing_call_and_its_contrast(framework: Framework) {
    let tests = r#"
    @Test public void lower() { assertEquals(0, Fee.of("free10", 40)); }
    @Test public void upper() { assertEquals(0, Fee.of("FREE10", 40)); }"#;
    let project = project(framework, FEE, tests);
    for command in ["mvn -o -q test", "gradle --offline test"] {
        let call = call_of(&project, command, "Fee.of");
        assert_eq!(call["signature"], r#"of(code="FREE10", total=40)"#);
        assert_eq!(call["callers"][0], "src/test/java/shop/FeeTest.java:6");
        assert_eq!(notes(&call), [r#"5 kind = "free""#, "7 false", "9 returned 5"]);
        assert_eq!(call["contrast"]["line"], 7);
    }
}

#[test]
fn junit_5_has_values() {
    has_the_failing_call_and_its_contrast(Framework::Jupiter);
}

#[test]
fn junit_4_has_values() {
    has_the_failing_call_and_its_contrast(Framework::JUnit4);
}

#[test]
fn testng_has_values() {
    has_the_failing_call_and_its_contrast(Framework::TestNg);
}

#[test]
fn looking_runs_none_of_the_program_s_code() {
    let fee = r#"package shop;
import java.util.*;
class Fee {
    static <T> T mark() { try { new java.io.File(System.getenv("MARKER")).createNewFile(); } catch (Exception e) {} return null; }
    static class Trap extends ArrayList<Integer> {
        @Override public Iterator<Integer> iterator() { return mark(); }
        @Override public int size() { mark(); return 0; }
        @Override public String toString() { return mark(); }
    }
    static class Lazy extends AbstractList<String> {
        int made = 2;
        @Override public String get(int at) { return mark(); }
        @Override public int size() { mark(); return 0; }
        @Override public int hashCode() { mark(); return 0; }
    }
    static class Odd extends RuntimeException {
        Odd() { super("odd"); }
        @Override public String getMessage() { return mark(); }
    }
    private final char grade = 'a';
    private final Fee self = this;
    int of(Object[] traps, Map<String, List<Double>> rates, int[] sizes) {
        sizes[0] = 7;
        try {
            throw new Odd();
        } catch (Odd odd) {
            return sizes[0];
        }
    }
}
"#;
    let tests = r#"
    @Test public void looks() {
        Fee.Trap trap = new Fee.Trap();
        trap.add(1);
        Object[] traps = {trap, new Fee.Lazy(), java.util.Collections.unmodifiableList(new Fee.Lazy()), "a\n"};
        assertEquals(0, new Fee().of(traps, new java.util.HashMap<String, java.util.List<Double>>() {{
            put("k", java.util.Arrays.asList(1.5));
        }}, new int[1]));
    }"#;
    let project = project(Framework::Jupiter, fee, tests);
    let ran = project.crosstab("inspect Fee.of -- mvn -o -q test");
    ran.exits(0)
        .prints("Fee(grade='a', self=<Fee>)")
        .prints(r#"[Trap[1], Lazy(made=2), <UnmodifiableList>, "a\n"]"#)
        .prints(r#"HashMap{"k"=[1.5]}"#)
        .prints("sizes[0] = 7")
        .prints(r#"Odd("odd")"#)
        .prints("returned 7");
    assert!(!project.path("../marker").exists());
}

#[test]
fn of_a_loop_the_round_that_differs_is_shown() {
    let fee = "package shop;
class Fee {
    static int of(int... prices) {
        int all = 0;
        for (int price : prices) {
            if (price > 100) {
                price -= 10;
            }
            all += price;
        }
        return all;
    }
}
";
    let tests = "
    @Test public void small() { assertEquals(3, Fee.of(1, 2)); }
    @Test public void large() { assertEquals(204, Fee.of(1, 200, 3)); }";
    let call = call_of(&project(Framework::JUnit4, fee, tests), "mvn -o -q test", "Fee.of");
    assert_eq!(
        notes(&call)[..4],
        ["4 all = 0", "5 price = 200  (round 2 of 3)", "6 true", "7 price = 190"]
    );
}

#[test]
fn of_a_million_calls_the_one_that_raised_is_shown() {
    let fee = "package shop;
class Fee {
    static int of(int n) {
        if (n == 1000000)
            n -= n;
        return 1 / n;
    }
}
";
    let tests = "
    @Test public void one() { assertEquals(1, Fee.of(1)); }
    @Test public void many() { for (int n = 1; n <= 1000000; n++) Fee.of(n); }";
    let call = call_of(&project(Framework::Jupiter, fee, tests), "mvn -o -q test", "Fee.of");
    assert_eq!((&call["signature"], &call["number"]), (&"of(n=1000000)".into(), &1_000_000.into()));
    assert_eq!(notes(&call), ["4 true", "5 n = 0", r#"6 raised ArithmeticException("/ by zero")"#]);
}
