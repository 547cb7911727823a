"""The pytest plugin of `crosstab run`: chooses the tests, and reports each one."""

from __future__ import annotations

import contextlib
import tempfile
import time
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest
from _pytest.fixtures import FixtureDef

from crosstab_calls import note_call
from crosstab_difference import first_difference
from crosstab_formatting import formatting, set_formatting
from crosstab_journal import KEPT_MESSAGE, PLAN, Orders
from crosstab_measure import Tests
from crosstab_meters import TheirCoverage
from crosstab_private import require
from crosstab_settings import Settings

# What an old-style hook wrapper is, which every version of pytest accepts.
Wrapper = Generator[None, Any, None]
NO_TESTS = 5
OLDEST = (6, 2)
# So many lines, each with pytest's margin of four characters, fill either end of a kept message.
KEPT_LINES = KEPT_MESSAGE // 8

ORDERS = Orders()
if tuple(int(part) for part in pytest.__version__.split(".")[:2] if part.isdigit()) < OLDEST:
    _cause = (
        f"pytest {pytest.__version__} is too old. Install pytest {OLDEST[0]}.{OLDEST[1]} or later."
    )
    ORDERS.journal.note("error", message=_cause)
    raise SystemExit(2)
if ORDERS.is_rerun:
    from crosstab_reports import divert_writes

    divert_writes(ORDERS.scratch, outside_tests=PLAN)


