"""What follows from a choice of NEV's parameters, within what the C code takes."""

from collections.abc import Collection

from kembench.analyze import Parameters
from kembench.analyze.modular import is_prime, require_among, root_of_unity

from .ring import slots_of

# Above 3,968, seven layers of the NTT and a product overflow 16 bits.
_MODULI = [q for q in range(129, 3968, 128) if is_prime(q) and slots_of(q) <= 128]
_COMPRESSIBLE = (641, 769)
_PRIMITIVES = {
    "sha3": "Keccak",
    "shake": "Keccak",
    "blake2": "BLAKE2b",
    "sha2": "SHA-2",
    "aes": "AES-256",
}


def derive(p: Parameters, given: Collection[str]) -> Parameters:
    q = int(p["q"])
    require_among("n", int(p["n"]), (512, 1024))
    require_among("q", q, _MODULI, "it needs a prime that is 1 modulo 128")
    for name in "eta_f", "eta_g", "eta_r":
        require_among(name, int(p[name]), range(1, 9))
    require_among("eta_e", int(p["eta_e"]), range(9))
    return {
        "zeta": root_of_unity(2 * slots_of(q), q, int(p["zeta"])),
        "packing": p["packing"] if q in _COMPRESSIBLE else "uncompressed",
    }


def claims(p: Parameters) -> dict[str, bool | str]:
    primitives = dict.fromkeys(_PRIMITIVES[str(p[name])] for name in ("hash", "prg"))
    return {
        "symmetric": " and ".join(primitives),
        "hashes_public_key": bool(p["multi_target"]),
        "hashes_ciphertext": bool(p["multi_target"]),
    }
