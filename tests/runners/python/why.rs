//! `crosstab why` with real pytest: one whole run, the kept run, the settings and the rerun.

use serde_json::Value;

use crate::support::project::Project;

pub(super) const LIB: &str = "\
def double(n):
    return n + n

def half(n):
    if n < 0:
        return 0
    return n // 3

def sign(n):
    return n > 0
";

/// Each test notes its name in the file `$MARKER`.
pub(super) const TESTS: &str = "\
import os, pytest, lib
@pytest.fixture(autouse=True)
def note(request):
    with open(os.environ['MARKER'], 'a') as file:
        print(request.node.name, file=file)
def test_double(): assert lib.double(2) == 4
def test_half(): assert lib.half(6) == 3
def test_half_of_one(): assert lib.half(1) == 0
def test_half_below_zero(): assert lib.half(-2) == 0
def test_sign(): assert lib.sign(1)
";

pub(super) fn project(lib: &str, tests: &str) -> Project {
    let project = Project::empty();
    project.write("lib.py", lib);
    project.write("test_lib.py", tests);
    project
}

/// The answer, the exit status, and the tests that ran, each once and without `test_`.
fn why(project: &Project, line: &str) -> (Value, i32, Vec<String>) {
    project.take_marks();
    let done = project.crosstab(&format!("why --all --format json {line}"));
    let mut ran: Vec<String> =
        project.take_marks().iter().map(|name| name["test_".len()..].into()).collect();
    ran.sort();
    ran.dedup();
    (serde_json::from_str(&done.stdout).unwrap(), done.status, ran)
}

#[test]
fn every_format_runs_the_whole_suite_and_only_last_and_explain_do_not() {
    let project = project(LIB, TESTS).with("PYTHONDONTWRITEBYTECODE", "1");
    project.shell("git init -q");
    let (answer, status, ran) = why(&project, "-- pytest -q");
    assert_eq!((status, ran.len()), (1, 5));
    assert_eq!(answer["causes"][0]["functions"][0]["element"], "lib.py:7");
    assert_eq!(answer["causes"][0]["tests"][0]["place"], "test_lib.py:7");
    assert_eq!(project.attempt("git status --porcelain").1, "?? lib.py\n?? test_lib.py\n");
    let (passed, printed) = project.attempt(answer["rerun"].as_str().unwrap());
    assert!(!passed && printed.contains("1 failed in"), "{printed}");
    for format in ["table", "json", "csv", "markdown", "sarif", "quickfix", "github"] {
        project.take_marks();
        project.crosstab(&format!("why --once -f {format}")).exits(1);
        assert_eq!(project.take_marks().len(), 5, "{format}");
    }

    project.write("lib.py", LIB.replace("// 3", "// 2"));
    project.shell("touch -d '-3 hours' .crosstab/last.xtab");
    project.crosstab("why --last").exits(1).says("from 3 hours ago").says("\"lib.py\" has changed");
    project.crosstab("why --explain lib.py:7").exits(1).says("from 3 hours ago").prints("lib.py:7");
    assert!(project.take_marks().is_empty());
    project.crosstab("why").exits(0).prints("All 5 tests passed.");
    assert_eq!(project.take_marks().len(), 5, "a green suite runs once");
    project.crosstab("why --last").exits(0).prints("All 5 tests passed.");
}

#[test]
fn a_kept_run_without_coverage_answers_as_the_run_did() {
    let project = project(LIB, "import os\n\ndef test_exit():\n    os._exit(7)\n");
    for (command, status) in [("pytest -q", 1), ("pytest -q --collect-only", 0)] {
        let first = project.crosstab(&format!("why --once -- {command}"));
        assert_eq!(project.crosstab("why --last").exits(status).stdout, first.exits(status).stdout);
    }
}

#[test]
fn a_kept_run_that_is_damaged_inside_only_means_that_the_tests_run() {
    let project = project(LIB, TESTS);
    let damage = || {
        let mut pack = std::fs::read(project.path(".crosstab/last.xtab")).unwrap();
        pack[100] ^= 1;
        project.write(".crosstab/last.xtab", pack);
    };
    project.crosstab("why --once -- pytest -q").exits(1);
    damage();
    project
        .crosstab("why --last")
        .exits(2)
        .says("the kept run is damaged")
        .says("Run `crosstab why`");
    project.crosstab("why -f quickfix").exits(1).prints("lib.py:7");
    damage();
    project.crosstab("why --explain lib.py:7").exits(1).prints("lib.py:7");
}

