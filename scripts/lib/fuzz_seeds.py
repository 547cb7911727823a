"""Writes the fuzzer's seeds into a folder: each fixture, cut down to a few of its files."""

import base64
import gzip
import io
import lzma
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

SEPARATOR = b"\x0c==\x0c"
FRAME = b"\x0c[]\x0c"
SIZED = (b"\x0c{{\x0c", b"\x0c}}\x0c")
HEADER = b"\x89XTAB\r\n\x1a\x01\x00"
RIG = Path("tests/fixtures/rig")
RESULTS = ("junit", "ctest", "results", "test.json", "libtest", "TEST-", "TestR", "twister.json")
MOST_BYTES = 60_000


def sized(data: bytes) -> bytes:
    """The fuzz target puts the length in front, whatever a mutation has made of the bytes."""
    return data.join(SIZED)


def read_number(stream: io.BytesIO) -> int:
    (byte,) = stream.read(1)
    return byte if byte < 0x80 else byte - 0x80 + (read_number(stream) << 7)


def sections(data: bytes) -> Iterator[bytes]:
    stream = io.BytesIO(data)
    while tag := stream.read(4):
        body = stream.read(read_number(stream))
        yield tag + sized(b"".join(recordings(body)) if tag == b"vals" else body)


def recordings(body: bytes) -> Iterator[bytes]:
    stream = io.BytesIO(body)
    while stream.tell() < len(body):
        yield fields(read_number(stream)) + sized(stream.read(read_number(stream)))


def content(path: Path) -> bytes:
    """Without compression or checksums, which would turn every mutation into the same error."""
    data = path.read_bytes()
    if data.startswith(b"\x89XTAB"):
        filters = [{"id": lzma.FILTER_LZMA2, "dict_size": 8 << 20}]
        plain = lzma.decompress(data[10:-4], lzma.FORMAT_RAW, filters=filters)
        return HEADER + b"".join(sections(plain))
    if path.suffix == ".log":
        return re.sub(
            rb"\[XT1:([\w+/]+)\]",
            lambda it: FRAME + base64.b64decode(it[1] + b"==")[:-4] + FRAME,
            data,
        )
    return gzip.decompress(data) if path.suffix == ".gz" else data


def seed(folder: Path, paths: list[Path]) -> bytes:
    files = b""
    for path in paths:
        file = str(path.relative_to(folder)).encode() + b"\n" + content(path) + SEPARATOR
        if len(files + file) <= MOST_BYTES:
            files += file
    return files


def fields(*values: int | str | bytes) -> bytes:
    """Numbers and lengths below 128, so that each is one byte."""
    encoded = [value.encode() if isinstance(value, str) else value for value in values]
    return b"".join(bytes([it]) if isinstance(it, int) else bytes([len(it)]) + it for it in encoded)


def made_pack() -> bytes:
    """A pack with the sections that no sample has."""
    bodies = {
        "CASE": fields(""),
        "FILE": fields(1, "a.c"),
        "ELEM": fields(0, 1, 2, 0, "", 0, 1, 3, 0, "", 4, 1, 1, 4, "f"),
        "TEST": fields(7, "bad", 6, "good"),
        "ROWS": fields(3, 0, 0, 0, 2, 1, 0),
        "TALY": fields(1, 2, 1, 0, 1, 2, 0, 1),
        "falt": fields("a.c:2"),
        "tags": fields("program", "a"),
        "rank": fields("other", "a.c:2", struct.pack("<d", 0.5)),
        "warn": fields(0, "a.log", 3, "a cause", "A cure."),
        "code": fields(0, "incomplete-log"),
    }
    body = b"".join(tag.encode() + sized(body) for tag, body in bodies.items())
    return b"made.xtab\n" + HEADER + body + SEPARATOR


def pack_seeds() -> Iterator[bytes]:
    yield made_pack()
    samples = Path("tests/fixtures/xtab")
    yield from (seed(samples, [path]) for path in sorted(samples.glob("*.xtab")))
    yield seed(samples, [samples / "probes-v1.xtab"]) + seed(RIG, [RIG / "hits-gcc.elf"])
    yield seed(Path("examples"), sorted(Path("examples/compare").glob("*.xtab")))


