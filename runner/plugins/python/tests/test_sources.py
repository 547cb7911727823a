"""File patterns, coverage.py's settings, and which files they select."""

from __future__ import annotations

import urllib.parse
from pathlib import Path

import pytest

from crosstab_settings import Settings
from crosstab_sources import Sources, matcher


@pytest.fixture
def root(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("COVERAGE_RCFILE", raising=False)
    return tmp_path.resolve()


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("conftest.py", "/a/b/conftest.py", True),
        ("*/tests/*", "/a/tests/deep/b.py", True),
        ("/a/*.py", "/a/b.py", True),
        ("/a/*.py", "/a/b/c.py", False),
        ("/a/**/c.py", "/a/c.py", True),
        ("/a/[!b]?.py", "/a/c1.py", True),
        ("/a/[!b]?.py", "/a/b1.py", False),
        ("a.py", "/axpy", False),
    ],
)
def test_a_star_crosses_folders_only_at_an_end(pattern: str, path: str, matches: bool) -> None:
    assert bool(matcher([pattern]).fullmatch(path)) is matches


def test_the_first_file_with_settings_for_coverage_is_read(root: Path) -> None:
    (root / "setup.cfg").write_text("[metadata]\nname = shop\n")
    (root / "tox.ini").write_text("[coverage:run]\nbranch = on\nsource =\n  a, b\n  c\n")
    (root / "pyproject.toml").write_text('[tool.coverage.run]\nsource = ["d"]\n')
    settings = Settings()
    assert (settings.sources, settings.branch) == (["a", "b", "c"], True)


def test_variables_are_substituted(root: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("SET", "a")
    monkeypatch.delenv("UNSET", raising=False)
    (root / ".coveragerc").write_text("[run]\nsource = $SET, ${UNSET-b}, $$c\n")
    assert Settings().sources == ["a", "b", "$c"]


def test_settings_that_cannot_be_read_are_named(root: Path) -> None:
    (root / ".coveragerc").write_text("no section\n")
    assert ".coveragerc cannot be read" in Settings().problem


def test_omitted_and_installed_files_are_not_measured(root: Path) -> None:
    (root / ".coveragerc").write_text("[run]\nomit = made/*\n")
    sources = Sources(Settings().choice(str(root)))
    files = ["shop.py", "made/a.py", "env/site-packages/b.py", "page.html", "<string>"]
    assert [file for file in files if sources.wants(file)] == ["shop.py"]


def test_a_pattern_selects_no_library_by_chance(root: Path) -> None:
    (root / ".coveragerc").write_text("[run]\ninclude = parse*, */shop/*\n")
    sources = Sources(Settings().choice(str(root)))
    meant = ["parse.py", "/env/site-packages/parse.py", "/env/site-packages/shop/cart.py"]
    others = ["other.py", urllib.parse.__file__, "/env/site-packages/coverage/parser.py"]
    assert [file for file in meant + others if sources.wants(file)] == meant


def test_only_lines_with_code_are_listed(root: Path) -> None:
    (root / "shop.py").write_text("a = 1\n\n# comment\ndef f():\n    return a\n")
    assert Sources(Settings().choice(str(root))).lines("shop.py") == [1, 4, 5]