#[test]
fn options_are_remembered_with_the_command_and_settings_come_from_the_file() {
    let tests = format!("{TESTS}def test_slow(): lib.sign(1); __import__('time').sleep(3)\n");
    let project = project(LIB, &tests);
    project.write("other.py", "def f():\n    return 1\n");
    project.write("test_other.py", "import other\ndef test_f(): assert other.f() == 2\n");
    let is_limited = |line: &str| {
        let ran = project.crosstab(&format!("why --all -f json {line}"));
        let is_excluded = !ran.json()["suspects"].to_string().contains("\"other.py:2");
        assert_eq!(ran.failures().contains_key("test_lib.py::test_slow"), is_excluded, "{line}");
        is_excluded
    };
    assert!(is_limited("--once --timeout 1 --exclude other.py -- pytest -q"));
    assert!(is_limited("") && is_limited("--last"));
    assert!(!is_limited("--once -- pytest -q"), "a new command starts afresh");

    let settings = "command = 'pytest -q'\nonce = true\ntimeout = 1\nexclude = ['other.py']\n";
    project.write("crosstab.toml", format!("\u{feff}{}", settings.replace('\n', "\r\n")));
    assert!(is_limited(""));
    project
        .sh("git init -q && mkdir sub && cd sub && crosstab why --timeout 60 -f quickfix")
        .exits(1)
        .says("the command in ../crosstab.toml: pytest -q")
        .prints("../lib.py:7");
    project.sh("cd sub && crosstab why --last").exits(1).prints("2 tests failed, 5 passed");
}

#[test]
fn a_slow_test_is_named_and_has_no_limit() {
    let tests = "import time, lib\ndef test_slow(): lib.sign(1); time.sleep(11)\n";
    let project = project(LIB, tests);
    project
        .crosstab("why -- pytest -q")
        .exits(0)
        .says("\"test_lib.py::test_slow\" has been running for 10 s");
}

#[test]
fn ctrl_c_ranks_the_test_that_hangs_and_lets_it_be_torn_down() {
    let lib = format!("{LIB}def spin():\n    while True:\n        pass\n");
    let tests = "import os, unittest, lib\nclass T(unittest.TestCase):\n    \
        def test_a(self): lib.sign(1)\n    \
        def test_b(self):\n        open(os.environ['MARKER'], 'w').close()\n        lib.spin()\n    \
        def test_c(self): open('never', 'w').close()\n";
    let project = project(&lib, tests);
    let fixture = "import pytest, os\n@pytest.fixture(autouse=True, scope='session')\ndef lock():\n    \
        open('lock', 'w').close()\n    yield\n    os.remove('lock')\n";
    project.write("conftest.py", fixture);
    for command in ["pytest -q", "python -m unittest", "sh -c 'pytest -q; true'"] {
        let ran = project.interrupted(&format!("why -f json -- {command}"));
        let answer = ran.exits(130).says("provisional").json();
        assert_eq!((&answer["provisional"], &answer["tests"]["passed"]), (&true.into(), &1.into()));
        assert_eq!(answer["causes"][0]["functions"][0]["function"], "spin");
        let failures = Vec::from_iter(ran.failures());
        assert!(
            matches!(&failures[..], [(name, said)] if name.ends_with("test_b") && said.contains("hanging"))
        );
        assert!(!project.path("lock").exists() && !project.path("never").exists(), "{command}");
    }
}

#[test]
fn the_status_is_the_runner_s_even_if_nothing_can_be_ranked() {
    let project = project(LIB, "import pytest\ndef test_a(): pytest.skip()\n");
    project.crosstab("why -- pytest -q").exits(0).says("no test was seen to run");
    project.crosstab("why -- pytest -q -k nothing").exits(2).says("no test ran");
    project.write("test_lib.py", "def test_a(): assert 0\ndef test_b(): pass\n");
    let ran = project.crosstab("why -f json -- pytest -q");
    assert_eq!(Vec::from_iter(ran.exits(1).failures().into_keys()), ["test_lib.py::test_a"]);
    assert!(!ran.stderr.contains("gcov"));
}

#[test]
fn a_crash_that_a_plug_in_retries_is_no_failure() {
    // The plug-in's worker does not wait until the controller has heard how often to retry.
    let tests = "import os, time, lib\ndef test_a():\n    if not os.path.exists('tried'):\n        \
        open('tried', 'w').close()\n        time.sleep(1)\n        os._exit(1)\n\
        def test_b(): lib.sign(1)\n";
    let project = project(LIB, tests);
    project.crosstab("why -- pytest -n1 --reruns 1").exits(0).prints("All 2 tests passed.");
    let ran = project.sh("rm tried; crosstab why -f json -- pytest -n1");
    assert_eq!(Vec::from_iter(ran.exits(1).failures().into_keys()), ["test_lib.py::test_a"]);
}

