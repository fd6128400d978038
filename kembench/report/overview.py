"""Every plug-in in the stored runs, in one table."""

from kembench.papers.racing import Timer
from kembench.report.archive import Heat, Machine
from kembench.report.figures import Figures
from kembench.report.table import ABSENT, Cell, Table
from kembench.report.tables import NOT_RANKED, status_word
from kembench.results import STAGES, Entry


def _round_trip(plugin: str) -> Timer:
    return Timer(plugin, "round_trip", kernel=False)


def _ratio(figures: Figures, heat: Heat, plugin: str, yardstick: str) -> list[Cell]:
    own, baseline = (heat.run.entries[heat.places[id]] for id in (plugin, yardstick))
    if own.failed or baseline.failed:
        return [Cell(NOT_RANKED), Cell(ABSENT)]
    found = figures.ratio(heat, _round_trip(plugin), _round_trip(yardstick), "median")
    ratio = Cell(f"{found.value:,.3f}", found.value, (found.low, found.high))
    return [ratio, Cell(f"{found.low:,.3f} to {found.high:,.3f}")]


def table(figures: Figures, machine: Machine | None, yardstick: str) -> Table:
    """Times from different races cannot be compared, but their ratios to one plug-in can."""
    archive = figures.archive
    newest: dict[str, Entry] = {}
    for run in map(archive.with_checks, (run for run in archive.native_runs if not run.regression)):
        for entry in run.entries:
            if not entry.compiler or " " not in entry.compiler.label:
                newest.setdefault(entry.id, entry)
    raced: dict[str, Heat] = {}
    for each in archive.heats[machine] if machine else ():
        if not each.flags and yardstick in each.places:
            raced = dict.fromkeys(each.places, each) | raced

    columns = ["plug-in", "level", "pk", "ct bytes", "ratio", "95 % interval", *STAGES]
    made = Table(f"Round trip over that of {yardstick}", columns, range(1, 6), name="every-plug-in")
    for id in sorted(newest, key=lambda id: (newest[id].family, id)):
        heat = raced.get(id)
        entry = heat.run.entries[heat.places[id]] if heat else newest[id]
        numbers = (entry.claims.level, entry.pk_bytes, entry.ct_bytes)
        facts = (Cell(ABSENT) if n is None else Cell(f"{n:,}", n) for n in numbers)
        ratio = _ratio(figures, heat, id, yardstick) if heat else [Cell("not timed"), Cell(ABSENT)]
        statuses = (status_word(entry.stage_status(stage)) for stage in STAGES)
        made.add([id, *facts, *ratio, *statuses], entry.family)
    made.notes.append(
        "Each ratio is from the newest race of the two, with the default flags. Rows differ in "
        "security, hashing and checks of their inputs; `bench` footnotes that for those you name."
    )
    made.caption = [f"Machine: {machine[0]}"] if machine else []
    return made
