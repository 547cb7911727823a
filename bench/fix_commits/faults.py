"""Labels a bug's faulty lines, from the source before and after its fix."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from .statements import Statement, statements

# A longer statement is a table, of which only the first line and the changed ones are faulty.
LONGEST_STATEMENT = 12


def common_length(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def edits(old: Sequence[str], new: Sequence[str]) -> list[tuple[range, range]]:
    """Return each stretch of `old` that differs, with the stretch of `new` in its place."""
    # Matching takes quadratic time, so it is spared what both start and end with.
    head = common_length(old, new)
    tail = common_length(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    return [
        (range(head + a, head + b), range(head + c, head + d))
        for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if kind != "equal"
    ]


def function_indent(code: list[Statement], at: int, language: str) -> int | None:
    """Return the indent of the function that holds a statement, if one does."""
    indent = code[at].indent
    for statement in reversed(code[:at]):
        if statement.indent < indent and not statement.text.startswith("#"):
            if statement.starts_function(language):
                return statement.indent
            indent = statement.indent
    return None


def faulty_lines(buggy: str, fixed: str, language: str) -> list[int]:
    """Return the statements that the fix changes or removes, or on both sides of what it adds.

    What it adds outside a function, or as a new function, makes no line faulty.
    """
    was, now = statements(buggy, language), statements(fixed, language)
    faulty: list[Statement] = []
    for old, new in edits([s.text for s in was], [s.text for s in now]):
        if old:
            faulty += was[old.start : old.stop]
        elif not now[new.start].starts_function(language):
            indent = function_indent(now, new.start, language)
            beside = was[max(old.start - 1, 0) : old.start + 1]
            faulty += [s for s in beside if indent is not None and s.indent > indent]

    changed: set[int] = set()
    for old, _ in edits(buggy.split("\n"), fixed.split("\n")):
        changed.update([n + 1 for n in old] or [old.start, old.start + 1])
    if not faulty and language == "python":  # There, a change of indent alone moves a statement.
        moved = zip(was, now, strict=False)
        faulty = [a for a, b in moved if len(was) == len(now) and a.indent != b.indent]
    return sorted(
        {
            line
            for lines in (statement.lines for statement in faulty)
            for line in lines
            if len(lines) <= LONGEST_STATEMENT or line == lines.start or line in changed
        }
    )
