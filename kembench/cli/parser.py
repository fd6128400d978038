"""The commands and their options."""

import argparse
import re
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn, TypeVar

import kembench
from kembench.errors import InputError, suggest
from kembench.host.paths import as_text
from kembench.host.targets import NATIVE, TARGETS, Target
from kembench.host.workspace import DEFAULT_DEADLINE
from kembench.records.request import Request

T = TypeVar("T")

FORMATS = ("terminal", "markdown", "latex", "csv", "json", "gbench")
MAIN_JOB = ""
COMMANDS = {
    MAIN_JOB: "build, kat, check, ct, bench and report, on the headline plug-ins",
    "all": "the same on every plug-in and every table; it resumes if interrupted",
    "list": "what plug-ins there are",
    "build": "build plug-ins",
    "doctor": "what this machine can measure and check",
    "kat": "known answers, and agreement between implementations and the model",
    "check": "conformance and robustness",
    "ct": "constant time: valgrind taint and dudect",
    "bench": "cycles and memory; the first plug-in named is the baseline",
    "analyze": "sizes, failure probability and security, from a scheme's parameters",
    "report": "tables, claims and charts from stored runs",
    "new": "start a variant, an implementation or a family in a folder of your own",
    "export": "write plug-ins as SUPERCOP folders, with checksums",
    "regress": "this tree against a commit: speed, stack, answers and constant time",
    "reproduce": "repeat a stored run, and list which bytes, verdicts and ratios agree",
    "completion": "print the script for completion in bash and zsh",
}

_JOBS = (MAIN_JOB, "all")
_MEASURING = (*_JOBS, "kat", "check", "ct", "bench", "regress")
_BUILDING = (*_MEASURING, "build", "reproduce")
_SELECTING = (*_BUILDING, "list", "analyze")


@dataclass
class Options:
    command: str
    argv: list[str]
    words: list[str] = field(default_factory=list)
    sources: list[Path] = field(default_factory=list)
    target: Target = NATIVE
    cc: list[str] = field(default_factory=list)
    cflags: list[str] = field(default_factory=list)
    vectors: list[Path] = field(default_factory=list)
    set: list[str] = field(default_factory=list)
    simulate: bool = False
    trials: int = 2000
    out: Path | None = None
    junit: Path | None = None
    write_rsp: Path | None = None
    seed: int = field(default_factory=lambda: secrets.randbits(32))
    deadline: float = DEFAULT_DEADLINE
    samples: int = 100_000
    processes: int | None = None
    json: bool = False
    no_dudect: bool = False
    no_kernels: bool = False
    matrix: bool = False
    only: str | None = None
    differential: int | None = None
    sanitize: bool = False
    fuzz: int | None = None
    tables: list[str] = field(default_factory=list)
    format: str = "terminal"
    shard: tuple[int, int] | None = None
    base: str | None = None
    threshold: float = 2.0
    stack_threshold: float = 5.0
    summary: Path | None = None
    history: bool = False
    yes: bool = False
    docker: bool = False
    symmetric: str = "theirs"
    record: bool = False
    like: str | None = None
    family: bool = False
    kernel: list[str] = field(default_factory=list)

    def request(self) -> Request:
        return Request(
            sources=tuple(as_text(path.resolve()) for path in self.sources),
            symmetric=self.symmetric,
            shard=self.shard,
            deadline=self.deadline,
            vectors=tuple(map(as_text, self.vectors)),
            write_rsp=as_text(self.write_rsp) if self.write_rsp else None,
            record=self.record,
            only=self.only,
            differential=self.differential,
            sanitize=self.sanitize,
            fuzz=self.fuzz,
            dudect=not (self.no_dudect or self.matrix),
            samples=self.samples,
            matrix=self.matrix,
            processes=self.processes,
            kernels=not self.no_kernels,
        )

    def own_shard(self, work: Sequence[T]) -> list[T]:
        index, count = self.shard or (1, 1)
        if count > len(work):
            raise InputError(f"--shard {index}/{count}: there are only {len(work)} pieces of work")
        return list(work[index - 1 :: count])


