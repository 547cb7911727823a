"""The statements of a function whose calls are recorded, and the variables that each one names."""

from __future__ import annotations

import ast
import linecache
import os
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
BLOCKS = (ast.stmt, ast.excepthandler, getattr(ast, "match_case", ast.stmt))


class Statement(NamedTuple):
    """A simple statement, or the head of a compound one."""

    line: int
    reads: tuple[str, ...]
    writes: tuple[str, ...]
    # `if` for any that has a condition, `for`, `with`, or nothing.
    kind: str
    # The lines of its first block, unless that starts on the statement's own line.
    body: range


def _own_nodes(node: ast.AST) -> Iterator[Any]:
    """Yield a statement's parts, without the statements inside it."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, BLOCKS):
            yield from _own_nodes(child)


def _kind(node: Any) -> str:
    if isinstance(node, (ast.If, ast.While)):
        return "" if isinstance(node.test, ast.Constant) else "if"
    if isinstance(node, (ast.For, ast.AsyncFor)):
        return "for"
    if isinstance(node, (ast.With, ast.AsyncWith)):
        return "with"
    return "if" if hasattr(node, "pattern") else ""


def _statement(node: Any, offset: int) -> tuple[Statement, int]:
    """Return the statement, and the last line of its head."""
    parts = list(_own_nodes(node))
    inner = {
        id(name)
        for part in parts
        if isinstance(part, ast.comprehension)
        for name in ast.walk(part.target)
    }
    names = [part for part in parts if isinstance(part, ast.Name)]
    private = {name.id for name in names if id(name) in inner}
    reads = [n.id for n in names if isinstance(n.ctx, ast.Load) and n.id not in private]
    writes = [n.id for n in names if isinstance(n.ctx, ast.Store) and id(n) not in inner]
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        reads.append(node.target.id)
    # An `except` and a pattern hold the name that they bind as a string.
    bound = [getattr(part, "name", None) for part in parts if not isinstance(part, SCOPES)]
    writes += [name for name in bound if isinstance(name, str)]
    first = getattr(node, "pattern", node).lineno
    block = getattr(node, "body", None) or getattr(node, "cases", None)
    ends = [getattr(part, "end_lineno", first) for part in (parts[1:] if block else parts)]
    last = max([first, *ends])
    kind, body = _kind(node), range(0)
    if kind and node.body[0].lineno > last:
        body = range(last + offset + 1, node.body[-1].end_lineno + offset + 1)
    unique = [tuple(dict.fromkeys(found)) for found in (reads, writes)]
    return Statement(
        first + offset, unique[0], unique[1], kind if body else "", body
    ), last + offset


def _blocks(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, BLOCKS):
            yield child
            if not isinstance(child, SCOPES):
                yield from _blocks(child)


def by_line(root: str, target: dict[str, Any]) -> dict[int, Statement]:
    """Read a target's source. It has no statements if that is not the function's any more."""
    try:
        lines = linecache.getlines(os.path.join(root, target["file"]))
        text = "".join(lines[target["first"] - 1 : target["last"]])
        # Only the function is parsed, since its file may be long.
        is_indented = text[:1] in (" ", "\t")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            function: Any = ast.parse(f"if 1:\n{text}" if is_indented else f"\n{text}").body[0]
    except (SyntaxError, ValueError, IndexError):
        return {}
    statements: dict[int, Statement] = {}
    for node in _blocks(function.body[0] if is_indented else function):
        statement, last = _statement(node, target["first"] - 2)
        for line in range(statement.line, last + 1):
            # In `if a: b = 1`, the two count as one.
            other = statements.get(line)
            statements[line] = (
                other._replace(
                    reads=other.reads + statement.reads, writes=other.writes + statement.writes
                )
                if other
                else statement
            )
    return statements
