"""Measures how much is read before a ranking reaches the fault."""

import csv
import io
from collections import defaultdict
from dataclasses import dataclass
from statistics import median

MISSED = 1000.0  # The lines or functions read when no faulty line is ranked.


@dataclass(frozen=True)
class Score:
    lines: float = MISSED  # The expected lines read, the faulty one included.
    functions: float = MISSED  # The place of the first function that holds a faulty line.
    failing: int = 0
    passing: int = 0


def score(ranking: str, faults: list[str]) -> Score:
    """Score the CSV of `why --all`. Tied lines are read in random order."""
    rows = list(csv.DictReader(io.StringIO(ranking)))
    if not rows:
        return Score()
    failing, passing = (int(rows[0][f"e{v}"]) + int(rows[0][f"n{v}"]) for v in "fp")
    faulty = [row for row in rows if f"{row['file']}:{row['line']}" in faults]
    if not faulty:
        return Score(failing=failing, passing=passing)

    ranks, hits = ([int(row["rank"]) for row in some] for some in (rows, faulty))
    best = min(hits)
    lines = sum(rank < best for rank in ranks) + (ranks.count(best) + 1) / (hits.count(best) + 1)

    shares: defaultdict[tuple[str, str], float] = defaultdict(float)
    for row in rows:
        shares[function(row)] += float(row["score"] or 0)
    order = sorted(shares, key=lambda name: -shares[name])
    return Score(lines, 1 + min(order.index(function(row)) for row in faulty), failing, passing)


def function(row: dict[str, str]) -> tuple[str, str]:
    """A line outside any function stands for itself."""
    return row["file"], row["function"] or row["line"]


def summary(scores: list[Score]) -> str:
    lines, functions = [s.lines for s in scores], [s.functions for s in scores]

    def within(most: int, read: list[float]) -> str:
        return f"{sum(n <= most for n in read) / len(read):.0%}"

    return (
        f"line first {within(1, lines)}, in five {within(5, lines)}; "
        f"function first {within(1, functions)}, in three {within(3, functions)}; "
        f"lines read {sum(lines):.0f}, median {median(lines):.1f}"
    )
