"""Stops the run before its first test, if a tool lacks private parts that the plug-in needs."""

from __future__ import annotations

import os
from typing import NoReturn

from crosstab_journal import Orders


def refuse(tool: str, cure: str) -> NoReturn:
    """End this process, and have Crosstab say why. No handler of the runner can prevent it."""
    message = f"crosstab does not work with this version of {tool}. {cure}"
    Orders().journal.note("error", message=message)
    os._exit(2)


def require(tool: str, owner: object, *attributes: str) -> None:
    """Refuse to go on unless `owner`, a part of `tool`, has all these attributes."""
    for name in attributes:
        if not hasattr(owner, name):
            refuse(tool, f"It has no `{name}`. Use an older {tool}, or a newer crosstab.")
