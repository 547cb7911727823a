"""Gives each round of a marked loop its own lines, as a case of the test that is running."""

from __future__ import annotations

import functools
import itertools
import operator
import sys
from collections.abc import Iterator
from enum import Enum
from inspect import getattr_static
from pathlib import PurePath
from threading import get_ident
from types import BuiltinFunctionType, FrameType, FunctionType, ModuleType, TracebackType
from typing import TYPE_CHECKING, Any

from crosstab_describe import Describer, flat
from crosstab_meters import Ran, merge

if TYPE_CHECKING:
    from crosstab_loops import Shape
    from crosstab_measure import Measurement

# After so many rounds in a row that took no new way, at least as many are measured as one batch.
MOST_REPEATS = 50
# No more of a test is split after so many rounds and batches, or so many lines in all its cases.
MOST_ROUNDS, MOST_LINES = 2000, 500_000
LONGEST_VALUE, MOST_VARIABLES, MOST_CONTENTS = 60, 4, 200
# A round cannot leave anything in one of these for the next.
STATELESS = (
    *(type(None), int, float, complex, str, bytes, tuple, frozenset, range, Enum, PurePath),
    *(type, ModuleType, FunctionType, BuiltinFunctionType),
)
# An exception as it passed a frame. To hold it would keep the test's objects alive.
Raised = tuple[int, int, int]

_describe = Describer({"depth": 2, "items": 4, "text": 300}, ())
_current: Cases | None = None


class _Nothing:
    """A context manager that runs no Python code, and so costs a round next to nothing."""

    __enter__ = __exit__ = "".format


NOTHING = _Nothing()
UNSPLIT = functools.partial(next, itertools.repeat(NOTHING))


def _raised(error: BaseException, trace: TracebackType) -> Raised:
    return id(error), id(trace), trace.tb_lasti


def passages(error: BaseException) -> set[Raised]:
    """Return how an exception was known in each frame that it has passed."""
    found, trace = set(), error.__traceback__
    while trace:
        found.add(_raised(error, trace))
        trace = trace.tb_next
    return found


def _contents(value: object) -> list[int] | None:
    """Return the ids of all that a small plain container holds, or None if that cannot be known."""
    found: list[int] = []
    waiting: list[Any] = [value]
    while waiting:
        item = waiting.pop()
        kind = type(item)
        if kind is list or kind is set or kind is dict:
            if len(found) + len(item) > MOST_CONTENTS:
                return None
            inside = [*item, *item.values()] if kind is dict else [*item]
            found += [len(inside), *map(id, inside)]
            waiting += inside
        elif not issubclass(kind, STATELESS):
            return None
    return found


def _variables(names: tuple[str, ...], values: tuple[object, ...]) -> list[str]:
    def short(text: str) -> str:
        half = LONGEST_VALUE // 2
        return text if len(text) <= LONGEST_VALUE else f"{text[:half]}…{text[-half:]}"

    return [f"{name}={short(flat(_describe(value)))}" for name, value in zip(names, values)]


class Part:
    """A round of a loop, or the whole test."""

    def __init__(self, numbers: list[str], variables: list[str]) -> None:
        self.numbers, self.variables = numbers, variables
        self.rounds = 1
        # What it ran outside its cases, and inside them.
        self.ran: Ran = {}
        self.in_cases: Ran = {}
        self.cases: dict[object, Part] = {}
        self.errors: set[Raised] = set()
        # Whether one of its loops leaves something behind for later rounds.
        self.builds = False

    def name(self) -> str:
        number = f"round {'.'.join(self.numbers)}"
        variables = ", ".join(self.variables[-MOST_VARIABLES:])
        return f"{number}: {variables}" if variables else number

    def leaves(self) -> list[Part]:
        """Return the cases of a round that has ended, each with all its lines."""
        if self.cases and not self.errors:
            for case in self.cases.values():
                merge(case.ran, self.ran)
            return list(self.cases.values())
        merge(self.ran, self.in_cases)
        self.errors.update(*(case.errors for case in self.cases.values()))
        self.cases, self.in_cases = {}, {}
        return [self]


class Site:
    """A loop or a subtest in the source. The code that runs it calls these methods."""

    def __init__(self, shape: Shape | None) -> None:
        self.shape = shape
        self.round: Any = UNSPLIT

    def __reduce__(self) -> tuple[object, ...]:
        return Site, (None,)

    def start(self, bound: tuple[object, ...]) -> object:
        cases, frame = _current, sys._getframe(1)
        if cases and self.shape and cases.owns(frame):
            return Loop(cases, self, frame, bound)
        return NOTHING

    # It is `start` while loops are being split.
    loop: Any = staticmethod(UNSPLIT)

    def subtest(self, _nothing: object) -> object:
        cases = _current
        is_in_round = cases and cases.loops and cases.owns(sys._getframe(1))
        return Subtest(cases.loops[-1]) if cases and is_in_round else NOTHING


