"""A pytest plugin that writes one Crosstab trace for each test. PYTEST_DONT_REWRITE

Load it with `-p crosstab_trace`. It traces the Python files below the current folder.
CROSSTAB_TRACE_DIR names the folder for the traces, and CROSSTAB_TRACE_LIMIT the most events
that one test may record.
"""

from __future__ import annotations

import builtins
import hashlib
import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from .catalog import Catalog
from .importer import Finder
from .nodes import RECORDER
from .recorder import Recorder, Recording, Tape


class Tracer:
    """Cuts the recording into tests, and writes each one's trace."""

    def __init__(self, folder: Path, limit: int) -> None:
        self.folder = folder
        self.catalog = Catalog()
        self.tape = Tape(limit, on_full=self.save_early)
        self.process = os.getpid()
        self.test: str | None = None
        self.output: str | None = None
        self.earlier = Recording()
        self.fixtures: dict[str, Recording] = {}

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        self.catalog.setup |= self.tape.take().sites()
        self.test, self.earlier = item.nodeid, Recording()
        self.output = None if item.config.getoption("capture", "no") == "no" else ""
        yield
        recording = Recording()
        for name in getattr(item, "fixturenames", ()):
            recording += self.fixtures.get(name, Recording())
        self.save(recording + self.earlier + self.tape.take())
        self.catalog.settle()
        self.test = None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, None]:
        """Keeps a shared fixture's events apart, to credit them to every test that uses it."""
        if fixturedef.scope == "function":
            self.fixtures.pop(fixturedef.argname, None)
            yield
        else:
            self.earlier += self.tape.take()
            yield
            self.fixtures[fixturedef.argname] = self.tape.take()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # Each phase's report repeats the output of the phases before it.
        if self.output is not None:
            self.output = report.capstdout

    def save_early(self, recording: Recording) -> None:
        """Leaves a trace behind for a test that may never end."""
        self.save(self.earlier + recording)

    def save(self, recording: Recording) -> None:
        if self.test is None or os.getpid() != self.process:
            return
        name = hashlib.sha256(self.test.encode("utf-8", "backslashreplace")).hexdigest()[:24]
        text = self.catalog.trace(self.test, recording, self.output)
        (self.folder / f"{name}.trace").write_bytes(text.encode("utf-8", "backslashreplace"))


def _start() -> Tracer:
    folder = Path(os.environ.get("CROSSTAB_TRACE_DIR", "crosstab-traces")).resolve()
    limit = os.environ.get("CROSSTAB_TRACE_LIMIT", "2000000")
    if not limit.isdecimal():
        raise pytest.UsageError(f"CROSSTAB_TRACE_LIMIT is {limit!r}. Give a number of events.")
    folder.mkdir(parents=True, exist_ok=True)
    tracer = Tracer(folder, int(limit))
    setattr(builtins, RECORDER, Recorder(tracer.tape))
    sys.meta_path.insert(0, Finder(Path.cwd(), tracer.catalog))
    return tracer


# Started on import, because conftest files import the project before any hook is called.
_TRACER = _start()


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(_TRACER)
