"""Measures the threads that start before the first test, as a pool may when it is imported.

Measuring begins with that test, and before Python 3.12 only a thread itself can set its trace
function. So each has a profile function until then, which does that at the thread's next event.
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
