"""Running memcheck, and reading its XML, into which our programs write their own messages."""

import posixpath
import xml.etree.ElementTree as ET
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kembench.build import Binary
from kembench.errors import PluginFault, ToolError
from kembench.host.children import Children, Command, Finished
from kembench.host.features import FEATURES
from kembench.host.places import NOWHERE, Place, nameless, of_stack
from kembench.host.prefixes import under_valgrind
from kembench.host.workspace import Workspace
from kembench.records.evidence import ADDRESS, BRANCH, SYSTEM_CALL
from kembench.runner.disassembly import mnemonic
from kembench.runner.findings import Addresses, Finding, Findings, add_finding, operation_of

SLOWDOWN = 10  # of the deadline

UNDEFINED_OUTPUT = "an output holds uninitialised data"

# Valgrind translates up to 60 instructions at a time, and gives up if they are costly vector ones.
_BLOCK_TOO_LONG = "VEX temporary storage exhausted"
_SHORT_BLOCKS = "--vex-guest-max-insns=10"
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
_KINDS = {
    "UninitCondition": BRANCH,
    "UninitValue": ADDRESS,
    "SyscallParam": SYSTEM_CALL,
    "ClientCheck": UNDEFINED_OUTPUT,
}
# The starts of libraries' names.
_LOADER = ("ld-linux", "ld-2.", "ld-musl")
_REPLACEMENTS = ("vgpreload_",)  # valgrind's own malloc, memcpy and so on
_SYSTEM = (*_LOADER, *_REPLACEMENTS, "libc.", "libc-2.", "libm.", "libstdc++.", "libgcc_s.")


@dataclass(frozen=True)
class Arrival:
    """How many of an output's secret bytes came out tainted."""

    path: str
    status: int
    output: str
    tainted: int
    secret: int


@dataclass(frozen=True)
class Published:
    """A piece of pk that was released while keypair ran."""

    stop: int  # its number in the list that the program was given
    offset: int
    bytes: int


@dataclass
class Log:
    findings: Findings = field(default_factory=dict)
    addresses: Addresses = field(default_factory=dict)
    erring: set[str] = field(default_factory=set)  # operations with errors, reported or not
    declassified: Counter[tuple[str, Place, int]] = field(default_factory=Counter)
    published: list[Published] = field(default_factory=list)
    determined: list[tuple[int, int]] = field(default_factory=list)  # by pk: offset in sk, bytes
    arrivals: list[Arrival] = field(default_factory=list)
    pk_offset: int | None = None  # of a copy in sk that the manifest does not mark
    divisions: list[tuple[int, str]] = field(default_factory=list)  # secret ones: number, path
    disturbed: bool = False  # by the probes of divisions
    path: str = "loading"  # the last that was begun
    fatal_signal: str | None = None
    fatal_place: Place | None = None
    fatal_address: tuple[Path, int] | None = None  # a library and an offset
    ended: bool = False
    failure: PluginFault | ToolError | None = None  # why it did not end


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
    log = read_log(xml, Path(str(command[0])), binary.library)
    xml.unlink(missing_ok=True)
    if not log.ended and _BLOCK_TOO_LONG in finished.output and _SHORT_BLOCKS not in options:
        return run_memcheck(workspace, binary, command, [*options, _SHORT_BLOCKS])
    if not log.ended:
        log.failure = _failure(children, log, finished)
        if finished.limit or not (log.findings or log.divisions):
            raise log.failure
    return log


def _failure(children: Children, log: Log, finished: Finished) -> PluginFault | ToolError:
    if log.fatal_signal == "SIGILL":
        name = log.fatal_address and mnemonic(children, *log.fatal_address)
        what = f"{name} in {log.fatal_place}" if name else f"in {log.fatal_place}"
        return ToolError(f"valgrind met an instruction that it cannot run: {what}")
    if log.fatal_signal or finished.limit:
        try:
            finished.require_success(quoting=False)
        except (PluginFault, ToolError) as error:
            return error
    said = "".join(finished.output.strip().splitlines()[-1:])
    return ToolError(f"the run under valgrind stopped early: {said or 'no message'}")


