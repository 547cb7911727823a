"""Measures the command beside a yardstick in the same run, and checks every answer.

Each job plants one element that the failing tests, and only they, run. Run it with bench/speed.
"""

import csv
import io
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

CROSSTAB = os.path.abspath("target/release/crosstab")
Command = Sequence[str | Path]


@dataclass
class Run:
    seconds: float
    mebibytes: float
    output: str


def run(command: Command, folder: Path) -> Run:
    # A child's peak memory starts at its parent's, so a small program sits between the two.
    report = folder.parent / "peak"
    start = time.perf_counter()
    done = subprocess.run(
        ["time", "-f", "%M", "-o", report, *command],
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{command[0]} failed: {done.stderr}")
    return Run(seconds, int(report.read_text()) / 1024, done.stdout)


def fails(test: int) -> bool:
    return test % 97 == 0


def locate(folder: Path, tests: int, element: str) -> Run:
    done = run([CROSSTAB, "locate", ".", "--top", "1", "--format", "csv"], folder)
    [top] = csv.DictReader(io.StringIO(done.output))
    failed = sum(map(fails, range(tests)))
    found = [top[column] for column in ("element", "tie", "ef", "ep", "nf", "np")]
    if found != [element, "1", str(failed), "0", "0", str(tests - failed)]:
        sys.exit(f"wrong top element: {top}")
    return done


def rows(tests: int, elements: int, hit: bytes, miss: bytes) -> Iterator[bytearray]:
    """Rows in which a cell is `hit` or `miss`, in runs as real coverage has. Cell 0 is the fault."""
    rng, width = random.Random(1), len(hit)
    runs = ((hit if rng.random() < 0.12 else miss) * rng.randint(1, 8) for _ in range(elements))
    pool = b"".join(runs)
    for test in range(tests):
        start = width * rng.randrange(len(pool) // width - elements)
        row = bytearray(pool[start : start + width * elements])
        row[:width] = hit if fails(test) else miss
        yield row


def write_matrix(folder: Path, tests: int, elements: int) -> str:
    with (folder / "matrix.txt").open("wb") as matrix:
        for test, row in enumerate(rows(tests, elements, b"1 ", b"0 ")):
            matrix.write(row + (b"-\n" if fails(test) else b"+\n"))
    names = [f"big$C{i // 500}#m{i // 20}():{i % 500 + 1}" for i in range(elements)]
    (folder / "spectra.csv").write_text("\n".join(["name", *names, ""]))
    verdicts = (f"t{test},{'FAIL' if fails(test) else 'PASS'},0,\n" for test in range(tests))
    (folder / "tests.csv").write_text("name,outcome,runtime,stacktrace\n" + "".join(verdicts))
    return names[0]


def write_results(folder: Path, tests: range) -> None:
    verdicts = (f"t{test},{'fail' if fails(test) else 'pass'}\n" for test in tests)
    (folder / "results.csv").write_text("".join(verdicts))


def write_lcov(folder: Path, tests: int, elements: int) -> str:
    sections = (
        f"SF:/ci/src/f{file}.c\n"
        + "".join(f"DA:{line},%c\n" for line in range(1, 501))
        + "end_of_record\n"
        for file in range(elements // 500)
    )
    template = "".join(sections).encode()
    for test, row in enumerate(rows(tests, elements, b"1", b"0")):
        (folder / f"t{test}.info").write_bytes(b"TN:t%d\n" % test + template % tuple(row))
    write_results(folder, range(tests))
    return "/ci/src/f0.c:1"


def beside_wc(folder: Path, tests: int, element: str, pattern: str) -> str:
    files = sorted(path.name for path in folder.glob(pattern))
    size = sum((folder / name).stat().st_size for name in files)
    pairs = [(run(["wc", "-l", *files], folder), locate(folder, tests, element)) for _ in range(9)]
    ratio = statistics.median(ours.seconds / wc.seconds for wc, ours in pairs)
    peak = max(ours.mebibytes for _, ours in pairs)
    return f"{size / 1e9:.2f} GB in {len(files)} files: {ratio:.2f} times wc -l, {peak:.0f} MiB"


def matrix(folder: Path) -> str:
    return beside_wc(folder, 5000, write_matrix(folder, 5000, 100_000), "matrix.txt")


def lcov(folder: Path) -> str:
    return beside_wc(folder, 5000, write_lcov(folder, 5000, 23_000), "*.info")


def flitsr(folder: Path) -> str:
    element = write_matrix(folder, 2000, 20_000)
    ours = statistics.median(locate(folder, 2000, element).seconds for _ in range(9))
    theirs = run(["flitsr", ".", "--sbfl"], folder)
    if "C0|m0()|1" not in "".join(theirs.output.splitlines()[:3]):
        sys.exit(f"FLITSR has another top element: {theirs.output[:300]}")
    return f"{theirs.seconds / ours:.0f} times faster ({theirs.seconds:.1f} s and {ours:.3f} s)"


def growth(folder: Path) -> str:
    lines = []
    for write, tests, elements in ((write_matrix, 2000, 20_000), (write_lcov, 500, 5000)):
        runs = []
        for size in ((tests, elements), (10 * tests, elements), (tests, 10 * elements)):
            for old in folder.iterdir():
                old.unlink()
            element = write(folder, *size)
            tries = [locate(folder, size[0], element) for _ in range(7)]
            runs.append(min(tries, key=lambda done: done.seconds))
        base, more_tests, more_elements = runs
        lines.append(
            f"\n  {write.__name__.removeprefix('write_')}, from {tests} x {elements}: "
            f"10 times the tests take {more_tests.seconds / base.seconds:.1f} times as long "
            f"({base.mebibytes:.0f} to {more_tests.mebibytes:.0f} MiB), "
            f"10 times the elements {more_elements.seconds / base.seconds:.1f} times"
        )
    return "".join(lines)


def shards(folder: Path) -> str:
    """100,000 tests that each run 1,000 of 1,000,000 lines, packed in ten shards."""
    rng, raw = random.Random(1), folder.parent / "raw"
    raw.mkdir()
    blocks = [
        f"SF:/ci/f{block // 10}.c\n"
        + "".join(f"DA:{block % 10 * 50 + line},%s\n" for line in range(1, 51))
        + "end_of_record\n"
        for block in range(20_000)
    ]
    listing = "".join(blocks).replace("%s", "0")
    blocks = [block.replace("%s", "1") for block in blocks]
    for shard in range(10):
        tests = range(10_000 * shard, 10_000 * (shard + 1))
        with (raw / "all.info").open("w") as tracefile:
            tracefile.write(f"TN:t{tests[0]}\n{listing}")
            for test in tests:
                fault = f"SF:/ci/fault.c\nDA:1,{int(fails(test))}\nend_of_record\n"
                tracefile.write(f"TN:t{test}\n{fault}" + "".join(rng.sample(blocks, 20)))
        write_results(raw, tests)
        run([CROSSTAB, "pack", raw, "-o", f"{shard}.xtab"], folder)
    size = sum(path.stat().st_size for path in folder.iterdir())
    done = locate(folder, 100_000, "/ci/fault.c:1")
    return f"{size / 1e6:.0f} MB of packs ranked in {done.seconds:.1f} s, {done.mebibytes:.0f} MiB"


JOBS: dict[str, Callable[[Path], str]] = {
    job.__name__: job for job in (matrix, lcov, flitsr, growth, shards)
}

if __name__ == "__main__":
    for name in sys.argv[1:] or JOBS:
        if name not in JOBS:
            sys.exit(f"usage: bench/speed [{' | '.join(JOBS)}]...")
        with tempfile.TemporaryDirectory() as scratch:
            inputs = Path(scratch, "in")
            inputs.mkdir()
            print(f"{name}: {JOBS[name](inputs)}", flush=True)
