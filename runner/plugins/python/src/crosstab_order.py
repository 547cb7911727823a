"""Records in what order each test runs its lines, in a rerun of a few that failed.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

from types import FrameType
from typing import Any

from crosstab_sources import Sources

MOST_STEPS = 300_000


class Order:
    """The lines that one test runs, up to its teardown."""

    def __init__(self, sources: Sources, test_file: str) -> None:
        self.sources, self.test_file = sources, test_file
        # For each file and line: its first and last step, how often it ran, and its least depth.
        self.lines: dict[tuple[str, int], list[int]] = {}
        self.step = self.depth = 0

    def is_whole(self) -> bool:
        return self.step <= MOST_STEPS

    def follows(self, frame: FrameType) -> bool:
        """Tell whether `on_event` is to get the events of a frame that has just been entered."""
        filename = frame.f_code.co_filename
        if self.step > MOST_STEPS or filename == self.test_file or not self.sources.wants(filename):
            return False
        self.depth += 1
        return True

    def on_event(self, frame: FrameType, event: str, _argument: object) -> Any:
        if self.step > MOST_STEPS:
            frame.f_trace = None
            return None
        if event == "return":
            self.depth -= 1
        elif event == "line":
            self.step += 1
            place = (frame.f_code.co_filename, frame.f_lineno)
            seen = self.lines.setdefault(place, [self.step, 0, 0, self.depth])
            seen[1:] = self.step, seen[2] + 1, min(seen[3], self.depth)
        return self.on_event

    def files(self) -> dict[str, list[list[int]]]:
        files: dict[str, list[list[int]]] = {}
        for (filename, line), (first, last, times, depth) in self.lines.items():
            name = self.sources.name(filename)
            if name and line:
                files.setdefault(name, []).append([line, first, last, times, max(depth, 1)])
        return files