#[test]
fn a_test_s_name_is_without_its_group_of_xdist() {
    let tests = "import pytest, lib\n@pytest.mark.xdist_group('db')\n\
        @pytest.mark.parametrize('n', ['a@b'])\ndef test_half(n): assert lib.half(6) == 3\n\
        def test_sign(): lib.sign(1)\n";
    let project = project(LIB, tests);
    let ran = project.crosstab("why -f json -- pytest -n2 --dist loadgroup");
    assert_eq!(Vec::from_iter(ran.failures().into_keys()), ["test_lib.py::test_half[a@b]"]);
    assert!(project.attempt(ran.json()["rerun"].as_str().unwrap()).1.contains("1 failed"));
    project.write(
        "test_lib.py",
        format!(
            "import os\n{}",
            tests.replace("lib.half(6) == 3", "os.path.exists('t') or open('t', 'w').close()")
        ),
    );
    project.crosstab("run --retries 1 -- pytest -n2 --dist loadgroup").exits(0).says("is flaky");
}

#[test]
fn a_pattern_that_is_made_at_import_is_in_the_top_three() {
    let lib = "import re\nNUMBER = re.compile(r'\\d+')\ndef parse(s):\n    m = NUMBER.fullmatch(s)\n    \
               if not m:\n        return None\n    return int(s)\n";
    let tests = "import lib\ndef test_neg(): assert lib.parse('-1') == -1\n\
                 def test_pos(): assert lib.parse('1') == 1\ndef test_bad(): assert lib.parse('x') is None\n";
    let (answer, ..) = why(&project(lib, tests), "-- pytest -q");
    let top = &answer["suspects"].as_array().unwrap()[..3];
    assert!(top.iter().any(|suspect| suspect["element"] == "lib.py:2"), "{top:?}");
}

#[test]
fn the_order_from_the_rerun_tells_equal_lines_apart() {
    let lib = "def a():\n    return 1\ndef b():\n    return 1\n";
    for (calls, last) in [("lib.a() + lib.b()", "lib.py:4"), ("lib.b() + lib.a()", "lib.py:2")] {
        let tests =
            format!("import lib\ndef test_x(): assert {calls} == 0\ndef test_y(): {calls}\n");
        let (answer, ..) = why(&project(lib, &tests), "-- pytest -q");
        assert_eq!(
            (&answer["suspects"][0]["element"], &answer["suspects"][0]["tie"]),
            (&last.into(), &1.into())
        );
    }
}

#[test]
fn a_rerun_that_ends_otherwise_changes_nothing() {
    for otherwise in ["os.abort()", "return", "raise KeyError"] {
        let tests = format!(
            "import os, lib\ndef test_x():\n    lib.sign(1)\n    if os.path.exists('ran'): {otherwise}\n    \
             open('ran', 'w').close()\n    assert 0, 'first'\ndef test_y(): lib.double(1)\n"
        );
        let project = project(LIB, &tests);
        let ran = project.crosstab("why -f json -- pytest -q");
        ran.exits(1).says("Running 1 test again");
        assert!(ran.failures()["test_lib.py::test_x"].starts_with("first"));
        assert!(!project.read(".crosstab/last.xtab").contains("ordr"), "{otherwise}");
    }
}

#[test]
fn a_helper_that_only_the_failing_test_ran_is_shown_and_its_caller_is_not_strong() {
    let lib = "def trim(word):\n    return word[1:]\ndef labels(pairs):\n    found = {}\n    \
        for pair in pairs:\n        found[pair[0]] = trim(pair[1])\n    return found\n";
    let tests = "from lib import labels\ndef test_none(): assert labels([]) == {}\n\
        def test_labels(): assert labels([('a', '<b>')]) == {'a': 'b'}\n";
    let cause = why(&project(lib, tests), "-- pytest -q").0["causes"][0].take();
    let [first, second] = [0, 1].map(|at| &cause["functions"][at]);
    assert!(first["share"].as_f64() > Some(0.96), "{first}");
    assert_eq!([&first["function"], &second["function"]], ["labels", "trim"]);
    assert_eq!(cause["confidence"]["level"], "fair");
}
