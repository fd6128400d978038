"""The hashing floor, for permutations of any width."""

import itertools
import json
import math

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from kembench.records import Run
from kembench.records.measurements import Permutations
from kembench.report.tables import floor


def best_schedule(count, chain, costs):
    """By trying every number of wide steps; single ones make up the rest."""
    wide = [width for width in costs if width > 1]
    times = []
    for steps in itertools.product(*(range(math.ceil(count / 2) + chain + 1) for _ in wide)):
        covered = sum(n * width for n, width in zip(steps, wide, strict=True))
        singles = max(count - covered, chain - sum(steps), 0)
        times.append(singles + sum(n * costs[width] for n, width in zip(steps, wide, strict=True)))
    return min(times)


@given(
    st.integers(1, 12),
    st.integers(0, 40),
    st.dictionaries(st.sampled_from([2, 4, 8]), st.floats(0.8, 9), max_size=2),
)
def test_the_floor_is_just_below_the_best_schedule(chain, others, wide_costs):
    count, costs = chain + others, {1: 1.0, **wide_costs}
    best = best_schedule(count, chain, costs)
    found = floor.least_time(Permutations(count=count, chain=chain), costs)
    assert best - max(costs.values()) - 1e-9 <= found <= best + 1e-9


@pytest.mark.parametrize(
    ("costs", "expected", "note"),
    [
        ({"keccak": 800}, 43 * 800, "800 for one."),
        # The chain's 13 steps cover 43 permutations if 10 are of four, or 30/7 of eight.
        ({"keccak": 800, "keccak_x4": 1200}, 10 * 1200 + 3 * 800, "one, 1,200 for 4 at once."),
        (
            {"keccak": 800, "keccak_x4": 1200, "keccak_x8": 870},
            13 * 800 + 300,
            "870 for 8 at once.",
        ),
        ({"keccak": 800, "keccak_x8": 700}, 13 * 700, "700 for 8 at once."),
    ],
)
def test_a_run_of_format_1_gives_its_floor_at_the_widths_timed(costs, expected, note):
    run = json.loads((ROOT / "tests/data/run-format-1.json").read_text())
    bench = run["entries"][0]["bench"]
    timing = bench["operations"]["enc"]
    bench["kernels"] = {name: timing | {"q1": cost} for name, cost in costs.items()}
    bench["permutations"] = {op: {"count": 43, "chain": 13} for op in bench["operations"]}
    table = floor.table(Run.model_validate_json(json.dumps(run)))
    ((_, line),) = table.lines()
    assert line.cells[3].value == pytest.approx(expected)
    assert table.notes[0].endswith(note)
