"""The table of the properties that `check` measured."""

from kembench.records import Run
from kembench.records.properties import PROPERTIES, measured
from kembench.report.tables.table import ABSENT, Table


def tables(run: Run) -> list[Table]:
    """None if nothing was measured."""
    table = Table("Properties, as measured", ["plug-in", *PROPERTIES], range(0), name="properties")
    for entry in run.entries:
        if values := measured(entry):
            table.add([entry.label, *(values.get(name, ABSENT) for name in PROPERTIES)])
    return [table] if table.groups else []
