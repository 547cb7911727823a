"""Finds the functions of the test code that a test can reach, and has their loops marked."""

from __future__ import annotations

import contextlib
import gc
import re
import sys
from io import FileIO
from types import FunctionType, ModuleType
from typing import Any

from crosstab_sources import Sources

# The start of a line that may be a loop's or a subtest's.
LOOP = re.compile(rb"\n[ \t]+(?:(?:async +)?(?:for|while)\b|with .*sub[tT]est)")
# A class or a lazy module may override any attribute.
MRO = type.__dict__["__mro__"].__get__
MEMBERS = type.__dict__["__dict__"].__get__
GLOBALS = vars(ModuleType)["__dict__"].__get__


def _read(filename: str) -> bytes:
    with contextlib.suppress(OSError), FileIO(filename) as file:
        return file.readall()
    return b""


def _loop_lines(text: bytes) -> list[int]:
    lines, line, place = [], 1, 0
    for found in LOOP.finditer(text):
        line, place = line + text.count(b"\n", place, found.end()), found.end()
        lines.append(line)
    return lines


class TestCode:
    """The test code that this process has come to so far."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        # Each is kept, so that no other gets its id.
        self.visited: dict[int, object] = {}
        self.functions: list[FunctionType] = []
        self.marker: Any = None

    def prepare(self, module: ModuleType) -> None:
        """Mark the loops of a module that holds tests, and of the helpers that it imports."""
        if id(module) in self.visited:
            return
        self.visited[id(module)] = module
        # The meter and the collector would make this three times as slow.
        tracer, collects = sys.gettrace(), gc.isenabled()
        sys.settrace(None)
        gc.disable()
        try:
            self.mark_from(module)
        finally:
            if collects:
                gc.enable()
            sys.settrace(tracer)

    def mark_from(self, module: ModuleType) -> None:
        self.sources.tests[GLOBALS(module).get("__file__") or ""] = True
        known = len(self.functions)
        self.visit(module)
        files: dict[str, list[FunctionType]] = {}
        for function in self.functions[known:]:
            files.setdefault(function.__code__.co_filename, []).append(function)
        for filename, functions in files.items():
            text = _read(filename)
            if lines := _loop_lines(text):
                from crosstab_recompile import Marker

                self.marker = self.marker or Marker()
                self.marker.learn(self.functions)
                self.marker.mark(functions, text, lines)

    def is_test_code(self, names: dict[str, Any]) -> bool:
        filename = names.get("__file__")
        return type(filename) is str and self.sources.is_test(filename)

    def visit(self, start: object) -> None:
        waiting: list[Any] = [start]
        while waiting:
            found = waiting.pop()
            kind = type(found)
            if kind is staticmethod or kind is classmethod:
                waiting.append(found.__func__)
            elif issubclass(kind, ModuleType):
                waiting += self.values_in(GLOBALS(found))
            elif kind is FunctionType and self.is_new(found):
                if self.sources.is_test(found.__code__.co_filename):
                    self.functions.append(found)
                    waiting += self.values_in(found.__globals__)
                # A decorator holds the function that it wraps.
                waiting.append(found.__dict__.get("__wrapped__"))
                for cell in found.__closure__ or ():
                    with contextlib.suppress(ValueError):
                        waiting.append(cell.cell_contents)
            elif issubclass(kind, type) and self.is_new(found):
                waiting += MRO(found)
                waiting += filter(self.is_method, list(MEMBERS(found).values()))

    def is_method(self, member: Any) -> bool:
        """Keep the search out of the classes that no test code has a part in."""
        if type(member) is not FunctionType or member.__closure__:
            return True
        return self.sources.is_test(member.__code__.co_filename)

    def is_new(self, found: object) -> bool:
        is_new = id(found) not in self.visited
        self.visited[id(found)] = found
        return is_new

    def values_in(self, names: dict[str, Any]) -> list[Any]:
        return list(names.values()) if self.is_new(names) and self.is_test_code(names) else []
