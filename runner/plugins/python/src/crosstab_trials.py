"""Has pytest serve trials in forks, in the place of running its tests.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from crosstab_forks import Tell, failure, serve


class Trials:
    def __init__(self, lobby: str, recorder: object) -> None:
        """`recorder` is the plug-in that writes the journal, which a trial must not do."""
        self.lobby, self.recorder = lobby, recorder
        self.reports: list[pytest.TestReport] = []

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        """Hear of every report, since a subtest's is not among its test's reports."""
        report = (yield).get_result()
        self.reports.append(report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        items = {item.nodeid: item for item in session.items}

        def run(names: list[str], tell: Tell) -> None:
            if session.config.pluginmanager.is_registered(self.recorder):
                session.config.pluginmanager.unregister(self.recorder)
            for name, following in zip(names, [*names[1:], ""]):
                item: Any = items[name]
                # pytest's own account of a failure parses the test's file, which is slow.
                item.repr_failure = item._repr_failure_py = lambda info, **_: failure(info.value)
                self.reports = []
                own = runtestprotocol(item, log=False, nextitem=items.get(following))
                failed = [str(report.longrepr) for report in self.reports if report.failed]
                passed = any(report.when == "call" and report.passed for report in own)
                status = "failed" if failed else "passed" if passed else "skipped"
                tell(name, status, "".join(failed[:1]))

        serve(self.lobby, list(items), run)
        return True
