"""What each inner routine of a plug-in must compute."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from .counting import Counted, Tally
from .keccak import keccak_f
from .ntt_variants import HNtt, Vector
from .parts import one_rounding, two_roundings
from .pke import Pke
from .ring import Array, Ring, split

Kernel = Callable[..., bytes | Array | Vector]


def find_kernel(pke: Pke, name: str) -> Kernel | None:
    if match := re.fullmatch(r"(\w+)_a(\d)_b(\d)", name):
        return _ntt_study(pke, int(match[2]), int(match[3])).get(match[1])
    if name in ("base_mul_schoolbook", "base_mul_karatsuba"):
        return _ntt_study(pke, 0, 1).get("base_mul")
    if match := re.fullmatch(r"(\w+)_q(\d+)_d(\d+)", name):
        return _compression(Ring(256, int(match[2])), int(match[3])).get(match[1])
    if match := re.fullmatch(r"keccak_x(\d+)", name):
        sizes = [200] * int(match[1])
        return lambda states: b"".join(map(keccak_f, split("the states", bytes(states), *sizes)))
    return _scheme(pke).get(name)


def _residues(ring: Ring, f: Sequence[int], *shape: int) -> Array:
    # Reduced before NumPy sees them, since operands need not fit in 64 bits.
    return np.array([x % ring.q for x in f], dtype=np.int64).reshape(*shape, ring.n)


def _scheme(pke: Pke) -> dict[str, Kernel]:
    ring, ntt = pke.ring, pke.ntt

    def poly(f: Sequence[int]) -> Array:
        return _residues(ring, f)

    def vector(f: Sequence[int]) -> Array:
        return _residues(ring, f, pke.k)

    def sample_uniform(b: Sequence[int]) -> Array:
        accepted = ring.accept(bytes(b), pke.matrix.width(ring))
        return np.pad(accepted, (0, ring.n))[: ring.n]

    return _compression(ring, pke.du) | {
        "keccak": lambda state: keccak_f(bytes(state)),
        "ntt": lambda f: ntt.forward(poly(f)),
        "inverse_ntt": lambda f_hat: ntt.inverse(poly(f_hat)),
        "base_mul": lambda a_hat, b_hat: pke.dot(vector(a_hat), vector(b_hat)),
        "poly_mul": lambda f, g: ntt.stored(
            ring.multiply(ntt.natural(poly(f)), ntt.natural(poly(g)))
        ),
        "sample_uniform": sample_uniform,
        "sample_matrix": lambda rho: pke.sample_matrix(bytes(rho)),
        "sample_noise": lambda b: pke.cbd(pke.eta1, bytes(b)),
        "sample_error": lambda b: pke.cbd(pke.eta2, bytes(b)),
        "encode": lambda f: ring.encode(poly(f)),
        "decode": lambda b: ring.decode(bytes(b)),
        "two_roundings": lambda c2, sigma1: pke.recover(two_roundings, bytes(c2), poly(sigma1)),
        "one_rounding": lambda c2, sigma1: pke.recover(one_rounding, bytes(c2), poly(sigma1)),
        "pke_keygen": lambda seeds: b"".join(pke.keygen(bytes(seeds))),
        "pke_enc": lambda ek, m, r: pke.encrypt(bytes(ek), bytes(m), bytes(r)),
        "pke_dec": lambda dk, c: pke.decrypt(bytes(dk), bytes(c)),
    }


def _compression(ring: Ring, d: int) -> dict[str, Kernel]:
    return {
        "compress": lambda f: ring.compress(d, _residues(ring, f)),
        "decompress": lambda b: ring.decompress(d, bytes(b)),
    }


def _ntt_study(pke: Pke, alpha: int, beta: int) -> dict[str, Kernel]:
    """H-NTT(alpha, beta) on powers of the scheme's zeta; nothing if its order is too low."""
    ring, slots = pke.ring, pke.ring.n >> (alpha + beta)
    if not 2 <= slots <= pke.ntt.slots:
        return {}
    ntt = HNtt(ring.n, ring.q, alpha, beta, zeta=pow(pke.ntt.zeta, pke.ntt.slots // slots, ring.q))

    def poly(f: Sequence[int]) -> Vector:
        return np.array([Counted(x, ring.q, Tally()) for x in f])

    def transformed(f_hat: Sequence[int]) -> Vector:
        return poly(f_hat).reshape(2**alpha, slots, 2**beta)

    return {
        "ntt": lambda f: ntt.forward(poly(f)),
        "inverse_ntt": lambda f_hat: ntt.inverse(transformed(f_hat)),
        "base_mul": lambda f_hat, g_hat: ntt.multiply(transformed(f_hat), transformed(g_hat)),
        "poly_mul": lambda f, g: ring.multiply(_residues(ring, f), _residues(ring, g)),
    }
