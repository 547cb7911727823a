"""What the probes call while a test runs: it keeps each thread's events in memory."""

from __future__ import annotations

import itertools
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

T = TypeVar("T")

# How far past the limit a thread's events may grow between two clean-ups.
SLACK = 10_000

_owners = itertools.count(1)


def new_owner() -> str:
    """The end of a definition or use whose variable belongs to something new."""
    return f" {next(_owners)}"


@dataclass(frozen=True)
class Recording:
    """Events in order and, if they passed the limit, the distinct ones that came after."""

    events: list[str] = field(default_factory=list)
    beyond: frozenset[str] = frozenset()

    def sites(self) -> frozenset[str]:
        """The distinct entries and statements."""
        return self.beyond | _sites(self.events)

    def __add__(self, later: Recording) -> Recording:
        if self.beyond:
            return Recording(self.events, self.beyond | later.sites())
        return Recording(self.events + later.events, later.beyond)


def _sites(events: list[str]) -> frozenset[str]:
    return frozenset(event for event in set(events) if event[0] in "es")


class Tape:
    """The events of all threads since they were last taken."""

    def __init__(self, limit: int, on_full: Callable[[Recording], None]) -> None:
        self.limit = limit
        self.on_full = on_full
        self.threads: list[tuple[threading.Thread, list[str]]] = []
        self.beyond: frozenset[str] = frozenset()
        # For the id of each object that had a field set: its owner, and its weak reference or type.
        self.objects: dict[int, tuple[str, object]] = {}

    def trim(self, events: list[str]) -> None:
        first = not self.beyond
        self.beyond |= _sites(events[self.limit :])
        del events[self.limit :]
        if first:
            self.on_full(Recording(list(events), self.beyond))

    def take(self) -> Recording:
        """The main thread's events, then each other's in an order that timing cannot change."""
        taken = []
        for entry in list(self.threads):
            thread, events = entry
            if not thread.is_alive():
                self.threads = [other for other in self.threads if other is not entry]
            part = events[:]
            del events[: len(part)]
            if part:
                taken.append((thread is not threading.main_thread(), part))
        joined: list[str] = []
        for other_thread, part in sorted(taken):
            joined += ["t", *part] if other_thread else part
        beyond, self.beyond = self.beyond, frozenset()
        return Recording(joined[: self.limit], beyond | _sites(joined[self.limit :]))


class Recorder(threading.local):
    """The probes' entry points. Each returns None or its last argument, to fit in an expression."""

    def __init__(self, tape: Tape) -> None:
        self.tape = tape
        self.events: list[str] = []
        self.emit = self.events.append
        self.most = tape.limit + SLACK
        self.objects = tape.objects
        self.new_owner = new_owner
        tape.threads.append((threading.current_thread(), self.events))

    def step(self, event: str) -> None:
        """Emits the start of a call or of a loop's turn. No run is long without many of these."""
        if len(self.events) > self.most:
            self.tape.trim(self.events)
        self.emit(event)

    def define(self, event: str, holder: T) -> T:
        key = id(holder)
        known = self.objects.get(key)
        if known is None or _is_stale(known[1], holder):
            # Holding the object would keep it alive, and its id alone may pass to another.
            try:
                witness: object = weakref.ref(holder, partial(self.objects.pop, key))
            except TypeError:
                witness = type(holder)
            known = self.objects[key] = (new_owner(), witness)
        self.emit(event + known[0])
        return holder

    def use(self, event: str, holder: T) -> T:
        known = self.objects.get(id(holder))
        if known is not None and not _is_stale(known[1], holder):
            self.emit(event + known[0])
        return holder

    def resumable(self, leave: str) -> Resumable:
        return Resumable(self, leave)


def _is_stale(witness: object, holder: object) -> bool:
    return type(witness) is not weakref.ref and witness is not type(holder)


class Resumable:
    """One run of a generator or coroutine, which leaves at each suspension."""

    def __init__(self, recorder: Recorder, leave: str) -> None:
        self.recorder = recorder
        self.leave = leave
        self.running = True

    def suspend(self, value: T) -> T:
        if self.running:
            self.running = False
            self.recorder.emit(self.leave)
        return value

    def resume(self, event: str, value: T) -> T:
        if not self.running:
            self.running = True
            self.recorder.emit(event)
        return value

    def step(self, event: str) -> None:
        """Emits a statement. An exception thrown in from outside skips `resume`, so ask again."""
        if not self.running:
            self.resume("r" + event[1:], None)
        self.recorder.step(event)
