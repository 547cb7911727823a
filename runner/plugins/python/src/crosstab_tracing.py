"""Traces each test of a rerun, for the values in some functions and the order of its lines.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import os
import sys
import threading
from time import process_time
from types import CodeType, FrameType
from typing import Any

import crosstab_formatting
from crosstab_journal import Orders
from crosstab_order import Order
from crosstab_settings import Settings
from crosstab_sources import Sources, lines_of
from crosstab_statements import by_line
from crosstab_values import Function, Trace, Values

# A failing test gets so many times the time of a passing one.
FAILING = 3
# Even counting calls has a cost. It stops after this many times the time for all recording.
COUNTING = 0.8
# The clock is read once in so many calls.
CALLS = 2000


def _both(order: Order, trace: Trace) -> Trace:
    def both(frame: FrameType, event: str, argument: Any) -> Any:
        order.on_event(frame, event, argument)
        trace(frame, event, argument)
        return both if order.is_whole() else trace

    return both


class Tracing:
    """Traces one test at a time, from its set-up to its teardown."""

    def __init__(self, orders: Orders, settings: Settings, *, with_order: bool) -> None:
        self.orders, self.with_order = orders, with_order
        self.limits: dict[str, Any] = orders.inspection or {}
        self.sources = Sources(settings.choice(orders.root))
        self.targets: list[dict[str, Any]] = self.limits["targets"]
        self.statements = [by_line(orders.root, target) for target in self.targets]
        self.seconds_left: float = self.limits["seconds"]
        self.weights = {
            it: FAILING if it in self.limits["failing"] else 1 for it in orders.only or ()
        }
        self.order: Order | None = None
        self.values = Values(self.limits, self.sources, "", 0)
        self.is_formatting = self.is_paused = self.is_cut_short = False
        self.on_call: Trace | None = None

    def on_formatting(self, begins: bool) -> None:
        self.is_formatting = begins
        if self.is_paused and not begins:
            self.resume()

    def pause(self) -> None:
        """Let a long message be formatted at full speed, if no event can be missed meanwhile."""
        depth = self.order.depth if self.order else 0
        is_in_call = depth > 0 or any(function.open for function in self.values.functions)
        if not is_in_call and threading.active_count() == 1:
            self.is_paused = True
            sys.settrace(None)

    def resume(self) -> None:
        self.is_paused = False
        sys.settrace(sys.gettrace() or self.on_call)

    def function_of(self, code: CodeType) -> Function | None:
        """Return the target that this is the code of. Its first line may be a decorator's."""
        for function in self.values.functions:
            target = function.target
            is_named = code.co_name == target["function"].rpartition(".")[2]
            if not is_named or code.co_firstlineno > target["first"]:
                continue
            lines = [line or 0 for line in lines_of(code)]
            is_there = target["first"] <= max(lines, default=0) <= target["last"]
            if is_there and self.sources.is_named(code.co_filename, target["file"]):
                function.meet(code)
                return function
        return None

    def begin(self, name: str, test_file: str) -> None:
        # Few tests use up their share, so each may take twice that.
        share = 2 * self.weights.get(name, 1) / max(sum(self.weights.values()), 1)
        self.weights.pop(name, None)
        values = Values(self.limits, self.sources, test_file, self.seconds_left * min(share, 1) / 2)
        values.functions = [Function(*it, values) for it in zip(self.targets, self.statements)]
        is_ordered = self.with_order and name in self.limits["failing"]
        order = Order(self.sources, test_file) if is_ordered else None
        if order:
            values.keeps_lines = order.is_whole
        self.values, self.order, self.is_cut_short = values, order, False
        crosstab_formatting.listeners[:] = [self.on_formatting]
        known: dict[int, tuple[Function | None, bool, bool, CodeType]] = {}
        allowed = COUNTING * self.limits["seconds"] if self.targets else 0
        deadline, calls = process_time() + allowed, 0
        main = threading.get_ident()

        def on_call(frame: FrameType, _event: str, _argument: object) -> Any:
            nonlocal calls, order, deadline
            code = frame.f_code
            try:
                function, is_test_code, is_followed, _ = known[id(code)]
            except KeyError:
                is_ours = order is not None and order.follows(code.co_filename)
                found = (self.function_of(code), code.co_filename == test_file, is_ours, code)
                function, is_test_code, is_followed, _ = known[id(code)] = found
            calls += 1
            if calls == CALLS:
                # The order has a limit of its own, and its time is not counted.
                deadline = process_time() + allowed if order else deadline
                calls, order = 0, order if order and order.is_whole() else None
                if values is not self.values or (not order and process_time() > deadline):
                    self.is_cut_short |= values is self.values
                    sys.settrace(None)
                elif self.is_formatting:
                    self.pause()
            if self.is_formatting:
                return None
            if is_test_code and frame.f_back is not values.caller:
                values.on_test_code(frame)
            trace = function.on_call(frame) if function else None
            if order and is_followed and threading.get_ident() == main:
                order.depth += 1
                return _both(order, trace) if trace else order.on_event
            return trace

        self.on_call = on_call
        if self.targets:
            threading.settrace(on_call)
        sys.settrace(on_call)

    def stop(self) -> None:
        if self.is_paused:
            self.resume()
        # The test may have set a tracer of its own, and an overflow of the stack removes ours.
        self.is_cut_short |= self.on_call is not None and sys.gettrace() is not self.on_call
        self.on_call = None
        sys.settrace(None)
        threading.settrace(None)  # type: ignore[arg-type, unused-ignore]

    def report(self, name: str) -> None:
        self.stop()
        journal, values = self.orders.journal, self.values
        if self.order and self.order.is_whole():
            journal.note("order", name=name, files=self.order.files())
        called = [function for function in values.functions if function.count]
        recordings = [function.recording(is_cut_short=self.is_cut_short) for function in called]
        for recording in recordings:
            for call in recording["calls"]:
                call["stack"] = [[self.name(file), *rest] for file, *rest in call["stack"]]
        journal.note("values", name=name, recordings=recordings)
        self.seconds_left = max(self.seconds_left - values.spent, self.limits["seconds"] / 10)
        self.values = Values(self.limits, self.sources, "", 0)

    def name(self, filename: str) -> str:
        inside = self.sources.name(filename) or os.path.relpath(filename, self.orders.root)
        return inside.replace(os.sep, "/")
