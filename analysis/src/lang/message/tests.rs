//! Each message is what the real tool wrote, less the frames of the tool itself.

use proptest::prelude::*;

use super::{Comparison, Message};

/// As a plug-in gives it: the first line is the message, and the whole is the stack.
fn read(text: &str) -> Message {
    Message::of("test[case0]", text.lines().next().unwrap_or_default(), text)
}

#[track_caller]
fn all_read(cases: &[(&str, &str)]) {
    for (text, wanted) in cases {
        assert_eq!(read(text).text, *wanted, "{text}");
    }
}

#[test]
fn pytest() {
    all_read(&[
        (
            "assert [0, 1, ...] == [0, 1, ...]\n>   assert f() == g\nE   assert [0, 1, ...] == [0, 1, ...]\n\
             E     \nE     At index 50 diff: 50 != 0\nE     Use -v to get more diff\n\nt.py:11: AssertionError",
            "assert [0, 1, ...] == [0, 1, ...]\nAt index 50 diff: 50 != 0",
        ),
        (
            "AssertionError: fee is wrong\nE   AssertionError: fee is wrong\nE   assert 5 == 0\nE    +  where 5 = f(5)",
            "fee is wrong: assert 5 == 0\nwhere 5 = f(5)",
        ),
        (
            "AssertionError: assert 'a...z' == 'a...z'\nE   AssertionError: assert 'a...z' == 'a...z'\nE     \n\
             E     Skipping 255 identical leading characters in diff, use -v to show\n\
             E     - dog cow\nE     ?      ^^\nE     + dog cat\nE     ?      ^^",
            "left dog cat, right dog cow",
        ),
        (
            "assert 3 == 4\nitems = [1, 2], total = 4\n\n>   assert sum(items) == total\nE   assert 3 == 4",
            "assert 3 == 4\nwith items = [1, 2], total = 4",
        ),
        (
            "assert 9 == 8\nE   assert 9 == 8\nE    +  where 9 = fee(11)\n\nt.py:17: AssertionError\n\
             OSError: cannot close\nE   OSError: cannot close\nE   twice",
            "assert 9 == 8\nwhere 9 = fee(11)",
        ),
        (
            "assert 0\nE   assert 0\nE   Falsifying example: test(\nE       n=0,\nE   )",
            "assert 0\nwith test(n=0)",
        ),
    ]);
}

#[test]
fn unittest() {
    let traced = |said: &str| {
        let headline = said.lines().next().unwrap();
        read(&format!(
            "{headline}\nTraceback (most recent call last):\n  File \"t.py\", line 1\n{said}"
        ))
    };
    let lists = traced("AssertionError: Lists differ: [3] != [4]\n\n- [3]\n?  ^\n\n+ [4]\n?  ^\n");
    assert_eq!(lists.text, "Lists differ: [3] != [4]");
    assert_eq!(lists.comparison, Some(Comparison::sides("[3]", "[4]")));
    let cut = traced(
        "AssertionError: {'a':[72 chars], 29]} != {'a':[72 chars], 7]}\nDiff is 641 characters long. Set self.maxDiff to None to see it.",
    );
    assert_eq!(
        cut.comparison,
        Some(Comparison::sides("{'a':[72 chars], 29]}", "{'a':[72 chars], 7]}"))
    );
    assert_eq!(cut.text.lines().count(), 1);
}

#[test]
fn javascript() {
    all_read(&[
        (
            "expect(received).toBe(expected) // Object.is equality\n\nExpected: 0\nReceived: 5\n    at f (j.js:6:37)",
            "expected 0, got 5",
        ),
        (
            "expect(received).toEqual(expected) // deep equality\n\n- Expected  - 1\n+ Received  + 1\n\n  \
             Array [\n    1,\n    2,\n-   4,\n+   3,\n  ]\n    at f (j.js:10:46)",
            "first difference: expected 4, got 3\n  Array [\n    2,\n-   4,\n+   3,",
        ),
        (
            "expect(received).toContain(expected) // indexOf\n\nExpected substring: \"x\"\nReceived string:    \"abc\"",
            "expect(received).toContain(expected); Expected substring: \"x\"; Received string: \"abc\"",
        ),
        ("AssertionError: expected '1' to be 1 // Object.is equality", "expected 1, got '1'"),
        ("AssertionError: the fee: expected 1 to equal 2", "the fee: expected 2, got 1"),
        ("AssertionError: Expected values to be strictly equal:\n\n5 !== 0", "expected 0, got 5"),
        (
            "AssertionError: Expected values to be strictly deep-equal:\n+ actual - expected\n\n+ undefined\n- {\n-   a: 1\n- }",
            "expected { a: 1 }, got undefined",
        ),
        (
            "Error: no fee\n    at f (a.js:1:2)\nCaused by: TypeError: no code\n    at g (a.js:3:4)\n» expected: 1\n» actual: 2",
            "Error: no fee\nCaused by: TypeError: no code",
        ),
    ]);
}

#[test]
fn go() {
    all_read(&[
        ("m_test.go:22: Fee(\"A\", 40) = 5; want 0", "m_test.go:22: Fee(\"A\", 40) = 5; want 0"),
        (
            "m_test.go:24: \nhave:\n8\nwant:\n12\nm_test.go:25: more",
            "m_test.go:24: expected 12, got 8\nalso: more",
        ),
        (
            "m_test.go:34: \n\tError Trace:\t/m/m_test.go:34\n\tError:      \tNot equal: \n\
             \t            \texpected: \"b\"\n\t            \tactual  : \"x\"\n\t            \t\n\t            \tDiff:\n\
             \t            \t--- Expected\n\t            \t+++ Actual\n\t            \t-b\n\t            \t+x\n\
             \tTest:       \tTestA\n\tMessages:   \tinput 3",
            "m_test.go:34: input 3: expected \"b\", got \"x\"",
        ),
        (
            "m_test.go:39: Load() mismatch (-got +want):\n\u{a0}\u{a0}m.P{\n-\u{a0}\tAge: 3,\n+\u{a0}\tAge: 4,\n\u{a0}\u{a0}}",
            "m_test.go:39: Load() mismatch: first difference: expected Age: 4, got Age: 3\n  m.P{\n-   Age: 4,\n+   Age: 3,",
        ),
    ]);
}

