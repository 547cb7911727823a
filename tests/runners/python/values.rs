//! The values that `why` and `inspect` show of Python's calls.

use serde_json::Value;

use super::why::project;
use crate::support::calls::story;
use crate::support::project::Project;

const FEE: &str = "\
FLAT = 5
def checkout(code, prices):
    return delivery_fee(code, sum(prices))

def delivery_fee(code, total):
    kind = code[:4].lower()
    if code.startswith('free'):
        return 0
    return FLAT
";

const FEE_TESTS: &str = "\
from lib import checkout
def test_lower_case():
    assert checkout('free10', [40]) == 0
def test_other_code():
    assert checkout('summer-sale-2', [3, 4]) == 5
def test_upper_case():
    assert checkout('free10', [40]) == 0
    assert checkout('FREE10', [40]) == 0
";

/// The call that the report shows of the function.
fn call_of(project: &Project, options: &str, function: &str) -> Value {
    let ran = project.crosstab(&format!("why --format json {options}"));
    let answer: Value = serde_json::from_str(&ran.exits(1).stdout).unwrap();
    let leads = answer["causes"][0]["functions"].as_array().unwrap();
    leads.iter().find(|lead| lead["function"] == function).unwrap()["call"].clone()
}

/// Each line with its note.
fn notes(call: &Value) -> Vec<String> {
    let line = |it: &Value| format!("{} {}", it["line"], it["note"].as_str().unwrap_or(""));
    call["code"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn the_report_has_the_failing_call_and_the_nearest_passing_one() {
    let project = project(FEE, FEE_TESTS);
    project
        .crosstab("why -- pytest -q")
        .exits(1)
        .says("to record values")
        .prints("test_lib.py:8 > checkout > delivery_fee(code='FREE10', total=40)")
        .prints("(call 2 of 2, from the line that failed)")
        .prints("test_lower_case passes with code='free10', and parts from this at line 7.");
    let call = call_of(&project, "--last", "delivery_fee");
    assert_eq!(notes(&call), ["6 kind = 'free'", "7 False", "9 returned 5"]);
    project.crosstab("why -o run.xtab");
    assert_eq!(call_of(&project, "run.xtab", "delivery_fee"), call);
}

#[test]
fn unittest_has_values_too() {
    let tests = "\
import unittest, lib
class Fee(unittest.TestCase):
    def test_lower(self): self.assertEqual(lib.delivery_fee('free', 1), 0)
    def test_upper(self): self.assertEqual(lib.delivery_fee('FREE', 1), 0)
";
    let call = call_of(&project(FEE, tests), "-- python3 -m unittest", "delivery_fee");
    assert_eq!(call["callers"][0], "test_lib.py:4");
    assert_eq!(notes(&call), ["6 kind = 'free'", "7 False", "9 returned 5"]);
    assert_eq!(call["contrast"]["line"], 7);
}

#[test]
fn inspect_lists_every_call_and_records_what_is_missing() {
    let project = project(FEE, FEE_TESTS);
    project.crosstab("why -- pytest -q").exits(1);
    let kept = project.crosstab("inspect delivery_fee");
    kept.exits(0).says("from the last run").prints("has 2 calls in test_lib.py::test_upper_case");
    kept.prints("(code='free10', total=40)  (call 1)")
        .prints("(code='FREE10', total=40)  (call 2)");
    assert!(
        !project.crosstab("inspect lib.py:9").exits(0).prints("call 2").stdout.contains("call 1")
    );
    project.crosstab("inspect nothing").exits(2).says("no function at \"nothing\"");
    project.crosstab("inspect checkout --test case").exits(2).says("could be 2 tests");

    // Neither the old coverage nor the old values hold after an edit, and a green run has calls too.
    project
        .write("lib.py", format!("\n{}", FEE.replace("code.startswith('free')", "kind == 'free'")));
    let fresh = project.crosstab("inspect lib.py:delivery_fee --test other");
    fresh
        .exits(0)
        .prints("which passes")
        .prints("False  (with kind = 'summ')")
        .prints("10 | return FLAT");
}

#[test]
fn inspect_reaches_pytest_behind_a_wrapper() {
    let project = project(FEE, FEE_TESTS);
    project.crosstab("why --no-values -- sh -c 'pytest -q'").exits(1);
    project.crosstab("inspect checkout").exits(0).prints("checkout(code='FREE10', prices=[40])");
}

#[test]
fn of_a_loop_the_round_that_differs_is_shown() {
    let lib = "\
def total(prices):
    all = 0
    for price in prices:
        if price > 100:
            price -= 10
        all += price
    return all
";
    let tests = "\
from lib import total
def test_small(): assert total([1, 2]) == 3
def test_large(): assert total([1, 200, 3]) == 204
";
    let call = call_of(&project(lib, tests), "-- pytest -q", "total");
    assert_eq!(
        notes(&call)[..4],
        ["2 all = 0", "3 price = 200  (round 2 of 3)", "4 True", "5 price = 190"]
    );
    assert_eq!(notes(&call).last().unwrap(), "7 returned 194");
}

#[test]
fn of_a_million_calls_the_one_that_raised_is_shown() {
    let lib = "def share(n):\n    if n == 20_000:\n        n -= n\n    return 1 / n\n";
    let tests = "\
from lib import share
def test_one(): assert share(1) == 1
def test_many(): assert sum(share(n) for n in range(1, 10**6))
";
    let call = call_of(&project(lib, tests), "--values -- pytest -q", "share");
    assert_eq!((&call["signature"], &call["number"]), (&"share(n=20000)".into(), &20000.into()));
    assert!(notes(&call).last().unwrap().starts_with("4 raised"));
}

#[test]
fn a_generator_is_one_call_and_an_error_that_passes_a_finally_is_raised() {
    let lib = "\
import asyncio
def pairs(limit):
    for n in range(limit):
        yield n
async def share(parts):
    try:
        await asyncio.sleep(0)
        return 6 // sum(pairs(parts))
    finally:
        parts = None
";
    let tests = "import asyncio, lib\ndef test_share(): asyncio.run(lib.share(1))\n";
    let project = project(lib, tests);
    let call = call_of(&project, "-- pytest -q", "share");
    assert_eq!(
        (&call["count"], &call["end"]["raised"]["open"]),
        (&1.into(), &"ZeroDivisionError(".into())
    );
    project.crosstab("inspect pairs").exits(0).prints("has 1 call in").prints("yielded 0");
}

#[test]
fn looking_runs_none_of_the_program_s_code() {
    let lib = "\
import os
def mark(*_):
    with open(os.environ['MARKER'], 'a') as file: print('looked', file=file)
class Meta(type):
    __eq__ = __hash__ = __repr__ = mark
class Trap(list, metaclass=Meta):
    __repr__ = __str__ = __iter__ = __len__ = __getitem__ = __eq__ = __bool__ = mark
    __class__ = size = property(mark)
class Box:
    __slots__ = ('inside',)
    __getattr__ = __repr__ = mark
    def __init__(self): self.inside = 7
def first(trap, box, rest):
    return box.inside + next(rest)
";
    let tests = "\
import lib
def test_first():
    got = lib.first(lib.Trap([1]), lib.Box(), iter([1, 2]))
    assert got == 9
";
    let project = project(lib, tests);
    let call = call_of(&project, "-- pytest -q", "first");
    assert_eq!(call["signature"], "first(trap=Trap([1]), box=Box(inside=7), rest=<list_iterator>)");
    assert_eq!(project.take_marks(), [""; 0]);
}

#[test]
fn secrets_are_masked_wherever_they_go_and_ci_records_nothing_unasked() {
    let lib = "\
def log_in(user, password, plain):
    copy = password.upper()
    header = 'Basic ' + plain
    return len(header + copy)
";
    let tests = "\
import os, lib
def test_log_in():
    word = 'correct' + 'horse'
    assert lib.log_in('ann', word, os.environ['SHOP_KEY']) == 1
";
    let project = project(lib, tests).with("SHOP_KEY", "battery-staple");
    let call = call_of(&project, "-- pytest -q --showlocals", "log_in");
    assert_eq!(call["signature"], "log_in(user='ann', password=<masked>, plain=<masked>)");
    let inspected = project.crosstab("inspect log_in --format json").stdout;
    let printed = project.crosstab("why --last --format json").stdout;
    for text in [project.read(".crosstab/last.xtab"), inspected, printed] {
        let text = text.to_lowercase();
        assert!(
            text.contains("<masked>") && !text.contains("correcthorse") && !text.contains("staple")
        );
    }
    assert_eq!(call_of(&project, "--no-values", "log_in"), Value::Null);
    let project = project.with("CI", "True");
    assert_eq!(call_of(&project, "", "log_in"), Value::Null);
    assert!(!project.read(".crosstab/last.xtab").contains("\"arguments\""));
    assert_eq!(call_of(&project, "--values", "log_in")["number"], 1);
}

#[test]
fn a_secret_in_a_message_keeps_no_test_from_experiments() {
    let lib = "def sign(key):\n    return key + '!' if len(key) > 14 else key\n";
    let tests = "\
import os, lib
def test_sign():
    key = os.environ['SHOP_KEY']
    assert lib.sign(key) == key + '!'
";
    let project = project(lib, tests).with("SHOP_KEY", "battery-staple");
    let ran = project.crosstab("why --experiments=600 -- pytest -q");
    assert!(
        !ran.exits(1)
            .prints("<masked>")
            .prints("test_sign pass;")
            .stdout
            .contains("battery-staple")
    );
}

#[test]
fn a_test_that_fails_in_another_way_again_has_no_values() {
    let lib = "def half(n):\n    return 6 // n\n";
    let tests = "\
import os, lib
def test_half():
    has_run = os.path.exists('ran')
    open('ran', 'w').close()
    assert lib.half(0 if has_run else 3) == 1
";
    // With another error, and with another value at the same place.
    for tests in [tests, &tests.replace("half(0", "half(2")] {
        let project = project(lib, tests);
        let ran = project.crosstab("why -- pytest -q");
        ran.exits(1).says("did not fail in the same way again");
        assert!(!ran.stdout.contains("half(n="));
    }
}

#[test]
fn calls_are_recorded_after_and_around_a_message_that_is_long_to_format() {
    let lib = "def twice(n, check):\n    check(n)\n    return 2 * n\n";
    let tests = "\
import pytest, lib
def long(): assert False, ','.join(str(n) for n in range(9000))
def broken(_): assert False, sum(1 // n for n in range(9000, -1, -1))
def test_after():
    with pytest.raises(AssertionError): long()
    assert lib.twice(1, abs) == 3
def test_around(): lib.twice(1, broken)
def test_last(): assert lib.twice(1, abs) == 3, sum(1 // n for n in range(9000, -1, -1))
";
    // Tracing pauses only where there is one thread, and pytest-rerunfailures starts another.
    let project = project(lib, tests).with("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
    project.crosstab("why --once -- pytest -q").exits(1);
    for (test, end) in [("after", "returned 2"), ("around", "raised Zero"), ("last", "returned 2")]
    {
        let recording = project.inspect("twice", &format!("test_{test}"));
        assert!(story(&recording["calls"][0]).contains(end), "{test}: {recording}");
        assert_ne!(recording["cut_short"], true, "{test}");
    }
}
