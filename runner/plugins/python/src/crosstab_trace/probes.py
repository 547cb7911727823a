"""Rewrites a module's syntax tree so that its functions report their events.

Code that runs at import, in a module or a class body, gets no probes: it would be credited to
whichever test imported it first.
"""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from .catalog import Catalog, Site
from .nodes import RECORDER, RESUMABLE, after, assign, before, call, emit, load, run, suspend
from .recorder import new_owner
from .scopes import COMPREHENSIONS, FUNCTIONS, Scope, binds, find_scopes, parameters


def _suspends(node: ast.AST) -> bool:
    return any(
        isinstance(inner, (ast.Await, ast.Yield, ast.YieldFrom))
        or getattr(inner, "is_async", False)
        for inner in ast.walk(node)
    )


@dataclass
class Place:
    """Where the rewriting is. `function` is None in code that runs at import."""

    scope: Scope
    function: Site | None = None
    resumable: bool = False
    site: Site | None = None
    # The line of the enclosing statement. Sites are numbered within it, however it is wrapped.
    anchor: int | None = None
    statements: list[int] = field(default_factory=list)


class Prober(ast.NodeTransformer):
    """Adds the probes. With `keep_asserts`, it leaves assertions for pytest to explain."""

    def __init__(self, module: ast.Module, path: str, catalog: Catalog, keep_asserts: bool) -> None:
        self.catalog = catalog
        self.file = catalog.file(path)
        self.keep_asserts = keep_asserts
        self.scopes = find_scopes(module)
        self.at = Place(self.scopes[module])
        self.sites_at: Counter[int] = Counter()
        self.conditionals: Counter[int] = Counter()
        self.owners = {scope: new_owner() for scope in self.scopes.values()}

    @contextmanager
    def _moved(self, place: Place) -> Iterator[None]:
        outer, self.at = self.at, place
        yield
        self.at = outer

    # Sites and variables

    def _site(self, line: int, anchor: int) -> Site:
        self.sites_at[anchor] += 1
        return self.catalog.site(self.file, line, self.sites_at[anchor] - 1)

    def _begin(self, line: int, loop: bool = False) -> ast.expr:
        """Makes a new statement the current one, and returns its probe."""
        assert self.at.function
        site = self.at.site = self._site(line, line)
        site.function, self.at.anchor = self.at.function.number, line
        self.at.statements.append(site.number)
        if self.at.resumable:
            return call(RESUMABLE, "step", f"s {site.number}")
        return call(RECORDER, "step" if loop else "emit", f"s {site.number}")

    def _owner_variable(self, scope: Scope) -> str | None:
        """The local that tells the calls of a function apart, if its variables outlive a frame."""
        needed = scope.suspends or scope.shared
        if needed and isinstance(scope.node, FUNCTIONS) and not scope.introspects:
            return f"{RECORDER}_{len(list(scope.outwards()))}"
        return None

    def _access(self, letter: str, names: Sequence[str]) -> list[ast.expr]:
        """Probes for definitions (d) or uses (u) of those names that can change in a test."""
        probes = []
        for name in names if self.at.function else ():
            home = self.at.scope.home(name)
            if not isinstance(home.node, (*FUNCTIONS, ast.Lambda)) and (
                home.parent or name not in home.shared
            ):
                continue
            event = f"{letter} {self.catalog.variable(name)}"
            owner = self._owner_variable(home)
            if name not in home.shared and not home.suspends:
                probes.append(emit(event))
            elif owner:
                probes.append(emit(ast.BinOp(ast.Constant(event), ast.Add(), load(owner))))
            else:
                probes.append(emit(event + self.owners[home]))
        return probes

    def _definitions(self, *targets: ast.AST | None) -> list[ast.expr]:
        found = (binds(node) for target in targets if target for node in ast.walk(target))
        return self._access("d", [name for name in found if name])

    def _field(self, letter: str, name: str, holder: ast.expr) -> ast.expr:
        event = f"{letter} {self.catalog.variable('.' + name)}"
        method = "define" if letter == "d" else "use"
        return ast.copy_location(call(RECORDER, method, event, holder), holder)

    # Scopes

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.stmt:
        node.decorator_list = [self.visit(one) for one in node.decorator_list]
        self.visit(node.args)
        scope = self.scopes[node]
        header = self._site(node.lineno, node.lineno)
        named = [getattr(outer.node, "name", "") for outer in scope.outwards()]
        header.name = ".".join(name for name in reversed(named) if name)

        start = run(call(RECORDER, "step", f"e {header.number}"))
        end = emit(f"l {header.number}")
        if scope.suspends:
            start.append(assign(RESUMABLE, call(RECORDER, "resumable", f"l {header.number}")))
            end = suspend()
        owner = self._owner_variable(scope)
        if owner:
            start.append(assign(owner, call(RECORDER, "new_owner")))
        documented = int(ast.get_docstring(node, clean=False) is not None)
        with self._moved(Place(scope, header, scope.suspends, header)):
            body = run(*self._access("d", parameters(node.args)))
            body += self._block(node.body[documented:])
        node.body[documented:] = [*start, ast.Try(body or [ast.Pass()], [], [], run(end))]
        return node

    visit_FunctionDef = visit_AsyncFunctionDef = _function

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.stmt:
        node.decorator_list = [self.visit(one) for one in node.decorator_list]
        node.bases = [self.visit(one) for one in node.bases]
        with self._moved(Place(self.scopes[node])):
            node.body = [self.visit(one) for one in node.body]
        return node

    def _anonymous(self, name: str, scope: Scope, body: ast.expr, tests: bool = False) -> ast.expr:
        """Makes each evaluation of `body` a call of its own. With `tests`, it is a predicate."""
        anchor = self.at.anchor or body.lineno
        header = self._site(body.lineno, anchor)
        header.name = name
        with self._moved(Place(scope, header, site=header, anchor=anchor)):
            start = [call(RECORDER, "step", f"e {header.number}")]
            if isinstance(scope.node, ast.Lambda):
                start += self._access("d", parameters(scope.node.args))
            value = self.visit(body)
        if tests:
            true, false = (after([emit(f"p {n}")], ast.Constant(bool(n))) for n in (1, 0))
            value = ast.copy_location(ast.IfExp(value, true, false), body)
        # An exception skips the leave. The caller's next statement then stands in for it.
        return before(after(start, value), [emit(f"l {header.number}")])

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        self.visit(node.args)
        if not self.scopes[node].suspends:
            node.body = self._anonymous("<lambda>", self.scopes[node], node.body)
        return node

    def _comprehension(self, node: Any) -> Any:
        scope, name = self.scopes[node], "<comprehension>"
        if not self.at.function:
            with self._moved(replace(self.at, scope=scope)):
                return self.generic_visit(node)
        first, *others = node.generators
        awaits = self.at.resumable and _suspends(node) and not isinstance(node, ast.GeneratorExp)
        first.iter = self.visit(first.iter)
        parts = ("key", "value") if isinstance(node, ast.DictComp) else ("elt",)
        for holder, part in [(other, "iter") for other in others] + [(node, p) for p in parts]:
            value = getattr(holder, part)
            if value and not _suspends(value) and not isinstance(value, ast.Starred):
                setattr(holder, part, self._anonymous(name, scope, value))
        for one in node.generators:
            one.ifs = [
                c if _suspends(c) else self._anonymous(name, scope, c, True) for c in one.ifs
            ]
        if awaits:
            first.iter = call(RESUMABLE, "suspend", first.iter)
        return self._resumed(node) if awaits else node

    # Expressions

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, COMPREHENSIONS):
            return self._comprehension(node)
        # Annotations may be kept as text, which must stay as it was written.
        if isinstance(node, ast.arg) or type(node).__name__ == "TypeAlias":
            return node
        return super().visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        if node.value:
            node.value, node.target = self.visit(node.value), self.visit(node.target)
        return node

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return after(self._access("u", [node.id]), node) if type(node.ctx) is ast.Load else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.expr:
        node.value = self.visit(node.value)
        if self.at.function and not isinstance(node.ctx, ast.Del):
            letter = "d" if isinstance(node.ctx, ast.Store) else "u"
            node.value = self._field(letter, node.attr, node.value)
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
        node.value = self.visit(node.value)
        probes = self._definitions(node.target)
        return before(node, probes) if probes else node

    def visit_IfExp(self, node: ast.IfExp) -> ast.expr:
        site = self.at.site
        self.generic_visit(node)
        if site:
            # Outcomes 0 and 1 are the statement's own.
            self.conditionals[site.number] += 1
            false = 2 * self.conditionals[site.number]
            node.body = after([emit(f"p {false + 1}")], node.body)
            node.orelse = after([emit(f"p {false}")], node.orelse)
        return node

    def _resumed(self, value: ast.expr) -> ast.expr:
        assert self.at.site
        resumed = call(RESUMABLE, "resume", f"r {self.at.site.number}", value)
        return ast.copy_location(resumed, value)

    def _suspension(self, node: ast.Yield | ast.YieldFrom | ast.Await) -> ast.expr:
        self.generic_visit(node)
        if not self.at.resumable:
            return node
        node.value = call(RESUMABLE, "suspend", node.value or ast.Constant(None))
        return self._resumed(node)

    visit_Yield = visit_YieldFrom = visit_Await = _suspension

    # Statements

    def _block(self, block: list[ast.stmt]) -> list[ast.stmt]:
        probed = []
        for node in block:
            kind = type(node).__name__.removeprefix("Async").removesuffix("Star").lower()
            rewritten = getattr(self, f"_probe_{kind}", self._probe_simple)(node)
            probed += [new if new is node else ast.copy_location(new, node) for new in rewritten]
        return probed

    def _probe_simple(self, node: ast.stmt) -> list[ast.stmt]:
        if isinstance(node, (ast.Global, ast.Nonlocal)):
            return [node]
        start, defined = self._begin(node.lineno), []
        if isinstance(node, (ast.Assign, ast.Import, ast.ImportFrom)):
            defined = self._definitions(
                *(node.targets if isinstance(node, ast.Assign) else node.names)
            )
        elif isinstance(node, ast.AnnAssign) and node.value:
            defined = self._definitions(node.target)
        elif isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            defined = self._access("d", [node.name])
        return [*run(start), self.visit(node), *run(*defined)]

    def _probe_augassign(self, node: ast.AugAssign) -> list[ast.stmt]:
        first, last, target = [self._begin(node.lineno)], [], node.target
        if isinstance(target, ast.Name):
            first += self._access("u", [target.id])
            last = self._definitions(target)
        elif isinstance(target, ast.Attribute):
            holder = target.value
            target.value = self._field("u", target.attr, self.visit(holder))
            if isinstance(holder, ast.Name):
                last = [self._field("d", target.attr, load(holder.id))]
            else:
                # Evaluating the holder twice could have effects, so the definition comes early.
                target.value = self._field("d", target.attr, target.value)
        else:
            self.visit(target)
        node.value = self.visit(node.value)
        return [*run(*first), node, *run(*last)]

    def _probe_assert(self, node: ast.Assert) -> list[ast.stmt]:
        if not self.keep_asserts:
            return self._probe_simple(node)
        read = [name.id for name in ast.walk(node.test) if isinstance(name, ast.Name)]
        probes = [self._begin(node.lineno), *self._access("u", read)]
        if self.at.resumable and _suspends(node):
            probes.append(suspend())
        return [*run(*probes), node]

    def _probe_if(self, node: ast.If) -> list[ast.stmt]:
        start = self._begin(node.lineno)
        node.test = self.visit(node.test)
        node.body = run(emit("p 1")) + self._block(node.body)
        node.orelse = run(emit("p 0")) + self._block(node.orelse)
        return [*run(start), node]

    def _loop_body(self, block: list[ast.stmt]) -> list[ast.stmt]:
        head, first = self.at.site, len(self.at.statements)
        assert head
        body = self._block(block)
        head.body = self.at.statements[first:]
        return body

    def _probe_while(self, node: ast.While) -> list[ast.stmt]:
        node.test = after([self._begin(node.lineno, loop=True)], self.visit(node.test))
        node.body = run(emit("p 1")) + self._loop_body(node.body)
        node.orelse = run(emit("p 0")) + self._block(node.orelse)
        return [node]

    def _probe_for(self, node: ast.For | ast.AsyncFor) -> list[ast.stmt]:
        """Two sites: one evaluates the iterable, and one asks it for the next item."""
        start = self._begin(node.lineno)
        node.iter = self.visit(node.iter)
        head, defined = self._begin(node.lineno, loop=True), self._definitions(node.target)
        body = self._loop_body(node.body)
        if isinstance(node, ast.AsyncFor):
            node.iter = call(RESUMABLE, "suspend", node.iter)
            body = [ast.Try(body, [], [], run(suspend()))]
        node.body = run(head, emit("p 1"), *defined) + body
        node.orelse = run(head, emit("p 0")) + self._block(node.orelse)
        return [*run(start), node]

    def _probe_with(self, node: ast.With | ast.AsyncWith) -> list[ast.stmt]:
        start, site = self._begin(node.lineno), self.at.site
        assert site
        defined = self._definitions(*(item.optional_vars for item in node.items))
        node.items = [self.visit(item) for item in node.items]
        body = self._block(node.body)
        if isinstance(node, ast.AsyncWith):
            last = node.items[-1]
            last.context_expr = call(RESUMABLE, "suspend", last.context_expr)
            defined.insert(0, call(RESUMABLE, "resume", f"r {site.number}", ast.Constant(None)))
            body = [ast.Try(body, [], [], run(suspend()))]
        node.body = run(*defined) + body
        return [*run(start), node]

    def _probe_try(self, node: ast.Try) -> list[ast.stmt]:
        node.body = self._block(node.body)
        for handler in node.handlers:
            start = [self._begin(handler.lineno)]
            if handler.type:
                handler.type, start = after(start, self.visit(handler.type)), []
            defined = self._access("d", [handler.name] if handler.name else [])
            handler.body = run(*start, emit("p 1"), *defined) + self._block(handler.body)
        node.orelse = self._block(node.orelse)
        node.finalbody = self._block(node.finalbody)
        return [node]

    def _probe_match(self, node: Any) -> list[ast.stmt]:
        """Each case is a predicate. A pattern cannot hold a probe, so an added case does."""
        start = self._begin(node.lineno)
        node.subject = self.visit(node.subject)
        cases: list[Any] = []

        def passing(*probes: ast.expr) -> Any:
            wildcard = vars(ast)["MatchAs"](None, None)
            return vars(ast)["match_case"](
                wildcard, after(probes, ast.Constant(None)), [ast.Pass()]
            )

        for case in node.cases:
            missed = [emit("p 0")] if cases else []
            cases += [passing(*missed, self._begin(case.pattern.lineno)), case]
            defined = self._definitions(case.pattern)
            if case.guard:
                case.guard, defined = after(defined, self.visit(case.guard)), []
            case.body = run(emit("p 1"), *defined) + self._block(case.body)
        if cases[-1].guard or not _matches_anything(cases[-1].pattern):
            cases.append(passing(emit("p 0")))
        node.cases = cases
        return [*run(start), node]


def _matches_anything(pattern: Any) -> bool:
    kind = type(pattern).__name__
    if kind == "MatchAs":
        return pattern.pattern is None or _matches_anything(pattern.pattern)
    return kind == "MatchOr" and _matches_anything(pattern.patterns[-1])
