"""Records in what order each test runs its lines, in a rerun of a few that failed.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import sys
from collections.abc import Generator
from types import FrameType
from typing import Any

import pytest

import crosstab_formatting
from crosstab_journal import Orders
from crosstab_settings import Settings
from crosstab_sources import Sources

MOST_STEPS = 300_000


class Order:
    """The lines that one test runs, up to its teardown."""

    def __init__(self, sources: Sources, test_file: str) -> None:
        self.sources, self.test_file = sources, test_file
        # For each file and line: its first and last step, how often it ran, and its least depth.
        self.lines: dict[tuple[str, int], list[int]] = {}
        self.step = self.depth = 0
        self.is_formatting = False

    def on_formatting(self, begins: bool) -> None:
        self.is_formatting = begins

    def on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        filename = frame.f_code.co_filename
        if self.is_formatting or filename == self.test_file or not self.sources.wants(filename):
            return None
        self.depth += 1
        return self.on_event

    def on_event(self, frame: FrameType, event: str, _argument: object) -> Any:
        if event == "return":
            self.depth -= 1
        elif event == "line":
            self.step += 1
            place = (frame.f_code.co_filename, frame.f_lineno)
            seen = self.lines.setdefault(place, [self.step, 0, 0, self.depth])
            seen[1:] = self.step, seen[2] + 1, min(seen[3], self.depth)
            if self.step > MOST_STEPS:
                sys.settrace(None)
        return self.on_event

    def files(self) -> dict[str, list[list[int]]]:
        files: dict[str, list[list[int]]] = {}
        for (filename, line), (first, last, times, depth) in self.lines.items():
            name = self.sources.name(filename)
            if name and line:
                files.setdefault(name, []).append([line, first, last, times, max(depth, 1)])
        return files


class Tracing:
    """Traces each test from its set-up to its teardown, and writes its order to the journal."""

    def __init__(self, orders: Orders, settings: Settings) -> None:
        self.orders, self.settings = orders, settings
        self.sources: Sources | None = None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        self.sources = self.sources or Sources(self.settings.choice(self.orders.root))
        order = Order(self.sources, str(item.reportinfo()[0]))
        crosstab_formatting.listeners[:] = [order.on_formatting]
        sys.settrace(order.on_call)
        yield
        sys.settrace(None)
        if order.step <= MOST_STEPS:
            self.orders.journal.note("order", name=item.nodeid, files=order.files())

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self) -> None:
        sys.settrace(None)
