"""Reads the result of a Rust function. GDB would look for it where a C function leaves it."""

from __future__ import annotations

import linecache
import re
from collections.abc import Iterator

import gdb

from crosstab_show import CUT, Json, Limits, is_scalar, short_name, show

# A result of more bytes than this is returned in memory.
IN_REGISTERS = 16
# Nothing lives this far below the stack pointer.
BELOW_THE_STACK = 256

# An offset, a size, and whether it is a float.
Part = tuple[int, int, bool]


def leaves(kind: gdb.Type, offset: int = 0) -> Iterator[Part]:
    """Yield each scalar in any variant."""
    if is_scalar(kind):
        if kind.sizeof:
            yield offset, kind.sizeof, kind.code == gdb.TYPE_CODE_FLT
    elif kind.code == gdb.TYPE_CODE_ARRAY:
        # An array is never taken apart into registers.
        yield offset, IN_REGISTERS, False
    else:
        for field in kind.fields():
            if field.type is not None:
                yield from leaves(field.type, offset + (field.bitpos or 0) // 8)


def is_x86_64(frame: gdb.Frame) -> bool:
    return frame.architecture().name() == "i386:x86-64"


def convention(function: gdb.Symbol) -> str:
    """Return the function's calling convention, which only its source tells."""
    path, line = function.symtab.fullname(), function.line
    text = "".join(linecache.getline(path, at) for at in range(line - 2, line + 3))
    # In a macro, the name may be a variable.
    name = rf"((r#)?{re.escape(short_name(function.name))}\b|\$|\[<)"
    declared = re.search(rf'\bextern\s*(?:"([^"]*)"\s*)?fn\s+{name}', text)
    return (declared[1] or "C").removesuffix("-unwind") if declared else "Rust"


def registers_of_rust(kind: gdb.Type) -> list[Part] | None:
    """One or two scalars come back in a register each, and anything else that fits in one."""
    parts = sorted(set(leaves(kind)))
    is_apart = len(parts) == 1 or (len(parts) == 2 and sum(parts[0][:2]) <= parts[1][0])
    if is_apart and all(size <= 8 for _, size, _ in parts):
        return parts
    return [(0, kind.sizeof, False)] if kind.sizeof <= 8 else None


def registers_of_c(kind: gdb.Type) -> list[Part] | None:
    """Each eight bytes come back in one register, which is for floats if they hold only those."""
    parts = list(leaves(kind))
    if any(size > 8 or offset % size for offset, size, _ in parts):
        return None
    return [
        (at, min(8, kind.sizeof - at), all(it[2] for it in parts if at <= it[0] < at + 8))
        for at in range(0, kind.sizeof, 8)
    ]


def rust_result(kind: gdb.Type, calling: str, limits: Limits) -> Json:
    """Show the result that has just been returned, if it is certain where that is."""
    frame, process = gdb.newest_frame(), gdb.selected_inferior()
    if not is_x86_64(frame) or calling not in ("Rust", "C", "system", "sysv64", "cdecl"):
        return CUT
    if kind.sizeof > IN_REGISTERS:
        return show(frame.read_register("rax").cast(kind.pointer()).dereference(), "rust", limits)

    parts = registers_of_rust(kind) if calling == "Rust" else registers_of_c(kind)
    if parts is None:
        return CUT
    data, integers, floats = bytearray(kind.sizeof), ["rax", "rdx"], ["xmm0", "xmm1"]
    for offset, size, is_float in parts:
        register = frame.read_register((floats if is_float else integers).pop(0))
        bits = int(register["v2_int64"][0] if is_float else register)
        data[offset : offset + size] = (bits % (1 << 8 * size)).to_bytes(size, "little")
    # GDB tells an enum's variant only if it lies in the program's memory.
    address = (int(frame.read_register("sp")) - BELOW_THE_STACK) & ~15
    before = bytes(process.read_memory(address, len(data)))
    process.write_memory(address, bytes(data))
    try:
        return show(gdb.Value(address).cast(kind.pointer()).dereference(), "rust", limits)
    finally:
        process.write_memory(address, before)