class Recorder:
    """Follows the tests of this process."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.tests = Tests(ORDERS, settings_of(config.option))
        self.reports: list[pytest.TestReport] = []
        # The shared fixtures that this test has used, and those that each asked for as it ran.
        self.fixtures: list[object] = []
        self.asked_by: dict[object, list[object]] = {}
        # By pytest's own summary of each comparison that failed in this test.
        self.differences: dict[str, list[str]] = {}
        self.left_some_out = False
        self.slowest_setup = 0.0
        # Tests may replace it while they run.
        self.clock = time.monotonic

    def name(self, node: str) -> str:
        """Return a test's name, without the group that pytest-xdist may have put after it."""
        option = self.config.option
        has_groups = (
            getattr(option, "loadgroup", False) or getattr(option, "dist", "") == "loadgroup"
        )
        has_group = has_groups and node.rfind("@") > max(node.rfind("]"), node.find("::"))
        return node.rpartition("@")[0] if has_group else node

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """Report a file that cannot be imported. pytest-xdist runs the other files regardless."""
        if report.failed:
            last = report.longreprtext.strip().rpartition("\n")[2].removeprefix("E ").strip()
            goes_on = (
                self.config.option.continue_on_collection_errors
                or hasattr(self.config, "workerinput")
                or self.config.pluginmanager.has_plugin("dsession")
            )
            message = f"collecting {report.nodeid} failed: {last}"
            ORDERS.journal.note("failure" if goes_on else "error", message=message)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Wrapper:
        """Keep the tests that the orders give to this process."""
        yield
        mine = ORDERS.choose(self.name(item.nodeid) for item in items)
        self.left_some_out = ORDERS.only is not None or bool(items)
        items[:] = [item for item in items if self.name(item.nodeid) in mine]
        note_call(ORDERS.journal, self.config, items)

    def follow_fixtures(self) -> None:
        """Hear of each fixture that comes from pytest's cache, for which there is no hook."""
        require("pytest", FixtureDef, "cache_key")
        cache_key = FixtureDef.cache_key

        def on_use(fixture: Any, request: Any) -> object:
            if fixture.scope != "function":
                self.fixtures += [fixture, *self.asked_by.get(fixture, ())]
            return cache_key(fixture, request)

        FixtureDef.cache_key = on_use  # type: ignore[assignment, method-assign]
        self.config.add_cleanup(lambda: setattr(FixtureDef, "cache_key", cache_key))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        """Treat a test's set-up, call and teardown as one."""
        self.reports, self.fixtures, self.differences = [], [], {}
        name = self.name(item.nodeid)
        self.tests.begin(name, item.module if isinstance(item, pytest.Function) else None)
        began = self.clock()
        outcome = yield
        status, message, output = verdict(self.reports, self.differences)
        if outcome.excinfo and outcome.excinfo[0] is KeyboardInterrupt:
            self.tests.report_stack(name, outcome.excinfo[2])
            status = "skipped" if status == "passed" else status
        # Alone, it would pay for a set-up that it may have shared with an earlier test.
        seconds = self.clock() - began + (self.slowest_setup if self.fixtures else 0)
        self.tests.report(name, status, message, output, set(self.fixtures), seconds)
        self.tests.end()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[object]) -> Wrapper:
        """Keep the lines of a fixture that outlives this test."""
        if fixturedef.scope == "function":
            yield
            return
        self.fixtures.append(fixturedef)
        self.asked_by[fixturedef], before = [], len(self.fixtures)
        with self.tests.sharing(fixturedef):
            yield
        self.asked_by[fixturedef] = list(set(self.fixtures[before:]))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Wrapper:
        """Leave out what a traceback runs to show arguments, locals and the exception."""
        # pytest holds the exception of a unittest case apart until now.
        set_formatting(bool(call.excinfo or getattr(item, "_excinfo", None)))
        outcome = yield
        set_formatting(False)
        if not outcome.excinfo and outcome.get_result().failed:
            self.tests.note_failure(call.excinfo.value if call.excinfo else None)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> Wrapper:
        """Keep the first difference of values that pytest cuts short. Its output stays as it is."""
        outcome = yield
        # The values' own methods may raise anything.
        with contextlib.suppress(Exception), formatting():
            summary = next(lines[0] for lines in outcome.get_result() if lines)
            if op == "==" and "..." in summary:
                self.differences[summary] = first_difference(left, right)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_exception_interact(self) -> Wrapper:
        with formatting():
            yield

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.reports.append(report)
        if report.when == "setup":
            self.slowest_setup = max(self.slowest_setup, report.duration)

    @pytest.hookimpl(optionalhook=True, hookwrapper=True)
    def pytest_handlecrashitem(self, crashitem: str, report: pytest.TestReport) -> Wrapper:
        """Report a test that killed a worker of pytest-xdist, unless a plug-in retries it."""
        yield
        if report.failed:
            name, message = self.name(crashitem), "crashed its worker"
            ORDERS.journal.note("end", name=name, status="failed", message=message, output="")

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Let a script go on to its next suite, if the orders left this one nothing to run."""
        if self.left_some_out and session.exitstatus == NO_TESTS:
            session.exitstatus = 0


class Traced:
    """Traces each test of a rerun, up to its teardown."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder

    def pytest_collection_finish(self) -> None:
        from crosstab_tracing import Tracing

        self.tracing = Tracing(ORDERS, self.recorder.tests.settings, with_order=True)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        yield
        self.tracing.report(self.recorder.name(item.nodeid))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Wrapper:
        self.tracing.begin(self.recorder.name(item.nodeid), str(item.reportinfo()[0]))
        yield

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Wrapper:
        yield
        self.tracing.stop()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self) -> None:
        self.tracing.stop()


class OnlyTheirFiles:
    """Imports only the files of the tests that the orders name."""

    def __init__(self, files: set[Path]) -> None:
        self.needed = files.union(*(file.parents for file in files))

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        is_needed = collection_path in self.needed or collection_path.name == "__init__.py"
        return None if is_needed else True


def failure(report: pytest.TestReport, differences: dict[str, list[str]]) -> str:
    """Return the exception's first line, what pytest leaves unsaid, and then the traceback."""
    message = getattr(getattr(report.longrepr, "reprcrash", None), "message", "")
    headline = message[:1000].splitlines()[:1]
    added = next((lines for key, lines in differences.items() if f"assert {key}" in message), [])
    case = subtest(getattr(report, "context", None))
    return "\n".join([*headline, *added, *case, traceback(report)])


