"""Follows unittest's suites, which Django's runner and its parallel workers use too.

A suite takes three steps before each test: it tears down the last class, sets up the module, and
sets up the class. The first ends one test for us, and the second begins the next.
"""

from __future__ import annotations

import sys
import traceback
import unittest
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from crosstab_formatting import formatting
from crosstab_journal import Orders
from crosstab_measure import Tests
from crosstab_private import require
from crosstab_settings import Settings

VERDICTS = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSubTest": "failed",
    "addExpectedFailure": "skipped",
}
# The suite that is running. A suite within it is not a new one.
_current: Follower | None = None


def cases(suite: Any) -> Iterator[Any]:
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            yield from cases(test)
        elif hasattr(test, "id"):
            yield test


def prune(suite: Any, keep: Callable[[Any], bool]) -> None:
    for test in suite:
        if isinstance(test, unittest.BaseTestSuite):
            prune(test, keep)
    suite._tests = [test for test in suite if not hasattr(test, "id") or keep(test)]


def describe(error: Any) -> str:
    """Return the exception's first line, and then the traceback without unittest's frames."""
    kind, value, trace = error
    frames = [pair for pair in traceback.walk_tb(trace) if "__unittest" not in pair[0].f_globals]
    summary = traceback.format_exception_only(kind, value)
    headline = next(
        (text for text in summary if not text.startswith(" ")), summary[0]
    ).splitlines()[0]
    if headline.startswith("ImportError: Failed to import test module"):
        # The loader puts the real error's traceback below. Its frames are indented.
        below = str(value).splitlines()[2:]
        headline += ": " + next((line for line in below if line[:1].strip()), "")
    stack = traceback.StackSummary.extract(iter(frames)).format()
    return "".join([headline, "\nTraceback (most recent call last):\n", *stack, *summary])


class Follower:
    """Follows one outermost suite."""

    def __init__(self, suite: Any, result: Any) -> None:
        orders = Orders()
        self.lobby = orders.lobby
        self.tests, self.result = Tests(orders, Settings()), result
        self.tracing = None
        if orders.inspection:
            from crosstab_tracing import Tracing

            self.tracing = Tracing(orders, self.tests.settings, with_order=False)
        self.test: Any = None
        self.passed = False
        self.failures: list[str] = []
        self.output = ""
        # A suite drops each test once it has run, and another may then get its id.
        self.cases = list(cases(suite))
        self.names: dict[int, str] = {}
        seen: Counter[str] = Counter()
        for test in self.cases:
            seen[test.id()] += 1
            count = seen[test.id()]
            self.names[id(test)] = test.id() if count == 1 else f"{test.id()} #{count}"
        if orders.only is not None:
            # To run "setUpClass (a.B)" again, run the tests of a.B.
            groups = tuple(f"{n.partition(' (')[2][:-1]}." for n in orders.only if " (" in n)
            orders.only |= {name for name in self.names.values() if name.startswith(groups)}
        mine = orders.choose(self.names.values())
        prune(suite, lambda test: self.names[id(test)] in mine)

    def begin(self, test: Any) -> None:
        self.test, self.passed, self.failures, self.output = test, False, [], ""
        module = sys.modules.get(type(test).__module__)
        # A doctest's class is the library's.
        is_own = module and module.__name__.partition(".")[0] not in ("doctest", "unittest")
        self.tests.begin(self.name(test), module if is_own else None)
        if self.tracing:
            self.tracing.begin(self.name(test), getattr(module, "__file__", None) or "")

    def name(self, test: Any) -> str:
        return self.names.get(id(test)) or str(test.id() if hasattr(test, "id") else test)

    def end(self) -> None:
        if self.test is not None:
            if self.tracing:
                self.tracing.report(self.name(self.test))
            status = "failed" if self.failures else "passed" if self.passed else "skipped"
            shared = [type(self.test), type(self.test).__module__]
            message = "\n".join(self.failures)
            self.tests.report(self.name(self.test), status, message, self.output, shared)
            self.tests.end()
            self.test = None

    def listen(self, method: str) -> Callable[..., Any]:
        """Return a method for the result, which notes the verdict and then does as before."""
        original = getattr(self.result, method)

        def listener(test: Any, *details: Any, **options: Any) -> Any:
            buffer = getattr(self.result, "_stdout_buffer", None)
            self.output = buffer.getvalue() if buffer else ""
            error = details[-1] if details else None
            if method == "addSuccess" or (method == "addSubTest" and error is None):
                self.passed = True
                return original(test, *details, **options)
            with formatting():
                message = describe(error) if error else "unexpected success"
                if method == "addSubTest":
                    message += "» Input: " + details[0].id().removeprefix(test.id()).strip()
            if VERDICTS[method] == "skipped":
                self.passed = False
            elif test is self.test:
                self.failures.append(message)
                self.tests.note_failure(error[1] if error else None)
            else:
                # The set-up or teardown of a class or a module, which unittest lists as a test.
                self.tests.report(self.name(test), "failed", message, "", [])
            with formatting():
                return original(test, *details, **options)

        return listener


