"""Measures how often `crosstab why --experiments` finds the one bad edit among harmless ones.

usage: python3 bench/culprits.py [--cases 5] [--seed 0] [--budget 30] CHECKOUT -- COMMAND...

CHECKOUT is a clean Git checkout in Python, JavaScript or Go, whose tests pass. It is copied, and
not changed. `crosstab` must be on the PATH.

Each change has one fault from `crosstab inject`, three names that are renamed wherever they occur,
and comments in three files. The suite passes with all but the fault. No other edit touches the
fault's lines or their neighbours, so every hunk but the fault's is innocent. The experiments are
stopped, as by Ctrl-C, when they print a culprit.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

RENAMES, COMMENTED, SPARE_RENAMES = 3, 3, 6
DECLARED = re.compile(
    r"\b(?:def|function|func|var|let|const) (\w{4,})|^\s+(\w{4,}) :?= ", re.MULTILINE
)
FUNCTION = re.compile(r"\s*(def|function|func) ")
IS_TEST = re.compile(r"(^|/)(tests?/|test_|conftest)|[._](test|spec)\.")

Files = dict[str, list[str]]


@dataclass
class Result:
    """What the experiments said of one change."""

    hunks: int
    runs: int
    is_found: bool
    innocent: list[str]
    # From the start of the experiments to the first culprit, in runs of the bare command.
    delay: float | None


class Project:
    """A copy of the checkout."""

    def __init__(self, folder: Path, command: list[str]) -> None:
        self.folder, self.command = folder, command

    def run(self, *words: str) -> subprocess.CompletedProcess[str]:
        """Run a command there."""
        return subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)

    def read(self, suffix: str) -> Files:
        """Return the lines of the tracked files of one language."""
        names = self.run("git", "ls-files", f"*{suffix}").stdout.splitlines()
        return {name: (self.folder / name).read_text().split("\n") for name in names}

    def passes(self, files: Files) -> bool:
        """Write the files, and run the bare command."""
        for name, lines in files.items():
            (self.folder / name).write_text("\n".join(lines))
        # Python would take a file of the same size and second for the one before it.
        for cache in list(self.folder.rglob("__pycache__")):
            shutil.rmtree(cache)
        return self.run(*self.command).returncode == 0


def renamed(files: Files, names: list[str]) -> Files:
    """Give each name a suffix."""
    word = re.compile(rf"\b({'|'.join(names)})\b")
    return {file: [word.sub(r"\g<1>2", line) for line in lines] for file, lines in files.items()}


def harmless_names(project: Project, files: Files, chance: random.Random) -> list[str]:
    """Draw names that the program declares, and that can be renamed with no test failing."""
    text = "\n".join(line for file in files if not IS_TEST.search(file) for line in files[file])
    names = sorted({"".join(found) for found in DECLARED.findall(text)})
    chance.shuffle(names)
    harmless = (name for name in names if project.passes(renamed(files, [name])))
    return [name for _, name in zip(range(SPARE_RENAMES), harmless, strict=False)]


def seeded(
    files: Files, faulty: Files, names: list[str], chance: random.Random
) -> tuple[Files, Files, str, int]:
    """Return the harmless change, the change with the fault, and the fault's file and line."""
    file = next(name for name in files if files[name] != faulty[name])
    pairs = enumerate(zip(files[file], faulty[file], strict=True))
    changed = [at for at, (old, new) in pairs if old != new]
    near = range(max(changed[0] - 1, 0), changed[-1] + 2)
    words = set(re.findall(r"\w+", " ".join(files[file][near.start : near.stop])))
    apart = [name for name in names if name not in words]
    chosen = chance.sample(apart, RENAMES)
    versions, line = [renamed(files, chosen), renamed(faulty, chosen)], changed[0] + 1

    def places(name: str) -> list[int]:
        starts = [at for at, text in enumerate(files[name]) if FUNCTION.match(text)]
        return [at for at in starts if name != file or at not in near]

    others = [name for name in files if name != file and not IS_TEST.search(name) and places(name)]
    for name in filter(places, [file, *chance.sample(others, COMMENTED - 1)]):
        at = chance.choice(places(name))
        for version in versions:
            version[name].insert(at, "# A remark." if name.endswith(".py") else "// A remark.")
        line += name == file and at < line
    return versions[0], versions[1], file, line


def experiment(project: Project, budget: int, fault: tuple[str, int], bare: float) -> Result:
    """Run `why`, and judge the hunks that it names."""
    words = ["crosstab", "why", f"--experiments={budget}", "-f", "json", "--", *project.command]
    began, delay = 0.0, None
    with tempfile.TemporaryFile() as report:
        why = subprocess.Popen(words, cwd=project.folder, stdout=report, stderr=subprocess.PIPE)
        for said in why.stderr or []:
            if said.startswith(b"Experimenting"):
                began = time.monotonic()
            elif delay is None and re.match(rb"This edit makes|These \d+ edits", said):
                delay = (time.monotonic() - began) / bare
                why.send_signal(signal.SIGINT)
        why.wait()
        report.seek(0)
        search = (json.load(report)["experiments"] or {}).get("search") or {}
    named = {
        (hunk["file"], hunk["line"], max(len(hunk["added"]), 1))
        for culprit in search.get("culprits", [])
        for hunk in culprit["hunks"]
    }
    file, line = fault
    innocent = [f"{f}:{at}" for f, at, size in named if f != file or not at <= line < at + size]
    is_found = len(innocent) < len(named)
    return Result(search.get("hunks", 0), search.get("runs", 0), is_found, innocent, delay)


def study(project: Project, cases: int, seed: int, budget: int) -> list[Result]:
    """Seed changes and try each."""
    chance, work = random.Random(seed), project.folder.parent
    made = project.run(
        *("crosstab", "inject", "-o", f"{work}/study.xtab", "--patches", f"{work}/patches"),
        *("--cases", str(cases // 6 + 1), "--seed", str(seed), "--", *project.command),
    )
    if made.returncode != 0:
        sys.exit(made.stderr)
    patches = sorted((work / "patches").iterdir())
    suffix = Path(patches[0].read_text().split("\n")[0]).suffix
    files = project.read(suffix)
    names, results = harmless_names(project, files, chance), []
    for patch in chance.sample(patches, cases):
        project.run("git", "checkout", ".")
        project.run("git", "apply", str(patch))
        harmless, faulty, file, line = seeded(files, project.read(suffix), names, chance)
        is_harmless, began = project.passes(harmless), time.monotonic()
        if not is_harmless or project.passes(faulty):
            sys.exit(f"{patch.name}: the tests do not fail by the fault alone. Try another seed.")
        results.append(experiment(project, budget, (file, line), time.monotonic() - began))
        print(f"{patch.stem} at {file}:{line}: {results[-1]}", flush=True)
    return results


def main() -> None:
    """Print a line for each change, and the totals."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("--cases", 5), ("--seed", 0), ("--budget", 30)):
        parser.add_argument(name, type=int, default=default)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        folder = shutil.copytree(args.checkout, Path(work, "project"), symlinks=True)
        results = study(Project(folder, args.command), args.cases, args.seed, args.budget)
    found = sum(result.is_found for result in results)
    innocent = sum(len(result.innocent) for result in results)
    delays = [result.delay for result in results if result.delay is not None] or [0]
    print(f"{found} of {len(results)} culprits were found, and {innocent} innocent hunks named.")
    print(f"The median one took as long as {statistics.median(delays):.1f} bare runs.")


if __name__ == "__main__":
    main()
