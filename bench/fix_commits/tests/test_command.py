"""Runs the script on a small history, with the real pytest and the Crosstab in $CROSSTAB."""

import csv
import fcntl
import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "fix-commits"
PYTEST = ["--", sys.executable, "-m", "pytest", "-q"]
SHOP = """def double(n):
    return n + n


def price(n):
    if n > 10:
        return n + 1
    return n
"""
TESTS = """from shop import *
def test_double(): assert double(2) == 4
def test_price(): assert price(2) == 2
"""


def git(folder: Path, *arguments: str) -> str:
    settings = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", "-C", folder, *settings, *arguments], text=True).strip()


def commit(folder: Path, subject: str, files: dict[str, str]) -> str:
    for name, text in files.items():
        (folder / name).write_text(text)
    git(folder, "add", ".")
    git(folder, "commit", "-qm", subject)
    return git(folder, "rev-parse", "HEAD")


def run(*arguments: str | Path, crosstab: str = "") -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    environment |= {"CROSSTAB": crosstab} if crosstab else {}
    command = [sys.executable, SCRIPT, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def contents(folder: Path) -> dict[Path, tuple[int, bytes]]:
    paths = [folder, *folder.rglob("*")]
    return {p: (p.stat().st_mtime_ns, p.read_bytes() if p.is_file() else b"") for p in paths}


@pytest.fixture
def shop(tmp_path: Path) -> Path:
    """A checkout whose last commit is a fix that keeps the file's size."""
    folder = tmp_path / "shop"
    git(tmp_path, "init", "-q", "shop")
    commit(folder, "Start", {"shop.py": SHOP, "test_shop.py": TESTS})
    tests = TESTS + "def test_discount(): assert price(20) == 19\n"
    files = {"shop.py": SHOP.replace("+ 1", "- 1"), "test_shop.py": tests, "NEWS.md": "Fixed."}
    commit(folder, "Fix the discount", files)
    return folder


def test_only_the_bug_is_scored_and_the_checkout_is_untouched(shop: Path, tmp_path: Path) -> None:
    fix = git(shop, "rev-parse", "HEAD")
    source, tests = (shop / "shop.py").read_text(), (shop / "test_shop.py").read_text()
    left_out = {}
    for reason, old, new, test in [
        ("pass without the fix", "n + n", "2 * n", "def test_zero(): assert double(0) == 0"),
        ("do not build without the fix", "def price(n)", "def price(n, tax=0)", "price(1, tax=0)"),
        ("fail with the fix", "2 * n", "n * 2", "def test_unrelated(): assert False"),
    ]:
        source, tests = source.replace(old, new), f"{tests}{test}\n"
        left_out[commit(shop, reason, {"shop.py": source, "test_shop.py": tests})] = reason
    (shop / "shop.py").write_text("work = 'not yet committed'\n")
    before = contents(shop)

    done = run(shop, "--output", tmp_path / "out", "--scratch", tmp_path / "copy", *PYTEST)

    assert done.returncode == 0, done.stderr
    rows = list(csv.reader(done.stdout.splitlines()))
    assert rows[1:] == [[fix, "1", "1", "1", "2", "shop.py:7", "Fix the discount"]]
    for other, reason in left_out.items():
        assert f"{other[:10]} left out: the tests {reason}\n" in done.stderr
    assert "1 bug: line first 100%" in done.stderr
    pack = tmp_path / "out" / f"shop--{fix[:10]}.xtab"
    assert pack.stat().st_size > 0
    assert Path(f"{pack}.faults").read_text() == "shop.py:7\n"
    assert not (tmp_path / "copy/project/.git").exists()
    assert contents(shop) == before


def test_a_bug_on_which_crosstab_fails_is_a_miss(shop: Path) -> None:
    done = run(shop, "--no-check", "--commits", "HEAD", *PYTEST, crosstab="false")
    assert ",1000,1000,0,0,shop.py:7," in done.stdout
    assert "missed: Crosstab exited with 1" in done.stderr


def test_a_fix_is_small_in_one_file_and_has_a_test(shop: Path) -> None:
    commit(shop, "No test", {"shop.py": SHOP})
    commit(shop, "Two files", {"shop.py": SHOP[:-2], "tax.py": "a = 1", "test_shop.py": "#1"})
    commit(shop, "13 lines", {"tax.py": "a = 2\n" * 11 + "a = 3", "test_shop.py": "#2"})
    commit(shop, "12 lines", {"tax.py": "a = 2\n" * 5 + "a = 4\n" * 6 + "a = 3", "test_a.py": ""})
    rust = "fn one() -> u8 {\n    %d\n}\n#[cfg(test)]\nmod tests {\n%s}\n"
    commit(shop, "New file", {"lib.rs": rust % (0, "")})
    commit(shop, "Test in the file", {"lib.rs": rust % (1, "    #[test] fn t() {}\n" * 20)})
    assert [line.split(" ", 1)[1] for line in run(shop, "--list").stdout.splitlines()] == [
        "lib.rs:2 Test in the file",
        "tax.py:6 12 lines",
        "shop.py:7 Fix the discount",
    ]


def test_mistakes_are_refused(shop: Path, tmp_path: Path) -> None:
    before = contents(tmp_path)
    for options, message in [
        (["--scratch", str(shop / "copy")], "is inside the checkout"),
        (["--scratch", str(tmp_path)], "is not empty"),
        (["--commits", "HEAD^"], "not a small fix with a test"),
        (["--revisions", "nowhere"], "nowhere"),
    ]:
        done = run(shop, *options, *PYTEST)
        assert (done.returncode, message in done.stderr) == (1, True), done.stderr
    assert contents(tmp_path) == before


def test_two_runs_cannot_share_a_copy(shop: Path, tmp_path: Path) -> None:
    (copy := tmp_path / "copy").mkdir()
    lock = os.open(copy, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    done = run(shop, "--scratch", copy, *PYTEST)
    os.close(lock)
    assert f"another run is using {copy}" in done.stderr
    assert not (copy / "project").exists()
