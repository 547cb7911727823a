"""What is written to the journal."""

from __future__ import annotations

from crosstab_journal import KEPT_MESSAGE, abridged
from crosstab_measure import record


def test_a_long_message_keeps_both_ends() -> None:
    short = abridged(f"start{'x' * KEPT_MESSAGE * 2}end")
    assert (short[:5], short[-3:], len(short)) == ("start", "end", KEPT_MESSAGE + len("\n[...]\n"))


def test_steps_give_lines_and_branches() -> None:
    found = record([(-1, 2), (2, 3), (3, -1)], branch=True)
    assert sorted(found["lines"]) == [2, 3]
    assert sorted(found["branches"]) == [[2, "to 3", 1], [3, "to exit", 1]]
