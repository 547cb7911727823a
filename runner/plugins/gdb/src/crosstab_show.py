"""Writes a value as its language would, in the form of `analysis/src/model/values.rs`.

It only reads memory. The standard libraries' own printers for GDB look into their containers.
"""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import gdb

Json = Any
CUT = "…"
# However wide and deep a value is, no more of its parts are read.
MOST_PARTS = 120
POINTERS = (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
RECORDS = (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION)
# The containers whose first part is all that there is to see.
WRAPPERS = {"Rc", "Arc", "Cell", "RefCell", "Ref", "RefMut", "unique_ptr", "shared_ptr", "optional"}


class Limits(NamedTuple):
    depth: int
    items: int
    text: int


def short_name(name: str) -> str:
    """Return the name of a type or a function without its path, generics and parameters."""
    count = 1
    while count:
        name, count = re.subn(r"<[^<>]*>|\([^()]*\)( const)?|\[abi:\w+\]", "", name)
    parts = [part for part in name.split("::") if not part.startswith("{")]
    return parts[-1].strip() if parts else ""


def is_scalar(kind: gdb.Type) -> bool:
    return kind.strip_typedefs().code not in (*RECORDS, gdb.TYPE_CODE_ARRAY)


def is_constructed(value: gdb.Value) -> bool:
    """Return whether it is a container of the C++ library, which needs no initialiser."""
    name = value.type.strip_typedefs().name or ""
    return name.startswith("std::") and not name.startswith(("std::array", "std::atomic"))


def show(value: gdb.Value, language: str, limits: Limits) -> Json:
    return Writer(language == "rust", limits).value(value, limits.depth)


class Writer:
    """Writes one value."""

    def __init__(self, is_rust: bool, limits: Limits) -> None:
        self.is_rust, self.limits, self.parts_left = is_rust, limits, MOST_PARTS

    def value(self, value: gdb.Value | str, depth: int) -> Json:
        self.parts_left -= 1
        try:
            return self.any(value, depth) if isinstance(value, gdb.Value) else str(value)
        except Exception:  # Bad memory can make a printer fail in any way.
            return CUT

    def any(self, value: gdb.Value, depth: int) -> Json:
        kind = value.type.strip_typedefs()
        if kind.code in POINTERS:
            return self.pointer(value, kind, depth)
        if kind.code == gdb.TYPE_CODE_ARRAY:
            length = kind.sizeof // max(kind.target().sizeof, 1)
            if self.is_letter(kind.target()) and value.address:
                return self.c_string(int(value.address), length)
            return self.parts("[]", (("", value[at]) for at in range(length)), depth, length)
        if kind.code not in RECORDS:
            return self.scalar(value, kind)
        printer = gdb.default_visualizer(value)
        name = short_name(kind.name or value.type.unqualified().name or "")
        if printer and name not in ("pair", "tuple"):
            return self.printed(printer, name, depth)
        return self.record(value, kind, name, depth)

    def is_letter(self, kind: gdb.Type) -> bool:
        return not self.is_rust and kind.strip_typedefs().unqualified().name == "char"

    def scalar(self, value: gdb.Value, kind: gdb.Type) -> str:
        if not kind.sizeof:
            return "()"
        if self.is_letter(kind) or (self.is_rust and kind.name == "char"):
            letter = chr(int(value) if self.is_rust else int(value) & 0xFF)
            return f"'{json.dumps(letter, ensure_ascii=not self.is_rust)[1:-1]}'".replace(
                "u00", "x"
            )
        if kind.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR) and kind.sizeof <= 8:
            return str(int(value))
        if kind.code == gdb.TYPE_CODE_FLT:
            return repr(float(f"{float(value):.7g}") if kind.sizeof == 4 else float(value))
        return str(value).rpartition("::")[2]

    def pointer(self, value: gdb.Value, kind: gdb.Type, depth: int) -> Json:
        """Show what it points to. An address would differ from run to run."""
        target = kind.target().strip_typedefs()
        if kind.code == gdb.TYPE_CODE_PTR:
            if not int(value):
                return "null" if self.is_rust else "NULL"
            if self.is_letter(target):
                return self.c_string(int(value), self.limits.text + 1)
            if target.unqualified().name == "unsigned char":
                # It points to text, or to any bytes.
                text = self.c_string(int(value), self.limits.text + 1)
                if len(text) > 2 and not re.search(r"\ufffd|\\u00", text):
                    return text
            if target.code in (gdb.TYPE_CODE_VOID, gdb.TYPE_CODE_FUNC):
                return f"&{CUT}"
        shown = self.value(value.referenced_value(), depth)
        is_bare = kind.code == gdb.TYPE_CODE_PTR and not self.is_rust and isinstance(shown, str)
        return f"&{shown}" if is_bare else shown

    def quoted(self, data: bytes, is_cut: bool) -> str:
        text = data.decode(errors="replace")
        is_cut, text = is_cut or len(text) > self.limits.text, text[: self.limits.text]
        return json.dumps(text + CUT * is_cut, ensure_ascii=False)

    def c_string(self, address: int, most: int) -> str:
        data, most = b"", min(most, self.limits.text + 1)
        while len(data) < most and b"\0" not in data:
            # The page after the string's end may not be there.
            at = address + len(data)
            data += bytes(gdb.selected_inferior().read_memory(at, 256 - at % 256))
        return self.quoted(data[:most].partition(b"\0")[0], False)

    def printed(self, printer: Any, name: str, depth: int) -> Json:
        hint = printer.display_hint() if hasattr(printer, "display_hint") else None
        if not hasattr(printer, "children"):
            text = printer.to_string()
            if not hasattr(text, "length"):
                return self.value(text, depth)
            length = min(text.length, 4 * self.limits.text)
            data = gdb.selected_inferior().read_memory(text.address, length) if length > 0 else b""
            return self.quoted(bytes(data), length < text.length)
        children: Iterator[gdb.Value] = (child for _, child in printer.children())
        if name in WRAPPERS:
            return self.value(next(children, "nullopt"), depth)
        size = re.search(r"(?:size=|length |with )(\d+)", str(printer.to_string()))
        length = int(size[1]) if size else None
        if hint != "map":
            brackets = "{}" if name.lower().endswith("set") else "[]"
            return self.parts(brackets, (("", it) for it in children), depth, length)
        pairs = ((flat(self.value(key, 1)), next(children)) for key in children)
        shown = self.parts("{}", pairs, depth, length, ": ")
        if isinstance(shown, dict) and name.startswith(("Hash", "unordered")):
            shown["items"].sort(key=lambda item: item["name"])
        return shown

    def record(self, value: gdb.Value, kind: gdb.Type, name: str, depth: int) -> Json:
        fields = [it for it in kind.fields() if hasattr(it, "bitpos") and not it.artificial]
        if not self.is_rust:
            if name in ("pair", "tuple"):
                printer = gdb.default_visualizer(value)
                parts = printer.children() if printer else ((0, value[it]) for it in fields)  # type: ignore[attr-defined, unused-ignore]
                return self.parts("()", (("", it) for _, it in parts), depth, None)
            return self.parts((f"{name}{{", "}"), members(value), depth, None, "=")
        only = fields[0].type if len(fields) == 1 else None
        if only is not None and (only.name or "").startswith(f"{kind.name}::"):
            # GDB gives an enum one field, its present variant.
            return self.value(value[fields[0]], depth)
        if not fields:
            return name or "()"
        if (fields[0].name or "").startswith("__"):
            # `Some(x)` is no deeper than `x`.
            items = (("", value[it]) for it in fields)
            return self.parts((f"{name}(", ")"), items, depth + (len(fields) == 1), len(fields))
        return self.parts((f"{name} {{ ", " }"), members(value), depth, len(fields), ": ")

    def parts(
        self,
        brackets: str | tuple[str, str],
        items: Iterable[tuple[str, gdb.Value]],
        depth: int,
        length: int | None,
        separator: str = "",
    ) -> Json:
        shown: list[Json] = []
        items, left = iter(items), 0
        for name, item in items:
            if depth <= 0 or len(shown) == self.limits.items or self.parts_left <= 0:
                left = 1 + (0 if length else sum(1 for _ in itertools.islice(items, 99)))
                break
            shown.append({"name": name, "value": self.value(item, depth - 1)})
        if left and not shown:
            return f"{brackets[0]}{CUT}{brackets[1]}"
        more = max(length - len(shown), 0) if length and left else left
        ends = {"open": brackets[0], "close": brackets[1]}
        return {**ends, "items": shown, "separator": separator, "more": more}


def members(value: gdb.Value) -> Iterator[tuple[str, gdb.Value]]:
    """Yield an object's fields, after those of its base classes."""
    for field in value.type.strip_typedefs().fields():
        if field.is_base_class:
            yield from members(value[field])
        elif hasattr(field, "bitpos") and not field.artificial:
            yield field.name or "", value[field]


def flat(shown: Json) -> str:
    """Write a map's key on one line."""
    if isinstance(shown, str):
        return shown
    named = (f"{it['name']}{shown['separator']}{flat(it['value'])}" for it in shown["items"])
    return f"{shown['open']}{', '.join(named)}{shown['close']}"
