"""Runs `crosstab why` on a real bug. The command is $CROSSTAB, else target/release/crosstab."""

import csv
import os
import shlex
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import realbugs

HERE = Path(__file__).resolve().parent
COMMAND = os.path.abspath(os.environ.get("CROSSTAB", "target/release/crosstab"))
PYTEST = "-m pytest -c /dev/null --rootdir . -p no:cacheprovider -q --tb=short"


def bugs(names: list[str]) -> list[dict[str, str]]:
    """Return the bugs of these names, or all."""
    with open(HERE / "bugs.csv", newline="") as rows:
        return [bug for bug in csv.DictReader(rows) if not names or bug["name"] in names]


def interpreter() -> Path:
    """Return a Python that has what the packages' tests need."""
    home = realbugs.CACHE / "venv"
    if not (home / "ready").exists():
        venv.create(home, with_pip=True, clear=True)
        install = [str(home / "bin/pip"), "install", "-q", "-r", str(HERE / "requirements.txt")]
        subprocess.run(install, check=True)
        (home / "ready").touch()
    return home / "bin/python"


def why(bug: dict[str, str], options: list[str]) -> tuple[str, str]:
    """Return the report, and the faulty lines."""
    with tempfile.TemporaryDirectory() as scratch:
        # The folder's name would give the fault away.
        project = realbugs.build(bug, Path(scratch)).rename(Path(scratch, "project"))
        tests = [str(interpreter()), *PYTEST.split(), *shlex.split(bug["arguments"])]
        done = subprocess.run(
            [COMMAND, "why", *options, "--", *tests],
            cwd=project,
            env=dict(os.environ, PYTHONPATH=f"{project}/src:{project}", PYTHONHASHSEED="0"),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 1:
            sys.exit(f"{bug['name']}: exit status {done.returncode}\n{done.stderr[-2000:]}")
        return done.stdout, Path(scratch, f"{bug['name']}.faults.txt").read_text()
