//! `crosstab run -- python -m unittest`, and Django's `manage.py test`.

use std::collections::BTreeSet;

use crate::support::project::Project;

/// The tests in unittest's list of failures, as Python 3.11 and later print it.
fn failing(printed: &str) -> BTreeSet<String> {
    let name = |line: &str| {
        let (kind, rest) = line.split_once(": ")?;
        ["FAIL", "ERROR", "UNEXPECTED SUCCESS"].iter().find(|known| **known == kind)?;
        let id = rest.split_once('(')?.1.split_once(')')?.0;
        Some(if rest.starts_with("test") { id.to_owned() } else { rest.to_owned() })
    };
    printed.lines().filter_map(name).collect()
}

const AWKWARD: &str = r#"import unittest, lib
def setUpModule(): lib.module()
class Plain(unittest.TestCase):
    @classmethod
    def setUpClass(cls): lib.shared()
    def test_fails(self): self.assertEqual(lib.wrong(), 2)
    def test_passes(self): pass
    def test_parts(self):
        for n in (1, 2):
            with self.subTest(n=n): self.assertEqual(n, 2)
    @unittest.skip("later")
    def test_skipped(self): pass
    @unittest.expectedFailure
    def test_expected(self): self.fail()
    @unittest.expectedFailure
    def test_unexpected(self): pass
    def test_runs_a_suite(self):
        inner = unittest.TestSuite([unittest.FunctionTestCase(self.fail)])
        self.assertFalse(inner.run(unittest.TestResult()).wasSuccessful())
class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls): lib.unready()
    def test_never(self): pass
"#;

#[test]
fn agrees_with_the_bare_command_on_fixtures_subtests_and_expected_failures() {
    let project = Project::empty();
    project.write("test_lib.py", AWKWARD);
    project.write(
        "lib.py",
        "def module():\n    return 1  # module\ndef shared():\n    return 1  # shared\n\
         def wrong():\n    return 1  # wrong\ndef unready():\n    raise OSError  # unready\n",
    );
    let ran = project.agrees_with_bare("python -m unittest", failing);
    assert_eq!(ran.totals(), (4, 2));
    for (mark, expected) in [("wrong", (1, 0)), ("shared", (3, 2)), ("unready", (1, 0))] {
        assert_eq!(ran.ran("lib.py", mark), expected, "{mark}");
    }
    project.agrees_with_bare("python -m unittest -k passes", failing).exits(0);
    project.run("--retries 1 -- python -m unittest -k Unready").exits(1);
}

#[test]
fn a_crash_keeps_its_lines_and_stops_no_other_test() {
    let project = Project::hazards("python");
    project.write(
        "test_case.py",
        "import unittest, hazards\nclass T(unittest.TestCase):\n    \
         def test_a(self): hazards.leave()\n    def test_b(self): hazards.fine()\n",
    );
    let ran = project.run("-- python -m unittest test_case");
    assert_eq!((ran.ran("hazards.py", "leave"), ran.ran("hazards.py", "fine")), ((1, 0), (0, 1)));
}

#[test]
fn what_only_words_a_failure_is_not_credited() {
    let project = Project::hazards("python-wording");
    let ran = project.run("-- python -m unittest --locals test_methods");
    for (mark, expected) in [("worded", (0, 1)), ("explained", (0, 0)), ("closed", (8, 1))] {
        assert_eq!(ran.ran("money.py", mark), expected, "{mark}");
    }
}

#[test]
fn django_is_detected_and_its_parallel_workers_are_measured() {
    let project = Project::hazards("django");
    let parallel = project.agrees_with_bare("python manage.py test --parallel 2", failing);
    for ran in [project.run("").says("Running `python3 manage.py test`"), &parallel] {
        let counts = ["wrong", "stocked"].map(|mark| ran.ran("shop/models.py", mark));
        assert_eq!((ran.totals(), counts), ((1, 2), [(1, 0), (1, 1)]));
    }
}

#[test]
fn a_module_that_cannot_be_imported_is_shown_with_the_cause_and_no_frame_of_ours() {
    // Only a long source goes through our cache of bytecode.
    let lib = format!("{}def broken(:\n", "x = 1\n".repeat(400));
    let project = Project::of(&[("lib.py", &lib), ("test_lib.py", "import lib\n")]);
    let project = project.with("PYTHONDONTWRITEBYTECODE", "1");
    let ran = project.crosstab("why -- python -m unittest");
    ran.exits(1).prints("Failed to import test module: test_lib: SyntaxError: invalid syntax");
    ran.says("    import lib\n  File \"").says("lib.py\", line 401");
    assert!(!ran.stderr.contains("importlib") && !ran.stderr.contains("crosstab_bytecode"));
}
