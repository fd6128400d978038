"""The cells of a table file that show an estimate of `--security full`. Each is computed on use."""

from kembench.analyze.figures import Estimate, EstimateName, cheapest_estimate
from kembench.analyze.security.estimates import estimate
from kembench.analyze.stage import problems
from kembench.catalog import Scheme
from kembench.papers.definition import COSTS, ESTIMATED, Column, Definition, Row
from kembench.report.tables.estimates import MODELS
from kembench.report.tables.table import ABSENT, Cell, Table

_CORE_SVP = (
    "Our figures are core-SVP: the cost of one sieve in BKZ's block size b, which is 0.292 b bits "
    "on a classical computer and 0.265 b bits on a quantum one."
)


def model_notes(definition: Definition, column: Column) -> tuple[str, ...]:
    """For a column's heading. An estimate that a row names is explained at that row."""
    if column.estimate:
        return MODELS[column.estimate]
    if column.figure == "block_size" and any(row.estimate for row in definition.rows):
        return ()
    return (_CORE_SVP,) if column.figure in COSTS else ()


def is_estimated(row: Row, column: Column) -> bool:
    if column.figure in COSTS:
        return bool(column.estimate or row.estimate)
    return column.figure in ESTIMATED


def _estimates(scheme: Scheme, column: Column, name: EstimateName) -> list[Estimate]:
    """Where the paper sees a problem as we do, the methods agree."""
    chosen = [each for each in problems(scheme) if column.problem in (None, each.problem.lower())]
    by_method = {each.problem for each in chosen if each.method == column.method}
    return [
        estimate(each, name)
        for each in chosen
        if each.method == (column.method if each.problem in by_method else "careful")
    ]


def estimate_cell(table: Table, scheme: Scheme | None, row: Row, column: Column) -> Cell:
    name = column.estimate or row.estimate
    if not (scheme and name and column.figure in (*ESTIMATED, "block_size")):
        return Cell(ABSENT)
    estimates = _estimates(scheme, column, name)
    if (found := cheapest_estimate(estimates)) is None:
        return Cell(ABSENT, marks=table.marks(*(each.remark for each in estimates)))
    if (value := getattr(found, str(column.figure))) is None:
        return Cell(ABSENT)
    model = MODELS[name] if column.figure == "bits" and not column.estimate else ()
    text = f"{value:,}" if isinstance(value, int) else f"{value:.1f}"
    return Cell(text, value, marks=table.marks(*model, found.remark))
