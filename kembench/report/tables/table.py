"""A table, apart from any output format. Every cell is plain text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

ABSENT = "-"

# The words that are shown in colour.
TONES = {
    **dict.fromkeys(("pass", "holds"), "good"),
    **dict.fromkeys(("FAIL", "does not hold"), "bad"),
    **dict.fromkeys(
        ("not checked", "partial", "unchanged", "inconclusive", "under other conditions"), "open"
    ),
    **dict.fromkeys(("not applicable", "not tested", "not timed", "not ranked"), "idle"),
    **dict.fromkeys(("expected leak", "waived"), "leak"),
}


@dataclass(frozen=True)
class Cell:
    text: str = ""
    value: float | None = None  # for sorting, and for the formats that keep numbers
    interval: tuple[float, float] | None = None
    marks: str = ""  # of footnotes

    def __str__(self) -> str:
        return f"{self.text} {self.marks}".strip()


@dataclass(frozen=True)
class Line:
    """A row is our line, a line of figures quoted from a paper, or one above the other."""

    cells: list[Cell]
    quoted: bool = False
    continues: bool = False  # it has the label of the line above

    @property
    def label(self) -> str:
        if not self.quoted:
            return str(self.cells[0])
        return "quoted" if self.continues else f"{self.cells[0]} (quoted)"


def _cells(row: Sequence[str | Cell]) -> list[Cell]:
    return [cell if isinstance(cell, Cell) else Cell(cell) for cell in row]


@dataclass
class Table:
    title: str
    columns: list[str]
    numeric: range  # the columns to align right
    groups: dict[str, list[Line]] = field(default_factory=dict)  # under a heading, or ""
    notes: list[str] = field(default_factory=list)
    name: str = ""  # for its files and anchors
    spans: list[str] = field(default_factory=list)  # a heading above each column, or none at all
    caption: list[str] = field(default_factory=list)  # machine, compiler and counter

    def add(self, row: Sequence[str | Cell], group: str = "") -> None:
        self.groups.setdefault(group, []).append(Line(_cells(row)))

    def quote(self, row: Sequence[str | Cell], group: str = "", *, continues: bool) -> None:
        self.groups.setdefault(group, []).append(Line(_cells(row), True, continues))

    def lines(self) -> Iterator[tuple[str, Line]]:
        return ((group, line) for group, lines in self.groups.items() for line in lines)

    @property
    def heads(self) -> list[str]:
        """The full name of each column."""
        spans = self.spans or [""] * len(self.columns)
        return [": ".join(filter(None, pair)) for pair in zip(spans, self.columns, strict=True)]

    def footnote(self, text: str) -> str:
        """The mark of a note, which is added on first use."""
        marked = [note for note in self.notes if note.startswith("[")]
        for note in marked:
            mark, _, known = note.partition(" ")
            if known == text:
                return mark
        mark = f"[{len(marked) + 1}]"
        self.notes.insert(len(marked), f"{mark} {text}")
        return mark

    def marks(self, *notes: str | None) -> str:
        return " ".join(self.footnote(note) for note in dict.fromkeys(notes) if note)
