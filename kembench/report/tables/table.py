"""A table, apart from any output format. All in it is plain text, but for a cell's `latex`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

ABSENT = "-"
NOT_RANKED = "not ranked"

# The words that are shown in colour.
TONES = {
    **dict.fromkeys(("pass", "holds"), "good"),
    **dict.fromkeys(("FAIL", "does not hold"), "bad"),
    **dict.fromkeys(
        ("not checked", "partial", "unchanged", "inconclusive", "under other conditions"), "open"
    ),
    **dict.fromkeys(("not applicable", "not tested", "not timed", NOT_RANKED), "idle"),
    **dict.fromkeys(("expected leak", "waived"), "leak"),
}


@dataclass(frozen=True)
class Cell:
    text: str = ""
    value: float | None = None  # for sorting, and for the formats that keep numbers
    interval: tuple[float, float] | None = None
    marks: str = ""  # of footnotes

    latex: str | None = None  # the user's, to set in place of the text
    best: bool = False  # of its column
    depth: int = 0  # of a label, below the row that it is part of
    finding: str = ""  # of the plug-in that it names, where no column shows that

    def __str__(self) -> str:
        finding = self.finding and f"({self.finding})"
        return " ".join(filter(None, (self.text, finding, self.marks))).strip()


@dataclass(frozen=True)
class Line:
    """A row is our line, a line of figures quoted from a paper, or one above the other."""

    cells: list[Cell]
    quoted: bool = False
    continues: bool = False  # it has the label of the line above
    source: str = ""  # the mark of the note that says where it is quoted from

    @property
    def label(self) -> str:
        if not self.quoted:
            return str(self.cells[0])
        label = "quoted" if self.continues else f"{self.cells[0]} (quoted)"
        return f"{label} {self.source}".strip()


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
    facts: dict[str, str] = field(default_factory=dict)  # the same one by one, for LaTeX's macros
    asides: set[str] = field(default_factory=set)  # notes for the user, and not for a paper
    row_notes: set[str] = field(default_factory=set)  # about a plug-in, whichever cell they mark
    brief_notes: dict[str, str] = field(default_factory=dict)  # what a paper says in their place
    note_columns: dict[str, list[int]] = field(default_factory=dict)  # of notes moved to a label
    with_notes: bool = True
    footnotes: int = 0  # how many of the notes, from the first, begin with a mark
    # The parts of those names of columns and groups that are more than text
    column_parts: dict[int, Cell] = field(default_factory=dict)
    group_parts: dict[str, Cell] = field(default_factory=dict)

    def add(self, row: Sequence[str | Cell], group: str = "") -> None:
        self.groups.setdefault(group, []).append(Line(_cells(row)))

    def quote(
        self, row: Sequence[str | Cell], group: str = "", *, continues: bool, source: str = ""
    ) -> None:
        self.groups.setdefault(group, []).append(Line(_cells(row), True, continues, source))

    def name_column(self, place: int, head: Cell) -> None:
        self.columns[place], self.column_parts[place] = str(head), head

    def name_group(self, heading: Cell) -> str:
        self.group_parts[str(heading)] = heading
        return str(heading)

    def span(self, place: int) -> str:
        """The heading above a column, or an empty one."""
        return self.spans[place] if self.spans else ""

    def head(self, place: int) -> Cell:
        return self.column_parts.get(place) or Cell(self.columns[place])

    def heading(self, group: str) -> Cell:
        return self.group_parts.get(group) or Cell(group)

    def lines(self) -> Iterator[tuple[str, Line]]:
        return ((group, line) for group, lines in self.groups.items() for line in lines)

    @property
    def heads(self) -> list[str]:
        """The full name of each column."""
        spans = self.spans or [""] * len(self.columns)
        return [": ".join(filter(None, pair)) for pair in zip(spans, self.columns, strict=True)]

    @property
    def marked_notes(self) -> dict[str, str]:
        """The text of each footnote, by its mark."""
        parts = (note.partition(" ") for note in self.notes[: self.footnotes])
        return {mark: text for mark, _, text in parts}

    @property
    def plain_notes(self) -> list[str]:
        return self.notes[self.footnotes :]

    def footnote(self, text: str) -> str:
        """The mark of a note, which is added on first use."""
        for mark, known in self.marked_notes.items():
            if known == text:
                return mark
        mark = f"[{self.footnotes + 1}]"
        self.notes.insert(self.footnotes, f"{mark} {text}")
        self.footnotes += 1
        return mark

    def row_marks(self, *notes: str | None) -> str:
        self.row_notes.update(filter(None, notes))
        return self.marks(*notes)

    def aside(self, text: str) -> str:
        self.asides.add(text)
        return text

    def marks(self, *notes: str | None) -> str:
        return " ".join(self.footnote(note) for note in dict.fromkeys(notes) if note)
