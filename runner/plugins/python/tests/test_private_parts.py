"""A tool whose private parts have changed gives a refusal or a slower meter, and no crash."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pytest
from harness import run_with_plugin

TEST = """import unittest

class Case(unittest.TestCase):
    def test_it(self):
        pass
"""
UNITTEST = "import unittest; unittest.main('test_it')"
PYTEST = "import pytest; raise SystemExit(pytest.main(['-p', 'no:cov', 'test_it.py']))"
COLLECTOR = "import coverage; from coverage.collector import Collector; "


def run(folder: Path, program: str) -> tuple[int, dict[str, Any]]:
    """Run a program with the plug-in, and return its status and the last event of each kind."""
    # Branches need a trace function in every version of Python.
    files = {".coveragerc": "[run]\nbranch = on\n", "test_it.py": TEST}
    status, events = run_with_plugin(folder, files, program)
    return status, {event["event"]: event for event in events}


@pytest.mark.parametrize("program", [UNITTEST, PYTEST])
def test_known_versions_give_no_warning(tmp_path: Path, program: str) -> None:
    status, events = run(tmp_path, program)
    assert (status, events.keys() & {"warning", "error"}) == (0, set())
    assert 5 in events["end"]["coverage"]["test_it.py"]["lines"]


@pytest.mark.parametrize(
    "change", ["del Collector.flush_data", "Collector.flush_data = lambda self: False"]
)
def test_an_unknown_coverage_py_gives_way_to_the_slow_tracer(tmp_path: Path, change: str) -> None:
    status, events = run(tmp_path, f"{COLLECTOR}{change}; {UNITTEST}")
    assert status == 0
    assert "cannot use this coverage.py" in events["warning"]["message"]
    assert 5 in events["end"]["coverage"]["test_it.py"]["lines"]


@pytest.mark.parametrize(
    ("tool", "program"),
    [
        (
            "coverage.py",
            f"{COLLECTOR}coverage.Coverage().start(); del Collector.flush_data; {UNITTEST}",
        ),
        ("Python", f"import unittest; del unittest.TestSuite._handleClassSetUp; {UNITTEST}"),
        (
            "pytest",
            f"import pytest; del pytest.FixtureDef.cache_key; {PYTEST}",
        ),
    ],
)
def test_a_missing_part_is_refused_before_any_test(tmp_path: Path, tool: str, program: str) -> None:
    status, events = run(tmp_path, program)
    assert (status, "start" in events) == (2, False)
    assert f"does not work with this version of {tool}." in events["error"]["message"]
