"""Credits lines to tests, and writes each test to the journal, whichever runner runs them."""

from __future__ import annotations

import atexit
import contextlib
import json
import os
import shlex
import sys
import threading
import traceback
import zlib
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType, TracebackType
from typing import TYPE_CHECKING, Any

import crosstab_caches
import crosstab_formatting
import crosstab_threads
from crosstab_journal import KEPT_OUTPUT, PLAN, Journal, Orders, abridged
from crosstab_meters import (
    Database,
    Meter,
    Monitor,
    OurCoverage,
    Place,
    Ran,
    TheirCoverage,
    merge,
    without_coverage_py,
)
from crosstab_private import refuse
from crosstab_sources import Sources
from crosstab_test_code import TestCode
from crosstab_turn import Turn

if TYPE_CHECKING:
    from crosstab_cases import Cases
    from crosstab_settings import Settings

# Tells a child process which test started it, and what to measure.
CHILD = "CROSSTAB_CHILD"
# A process is measured once, though it may run several suites.
_measurement: Measurement | None = None


def record(places: Iterable[Place], *, branch: bool) -> dict[str, list[Any]]:
    """Put one file's places as the journal has them, with branches named as coverage.py's are."""
    steps = {(p[0], max(p[1], 0)) for p in places if isinstance(p, tuple)}
    lines = {p for p in places if isinstance(p, int)}.union(*steps)
    branches = [[start, f"to {end or 'exit'}", 1] for start, end in steps if branch and start > 0]
    return {"lines": [line for line in lines if line and line > 0], "branches": branches}


