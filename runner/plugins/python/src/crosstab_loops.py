"""Reads from a function's syntax which of its loops go over cases, and what their rounds share."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

LOOPS = (ast.For, ast.AsyncFor, ast.While)
WITHS = (ast.With, ast.AsyncWith)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
SCOPES = (*FUNCTIONS, ast.ClassDef, ast.Lambda)
# What the libraries for tests call their assertions.
ASSERTION = re.compile(r"_*(assert.*|fail([A-Z].*)?|raises|warns|deprecated_call|subTest)$")
# These only look at their arguments.
HARMLESS = re.compile(r"assert.*|fail|subTest|print|len|isinstance|str|repr|format|range")


class Shape(NamedTuple):
    """What a loop over cases is like."""

    variables: tuple[str, ...]
    # Whether a round leaves something behind that later code may depend on.
    builds: bool
    # What the rounds use and do not make themselves, as in `parser` or `self.parser`.
    shared: tuple[str, ...]
    # Those of them that are local, and certain to have a value as the loop begins.
    bound: tuple[str, ...]


def _nodes(roots: Iterable[ast.AST]) -> Iterator[Any]:
    """Yield all that is in these statements, but for the bodies of the functions among them."""
    waiting = list(roots)
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, SCOPES):
            waiting += ast.iter_child_nodes(node)


def _callee(node: Any) -> str:
    function = getattr(node, "func", None)
    return str(getattr(function, "attr", None) or getattr(function, "id", ""))


def is_subtest(node: Any) -> bool:
    """Tell whether this `with` is unittest's `self.subTest()` or pytest's `subtests.test()`."""
    calls = (item.context_expr for item in node.items)
    return any(
        _callee(it) == "subTest" or (_callee(it) == "test" and _owner(it.func) == "subtests")
        for it in calls
    )


def _owner(node: Any) -> str:
    """Return `a` for `a.b[c].d`, and `self.a` for `self.a.b`."""
    attribute = ""
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Starred)):
        attribute, node = getattr(node, "attr", ""), node.value
    name = getattr(node, "id", "")
    return f"{name}.{attribute}" if name in ("self", "cls") and attribute else name


def _place(node: Any) -> tuple[int, int]:
    return node.lineno, node.col_offset


class Loops:
    """The loops of one function. `checkers` names the helpers that hold an assertion."""

    def __init__(self, function: Any, checkers: set[str]) -> None:
        self.function, self.checkers = function, checkers
        self.nodes = list(_nodes(function.body))

    def is_check(self, node: Any) -> bool:
        if isinstance(node, ast.Call):
            return _callee(node) in self.checkers or bool(ASSERTION.match(_callee(node)))
        return isinstance(node, (ast.Assert, ast.Raise))

    def shape(self, loop: Any) -> Shape | None:
        """Describe a loop, if each of its rounds is checked by itself."""
        body = list(_nodes(loop.body))
        is_checked = any(map(self.is_check, body))
        # With nothing after the loop, the check is that no round raises an exception.
        is_all = self.function.name.startswith("test") and self.function.body[-1] is loop
        # A generator's caller runs in the middle of its rounds.
        yields = any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in body)
        if yields or not (is_checked or is_all):
            return None
        head = loop.test if isinstance(loop, ast.While) else loop.target
        targets = sorted(_stored(_nodes([head])), key=_place)
        own = {name.id for name in [*targets, *_stored(body)]}
        builds = (
            isinstance(loop, ast.While)
            or self.carries_a_variable(loop, body, own - {name.id for name in targets})
            or self.has_effects(body, own, is_checked=is_checked)
        )
        # The condition of a `while` may not come to all that it assigns.
        named = [] if isinstance(loop, ast.While) else [it.id for it in targets if it.id != "_"]
        shared = _used(body) - own
        bound = self.bound_before(loop, shared)
        return Shape(tuple(dict.fromkeys(named)), builds, tuple(shared), tuple(bound))

    def bound_before(self, loop: Any, among: set[str]) -> set[str]:
        """Return those names that are parameters, or that an earlier plain statement assigns."""
        earlier = [it for it in self.function.body if _place(it) < _place(loop)]
        targets = [target for it in earlier if isinstance(it, ast.Assign) for target in it.targets]
        names = {target.id for target in targets if isinstance(target, ast.Name)}
        names.update(parameter.arg for parameter in self.function.args.args)
        names &= among
        for node in ast.walk(self.function) if names else ():
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del):
                names.discard(node.id)
            elif isinstance(node, ast.ExceptHandler):
                names.discard(node.name)
        return names

    def carries_a_variable(self, loop: Any, body: list[Any], assigned: set[str]) -> bool:
        """Tell whether a round assigns what a later round or later code reads, but for a count."""
        steps = [node for node in body if isinstance(node, ast.AugAssign)]
        counts = {id(it.target) for it in steps if isinstance(it.value, ast.Constant)}
        sums = {id(it.target) for it in steps} - counts
        # An assignment takes effect at the end of its statement.
        ends = {
            id(name): (node.end_lineno or 0, node.end_col_offset or 0)
            for node in body
            if isinstance(node, ast.Assign)
            for name in _stored(_nodes(node.targets))
        }
        private = _stored(_nodes(it.target for it in body if isinstance(it, ast.comprehension)))
        names = assigned - {name.id for name in private}
        names -= {it.id for it in _stored(body) if id(it) in counts}
        uses = sorted(
            (ends.get(id(it), _place(it)), it.id, isinstance(it.ctx, ast.Load) or id(it) in sums)
            for it in self.nodes
            if isinstance(it, ast.Name) and it.id in names
        )
        for start in (_place(loop), (loop.end_lineno, loop.end_col_offset + 1)):
            is_read_first = {name: reads for at, name, reads in reversed(uses) if at >= start}
            if any(is_read_first.values()):
                return True
        return False

    def has_effects(self, body: list[Any], own: set[str], *, is_checked: bool) -> bool:
        """Tell whether a round changes an outer object, or makes a call only for its effects."""
        expecting = [
            it for it in body if isinstance(it, WITHS) and self.is_check(it.items[0].context_expr)
        ]
        expected = {id(it.body[-1]) for it in expecting}
        for node in body:
            if isinstance(node, (ast.Attribute, ast.Subscript)):
                if not isinstance(node.ctx, ast.Load) and _owner(node) not in own:
                    return True
            elif isinstance(node, ast.Expr) and is_checked and id(node) not in expected:
                call: Any = node.value.value if isinstance(node.value, ast.Await) else node.value
                is_idle = not isinstance(call, ast.Call) or self.is_check(call)
                if not is_idle and _callee(call) != "print" and _owner(call.func) not in own:
                    return True
        return False


def _stored(nodes: Iterable[Any]) -> list[ast.Name]:
    return [it for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)]


def _used(body: list[Any]) -> set[str]:
    """Return the owners of the methods that are called, and of the arguments of calls."""
    used: list[Any] = []
    for call in body:
        if isinstance(call, ast.Call) and not HARMLESS.fullmatch(_callee(call)):
            used += [*call.args, *(keyword.value for keyword in call.keywords)]
            used += [call.func.value] if isinstance(call.func, ast.Attribute) else []
    # A look-up in a table gives each round its own entry.
    return {_owner(it) for it in used if not isinstance(it, ast.Subscript)} - {"", "self", "cls"}
