"""Knows when code runs only to format a failure, as a `__repr__` mostly does.

No library announces that, so this wraps their private helpers. Where a version lacks them, such
code counts as part of the failing test, and the verdict is the same.
"""

from __future__ import annotations

import contextlib
import functools
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

# Each is called with True as formatting begins, and with False as it ends.
listeners: list[Callable[[bool], None]] = []
_is_formatting = False
_watched: set[str] = set()


def set_formatting(now: bool) -> None:
    global _is_formatting
    if now != _is_formatting:
        _is_formatting = now
        for listener in listeners:
            listener(now)


@contextlib.contextmanager
def formatting() -> Iterator[None]:
    before = _is_formatting
    set_formatting(True)
    try:
        yield
    finally:
        set_formatting(before)


def _wrap(owner: object, name: str, around: Callable[..., Any]) -> None:
    """Have `around` make each call of a function, if this version of its library has it."""
    original = getattr(owner, name, None)
    if original:

        @functools.wraps(original)
        def wrapper(*arguments: Any, **options: Any) -> Any:
            return around(lambda: original(*arguments, **options))

        setattr(owner, name, wrapper)


def _formats(call: Callable[[], Any]) -> Any:
    with formatting():
        return call()


def _begins(call: Callable[[], Any]) -> Any:
    set_formatting(True)
    return call()


def _ends(call: Callable[[], Any]) -> Any:
    try:
        return call()
    finally:
        set_formatting(False)


def _begins_if_any(call: Callable[[], Any]) -> Any:
    differences = call()
    if differences:
        set_formatting(True)
    return differences


def _watch_pytest(rewrite: Any) -> None:
    """Follow a rewritten `assert` that has failed, from its first helper to its last."""
    # Without the last helper, formatting would begin and never end.
    if not hasattr(rewrite, "_format_explanation"):
        return
    for name in ("_call_reprcompare", "_saferepr"):
        _wrap(rewrite, name, _begins)
    _wrap(rewrite, "_format_explanation", _ends)
    # The test's own message is computed after this helper is looked up, but before it is called.
    format_message = vars(rewrite).pop("_format_assertmsg", None)

    def look_up(name: str) -> object:
        if name != "_format_assertmsg" or not format_message:
            raise AttributeError(name)
        set_formatting(True)
        return format_message

    rewrite.__getattr__ = look_up


def _watch_unittest(case: Any) -> None:
    case.repr = repr
    for name in ("repr", "safe_repr", "_common_shorten_repr"):
        _wrap(case, name, _formats)
    if hasattr(case, "pprint"):
        case.pprint = types.SimpleNamespace(**vars(case.pprint))
        _wrap(case.pprint, "pformat", _formats)
    # `assertCountEqual` formats with `%r`, which no function can stand in for.
    if hasattr(case.TestCase, "_truncateMessage"):
        for name in ("_count_diff_all_purpose", "_count_diff_hashable"):
            _wrap(case, name, _begins_if_any)
        _wrap(case.TestCase, "_truncateMessage", _ends)


def _watch_mock(mock: Any) -> None:
    _wrap(mock, "_format_call_signature", _formats)


def watch() -> None:
    """Follow the assertions of the libraries that have been imported by now."""
    libraries = {
        "_pytest.assertion.rewrite": _watch_pytest,
        "unittest.case": _watch_unittest,
        "unittest.mock": _watch_mock,
    }
    for name, follow in libraries.items():
        if name in sys.modules and name not in _watched:
            _watched.add(name)
            follow(sys.modules[name])
