"""What the trace program writes, with its addresses turned into places in the source."""

import functools
import os
from dataclasses import dataclass, field
from pathlib import Path

from kembench.host.children import Children
from kembench.host.places import Place, locate, of_stack
from kembench.records.evidence import ADDRESS, BRANCH, DIVISION, SQUARE_ROOT
from kembench.runner.findings import Address, Addresses, Finding, Findings, add_finding

_KINDS = {"branch": BRANCH, "address": ADDRESS, "division": DIVISION, "root": SQUARE_ROOT}
_SYSTEM = ("ld-linux", "libc.", "libm.", "libstdc++.", "libgcc_s.")


@dataclass(frozen=True)
class SecretOutput:
    """How many of its secret bytes changed with the secret inputs."""

    path: str
    status: int
    name: str
    varied: int
    secret: int


@dataclass(frozen=True)
class Release:
    path: str
    place: Place
    size: int
    calls: int


@dataclass
class TraceLog:
    findings: Findings = field(default_factory=dict)
    addresses: Addresses = field(default_factory=dict)
    outputs: list[SecretOutput] = field(default_factory=list)
    declassified: list[Release] = field(default_factory=list)
    published: list[Release] = field(default_factory=list)  # where bytes of pk first appear
    determined: list[tuple[int, int]] = field(default_factory=list)  # offsets and sizes in sk
    stop: tuple[str, str] | None = None  # the path, and a word for the cause


@dataclass(frozen=True)
class _Segment:
    base: int
    offsets: range
    library: str  # empty for the trace program itself


class _Locator:
    def __init__(self, children: Children) -> None:
        self.segments: list[_Segment] = []
        self._locate = functools.cache(functools.partial(locate, children))

    def place(self, addresses: list[int]) -> Place:
        """A place in the system's libraries is named by the call that led there."""
        frames = [frame for frame in map(self.frame, addresses) if frame]
        while len(frames) > 1 and frames[0][0].name.startswith(_SYSTEM):
            del frames[0]
        places = [self._locate(*frame) for frame in frames]
        return of_stack(places) if places else Place("an unknown place")

    def frame(self, address: int) -> Address | None:
        for segment in self.segments:
            if address - segment.base in segment.offsets and os.path.isfile(segment.library):
                return Path(segment.library), address - segment.base
        return None


def read_trace(children: Children, text: str) -> TraceLog:
    log, locator = TraceLog(), _Locator(children)
    for line in text.split("\n"):
        match line.split(" "):
            case ["code", base, start, size, *name]:
                offsets = range(int(start), int(start) + int(size))
                locator.segments.append(_Segment(int(base), offsets, " ".join(name)))
            case ["event", path, kind, size, calls, *frames]:
                place = locator.place([int(frame) for frame in frames])
                if kind in _KINDS:
                    finding = Finding(_KINDS[kind], place)
                    add_finding(log.findings, finding, path)
                    address = locator.frame(int(frames[0])) if frames else None
                    log.addresses.setdefault(finding, set()).add(address)
                else:
                    releases = log.published if kind == "published" else log.declassified
                    releases.append(Release(path, place, int(size), int(calls)))
            case ["output", path, status, output, varied, secret]:
                log.outputs.append(
                    SecretOutput(path, int(status), output, int(varied), int(secret))
                )
            case ["determined", offset, size]:
                log.determined.append((int(offset), int(size)))
            case ["stop", path, cause]:
                log.stop = path, cause
    return log
