"""Keeps a rerun of a few tests from replacing the reports that the whole run wrote.

A report may come from pytest, from any plug-in or from a `conftest.py`, so no list of options could
name them all. But all are opened outside the tests. There, a file that exists is copied before it
is written, and the copy stands for it from then on.
"""

from __future__ import annotations

import builtins
import io
import os
import shutil
import tempfile
from typing import Any


def divert_writes(scratch: str, outside_tests: str) -> None:
    """Put the copies in `scratch`. The variable `outside_tests` is set while no test runs."""
    real_open = builtins.open
    copies: dict[str, str] = {}

    def diverted_open(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        if isinstance(file, (str, os.PathLike)) and not isinstance(os.fspath(file), bytes):
            path = os.path.abspath(file)
            is_report = outside_tests in os.environ and not path.startswith(scratch)
            if is_report and path not in copies and set(mode) & set("wa+") and os.path.isfile(path):
                copy = os.path.join(tempfile.mkdtemp(dir=scratch), os.path.basename(path))
                copies[path] = shutil.copyfile(path, copy)
            file = copies.get(path, file)
        return real_open(file, mode, *arguments, **options)

    builtins.open = io.open = diverted_open