#[test]
fn rust_c_and_java() {
    let rust = "thread 'a' panicked at src/lib.rs:8:24:\nassertion `left == right` failed\n  left: 5\n right: 0\n\
                stack backtrace:\n   0: rust_begin_unwind";
    let headline = "assertion `left == right` failed";
    assert_eq!(Message::of("a", headline, rust).text, format!("{headline}: left 5, right 0"));
    all_read(&[
        (
            "g.cpp:11: Expected equality of\ng.cpp:11: Failure\nExpected equality of these values:\n  f(5)\n    \
             Which is: 5\n  0\nGoogle Test trace:\ng.cpp:9: round 3",
            "g.cpp:11: assertion `f(5) == 0` failed: left 5, right 0\nwith round 3",
        ),
        (
            "timed out\ng.cpp:4: Failure\nExpected equality of these values:\n  a\n    Which is: 5\n  0",
            "timed out: assertion `a == 0` failed: left 5, right 0",
        ),
        (
            "c.cpp:6: CHECK( f(5) == 0 ) with expansion: 5 == 0\ncode := 3",
            "c.cpp:6: CHECK( f(5) == 0 ) with expansion: 5 == 0\nwith code = 3",
        ),
        (
            "org.opentest4j.AssertionFailedError: code A ==> expected: <a\nb> but was: <a\nx>\n\tat a.B.c(B.java:12)",
            "code A: expected a\\nb, got a\\nx",
        ),
        (
            "java.lang.AssertionError: the fee expected:<0> but was:<5>",
            "the fee: expected 0, got 5",
        ),
        ("java.lang.AssertionError: Expected: is <0>\n     but: was <5>", "expected 0, got 5"),
        (
            "org.opentest4j.AssertionFailedError: [the fee] \nExpecting: <5>\nto be equal to:\n <0>\nbut was not.",
            "[the fee]: expected 0, got 5",
        ),
    ]);
}

#[test]
fn result_files() {
    for (message, stack, wanted) in [
        (
            "thread 'a' (24) panicked at tests/b.rs:19:5",
            "thread 'a' (24) panicked at tests/b.rs:19:5:\nassertion `left == right` failed\n  left: 1\n right: 2",
            "tests/b.rs:19: assertion `left == right` failed: left 1, right 2",
        ),
        (
            "expected 14 to be 56 // Object.is equality",
            "error:\nmessage: \"expected 14 to be 56 // Object.is equality\"\nat: \"/a.ts:9:60\"\nactual: \"14\"",
            "expected 56, got 14",
        ),
        (
            "Expected values to be strictly equal:",
            "error: |-\nExpected values to be strictly equal:\n+ actual - expected\n\n+ 'a\\nx'\n- 'a\\n' +\n-   'b'\n\
             code: 'ERR_ASSERTION'\nexpected: |-\na\nb\nactual: |-\na\nx\noperator: 'strictEqual'",
            "expected 'a\\nb', got 'a\\nx'",
        ),
    ] {
        assert_eq!(Message::of("a", message, stack).text, wanted);
    }
}

#[test]
fn roles_are_given_only_where_the_runner_gives_them() {
    let (roles, sides) = (Some(Comparison::roles("0", "5")), Some(Comparison::sides("5", "0")));
    for (text, wanted) in [
        ("Expected 0 Was 5. code A", &roles),
        ("got 5, want 0", &roles),
        ("fee: expected 0 but got 5", &roles),
        ("assert 5 == 0", &sides),
        ("5 != 0 : fee is wrong", &sides),
        ("a_test.go:1:   []int{\n- \t5,\n+ \t0,\n  }", &sides),
        ("expected total to equal 0", &None),
        ("expected [ 1 ] to have a length of 2 but got 1", &None),
        ("got 5, want 3 or less", &None),
        ("assert (1 == 1 and 2 == 3)", &None),
    ] {
        assert_eq!(read(text).comparison, *wanted, "{text}");
    }
}

#[test]
fn long_values_are_cut_to_their_first_difference() {
    let (before, after) = ("é".repeat(500), "z".repeat(500));
    let found = read(&format!("got \"{before}cat{after}\", want \"{before}cow{after}\""));
    let window = |word| format!("...{}{word}{}...", "é".repeat(19), "z".repeat(41));
    assert_eq!(found.text, format!("expected {}, got {}", window("cow"), window("cat")));
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn no_text_is_too_odd(parts in prop::collection::vec(prop::sample::select(&[
        "\n", "\n", " ", "  ", "\t", "é", "E", "E  ", "- ", "+", "? ", "» ", "a.go:1:", ": ", "'", "(", "1",
        "Expected", "got", "want:", "left:", "right:", "==", "!=", " at a.js:1", "Traceback (", "Failure",
        "Expected equality of these values:", "Google Test trace:", "(-want +got)", "Counterexample: ",
    ][..]), 0..24)) {
        let text = parts.concat();
        prop_assert!(read(&text).text.lines().count() <= super::MOST_LINES);
        Message::of("", &text, "");
        Message::of("[", "", &text);
    }
}
