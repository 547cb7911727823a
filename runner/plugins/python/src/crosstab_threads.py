"""Keeps the meter's trace function in every thread.

Measuring begins with the first test, and before Python 3.12 only a thread itself can set its trace
function. So one that starts earlier, as a pool may when it is imported, has a profile function
until then, which does that at the thread's next event.
"""

from __future__ import annotations

import sys
import threading
from types import FrameType

_has_begun = False


def _on_event(_frame: FrameType, _event: str, _argument: object) -> None:
    if _has_begun:
        sys.setprofile(None)
        if sys.gettrace() is None:
            # `threading.gettrace` gives this since Python 3.10.
            sys.settrace(getattr(threading, "_trace_hook", None))


def watch() -> None:
    """Follow the threads that start from now on, unless a profiler does."""
    is_free = getattr(threading, "_profile_hook", None) is None
    if is_free and not _has_begun and not hasattr(sys, "monitoring"):
        threading.setprofile(_on_event)


def begin() -> None:
    """Give those threads the trace function that new ones get, if there is one."""
    global _has_begun
    _has_begun = True
    if getattr(threading, "_profile_hook", None) is _on_event:
        threading.setprofile(None)


class TraceFunction:
    """The meter's trace function, which a test may take away, as may an overflow of the stack."""

    def __init__(self) -> None:
        self.start = getattr(threading, "_trace_hook", None) if sys.gettrace() else None

    def restore(self) -> None:
        """Put it back as a new thread would get it, but leave a debugger's in its place."""
        if self.start and sys.gettrace() is None:
            sys.settrace(self.start)
        if self.start and getattr(threading, "_trace_hook", None) is None:
            threading.settrace(self.start)