def _within(least: int, most: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        value = int(text.replace(",", ""))
        if not least <= value <= most:
            raise argparse.ArgumentTypeError(f"should be from {least:,} to {most:,}")
        return value

    return number


def _percent(text: str) -> float:
    if not re.fullmatch(r"\d{1,4}(\.\d+)? ?%?", text):
        raise argparse.ArgumentTypeError("should be a percentage, such as 2 or 0.5")
    return float(text.removesuffix("%"))


def _format(text: str) -> str:
    if text.lower() not in FORMATS:
        raise argparse.ArgumentTypeError(f"should be one of {', '.join(FORMATS)}")
    return text.lower()


def _test_name(text: str) -> str:
    return text.lower().replace("-", " ")


def _symmetric(text: str) -> str:
    if text.lower() not in ("theirs", "ours", "both"):
        raise argparse.ArgumentTypeError("should be theirs, ours or both")
    return text.lower()


def _target(text: str) -> Target:
    if text.lower() not in TARGETS:
        raise argparse.ArgumentTypeError(f"should be one of {', '.join(TARGETS)}")
    return TARGETS[text.lower()]


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise argparse.ArgumentTypeError("should be I/N, with I from 1 to N")
    return int(match[1]), int(match[2])


@dataclass(frozen=True)
class _Option:
    flag: str
    commands: Sequence[str]
    help: str
    metavar: str | None = None
    type: Callable[[str], object] = str
    repeats: bool = False


OPTIONS = (
    _Option(
        "--from",
        (*_SELECTING, "report", "new", "export"),
        "add a manifest, or a SUPERCOP, PQClean or NIST folder",
        "PATH",
        Path,
        True,
    ),
    _Option(
        "--symmetric",
        (*_BUILDING, "list"),
        "the Keccak of outside code: theirs (default), ours or both",
        "WHOSE",
        _symmetric,
    ),
    _Option("--record", ("kat",), "store a new scheme's first answers beside its manifest"),
    _Option("--like", ("new",), "the scheme or plug-in to start from", "SCHEME"),
    _Option("--kernel", ("new",), "a source file to replace; may be repeated", "FILE", str, True),
    _Option("--family", ("new",), "start from a small NTRU-style KEM"),
    _Option("--target", NATIVE.commands, f"where to run: {', '.join(TARGETS)}", "TARGET", _target),
    _Option("--cc", _BUILDING, "compiler (default gcc); repeat to sweep", "CC", str, True),
    _Option("--cflags", _BUILDING, "flags after the defaults; repeat to sweep", "FLAGS", str, True),
    _Option(
        "--vectors", ("kat",), "run an .rsp, ACVP, Wycheproof or CCTV file", "FILE", Path, True
    ),
    _Option("--write-rsp", ("kat",), "also write each plug-in's NIST .rsp file", "DIR", Path),
    _Option("--only", ("check",), "run one test, such as guard-pages", "TEST", _test_name),
    _Option(
        "--differential",
        ("check",),
        "against the first implementation",
        "SECONDS",
        _within(1, 10**6),
    ),
    _Option("--sanitize", ("check",), "also ASan, UBSan and memcheck (default @covering)"),
    _Option(
        "--fuzz",
        ("check",),
        "also libFuzzer, on each (default @covering)",
        "SECONDS",
        _within(1, 10**6),
    ),
    _Option("--samples", (*_JOBS, "ct"), "for each dudect test", "N", _within(10_000, 10**8)),
    _Option("--no-dudect", (*_JOBS, "ct"), "run the taint check alone"),
    _Option("--matrix", ("ct",), "taint under every gcc and clang, -O0 to -Oz (default @covering)"),
    _Option(
        "--processes", (*_JOBS, "bench"), "in the race (default: as needed)", "N", _within(8, 1000)
    ),
    _Option("--no-kernels", (*_JOBS, "bench"), "time the three operations alone"),
    _Option(
        "--set", ("analyze", "new"), "change a parameter; may be repeated", "NAME=VALUE", str, True
    ),
    _Option("--simulate", ("analyze",), "count real failures at inflated noise, and plot them"),
    _Option("--trials", ("analyze",), "messages at each level of noise", "N", _within(100, 10**12)),
    _Option(
        "--seed", (*_MEASURING, "analyze"), "replay a run's inputs", "N", _within(0, 2**64 - 1)
    ),
    _Option(
        "--deadline", _MEASURING, "before a plug-in counts as hung", "SECONDS", _within(1, 10**6)
    ),
    _Option(
        "--junit", (*_MEASURING, "report"), "also write the verdicts as JUnit XML", "FILE", Path
    ),
    _Option(
        "--table",
        (MAIN_JOB, "bench", "report"),
        "a table's name or file; may be repeated",
        "TABLE",
        str,
        True,
    ),
    _Option("--format", ("report",), f"what to print: {', '.join(FORMATS)}", "FORMAT", _format),
    _Option(
        "--shard",
        ("all", "kat", "check", "ct", "regress"),
        "do the I-th of N shares",
        "I/N",
        _shard,
    ),
    _Option("--history", ("report",), "chart the stored runs over commits"),
    _Option("--base", ("regress",), "the commit to compare with", "REV"),
    _Option("--threshold", ("regress",), "the slowdown that fails", "PERCENT", _percent),
    _Option("--stack-threshold", ("regress",), "the stack growth that fails", "PERCENT", _percent),
    _Option("--summary", ("regress",), "where to write the Markdown summary", "FILE", Path),
    _Option("--docker", tuple(COMMANDS), "let ./run.py run the command in its container"),
    _Option("--out", tuple(COMMANDS), "the folder for results/ and reports/", "DIR", Path),
    _Option("--json", tuple(COMMANDS), "print one JSON document and nothing else"),
    _Option("--yes", tuple(COMMANDS), "let ./run.py install what is missing without asking"),
)

_PLURALS = {"--from": "sources", "--table": "tables"}
_TAKES_VALUE = {option.flag for option in OPTIONS if option.metavar}
_EPILOG = """\
Selectors are plug-ins (mlkem768/avx2), schemes (kyber512), globs ('*768/avx2'), @headline and
@covering. Exit status: 0 all well, 1 a finding, 2 bad usage or input, or something not checked."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"kembench: {message}\n")


def _parser(command: str) -> _Parser:
    listing = "".join(f"\n  {name or '(none)':12}{text}" for name, text in COMMANDS.items())
    listing += "\n\nIn a checkout, ./run.py also has `test` and `lint`."
    words = {
        "report": " [RUN | FOLDER | SELECTOR ...]",
        "doctor": "",
        "new": " NAME",
        "export": " SELECTOR ... DIR",
        "completion": "",
        "reproduce": " RUN",
    }.get(command, " [SELECTOR ...]")
    parser = _Parser(
        usage=f"kembench {command or '[COMMAND]'}{words} [OPTIONS]",
        description=COMMANDS[command]
        if command
        else f"Check and compare KEMs.\n\ncommands:{listing}",
        epilog=_EPILOG if "SELECTOR" in words else None,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"kembench {kembench.__version__}")
    for option in (option for option in OPTIONS if command in option.commands):
        if option.metavar is None:
            parser.add_argument(option.flag, action="store_true", help=option.help)
            continue
        name = _PLURALS.get(option.flag) or option.flag[2:].replace("-", "_")
        default = getattr(Options, name, None)
        parser.add_argument(
            option.flag,
            dest=name,
            action="append" if option.repeats else "store",
            type=option.type,
            metavar=option.metavar,
            help=option.help
            + (f" (default {default:,.0f})" if isinstance(default, int | float) else ""),
        )
    return parser


def split(argv: Sequence[str]) -> tuple[str, list[str], list[str]]:
    """The command, the other words, and the options. A value may start with a dash, as -O0 does."""
    words, options = [], []
    rest = iter(argv)
    for word in rest:
        if word in _TAKES_VALUE and (value := next(rest, None)) is not None:
            options.append(f"{word}={value}")
        elif word.startswith("-"):
            options.append(word)
        else:
            words.append(word)
    command = words.pop(0).lower() if words and words[0].lower() in COMMANDS else MAIN_JOB
    return command, words, options


def parse(argv: Sequence[str]) -> Options:
    command, words, options = split(argv)
    parser = _parser(command)
    values, unknown = parser.parse_known_args(options)
    for flag in (word.partition("=")[0] for word in unknown):
        if owners := [name for o in OPTIONS if o.flag == flag for name in o.commands if name]:
            parser.error(f"{flag} is an option of {', '.join(owners)}")
        parser.error(f"unknown option {flag}.{suggest(flag, (option.flag for option in OPTIONS))}")
    if getattr(values, "docker", False):
        parser.error("--docker is for ./run.py, in a checkout")
    if command == "doctor" and words:
        parser.error(f"doctor takes no '{words[0]}'")
    if "target" in values and command not in (offered := values.target.commands):
        parser.error(f"--target {values.target.name} is for {', '.join(offered)}")
    return Options(command, list(argv), words, **vars(values))
