"""The ways to learn which lines run: `sys.monitoring`, coverage.py, and `sys.settrace`."""

from __future__ import annotations

import importlib
import os
import sys
import threading
from collections.abc import Callable, Iterable
from types import CodeType, FrameType
from typing import Any, Union

from crosstab_sources import Sources

# A line, or a step from one line to another, where a negative number is outside the function.
Place = Union[int, tuple[int, int]]
# By the file's name as Python has it.
Ran = dict[str, set[Place]]
MONITORING: Any = getattr(sys, "monitoring", None)
# The ids that Python sets aside for no kind of tool come first.
TOOL_IDS = (4, 3, 2, 5)
MOST_ENTRIES = 10_000
# What we use of coverage.py's private collector. Its public API goes through SQLite for each test.
COLLECTOR_PARTS = ("covdata", "branch", "flush_data")
# The file name of a line that we run, to see that our own coverage.py reports it.
PROBE = os.path.join(os.path.dirname(__file__), "crosstab_probe.py")


def merge(total: Ran, more: Ran) -> None:
    for filename, places in more.items():
        total.setdefault(filename, set()).update(places)


class Meter:
    """Measures all the threads of this process."""

    # If set, it hears of each place as that first runs. coverage.py cannot do this.
    on_first_hit: Callable[[str, Place], None] | None = None
    # If set, it is called as measured code is entered. coverage.py cannot do this either.
    on_entry: Callable[[], None] | None = None

    def take(self) -> Ran:
        """Return what has run since the last call."""
        raise NotImplementedError

    def report_to(
        self, on_first_hit: Callable[[str, Place], None], on_entry: Callable[[], None]
    ) -> None:
        self.on_first_hit, self.on_entry = on_first_hit, on_entry


class Monitor(Meter):
    """For Python 3.12 and later. A line reports once, and then costs nothing until it is taken."""

    def __init__(self, sources: Sources, tool: int) -> None:
        self.sources, self.tool = sources, tool
        self.hits: list[tuple[CodeType, int]] = []
        self.entries: dict[int, int] = {}
        MONITORING.use_tool_id(tool, "crosstab")
        MONITORING.register_callback(tool, MONITORING.events.PY_START, self.on_start)
        MONITORING.register_callback(tool, MONITORING.events.PY_RESUME, self.on_start)
        MONITORING.register_callback(tool, MONITORING.events.LINE, self.on_line)
        MONITORING.set_events(tool, MONITORING.events.PY_START | MONITORING.events.PY_RESUME)

    @staticmethod
    def free_tool() -> int | None:
        free = (tool for tool in TOOL_IDS if MONITORING and MONITORING.get_tool(tool) is None)
        return next(free, None)

    def report_to(
        self, on_first_hit: Callable[[str, Place], None], on_entry: Callable[[], None]
    ) -> None:
        super().report_to(on_first_hit, on_entry)
        self.entries.clear()
        # A fork must hear again of the functions that its parent has entered.
        MONITORING.restart_events()

    def on_start(self, code: CodeType, _offset: int) -> object:
        if not self.sources.wants(code.co_filename):
            return MONITORING.DISABLE
        MONITORING.set_local_events(self.tool, code, MONITORING.events.LINE)
        if not self.on_entry:
            return MONITORING.DISABLE
        self.on_entry()
        entries = self.entries[id(code)] = self.entries.get(id(code), 0) + 1
        if entries < MOST_ENTRIES:
            return None
        # A busy function is left to its caller, unless a library's worker calls it.
        caller = sys._getframe(1).f_back
        return (
            MONITORING.DISABLE if caller and self.sources.wants(caller.f_code.co_filename) else None
        )

    def on_line(self, code: CodeType, line: int) -> object:
        self.hits.append((code, line))
        if self.on_first_hit:
            self.on_first_hit(code.co_filename, line)
        return MONITORING.DISABLE

    def take(self) -> Ran:
        hits = self.hits[:]
        del self.hits[: len(hits)]
        ran: Ran = {}
        # Code objects of different files can compare equal, so they are told apart by identity.
        for code in {id(code): code for code, _ in hits}.values():
            # `restart_events` would have Python instrument all of pytest again for every test.
            MONITORING.set_local_events(self.tool, code, 0)
            MONITORING.set_local_events(self.tool, code, MONITORING.events.LINE)
            ran[code.co_filename] = set()
        for code, line in hits:
            ran[code.co_filename].add(line)
        return ran


class Database(Meter):
    """Takes the place of coverage.py's database, into which its collector pours what has run."""

    def __init__(self, collector: Any) -> None:
        self.ran: Ran = {}
        self.flush = collector.flush_data
        collector.covdata = self
        # A signal's handler takes lines too, and would wait for ever for the code that it stopped.
        collector.data_lock = None

    def add_lines(self, files: dict[str, Iterable[Place]]) -> None:
        for filename, places in files.items():
            self.ran.setdefault(filename, set()).update(places)

    add_arcs = add_lines

    def add_file_tracers(self, _tracers: dict[str, str]) -> None:
        """Ignore the names of coverage.py's plugins."""

    def take(self) -> Ran:
        self.flush()
        ran, self.ran = self.ran, {}
        return ran


