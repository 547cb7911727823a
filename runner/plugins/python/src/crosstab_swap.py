"""Gives the functions of an imported module the code that its file has now."""

from __future__ import annotations
import __future__

import ast
import gc
import io
import os
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Union

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]


def codes(code: CodeType) -> Iterator[CodeType]:
    """Yield the code of every function within, however deep."""
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from codes(constant)


def enclosing(node: ast.AST, line: int) -> tuple[list[ast.ClassDef], Function] | None:
    """Return the outermost function whose body has the line, and the classes around it."""
    for child in ast.iter_child_nodes(node):
        first, last = getattr(child, "lineno", 0), getattr(child, "end_lineno", sys.maxsize)
        if not first <= line <= last:
            continue
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            return ([], child) if line >= child.body[0].lineno else None
        found = enclosing(child, line)
        if found:
            return ([child] if isinstance(child, ast.ClassDef) else []) + found[0], found[1]
    return None


class Swapper:
    """What can be known before a fork is found out once."""

    def __init__(self) -> None:
        self.trees: dict[str, ast.Module] = {}
        self.functions: dict[str, list[FunctionType]] = {}
        by_name: dict[str, list[FunctionType]] = {}
        for found in gc.get_objects():
            if type(found) is FunctionType:
                by_name.setdefault(found.__code__.co_filename, []).append(found)
        for name, functions in by_name.items():
            self.functions.setdefault(os.path.realpath(name), []).extend(functions)
        # Asking a lazy module for an attribute would load it.
        modules = [
            module for module in list(sys.modules.values()) if isinstance(module, ModuleType)
        ]
        files = (object.__getattribute__(module, "__dict__").get("__file__") for module in modules)
        self.imported = {os.path.realpath(file) for file in files if isinstance(file, str)}

    def learn(self, path: str, before: str) -> None:
        if path not in self.trees:
            self.trees[path] = ast.parse(before.removeprefix("\ufeff"))

    @staticmethod
    def names(function: ast.AST) -> set[str]:
        return {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}

    def compiled(self, path: str, text: str, line: int) -> list[CodeType] | None:
        """Compile only the function around the line, at its own line numbers."""
        found = enclosing(self.trees[path], line)
        if not found:
            return None
        classes, function = found
        first = min(node.lineno for node in [function, *function.decorator_list])
        lines = io.StringIO(text.removeprefix("\ufeff"), newline="").readlines()
        own = "".join(lines[first - 1 : function.end_lineno])
        if classes and "super" in self.names(function):
            # A function's free variables cannot change, even if a mutant drops its `super()`.
            margin = lines[function.body[0].lineno - 1][: function.body[0].col_offset]
            own += f"\n{margin}if 0: __class__\n" if margin.isspace() else ""
        # A private name and `super()` need the class; how deep it stands does not matter.
        opening = (
            f"class {classes[-1].name}:" if classes else "if 1:" if function.col_offset else ""
        )
        source = opening + "\n" * (first - 1) + own
        lazy = any(
            isinstance(node, ast.ImportFrom) and node.module == "__future__"
            for node in self.trees[path].body
        )
        flags = __future__.annotations.compiler_flag if lazy else 0
        return list(codes(compile(source, path, "exec", flags, dont_inherit=True)))

    def swap(self, path: str, before: str, line: int) -> bool:
        """Tell whether the running program now behaves as if it had been started with the file."""
        live = self.functions.get(os.path.realpath(path), [])
        if not live and os.path.realpath(path) not in self.imported:
            return True
        try:
            with open(path, encoding="utf-8", newline="") as file:
                after = file.read()
            old, new = (self.compiled(path, text, line) for text in (before, after))
        except (SyntaxError, UnicodeDecodeError):
            return False
        return bool(old and new and replace(live, old, new))


def replace(live: list[FunctionType], old: list[CodeType], new: list[CodeType]) -> bool:
    """Give each function that has one of the old codes its new one."""

    def key(code: CodeType) -> tuple[str, int]:
        return code.co_name, code.co_firstlineno

    known = {key(code) for code in old}
    for function in live:
        code = function.__code__
        if key(code) not in known:
            continue
        twins = [other for other in new if key(other) == key(code)]
        if len(twins) != 1 or twins[0].co_freevars != code.co_freevars:
            return False
        function.__code__ = twins[0]
    return True
