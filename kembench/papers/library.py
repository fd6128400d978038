"""Finding table and claim files: those in reports/ by name, and a user's by path."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from kembench.errors import InputError, suggest
from kembench.host.paths import data_root, shown
from kembench.host.schema import load_toml
from kembench.host.targets import TARGETS
from kembench.papers.definition import FORMAT, Column, Definition, Paper, Row
from kembench.papers.subjects import Subjects

_DEFAULT_COLUMNS = (
    {"title": "keypair", "figure": "keypair"},
    {"title": "enc", "figure": "enc"},
    {"title": "dec", "figure": "dec"},
    {"title": "round trip", "figure": "round_trip"},
    {"title": "ratio", "figure": "round_trip", "compare": "ratio"},
    {"title": "pk", "figure": "pk"},
    {"title": "ciphertext", "figure": "ct"},
)


@dataclass(frozen=True)
class NamedDefinition:
    """A definition under its name, with its paper read and its selectors made into rows."""

    name: str
    definition: Definition
    shipped: bool = False


def _reading_order(file: Path) -> list[tuple[str, int]]:
    """Table 2 before Table 10, and a table before its variants."""
    return [(word, int(number or 0)) for word, number in re.findall(r"(\D+)(\d*)", file.stem)]


def shipped() -> dict[str, Path]:
    files = sorted(data_root().glob("reports/*.toml"), key=_reading_order)
    return {file.stem: file for file in files}


def _files(word: str) -> list[Path]:
    known, pattern = shipped(), word.strip().lower()
    if word not in known and Path(word).is_file():
        return [Path(word)]
    # A paper's name stands for all of its files.
    if names := [name for name in known if fnmatchcase(name, pattern)] or [
        name for name in known if name.startswith(f"{pattern}-")
    ]:
        return [known[name] for name in names]
    hint = suggest(pattern, known) or f" The tables are {', '.join(known)}."
    raise InputError(f"'{word}' is neither a file nor the name of a table.{hint}")


def is_shipped(word: str) -> bool:
    """Whether `--table` takes this word for tables of kembench's."""
    ours = {file.resolve() for file in shipped().values()}
    return all(file.resolve() in ours for file in _files(word))


def with_rows(definition: Definition, subjects: Subjects) -> Definition:
    """A row for each plug-in that `plugins` selects; the first is the baseline."""
    if not definition.plugins:
        return definition
    target = TARGETS[definition.target]
    selected = (id for word in definition.plugins for id in subjects.select(word, target))
    ids = list(dict.fromkeys(selected))
    if (baseline := (definition.baseline or ids[0]).lower()) not in ids:
        raise InputError(f"the baseline '{baseline}' is not among the plug-ins")
    return definition.model_copy(
        update={
            "rows": [Row.model_construct(label=id, subject=id) for id in ids],
            "columns": definition.columns or [*map(Column.model_validate, _DEFAULT_COLUMNS)],
            "baseline": baseline,
        }
    )


def _with_known_name(row: Row, subjects: Subjects) -> Row:
    """Code that is at hand comes before code that only a stored run knows."""
    scheme, slash, implementation = (row.subject or "").partition("/")
    for known in (subjects.catalog.schemes, subjects.schemes):
        for name in (scheme, *row.also_named):
            if name in known and not subjects.other_variant(name, row.sizes.items()):
                return row.model_copy(update={"subject": name + slash + implementation})
    return row


def _read(path: Path, subjects: Subjects) -> Definition:
    definition = load_toml(Definition, path, FORMAT)
    if definition.paper_file:
        paper = load_toml(Paper, path.parent / definition.paper_file, FORMAT)
        definition = definition.model_copy(update={"paper": paper})
    rows = [_with_known_name(row, subjects) if row.also_named else row for row in definition.rows]
    try:
        return with_rows(definition.model_copy(update={"rows": rows}), subjects)
    except InputError as error:
        raise InputError(f"{shown(path)}: plugins: {error}") from None


def load_definitions(words: Sequence[str], subjects: Subjects) -> list[NamedDefinition]:
    """The files that the words name, or all that are shipped."""
    files = [file.resolve() for word in words or ["*"] for file in _files(word)]
    ours = {file.resolve() for file in shipped().values()}
    loaded: dict[str, NamedDefinition] = {}
    for file in dict.fromkeys(files):
        # The name goes into file names, LaTeX labels and HTML anchors.
        name = re.sub(r"[^a-z0-9]+", "-", file.stem.lower()).strip("-")[:64] or "table"
        if name in loaded:
            raise InputError(f"{shown(file)}: another table is already called '{name}'")
        loaded[name] = NamedDefinition(name, _read(file, subjects), file in ours)
    return list(loaded.values())
