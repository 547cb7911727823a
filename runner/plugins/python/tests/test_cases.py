"""Each round of a loop in test code is a case, with every meter."""

from __future__ import annotations

import pytest
from harness import METERS, PYTEST, UNITTEST, Run

TABLE = [
    "round 1: unit='g', want=2 x2 g",
    "round 2: unit='t', want=2000000 x1 t",
    "round 4: unit='kg', want=2000 FAILED kg",
]
PYTEST_CASES = {
    "test_table_fails": [
        "round 1: unit='g', want=2 x2 g table",
        "round 2: unit='t', want=2000000 x1 t table",
        "round 4: unit='kg', want=2000 FAILED kg table",
    ],
    "test_table": TABLE[:2],
    "test_decorated_fails": TABLE,
    "test_files_fails": [
        "round 1: path=PosixPath('g') x1 g",
        "round 2: path=PosixPath('kg') FAILED kg",
    ],
    "test_nested_fails": [
        "round 1.1: amount=0, unit='g' x1 g",
        "round 1.2: amount=0, unit='t' x1 t",
        "round 2.1: amount=2, unit='g' x1 g table",
        "round 2.2: amount=2, unit='kg' FAILED kg table",
    ],
    "test_helper_fails": [
        "round 1: case=('g', 2) x2 g",
        "round 2: case=('t', 2000000) x1 t",
        "round 4: case=('kg', 2000) FAILED kg",
    ],
    "test_raises_fails": ["round 1: unit='oz' x2 unknown", "round 3: unit='g' FAILED g"],
    "test_raises_around": ["round 1: unit='g' x1 g", "round 2: unit='oz' x1 unknown"],
    "test_no_assertion_fails": ["round 1: unit='g' x1 g", "round 2: unit='oz' FAILED unknown"],
    "test_generator_fails": [
        "round 2: got=2000000, want=2000000 x1 g t",
        "round 3: got=2, want=2 x1 g",
        "round 4: got=1002, want=2000 FAILED g kg",
    ],
    "test_running_sum_fails": [
        "round 1: unit='kg', most=9000 x1 kg",
        "round 2: unit='g', most=1001 FAILED g kg",
    ],
    "test_shared_object_fails": [
        "round 1: item=1, below=1 x1 push",
        "round 2: item=2, below=1 x1 push spoils",
        "round 3: item=3, below=2 FAILED push spoils",
    ],
    "test_shared_list_fails": [
        "round 1: unit='kg', most=9000 x1 kg",
        "round 2: unit='g', most=1001 FAILED g kg",
    ],
    "test_unchanged_list_fails": TABLE,
    "test_only_looks_fails": ["round 2: key='b', value=2 FAILED table"],
    "test_many_fails": [
        "round 1: number=0 x616 halve",
        "round 252 and later x50 halve shortcut",
        "round 701: number=700 FAILED halve rare",
    ],
    "test_while_fails": ["round 1 x2 g", "round 2 x1 t", "round 4 FAILED g kg t"],
}
UNSPLIT = {
    "test_sum_fails": {"g", "kg", "t"},
    "test_after_the_loop_fails": {"g", "t", "table"},
    "test_fixture": {"g", "t", "table"},
}
UNITS = [
    "round 1: unit='g', want=2 x1 g table",
    "round 2: unit='kg', want=2000 FAILED kg table",
    "round 3: unit='t', want=2000000 x1 t table",
    "round 4: unit='oz', want=57 FAILED table unknown",
]


@pytest.fixture(scope="module", params=METERS)
def run(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Run:
    return Run(tmp_path_factory.mktemp("loops"), "python-loops", METERS[request.param] + PYTEST)


@pytest.mark.parametrize("test", PYTEST_CASES)
def test_rounds_are_cases(run: Run, test: str) -> None:
    assert run.cases(test) == PYTEST_CASES[test]


@pytest.mark.parametrize("test", UNSPLIT)
def test_a_loop_that_is_not_checked_by_rounds_keeps_its_lines(run: Run, test: str) -> None:
    assert (run.cases(test), run.ran(test)) == ([], UNSPLIT[test])


def test_concurrent_loops_lose_no_line(run: Run) -> None:
    test = "test_tasks_and_threads"
    assert run.ran(test).union(*map(str.split, run.cases(test))) >= {"g", "t", "kg"}


def test_verdicts_and_messages_stay(run: Run) -> None:
    assert run.failed() == {test for test in run.ends if test.endswith("fails")}
    assert run.ends["test_table_fails"]["message"].startswith("assert 1002 == 2000\n")


def test_pytest_splits_the_tests_of_unittest(run: Run) -> None:
    assert run.cases("test_inherited_fails") == UNITS[:2]
    # Before version 9, pytest stops at the first subtest that fails.
    has_subtests = int(pytest.__version__.split(".")[0]) >= 9
    assert run.cases("test_subtests_fails") == (UNITS if has_subtests else UNITS[:2])


@pytest.mark.parametrize("meter", METERS)
def test_unittest(tmp_path_factory: pytest.TempPathFactory, meter: str) -> None:
    run = Run(tmp_path_factory.mktemp("loops"), "python-loops", METERS[meter] + UNITTEST)
    assert run.cases("test_inherited_fails") == UNITS[:2]
    assert run.cases("test_subtests_fails") == UNITS
    assert run.cases("test_subtest_in_a_helper_fails") == UNITS[:3]
    test = "test_subtest_and_more_fails"
    assert (run.cases(test), run.ran(test)) == ([], {"g", "kg", "t", "table"})