def _split_loops(do: bool) -> None:
    Site.loop = Site.start if do else staticmethod(UNSPLIT)


class Subtest:
    """Sees the failure that a subtest keeps from reaching the end of its round."""

    def __init__(self, loop: Loop) -> None:
        self.loop = loop

    def __enter__(self) -> None:
        # A subtest costs more than telling its round apart does.
        self.loop.cases.repeats = 0

    def __exit__(self, _kind: object, error: Any, trace: Any) -> None:
        if error is not None:
            self.loop.note(error, trace)


class Round:
    def __init__(self, loop: Loop) -> None:
        self.loop = loop

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: Any, trace: Any) -> None:
        self.loop.end_round(error, trace)


class Loop:
    """One run of a loop."""

    def __init__(
        self, cases: Cases, site: Site, frame: FrameType, bound: tuple[object, ...]
    ) -> None:
        assert site.shape
        self.cases, self.site, self.shape, self.frame = cases, site, site.shape, frame
        self.parent = cases.innermost()
        # What the shared values hold at first. To ask the frame would keep its variables alive.
        given = dict(zip(self.shape.bound, bound))
        self.at_first = {
            name: _contents(given.get(name, frame.f_globals.get(name)))
            for name in self.shape.shared
        }
        self.part: Part | None = None
        self.count = self.size = 0
        # Counts down the rounds of the current batch, which `count` includes already.
        self.batch: Iterator[object] | None = None

    def __enter__(self) -> None:
        self.cases.enter(self)
        self.parent.builds |= self.shape.builds
        self.outer_round, self.site.round = self.site.round, self.begin_round

    def __exit__(self, _kind: object, error: Any, trace: Any) -> None:
        self.end_round(error, trace)
        self.site.round = self.outer_round
        self.cases.loops.remove(self)
        if self.batch and self.cases is _current:
            _split_loops(self.cases.has_room())

    def begin_round(self, values: tuple[object, ...]) -> object:
        cases = self.cases
        if sys._getframe(1) is not self.frame or cases is not _current:
            return NOTHING
        if not self.count:
            # Making the first case may have made them all.
            merge(self.parent.ran, cases.measurement.cut())
        if cases.repeats < MOST_REPEATS and cases.has_room():
            self.count += 1
            self.part = self.new_part(str(self.count), values)
            return Round(self)
        # Within a batch, a round gets its context manager with no call of Python code.
        later = itertools.chain.from_iterable(iter(self.next_batch, None))
        self.site.round = functools.partial(next, itertools.chain(self.begin_batch(), later))
        return self.site.round(values)

    def begin_batch(self) -> Iterator[object]:
        self.size = max(MOST_REPEATS, self.count // 10) if self.cases.has_room() else sys.maxsize
        self.part = self.new_part(f"{self.count + 1} and later", ())
        self.batch, self.count = itertools.repeat(NOTHING, self.size), self.count + self.size
        _split_loops(False)
        return self.batch

    def next_batch(self) -> Iterator[object]:
        if sys._getframe(1) is not self.frame or self.cases is not _current:
            return iter([NOTHING])
        self.end_round(None, None)
        return self.begin_batch()

    def new_part(self, number: str, values: tuple[object, ...]) -> Part:
        variables = _variables(self.shape.variables, values)
        return Part([*self.parent.numbers, number], self.parent.variables + variables)

    def note(self, error: BaseException, trace: TracebackType) -> None:
        """Charge an exception to the current round, unless a round within it has it."""
        part = self.part
        if part is None:
            return
        known = passages(error)
        if any(case.errors & known for case in part.cases.values()):
            return
        if self.batch and not part.errors:
            number = self.count - operator.length_hint(self.batch)
            values = tuple(map(self.frame.f_locals.get, self.shape.variables))
            named = self.new_part(str(number), values)
            part.numbers, part.variables = named.numbers, named.variables
        part.errors.add(_raised(error, trace))

    def end_round(self, error: Any, trace: Any) -> None:
        if error is not None:
            self.note(error, trace)
        part, self.part = self.part, None
        if part is None or self.cases is not _current:
            return
        if self.batch and not part.errors:
            part.rounds = self.size - operator.length_hint(self.batch)
        merge(part.ran, self.cases.measurement.cut())
        leaves = part.leaves()
        failing = [case for case in leaves if case.errors]
        if failing and (self.parent.builds or self.shares_state()):
            # The fault may have run in an earlier round.
            for case in failing:
                merge(case.ran, self.parent.in_cases)
        for case in leaves:
            self.cases.add(case, self.parent)

    def shares_state(self) -> bool:
        names = {**self.frame.f_globals, **self.frame.f_locals}
        for path in self.shape.shared:
            name, _, attribute = path.partition(".")
            value = names.get(name)
            value = getattr_static(value, attribute, None) if attribute else value
            now = _contents(value)
            if now is None or (now and now != self.at_first[path]):
                return True
        return False


class Cases:
    """The cases of one test."""

    def __init__(self, measurement: Measurement) -> None:
        global _current
        self.measurement, self.thread = measurement, get_ident()
        self.test = Part([], [])
        self.loops: list[Loop] = []
        self.sites: set[Site] = set()
        self.ways: set[object] = set()
        self.repeats = self.rounds = self.lines = 0
        # Each exception that the runner has reported as a failure.
        self.failures: list[set[Raised]] = []
        _current = self
        _split_loops(True)

    def owns(self, frame: FrameType | None) -> bool:
        """Tell whether a frame is in the test's own flow: no other thread, task or shared work."""
        if get_ident() != self.thread or self.measurement.is_sharing():
            return False
        while self.loops and frame and frame is not self.loops[-1].frame:
            frame = frame.f_back
        return frame is not None

    def innermost(self) -> Part:
        return (self.loops[-1].part or self.loops[-1].parent) if self.loops else self.test

    def has_room(self) -> bool:
        return self.rounds < MOST_ROUNDS and self.lines < MOST_LINES

    def enter(self, loop: Loop) -> None:
        self.loops.append(loop)
        if loop.site not in self.sites:
            self.sites.add(loop.site)
            self.repeats = 0

    def add(self, case: Part, parent: Part) -> None:
        is_test, wants = self.measurement.sources.is_test, self.measurement.sources.wants
        # The user's own coverage.py may measure more files than we do.
        files = [name for name in case.ran if wants(name) and not is_test(name)]
        way = frozenset([(name, frozenset(case.ran[name])) for name in files])
        self.rounds += 1
        self.repeats = self.repeats + 1 if way in self.ways else 0
        self.ways.add(way)
        if not self.has_room():
            _split_loops(False)
        if not case.errors and not way:
            # It only looked at what was made before the loop.
            merge(parent.ran, case.ran)
        elif not case.errors and way in parent.cases:
            parent.cases[way].rounds += case.rounds
            in_tests = {name: places for name, places in case.ran.items() if is_test(name)}
            merge(parent.cases[way].ran, in_tests)
            merge(parent.in_cases, in_tests)
        else:
            parent.cases[case if case.errors else way] = case
            merge(parent.in_cases, case.ran)
            self.lines += sum(map(len, case.ran.values()))

    def stop(self) -> None:
        """Split no more loops."""
        global _current
        _current = None
        _split_loops(False)

    def note_failure(self, error: BaseException | None) -> None:
        self.failures.append(passages(error) if error is not None else set())

    def all_lines(self) -> Ran:
        """Return all that has been cut from the test's lines, even in the middle of a round."""
        ran: Ran = {}
        for part in filter(None, [self.test, *(loop.part for loop in self.loops)]):
            merge(ran, part.ran)
            merge(ran, part.in_cases)
        return ran

    def entries(self, outside: Ran, *, has_failed: bool) -> list[dict[str, Any]]:
        """Return the journal's cases, and add to `outside` what belongs to none of them."""
        cases = list(self.test.cases.values())
        known = set().union(*(case.errors for case in cases))
        is_explained = self.failures and all(failure & known for failure in self.failures)
        if self.loops or not (is_explained if has_failed else len(cases) > 1):
            merge(outside, self.all_lines())
            return []
        merge(outside, self.test.ran)
        reported = set().union(*self.failures) if has_failed else set()
        failing = [case for case in cases if case.errors & reported]
        if has_failed:
            # A round whose exception was caught is not known to be right.
            doubtful = {case for case in cases if case.errors and not case.errors & reported}
            cases = [case for case in cases if case not in doubtful]
            for case in doubtful:
                merge(failing[0].ran, case.ran)
        return [
            {
                "name": case.name(),
                "failed": bool(case.errors & reported),
                "rounds": case.rounds,
                "coverage": self.measurement.files(_without(case.ran, outside)),
            }
            for case in cases
        ]


def _without(ran: Ran, others: Ran) -> Ran:
    rest = {name: places.difference(others.get(name, ())) for name, places in ran.items()}
    return {name: places for name, places in rest.items() if places}