def _follow_steps() -> None:
    suite: Any = unittest.TestSuite
    steps = ("_tearDownPreviousClass", "_handleModuleFixture", "_handleClassSetUp")
    require("Python", suite(), *steps, "_get_previous_module", "_tests")
    tear_down, set_up_module, set_up_class = (
        suite._tearDownPreviousClass,
        suite._handleModuleFixture,
        suite._handleClassSetUp,
    )

    def follower_of(result: Any) -> Follower | None:
        return _current if _current and _current.result is result else None

    def before_teardown(self: Any, test: Any, result: Any) -> None:
        if follower := follower_of(result):
            follower.end()
        tear_down(self, test, result)

    def before_module(self: Any, test: Any, result: Any) -> None:
        follower, module = follower_of(result), type(test).__module__
        if follower:
            follower.begin(test)
        if follower and self._get_previous_module(result) != module:
            with follower.tests.sharing(module):
                set_up_module(self, test, result)
        else:
            set_up_module(self, test, result)

    def before_class(self: Any, test: Any, result: Any) -> None:
        follower = follower_of(result)
        if follower and getattr(result, "_previousTestClass", None) is not type(test):
            with follower.tests.sharing(type(test)):
                set_up_class(self, test, result)
        else:
            set_up_class(self, test, result)

    suite._tearDownPreviousClass = before_teardown
    suite._handleModuleFixture = before_module
    suite._handleClassSetUp = before_class


def _serve_forks(lobby: str, run: Callable[[Any, Any], Any], tests: dict[str, Any]) -> None:
    from crosstab_forks import Tell, failure, serve

    class Result(unittest.TestResult):
        def _exc_info_to_string(self, error: Any, _test: Any) -> str:
            return failure(error[1])

    def run_some(names: list[str], tell: Tell) -> None:
        for name in names:
            result = Result()
            run(unittest.TestSuite([tests[name]]), result)
            messages = [message for _, message in result.failures + result.errors]
            was_skipped = bool(result.skipped or result.expectedFailures)
            status = "skipped" if was_skipped else "passed"
            tell(name, status if result.wasSuccessful() else "failed", "\n".join(messages[:1]))

    serve(lobby, list(tests), run_some)


def run_suite(run: Callable[[Any, Any], Any], suite: Any, result: Any) -> Any:
    """Do what `run`, the suite's own method, does, and keep the journal."""
    global _current
    if _current:
        return run(suite, result)
    _current = follower = Follower(suite, result)
    if follower.lobby:
        _serve_forks(follower.lobby, run, {follower.name(test): test for test in cases(suite)})
        _current = None
        return result
    own = {method: vars(result).get(method) for method in VERDICTS if hasattr(result, method)}
    vars(result).update({method: follower.listen(method) for method in own})
    try:
        return run(suite, result)
    except KeyboardInterrupt as interrupt:
        follower.tests.report_stack(follower.name(follower.test), interrupt.__traceback__)
        raise
    finally:
        follower.end()
        _current = None
        for method, before in own.items():
            del vars(result)[method]
            vars(result).update({method: before} if before else {})


_follow_steps()