class Measurement:
    """What this process has run for the current test."""

    def __init__(
        self, journal: Journal, sources: Sources, meter: Meter, turn: Turn, *, branch: bool
    ) -> None:
        self.journal, self.sources, self.meter, self.branch = journal, sources, meter, branch
        self.test: str | None = None
        self.turn, self.count = turn, 0
        self.trace_function = crosstab_threads.TraceFunction()
        self.test_code = TestCode(sources)
        self.cases: Cases | None = None
        # The test's lines, and then those of each piece of shared work that is under way.
        self.accounts: list[Ran] = [{}]
        self.shared: dict[object, Ran] = {}
        # Earlier work that has been used since the last collection, and who else to ask for it.
        self.used: dict[int, Ran] = {}
        self.polls: set[Callable[[], Ran]] = set()
        self.lock = threading.RLock()
        self.outlined: set[str] = set()
        self.is_formatting = False
        self.for_children = json.dumps([journal.path, turn.path, sources.choice, branch])
        self.quote = json.encoder.encode_basestring_ascii
        crosstab_formatting.listeners.append(self.on_formatting)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self.on_fork)

    def collect(self) -> None:
        with self.lock:
            taken = self.meter.take()
            if not (taken or self.used or self.polls):
                return
            used, self.used = self.used, {}
            found = [taken, *used.values(), *[poll() for poll in list(self.polls)]]
            for account in () if self.is_formatting else self.accounts:
                for ran in found:
                    merge(account, ran)

    def credit(self, ran: Ran) -> None:
        """Count these lines as if they had run just now."""
        self.used[id(ran)] = ran

    def cut(self) -> Ran:
        """Take away the test's lines so far."""
        with self.lock:
            self.collect()
            ran, self.accounts[0] = self.accounts[0], {}
            return ran

    def on_formatting(self, begins: bool) -> None:
        self.collect()
        self.is_formatting = begins

    def begin(self, test: str, module: object) -> None:
        """Credit what runs from now on, here and in child processes, to `test` of `module`."""
        self.trace_function.restore()
        if isinstance(module, ModuleType):
            self.test_code.prepare(module)
        if self.test_code.marker:
            from crosstab_cases import Cases

            self.cases = Cases(self)
        self.cut()
        self.test, self.count = test, self.turn.give(self.quote(test))
        os.environ[CHILD] = f"[{self.quote(test)}, {self.count}, {self.for_children}]"
        for follower in list(crosstab_caches.followers):
            follower.begin(self)

    def open_account(self, ran: Ran) -> None:
        """Gather in `ran` the lines of some work that later tests may use."""
        with self.lock:
            self.collect()
            self.accounts.append(ran)

    def close_account(self, ran: Ran) -> None:
        with self.lock:
            self.collect()
            self.accounts = [account for account in self.accounts if account is not ran]

    def is_sharing(self) -> bool:
        return len(self.accounts) > 1

    @contextlib.contextmanager
    def sharing(self, key: object) -> Iterator[None]:
        """Keep what a set-up runs, for the later tests that depend on it."""
        ran = self.shared[key] = {}
        self.open_account(ran)
        try:
            yield
        finally:
            self.close_account(ran)

    def so_far(self, shared: Iterable[object] = ()) -> Ran:
        """Return what the test has run outside its cases, with these shared set-ups."""
        ran: Ran = {}
        with self.lock:
            self.collect()
            for more in [self.accounts[0], *[self.shared.get(key, {}) for key in shared]]:
                merge(ran, more)
        return ran

    def end(self) -> None:
        if self.cases:
            self.cases.stop()
        self.test = self.cases = None
        os.environ.pop(CHILD, None)

    def files(self, ran: Ran) -> dict[str, Any]:
        named: Ran = {}
        for filename, places in ran.items():
            name = self.sources.name(filename)
            if name:
                self.outline(filename, name)
                merge(named, {name: places})
        return {name: record(places, branch=self.branch) for name, places in named.items()}

    def outline(self, filename: str, name: str) -> None:
        """List the file's lines, unless some process has done so for this journal."""
        if name not in self.outlined:
            self.outlined.add(name)
            encoded = os.fsencode(name)
            mark = f"{self.journal.path}-{zlib.crc32(encoded):x}-{zlib.adler32(encoded):x}"
            with contextlib.suppress(FileExistsError):
                os.close(os.open(mark, os.O_CREAT | os.O_EXCL))
                self.journal.note("outline", files={name: {"lines": self.sources.lines(filename)}})

    def outline_imports(self) -> None:
        for module in list(sys.modules.values()):
            # Asking a lazy module for an attribute would load it.
            with contextlib.suppress(AttributeError):
                filename = object.__getattribute__(module, "__dict__").get("__file__")
                if isinstance(filename, str) and self.sources.wants(filename):
                    self.files({filename: set()})

    def report_before_death(self) -> None:
        if self.test is not None:
            ran = self.so_far()
            merge(ran, self.cases.all_lines() if self.cases else {})
            self.journal.note("ran", name=self.test, coverage=self.files(ran))

    def on_fork(self) -> None:
        self.lock = threading.RLock()
        if self.cases:
            self.cases.stop()
        if self.test is not None:
            if isinstance(self.meter, Database):
                self.meter = without_coverage_py(self.sources, branch=self.branch)
            self.meter.take()
            self.meter.report_to(self.report_at_once, self.follow_the_turn)

    def follow_the_turn(self) -> None:
        """Credit what this child runs to a later test, if one has begun."""
        if self.turn.count[0] != self.count:
            with contextlib.suppress(Exception):
                self.count = self.turn.count[0]
                self.test = json.loads(self.turn.quoted_name())
                self.meter.take()

    def report_at_once(self, filename: str, place: Place) -> None:
        """Report a child's line as it runs, so that none is lost however the child is ended."""
        # Nothing that goes wrong here may disturb the child, which may even outlive Crosstab.
        with contextlib.suppress(Exception):
            if not self.is_formatting:
                self.journal.note("ran", name=self.test, coverage=self.files({filename: {place}}))


def start_in_child() -> None:
    """Credit what this process runs to the test that started it, and to later ones in turn."""
    test, count, (journal, turn, choice, branch) = json.loads(os.environ[CHILD])
    if not os.path.exists(turn):
        return
    choice["folder"] = os.getcwd()
    sources = Sources(choice)
    needs_tracing = branch or Monitor.free_tool() is None
    if needs_tracing and TheirCoverage.cannot_be_shared():
        return
    theirs = TheirCoverage.running() if needs_tracing else None
    meter = TheirCoverage(theirs) if theirs else without_coverage_py(sources, branch=branch)
    measurement = Measurement(Journal(journal), sources, meter, Turn.of_parent(turn), branch=branch)
    measurement.test, measurement.count = test, count
    if theirs:
        atexit.register(measurement.report_before_death)
    else:
        meter.report_to(measurement.report_at_once, measurement.follow_the_turn)


