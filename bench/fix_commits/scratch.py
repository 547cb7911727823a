"""The copy in which commits are built and tested. It has no history, so no diff shows the fault."""

import contextlib
import fcntl
import os
import re
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from .history import Fix, Problem, Repository

# What Go, Cargo, Maven, Gradle, pytest, unittest, Jest and Node.js say when tests cannot start.
BUILD_FAILURE = re.compile(
    r"\[(build|setup) failed\]|error: could not compile|COMPILATION ERROR|Compilation failed"
    r"|errors? during collection|Failed to import test module|Test suite failed to run"
    r"|does not provide an export named"
)


@dataclass(frozen=True)
class Outcome:
    status: int | None  # None if the time ran out.
    stdout: str
    stderr: str


class Scratch:
    """One tree for all commits, so that builds are incremental."""

    def __init__(self, folder: Path, checkout: Repository, build: str | None, timeout: float):
        self.folder, self.tree = folder, folder / "project"
        self.build_command, self.timeout = build, timeout
        history = folder / "history.git"
        if not history.exists():
            folder.mkdir(parents=True, exist_ok=True)
            if any(folder.iterdir()):
                raise Problem(f"{folder} is not empty. Give --scratch a new folder.")
            # This clone borrows the checkout's objects, and has the index that tracks the tree.
            checkout.git("clone", "--quiet", "--bare", "--shared", ".", history)
        # The lock is held until this process ends.
        try:
            fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise Problem(f"another run is using {folder}. Give --scratch a new folder.") from error
        self.tree.mkdir(exist_ok=True)
        self.history = Repository(history)
        # Under CI, Crosstab would record no values.
        self.environment = {k: v for k, v in checkout.environment.items() if k != "CI"}
        self.environment |= {"GIT_CEILING_DIRECTORIES": str(folder), "PWD": str(self.tree)}

    def check_out(self, fix: Fix) -> None:
        wait_for_next_second()
        self.history.git("--work-tree", self.tree, "read-tree", "--reset", "-u", fix.commit)
        shutil.rmtree(self.tree / ".crosstab", ignore_errors=True)

    def undo(self, fix: Fix) -> None:
        wait_for_next_second()
        (self.tree / fix.file).write_bytes(fix.buggy.encode(errors="surrogateescape"))

    def build(self) -> bool:
        return not self.build_command or self.run(["sh", "-c", self.build_command]).status == 0

    def test(self, command: list[str]) -> str:
        """Build, run the tests, and return what they do, as in "the tests pass"."""
        if not self.build():
            return "do not build"
        outcome = self.run(command)
        if outcome.status is None:
            return "run out of time"
        if outcome.status == 0:
            return "pass"
        return "do not build" if BUILD_FAILURE.search(outcome.stdout + outcome.stderr) else "fail"

    def run(self, command: list[str]) -> Outcome:
        """Run a command in the tree, and end whatever it leaves running."""
        out, err = self.folder / "stdout", self.folder / "stderr"
        with out.open("wb") as stdout, err.open("wb") as stderr:
            try:
                process = subprocess.Popen(
                    command,
                    cwd=self.tree,
                    env=self.environment,
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=True,
                )
            except OSError as error:
                raise Problem(
                    f"cannot start {command[0]}: {error.strerror}. The copy has only the files "
                    "that git tracks, so give a full path, or make the rest with --build."
                ) from error
            try:
                status = process.wait(self.timeout)
            except subprocess.TimeoutExpired:
                status = None
            finally:
                stop(process)
        return Outcome(status, out.read_text(errors="replace"), err.read_text(errors="replace"))

    def last_output(self) -> str:
        files = (self.folder / name for name in ("stdout", "stderr"))
        return "".join(file.read_text(errors="replace") for file in files)


def stop(process: subprocess.Popen[bytes]) -> None:
    """End a process group. SIGTERM comes first, so that Crosstab can end the groups it started."""
    for how in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, how)
            process.wait(10)


def wait_for_next_second() -> None:
    """Python's bytecode cache misses an edit that keeps a file's size and its date's second."""
    time.sleep(1.02 - time.time() % 1)
