"""Judged claims as tables."""

from collections import Counter
from collections.abc import Sequence

from kembench.report import fairness
from kembench.report.claims import Judged, Outcome, claimed, found_text, what
from kembench.report.table import Cell, Table

_SCOPE = (
    "A verdict on speed or constant time is about the code here, on the machine named, and not "
    "about the authors' code. Intervals are 95 %."
)


def _by_source(claims: Sequence[Judged]) -> dict[tuple[str, str | None], list[Judged]]:
    """By file and machine. Claims that need no machine go with the file's first."""
    groups: dict[tuple[str, str | None], list[Judged]] = {}
    for judged in claims:
        machines = (other.machine for other in claims if other.sheet == judged.sheet)
        machine = judged.machine or next(filter(None, machines), None)
        groups.setdefault((judged.sheet, machine), []).append(judged)
    return groups


def _title(machine: str | None, own: list[Judged], claims: Sequence[Judged]) -> str:
    several = len({judged.machine for judged in claims} - {None}) > 1
    return own[0].paper + (f"; {machine}" if machine and several else "")


def summary(claims: Sequence[Judged]) -> Table:
    order = [Outcome.HOLDS, *reversed(list(Outcome)[1:])]
    table = Table("Claims, by verdict", ["paper", *order], range(1, 6), name="claims")
    for (_, machine), own in _by_source(claims).items():
        counts = Counter(judged.outcome for judged in own)
        table.add([_title(machine, own, claims), *(Cell(str(counts[o]), counts[o]) for o in order)])
    table.notes.append(_SCOPE)
    return table


def details(claims: Sequence[Judged]) -> list[Table]:
    tables = []
    numbers: Counter[str] = Counter()
    for (sheet, machine), own in _by_source(claims).items():
        numbers[sheet] += 1
        name = sheet if sheet.endswith("claims") else f"{sheet}.claims"
        table = Table(
            f"Claims of {_title(machine, own, claims)}",
            ["figure", "claimed (quoted)", "found", "verdict"],
            range(1, 3),
            name=name + f".{numbers[sheet]}" * (numbers[sheet] > 1),
        )
        for judged in own:
            claim = judged.claim
            heading = [claim.text, claim.where and f"({claim.where})", table.marks(claim.note)]
            group = f"{judged.outcome.capitalize()}: {' '.join(filter(None, heading))}"
            for test in judged.tests:
                remarks = (
                    f"{remark[0].upper()}{remark[1:]}".rstrip(".") + "." for remark in test.remarks
                )
                verdict = Cell(test.outcome.value, marks=table.marks(*remarks))
                table.add([what(test.case), claimed(test.case), found_text(test), verdict], group)
        if heats := [test.heat for judged in own for test in judged.tests if test.heat]:
            lines = (line for heat in heats for line in fairness.conditions(heat.run))
            table.caption = [line for line in dict.fromkeys(lines) if not line.startswith("Method")]
        table.notes.append(_SCOPE)
        tables.append(table)
    return tables
