"""Compiles functions of the test code again, so that their loops announce each round.

No meter could tell where a round ends: each reports a line only once. So a loop becomes

    with site.loop(()):
        for case in cases:
            with site.round((case,)):
                ...

where `site` is a constant of the code. The function gets no new variable, frame or line.
"""

from __future__ import annotations

import ast
import bisect
import contextlib
import opcode
import re
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from crosstab_cases import Site
from crosstab_loops import ASSERTION, FUNCTIONS, LOOPS, WITHS, Loops, Shape, is_subtest

RAISE = opcode.opmap["RAISE_VARARGS"]
SITE_METHODS = {"loop", "round", "subtest"}
# Their loops prepare a test, whatever they check.
SET_UP = re.compile(r"(async)?(set_?up|tear_?down)", re.IGNORECASE)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _outline(code: CodeType) -> list[object]:
    """Return what marking leaves the same, and an edit or another tool's rewriting does not."""
    parts = sorted(_codes(code), key=lambda it: (it.co_firstlineno, it.co_name))
    return [
        (
            it.co_name,
            it.co_flags,
            set(it.co_varnames),
            it.co_freevars,
            {*it.co_names, *SITE_METHODS},
        )
        for it in parts
    ]


def _with_sites(code: CodeType, sites: dict[str, Site]) -> CodeType:
    def constant(old: Any) -> Any:
        if isinstance(old, CodeType):
            return _with_sites(old, sites)
        return sites.get(old, old) if isinstance(old, str) else old

    return code.replace(co_consts=tuple(map(constant, code.co_consts)))


class _Marks:
    """Marks the loops of one file."""

    def __init__(self, lines: list[int], checkers: set[str]) -> None:
        self.lines, self.checkers = lines, checkers
        # By the string that stands for each until the code is compiled.
        self.sites: dict[str, Site] = {}

    def has_loop(self, node: Any) -> bool:
        at = bisect.bisect_left(self.lines, node.lineno)
        return at < len(self.lines) and self.lines[at] <= node.end_lineno

    def only_marked(self, body: list[Any]) -> list[Any]:
        """Mark the statements of a module or a class, and return those that have changed."""
        changed = []
        for node in filter(self.has_loop, body):
            before = len(self.sites)
            if isinstance(node, ast.ClassDef):
                node.body = self.only_marked(node.body)
            else:
                self.mark_in(node, None)
            changed += [node] if len(self.sites) > before else []
        return changed

    def mark_in(self, node: Any, loops: Loops | None) -> None:
        if isinstance(node, FUNCTIONS):
            # A decorator may compile a local function, as Numba's does.
            if SET_UP.match(node.name) or (loops and node.decorator_list):
                return
            loops = Loops(node, self.checkers) if self.has_loop(node) else None
        elif isinstance(node, ast.ClassDef):
            loops = None
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            block = getattr(node, field, [])
            block[:] = [self.marked(child, loops) for child in block]

    def marked(self, node: Any, loops: Loops | None) -> Any:
        shape = loops.shape(node) if loops and isinstance(node, LOOPS) else None
        self.mark_in(node, loops)
        if shape:
            site = self.site(shape)
            node.body = [_with(node, site, "round", shape.variables, node.body)]
            return _with(node, site, "loop", shape.bound, [node])
        if loops and isinstance(node, WITHS) and is_subtest(node):
            node.body = [_with(node, self.site(None), "subtest", (), node.body)]
        return node

    def site(self, shape: Shape | None) -> str:
        name = f"\0site {len(self.sites)}"
        self.sites[name] = Site(shape)
        return name


def _with(at: Any, site: str, method: str, names: tuple[str, ...], body: list[Any]) -> ast.With:
    values: list[Any] = [ast.Name(name, ast.Load()) for name in names]
    function = ast.Attribute(ast.Constant(site), method, ast.Load())
    call = ast.Call(function, [ast.Tuple(values, ast.Load())], [])
    made = ast.With([ast.withitem(call, None)], body)
    nodes: list[Any] = [made, call, function, function.value, call.args[0], *values]
    for node in nodes:
        node.lineno = node.end_lineno = at.lineno
        node.col_offset = node.end_col_offset = at.col_offset
    return made


class Marker:
    """Marks the loops of functions. One that it cannot make again just as it is stays as it is."""

    def __init__(self) -> None:
        # The names that each function of the test code uses, by its own, until it is a checker.
        self.uses: dict[str, set[str]] = {}
        self.checkers: set[str] = set()
        self.learnt = 0

    def learn(self, functions: list[FunctionType]) -> None:
        """Find the helpers that check something, however indirectly. The list only ever grows."""
        for function in functions[self.learnt :]:
            for code in _codes(function.__code__):
                if RAISE in code.co_code[::2] or any(map(ASSERTION.match, code.co_names)):
                    self.checkers.add(code.co_name)
                else:
                    names = code.co_names + code.co_freevars
                    self.uses.setdefault(code.co_name, set()).update(names)
        self.learnt = len(functions)
        while more := [name for name, used in self.uses.items() if used & self.checkers]:
            self.checkers.update(more)
            for name in more:
                del self.uses[name]

    def mark(self, functions: list[FunctionType], text: bytes, lines: list[int]) -> None:
        """Mark some functions of the file that has this text, with loops at these lines."""
        marks, filename = _Marks(lines, self.checkers), functions[0].__code__.co_filename
        # The file may have been edited meanwhile, or have loops too deep for two more blocks each.
        with contextlib.suppress(Exception), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text)
            futures = [it for it in tree.body if getattr(it, "module", "") == "__future__"]
            tree.body = futures + marks.only_marked(tree.body)
            if not marks.sites:
                return
            _rewrite_assertions(tree, text, filename, functions[0].__globals__)
            module = _with_sites(compile(tree, filename, "exec", dont_inherit=True), marks.sites)
            made = {(code.co_name, code.co_firstlineno): code for code in _codes(module)}
            for function in functions:
                old = function.__code__
                new = made.get((old.co_name, old.co_firstlineno))
                if new and _outline(new) == _outline(old):
                    function.__code__ = new


def _rewrite_assertions(
    tree: ast.Module, text: bytes, filename: str, names: dict[str, Any]
) -> None:
    """Do to the assertions what pytest did, if it did."""
    if "@pytest_ar" in names:
        config = getattr(names.get("__loader__"), "config", None)
        # If this has changed, so has the outline of each function that asserts.
        with contextlib.suppress(AttributeError, TypeError):
            names["@pytest_ar"].rewrite_asserts(tree, text, filename, config)
