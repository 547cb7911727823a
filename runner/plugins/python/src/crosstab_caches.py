"""Finds the project's uses of the caches in `functools`, as its modules are imported."""

from __future__ import annotations

import functools
import os
from types import FunctionType
from typing import Any
from weakref import WeakSet

from crosstab_sources import INSTALLED

LIBRARY = os.path.dirname(functools.__file__) + os.sep
# A function that names one of these may look at the stack, which must then stay as it is.
STACK_READERS = frozenset(["warn", "_getframe", "currentframe", "stack", "getrecursionlimit"])

# Each has a method `begin`, which takes the measurement as a test begins.
followers: WeakSet[Any] = WeakSet()
_is_watching = False


def _is_followed(function: object) -> bool:
    if type(function) is not FunctionType or "<locals>" in function.__qualname__:
        return False
    code = function.__code__
    is_foreign = code.co_filename.startswith((LIBRARY, "<")) or INSTALLED.search(code.co_filename)
    return not is_foreign and STACK_READERS.isdisjoint(code.co_names)


def watch() -> None:
    """Follow the caches that are defined from now on."""
    global _is_watching
    if _is_watching:
        return
    _is_watching = True
    lru_cache, set_name = functools.lru_cache, functools.cached_property.__set_name__

    def followed(cache: Any) -> Any:
        if not _is_followed(cache.__wrapped__):
            return cache
        from crosstab_cached import CachedFunction

        follower = CachedFunction(cache, lru_cache)
        followers.add(follower)
        return follower.visible

    @functools.wraps(lru_cache)
    def followed_cache(maxsize: Any = 128, typed: bool = False) -> Any:
        made = lru_cache(maxsize, typed)
        return followed(made) if callable(maxsize) else lambda function: followed(made(function))

    def on_name(descriptor: Any, owner: type, name: str) -> None:
        set_name(descriptor, owner, name)
        if type(descriptor) is functools.cached_property and _is_followed(descriptor.func):
            from crosstab_cached import CachedProperty

            followers.add(CachedProperty(descriptor))

    functools.lru_cache = followed_cache
    functools.cached_property.__set_name__ = on_name  # type: ignore[assignment, method-assign]
