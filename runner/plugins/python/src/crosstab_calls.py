"""Notes how pytest was called, so that its tests can be run again."""

from __future__ import annotations

import os
import sys

import pytest

from crosstab_journal import Journal

# As they are before any code of the project has run.
PATH = list(sys.path)
ENVIRONMENT = {name: to for name, to in os.environ.items() if not name.startswith("PYTEST_XDIST_")}


def note_call(journal: Journal, config: pytest.Config, items: list[pytest.Item]) -> None:
    """Note this call without its paths, and the path of each test's file from here."""
    folder = config.invocation_params.dir
    options = [str(word) for word in config.invocation_params.args]
    for path in config.option.file_or_dir or []:
        if path in options:
            del options[len(options) - 1 - options[::-1].index(path)]
    paths = {item.nodeid.partition("::")[0]: item for item in items}
    files = {
        file: os.path.relpath(getattr(item, "path", None) or item.fspath, folder)  # type: ignore[attr-defined, unused-ignore]
        for file, item in paths.items()
    }
    journal.note(
        "call",
        folder=str(folder),
        python=sys.executable,
        path=PATH,
        environment=ENVIRONMENT,
        options=options,
        files=files,
    )