def traceback(report: pytest.TestReport) -> str:
    """Return pytest's text of a failure, without laying out lines that the journal would drop."""
    entries = getattr(getattr(report.longrepr, "reprtraceback", None), "reprentries", ())
    fields = [getattr(entry, "__dict__", {}) for entry in entries]
    long = [(it, it["lines"]) for it in fields if len(it.get("lines", ())) > 2 * KEPT_LINES]
    for entry, lines in long:
        entry["lines"] = [*lines[:KEPT_LINES], "[...]", *lines[-KEPT_LINES:]]
    try:
        return report.longreprtext
    finally:
        for entry, lines in long:
            entry["lines"] = lines


def subtest(context: Any) -> list[str]:
    """Return the line that tells which subtest failed, if one did."""
    words = [f"{name}={value}" for name, value in getattr(context, "kwargs", {}).items()]
    said = ", ".join(filter(None, [getattr(context, "msg", None), *words]))
    return [f"» Input: {line}" for line in said[:1000].splitlines()[:1]]


def verdict(
    reports: list[pytest.TestReport], differences: dict[str, list[str]]
) -> tuple[str, str, str]:
    """Sum up a test. An expected failure counts as skipped; a skipped subtest does not."""
    failures = [failure(report, differences) for report in reports if report.failed]
    own = [report for report in reports if not hasattr(report, "context")]
    passed = any(report.when == "call" and report.passed for report in own)
    status = "failed" if failures else "passed" if passed else "skipped"
    return status, "\n".join(failures), own[-1].capstdout if own else ""


def settings_of(options: Any) -> Settings:
    """Read coverage.py's settings, and then pytest-cov's options."""
    settings = Settings(getattr(options, "cov_config", None))
    named = [name for name in getattr(options, "cov_source", None) or [] if isinstance(name, str)]
    settings.sources = named or settings.sources
    settings.branch |= bool(getattr(options, "cov_branch", False))
    return settings


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Wrapper:
    """Keep a run of only some tests from writing a coverage report, or failing its threshold."""
    options = early_config.known_args_namespace
    reports = [getattr(options, name, None) for name in ("cov_source", "xmlpath")]
    if ORDERS.share[1] > 1 and (any(reports) or TheirCoverage.is_started()):
        ORDERS.keep_in_one_process()
    if ORDERS.only is not None:
        options.cov_source = []
    yield


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Wrapper:
    """Fit the options to a run of only some tests. Those of a whole run stay as they are."""
    option = config.option
    if ORDERS.only is not None:
        is_alone = len(ORDERS.only) <= 1 or ORDERS.inspection or ORDERS.lobby
        if is_alone and getattr(option, "numprocesses", None):
            option.numprocesses = 0
        if not ORDERS.only:
            option.xmlpath = None
    if ORDERS.is_rerun:
        # pytest empties this folder as it starts.
        option.basetemp = tempfile.mkdtemp(dir=ORDERS.scratch)
        option.maxfail = 0
    yield


def pytest_configure(config: pytest.Config) -> None:
    """Start recording."""
    recorder = Recorder(config)
    recorder.follow_fixtures()
    config.pluginmanager.register(recorder)
    if ORDERS.inspection:
        # Nobody reads this run's summary, and pytest is slow to lay out a long message.
        config.option.no_summary = True
        config.pluginmanager.register(Traced(recorder))
    if ORDERS.lobby:
        from crosstab_trials import Trials

        config.pluginmanager.register(Trials(ORDERS.lobby, recorder))
    if ORDERS.only is not None and getattr(pytest, "version_tuple", (0,))[:1] >= (7,):
        files = {config.rootpath / name.partition("::")[0] for name in ORDERS.only}
        if all(file.is_file() for file in files):
            config.pluginmanager.register(OnlyTheirFiles(files))
