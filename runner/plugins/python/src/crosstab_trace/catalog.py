"""Numbers the traced files, sites and variables, and writes traces that declare them."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass, field

from .recorder import Recording

_SPECIAL = re.compile(r"[\x00-\x1f\\]")


def _escape(text: str) -> str:
    named = {"\\": "\\\\", "\n": "\\n"}
    return _SPECIAL.sub(lambda found: named.get(found[0], f"\\x{ord(found[0]):02x}"), text)


@dataclass
class Site:
    """A function's header, if it has a name, or else a statement of `function`."""

    number: int
    file: int
    line: int
    nth: int
    name: str = ""
    function: int = 0
    # For the head of a loop, the statements that may jump back to it.
    body: list[int] = field(default_factory=list)


class Catalog:
    """Everything that events refer to by number."""

    def __init__(self) -> None:
        self.numbers = itertools.count(1)
        self.files: dict[int, str] = {}
        self.sites: dict[int, Site] = {}
        self.variables: dict[str, int] = {}
        self.names: dict[int, str] = {}
        # Each file is declared in some trace, so that a module of constants is compared too.
        self.unmentioned: set[int] = set()
        # The events that ran outside any test, and that no finished trace has told of yet.
        self.setup: frozenset[str] = frozenset()

    def file(self, path: str) -> int:
        number = next(self.numbers)
        self.files[number] = path
        self.unmentioned.add(number)
        return number

    def site(self, file: int, line: int, nth: int) -> Site:
        site = Site(next(self.numbers), file, line, nth)
        self.sites[site.number] = site
        return site

    def variable(self, name: str) -> int:
        number = self.variables.setdefault(name, next(self.numbers))
        self.names[number] = name
        return number

    def trace(self, test: str, recording: Recording, output: str | None) -> str:
        """The whole text of a test's trace."""
        lines = ["crosstab-trace 1", f"test {_escape(test)}"]
        lines.append("records data" if output is None else "records data output")
        lines += self._declarations({*recording.events, *recording.beyond, *self.setup})
        lines += sorted(f"setup{event[1:]}" for event in self.setup)
        lines += recording.events
        if recording.beyond:
            lines += ["cut", *sorted(recording.beyond)]
        if output:
            lines.append(f"o {_escape(output)}")
        return "\n".join([*lines, "end\n"])

    def settle(self) -> None:
        """Notes that a finished trace has said what need be said only once."""
        self.unmentioned, self.setup = set(), frozenset()

    def _declarations(self, events: set[str]) -> list[str]:
        used = {int(event.split()[1]) for event in events if event[0] in "eslrdu"}
        used |= {self.sites[number].function for number in used if number in self.sites}
        sites = [self.sites[number] for number in sorted(used) if number in self.sites]
        files = self.unmentioned | {site.file for site in sites}

        lines = [f"file {number} {_escape(self.files[number])}" for number in sorted(files)]
        for site in sites:
            if site.name:
                lines.append(
                    f"function {site.number} {site.file} {site.line} {site.nth} {site.name}"
                )
            else:
                lines.append(f"statement {site.number} {site.function} {site.line} {site.nth}")
        for site in sites:
            lines += [f"back {source} {site.number}" for source in site.body if source in used]
        return lines + [f"variable {n} {self.names[n]}" for n in sorted(used) if n in self.names]