def frame_seeds() -> Iterator[bytes]:
    for log in sorted(RIG.glob("*.log")):
        yield seed(RIG, [log])
        yield seed(RIG, [log]) + b"copy of " + seed(RIG, [log])
        yield seed(RIG, [log, *(elf for elf in RIG.glob("*.elf") if log.stem.startswith(elf.stem))])


def check() -> None:
    """Fails unless some seed has each section and each kind of frame that the manual lists."""
    manual = Path("docs/reference/xtab.md").read_text()
    cells = re.findall(r"^\| ((?:`\w{4}`(?:, )?)+) \|", manual, re.MULTILINE)
    packs = b"".join(pack_seeds())
    tags = re.findall(r"\w+", " ".join(cells))
    lacking = [tag for tag in tags if tag.encode() + SIZED[0] not in packs]
    manual = Path("docs/reference/frames.md").read_text()
    (cell,) = re.findall(r"^\| 0 \| 1 \| kind \|(.*)", manual, re.MULTILINE)
    kinds = {str(frame[0]) for one in frame_seeds() for frame in one.split(FRAME)[1::2]}
    lacking += [f"frames of kind {kind}" for kind in re.findall(r"\d+", cell) if kind not in kinds]
    if lacking:
        sys.exit(f"No seed has {', '.join(lacking)}. Add one in {__file__}.")


def input_seeds() -> Iterator[bytes]:
    for root in (Path("tests/fixtures"), Path("examples")):
        for folder in sorted(path for path in root.rglob("*") if path.is_dir()):
            if "target" in folder.parts:
                continue
            # A run of an example leaves a folder `.crosstab`.
            paths = sorted(
                p for p in folder.rglob("*") if p.is_file() and ".crosstab" not in p.parts
            )
            paths.sort(key=lambda path: not path.name.startswith(RESULTS))
            if len(paths) > 60:
                continue
            yield seed(folder, paths[:4])
            if folder.name == "extras":
                yield from (seed(folder, [path]) for path in paths)
            # Coverage with its sources reaches the code that outlines them.
            if (folder.parent / "src").is_dir() and len(paths) <= 16:
                sources = sorted((folder.parent / "src").glob("*/*.*"))
                yield seed(folder.parent, paths[:3] + sources[:4])
    yield b"mhs2\n3 2\n1 1 0 x\n1 0 1 .\n"
    tools = Path("tests/fixtures/tools")
    yield seed(tools, [tools / "c/fix.diff"])
    for trace in sorted(Path("tests/fixtures/compare").glob("*.trace")):
        yield seed(trace.parent, [trace]) + b"results\nsums,fail\nother,pass\n"


def counter_seeds() -> Iterator[bytes]:
    """What GCC and rustc leave for a small program."""
    programs = {
        "a.c": "int main(int n) { for (int i = 0; i < 3; i++) if (n && i) n++; return 0; }",
        "a.rs": "fn main() {\n for i in 0..3 {\n  if i > 1 {\n   drop(i);\n  }\n }\n}",
    }
    sections = ("__llvm_covmap", "__llvm_covfun", "__llvm_prf_names")
    commands = [
        "gcc -w --coverage a.c -o a && ./a",
        "rustc -Awarnings -Cinstrument-coverage a.rs && LLVM_PROFILE_FILE=a.profraw ./a",
        *(f"objcopy --dump-section {section}={section} a" for section in sections),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, text in programs.items():
            (folder / name).write_text(text)
        subprocess.run(" && ".join(commands), shell=True, cwd=folder, check=True)
        yield seed(folder, [folder / "a.gcno", folder / "a.gcda"])
        yield seed(folder, [folder / name for name in (*sections, "a.profraw")])


if __name__ == "__main__":
    check()
    for name, source in (
        ("packs", pack_seeds),
        ("frames", frame_seeds),
        ("inputs", input_seeds),
        ("counters", counter_seeds),
    ):
        corpus = Path(sys.argv[1], name)
        corpus.mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(source()):
            (corpus / f"seed-{number}").write_bytes(data)
