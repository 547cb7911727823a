"""Records a test's calls of a few functions, within the time that the orders allow.

A function's calls are followed in detail at first. When its share of the time is spent, only their
lines are noted, and later only their number. A new line, in the test or in the function, brings
the detail back for a moment, since that is where the call that matters is likely to be.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from opcode import opmap
from time import process_time
from types import CodeType, FrameType
from typing import Any

from crosstab_call import GENERATORS, Call, parameters
from crosstab_describe import Describer
from crosstab_sources import Sources
from crosstab_statements import Statement

Trace = Callable[[FrameType, str, Any], Any]
# Of the time for a test, what one function may spend on detail, and on detail and lines together.
DETAIL, LINES = 0.3, 0.5
# What a new line adds to the time for detail, in seconds.
MOMENT = 0.002
DEEPEST_STACK = 30


class Function:
    """The calls of one target in one test."""

    def __init__(self, target: dict[str, Any], statements: dict[int, Statement], test: Values):
        self.target, self.statements, self.test = target, statements, test
        self.most: int = test.limits["calls"]
        self.describe = Describer(test.limits, ())
        self.count = 0
        self.spent, self.detail_until = 0.0, DETAIL * test.seconds
        self.lines_until = LINES * test.seconds
        self.is_followed = True
        self.lines: set[int] = set()
        self.paths: set[frozenset[int]] = set()
        self.kept: dict[int, Call] = {}
        self.novel = 0
        self.last: deque[Call] = deque(maxlen=self.most)
        self.open: dict[int, tuple[Call, Trace]] = {}
        # Whether it sets a parameter, so that its frame loses the arguments.
        self.rebinds = False
        # Of the last call that was only counted: its number, its frame and any arguments so lost.
        self.counted: tuple[int, FrameType, dict[str, Any] | None] | None = None
        # The instructions at which calls have ended.
        self.exits: set[int] = set()
        # The instruction at which a generator's first run starts.
        self.is_generator, self.start = False, -1

    def meet(self, code: CodeType) -> None:
        self.describe = Describer(self.test.limits, code.co_names)
        written = {name for statement in self.statements.values() for name in statement.writes}
        self.rebinds = not written.isdisjoint(parameters(code))
        self.is_generator = bool(code.co_flags & GENERATORS)
        resume = opmap.get("RESUME")
        self.start = 2 * code.co_code[::2].index(resume) if resume else -1

    def refresh(self) -> None:
        """Allow a moment more of detail."""
        if self.test.has_time():
            self.detail_until = max(self.detail_until, self.spent + MOMENT)
            self.lines_until = max(self.lines_until, self.detail_until)
            self.is_followed = True

    def on_call(self, frame: FrameType) -> Trace | None:
        # A generator's frame comes again each time that it resumes.
        if self.is_generator and frame.f_lasti > self.start:
            return self.open[id(frame)][1] if id(frame) in self.open else None
        self.count += 1
        caller = self.test.caller
        if caller and caller.f_lasti not in self.test.sites:
            self.test.on_new_site(caller)
        if self.counted and self.counted[1].f_lasti not in self.exits:
            self.keep_counted()
        if not self.is_followed:
            self.counted = (self.count, frame, frame.f_locals.copy() if self.rebinds else None)
            return None
        began, self.counted = process_time(), None
        call = Call(
            frame.f_code, frame.f_locals, self.count, self.describe, self.test.limits["steps"]
        )
        call.stack = self.test.stack(frame)
        if self.spent < self.detail_until:
            call.begin_in_detail(frame, self.statements)
        if self.count <= self.most:
            self.kept[call.number] = call
        trace = self.tracer(call)
        self.open[id(frame)] = (call, trace)
        self.spend(began)
        return trace

    def spend(self, since: float) -> None:
        seconds = process_time() - since
        self.spent += seconds
        self.test.spent += seconds
        self.is_followed = self.spent < self.lines_until and self.test.has_time()

    def tracer(self, call: Call) -> Trace:
        def trace(frame: FrameType, event: str, argument: Any) -> Any:
            if call.has_gap and event == "line":
                frame.f_trace_lines = self.test.keeps_lines()
                return trace
            began = process_time()
            if event == "line":
                self.on_line(call, frame)
            elif event == "exception":
                call.on_exception(frame, argument[1])
                call.add_atoms(frame)
            elif call.on_return(frame, argument, self.statements.get(frame.f_lineno)):
                self.open.pop(id(frame), None)
                self.exits.add(frame.f_lasti)
                self.keep(call)
            self.spend(began)
            return trace

        return trace

    def on_line(self, call: Call, frame: FrameType) -> None:
        statement = self.statements.get(frame.f_lineno)
        if statement is None:
            return
        if statement.line not in self.lines:
            self.lines.add(statement.line)
            self.refresh()
        elif not self.is_followed and call.steps > 2 * call.most:
            call.skip_ahead()
            return
        call.on_line(frame, statement, in_detail=self.spent < self.detail_until)

    def keep(self, call: Call) -> None:
        path = frozenset(call.lines)
        if path not in self.paths and call.number not in self.kept and self.novel < self.most:
            self.novel += 1
            self.kept[call.number] = call
        self.paths.add(path)
        self.last.append(call)

    def keep_counted(self) -> None:
        """Keep the call that was counted last. Its frame still tells where it ended, and how."""
        if self.counted:
            number, frame, given = self.counted
            self.exits.add(frame.f_lasti)
            call = Call(
                frame.f_code,
                given or frame.f_locals,
                number,
                self.describe,
                self.test.limits["steps"],
            )
            call.stack = self.test.place
            call.end_unseen(frame, self.statements.get(frame.f_lineno))
            self.kept[number] = call

    def recording(self, *, is_cut_short: bool) -> dict[str, Any]:
        self.keep_counted()
        unfinished = [call for call, _ in self.open.values()][-self.most :]
        calls = {it.number: it for it in [*self.kept.values(), *self.last, *unfinished]}
        records = [calls[number].record() for number in sorted(calls)]
        return {
            **{key: self.target[key] for key in ("file", "function", "first")},
            "count": self.count,
            "cut_short": is_cut_short,
            "calls": records,
        }


class Values:
    """The calls of all the targets in one test, which has so many `seconds` for them."""

    def __init__(self, limits: dict[str, Any], sources: Sources, test_file: str, seconds: float):
        self.limits, self.sources, self.test_file = limits, sources, test_file
        self.seconds, self.spent = seconds, 0.0
        self.functions: list[Function] = []
        # Whether something else needs every line's event.
        self.keeps_lines: Callable[[], bool] = lambda: False
        # The frame of the test or fixture that runs, and the instructions from which it has called.
        self.caller: FrameType | None = None
        self.sites: set[int] = set()
        self.place: list[list[object]] = []

    def has_time(self) -> bool:
        """New lines may take as long again as the test has for all else."""
        return self.spent < 2 * self.seconds

    def on_test_code(self, frame: FrameType) -> None:
        outer = frame.f_back
        while outer and outer is not self.caller:
            outer = outer.f_back
        if outer is None and frame is not self.caller:
            self.caller, self.sites = frame, set()

    def on_new_site(self, caller: FrameType) -> None:
        self.sites.add(caller.f_lasti)
        self.place = [[self.test_file, caller.f_lineno, caller.f_code.co_name]]
        for function in self.functions:
            function.refresh()

    def stack(self, frame: FrameType) -> list[list[object]]:
        frames: list[list[object]] = []
        outer = frame.f_back
        while outer:
            code = outer.f_code
            if outer is self.caller or self.sources.wants(code.co_filename):
                frames.append([code.co_filename, outer.f_lineno or 0, code.co_name])
            outer = None if outer is self.caller else outer.f_back
        return frames[:-2:-1] + frames[:-1][:DEEPEST_STACK][::-1]
