"""Running memcheck, and reading its XML, into which our programs write their own messages."""

import posixpath
import xml.etree.ElementTree as ET
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from kembench.build import Binary
from kembench.errors import ToolError
from kembench.host.children import Command
from kembench.host.features import FEATURES
from kembench.host.places import Place, locate
from kembench.host.prefixes import under_valgrind
from kembench.host.workspace import Workspace
from kembench.records.evidence import ADDRESS, BRANCH, DIVISION, SYSTEM_CALL
from kembench.runner.disassembly import mnemonic
from kembench.runner.findings import Finding

SLOWDOWN = 10  # of the deadline

UNDEFINED_OUTPUT = "an output holds uninitialised data"

_OPTIONS = (
    "--command-line-only=yes",  # so that no .valgrindrc can add a suppression
    "--default-suppressions=no",
    "--leak-check=no",
    "--show-leak-kinds=none",  # XML output turns the leak check on again
    "--error-limit=no",
    "--num-callers=40",
    "--max-stackframe=16777216",
    # Without these two, memcheck misses a secret address whose load is unused, and an aligned
    # vector load that overhangs a buffer.
    "--vex-iropt-register-updates=allregs-at-each-insn",
    "--partial-loads-ok=no",
    "--xml=yes",
    "--xml-file=memcheck-%p.xml",
)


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
    fatal_place: Place | None = None
    fatal_offset: int | None = None  # if it is in the library
    divisions: dict[int, list[str]] = field(default_factory=dict)  # secret ones, by offset
    probed: int = 0  # how many divisions the library has
    disturbed: bool = False  # by those probes
    ended: bool = False


_KINDS = {
    "UninitCondition": BRANCH,
    "UninitValue": ADDRESS,
    "SyscallParam": SYSTEM_CALL,
}


def run_memcheck(
    workspace: Workspace, binary: Binary, command: Command, options: Command = ()
) -> Log:
    """Raises unless the run reached its end or found something."""
    children, features = workspace.children, binary.plugin.entry.features
    if lacking := [name for name in features if not FEATURES[name].in_valgrind]:
        raise ToolError(f"valgrind cannot run {', '.join(lacking)} instructions")
    child = children.start(under_valgrind([*_OPTIONS, *options, *command, *binary.arguments()]))
    child.allow(SLOWDOWN * workspace.deadline)
    finished = child.finish()
    xml = children.scratch / f"memcheck-{child.process.pid}.xml"
    log = read_log(xml, binary.library)
    xml.unlink(missing_ok=True)
    for offset, paths in log.divisions.items():
        finding = Finding(DIVISION, locate(children, binary.library, offset))
        log.findings[finding] = list(dict.fromkeys([*log.findings.get(finding, []), *paths]))

    if log.ended or (log.findings and not finished.limit):
        return log
    if log.fatal_signal == "SIGILL":
        name = log.fatal_offset and mnemonic(children, binary.library, log.fatal_offset)
        what = f"{name} in {log.fatal_place}" if name else f"in {log.fatal_place}"
        raise ToolError(f"valgrind met an instruction that it cannot run: {what}")
    if log.fatal_signal or finished.limit:
        finished.require_success(quoting=False)
    said = "".join(finished.output.strip().splitlines()[-1:])
    raise ToolError(f"the run under valgrind stopped early: {said or 'no message'}")


def read_log(xml: Path, library: Path) -> Log:
    log, path, status, base, probing = Log(), "loading", 0, 0, False
    for element in _elements(xml):
        if element.tag == "error":
            what = element.findtext("what") or element.findtext("xwhat/text") or "a memory error"
            kinds = _KINDS | {"ClientCheck": UNDEFINED_OUTPUT}
            kind = kinds.get(element.findtext("kind", ""), what[0].lower() + what[1:])
            paths = log.findings.setdefault(Finding(kind, _place(element, library)), [])
            paths += [path] if path not in paths else []
        elif element.tag == "fatal_signal":
            log.fatal_signal = element.findtext("signame")
            log.fatal_place = _place(element, library)
            if element.findtext("stack/frame[1]/obj") == str(library):
                log.fatal_offset = int(element.findtext("stack/frame[1]/ip", "0"), 16) - base
        elif element.tag == "clientmsg":
            match element.findtext("text", "").split():
                case ["kembench", "path", name]:
                    path = name
                case ["kembench", "status", value]:
                    status = int(value)
                case ["kembench", "taint", output, tainted, secret] if not probing:
                    log.arrivals.append(Arrival(path, status, output, int(tainted), int(secret)))
                case ["kembench", "declassify", size] if not probing:
                    log.declassified[path, _place(element, library), int(size)] += 1
                case ["kembench", "base", address]:
                    base = int(address)
                case ["kembench", "probing"]:
                    probing = True
                case ["kembench", "division", offset]:
                    log.divisions.setdefault(int(offset), []).append(path)
                case ["kembench", "disturbed"]:
                    log.disturbed = True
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
    if element.findtext("kind") == "ClientCheck":  # ours; the last stack is the data's origin
        frames = element.findall("stack[last()]/frame")
    inside = [frame for frame in frames if frame.findtext("obj") == str(library)] or frames[:1]
    if not inside:
        return Place("an unknown place")
    places = [_frame(frame) for frame in inside]
    return Place(places[0].function, places[0].file, places[0].line, tuple(map(str, places[1:])))


def _frame(frame: ET.Element) -> Place:
    function = frame.findtext("fn") or f"address {frame.findtext('ip')}"
    if (file := frame.findtext("file")) is None:
        return Place(function)
    path = posixpath.normpath(posixpath.join(frame.findtext("dir", ""), file))
    return Place(function, path, int(frame.findtext("line", "0")))
