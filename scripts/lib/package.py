"""Packs built commands for pip, for npm and for download.

Usage: package.py COMMANDS OUTPUT

COMMANDS has a folder for each Rust target, with the command in its `bin`. Each target gets a wheel
and an archive. One npm package holds them all, so that it works as a file, with no registry.
The same commands always give the same bytes.
"""

from __future__ import annotations

import base64
import gzip
import hashlib
import io
import json
import re
import sys
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LICENCES = ["LICENSE-APACHE", "LICENSE-MIT"]
DOCUMENTS = ["README.md", "skills/crosstab/SKILL.md", *LICENCES]
# 1985-10-26, as npm dates its own entries.
DATE = 499162500

# Each target's name in Node.js, and its wheel's platform.
PLATFORMS = {
    "x86_64-unknown-linux-gnu": ("linux-x64", "manylinux_2_{glibc}_x86_64"),
    "aarch64-unknown-linux-gnu": ("linux-arm64", "manylinux_2_{glibc}_aarch64"),
    "x86_64-apple-darwin": ("darwin-x64", "macosx_11_0_x86_64"),
    "aarch64-apple-darwin": ("darwin-arm64", "macosx_11_0_arm64"),
    "x86_64-pc-windows-msvc": ("win32-x64", "win_amd64"),
}


@dataclass(frozen=True)
class Entry:
    name: str
    content: bytes
    is_program: bool = False

    @property
    def mode(self) -> int:
        return 0o755 if self.is_program else 0o644


def setting(manifest: str, name: str) -> str:
    found = re.search(rf'^{name} = "(.*)"$', (ROOT / manifest).read_text("utf-8"), re.MULTILINE)
    return found[1] if found else sys.exit(f"error: {manifest} has no {name}")


VERSION = setting("Cargo.toml", "version")
LICENCE = setting("Cargo.toml", "license")
SUMMARY = setting("cli/Cargo.toml", "description")


def copies(folder: str, names: list[str]) -> list[Entry]:
    return [Entry(f"{folder}/{name}", (ROOT / name).read_bytes()) for name in names]


def newest_glibc(command: bytes) -> int:
    """The minor version that the command asks for, or the library that it carries and preloads."""
    return max([17, *map(int, re.findall(rb"\0GLIBC_2\.(\d+)", command))])


def write_tar(path: Path, entries: list[Entry]) -> None:
    with gzip.GzipFile(path, "wb", mtime=0) as packed, tarfile.open(None, "w", packed) as archive:
        for entry in entries:
            about = tarfile.TarInfo(entry.name)
            about.size, about.mode, about.mtime = len(entry.content), entry.mode, DATE
            archive.addfile(about, io.BytesIO(entry.content))


def write_wheel(output: Path, target: str, command: Entry) -> None:
    """A wheel with no Python in it: installers put what is in `scripts` on the PATH."""
    tag = "py3-none-" + PLATFORMS[target][1].format(glibc=newest_glibc(command.content))
    # Python writes the pre-release 1.0.0-rc.1 as 1.0.0rc1.
    version = re.sub(r"-(a|b|rc)[a-z]*\.?", r"\1", VERSION)
    stem = f"crosstab-{version}"
    info = f"{stem}.dist-info"
    metadata = [
        "Metadata-Version: 2.4",
        "Name: crosstab",
        f"Version: {version}",
        f"Summary: {SUMMARY}",
        f"License-Expression: {LICENCE}",
        *(f"License-File: {name}" for name in LICENCES),
        "Description-Content-Type: text/markdown",
        "",
        (ROOT / "README.md").read_text("utf-8"),
    ]
    wheel = f"Wheel-Version: 1.0\nGenerator: crosstab\nRoot-Is-Purelib: false\nTag: {tag}\n"
    entries = [
        Entry(f"{stem}.data/scripts/{command.name}", command.content, is_program=True),
        *copies(f"{info}/licenses", LICENCES),
        Entry(f"{info}/METADATA", "\n".join(metadata).encode()),
        Entry(f"{info}/WHEEL", wheel.encode()),
    ]
    record = ""
    for entry in entries:
        digest = base64.urlsafe_b64encode(hashlib.sha256(entry.content).digest()).rstrip(b"=")
        record += f"{entry.name},sha256={digest.decode()},{len(entry.content)}\n"
    entries.append(Entry(f"{info}/RECORD", f"{record}{info}/RECORD,,\n".encode()))
    with zipfile.ZipFile(output / f"{stem}-{tag}.whl", "w") as archive:
        for entry in entries:
            about = zipfile.ZipInfo(entry.name)
            # A regular file's mode, as Unix has it.
            about.create_system, about.external_attr = 3, (0o100000 | entry.mode) << 16
            archive.writestr(about, entry.content, zipfile.ZIP_DEFLATED)


def write_npm(output: Path, commands: dict[str, Entry]) -> None:
    manifest = {
        "name": "crosstab",
        "version": VERSION,
        "description": SUMMARY,
        "license": LICENCE,
        "bin": {"crosstab": "launch.cjs"},
        "engines": {"node": ">=18"},
        # Yarn would otherwise keep the package in a zip file, from which no program can start.
        "preferUnplugged": True,
    }
    entries = [
        Entry("package/package.json", json.dumps(manifest, indent=2).encode()),
        Entry("package/launch.cjs", (ROOT / "scripts/lib/launch.cjs").read_bytes(), True),
        *copies("package", DOCUMENTS),
    ]
    for target, command in commands.items():
        name = f"package/bin/{PLATFORMS[target][0]}/{command.name}"
        entries.append(Entry(name, command.content, is_program=True))
    write_tar(output / f"crosstab-{VERSION}.tgz", entries)


def main(folder: Path, output: Path) -> None:
    commands = {
        path.parts[-3]: Entry(path.name, path.read_bytes(), is_program=True)
        for path in sorted(folder.glob("*/bin/crosstab*"))
    }
    if not commands:
        sys.exit(f"error: {folder} holds no command. Run scripts/build-command first.")
    for target in commands.keys() - PLATFORMS.keys():
        sys.exit(f"error: no package is known for {target}. Add it to PLATFORMS in {__file__}.")
    output.mkdir(parents=True, exist_ok=True)
    for target, command in commands.items():
        write_wheel(output, target, command)
        stem = f"crosstab-{VERSION}-{target}"
        inside = Entry(f"{stem}/{command.name}", command.content, is_program=True)
        write_tar(output / f"{stem}.tar.gz", [inside, *copies(stem, DOCUMENTS)])
    write_npm(output, commands)
    for path in sorted(output.iterdir()):
        print(f"{path} ({path.stat().st_size / 1e6:.1f} MB)")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
