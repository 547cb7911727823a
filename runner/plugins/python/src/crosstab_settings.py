"""Reads coverage.py's settings, without needing coverage.py, and says which files they select."""

from __future__ import annotations

import contextlib
import glob
import importlib
import importlib.util
import os
import re
import sys
import sysconfig
from typing import Any

from crosstab_sources import Choice

# In the order that coverage.py tries them, each with the start of its sections' names.
FILES = {
    ".coveragerc": "",
    ".coveragerc.toml": "",
    "setup.cfg": "coverage:",
    "tox.ini": "coverage:",
    "pyproject.toml": "tool.coverage.",
}
Sections = dict[str, dict[str, Any]]


def _toml(path: str, prefix: str) -> Sections:
    reader = importlib.import_module("tomllib" if sys.version_info >= (3, 11) else "tomli")
    with open(path, "rb") as file:
        whole = reader.load(file)
    sections: Sections = whole.get("tool", {}).get("coverage", {} if prefix else whole)
    return sections


def _ini(path: str, prefix: str) -> Sections:
    import configparser

    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read(path, encoding="utf-8")
    except configparser.Error as error:
        raise ValueError(error) from error
    ours = [name for name in parser.sections() if name.startswith(prefix)]
    return {name.removeprefix("coverage:"): dict(parser[name]) for name in ours}


def _substituted(text: str) -> str:
    """Replace `$NAME`, `${NAME}` and `${NAME-default}`."""

    def value(found: re.Match[str]) -> str:
        return "$" if found[1] else os.environ.get(found[2] or found[3], found[4] or "")

    return re.sub(r"\$(?:(\$)|(\w+)|\{(\w+)(?:\?|-([^}]*))?\})", value, text)


class Settings:
    """The first file of settings in the current folder, or the one that is named."""

    def __init__(self, named: str | None = None) -> None:
        self.folder = os.getcwd()
        self.sections: Sections = {}
        self.problem = ""
        if named in (None, ".coveragerc"):
            named = os.environ.get("COVERAGE_RCFILE")
        for path, prefix in ({named: ""} if named else FILES).items():
            if not os.path.isfile(path):
                continue
            try:
                self.sections = (_toml if path.endswith(".toml") else _ini)(path, prefix)
            except ImportError:
                continue
            except (OSError, ValueError) as error:
                self.problem = f"the settings for coverage in {path} cannot be read: {error}"
            if self.sections or not prefix:
                break
        self.sources = self.names("source") + self.names("source_pkgs") + self.names("source_dirs")
        self.branch = self.text("run", "branch").lower() in ("1", "yes", "true", "on")

    def text(self, section: str, key: str) -> str:
        return _substituted(str(self.sections.get(section, {}).get(key, "")))

    def names(self, key: str) -> list[str]:
        value = self.sections.get("run", {}).get(key, [])
        if isinstance(value, str):
            items = re.split(r"[,\n]", _substituted(value))
        else:
            items = [_substituted(item) for item in value]
        return [item.strip() for item in items if item.strip()]

    def choice(self, root: str) -> Choice:
        """Find the folders that the settings mean. Call it once the tests have been imported."""
        folders, packages = [], []
        for source in self.sources:
            path = os.path.join(self.folder, source)
            found = [path] if os.path.isdir(path) else []
            found += _locations(source)
            folders += found
            packages += [] if found else [source.replace(".", os.sep)]
        copies = _installed_copies(self.folder)
        paths = [os.path.abspath(entry) for entry in sys.path]
        foreign = {sysconfig.get_path(key) for key in ("stdlib", "platstdlib", "scripts")}
        return {
            "root": root,
            "folder": self.folder,
            "sources": [os.path.realpath(folder) for folder in folders],
            "packages": packages,
            "include": self.patterns("include"),
            "omit": self.patterns("omit"),
            "foreign": [os.path.realpath(path) for path in foreign if not root.startswith(path)],
            "copies": copies,
            "links": {p: os.path.realpath(p) for p in paths if os.path.realpath(p) != p},
        }

    def patterns(self, key: str) -> list[str]:
        """Anchor file patterns here, since a child process may run elsewhere."""
        return [
            p if p.startswith(("*", "?")) or "/" not in p else _absolute(self.folder, p)
            for p in self.names(key)
        ]


def _absolute(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, path))


def _locations(name: str) -> list[str]:
    """Return the folders or the file of a module, without importing anything."""
    top, *inner = name.split(".")
    with contextlib.suppress(ImportError, ValueError):
        spec = importlib.util.find_spec(top) if top.isidentifier() else None
        if spec:
            found = spec.submodule_search_locations or filter(None, [spec.origin])
            paths = [os.path.join(path, *inner) for path in found]
            return [p for path in paths for p in (path, f"{path}.py") if os.path.exists(p)]
    return []


def _installed_copies(folder: str) -> dict[str, str]:
    """Map each package that the tests import from site-packages to its source in the project."""
    marks = [
        os.path.join(glob.escape(folder), within, "*", "__init__.py") for within in ("", "src")
    ]
    own = [os.path.dirname(path) for mark in marks for path in glob.glob(mark)]
    return {
        os.path.realpath(copy): package
        for package in own
        for copy in _locations(os.path.basename(package))
        if os.path.dirname(copy).endswith("-packages")
    }
