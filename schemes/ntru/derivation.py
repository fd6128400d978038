"""What follows from a choice of the family's parameters, within what the C code takes."""

import functools
from collections.abc import Collection

from kembench.analyze import Parameters
from kembench.analyze.modular import has_order, is_prime, require_among


def _log_moduli(n: int, spaces: int | str) -> list[int]:
    """HRSS needs q > 8 sqrt(2) n, and HPS a weight q/8 - 2 of at most 2n/3."""
    logs = [log_q for log_q in range(15) if 2**log_q > 2 * n]
    if spaces == "hrss":
        return [log_q for log_q in logs if 4**log_q > 128 * n * n]
    return [log_q for log_q in logs if 3 * (2**log_q // 8 - 2) <= 2 * n]


@functools.cache
def _degrees(spaces: int | str) -> list[int]:
    primes = (n for n in range(131, 1790) if is_prime(n) and _log_moduli(n, spaces))
    return [n for n in primes if has_order(2, n - 1, n) and has_order(3, n - 1, n)]


def derive(p: Parameters, given: Collection[str]) -> Parameters:
    n, log_q = int(p["n"]), int(p["log_q"])
    why = "it needs a prime modulo which 2 and 3 have order n - 1"
    require_among("n", n, _degrees(p["spaces"]), why)
    logs = _log_moduli(n, p["spaces"])
    if "log_q" in given:
        require_among("log_q", log_q, logs)
        return {}
    return {"log_q": min(logs, key=lambda other: abs(other - log_q))}


def claims(p: Parameters) -> dict[str, bool | str]:
    return {"rejection": "implicit" if p["transform"] == "round3" else "explicit"}
