"""Runs trials in forks of a process that has collected its tests, for as long as Crosstab asks.

docs/internals/journal.md describes the orders of a trial.
"""

from __future__ import annotations

import contextlib
import functools
import gc
import json
import os
import resource
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

from crosstab_journal import PLAN, Journal
from crosstab_swap import Swapper

# Reports a test by its name, its status and its message.
Tell = Callable[[str, str, str], None]
Run = Callable[[list[str], Tell], None]
KEPT_CHARACTERS, KEPT_FRAMES = 2000, 50
MORE_BYTES = 1 << 30
THREADS = "/proc/self/task"
# A test that waits uses no processor, so it gets so many times its limit by the clock, and more.
BY_THE_CLOCK, MORE_SECONDS = 4, 2


def failure(error: BaseException) -> str:
    """Return the kind of error with what it says, and then the places of its stack."""
    frames = list(traceback.walk_tb(error.__traceback__))[:KEPT_FRAMES]
    places = (f"\n    at {frame.f_code.co_filename}:{line}" for frame, line in frames)
    try:
        said = str(error)[:KEPT_CHARACTERS]
    except Exception:
        said = ""
    return f"{type(error).__name__}: {said}{''.join(places)}"


def _limit_memory() -> None:
    """Make a fork that eats memory fail by itself, which is cheaper than being ended with us."""
    with contextlib.suppress(OSError, ValueError), open("/proc/self/statm") as sizes:
        most = int(sizes.read().split()[0]) * resource.getpagesize() + MORE_BYTES
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def _trial(trial: dict[str, Any], journal: Journal, swapper: Swapper, run: Run) -> None:
    process, limits, began = os.getpid(), iter(trial["limits"].items()), time.process_time()
    # Tests may replace these while they run.
    getpid, leave, clock, set_timer = os.getpid, os._exit, time.process_time, signal.setitimer

    def start_next() -> None:
        nonlocal began
        name, seconds = next(limits, (None, 1.0))
        if name is not None:
            journal.note("start", name=name)
        set_timer(signal.ITIMER_PROF, seconds)
        set_timer(signal.ITIMER_REAL, BY_THE_CLOCK * seconds + MORE_SECONDS)
        began = clock()

    def tell(name: str, status: str, message: str) -> None:
        if getpid() != process:
            leave(0)
        took = clock() - began
        journal.note("end", name=name, status=status, message=message, output="", seconds=took)
        if status == "failed" and trial["until_failure"]:
            leave(0)
        start_next()

    for number in (signal.SIGPROF, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if trial["change"] and not swapper.swap(**trial["change"]["file"]):
        journal.note("declined")
        return
    _limit_memory()
    start_next()
    run(list(trial["limits"]), tell)


def _fork(work: Callable[[], None]) -> int:
    def in_child(leave: Callable[[int], NoReturn]) -> NoReturn:
        try:
            work()
        finally:
            leave(0)

    with warnings.catch_warnings():
        # Python warns of the fork that `_has_threads` makes.
        warnings.simplefilter("ignore", DeprecationWarning)
        child = os.fork()
    return child or in_child(os._exit)


def _has_threads() -> bool:
    """Tell whether other threads run, which would be missing in a fork."""

    def has_native_threads() -> bool:
        return os.path.isdir(THREADS) and len(os.listdir(THREADS)) > 1

    if len(sys._current_frames()) > 1:
        return True
    if has_native_threads():
        # A library that allows for forks, as NumPy's OpenBLAS does, ends its threads before one.
        os.waitpid(_fork(lambda: None), 0)
    return has_native_threads()


def _next_orders(path: str, lobby: str) -> dict[str, Any] | None:
    """Wait for the orders of a trial. There are none once Crosstab is done with this process."""
    began = time.monotonic()
    while not os.path.exists(path):
        if not os.path.exists(lobby):
            return None
        time.sleep(min(0.0002 + (time.monotonic() - began) / 16, 0.02))
    with open(path, "rb") as file:
        orders: dict[str, Any] = json.load(file)
    os.remove(path)
    return orders if orders["trial"] else None


def serve(lobby: str, names: list[str], run: Run) -> None:
    """Offer these tests, and have `run` run some of them in each fork."""
    path = f"{lobby}.{os.getpid()}"
    if _has_threads():
        Journal(lobby).note("ready", orders=path, tests=[])
        return
    plan, swapper = os.environ.pop(PLAN), Swapper()
    # The collector would touch every object, and so have each fork copy every page.
    gc.freeze()
    Journal(lobby).note("ready", orders=path, tests=names, forks=True)
    while orders := _next_orders(path, lobby):
        trial, journal = orders["trial"], Journal(orders["journal"])
        if trial["change"]:
            swapper.learn(trial["change"]["file"]["path"], trial["change"]["file"]["before"])
        os.waitpid(_fork(functools.partial(_trial, trial, journal, swapper, run)), 0)
        journal.note("ready")
    os.environ[PLAN] = plan