def _meter(orders: Orders, settings: Settings, sources: Sources, *, branch: bool) -> Meter:
    """Start the fastest meter that leaves the user's own coverage tool measuring."""
    # Branches need a trace function.
    if Monitor.free_tool() is not None and not branch:
        return without_coverage_py(sources, branch=False)
    theirs = TheirCoverage.running()
    if theirs:
        return TheirCoverage(theirs)
    if TheirCoverage.cannot_be_shared():
        # Our tracer would replace theirs, and their threshold would then fail the run.
        refuse("coverage.py", "Run the tests without it, as with pytest's `--no-cov`.")
    if TheirCoverage.is_started():
        # It uses `sys.monitoring`, and a second coverage.py would pause it.
        return without_coverage_py(sources, branch=branch)
    try:
        return OurCoverage(sources, branch=branch, concurrency=settings.names("concurrency"))
    except ImportError:
        install = shlex.join([sys.executable, "-m", "pip", "install", "coverage"])
        cause, cure = "coverage.py is missing", f"Install it:\n{install}"
    except Exception as error:
        cause = f"crosstab cannot use this coverage.py ({error!r})"
        cure = "The result is the same. Versions 5.3 to 7 are known to work."
    message = f"{cause}, so the tests are measured in a slower way"
    orders.journal.note("warning", message=message, cure=cure)
    return without_coverage_py(sources, branch=branch)


def _start(orders: Orders, settings: Settings) -> Measurement:
    from crosstab_death import call_before_death

    if settings.problem:
        orders.journal.note("warning", message=settings.problem, cure="Mend that file.")
    sources = Sources(settings.choice(orders.root))
    branch = orders.branches and settings.branch
    meter = _meter(orders, settings, sources, branch=branch)
    turn = Turn.create(f"{orders.journal.path}-turn-{os.getpid()}")
    measurement = Measurement(orders.journal, sources, meter, turn, branch=branch)
    call_before_death(measurement.report_before_death)
    measurement.outline_imports()
    return measurement


class Tests:
    """Writes this process's tests to the journal, with coverage if the orders want it."""

    def __init__(self, orders: Orders, settings: Settings) -> None:
        self.orders, self.settings = orders, settings
        self.measurement: Measurement | None = None
        self.plan = os.environ[PLAN]

    def begin(self, name: str, module: object) -> None:
        global _measurement
        if self.orders.measures and not self.measurement:
            self.measurement = _measurement = _measurement or _start(self.orders, self.settings)
        crosstab_threads.begin()
        crosstab_formatting.watch()
        self.orders.journal.note("start", name=name)
        # A test runner that this test starts is not part of the suite.
        os.environ.pop(PLAN, None)
        if self.measurement:
            self.measurement.begin(name, module)

    def note_failure(self, error: BaseException | None) -> None:
        """Hear of a failure of the current test, which may be that of one of its cases."""
        if self.measurement and self.measurement.cases:
            self.measurement.cases.note_failure(error)

    def sharing(self, key: object) -> contextlib.AbstractContextManager[None]:
        return self.measurement.sharing(key) if self.measurement else contextlib.nullcontext()

    def report(
        self,
        name: str,
        status: str,
        message: str,
        output: str,
        shared: Iterable[object],
        seconds: float | None = None,
    ) -> None:
        """Write a verdict, with what has run since `begin` and in these shared set-ups."""
        crosstab_formatting.set_formatting(False)
        coverage, cases = None, []
        if measurement := self.measurement:
            ran = measurement.so_far(shared)
            if measurement.cases:
                cases = measurement.cases.entries(ran, has_failed=status == "failed")
            coverage = measurement.files(ran)
        self.orders.journal.note(
            "end",
            name=name,
            status=status,
            message=abridged(message),
            output=output[:KEPT_OUTPUT],
            coverage=coverage,
            cases=cases,
            keep_failure=True,
            seconds=seconds,
        )

    def report_stack(self, name: str, trace: TracebackType | None) -> None:
        """Say where a test was when it was interrupted, by the frames of the measured files."""
        if self.measurement:
            wants = self.measurement.sources.wants
            frames = [frame for frame in traceback.extract_tb(trace) if wants(frame.filename)]
            stack = abridged("".join(traceback.format_list(frames)))
            self.orders.journal.note("stack", name=name, stack=stack)

    def end(self) -> None:
        os.environ[PLAN] = self.plan
        if self.measurement:
            self.measurement.end()
