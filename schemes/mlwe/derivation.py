"""What follows from a choice of the family's parameters, within what the C code takes."""

from collections.abc import Collection

from kembench.analyze import Parameters
from kembench.analyze.modular import is_prime, require_among, root_of_unity

_INCOMPLETE_NTTS = {256: "pairs", 512: "hybrid"}


def derive(p: Parameters, given: Collection[str]) -> Parameters:
    n, q = int(p["n"]), int(p["q"])
    require_among("n", n, _INCOMPLETE_NTTS)
    require_among("k", int(p["k"]), range(1, 5))
    for name in "eta1", "eta_e", "eta2":
        require_among(name, int(p[name]), range(1, 15))

    is_full = p["ntt"] == "full" and ("ntt" in given or q % (2 * n) == 1)
    order = 2 * n if is_full else 256
    moduli = filter(is_prime, range(2049, 16384, order))
    require_among("q", q, moduli, f"it needs a prime that is 1 modulo {order}")
    for name in "du", "dv":
        require_among(name, int(p[name]), range(1, q.bit_length()))
    return {
        "ntt": "full" if is_full else _INCOMPLETE_NTTS[n],
        "zeta": root_of_unity(order, q, int(p["zeta"])),
    }


def claims(p: Parameters) -> dict[str, bool | str]:
    return {
        "input_checks": p["transform"] == "fips203",
        "hashes_public_key": p["transform"] != "prefix",
        "hashes_ciphertext": p["transform"] not in ("fips203", "prefix"),
    }
