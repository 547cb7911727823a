"""Gives a process the chance to report its lines, however it ends."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import NoReturn

SECONDS_TO_SAVE = 5

# The C library holds pointers to these.
_native_handlers: list[object] = []


def call_before_death(report: Callable[[], None]) -> None:
    """Call `report` on `os._exit`, SIGTERM or a crash of this process, but not of its forks."""
    real_exit, process, getpid = os._exit, os.getpid(), os.getpid

    def save() -> None:
        if getpid() == process:
            with contextlib.suppress(Exception):
                report()

    def save_and_exit(status: int) -> NoReturn:
        save()
        real_exit(status)

    os._exit = save_and_exit
    if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
        _save_on_request(save)
        _save_on_crash(save)


def _save_on_request(save: Callable[[], None]) -> None:
    if signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        return

    def save_and_die(number: int, _frame: object) -> None:
        save()
        signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)

    # A fork must die of SIGTERM as it would without us. A handler in Python can miss the signal,
    # and whoever sent it then waits for ever. So the signal is held until the handler is gone.
    forking = threading.local()

    def hold() -> None:
        forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])

    def release() -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, forking.mask)

    def restore() -> None:
        if signal.getsignal(signal.SIGTERM) is save_and_die:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        release()

    signal.signal(signal.SIGTERM, save_and_die)
    os.register_at_fork(before=hold, after_in_parent=release, after_in_child=restore)


def _save_on_crash(save: Callable[[], None]) -> None:
    """Save when C code crashes.

    Python's own handlers run between instructions, and after a crash there are no more. This one
    is called from C. That is not safe, but the process is lost anyway, and an alarm ends it.
    """
    try:
        import ctypes
    except ImportError:
        return
    libc = ctypes.CDLL(None)
    libc.signal.restype = ctypes.c_void_p
    previous: dict[int, int | None] = {}

    def on_crash(number: int) -> None:
        libc.signal(number, ctypes.c_void_p(previous[number]))
        libc.signal(signal.SIGALRM, None)
        libc.alarm(SECONDS_TO_SAVE)
        try:
            save()
        finally:
            os.kill(os.getpid(), number)

    handler = ctypes.CFUNCTYPE(None, ctypes.c_int)(on_crash)
    _native_handlers.append(handler)
    for number in (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGABRT):
        previous[number] = libc.signal(number, handler)
