"""A table, apart from any output format. Every cell is plain text."""

from dataclasses import dataclass, field


@dataclass
class Table:
    title: str
    columns: list[str]
    numeric: range  # the columns to align right
    groups: dict[str, list[list[str]]] = field(default_factory=dict)  # rows under a heading, or ""
    notes: list[str] = field(default_factory=list)

    def add(self, row: list[str], group: str = "") -> None:
        self.groups.setdefault(group, []).append(row)

    def footnote(self, text: str) -> str:
        """The mark of a note, which is added on first use."""
        marked = [note for note in self.notes if note.startswith("[")]
        for note in marked:
            mark, _, known = note.partition(" ")
            if known == text:
                return mark
        mark = f"[{len(marked) + 1}]"
        self.notes.append(f"{mark} {text}")
        return mark
