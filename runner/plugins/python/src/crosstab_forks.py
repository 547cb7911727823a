"""Runs trials in forks of a process that has collected its tests, for as long as Crosstab asks.

docs/internals/journal.md describes what is said over the socket.
"""

from __future__ import annotations

import contextlib
import gc
import json
import os
import resource
import signal
import socket
import time
import traceback
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

from crosstab_journal import PLAN
from crosstab_swap import Swapper

# Reports a test by its name, its status and its message.
Tell = Callable[[str, str, str], None]
Run = Callable[[list[str], Tell], None]
KEPT_CHARACTERS = 2000
MORE_BYTES = 1 << 30
# A test that waits uses no processor, so it gets so many times its limit by the clock, and more.
BY_THE_CLOCK, MORE_SECONDS = 4, 2


def failure(error: BaseException) -> str:
    """Return the kind of error with the lines of its stack, and then what it says."""
    lines = [line for _, line in traceback.walk_tb(error.__traceback__)]
    try:
        said = str(error)[:KEPT_CHARACTERS]
    except Exception:
        said = ""
    return f"{type(error).__name__} at {lines[:50]}\n{said}"


def _limit_memory() -> None:
    """Make a fork that eats memory fail by itself, which is cheaper than being ended with us."""
    with contextlib.suppress(OSError, ValueError), open("/proc/self/statm") as sizes:
        most = int(sizes.read().split()[0]) * resource.getpagesize() + MORE_BYTES
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def _trial(request: dict[str, Any], swapper: Swapper, run: Run, send: Callable[..., None]) -> None:
    process, limits, began = os.getpid(), iter(request["tests"]), time.process_time()
    # Tests may replace these while they run.
    getpid, leave, clock, set_timer = os.getpid, os._exit, time.process_time, signal.setitimer

    def start_next() -> None:
        nonlocal began
        _, seconds = next(limits, ("", 1.0))
        set_timer(signal.ITIMER_PROF, seconds)
        set_timer(signal.ITIMER_REAL, BY_THE_CLOCK * seconds + MORE_SECONDS)
        began = clock()

    def tell(name: str, status: str, message: str) -> None:
        if getpid() != process:
            leave(0)
        send(
            {
                "ran": {
                    "name": name,
                    "status": status,
                    "message": message,
                    "seconds": clock() - began,
                }
            }
        )
        if status == "failed" and request["until_failure"]:
            leave(0)
        start_next()

    for number in (signal.SIGPROF, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if request["swap"] and not swapper.swap(**request["swap"]):
        send("unfit")
        return
    _limit_memory()
    start_next()
    run([name for name, _ in request["tests"]], tell)


def _wait_for(child: int, seconds: float) -> None:
    """Wait, and kill a fork that has taken over its own timers."""

    def kill(_number: int, _frame: object) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL)

    signal.signal(signal.SIGALRM, kill)
    signal.setitimer(signal.ITIMER_REAL, BY_THE_CLOCK * seconds + 2 * MORE_SECONDS)
    os.waitpid(child, 0)
    signal.setitimer(signal.ITIMER_REAL, 0)


def _fork(work: Callable[[], None]) -> int:
    def in_child(leave: Callable[[int], NoReturn]) -> NoReturn:
        try:
            work()
        finally:
            leave(0)

    with warnings.catch_warnings():
        # Python warns of a fork while threads run. If one hangs it, a timer ends it.
        warnings.simplefilter("ignore", DeprecationWarning)
        child = os.fork()
    return child or in_child(os._exit)


def serve(names: list[str], run: Run) -> None:
    """Offer these tests, and have `run` run some of them in each fork."""
    address, plan = os.environ.pop("CROSSTAB_FORKS"), os.environ.pop(PLAN)
    encode, swapper = json.JSONEncoder(ensure_ascii=False).encode, Swapper()
    # The collector would touch every object, and so have each fork copy every page.
    gc.freeze()
    with socket.socket(socket.AF_UNIX) as channel:
        channel.settimeout(None)
        channel.connect(address)

        def send(reply: object) -> None:
            channel.sendall(f"\n{encode(reply)}\n".encode(errors="replace"))

        send({"tests": names})
        for line in channel.makefile("rb"):
            request = json.loads(line)
            if request["swap"]:
                swapper.learn(request["swap"]["path"], request["swap"]["before"])
            child = _fork(lambda: _trial(request, swapper, run, send))  # noqa: B023
            _wait_for(child, sum(seconds for _, seconds in request["tests"]))
            send("done")
    os.environ.update({"CROSSTAB_FORKS": address, PLAN: plan})