def read_log(xml: Path, program: Path, library: Path) -> Log:
    elements = list(_elements(xml))
    stacks = _Stacks(program, library, [_words(element) for element in elements])
    log, status, probing = Log(), 0, False
    for element in elements:
        if element.tag == "error" and not _is_in_loader(element):
            what = element.findtext("what") or element.findtext("xwhat/text") or "a memory error"
            kind = _KINDS.get(element.findtext("kind", ""), what[0].lower() + what[1:])
            finding, innermost = Finding(kind, stacks.place(element)), element.find("stack/frame")
            add_finding(log.findings, finding, log.path)
            address = None if innermost is None else stacks.address(innermost)
            log.addresses.setdefault(finding, set()).add(address)
        elif element.tag == "fatal_signal":
            log.fatal_signal = element.findtext("signame")
            log.fatal_place = stacks.place(element)
            if (frame := element.find("stack/frame")) is not None:
                log.fatal_address = stacks.address(frame)
        match _words(element):
            case ["path", name]:
                log.path = name
            case ["status", value, errors]:
                status = int(value)
                if int(errors):
                    log.erring.add(operation_of(log.path))
            case ["taint", output, tainted, secret] if not probing:
                log.arrivals.append(Arrival(log.path, status, output, int(tainted), int(secret)))
            case ["declassify", size] if not probing:
                log.declassified[log.path, stacks.place(element), int(size)] += 1
            case ["published", stop, offset, size]:
                log.published.append(Published(int(stop), int(offset), int(size)))
            case ["determined", offset, size]:
                log.determined.append((int(offset), int(size)))
            case ["probing"]:
                probing = True
            case ["division", number]:
                log.divisions.append((int(number), log.path))
            case ["disturbed"]:
                log.disturbed = True
            case ["public", offset]:
                log.pk_offset = int(offset)
            case ["end"]:
                log.ended = True
    return log


def _elements(xml: Path) -> Iterator[ET.Element]:
    """As much as is there: a valgrind that aborts leaves the document unfinished."""
    try:
        for _, element in ET.iterparse(xml):
            if element.tag in ("error", "fatal_signal", "clientmsg"):
                yield element
    except (ET.ParseError, OSError):
        return


def _words(element: ET.Element) -> list[str]:
    """Of a message from our program; none for anything else."""
    words = element.findtext("text", "").split() if element.tag == "clientmsg" else []
    return words[1:] if words[:1] == ["kembench"] else []


def _library_name(frame: ET.Element) -> str:
    return posixpath.basename(frame.findtext("obj", ""))


def _is_in_loader(error: ET.Element) -> bool:
    """Its string functions read whole words past an end, which is safe and none of the plug-in's
    doing. A constructor, which the loader only calls, is the plug-in's."""
    names = (_library_name(frame) for frame in error.findall("stack[1]/frame"))
    innermost = next((name for name in names if not name.startswith(_REPLACEMENTS)), "")
    return innermost.startswith(_LOADER)


class _Stacks:
    """Turns memcheck's stacks into places."""

    def __init__(self, program: Path, library: Path, messages: Sequence[list[str]]) -> None:
        self._program, self._library = program.resolve(), library.resolve()
        self._extents = {
            range(int(words[1]), int(words[2])) for words in messages if words[:1] == ["library"]
        }

    def place(self, element: ET.Element) -> Place:
        """The frames of the plug-in and its libraries, without the system's and our own."""
        frames = element.findall("stack[1]/frame")
        if element.findtext("kind") == "ClientCheck":  # ours; the last stack is the data's origin
            frames = element.findall("stack[last()]/frame")
        if not frames:
            return NOWHERE
        files = [Path(frame.findtext("obj", "")) for frame in frames]
        inside = [
            frame
            for frame, file in zip(frames, files, strict=True)
            if file == self._library or not (file == self._program or file.name.startswith(_SYSTEM))
        ]
        return of_stack([self._frame(frame) for frame in inside or frames[:1]])

    def address(self, frame: ET.Element) -> tuple[Path, int] | None:
        pointer, file = int(frame.findtext("ip", "0"), 16), frame.findtext("obj")
        starts = [extent.start for extent in self._extents if pointer in extent]
        return (Path(file), pointer - max(starts)) if file and starts else None

    def _frame(self, frame: ET.Element) -> Place:
        function = frame.findtext("fn")
        if not function:
            address = self.address(frame)
            function = nameless(*address).function if address else f"address {frame.findtext('ip')}"
        if (file := frame.findtext("file")) is None:
            return Place(function)
        if file.endswith(".rs"):  # the generic arguments of one name may fill a screen
            function = function[0] + function[1:].partition("<")[0]
        path = posixpath.normpath(posixpath.join(frame.findtext("dir", ""), file))
        return Place(function, path, int(frame.findtext("line", "0")))
