"""Work that is done once counts for each test that uses it, and for no other."""

from __future__ import annotations

import pytest
from harness import METERS, PYTEST, UNITTEST, Run

CLASSES = {
    "test_first_of_a_class": {"load", "extend"},
    "test_second_of_a_class": {"load", "extend"},
    "test_of_another_class": {"load"},
}
LINES = {
    **CLASSES,
    "test_table": {"table"},
    "test_key_a": {"a", "table"},
    "test_key_b": {"b"},
    "test_recursive": {"bottom"},
    "test_property": {"small"},
    "test_method": {"label"},
    "test_after_a_busy_test": {"square"},
    "test_no_cache": set(),
    "test_overrides": {"load", "extend"},
    "test_asks": {"load"},
    "test_uses_one_that_asks": {"load", "extend"},
    "test_uses_none": set(),
    "test_after_the_tracer_was_taken": {"dear", "load"},
}


@pytest.fixture(scope="module", params=METERS)
def run(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Run:
    return Run(tmp_path_factory.mktemp("shared"), "python-shared", METERS[request.param] + PYTEST)


def test_no_test_is_disturbed(run: Run) -> None:
    assert run.failed() == set()


@pytest.mark.parametrize("test", LINES)
def test_a_test_has_the_lines_of_what_it_uses(run: Run, test: str) -> None:
    assert run.ran(test) == LINES[test]


def test_a_case_has_the_lines_of_its_own_entry(run: Run) -> None:
    assert run.cases("test_rounds") == ["round 1: kind='a' x1 a table", "round 2: kind='b' x1 b"]


@pytest.mark.parametrize("worker", ["fork", "spawn", "threads", "server", "forkserver"])
def test_a_worker_serves_each_test_in_turn(run: Run, worker: str) -> None:
    tests = ["test_cheap", "test_dear", "test_cheap_again"]
    assert [run.ran(f"{test}[{worker}]") for test in tests] == [{"cheap"}, {"dear"}, {"cheap"}]


def test_unittest_shares_its_set_ups(tmp_path_factory: pytest.TempPathFactory) -> None:
    run = Run(tmp_path_factory.mktemp("shared"), "python-shared", UNITTEST)
    assert {test: run.ran(test) for test in CLASSES} == CLASSES
