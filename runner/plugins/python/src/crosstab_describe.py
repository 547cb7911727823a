"""Writes a value for the journal, and runs none of the program's code to do so.

A class may override any method or attribute, even `__class__` and `__dict__`. So this goes by
`type(value)`, and calls only the methods of the built-in types themselves.
"""

from __future__ import annotations

import sys
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable
from enum import Enum
from itertools import islice
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any, Union

Value = Union[str, dict[str, Any]]
Writer = Callable[["Describer", Any, int], Value]

NAME = type.__dict__["__name__"].__get__
MRO = type.__dict__["__mro__"].__get__
MEMBERS = type.__dict__["__dict__"].__get__
# Their values cannot change, so they can be written later.
ATOMS = frozenset(map(id, [type(None), bool, int, float, complex, str, bytes, range]))
# The standard library's values whose `repr` shows only numbers and strings.
PLAIN = {
    "datetime": ("date", "timedelta", "timezone"),
    "decimal": ("Decimal",),
    "fractions": ("Fraction",),
    "pathlib": ("PosixPath", "PurePosixPath", "WindowsPath", "PureWindowsPath"),
    "re": ("Pattern", "Match"),
    "uuid": ("UUID",),
    "zoneinfo": ("ZoneInfo",),
    "numpy": ("bool_", "int32", "int64", "float32", "float64"),
}
BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    deque: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    frozenset: ("{", "}"),
}
# Python refuses to write a longer integer, or takes long to.
LONGEST_INTEGER = 4000


def _is_one_of(kind: type, module: str, names: Iterable[str]) -> bool:
    found = sys.modules.get(module)
    return type(found) is ModuleType and any(vars(found).get(name) is kind for name in names)


def _parts(start: str, items: list[list[Value]], total: int, end: str, between: str = "") -> Value:
    more = total - len(items)
    return {"open": start, "items": items, "separator": between, "more": more, "close": end}


class Describer:
    """Writes the values of one function. The fields that it names come first, and go deepest."""

    def __init__(self, limits: dict[str, Any], names: Iterable[str]) -> None:
        self.depth: int = limits["depth"]
        self.items: int = limits["items"]
        self.text: int = limits["text"]
        self.names = frozenset(names)

    def __call__(self, value: object) -> Value:
        try:
            return self.write(value, self.depth)
        except (RuntimeError, ValueError, TypeError, AttributeError):
            # Another thread has changed it meanwhile, it is half made, or the stack is full.
            return self.type_only(value)

    def type_only(self, value: object) -> Value:
        """Write an atom, and of anything else only its type."""
        kind = type(value)
        return self.write(value, 0) if id(kind) in ATOMS else f"{NAME(kind)}(…)"

    def write(self, value: Any, depth: int) -> Value:
        kind = type(value)
        known = _writers.get(id(kind))
        if known is None:
            # The type is kept, so that no other gets its id.
            known = _writers[id(kind)] = (_writer_for(kind), kind)
        return known[0](self, value, depth)

    def most(self, depth: int) -> int:
        """Return how many items to show, with so many levels left."""
        return max(3, self.items >> (self.depth - depth)) if depth > 0 else 0

    def string(self, value: Any, base: Any) -> str:
        head = base.__getitem__(value, slice(self.text))
        shown = repr(bytes(head) if base is bytearray else head)
        return shown if base.__len__(value) <= self.text else f"{shown[:-1]}…{shown[-1]}"

    def sequence(self, value: Any, depth: int, base: Any, brackets: tuple[str, str]) -> Value:
        most, total = self.most(depth), base.__len__(value)
        # The end of a list is what changes.
        tail = most // 3 if total > most and base is list else 0
        shown = list(islice(base.__iter__(value), most - tail))
        items: list[list[Value]] = [["", self.write(item, depth - 1)] for item in shown]
        if tail:
            items.append(["", f"… {total - most} more"])
            items += [["", self.write(item, depth - 1)] for item in list.copy(value)[-tail:]]
        return _parts(brackets[0], items, len(items) if tail else total, brackets[1])

    def mapping(self, value: Any, depth: int, brackets: tuple[str, str]) -> Value:
        pairs = list(islice(dict.items(value), self.most(depth)))
        # An ordered dictionary hashes each key as it goes through them.
        is_short = type(value) is OrderedDict and len(pairs) == len(value)
        if is_short and all(id(type(key)) in ATOMS for key, _ in pairs):
            pairs = list(value.items())
        items = [[flat(self.write(key, 1)), self.write(item, depth - 1)] for key, item in pairs]
        return _parts(brackets[0], items, dict.__len__(value), brackets[1], ": ")

    def fields(self, name: str, fields: list[tuple[str, Any]], depth: int) -> Value:
        names, most = self.names, self.most(depth)
        if len(fields) > most:
            fields.sort(key=lambda field: field[0] not in names)
        items: list[list[Value]] = [
            [key, self.write(item, depth - 1 if key in names else min(depth - 1, self.depth - 2))]
            for key, item in fields[:most]
        ]
        return _parts(f"{name}(", items, len(fields), ")", "=")


