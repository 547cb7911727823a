"""Credits the lines that made a cached value to each later test that gets that value.

Python's own cache still does the caching, so nothing is computed again or kept for longer.
"""

from __future__ import annotations

import contextlib
import functools
import sys
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from crosstab_describe import ATOMS
from crosstab_meters import Ran, merge

if TYPE_CHECKING:
    from crosstab_measure import Measurement

# What is followed of one cache in one test, and in all.
MOST_CALLS, MOST_MISSES, MOST_MISSES_IN_ALL = 1000, 100, 2000
PLAIN = functools.cached_property


class Miss:
    """Surrounds the making of a value. `contextmanager` would write to an exception that passes."""

    has_raised_the_limit = False

    def __init__(self, measurement: Measurement | None) -> None:
        self.measurement = measurement
        self.ran: Ran = {}

    def __enter__(self) -> Ran:
        self.limits: tuple[int, int] | None = None
        if not Miss.has_raised_the_limit:
            # Where cached functions call one another, our calls take half of the stack.
            before = sys.getrecursionlimit()
            self.limits = before, min(2 * before + 20, 2**31 - 1)
            Miss.has_raised_the_limit = True
            sys.setrecursionlimit(self.limits[1])
        if self.measurement:
            self.measurement.open_account(self.ran)
        return self.ran

    def __exit__(self, *_exception: object) -> None:
        if self.measurement:
            self.measurement.close_account(self.ran)
        if self.limits:
            Miss.has_raised_the_limit = False
            if sys.getrecursionlimit() == self.limits[1]:
                sys.setrecursionlimit(self.limits[0])


class Follower:
    """Follows one cache, as long as that is cheap."""

    def __init__(self) -> None:
        self.measurement: Measurement | None = None
        self.calls = self.misses = self.misses_in_all = 0

    def begin(self, measurement: Measurement) -> None:
        self.measurement, self.calls, self.misses = measurement, 0, 0
        self.resume()

    def resume(self) -> None:
        """Get in the way of the calls that are still worth following."""
        raise NotImplementedError

    def keeps_more(self) -> bool:
        return self.misses < MOST_MISSES and self.misses_in_all < MOST_MISSES_IN_ALL

    def miss(self) -> Miss:
        is_kept = self.keeps_more()
        self.misses += 1
        self.misses_in_all += is_kept
        return Miss(self.measurement if is_kept else None)

    def note_hit(self, ran: Ran | None) -> None:
        if ran and self.measurement:
            self.measurement.credit(ran)
        self.calls += 1
        if self.calls == MOST_CALLS:
            self.resume()


class CachedFunction(Follower):
    """Stands on both sides of an `lru_cache`: `visible` calls the cache, and that the function."""

    def __init__(self, original: Any, lru_cache: Any) -> None:
        super().__init__()
        self.function = original.__wrapped__
        self.made: dict[object, Ran] = {}
        self.on_call, self.on_miss = functools.partial(int), functools.partial(int)
        self.cache = lru_cache(**original.cache_parameters())(self.on_miss)
        # Each level of a recursion would need more of the stack. Its values build on one another,
        # so any hit stands for all of them.
        self.is_recursive = self.function.__name__ in self.function.__code__.co_names
        self.all_made: Ran = {}
        self.hits = 0
        self.visible = self.cache if self.is_recursive else lru_cache(0)(self.on_call)
        vars(self.visible).update(vars(original))
        if not self.is_recursive:
            self.visible.cache_info = self.cache.cache_info
            self.visible.cache_clear = self.cache.cache_clear
        self.resume()

    def aim(self, call: Any, at: Callable[..., Any]) -> None:
        """Have a partial call another function, which adds no frame. It keeps this object alive."""
        call.__setstate__((at, (), None, {"follower": self}))

    def resume(self) -> None:
        is_watched = self.made and self.calls < MOST_CALLS
        self.aim(self.on_call, self.call if is_watched else self.cache)
        is_spent = self.misses_in_all >= MOST_MISSES_IN_ALL or self.misses >= MOST_CALLS
        self.aim(self.on_miss, self.function if is_spent else self.compute)

    def begin(self, measurement: Measurement) -> None:
        super().begin(measurement)
        if self.all_made:
            self.hits = self.cache.cache_info().hits

    @staticmethod
    def key(value: object, arguments: tuple[Any, ...], options: dict[str, Any]) -> object:
        """Tell entries apart without the `__hash__` of the program's objects."""
        given = (*arguments, *options.values())
        return id(value), hash(tuple([it for it in given if id(type(it)) in ATOMS]))

    def call(self, /, *arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        value = self.cache(*arguments, **options)
        self.note_hit(self.made.get(self.key(value, arguments, options)))
        return value

    def compute(self, /, *arguments: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        self.aim(self.on_call, self.cache)
        self.aim(self.on_miss, self.function)
        try:
            with self.miss() as ran:
                value = self.function(*arguments, **options)
            if ran and self.is_recursive and self.measurement:
                self.measurement.polls.add(self.poll)
                merge(self.all_made, ran)
            elif ran:
                self.made[self.key(value, arguments, options)] = ran
            return value
        finally:
            self.resume()

    def poll(self) -> Ran:
        before, self.hits = self.hits, self.cache.cache_info().hits
        return self.all_made if self.hits and self.hits != before else {}


class CachedProperty(Follower):
    """Gives a `cached_property` one of two other classes, while it is followed."""

    def __init__(self, descriptor: Any) -> None:
        super().__init__()
        self.descriptor = descriptor
        # By the id of the instance.
        self.made: dict[int, tuple[weakref.ref[Any], Ran]] = {}
        self.has_survivors = False
        descriptor._crosstab_follower = self
        self.resume()

    def begin(self, measurement: Measurement) -> None:
        self.made = {key: it for key, it in list(self.made.items()) if it[0]() is not None}
        self.has_survivors = bool(self.made)
        super().begin(measurement)

    def resume(self) -> None:
        is_watched = self.has_survivors and self.calls < MOST_CALLS
        self.descriptor.__class__ = (
            _Read if is_watched else _Computed if self.keeps_more() else PLAIN
        )

    def get(self, instance: object, owner: type | None) -> Any:
        __tracebackhide__ = True
        values = _values_of(instance)
        if self.descriptor.attrname in values:
            alive, ran = self.made.get(id(instance), (None, None))
            self.note_hit(ran if alive and alive() is instance else None)
            return values[self.descriptor.attrname]
        self.descriptor.__class__ = PLAIN
        try:
            with self.miss() as ran:
                value = PLAIN.__get__(self.descriptor, instance, owner)
            with contextlib.suppress(TypeError):
                self.made.update({id(instance): (weakref.ref(instance), ran)} if ran else {})
            return value
        finally:
            self.resume()


def _values_of(instance: object) -> Any:
    try:
        return object.__getattribute__(instance, "__dict__")
    except AttributeError:
        return {}


class _Computed(PLAIN):  # type: ignore[type-arg]
    """Hears of each value that is computed."""

    _crosstab_follower: CachedProperty

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        __tracebackhide__ = True
        return self if instance is None else self._crosstab_follower.get(instance, owner)


class _Read(_Computed):
    """Hears of each read too: Python asks a descriptor that can set before it asks the instance."""

    def __set__(self, instance: object, value: object) -> None:
        _values_of(instance)[self.attrname] = value

    def __delete__(self, instance: object) -> None:
        if self.attrname not in _values_of(instance):
            raise AttributeError(self.attrname)
        del _values_of(instance)[self.attrname]
        self._crosstab_follower.made.pop(id(instance), None)
