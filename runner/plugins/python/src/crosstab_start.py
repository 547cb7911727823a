"""What Crosstab does in each Python process as that starts.

A process that a test started is measured. Any other gets a hook for each test runner, which does
nothing until that runner is imported.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

HERE = os.path.dirname(__file__)


def _run_the_one_that_this_hides() -> None:
    others = [folder for folder in sys.path if folder != HERE]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        module = importlib.util.module_from_spec(spec)
        sys.modules["sitecustomize"] = module
        spec.loader.exec_module(module)


def _is_outside_tests() -> bool:
    """Tell whether a runner that starts now is the user's, and not one that a test is trying."""
    return "CROSSTAB_PLAN" in os.environ


def _load(name: str) -> Any:
    """Import a module of ours, even if the program has taken this folder off its path."""
    if HERE not in sys.path:
        sys.path.append(HERE)
    # Our own bytecode goes into our own folder, and spares each later process of the run the work.
    theirs, sys.dont_write_bytecode = sys.dont_write_bytecode, sys.pycache_prefix is not None
    try:
        return importlib.import_module(name)
    finally:
        sys.dont_write_bytecode = theirs


def _before_the_project() -> None:
    # The orders are gone if Crosstab has ended.
    if not os.path.exists(os.environ.get("CROSSTAB_PLAN", "")):
        return
    orders = _load("crosstab_journal").Orders()
    if orders.measures:
        _load("crosstab_caches").watch()
    if sys.dont_write_bytecode and (orders.measures or orders.inspection):
        _load("crosstab_bytecode").cache_in(orders.scratch)


def _watch() -> None:
    """Follow what the project sets up as it is imported."""
    _load("crosstab_threads").watch()
    _before_the_project()


def _hook_pytest(config: Any) -> None:
    """Load our plug-in. `PYTEST_PLUGINS` would also load it into a pytest that a test starts."""
    manager_class = getattr(config, "PytestPluginManager", None)
    if not hasattr(manager_class, "consider_env"):
        if _is_outside_tests():
            _load("crosstab_private").require("pytest", manager_class, "consider_env")
        return
    consider_env = config.PytestPluginManager.consider_env

    def with_our_plugin(manager: Any) -> None:
        if _is_outside_tests():
            _watch()
            manager.register(_load("crosstab_pytest"), "crosstab_pytest")
        consider_env(manager)

    config.PytestPluginManager.consider_env = with_our_plugin


def _hook_unittest(suite: Any) -> None:
    run = suite.TestSuite.run
    if _is_outside_tests():
        _watch()

    def followed(tests: Any, result: Any, debug: bool = False) -> Any:
        if debug or not _is_outside_tests():
            return run(tests, result, debug)
        return _load("crosstab_unittest").run_suite(run, tests, result)

    suite.TestSuite.run = followed


def _hook_subprocess(subprocess: Any) -> None:
    """Stay in what tox, nox and their like start, though they choose its variables themselves."""
    start = subprocess.Popen.__init__

    def with_our_variables(process: Any, *arguments: Any, **options: Any) -> None:
        if options.get("env") is not None and _is_outside_tests():
            ours = {k: v for k, v in os.environ.items() if k.startswith("CROSSTAB_")}
            theirs = [p for p in options["env"].get("PYTHONPATH", "").split(os.pathsep) if p]
            path = os.pathsep.join(dict.fromkeys([HERE, *theirs]))
            options["env"] = {**options["env"], **ours, "PYTHONPATH": path}
        start(process, *arguments, **options)

    if "CROSSTAB_WRAPPED" in os.environ:
        with_our_variables.__wrapped__ = start  # type: ignore[attr-defined]
        subprocess.Popen.__init__ = with_our_variables


def _lead_into_the_copy(original: str, copy: str) -> None:
    """Turn an editable install, or any other path into the project, to the project's copy."""

    def twin(path: str) -> str:
        real = os.path.realpath(path)
        is_inside = (real + os.sep).startswith(original + os.sep)
        moved = copy + real[len(original) :]
        # The project's own environment is only linked from the copy.
        return moved if path and is_inside and os.path.realpath(moved) == moved else path

    sys.path[:] = map(twin, sys.path)
    for name, module in list(sys.modules.items()):
        mapping = getattr(module, "MAPPING", None) if name.startswith("__editable__") else None
        if isinstance(mapping, dict):
            mapping.update({package: twin(path) for package, path in mapping.items()})


class _AfterImport:
    """Calls a hook with its module, once that has been imported."""

    def __init__(self, hooks: dict[str, Callable[[Any], None]]) -> None:
        self.hooks = hooks
        for name in [name for name in hooks if name in sys.modules]:
            hooks.pop(name)(sys.modules[name])

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self.hooks:
            return None
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path, target)
        if spec is None or type(spec.loader) is not importlib.machinery.SourceFileLoader:
            return None
        execute = spec.loader.exec_module

        def execute_and_hook(module: Any) -> None:
            execute(module)
            if name in self.hooks:
                self.hooks.pop(name)(module)

        spec.loader.exec_module = execute_and_hook  # type: ignore[method-assign]
        return spec


if "CROSSTAB_COPY" in os.environ:
    _lead_into_the_copy(os.environ["CROSSTAB_ORIGINAL"], os.environ["CROSSTAB_COPY"])
if "CROSSTAB_CHILD" in os.environ:
    _load("crosstab_measure").start_in_child()
elif _is_outside_tests():
    _hooks: dict[str, Callable[[Any], None]] = {
        "_pytest.config": _hook_pytest,
        "unittest.suite": _hook_unittest,
        # It imports the project before unittest.
        "django": lambda _: _before_the_project(),
        "subprocess": _hook_subprocess,
    }
    sys.meta_path.insert(0, _AfterImport(_hooks))
_run_the_one_that_this_hides()
