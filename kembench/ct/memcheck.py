"""Reading memcheck's XML, into which ctcheck/taint.c writes its own messages."""

import posixpath
import xml.etree.ElementTree as ET
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

PATHS = ("keypair", "enc", "dec", "dec_rejected")


@dataclass(frozen=True)
class Place:
    function: str
    file: str | None = None
    line: int | None = None
    callers: tuple[str, ...] = ()

    def __str__(self) -> str:
        where = f"{self.function} ({self.file}:{self.line})" if self.file else self.function
        return f"{where}, called from {self.callers[0]}" if self.callers else where


@dataclass(frozen=True)
class Finding:
    kind: str
    place: Place

    @property
    def is_leak(self) -> bool:
        """As opposed to a memory error."""
        return self.kind in _KINDS.values()


@dataclass(frozen=True)
class Arrival:
    """How many of an output's secret bytes came out tainted."""

    path: str
    status: int
    output: str
    tainted: int
    secret: int


@dataclass
class Log:
    findings: dict[Finding, list[str]] = field(default_factory=dict)  # with the paths they are on
    declassified: Counter[tuple[str, Place, int]] = field(default_factory=Counter)
    arrivals: list[Arrival] = field(default_factory=list)
    pk_offset: int | None = None  # of a copy in sk that the manifest does not mark
    fatal_signal: str | None = None
    ended: bool = False


_KINDS = {
    "UninitCondition": "a branch depends on a secret",
    "UninitValue": "an address depends on a secret",
    "SyscallParam": "a system call receives a secret",
}


def read_log(xml: Path, library: Path) -> Log:
    log, path, status = Log(), "loading", 0
    for element in _elements(xml):
        if element.tag == "error":
            what = element.findtext("what") or element.findtext("xwhat/text") or "a memory error"
            kind = _KINDS.get(element.findtext("kind", ""), what[0].lower() + what[1:])
            paths = log.findings.setdefault(Finding(kind, _place(element, library)), [])
            paths += [path] if path not in paths else []
        elif element.tag == "fatal_signal":
            log.fatal_signal = element.findtext("signame")
        elif element.tag == "clientmsg":
            match element.findtext("text", "").split():
                case ["kembench", "path", name]:
                    path = name
                case ["kembench", "status", value]:
                    status = int(value)
                case ["kembench", "taint", output, tainted, secret]:
                    log.arrivals.append(Arrival(path, status, output, int(tainted), int(secret)))
                case ["kembench", "declassify", size]:
                    log.declassified[path, _place(element, library), int(size)] += 1
                case ["kembench", "public", offset]:
                    log.pk_offset = int(offset)
                case ["kembench", "end"]:
                    log.ended = True
    return log


def _elements(xml: Path) -> Iterator[ET.Element]:
    """As much as is there: a valgrind that aborts leaves the document unfinished."""
    try:
        for _, element in ET.iterparse(xml):
            yield element
    except (ET.ParseError, OSError):
        return


def _place(element: ET.Element, library: Path) -> Place:
    """The innermost frame that is the plug-in's; those inside it are libc's or the loader's."""
    frames = element.findall("stack[1]/frame")
    own = [frame for frame in frames if frame.findtext("obj") == str(library)] or frames[:1]
    if not own:
        return Place("an unknown place")
    places = [_frame(frame) for frame in own]
    return Place(places[0].function, places[0].file, places[0].line, tuple(map(str, places[1:])))


def _frame(frame: ET.Element) -> Place:
    function = frame.findtext("fn") or f"address {frame.findtext('ip')}"
    if (file := frame.findtext("file")) is None:
        return Place(function)
    path = posixpath.normpath(posixpath.join(frame.findtext("dir", ""), file))
    return Place(function, path, int(frame.findtext("line", "0")))
