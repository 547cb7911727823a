"""Finds where two values first differ, since pytest shows only the ends of long ones."""

from __future__ import annotations

import itertools
from typing import Any

# The characters that are kept on each side of the difference.
AROUND = 80
DEEPEST = 20


def _differing_key(left: Any, right: Any) -> list[Any]:
    """Return the first key or index under which two like containers differ, if there is one."""
    if isinstance(left, dict) and isinstance(right, dict):
        keys: Any = (key for key in left if key in right)
    elif any(isinstance(left, kind) and isinstance(right, kind) for kind in (list, tuple)):
        keys = range(min(len(left), len(right)))
    else:
        return []
    differing = (key for key in keys if left[key] is not right[key] and left[key] != right[key])
    return next(([key] for key in differing), [])


def first_difference(left: Any, right: Any) -> list[str]:
    """Return the lines that a failure's message gains, or none if pytest's own are better."""
    path = ""
    for _ in range(DEEPEST):
        found = _differing_key(left, right)
        if not found:
            break
        left, right = left[found[0]], right[found[0]]
        path += f"[{found[0]!r}]"
    if isinstance(left, dict) and isinstance(right, dict):
        left, right = (
            {key: value for key, value in one.items() if key not in other}
            for one, other in ((left, right), (right, left))
        )
        path += ", where only one side has these keys"
    elif not path and not (
        isinstance(left, (str, bytes, list, tuple)) and type(right) is type(left)
    ):
        return []
    texts = [repr(left), repr(right)]
    pairs = zip(texts[0], texts[1])
    shared = sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
    start, end = max(shared - AROUND, 0), shared + AROUND
    left, right = (text[start:end].replace("\n", " ") for text in texts)
    where = f" at {path}" if path.startswith("[") else path
    return [f"» first difference{where}", f"» left: {left}", f"» right: {right}"]
