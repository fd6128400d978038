"""What follows from a choice of the family's parameters, within what the C code takes."""

from collections.abc import Collection

from kembench.analyze import Parameters
from kembench.analyze.modular import is_prime, require_among, root_of_unity

from .variants import is_power_of_two

_SYMMETRIC = {"prefix": "Keccak", "sha2": "SHA-512 and AES-256", "nttru": "SHA-512 and AES-256"}


def _splittings(n: int, q: int) -> list[int]:
    """The numbers of residues that work. A sum of k products must stay within 2^30."""
    lengths = (2, 3, 4, 6, 8) if q < 4096 else (2, 3, 4)
    counts = (count for count in (384, 256, 128) if q % (3 * count) == 1 and n % count == 0)
    return [count for count in counts if n // count in lengths]


def _ntt(p: Parameters, given: Collection[str]) -> Parameters:
    n, q, residues = int(p["n"]), int(p["q"]), int(p["residues"])
    if p["ntt"] == "none" or p["ring"] != "nttru" or is_power_of_two(q):
        return {"ntt": "none"}
    otherwise = "or else ntt = none, which has portable C only"
    require_among("n", n, (512, 768, 1024), f"it needs a multiple of 256, {otherwise}")
    moduli = (prime for prime in range(2049, 8192) if _splittings(n, prime) and is_prime(prime))
    require_among("q", q, moduli, f"it needs a prime that splits the ring, {otherwise}")
    counts = _splittings(n, q)
    if "residues" in given:
        require_among("residues", residues, counts)
    elif p["ntt"] == "unified" and 128 in counts:
        residues = 128
    elif residues not in counts:
        residues = counts[0]
    return {
        "ntt": p["ntt"] if residues == 128 else "direct",
        "residues": residues,
        "zeta": root_of_unity(3 * residues, q, int(p["zeta"])),
    }


def derive(p: Parameters, given: Collection[str]) -> Parameters:
    q, q2 = int(p["q"]), int(p["q2"])
    if p["pke"] == "nttru":
        for name, fixed in {"n": 768, "q": 7681, "eta": 2}.items():
            require_among(name, int(p[name]), [fixed], "NTTRU's formats are defined for one set")
    require_among("eta", int(p["eta"]), range(2, 8))
    derived = {**_ntt(p, given), "codec": "ternary" if p["pke"] == "nttru" else "e8"}
    was_uncompressed = "q2" not in given and "q" in given and not is_power_of_two(q2)
    if p["pke"] in ("ntru", "nttru") or was_uncompressed:
        return {**derived, "q2": q}
    powers = [1 << bits for bits in range(8, q.bit_length())]
    require_among("q2", q2, [*powers, q] if p["pke"] == "ctru" else powers)
    return derived


def claims(p: Parameters) -> dict[str, bool | str]:
    return {
        "rejection": "implicit" if p["transform"] == "prefix" else "explicit",
        "symmetric": _SYMMETRIC[str(p["transform"])],
    }
