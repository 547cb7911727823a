//! What `why` shows of values that Python's runners cut short, and of a case's input.

use super::why::project;

const LIB: &str = "def same(x):\n    return x\n";

#[test]
fn a_difference_that_pytest_leaves_out_is_shown() {
    let tests = "\
import pytest
from lib import same
def test_passes(): same(1)
def test_deep(): assert same({'b': {'c': list(range(20))}}) == {'b': {'c': [*range(19), 7]}}
def test_keys(): assert same(dict.fromkeys('abcdefgh')) == dict.fromkeys('abcdefgx')
def test_text(): assert same('line\\n' * 99 + 'cat') == 'line\\n' * 99 + 'cow'
def test_caught():
    with pytest.raises(AssertionError): assert list(range(99)) == list(range(98))
    assert same(1) == 2
@pytest.mark.parametrize('items', [[1, 2]])
def test_sum(items): assert same(sum(items)) == 4
";
    let project = project(LIB, tests);
    let failures = project.crosstab("why --format json -- pytest").exits(1).failures();
    let of = |name: &str| &failures[&format!("test_lib.py::test_{name}")];
    assert_eq!(of("deep"), "first difference at ['b']['c'][19]: left 19, right 7");
    assert!(of("keys").contains("left {'h': None}, right {'x': None}"), "{}", of("keys"));
    assert!(of("text").contains("\\ncat', right ...") && of("text").ends_with("\\ncow'"));
    assert_eq!(of("caught"), "assert 1 == 2\nwhere 1 = same(1)");
    assert!(of("sum[items0]").starts_with("assert 3 == 4\nwith items = [1, 2]\n"));
}

#[test]
fn a_subtest_gives_its_arguments() {
    let tests = "\
import unittest
from lib import same
class T(unittest.TestCase):
    def test_each(self):
        for n in (1, 2, 3):
            with self.subTest(n=n): self.assertEqual(same(n), 1)
";
    let project = project(LIB, tests);
    let failures = project.crosstab("why --format json -- python -m unittest").exits(1).failures();
    assert_eq!(failures["test_lib.T.test_each"], "2 != 1\nwith n=2");
}

#[test]
fn in_a_result_file_a_failed_teardown_does_not_hide_the_failure() {
    let tests = "\
import pytest
from lib import same
@pytest.fixture
def link():
    yield
    raise OSError('cannot close the link, which is why this is the longer message')
def test_small(): assert same(1) == 1
def test_big(link): assert same(9) == 8
";
    let project = project(LIB, tests);
    let pytest =
        "pytest --tb=short --cov=. --cov-context=test --cov-report= --junitxml=results.xml";
    assert!(!project.attempt(pytest).0);
    project
        .crosstab("why .coverage results.xml")
        .prints("at test_lib.py:8\n       assert 9 == 8\n");
}

#[test]
fn a_very_long_message_keeps_its_ends_and_pytest_prints_it_whole() {
    let tests = "\
from lib import same
def test_rows(): assert same(1) == 2, '\\n'.join(f'row {n}.' for n in range(20_000))
";
    let project = project(LIB, tests);
    let ran = project.crosstab("why --once --format json -- pytest");
    let failure = ran.exits(1).says("row 10000.").json()["causes"][0]["tests"][0].take();
    assert!(failure["message"].as_str().unwrap().contains("row 0.\nrow 1."), "{failure}");
    assert_eq!(failure["place"], "test_lib.py:2");
}
