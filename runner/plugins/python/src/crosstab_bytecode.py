"""Compiles each long source once in a run, where Python may write no bytecode of its own.

Otherwise listing its lines would compile it a second time, and a rerun a third.
"""

from __future__ import annotations

import contextlib
import marshal
import os
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import source_hash
from io import FileIO
from typing import Any

# A shorter source compiles in less than a millisecond.
SHORTEST = 2000


def cache_in(folder: str) -> None:
    compile_source = SourceFileLoader.source_to_code
    if compile_source.__module__ == __name__:
        return
    # Tests may replace these while they run.
    rename, getpid = os.rename, os.getpid
    compiled: dict[bytes, Any] = {}

    def cached(loader: Any, data: Any, path: Any, *rest: Any, **options: Any) -> Any:
        if not isinstance(data, bytes) or len(data) < SHORTEST or options:
            return compile_source(loader, data, path, *rest, **options)
        key = source_hash(
            f"{sys.version} {sys.flags.optimize} {path}".encode(errors="replace") + data
        )
        if key in compiled:
            return compiled[key]
        entry = f"{folder}{os.sep}{key.hex()}.code"
        with contextlib.suppress(OSError), FileIO(entry) as file:
            return marshal.loads(file.readall())
        code = compiled[key] = compile_source(loader, data, path, *rest)
        with contextlib.suppress(OSError):
            dumped, draft = marshal.dumps(code), f"{entry}.{getpid()}"
            with FileIO(draft, "w") as file:
                is_whole = file.write(dumped) == len(dumped)
            if is_whole:
                rename(draft, entry)
        return code

    # Python drops the frames of that file from the traceback of a syntax error.
    cached.__code__ = cached.__code__.replace(co_filename="<frozen importlib._bootstrap_external>")
    SourceFileLoader.source_to_code = cached  # type: ignore[assignment]
