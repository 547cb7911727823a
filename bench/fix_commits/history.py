"""Finds the commits that look like fixes, without running anything."""

import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .faults import edits, faulty_lines
from .statements import language_of

MOST_LINES = 12
TEST = re.compile(
    r"(^|/)(\w+[_-])?(tests?|specs?|testdata|test[_-]\w+|__tests__|__snapshots__|fixtures)/"
    r"|(^|/)(test_[^/]*|conftest|tests?|[^/]*([._-](tests?|spec)|Tests?))\.\w+$"
)
DOCS = re.compile(r"_?(docs?|examples?|bench|benches|benchmarks?)/")
# Rust keeps unit tests in the source file, by custom at its end.
RUST_TESTS = re.compile(r"^(#\[cfg\(test\)\]\s*mod \w+ \{|#\[test\])", re.MULTILINE)


class Problem(Exception):
    """Something that the user must put right."""


@dataclass(frozen=True)
class Fix:
    commit: str
    subject: str
    file: str
    buggy: str  # The file's text without the fix.
    lines: list[int]  # The faulty lines of that text.

    @property
    def faults(self) -> list[str]:
        return [f"{self.file}:{line}" for line in self.lines]


def environment() -> dict[str, str]:
    """Return ours, without the variables by which a git hook points at its repository."""
    local = subprocess.check_output(["git", "rev-parse", "--local-env-vars"], text=True).split()
    return {name: value for name, value in os.environ.items() if name not in local}


class Repository:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.environment = environment()

    def git(self, *arguments: str | Path) -> str:
        command = ["git", "-C", self.folder, *arguments]
        done = subprocess.run(command, env=self.environment, capture_output=True, check=False)
        if done.returncode:
            raise Problem(f"{self.folder}: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout.decode(errors="surrogateescape")

    def commits(self, revisions: list[str], walk: bool) -> list[str]:
        """Return these commits, or with `walk` all that lead to them, newest first."""
        how = "--no-merges" if walk else "--no-walk"
        return self.git("rev-list", how, "--end-of-options", *revisions, "--").split()

    def fixes(self, commits: list[str]) -> Iterator[Fix]:
        return filter(None, map(self.fix, commits))

    def fix(self, commit: str) -> Fix | None:
        """Return the commit's fix, if it changes a test and a few lines of one source file."""
        fields = self.git("diff-tree", "-r", "-z", "--no-commit-id", "--name-status", commit)
        parts = fields.split("\0")
        status = dict(zip(parts[1::2], parts[::2], strict=False))
        tests = {path for path in status if TEST.search(path)}
        sources = [p for p in status.keys() - tests if language_of(p) and not DOCS.match(p)]
        if len(sources) != 1 or status[file := sources[0]] != "M":
            return None
        language = language_of(file)
        tested = any(status[path] != "D" for path in tests)
        if not language or not (tested or language == "rust"):
            return None

        buggy, fixed = (self.git("cat-file", "blob", f"{c}:{file}") for c in (f"{commit}^", commit))
        inline_tests = ""
        if language == "rust":
            (buggy, old_tests), (fixed, inline_tests) = split_tests(buggy), split_tests(fixed)
            tested = tested or inline_tests not in ("", old_tests)
        if not tested or not is_small(buggy.split("\n"), fixed.split("\n")):
            return None
        if not (lines := faulty_lines(buggy, fixed, language)):
            return None
        subject = self.git("rev-list", "-1", "--format=%s", commit).partition("\n")[2].strip()
        return Fix(commit, subject, file, buggy + inline_tests, lines)


def split_tests(rust: str) -> tuple[str, str]:
    found = RUST_TESTS.search(rust)
    return (rust[: found.start()], rust[found.start() :]) if found else (rust, "")


def is_small(old: list[str], new: list[str]) -> bool:
    """Whether the lines removed and added are few. The first test only saves time."""
    return (
        len({*old} ^ {*new}) <= MOST_LINES
        and sum(len(removed) + len(added) for removed, added in edits(old, new)) <= MOST_LINES
    )
