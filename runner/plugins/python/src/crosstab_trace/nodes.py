"""Builds the pieces of syntax that probes are made of.

A probe is a call that returns None, so `probe() or x` is `x`.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence

# The built-in name of the Recorder, and the local name of a generator's Resumable.
RECORDER = "_crosstab"
RESUMABLE = "_crosstab_run"


def load(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def call(holder: str, method: str, *arguments: str | ast.expr) -> ast.expr:
    values = [ast.Constant(one) if isinstance(one, str) else one for one in arguments]
    return ast.Call(ast.Attribute(load(holder), method, ast.Load()), values, [])


def emit(event: str | ast.expr) -> ast.expr:
    return call(RECORDER, "emit", event)


def after(probes: Sequence[ast.expr], value: ast.expr) -> ast.expr:
    """`value`, evaluated after the probes."""
    return ast.copy_location(ast.BoolOp(ast.Or(), [*probes, value]), value) if probes else value


def before(value: ast.expr, probes: Sequence[ast.expr]) -> ast.expr:
    """`value`, evaluated before the probes."""
    both = ast.Tuple([value, *probes], ast.Load())
    return ast.copy_location(ast.Subscript(both, ast.Constant(0), ast.Load()), value)


def run(*probes: ast.expr) -> list[ast.stmt]:
    return [ast.Expr(probe) for probe in probes]


def assign(name: str, value: ast.expr) -> ast.stmt:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def suspend() -> ast.expr:
    return call(RESUMABLE, "suspend", ast.Constant(None))
