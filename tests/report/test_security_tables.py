"""Estimates of security in table files: ours beside the five papers'."""

from itertools import pairwise

import pytest
from conftest import ROOT

from kembench.errors import InputError

pytest_plugins = ["stored_runs"]


def pairs(report, name):
    """Each row's label, a column's heading, our figure and the quoted one."""
    text = (ROOT / f"reports/{name}.toml").read_text()
    (table,) = report(text.replace('"papers/', f'"{ROOT}/reports/papers/')).tables
    lines = [line for _, line in table.lines()]
    for ours, quoted in pairwise(lines):
        if quoted.continues:
            for head, one, other in zip(table.heads, ours.cells, quoted.cells, strict=True):
                if one.value is not None and other.value is not None:
                    yield ours.cells[0].text, head, one.value, other.value


def test_ctrus_gate_counts_are_recomputed(report):
    cells = [*pairs(report, "ctru-4"), *pairs(report, "ctru-5")]
    assert len(cells) == 13 * 5
    for row, head, ours, quoted in cells:
        assert ours == pytest.approx(quoted, abs=0.5 if "log2" in head else 1), (row, head)


def test_each_row_of_a_table_of_attacks_shows_its_own(report):
    cells = list(pairs(report, "hrss-1"))
    assert len(cells) == 3 * 4 + 2
    for row, head, ours, quoted in cells:
        assert ours == pytest.approx(quoted, rel=0.1 if "calls" in head else 0.01), (row, head)


def test_nevs_security_is_that_of_the_bdd_attack(report):
    cells = [cell for cell in pairs(report, "nev-1") if cell[1].startswith("security")]
    assert len(cells) == 12
    for row, _, ours, quoted in cells:
        assert ours == pytest.approx(quoted, abs=2.1 if row == "NEV-1024" else 1), row


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ('figure = "bits"', "needs an 'estimate'"),
        ('figure = "quantum", estimate = "bdd"', "'estimate' goes with the figures"),
        ('figure = "bits", estimate = "bkw"', "'dual_hybrid'"),
    ],
)
def test_a_wrong_estimate_is_refused(report, keys, said):
    with pytest.raises(InputError, match=said):
        report(f'columns = [{{ title = "x", {keys} }}]\nrows = [{{ label = "y" }}]')
