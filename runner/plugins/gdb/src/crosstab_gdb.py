"""Runs inside GDB, and does what `runner/src/debug/gdb.rs` asks.

A request is a line of JSON with the name of a method of `Session` and its arguments. The answer is
a line that starts with `MARK`, since GDB prints to the same stream.
"""

from __future__ import annotations

import contextlib
import glob
import importlib
import json
import os
import re
import sys
from collections.abc import Iterator
from typing import Any, ClassVar

import gdb

from crosstab_returns import convention, is_x86_64, rust_result
from crosstab_show import CUT, Json, Limits, is_constructed, is_scalar, short_name, show

MARK = "crosstab: "
MOST_FRAMES = 60
# The frames from which the tests are called. Reading the symbols of those beyond would be slow.
HARNESS = re.compile(r"__rust_begin_short_backtrace|^testing::|^Catch::")
SETTINGS = [
    "set may-call-functions off",
    "set breakpoint always-inserted on",
    "set print elements 1",
    "set print frame-arguments none",
    "set print frame-info short-location",
    "set print thread-events off",
    "set debug-file-directory",
    "set backtrace past-main on",
    # With several threads, it can run an instruction wrongly and so crash the test.
    "set displaced-stepping off",
    "handle all nostop noprint pass",
    "handle SIGINT nostop noprint pass",
    "handle SIGSEGV SIGABRT SIGBUS SIGFPE SIGILL stop print pass",
]


def run(command: str) -> str:
    return gdb.execute(command, to_string=True)


def own_frame() -> gdb.Frame:
    """Return the newest frame that is not that of an inlined function."""
    frame = gdb.newest_frame()
    while frame.type() == gdb.INLINE_FRAME:
        frame = frame.older() or frame
    return frame


def stack_pointer() -> int:
    return int(gdb.newest_frame().read_register("sp"))


def frame_base(frame: gdb.Frame) -> int:
    """Return the caller's stack pointer, which is the same throughout a call."""
    return int((frame.older() or frame).read_register("sp"))


def functions_of(target: dict[str, Any]) -> list[gdb.Block]:
    """Return the target's code, of which a generic function has several copies."""
    found: dict[int, tuple[tuple[bool, int, bool, bool], gdb.Block]] = {}
    for line in sorted({target["first"], target["body"], *target["lines"][:3]}):
        try:
            places = gdb.decode_line(f'"{target["file"]}":{line}')[1] or ()
        except gdb.error:
            continue
        for place in places:
            block = gdb.block_for_pc(place.pc) if place.pc else None
            while block and not block.function:
                block = block.superblock
            if not (block and block.function and block.superblock and block.superblock.is_static):
                continue
            name, first = block.function.name, block.function.line
            # A line may hold a closure too, or all that a macro defines. The body of an async
            # function is a closure.
            distance, is_closure = abs(first - target["first"]), name.endswith("}")
            rank = ("{async_fn#" not in name, distance, is_closure, line < target["body"])
            if target["first"] - 3 <= first <= target["last"]:
                found[block.start] = (rank, block)
    best = min((rank for rank, _ in found.values()), default=None)
    return [block for rank, block in found.values() if rank == best]


def thrown(frame: gdb.Frame) -> str:
    """Describe the exception that is being given to `__cxa_throw`."""
    is_arm = "aarch64" in frame.architecture().name()
    value, info = (frame.read_register(it) for it in (("x0", "x1") if is_arm else ("rdi", "rsi")))
    texts = gdb.lookup_type("char").pointer().pointer()
    name = run(f"demangle -l c++ _ZTS{info.cast(texts)[1].string().lstrip('*')}")
    name = name.strip().removeprefix("typeinfo name for ")
    has_text = (
        r"std::((runtime|logic|domain|length|range|\w+flow)_error|out_of_range|invalid_arg\w+)"
    )
    if re.fullmatch(has_text, name):
        return f"{name}({show(value.cast(texts)[1], 'c', Limits(1, 1, 200))})"
    return name


class Point(gdb.Breakpoint):
    """A breakpoint at one address."""

    # The thread and the line of the latest stop.
    latest: tuple[object, int, int] | None = None
    # By target, how many more of its calls are to be passed over.
    passing: ClassVar[dict[int, int]] = {}

    def __init__(self, address: int, kind: str, target: int = 0, line: int = 0) -> None:
        super().__init__(f"*{address:#x}", internal=True)
        self.silent = True
        self.kind, self.target, self.line, self.address = kind, target, line, address

    def stop(self) -> bool:
        """Stop only once among the many places of a line, which saves much time."""
        if self.kind == "entered" and Point.passing.get(self.target):
            Point.passing[self.target] -= 1
            return False
        before, Point.latest = Point.latest, (gdb.selected_thread().ptid, self.target, self.line)
        return not self.line or before != Point.latest


class Return(gdb.Breakpoint):
    """A breakpoint at an address that calls return to."""

    def __init__(self, address: int) -> None:
        super().__init__(f"*{address:#x}", internal=True)
        self.silent = True
        # By the caller's stack pointer: the target, its type, and what may read its result.
        self.calls: dict[int, tuple[int, gdb.Type | None, str, gdb.FinishBreakpoint | None]] = {}

    def stop(self) -> bool:
        return stack_pointer() in self.calls


