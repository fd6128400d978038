"""The NTT study's counts by name, for the tables of a report.

In the scheme's ring, by H-NTT with alpha = A and beta = B, for one product of polynomials:
`multiplications_aA_bB`, `additions_aA_bB` and `root_bytes_aA_bB`. Of the scheme's own transform:
`forward_root_bytes` and `inverse_root_bytes`. For Aigis and OKAI: `root_bytes_of_all_levels`.
"""

import re
from collections.abc import Mapping

from .ntt_study import AIGIS_TABLES, OKAI_TABLES, ROOT_BYTES, counted_product, root_bytes
from .ntt_variants import HNtt

# (alpha, beta) for each value of the parameter `ntt`.
_CUTS = {"full": (0, 0), "pairs": (0, 1), "hybrid": (1, 1)}


def counted(parameters: Mapping[str, int | str], name: str) -> int | None:
    n, q = int(parameters["n"]), int(parameters["q"])
    if asked := re.fullmatch(r"(multiplications|additions|root_bytes)_a(\d)_b(\d)", name):
        try:
            ntt = HNtt(n, q, int(asked[2]), int(asked[3]))
        except ValueError:  # the ring has no such transform
            return None
        if asked[1] == "root_bytes":
            return root_bytes(ntt)
        _, tally = counted_product(ntt, q, range(n), range(n))
        return tally.multiplications if asked[1] == "multiplications" else tally.additions

    shape_in_use = (n, q, *_CUTS[str(parameters["ntt"])])
    if name == "forward_root_bytes":
        return ROOT_BYTES * len(HNtt(*shape_in_use).roots)
    if name == "inverse_root_bytes":
        return ROOT_BYTES * len(HNtt(*shape_in_use).inverse_roots)
    if name == "root_bytes_of_all_levels":
        for shapes in (AIGIS_TABLES, OKAI_TABLES):
            tables = [HNtt(*shape) for shape in shapes]
            if HNtt(*shape_in_use).roots in (table.roots for table in tables):
                return sum(map(root_bytes, tables))
    return None