def flat(value: Value) -> str:
    if isinstance(value, str):
        return value
    items = [f"{key}{value['separator']}{flat(item)}" for key, item in value["items"]]
    inside = ", ".join(items + ["…"] * bool(value["more"]))
    return f"{value['open']}{inside}{value['close']}"


def _integer(_describer: Describer, value: int, _depth: int) -> Value:
    bits = int.bit_length(value)
    return int.__repr__(value) if bits < LONGEST_INTEGER else f"<an integer of {bits} bits>"


def _moment(describer: Describer, value: Any, _depth: int) -> Value:
    """Write a `datetime` or a `time`, whose zone may be of the program's own class."""
    if value.tzinfo is None:
        return repr(value)
    zone = flat(describer.write(value.tzinfo, 1))
    return f"{repr(value.replace(tzinfo=None))[:-1]}, tzinfo={zone})"


def _array(describer: Describer, value: Any, depth: int) -> Value:
    first = value.flat[: describer.most(depth)].tolist()
    items: list[list[Value]] = [["", describer.write(item, depth - 1)] for item in first]
    return _parts("array([", items, value.size, f"], shape={value.shape})")


def _field_reader(kind: type) -> Callable[[Any], list[tuple[str, Any]]]:
    """Return what lists an instance's dictionary and slots, by Python's own descriptors."""
    members = [pair for base in MRO(kind) for pair in MEMBERS(base).items()]
    slots = [(n, m) for n, m in members if type(m) is MemberDescriptorType and n[:2] != "__"]
    native = (GetSetDescriptorType, MemberDescriptorType)
    own = [m for n, m in members if n == "__dict__" and any(type(m) is it for it in native)]

    def read(value: Any) -> list[tuple[str, Any]]:
        fields = [pair for pair in dict.items(own[0].__get__(value))] if own else []
        for name, slot in slots:
            try:
                fields.append((name, slot.__get__(value)))
            except AttributeError:
                continue
        return [pair for pair in fields if type(pair[0]) is str]

    return read


def _writer_for_collection(kind: type) -> Writer | None:
    name, bases = NAME(kind), MRO(kind)
    if any(base is dict for base in bases):
        marks = ("{", "}") if kind is dict else (f"{name}({{", "})")
        return lambda to, value, depth: to.mapping(value, depth, marks)
    names = next((MEMBERS(it)["_fields"] for it in bases if "_fields" in MEMBERS(it)), None)
    if type(names) is tuple and any(base is tuple for base in bases):
        return lambda to, it, depth: to.fields(name, list(zip(names, tuple.__iter__(it))), depth)
    for base, (start, end) in BRACKETS.items():
        if any(it is base for it in bases):
            is_literal = kind is list or kind is tuple or kind is set
            pair = (start, end) if is_literal else (f"{name}({start}", f"{end})")
            return lambda to, value, depth: to.sequence(value, depth, base, pair)
    return None


def _writer_for(kind: type) -> Writer:
    name, read = NAME(kind), _field_reader(kind)

    def descends_from(base: type) -> bool:
        return any(it is base for it in MRO(kind))

    if kind is bool or kind is type(None) or kind is range or kind is complex:
        return lambda _to, value, _depth: repr(value)
    if any(_is_one_of(kind, module, names) for module, names in PLAIN.items()):
        return lambda to, value, _depth: repr(value)[: to.text]
    if _is_one_of(kind, "datetime", ("datetime", "time")):
        return _moment
    if _is_one_of(kind, "numpy", ("ndarray",)):
        return _array
    if descends_from(Enum):
        return lambda _to, value, _depth: f"{name}.{dict(read(value)).get('_name_') or '…'}"
    if descends_from(int):
        return _integer
    if descends_from(float):
        return lambda _to, value, _depth: float.__repr__(value)
    for base in (str, bytes, bytearray):
        if descends_from(base):
            return lambda to, value, _depth: to.string(value, base)
    if descends_from(BaseException):
        arguments = MEMBERS(BaseException)["args"].__get__
        return lambda to, it, depth: to.sequence(arguments(it), depth, tuple, (f"{name}(", ")"))
    if descends_from(type):
        return lambda _to, value, _depth: f"<class {NAME(value)}>"
    if kind is FunctionType:
        return lambda _to, value, _depth: f"<function {value.__name__}>"
    is_mock = any(_is_one_of(base, "unittest.mock", ("NonCallableMock",)) for base in MRO(kind))

    def instance(to: Describer, value: Any, depth: int) -> Value:
        fields = [] if is_mock or descends_from(ModuleType) else read(value)
        return to.fields(name, fields, depth) if fields else f"<{name}>"

    return _writer_for_collection(kind) or instance


_writers: dict[int, tuple[Writer, type]] = {}
