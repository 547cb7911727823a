"""The projects and the timing of bench/cost. Each row checks that both commands end alike."""

import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Files = dict[str, str]
MODULES, EACH = 20, 100


def python_suite(tests: int, failing: int = 0) -> Files:
    """One function for each test. Each failing test has a fault of its own."""
    files = {}
    for module in range(tests // EACH):
        numbers = range(module * EACH, (module + 1) * EACH)
        files[f"part{module}.py"] = "".join(python_function(n, n < failing) for n in numbers)
        checks = (python_test(f"part{module}", n) for n in numbers)
        files[f"test_part{module}.py"] = f"import part{module}\n" + "".join(checks)
    return files


def python_function(number: int, is_faulty: bool) -> str:
    last = "+ 1" if is_faulty else "+ 0"
    return f"def f{number}(x):\n    a = x + {number}\n    b = 2 * a\n    return b {last}\n\n"


def python_test(module: str, number: int) -> str:
    return f"def test_{number}():\n    assert {module}.f{number}(0) == {2 * number}\n"


def python_failure(library: str, body: str) -> Files:
    tests = f"import lib\ndef test_it():\n    {body}\n" + python_test("lib", 1)
    return {
        "lib.py": python_function(0, True) + python_function(1, False) + library,
        "test_lib.py": tests,
    }


def long_source() -> Files:
    functions = 10_000
    every = f"all(getattr(lib, f'f{{n}}')(0) == 2 * n for n in range({functions}))"
    tests = "".join(python_test("lib", n) for n in range(20))
    return {
        "lib.py": "".join(python_function(n, n == 7) for n in range(functions)),
        "test_lib.py": f"import lib\n{tests}def test_all():\n    assert {every}\n",
    }


def node_suite(header: str, *, is_module: bool = False) -> Files:
    files = {"package.json": '{"type": "module"}' if is_module else "{}"}
    for part in range(MODULES):
        numbers = range(EACH)
        start = "export const " if is_module else "exports."
        body = "(x) => {\n  const a = x + %d;\n  return 2 * a;\n};\n"
        files[f"src/part{part}.js"] = "".join(f"{start}f{n} = {body % n}" for n in numbers)
        path = f"'../src/part{part}.js'"
        load = f"import * as part from {path};" if is_module else f"const part = require({path});"
        check = "it('f%d', () => { if (part.f%d(0) !== %d) throw new Error('wrong'); });\n"
        checks = "".join(check % (n, n, 2 * n) for n in numbers)
        files[f"test/part{part}.test.js"] = f"{header}\n{load}\n{checks}"
    return files


def go_suite() -> Files:
    files = {"go.mod": "module example.org/cost\n\ngo 1.22\n"}
    for part in range(4):
        numbers = range(500)
        body = "func F%d(x int) int {\n\ta := x + %d\n\treturn 2 * a\n}\n"
        files[f"p{part}/p.go"] = "package p\n" + "".join(body % (n, n) for n in numbers)
        check = "func Test%d(t *testing.T) { t.Parallel(); if F%d(0) != %d { t.Fail() } }\n"
        checks = "".join(check % (n, n, 2 * n) for n in numbers)
        files[f"p{part}/p_test.go"] = f'package p\nimport "testing"\n{checks}'
    return files


def go_subtests() -> Files:
    """Like an interpreter's: each case takes its own way through 600 of 3,000 lines, some often."""
    step = "\tcase %d:\n" + "".join(f"\t\tsum += {n}\n" for n in range(9))
    steps = "".join(step % n for n in range(300))
    code = f"""package p
func step(op uint32, sum int) int {{\n\tswitch op {{\n{steps}\t}}\n\treturn sum\n}}
func Eval(seed uint32) (sum int) {{
\tfor n := 0; n < 100; n++ {{
\t\tseed = seed*1664525 + 1013904223
\t\tsum = step((seed>>8)%300*((seed>>20)%300)/300, sum)
\t}}
\treturn sum
}}
"""
    test = """package p
import ("fmt"; "testing")
func TestEval(t *testing.T) {
\tfor n := uint32(0); n < 66000; n++ {
\t\tt.Run(fmt.Sprint(n), func(t *testing.T) { if Eval(n) == 0 || n == 7 { t.Error("wrong") } })
\t}
}
"""
    return {"go.mod": "module example.org/cost\n\ngo 1.22\n", "p.go": code, "p_test.go": test}


def rust_suite() -> Files:
    item = "pub fn f%d(x: i32) -> i32 { x + %d }\n#[test] fn t%d() { assert_eq!(f%d(0), %d); }\n"
    return {
        "Cargo.toml": '[package]\nname = "cost"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "".join(item % ((n,) * 5) for n in range(MODULES * EACH)),
    }


def with_fault(files: Files) -> Files:
    return {name: re.sub(r"x \+ 7\b", "x + 8", text) for name, text in files.items()}


@dataclass
class Row:
    name: str
    command: str
    files: Callable[[], Files]
    status: int = 0


CARGO = "cargo test --offline --lib --no-fail-fast"
SPIN = "def spin(n):\n    total = 0\n    for _ in range(n):\n        total += 1\n    return total + 1\n"
LINES = "'\\n'.join(f'row {n} of it' for n in range(625_000))"
ROWS = [
    Row("green: pytest, 200 tests", "pytest -q", lambda: python_suite(200)),
    Row("green: pytest, 2,000 tests", "pytest -q", lambda: python_suite(2000)),
    Row(
        "green: node --test, 2,000 tests",
        "node --test",
        lambda: node_suite("const { it } = require('node:test');"),
    ),
    Row("green: Mocha, 2,000 tests", "npx mocha", lambda: node_suite("")),
    Row("green: Jest, 2,000 tests", "npx jest", lambda: node_suite("")),
    Row(
        "green: Vitest, 2,000 tests",
        "npx vitest run",
        lambda: node_suite("import { it } from 'vitest';", is_module=True),
    ),
    Row("green: Go, 2,000 parallel tests", "go test -count=1 ./...", go_suite),
    Row("green: Cargo, 2,000 tests", CARGO, rust_suite),
    Row("red: 200 separate faults", "pytest -q --tb=line", lambda: python_suite(400, 200), 1),
    Row("red: 2,000 separate faults", "pytest -q --tb=line", lambda: python_suite(2200, 2000), 1),
    Row(
        "red: a message of 10 MB",
        "pytest -q",
        lambda: python_failure("", "assert lib.f0(0) == 0, 'word ' * 2_000_000"),
        1,
    ),
    Row(
        "red: a message of 625,000 lines",
        "pytest -q",
        lambda: python_failure("", f"assert lib.f0(0) == 0, {LINES}"),
        1,
    ),
    Row(
        "red: a loop of 50 million turns",
        "pytest -q",
        lambda: python_failure(SPIN, "assert lib.spin(50_000_000) == 50_000_000"),
        1,
    ),
    Row("red: a source of 50,000 lines", "pytest -q", long_source, 1),
    Row("red: one fault in Go", "go test -count=1 ./...", lambda: with_fault(go_suite()), 1),
    Row("red: one fault in Rust", CARGO, lambda: with_fault(rust_suite()), 101),
    Row("red: one fault under Jest", "npx jest", lambda: with_fault(node_suite("")), 1),
    Row("size: 66,000 Go subtests", "go test -count=1 ./...", go_subtests, 1),
]


def timed(words: list[str], folder: Path, row: Row) -> tuple[float, float]:
    """Return the seconds by the clock and of the processor."""
    # A failing Python suite has just been edited, so neither command finds its bytecode.
    if row.status:
        shutil.rmtree(folder / "__pycache__", ignore_errors=True)
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    with (folder.parent / "log").open("w+") as log:
        status = subprocess.run(words, cwd=folder, stdout=log, stderr=log, check=False).returncode
        clock, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
        if status != (min(row.status, 1) if "why" in words else row.status):
            log.seek(0)
            sys.exit(f"{' '.join(words)} exited with {status}:\n{log.read()[-2000:]}")
    return clock, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(row: Row, folder: Path) -> str:
    ignored = "__pycache__\n.pytest_cache\ntarget\nnode_modules\n"
    for name, text in {**row.files(), ".gitignore": ignored}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    if (folder / "package.json").exists():
        (folder / "node_modules").symlink_to(os.environ["NODE_MODULES"])
    commit = "git init -q && git add -A && git -c user.name=a -c user.email=a@b commit -qm all"
    subprocess.run(commit, shell=True, cwd=folder, check=True)
    both = [row.command.split(), [os.environ["CROSSTAB"], "why", "--", *row.command.split()]]
    # The first round builds.
    rounds = range(1 + int(os.environ.get("RUNS", "5")))
    times = [[timed(words, folder, row) for words in both] for _ in rounds][1:]
    (bare, bare_work), (why, why_work) = (
        [statistics.median(pair[side][kind] for pair in times) for kind in (0, 1)]
        for side in (0, 1)
    )
    kept = (folder / ".crosstab/last.xtab").stat().st_size / 1e6
    cells = [
        f"{bare:.2f} s",
        f"{why:.2f} s",
        f"{why / bare:.2f}",
        f"{why_work / bare_work:.2f}",
        f"{kept:.1f} MB",
    ]
    return f"| {row.name} | {' | '.join(cells)} |"


def main() -> None:
    print(
        "| Suite | Bare | `why` | Ratio | Ratio of processor time | Kept |\n|---|--:|--:|--:|--:|--:|"
    )
    for row in ROWS:
        if any(word in row.name for word in sys.argv[1:] or [""]):
            with tempfile.TemporaryDirectory() as scratch:
                print(measure(row, Path(scratch) / "project"), flush=True)


if __name__ == "__main__":
    main()
