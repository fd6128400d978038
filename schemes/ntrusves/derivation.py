"""What follows from a choice of NTRUSVES's parameters, within what the C code takes."""

from collections.abc import Collection

import numpy as np

from kembench.analyze import Parameters
from kembench.analyze.modular import is_prime, require_among, root_of_unity


def _enough_words(n: int, c: int, weight: int, factors: int, k: int) -> int:
    """So many words of c bits hold too few distinct indices with probability below 2^-k."""
    usable = 2**c // n * n / 2**c
    fresh = usable * (1 - np.arange(factors * weight) % weight / n)
    held = np.eye(1, len(fresh))[0]  # held[i] is the chance of exactly i indices so far
    words = 0
    while held.sum() >= 2.0**-k:
        held = held * (1 - fresh) + np.append(0, (held * fresh)[:-1])
        words += 1
    return words


def derive(p: Parameters, given: Collection[str]) -> Parameters:
    n, q, d, k = (int(p[name]) for name in ("n", "q", "d", "k"))
    require_among("n", n, filter(is_prime, range(129, 1024)), "it needs a prime")
    require_among("k", k, range(1, 513))
    require_among("d", d, range(4, n // 2))
    factors = 3 if p["form"] == "product" else 1
    weight = d * d + d if p["form"] == "product" else d
    moduli = (other for other in range(max(65, 4 * weight + 2), 2048) if other != n)
    why = f"it needs a prime above {4 * weight + 1} and below 2048, so that decryption never fails"
    require_among("q", q, filter(is_prime, moduli), why)

    derived = {"generator": root_of_unity(n - 1, n, int(p["generator"]))}
    dg = n // 2 if "n" in given and "dg" not in given else int(p["dg"])
    require_among("dg", dg, range(1, n))
    c = min(16, max(int(p["c"]), (n - 1).bit_length()))
    derived |= {"dg": dg, "c": c}
    # The user's own counts stand: too few cost only the evenness of the generator's time.
    for name, ones, parts in ("words_d", d, factors), ("words_dg", dg, 1):
        if name not in given:
            derived[name] = max(int(p[name]), _enough_words(n, c, ones, parts, k))
    return derived


def claims(p: Parameters) -> dict[str, bool | str]:
    return {"symmetric": "SHA-1" if p["hash"] == "sha1" else "SHA-256"}
