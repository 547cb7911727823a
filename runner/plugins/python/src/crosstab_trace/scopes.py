"""Works out which scope each name of a module belongs to, by Python's own rules."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(eq=False)
class Scope:
    """A module, class, function, lambda or comprehension."""

    node: ast.AST
    parent: Scope | None
    bound: set[str] = field(default_factory=set)
    mentioned: set[str] = field(default_factory=set)
    globals: set[str] = field(default_factory=set)
    nonlocals: set[str] = field(default_factory=set)
    # Its names that an inner scope mentions. For the module, those declared `global` somewhere.
    shared: set[str] = field(default_factory=set)
    suspends: bool = False
    # Whether it, or a scope inside it, may look at `locals()` and would see a probe's variable.
    introspects: bool = False

    def outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def home(self, name: str) -> Scope:
        """The scope that holds the variable which `name` means here."""
        *inner, module = self.outwards()
        for scope in inner:
            if scope is self or not isinstance(scope.node, ast.ClassDef):
                if name in scope.globals:
                    break
                if name in scope.bound and name not in scope.nonlocals:
                    return scope
        return module


def parameters(arguments: ast.arguments) -> list[str]:
    named = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
    return [one.arg for one in (*named, arguments.vararg, arguments.kwarg) if one]


def binds(node: ast.AST) -> str | None:
    """The name that this very node sets, if any."""
    if isinstance(node, ast.Name):
        return node.id if isinstance(node.ctx, ast.Store) else None
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.ExceptHandler)):
        return node.name
    # Patterns are named by text because Python 3.9 lacks their classes.
    if type(node).__name__ in ("MatchAs", "MatchStar", "MatchMapping"):
        return getattr(node, "name", None) or getattr(node, "rest", None)
    return None


def _inside(node: ast.AST) -> list[ast.AST] | None:
    """The children that run in the scope which the node opens, if it opens one."""
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        return [*node.body]
    if isinstance(node, ast.Lambda):
        return [node.body]
    if isinstance(node, COMPREHENSIONS):
        return list(ast.iter_child_nodes(node))
    return None


def find_scopes(module: ast.Module) -> dict[ast.AST, Scope]:
    """The scope that each scope-opening node opens."""
    top = Scope(module, None)
    scopes: dict[ast.AST, Scope] = {module: top}
    # A comprehension's first iterable is evaluated outside it.
    outside: dict[ast.AST, Scope] = {}
    pending: list[tuple[ast.AST, Scope]] = [(module, top)]
    while pending:
        node, scope = pending.pop()
        scope = outside.get(node, scope)
        _note(node, scope)
        if isinstance(node, ast.NamedExpr):
            around = (s for s in scope.outwards() if not isinstance(s.node, COMPREHENSIONS))
            outside[node.target] = next(around)
            scope.mentioned.add(node.target.id)
        inside = _inside(node)
        if inside is not None:
            scopes[node] = Scope(node, scope)
            if isinstance(node, (*FUNCTIONS, ast.Lambda)):
                scopes[node].bound.update(parameters(node.args))
                scopes[node].suspends = isinstance(node, ast.AsyncFunctionDef)
            elif isinstance(node, COMPREHENSIONS):
                outside[node.generators[0].iter] = scope
        own = set(inside or ())
        pending += [(c, scopes[node] if c in own else scope) for c in ast.iter_child_nodes(node)]

    for scope in scopes.values():
        top.shared |= scope.globals
        for name in scope.mentioned:
            home = scope.home(name)
            if home not in (scope, top):
                home.shared.add(name)
        if scope.mentioned & {"locals", "vars", "dir"}:
            for outer in scope.outwards():
                outer.introspects = True
    return scopes


def _note(node: ast.AST, scope: Scope) -> None:
    name = binds(node)
    if name:
        scope.bound.add(name)
        scope.mentioned.add(name)
    if isinstance(node, ast.Name):
        scope.mentioned.add(node.id)
    elif isinstance(node, ast.Global):
        scope.globals.update(node.names)
    elif isinstance(node, ast.Nonlocal):
        scope.nonlocals.update(node.names)
    elif isinstance(node, (ast.Yield, ast.YieldFrom)):
        scope.suspends = True
