"""`python -m schemes.ntrusves.additions`: the three multiplications' additions, as a table."""

import random
from statistics import fmean

from .model import Model
from .multiplications import MULTIPLICATIONS, Counter, product_form
from .sets import models

TRIALS = 300

# The paper's Table 1: the change in running time from Bailey et al.'s method, in per cent.
PAPER = {
    "ees251ep6": {"lee": -10, "pattern": -20},
    "ees347ep2": {"lee": -11, "pattern": -26},
    "ees397ep1": {"lee": -12, "pattern": -29},
    "ees491ep1": {"lee": -16, "pattern": -32},
    "ees587ep1": {"lee": -17, "pattern": -35},
    "ees787ep1": {"lee": -18, "pattern": -37},
}


def mean_additions(model: Model, method: str, trials: int) -> float:
    """For a product with a random F or r, in units of N. Every method meets the same ones."""
    rng, multiply = random.Random(model.N), MULTIPLICATIONS[method]
    a = model.ring.one  # the count does not depend on it
    counts = []
    for _ in range(trials):
        factors = [rng.sample(range(model.N), model.d) for _ in range(model.factors)]
        counter = Counter()
        if model.factors == 1:
            multiply(0 * a, a, factors[0], counter)
        else:
            product_form(multiply, a, factors, counter)
        counts.append(counter.additions / model.N)
    return fmean(counts)


def table(trials: int = TRIALS) -> str:
    lines = [
        "| set | bailey | lee | change | paper (time) | pattern | change | paper (time) |",
        "|---" + "|--:" * 7 + "|",
    ]
    for name, model in models().items():
        plain = mean_additions(model, "bailey", trials)
        cells = [name, f"{plain:.1f}"]
        for method in ("lee", "pattern"):
            mean = mean_additions(model, method, trials)
            paper = f"{PAPER[name][method]} %" if name in PAPER else "none"
            cells += [f"{mean:.1f}", f"{100 * (mean / plain - 1):+.0f} %", paper]
        lines.append(f"| {' | '.join(cells)} |")
    caption = (
        f"Additions of coefficients in units of N, precomputation included: the mean over {trials} "
        "random polynomials.\nChanges are from `bailey`. The paper's figures, from its Table 1, "
        "are changes in running time."
    )
    return "\n".join([*lines, "", caption])


if __name__ == "__main__":
    print(table())
