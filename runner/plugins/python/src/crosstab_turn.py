"""Tells the processes that tests have started whose turn it is, since a worker serves many tests.

They share a file in memory, so that looking costs no call of the system. It holds a count of the
tests so far, and then the name of the last as JSON.
"""

from __future__ import annotations

import mmap
from io import FileIO

SIZE, COUNT = 1 << 16, 8


class Turn:
    def __init__(self, path: str, mode: str, access: int) -> None:
        self.path = path
        with FileIO(path, mode) as file:
            self.memory = mmap.mmap(file.fileno(), SIZE, access=access)
        self.count = memoryview(self.memory)[:COUNT].cast("Q")

    @classmethod
    def create(cls, path: str) -> Turn:
        # A mapped file that had a hole would crash the process on a full disk.
        with open(path, "wb") as file:
            file.write(bytes(SIZE))
        return cls(path, "r+", mmap.ACCESS_WRITE)

    @classmethod
    def of_parent(cls, path: str) -> Turn:
        return cls(path, "r", mmap.ACCESS_READ)

    def give(self, quoted_name: str) -> int:
        """Give the turn to a test, and return the count."""
        line = f"{quoted_name}\n".encode()
        if COUNT + len(line) <= SIZE:
            self.memory[COUNT : COUNT + len(line)] = line
            self.count[0] += 1
        return self.count[0]

    def quoted_name(self) -> bytes:
        return self.memory[COUNT : self.memory.find(b"\n", COUNT)]
