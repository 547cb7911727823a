"""Reads Crosstab's orders and appends to its journal, as docs/internals/journal.md describes."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import Any

PLAN = "CROSSTAB_PLAN"
KEPT_OUTPUT = 1 << 20
KEPT_MESSAGE = 1 << 16


def abridged(message: str) -> str:
    """Keep the start of a long message, which says what failed, and its end, which says where."""
    half = KEPT_MESSAGE // 2
    return (
        message if len(message) <= KEPT_MESSAGE else f"{message[:half]}\n[...]\n{message[-half:]}"
    )


class Journal:
    """A file that many processes append to."""

    def __init__(self, path: str) -> None:
        self.path = path
        # Tests may replace these while they run.
        self.calls = (os.open, os.write, os.close, json.JSONEncoder(ensure_ascii=False).encode)

    def note(self, event: str, **fields: object) -> None:
        """Append a line in one write. The file is not held open, since a test may close it."""
        open_file, write, close, encode = self.calls
        line = (encode({"event": event, **fields}) + "\n").encode(errors="replace")
        file = open_file(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        try:
            while line:
                line = line[write(file, line) :]
        finally:
            close(file)


class Orders:
    """What this process is to run."""

    def __init__(self) -> None:
        with open(os.environ[PLAN], "rb") as file:
            plan: dict[str, Any] = json.load(file)
        self.journal = Journal(plan["journal"])
        self.root: str = plan["root"]
        self.only: set[str] | None = None if plan["only"] is None else set(plan["only"])
        self.done: set[str] = set(plan["done"])
        self.share: tuple[int, int] = plan["share"]
        self.measures: bool = plan["coverage"] and "CROSSTAB_TRACE_DIR" not in os.environ
        self.branches: bool = plan["branches"]
        self.inspection: dict[str, Any] | None = plan["inspection"]
        self.is_rerun: bool = plan["rerun"]
        self.lobby: str | None = plan.get("warm")
        self.scratch: str = os.path.dirname(self.journal.path)

    def keep_in_one_process(self) -> None:
        """Give every test to the first share, for a report or a threshold that needs them all."""
        if self.share[0] == 0:
            self.share = (0, 1)
        else:
            self.only = set()

    def choose(self, tests: Iterable[str]) -> set[str]:
        """Announce this process's share of `tests`, and return those that have yet to run."""
        index, shares = self.share
        names = sorted(set(tests))
        mine = names[len(names) * index // shares : len(names) * (index + 1) // shares]
        mine = [name for name in mine if self.only is None or name in self.only]
        self.journal.note("found", group=" ".join([*mine[:1], *mine[-1:]]), count=len(mine))
        return set(mine) - self.done