class Session:
    """Follows one process at a time, and keeps a program's symbols for the next."""

    def __init__(self, root: str, limits: list[int], printers: str | None) -> None:
        for setting in SETTINGS:
            run(setting)
        with contextlib.suppress(gdb.error):
            run("set suppress-cli-notifications on")
        if printers and os.path.exists(printers):
            run(f"source {printers}")
        # GDB itself loads these only for the system's own shared C++ library.
        sys.path += glob.glob("/usr/share/gcc*/python")
        with contextlib.suppress(ImportError):
            if not printers:
                importlib.import_module("libstdcxx.v6").register_libstdcxx_printers(None)
        self.root, self.limits, self.program = os.path.join(root, ""), Limits(*limits), ""
        self.targets: list[dict[str, Any]] = []
        self.language = "c"
        self.unentered: dict[int, gdb.Block] = {}
        self.points: list[Point] = []
        self.returns: dict[int, Return] = {}
        self.finishes: list[gdb.FinishBreakpoint] = []
        self.globals: dict[tuple[str, int], gdb.Symbol | None] = {}
        self.event: gdb.StopEvent | None = None
        self.follows = True
        gdb.events.stop.connect(lambda event: setattr(self, "event", event))

    def attach(self, process: int, targets: list[dict[str, Any]]) -> bool:
        """Stop at each call of the targets. Return whether the process has any."""
        program = os.readlink(f"/proc/{process}/exe")
        if program != self.program:
            run(f"file {json.dumps(program, ensure_ascii=False)}")
            self.program, self.globals = program, {}
        run(f"attach {process}")
        self.targets, self.follows = targets, True
        self.language = "rust" if targets[0]["file"].endswith(".rs") else "c"
        for at, target in enumerate(targets):
            for block in functions_of(target):
                self.unentered[block.start] = block
                self.points.append(Point(block.start, "entered", at))
        is_any = bool(self.points)
        raising = "_Unwind_RaiseException" if self.language == "rust" else "__cxa_throw"
        with contextlib.suppress(gdb.error, TypeError):
            address = re.search("0x[0-9a-f]+", run(f"info address {raising}"))[0]  # type: ignore[index]
            self.points.append(Point(int(address, 16), "raised"))
        return is_any

    def detach(self) -> None:
        for point in [*self.points, *self.returns.values(), *self.finishes]:
            if point.is_valid():
                point.delete()
        self.points, self.returns, self.finishes, self.unentered = [], {}, [], {}
        Point.passing.clear()
        if gdb.selected_inferior().pid:
            run("detach")

    def stop_following(self) -> None:
        """Stop only at the first line of each call from now on."""
        self.follows = False
        for point in self.points:
            if point.kind == "line":
                point.delete()
        self.points = [point for point in self.points if point.is_valid()]

    def pass_over(self, target: int, calls: int) -> None:
        """Stop nowhere in so many calls of the target."""
        Point.passing[target] = calls
        self.enable_lines(target, False)

    def enable_lines(self, target: int, is_on: bool) -> None:
        for point in self.points:
            if point.line and point.target == target:
                point.enabled = is_on
        for back in self.returns.values():
            back.enabled = bool(back.calls)

    def add_lines(self, block: gdb.Block, at: int) -> None:
        """Stop at the lines of a function that has been entered for the first time."""
        target = self.targets[at]
        table = block.function.symtab.linetable() if block.function else ()
        lines = {it.pc: it.line for it in table if block.start < it.pc < block.end and it.line}
        lines = {pc: it for pc, it in lines.items() if target["first"] <= it <= target["last"]}
        # The arguments are in their places once the lines of the heading are past.
        first = min((pc for pc in lines if lines[pc] >= target["body"]), default=None)
        for address, line in lines.items():
            if address == first or (self.follows and line >= target["body"]):
                self.points.append(
                    Point(address, "first" if address == first else "line", at, line)
                )

    def resume(self) -> list[Json]:
        """Run on, and say why the process has stopped. Nothing means that it has ended."""
        while True:
            self.event = None
            try:
                run("continue")
            except gdb.error as error:
                # One thread has ended the process while GDB was busy with another.
                if "No such process" not in str(error):
                    raise
            thread = gdb.selected_thread()
            if not (self.event and thread):
                return []
            if isinstance(self.event, gdb.SignalEvent):
                stops: list[dict[str, Any]] = [{"what": {"raised": self.event.stop_signal}}]
            else:
                # GDB names every breakpoint at the address, whether or not it asked to stop.
                hit = getattr(self.event, "breakpoints", [])
                stops = [self.returned(it) for it in hit if isinstance(it, Return) and it.stop()]
                stops += [self.stop_at(it) for it in hit if isinstance(it, Point)]
            if stops:
                return [{"thread": thread.ptid[1], **stop} for stop in stops]

    def stop_at(self, point: Point) -> dict[str, Any]:
        frame = own_frame()
        if point.kind == "raised":
            return {"what": {"raised": "panic" if self.language == "rust" else thrown(frame)}}
        stop = {"target": point.target, "frame": frame_base(frame)}
        if point.kind != "entered":
            return {**stop, "what": {"line": point.line}}
        if Point.passing.pop(point.target, None) is not None:
            self.enable_lines(point.target, True)
        if point.address in self.unentered:
            self.add_lines(self.unentered.pop(point.address), point.target)
        self.await_return(frame, point.target)
        return {**stop, "what": "entered"}

    def await_return(self, frame: gdb.Frame, target: int) -> None:
        caller, function, finish = frame.older(), frame.function(), None
        kind = function.type.target() if function and function.type else None
        if kind is not None and (kind.code == gdb.TYPE_CODE_VOID or not kind.sizeof):
            kind = None
        if kind is not None and not (self.language == "rust" and is_x86_64(frame)):
            # GDB drops this if another thread stops meanwhile, so it only reads the result.
            with contextlib.suppress(ValueError):
                finish = gdb.FinishBreakpoint(frame, internal=True)
                finish.silent = True
                self.finishes = [*(it for it in self.finishes if it.is_valid()), finish]
        if caller:
            if caller.pc() not in self.returns:
                self.returns[caller.pc()] = Return(caller.pc())
            back = self.returns[caller.pc()]
            calling = convention(function) if function and self.language == "rust" else "C"
            back.calls[frame_base(frame)] = (target, kind, calling, finish)
            if not back.enabled:
                back.enabled = True

    def returned(self, point: Return) -> dict[str, Any]:
        Point.latest = None
        target, kind, calling, finish = point.calls.pop(stack_pointer())
        if kind is None:
            result = ""
        elif self.language == "rust" and not finish:
            result = rust_result(kind, calling, self.limits)
        else:
            value = finish.return_value if finish else None
            is_known = self.language == "c" or is_scalar(kind)
            result = (
                show(value, self.language, self.limits) if value is not None and is_known else CUT
            )
        return {"target": target, "frame": stack_pointer(), "what": {"returned": result}}

    def global_named(self, name: str) -> gdb.Symbol | None:
        """Return the project's own variable of this name."""
        unit = own_frame().block().static_block
        key = (name, unit.start if unit else 0)
        if key not in self.globals and self.language != "rust":
            symbol = gdb.lookup_symbol(name, unit)[0]
            file = symbol.symtab if symbol and symbol.is_variable else None
            is_own = file is not None and file.fullname().startswith(self.root)
            self.globals[key] = symbol if is_own else None
        symbol = self.globals.get(key)
        return symbol if symbol and symbol.is_valid() else None

    def variables(self, names: list[str] | None) -> list[Json]:
        """Return the variables that these names stand for here, or with no names the arguments."""
        frame, found = own_frame(), dict[str, tuple[gdb.Symbol, str]]()
        block: gdb.Block | None = frame.block()
        while block and not block.is_static:
            for symbol in block:
                is_wanted = symbol.is_argument if names is None else symbol.name in names
                if is_wanted and (symbol.is_argument or symbol.is_variable):
                    is_static = symbol.addr_class == gdb.SYMBOL_LOC_STATIC
                    kind = "argument" if symbol.is_argument else "outer" if is_static else "local"
                    found.setdefault(symbol.name, (symbol, kind))
            block = block.superblock
        for name in names or ():
            if name not in found and (outer := self.global_named(name)):
                found[name] = (outer, "outer")
        return list(self.described(frame, found))

    def described(
        self, frame: gdb.Frame, found: dict[str, tuple[gdb.Symbol, str]]
    ) -> Iterator[Json]:
        for name, (symbol, kind) in found.items():
            with contextlib.suppress(gdb.error):
                value = symbol.value(frame)
                if not value.is_optimized_out and not name.startswith("__"):
                    shape = "scalar" if is_scalar(value.type) else "plain"
                    yield {
                        "name": name,
                        "value": show(value, self.language, self.limits),
                        "line": symbol.line,
                        "scope": kind,
                        "shape": "constructed" if is_constructed(value) else shape,
                    }

    def callers(self) -> list[Json]:
        """Return the frames above this one, the nearest first."""
        found: list[Json] = []
        frame = own_frame().older()
        while frame and len(found) < MOST_FRAMES and not HARNESS.search(frame.name() or ""):
            place = frame.find_sal()
            if place.symtab:
                name = short_name(frame.name() or "")
                found.append(
                    {"file": place.symtab.fullname(), "line": place.line, "function": name}
                )
            frame = frame.older()
        return found


def serve() -> None:
    """Answer requests until the input ends. The first has the arguments of the session."""
    session = Session(**json.loads(sys.stdin.readline()))
    for line in sys.stdin:
        method, arguments = json.loads(line)
        try:
            answer = {"Ok": getattr(session, method)(**arguments)}
        except Exception as error:
            answer = {"Err": str(error)}
        text = f"\n{MARK}{json.dumps(answer, ensure_ascii=False)}\n".encode(errors="replace")
        while text:
            text = text[os.write(1, text) :]
