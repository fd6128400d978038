"""Counts the arithmetic of each kind of NTT, beside the formulas of Shen et al., "OSKR/OKAI".

`python -m schemes.mlwe.ntt_study` prints the result as Markdown.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from .counting import Counted, Tally
from .ntt_variants import HNtt

ROOT_BYTES = 2

# The (alpha, beta) shown in Table 6's ring, and in OSKR-1024's, which needs alpha + beta >= 2.
STUDIED = {
    (256, 7681): [
        (0, 0),
        *((alpha, 0) for alpha in (1, 2, 3)),
        *((0, beta) for beta in (1, 2, 3)),
        *((alpha, beta) for alpha in (1, 2, 3) for beta in (1, 2, 3)),
    ],
    (512, 3329): [(2, 0), (0, 2), (1, 1)],
}

# Table 5: (n, q, alpha, beta), and the bytes of zeta and its inverse as expanded for AVX2.
AIGIS_TABLES = {(256, 7681, 0, 0): 2 * 1504, (512, 12289, 0, 0): 2 * 3040}
OKAI_TABLES = {(512, 7681, 1, 1): 2 * 792}


def counted_product(
    ntt: HNtt, q: int, f: Iterable[int], g: Iterable[int]
) -> tuple[list[int], Tally]:
    """f g and its cost: two transforms, the product of the slots and one inverse transform."""
    tally = Tally()
    f_hat, g_hat = (ntt.forward(np.array([Counted(x, q, tally) for x in h])) for h in (f, g))
    return [int(x) for x in ntt.inverse(ntt.multiply(f_hat, g_hat))], tally


def proposition_1(n: int, alpha: int) -> Tally:
    """Pt-NTT, and by Theorem 1 T-NTT with beta in the place of alpha."""
    a = Fraction(2**alpha)
    return _cost(
        n,
        multiplications=3 * a / 4 + Fraction(3 - 3 * alpha, 2) if alpha else Fraction(2),
        additions=(5 * a - 5) / 2 - 3 * alpha,
    )


def proposition_2(n: int, alpha: int, beta: int) -> Tally:
    """H-NTT."""
    a, b, cut = Fraction(2**alpha), Fraction(2**beta), alpha + beta
    return _cost(
        n,
        multiplications=(3 * a * b + 2 * a + 3 * b + 2 * a / b - 12 * cut + 10) / 8,
        additions=(5 * a * b + 5 * b + 5 * a - 15) / 4 - 3 * cut,
    )


def _cost(n: int, *, multiplications: Fraction, additions: Fraction) -> Tally:
    """Adds the terms in n log n, which all the formulas share, to the given multiples of n."""
    log_n = n.bit_length() - 1
    return Tally(
        int(n * (Fraction(3, 2) * log_n + multiplications)), int(n * (3 * log_n + additions))
    )


def root_bytes(ntt: HNtt) -> int:
    return ROOT_BYTES * (len(ntt.roots) + len(ntt.inverse_roots))


def _name(alpha: int, beta: int) -> str:
    return [["classic", "T-NTT"], ["Pt-NTT", "H-NTT"]][alpha > 0][beta > 0]


def _count_row(n: int, q: int, alpha: int, beta: int) -> list[object]:
    ntt, merging = (HNtt(n, q, alpha, beta, merge=merge) for merge in (False, True))
    counted, merged = (counted_product(t, q, range(n), range(n))[1] for t in (ntt, merging))
    first = None if alpha and beta else proposition_1(n, alpha + beta)
    second = proposition_2(n, alpha, beta)
    return [
        *(_name(alpha, beta), n, q, alpha, beta),
        *(counted.multiplications, first.multiplications if first else "", second.multiplications),
        merged.multiplications,
        *(counted.additions, first.additions if first else "", second.additions),
        root_bytes(ntt),
    ]


def _root_rows() -> Iterator[list[object]]:
    totals = []
    for scheme, tables in (("Aigis", AIGIS_TABLES), ("OKAI", OKAI_TABLES)):
        ours = {shape: root_bytes(HNtt(*shape)) for shape in tables}
        for (n, q, alpha, beta), size in ours.items():
            yield [f"{scheme}, q = {q}", size, tables[n, q, alpha, beta]]
        totals.append((sum(ours.values()), sum(tables.values())))
    yield [
        "OKAI's saving",
        *(f"{1 - okai / aigis:.2%}" for aigis, okai in zip(*totals, strict=True)),
    ]


def _table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    rule = ["---", *["--:"] * (len(heads) - 1)]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (heads, rule, *rows))


def report() -> str:
    heads = ["Transform", "n", "q", "alpha", "beta"]
    heads += ["Multiplications", "Prop. 1", "Prop. 2", "Merged"]
    heads += ["Additions", "Prop. 1", "Prop. 2", "Root bytes"]
    rows = (_count_row(*ring, *cut) for ring, cuts in STUDIED.items() for cut in cuts)
    paragraphs = [
        "One product of polynomials: two transforms, Karatsuba in the slots, one inverse.\n"
        "Multiplications and additions are counted in a run. The paper multiplies each term that\n"
        "wraps around by its root; Merged counts a run that first adds the terms of one degree.",
        _table(heads, rows),
        "Bytes of the roots and their inverses. The model stores each once, in 16 bits; Table 5\n"
        "counts tables that are expanded for AVX2.",
        _table(["Roots", "Model", "Table 5"], _root_rows()),
    ]
    return "\n\n".join(paragraphs)


if __name__ == "__main__":
    print(report())
