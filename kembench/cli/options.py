"""The options that several commands share, and the values that they make."""

import dataclasses
import functools
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from kembench.catalog import Catalog
from kembench.host.paths import Output, data_root
from kembench.host.targets import TARGETS, Target
from kembench.host.workspace import DEFAULT_DEADLINE
from kembench.records.request import DEFAULT_SAMPLES

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]

PATH = click.Path(path_type=Path, readable=False)
MOST_SECONDS = 10**6


class Number(click.ParamType[int]):
    """Thousands may be set apart by commas."""

    name = "number"

    def __init__(self, least: int, most: int) -> None:
        self._least, self._most = least, most

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        number: int = click.INT(str(value).replace(",", ""), param, ctx)
        if not self._least <= number <= self._most:
            self.fail(f"should be from {self._least:,} to {self._most:,}", param, ctx)
        return number


def percent(text: str | float) -> float:
    if not re.fullmatch(r"\d{1,4}(\.\d+)? ?%?", str(text)):
        raise ValueError("should be a percentage, such as 2 or 0.5")
    return float(str(text).removesuffix("%"))


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ValueError("should be I/N, with I from 1 to N")
    return int(match[1]), int(match[2])


def _starting_with(incomplete: str, words: Iterable[str]) -> list[str]:
    return [word for word in words if word.startswith(incomplete)]


def complete_selector(_context: object, _parameter: object, incomplete: str) -> list[str]:
    catalog = Catalog.load()
    sets = [f"@{name}" for name in catalog.sets]
    words = [*catalog.schemes, *catalog.plugins, *catalog.elsewhere, *sets]
    return _starting_with(incomplete, words)


def _complete_table(_context: object, _parameter: object, incomplete: str) -> list[str]:
    return _starting_with(incomplete, sorted(f.stem for f in data_root().glob("reports/*.toml")))


def _target(_context: click.Context, _parameter: click.Parameter, name: str) -> Target:
    return TARGETS[name]


def _refuse_docker(_context: click.Context, _parameter: click.Parameter, given: bool) -> None:
    if given:
        raise click.UsageError("--docker is for ./run.py, in a checkout")


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def bundled(name: str, kind: type[Any], *options: Decorator) -> Decorator:
    """Hands the values of these options to the command as one argument, a dataclass."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def with_bundle(**values: Any) -> Any:
            fields = [field.name for field in dataclasses.fields(kind) if field.name in values]
            bundle = kind(**{field: values.pop(field) for field in fields})
            return function(**values, **{name: bundle})

        return together(*options)(with_bundle)

    return decorate


selectors = click.argument(
    "words", metavar="[SELECTOR]...", nargs=-1, shell_complete=complete_selector
)
sources = click.option(
    "--from",
    "sources",
    type=PATH,
    multiple=True,
    help="Add a manifest, a SUPERCOP, PQClean or NIST folder, liboqs or libcrypto.",
)
symmetric = click.option(
    "--symmetric",
    type=click.Choice(["theirs", "ours", "both"], case_sensitive=False),
    default="theirs",
    help="Whose Keccak outside code uses.",
)
target = click.option(
    "--target",
    type=click.Choice(list(TARGETS), case_sensitive=False),
    default="native",
    callback=_target,
    help="Where the plug-ins run.",
)
compilers = together(
    click.option(
        "--cc",
        "compilers",
        metavar="CC",
        multiple=True,
        help="The compiler, in place of gcc. Repeat it to try several.",
    ),
    click.option(
        "--cflags",
        "flag_sets",
        metavar="FLAGS",
        multiple=True,
        help="Flags that go after the usual ones. Repeat it to try several sets.",
    ),
)
seed = click.option(
    "--seed", type=Number(0, 2**64 - 1), metavar="N", help="Replay the inputs of an earlier run."
)
deadline = click.option(
    "--deadline",
    type=Number(1, MOST_SECONDS),
    metavar="SECONDS",
    default=int(DEFAULT_DEADLINE),
    help="The time after which a plug-in counts as hung.",
)
shard = click.option("--shard", type=_shard, metavar="I/N", help="Do the I-th of N shares.")
dudect = together(
    click.option(
        "--samples",
        type=Number(10_000, 10**8),
        metavar="N",
        default=DEFAULT_SAMPLES,
        help="The samples of each dudect test.",
    ),
    click.option("--no-dudect", is_flag=True, help="Run the taint check alone."),
)
race = together(
    click.option(
        "--processes",
        type=Number(8, 1000),
        metavar="N",
        help="The processes of the race, in place of as many as it needs.",
    ),
    click.option("--no-kernels", is_flag=True, help="Time the three operations alone."),
)
tables = click.option(
    "--table",
    "tables",
    metavar="TABLE",
    multiple=True,
    shell_complete=_complete_table,
    help="A table's name or file. It may be repeated.",
)
per_scheme = click.option(
    "--per-scheme", is_flag=True, help="Show only the fastest implementation of each scheme."
)
settings = click.option(
    "--set",
    "settings",
    metavar="NAME=VALUE",
    multiple=True,
    help="Change a parameter. It may be repeated.",
)


@dataclass(frozen=True)
class Destination:
    """Where the results of a command go."""

    out: Path | None = None
    json: bool = False
    junit: Path | None = None

    @property
    def output(self) -> Output:
        return Output.under(self.out)


@dataclass
class Invocation:
    """The object of Click's context."""

    words: Sequence[str]  # the command line as it was typed
    junit: Path | None = None  # where an error is reported too


def _note_junit(context: click.Context, _parameter: object, file: Path | None) -> Path | None:
    if invocation := context.find_object(Invocation):
        invocation.junit = file
    return file


_JUNIT = click.option(
    "--junit",
    type=PATH,
    metavar="FILE",
    callback=_note_junit,
    help="Also write the verdicts as JUnit XML.",
)
_EVERYWHERE = together(
    click.option("--out", type=PATH, metavar="DIR", help="The folder for results/ and reports/."),
    click.option("--json", is_flag=True, help="Print one JSON document and nothing else."),
    click.option(
        "--docker",
        is_flag=True,
        expose_value=False,
        callback=_refuse_docker,
        help="Let ./run.py run the command in its container.",
    ),
    click.option(
        "--yes",
        is_flag=True,
        expose_value=False,
        help="Let ./run.py install what is missing without asking.",
    ),
)
destination = bundled("destination", Destination, _EVERYWHERE)
destination_with_junit = bundled("destination", Destination, _JUNIT, _EVERYWHERE)
