"""The estimates of `--security full` as a table, and the words that state their models."""

from collections.abc import Sequence

from kembench.analyze.figures import METHOD_NAMES, Analysis, Estimate, EstimateName
from kembench.report.tables.analyses import label
from kembench.report.tables.table import ABSENT, Table

_REFINED = (
    "Gates and bits of memory of the primal attack, by the refined method of Kyber's round 3 "
    "specification, whose authors put its uncertainty at 16 bits either way. Memory access is free."
)
_MATZOV = (
    "Gates in the MATZOV cost model, for a basis that follows the geometric series, as in "
    "lattice-estimator. Memory access is free."
)
_DUAL = (
    "MATZOV's dual attack. Its analysis takes the dual vectors as independent, which is disputed, "
    "so the figure may be too low."
)
_HYBRID = (
    "The hybrid attack as the NTRU-HRSS paper analyses it. Every step is taken to succeed and "
    "memory is free, which favours the attacker. It counts operations or quantum "
    "queries, not gates: compare the figures for a sieve with core-SVP."
)
MODELS: dict[EstimateName, tuple[str, ...]] = {
    "gates": (_REFINED,),
    "usvp": (_MATZOV,),
    "bdd": (_MATZOV,),
    "dual_hybrid": (_MATZOV, _DUAL),
    "hybrid_sieve": (_HYBRID,),
    "hybrid_quantum_sieve": (_HYBRID,),
    "hybrid_enumeration": (_HYBRID,),
    "hybrid_quantum_enumeration": (_HYBRID,),
}

# Each column's estimates, classical and then quantum, and which of their figures it shows
_COLUMNS: dict[str, tuple[tuple[EstimateName, ...], str]] = {
    "gates": (("gates",), "bits"),
    "memory": (("gates",), "memory"),
    "uSVP": (("usvp",), "bits"),
    "BDD": (("bdd",), "bits"),
    "dual hybrid": (("dual_hybrid",), "bits"),
    "hybrid, sieve": (("hybrid_sieve", "hybrid_quantum_sieve"), "bits"),
    "hybrid, enum.": (("hybrid_enumeration", "hybrid_quantum_enumeration"), "bits"),
}


def estimates_table(analyses: Sequence[Analysis]) -> Table:
    title = "Further estimates of security, as log2; a pair is classical/quantum"
    table = Table(title, ["scheme", "problem"], range(2, 2 + len(_COLUMNS)))
    for head, (names, _) in _COLUMNS.items():
        table.columns.append(f"{head} {table.marks(*MODELS[names[0]])}")

    def cell(found: Sequence[Estimate], figure: str) -> str:
        values = [getattr(each, figure) for each in found]
        text = "/".join("n/a" if value is None else f"{value:.1f}" for value in values)
        if all(value is None for value in values):
            text = "n/a"
        return f"{text} {table.marks(*(each.remark for each in found))}".strip()

    for analysis in analyses:
        if not analysis.estimates:
            table.add([label(analysis), "not analysed", *(ABSENT for _ in _COLUMNS)])
        # Each problem has one estimate of every name, in a row.
        for start in range(0, len(analysis.estimates), len(MODELS)):
            by_name = {each.name: each for each in analysis.estimates[start : start + len(MODELS)]}
            first = analysis.estimates[start]
            view = f", {METHOD_NAMES['paper']}" if first.method == "paper" else ""
            cells = [
                cell([by_name[name] for name in names], figure)
                for names, figure in _COLUMNS.values()
            ]
            table.add([label(analysis), f"{first.problem}, {first.target}{view}", *cells])
    return table
