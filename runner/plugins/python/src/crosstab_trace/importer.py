"""An import hook that puts probes into the project's modules. It writes no bytecode to disk."""

from __future__ import annotations

import ast
import sys
import sysconfig
import warnings
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from _pytest.assertion.rewrite import AssertionRewritingHook, rewrite_asserts

from .catalog import Catalog
from .probes import Prober


class Finder:
    """Lets the other finders find a module, and takes over loading it if it is the project's."""

    def __init__(self, root: Path, catalog: Catalog) -> None:
        self.root = root.resolve()
        self.catalog = catalog
        foreign = (Path(__file__).parent, Path(sysconfig.get_path("stdlib")))
        self.foreign = {folder.resolve() for folder in foreign}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # Only the later ones: a hook that was put in front of this one may be the caller.
        finders = list(sys.meta_path)
        for finder in finders[finders.index(self) + 1 :] if self in finders else finders:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                self._take_over(spec)
                return spec
        return None

    def _take_over(self, spec: ModuleSpec) -> None:
        loader: object = spec.loader
        asserts = loader if isinstance(loader, AssertionRewritingHook) else None
        if spec.origin is None or not (asserts or type(loader) is SourceFileLoader):
            return
        file = Path(spec.origin).resolve()
        if self.root not in file.parents or self.foreign.intersection(file.parents):
            return
        relative = file.relative_to(self.root)
        if not {"site-packages", "dist-packages"}.intersection(relative.parts):
            spec.loader = Loader(spec.name, spec.origin, relative.as_posix(), self.catalog, asserts)


class Loader(SourceFileLoader):
    """Compiles a module with probes, and with pytest's assertions where pytest would add them."""

    def __init__(
        self,
        name: str,
        path: str,
        relative: str,
        catalog: Catalog,
        asserts: AssertionRewritingHook | None,
    ) -> None:
        super().__init__(name, path)
        self.relative = relative
        self.catalog = catalog
        self.asserts = asserts

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        tree = ast.parse(source, self.path)
        try:
            Prober(tree, self.relative, self.catalog, keep_asserts=bool(self.asserts)).visit(tree)
            return self._compile(ast.fix_missing_locations(tree), source)
        except (SyntaxError, RecursionError) as error:
            # Probes add a level of nesting, and Python limits it.
            code = self._compile(ast.parse(source, self.path), source)
            warnings.warn(f"crosstab: {self.relative} runs without a trace: {error}", stacklevel=1)
            return code

    def _compile(self, tree: ast.Module, source: bytes) -> CodeType:
        if self.asserts:
            rewrite_asserts(tree, source, self.path, self.asserts.config)
            # Without this, pytest warns that the module was imported too early to be rewritten.
            getattr(self.asserts, "_rewritten_names", {})[self.name] = Path(self.path)
        return compile(tree, self.path, "exec", dont_inherit=True)
