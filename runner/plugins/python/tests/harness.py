"""Runs a small project under the plug-in, with this Python, and reads its journal."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
PYTEST = "import pytest; raise SystemExit(pytest.main(['-q', '-p', 'no:cov', '--tb=short']))"
UNITTEST = "import unittest; unittest.main(None)"
# What a program starts with, to be measured in each way that this Python has.
METERS = {"default": ""}
if sys.version_info < (3, 12) and find_spec("coverage"):
    METERS["tracer"] = "import sys; sys.modules['coverage'] = None; "
    METERS["shared"] = "import coverage; coverage.Coverage(None, source=['.']).start(); "


def run_with_plugin(
    folder: Path, files: dict[str, str], program: str
) -> tuple[int, list[dict[str, Any]]]:
    """Write the files, run the program among them, and return its status and the events."""
    for name, text in files.items():
        (folder / name).write_text(text)
    journal, plan = folder / "journal", folder / "plan"
    switches = {"coverage": True, "branches": True, "inspection": None, "rerun": False}
    tests: dict[str, Any] = {"only": None, "done": [], "share": [0, 1]}
    plan.write_text(json.dumps({"journal": str(journal), "root": str(folder), **switches, **tests}))
    # The plug-in writes files beside itself.
    plugin = folder / "plugin"
    plugin.mkdir()
    for source in (HERE.parent / "src").glob("*.py"):
        (plugin / source.name).write_bytes(source.read_bytes())
    variables = {**os.environ, "PYTHONPATH": str(plugin), "CROSSTAB_PLAN": str(plan)}
    status = subprocess.call([sys.executable, "-c", program], cwd=folder, env=variables)
    return status, [json.loads(line) for line in journal.read_text().splitlines()]


class Run:
    """A run of a project of tests/runners/projects, whose lines in `lib.py` end in `# mark`."""

    def __init__(self, folder: Path, project: str, program: str) -> None:
        source = HERE.parents[3] / "tests/runners/projects" / project
        files = {path.name: path.read_text() for path in source.glob("*.py")}
        found = (re.search(r"  # (\w+)$", line) for line in files["lib.py"].splitlines())
        self.marks = {number: mark[1] for number, mark in enumerate(found, 1) if mark}
        _, self.events = run_with_plugin(folder, files, program)
        ends = (event for event in self.events if event["event"] == "end")
        self.ends = {re.split("[:.]", end["name"])[-1]: end for end in ends}

    def named(self, coverage: dict[str, Any]) -> set[str]:
        lines = coverage.get("lib.py", {}).get("lines", [])
        return {self.marks[line] for line in lines if line in self.marks}

    def ran(self, test: str) -> set[str]:
        """Return the marks of what a test ran outside its cases, in any process."""
        name = self.ends[test]["name"]
        own = [it for it in self.events if it.get("name") == name and it.get("coverage")]
        return set().union(*(self.named(event["coverage"]) for event in own))

    def cases(self, test: str) -> list[str]:
        """Return each case of a test in a line: its name, its verdict and the marks of its row."""
        lines = []
        for case in self.ends[test]["cases"]:
            marks = " ".join(sorted(self.ran(test) | self.named(case["coverage"])))
            verdict = "FAILED" if case["failed"] else f"x{case['rounds']}"
            lines.append(f"{case['name']} {verdict} {marks}")
        return lines

    def failed(self) -> set[str]:
        return {test for test, end in self.ends.items() if end["status"] != "passed"}
