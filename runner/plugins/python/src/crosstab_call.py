"""Follows one call of a function, line by line.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import sys
from collections import deque
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR, CO_VARARGS, CO_VARKEYWORDS
from opcode import opmap, opname
from traceback import walk_stack
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from crosstab_describe import ATOMS, MRO, Describer, Value
from crosstab_statements import Statement

YIELD = opmap["YIELD_VALUE"]
RESUME = opmap.get("RESUME")
YIELD_FROM = opmap.get("YIELD_FROM")
RETURNS = (opmap["RETURN_VALUE"], opmap.get("RETURN_CONST"))
CODE = (type, ModuleType, FunctionType, BuiltinFunctionType)
CATCHERS = ("FOR_ITER", "SEND", "END_SEND", "END_FOR", "YIELD_FROM", "YIELD_VALUE", "RESUME")
GENERATORS = CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR
MISSING = object()


def parameters(code: CodeType) -> tuple[str, ...]:
    stars = bool(code.co_flags & CO_VARARGS) + bool(code.co_flags & CO_VARKEYWORDS)
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + stars]


def _is_data(value: object) -> bool:
    return value is not MISSING and not any(a is b for a in MRO(type(value)) for b in CODE)


def _next_codes(frame: FrameType) -> tuple[int, int]:
    """Return the instruction that the frame is at, and the one after it."""
    now, _, following = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 3].ljust(3, b"\0")
    return now, following


def _is_running(frame: FrameType) -> bool:
    for inner in sys._current_frames().values():
        if any(outer is frame for outer, _ in walk_stack(inner)):
            return True
    return False


class Step:
    """One run of one statement. Its values are absent unless it was followed in detail."""

    __slots__ = ("after", "before", "condition", "statement")

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.before: dict[str, Value] | None = None
        self.after: dict[str, Value] = {}
        self.condition: bool | None = None


class Call:
    """One call. With no time for detail, only its lines are noted, which is far quicker."""

    def __init__(
        self, code: CodeType, variables: Any, number: int, describe: Describer, steps: int
    ) -> None:
        self.number, self.describe = number, describe
        self.stack: list[list[object]] = []
        # Held only until they are written, or the call is dropped.
        self.given = {name: variables.get(name) for name in parameters(code)}
        self.arguments: dict[str, Value] = {}
        self.outer: dict[str, Value] = {}
        self.first: list[Step] = []
        self.last: deque[Step] = deque(maxlen=steps)
        self.steps, self.most = 0, steps
        self.step: Step | None = None
        self.has_gap = False
        self.lines: set[int] = set()
        # The latest exception, which is none if a generator is only being closed.
        self.error: Value | None = None
        self.has_raised = False
        self.end: dict[str, Value] | None = None

    def write_arguments(self, *, are_fresh: bool) -> None:
        """Write the arguments. After the call's start, only an atom is sure to be as it was."""
        write = self.describe if are_fresh else self.describe.type_only
        self.arguments.update({name: write(value) for name, value in self.given.items()})
        self.given = {}

    def begin_in_detail(self, frame: FrameType, statements: dict[int, Statement]) -> None:
        self.write_arguments(are_fresh=True)
        own = frame.f_code.co_varnames + frame.f_code.co_cellvars
        names = {name for it in statements.values() for name in it.reads if name not in own}
        self.outer = self.look(frame, sorted(names))

    def look(self, frame: FrameType, names: Any) -> dict[str, Value]:
        variables, code, found = frame.f_locals, frame.f_code, {}
        for name in names:
            value = variables.get(name, MISSING)
            is_own = name in code.co_varnames or name in code.co_cellvars
            if value is MISSING and not is_own:
                value = dict.get(frame.f_globals, name, MISSING)
            if value is not MISSING if is_own else _is_data(value):
                found[name] = self.describe(value)
        return found

    def close_step(self, frame: FrameType, next_line: int) -> dict[str, Value]:
        """Note what the last statement did. Return the variables that were looked at."""
        step, self.step = self.step, None
        if step is None:
            return {}
        _, _, writes, kind, body = step.statement
        if kind == "if" and not self.has_raised:
            step.condition = next_line in body
        if step.before is None:
            return {}
        now = self.look(frame, dict.fromkeys([*step.before, *writes]))
        has_set = not self.has_raised and (kind != "for" or next_line in body)
        for name, value in now.items():
            if step.before.get(name, value) != value or (has_set and name in writes):
                step.after[name] = value
        return now

    def on_line(self, frame: FrameType, statement: Statement, *, in_detail: bool) -> None:
        previous = self.step.statement if self.step else None
        # A statement may have many lines, and `with` comes back to its own as its block ends.
        is_leaving = statement.kind == "with" and previous and previous.line in statement.body
        if previous is statement or is_leaving:
            return
        if self.has_raised and self.step and self.error:
            self.step.after["raise"] = self.error
        now = self.close_step(frame, statement.line)
        self.step, self.has_raised = Step(statement), False
        if in_detail:
            unseen = self.look(frame, [name for name in statement.reads if name not in now])
            self.step.before = {**{it: now[it] for it in statement.reads if it in now}, **unseen}
        self.steps += 1
        self.lines.add(statement.line)
        (self.first if self.steps <= self.most else self.last).append(self.step)

    def skip_ahead(self) -> None:
        """Leave out the further steps, up to the one at which the call ends."""
        self.has_gap, self.step = True, None
        self.last.clear()

    def on_exception(self, frame: FrameType, error: BaseException) -> None:
        # An iterator or an `await` ends with one of these, which Python then catches itself.
        is_signal = type(error) is StopIteration or type(error) is StopAsyncIteration
        self.has_raised = not is_signal or opname[_next_codes(frame)[0]] not in CATCHERS
        self.error = None if type(error) is GeneratorExit else self.describe(error)

    def on_return(self, frame: FrameType, result: object, statement: Statement | None) -> bool:
        """Note that the frame is left. Return whether the call has ended."""
        now, following = _next_codes(frame)
        step = self.step
        write = self.describe if step and step.before is not None else self.describe.type_only
        if not self.has_raised and (now in (YIELD, RESUME) or following == YIELD_FROM):
            if step and frame.f_code.co_flags & CO_GENERATOR:
                step.after["yield"] = write(result)
            return False
        if self.has_gap and statement:
            self.steps += 1
            self.last.append(Step(statement))
            write = self.describe
        self.close_step(frame, 0)
        if now in RETURNS:
            self.end = {"returned": write(result)}
        elif self.error:
            self.end = {"raised": self.error}
        return True

    def end_unseen(self, frame: FrameType, statement: Statement | None) -> None:
        """Note the last step of a call that was not followed, from the frame that it has left."""
        is_over = frame.f_code.co_flags & GENERATORS == 0 and not _is_running(frame)
        if statement and is_over:
            self.steps, self.step = 2, Step(statement)
            self.last.append(self.step)
            self.add_atoms(frame)
            self.end = {"returned" if _next_codes(frame)[0] in RETURNS else "raised": "…"}

    def add_atoms(self, frame: FrameType) -> None:
        """Give the call's last step the atoms that it names, if it has no values."""
        if self.step and self.step.before is None:
            variables = frame.f_locals
            names = [
                it for it in self.step.statement.reads if id(type(variables.get(it, self))) in ATOMS
            ]
            self.step.before = self.look(frame, names)

    def record(self) -> dict[str, object]:
        self.write_arguments(are_fresh=False)
        known = {**self.outer, **self.arguments}
        skipped = self.steps - len(self.first) - len(self.last)
        steps = []
        for at, step in enumerate([*self.first, *self.last]):
            entry: dict[str, object] = {"line": step.statement.line, "condition": step.condition}
            if skipped and at == len(self.first):
                entry["skipped"], known = skipped, {}
            if step.before is None:
                entry["bare"], known = True, {}
            before = step.before or {}
            # What the earlier steps tell of a variable is not repeated.
            entry["before"] = [pair for pair in before.items() if known.get(pair[0]) != pair[1]]
            entry["changed"] = list(step.after.items())
            known.update({**before, **step.after})
            steps.append(entry)
        return {
            "number": self.number,
            "stack": self.stack,
            "arguments": list(self.arguments.items()),
            "outer": list(self.outer.items()),
            "steps": steps,
            "end": self.end,
        }