class TheirCoverage(Database):
    """Shares the user's own coverage.py, since a process can have only one tracer.

    Their database gets all that ran whenever they ask for it, so their report is as without us.
    """

    def __init__(self, collector: Any) -> None:
        self.database, self.has_arcs = collector.covdata, collector.branch
        self.held: Ran = {}
        self.tracers: dict[str, str] = {}
        lock = getattr(collector, "data_lock", None)
        super().__init__(collector)
        collector.data_lock = lock
        collector.flush_data = self.hand_over

    @staticmethod
    def _current() -> Any:
        tool: Any = getattr(sys.modules.get("coverage"), "Coverage", None)
        return tool.current() if hasattr(tool, "current") else None

    @classmethod
    def is_started(cls) -> bool:
        return cls._current() is not None

    @classmethod
    def running(cls) -> Any:
        """Return the collector of a coverage.py that has this thread's trace function, or None."""
        collector = getattr(cls._current(), "_collector", None) if sys.gettrace() else None
        return collector if all(hasattr(collector, part) for part in COLLECTOR_PARTS) else None

    @classmethod
    def cannot_be_shared(cls) -> bool:
        """Tell whether a coverage.py has the trace function, and lacks the parts that we use."""
        tracer = getattr(sys.gettrace(), "__self__", sys.gettrace())
        return type(tracer).__module__.partition(".")[0] == "coverage" and not cls.running()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.database, name)

    def add_lines(self, files: dict[str, Iterable[Place]]) -> None:
        for filename, places in files.items():
            self.held.setdefault(filename, set()).update(places)
        super().add_lines(files)

    add_arcs = add_lines

    def add_file_tracers(self, tracers: dict[str, str]) -> None:
        self.tracers.update(tracers)

    def hand_over(self) -> bool:
        self.flush()
        held, self.held = self.held, {}
        if held:
            (self.database.add_arcs if self.has_arcs else self.database.add_lines)(held)
            self.database.add_file_tracers(self.tracers)
        return bool(held)


class OurCoverage(Database):
    """A coverage.py of our own, for its tracer, which is written in C.

    With a version whose private parts differ, it raises an exception and leaves nothing running.
    """

    def __init__(self, sources: Sources, *, branch: bool, concurrency: list[str]) -> None:
        self.sources = sources
        # The default core of Python 3.14 credits a line only to the first test that runs it.
        theirs, os.environ["COVERAGE_CORE"] = os.environ.get("COVERAGE_CORE"), "ctrace"
        try:
            self.coverage = importlib.import_module("coverage").Coverage(
                data_file=None,
                config_file=False,
                branch=branch,
                concurrency=[kind for kind in concurrency if kind != "multiprocessing"] or None,
            )
            quiet = ["no-ctracer", "trace-changed"]
            self.coverage.set_option("run:disable_warnings", quiet)
            self.their_choice = self.coverage._should_trace
            self.coverage._should_trace = self.choose
            self.start()
        finally:
            del os.environ["COVERAGE_CORE"]
            os.environ.update({"COVERAGE_CORE": theirs} if theirs else {})

    def start(self) -> None:
        try:
            self.coverage.start()
            super().__init__(self.coverage._collector)
            exec(compile("line = 1", PROBE, "exec"), {})
            ran = [name for name, places in self.take().items() if places]
            if not any(name.endswith(os.path.basename(PROBE)) for name in ran):
                raise RuntimeError("it did not report a line that ran")
        except Exception:
            self.coverage.stop()
            raise

    def choose(self, filename: str, _frame: object) -> object:
        """Decide in coverage.py's place, which would read the disk inside a test."""
        # It refuses this name at once, and we fill in the form that it returns.
        decision = self.their_choice("<no file>", None)
        decision.trace = filename == PROBE or self.sources.wants(filename)
        decision.source_filename = decision.canonical_filename = filename
        return decision


class Tracer(Meter):
    """Works in any Python with nothing installed, but slowly."""

    def __init__(self, sources: Sources, *, branch: bool) -> None:
        self.sources, self.branch = sources, branch
        self.ran: Ran = {}
        threading.settrace(self.on_call)
        sys.settrace(self.on_call)
        frame: FrameType | None = sys._getframe()
        while frame:
            frame.f_trace = self.on_call(frame, "call", None)
            frame = frame.f_back

    def on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        filename, last = frame.f_code.co_filename, -1
        if not self.sources.wants(filename):
            return None
        if self.on_entry:
            self.on_entry()

        def on_event(frame: FrameType, event: str, _argument: object) -> Any:
            nonlocal last
            if event == "line" or (event == "return" and self.branch):
                line = frame.f_lineno if event == "line" else -1
                place: Place = (last, line) if self.branch else line
                last = line
                if place not in self.ran.get(filename, ()):
                    self.ran.setdefault(filename, set()).add(place)
                    if self.on_first_hit:
                        self.on_first_hit(filename, place)
            return on_event

        return on_event

    def take(self) -> Ran:
        ran, self.ran = self.ran, {}
        return ran


def without_coverage_py(sources: Sources, *, branch: bool) -> Meter:
    """Start the fastest meter that can report each place as it runs."""
    tool = None if branch else Monitor.free_tool()
    return Tracer(sources, branch=branch) if tool is None else Monitor(sources, tool)
