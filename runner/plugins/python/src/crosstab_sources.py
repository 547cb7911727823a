"""Says which files are measured, what they are called, and which of their lines could run."""

from __future__ import annotations

import filecmp
import os
import re
import sys
import warnings
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import TypedDict

SEP = os.sep
INSTALLED = re.compile(r"[/\\](site|dist)-packages[/\\]")

TEST_PATH = re.compile(
    r"/(tests?|unit_?tests)/|/(tests?|conftest|test_[^/]*|[^/]*_(tests?|unittest))\.py$"
)


class Choice(TypedDict):
    """The user's settings with every path absolute, in a form that a child process can be given."""

    root: str
    folder: str  # Where relative file names start.
    sources: list[str]  # Folders and files.
    packages: list[str]  # Sources that could not be found, as relative paths.
    include: list[str]
    omit: list[str]
    foreign: list[str]  # The standard library and installed scripts.
    copies: dict[str, str]  # Installed packages, each with its source in the project.
    links: dict[str, str]  # Entries of `sys.path`, each with its real path.


def matcher(patterns: list[str]) -> re.Pattern[str]:
    """Compile file patterns as coverage.py reads them: a star crosses folders only at an end."""

    def part(found: re.Match[str]) -> str:
        token = found[0]
        if token.startswith("[") and len(token) > 2:
            return token.replace("[!", "[^", 1)
        if token.endswith("*/"):
            return r"(.*[/\\])?"
        if token.startswith("/*"):
            return r"[/\\].*"
        return {"*": r"[^/\\]*", "?": r"[^/\\]", "/": r"[/\\]"}.get(token, re.escape(token))

    tokens = r"^\*+/|\*\*/|/\*+$|\[[^]]+\]|."
    whole = [re.sub(tokens, part, p if "/" in p else f"**/{p}") for p in patterns]
    return re.compile("|".join(whole) or "(?!)")


def _below(path: str, folder: str) -> str | None:
    return path[len(folder) :] if (path + SEP).startswith(folder.rstrip(SEP) + SEP) else None


class Sources:
    """The measured files of one process."""

    def __init__(self, choice: Choice) -> None:
        self.choice = choice
        self.include, self.omit = matcher(choice["include"]), matcher(choice["omit"])
        self.include_by_folder = matcher([it for it in choice["include"] if "/" in it])
        self.ours = os.path.dirname(__file__)
        self.normalise = os.path.normpath
        self.wanted: dict[str, bool] = {}
        self.names: dict[str, str | None] = {}
        # Whether each file is test code. A runner adds those in which it has found tests.
        self.tests: dict[str, bool] = {}

    def wants(self, filename: str) -> bool:
        """Decide by the name alone: this runs inside tests, which may have mocked the disk."""
        wanted = self.wanted.get(filename)
        if wanted is None:
            is_python = filename.endswith((".py", ".pyw")) or "." not in filename.split(SEP)[-1]
            is_file = is_python and not filename.startswith("<")
            wanted = self.wanted[filename] = is_file and self._selects(self._path(filename))
        return wanted

    def is_test(self, filename: str) -> bool:
        """Tell whether a file is the project's test code, measured or not."""
        if filename not in self.tests:
            inside = (_below(self._path(filename), self.choice["root"]) or "").replace(SEP, "/")
            self.tests[filename] = bool(TEST_PATH.search(inside)) and not INSTALLED.search(inside)
        return self.tests[filename]

    def _path(self, filename: str) -> str:
        is_absolute = filename.startswith(SEP) or filename[1:2] == ":"
        path = self.normalise(filename if is_absolute else self.choice["folder"] + SEP + filename)
        for link, real in self.choice["links"].items():
            rest = _below(path, link)
            if rest is not None:
                return real + rest
        return path

    def _original(self, path: str) -> str:
        for copy, source in self.choice["copies"].items():
            rest = _below(path, copy)
            if rest is not None:
                return source + rest
        return path

    def _selects(self, path: str) -> bool:
        choice, paths = self.choice, (path, self._original(path))
        if _below(path, self.ours) is not None or any(map(self.omit.fullmatch, paths)):
            return False
        if choice["sources"] or choice["packages"]:
            rests = [_below(p, source) for p in paths for source in choice["sources"]]
            return any(rest is not None and not INSTALLED.search(rest) for rest in rests) or any(
                f"{SEP}{name}{SEP}" in path or path.endswith(f"{SEP}{name}.py")
                for name in choice["packages"]
            )
        if choice["include"] and not any(map(self.include.fullmatch, paths)):
            return False
        if paths[1] != path:
            return True
        inside = _below(path, choice["root"])
        is_foreign = any(_below(path, folder) is not None for folder in choice["foreign"])
        if not INSTALLED.search(path if inside is None else inside):
            return not is_foreign
        # A pattern such as `parse*` is not meant for the files of that name in other packages.
        is_top_module = os.path.dirname(path).endswith("-packages")
        return bool((self.include if is_top_module else self.include_by_folder).fullmatch(path))

    def name(self, filename: str) -> str | None:
        """Name a measured file from the root. An installed copy goes by its source, if the same."""
        if filename not in self.names:
            path = self._path(filename)
            original = self._original(path)
            if original != path and _same(path, original):
                path = original
            if os.path.islink(path) and _below(os.path.realpath(path), self.choice["root"]):
                path = os.path.realpath(path)  # As in the links of a strict editable install.
            inside = _below(path, self.choice["root"])
            name = (inside.lstrip(SEP) if inside else path).replace(SEP, "/")
            self.names[filename] = name if self.wants(filename) and os.path.isfile(path) else None
        return self.names[filename]

    def is_named(self, filename: str, name: str) -> bool:
        """Tell whether `name` could give this name, without a look at the disk."""
        path = self._path(filename)
        wanted = self.normalise(os.path.join(self.choice["root"], name))
        return wanted in (path, self._original(path))

    def lines(self, filename: str) -> list[int]:
        """Return the lines of the file that have code."""
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                waiting = [_Reader("source", self._path(filename)).get_code("source")]
        except (OSError, SyntaxError, ValueError, ImportError):
            return []
        lines: set[int | None] = set()
        while waiting:
            code = waiting.pop()
            if code:
                lines.update(lines_of(code))
                waiting += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
        return sorted(filter(None, lines))


class _Reader(SourceFileLoader):
    """Uses the bytecode that is cached, and writes none."""

    def set_data(self, *_arguments: object, **_options: object) -> None:
        pass


def lines_of(code: CodeType) -> list[int | None]:
    if sys.version_info >= (3, 10):
        return [span[2] for span in code.co_lines()]
    import dis

    return [line for _, line in dis.findlinestarts(code)]


def _same(one: str, other: str) -> bool:
    return os.path.isfile(one) and os.path.isfile(other) and filecmp.cmp(one, other, shallow=False)
