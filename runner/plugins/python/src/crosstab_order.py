"""Records in what order each test runs its lines, in a rerun of a few that failed.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

from types import FrameType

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

    def follows(self, filename: str) -> bool:
        return filename != self.test_file and self.sources.wants(filename)

    def on_event(self, frame: FrameType, event: str, _argument: object) -> None:
        """Take an event of a frame that it follows. The frame's tracer stays as it is."""
        if event == "line":
            step = self.step = self.step + 1
            place = (frame.f_code.co_filename, frame.f_lineno)
            seen = self.lines.get(place)
            if seen is None:
                self.lines[place] = [step, step, 1, self.depth]
            elif step > MOST_STEPS:
                frame.f_trace = None
            else:
                seen[1] = step
                seen[2] += 1
                if self.depth < seen[3]:
                    seen[3] = self.depth
        elif event == "return":
            self.depth -= 1

    def files(self) -> dict[str, list[list[int]]]:
        files: dict[str, list[list[int]]] = {}
        for (filename, line), (first, last, times, depth) in self.lines.items():
            name = self.sources.name(filename)
            if name and line:
                files.setdefault(name, []).append([line, first, last, times, max(depth, 1)])
        return files
