"""The parts of the encryption scheme that a parameter chooses by name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol, TypeVar

from .ntt import Ntt
from .ring import Array, Ring, nearest

Parameters = Mapping[str, int | str | bool]
Part = TypeVar("Part")


def choose(parameters: Parameters, name: str, parts: Mapping[str, Part]) -> Part:
    value = str(parameters[name])
    if value not in parts:
        raise ValueError(f"unknown {name} {value!r}; known values: {', '.join(parts)}")
    return parts[value]


@dataclass(frozen=True)
class Layout:
    """The number of lanes in which each field is packed (see ring.byte_encode)."""

    message: int = 1
    c1: int = 1
    c2: int = 1
    keys: int = 1
    psi_1: int = 1  # the bits that noise with eta = 1 is read from


# The last two are those of the public code (oksrokai/code). Only the model has them.
LAYOUTS = {
    "sequential": Layout(),
    "oskr_code": Layout(message=8, c2=8),
    "okai_code": Layout(message=8, c1=16, c2=8, keys=16, psi_1=16),
}

# A-hat[i, j], from rho.
MATRICES: dict[str, Callable[[Ring, bytes, int, int], Array]] = {
    "fields": lambda ring, rho, i, j: ring.sample_ntt(rho + bytes([j, i]), ring.width),
    "aigis": lambda ring, rho, i, j: ring.sample_ntt(rho + bytes([i, j]), ring.width),
    "words": lambda ring, rho, i, j: ring.sample_ntt(rho + bytes([j, i]), 16),
}


class PublicKeyFormat(Protocol):
    """How ek stores t, at `width` bits a coefficient."""

    width: int

    def encode(self, t_hat: Array, lanes: int = 1) -> bytes: ...

    def decode(self, b: bytes, lanes: int = 1) -> Array: ...


class NttPublicKey:
    """t-hat, in full."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.width = ring.width

    def encode(self, t_hat: Array, lanes: int = 1) -> bytes:
        return self.ring.encode(t_hat, lanes)

    def decode(self, b: bytes, lanes: int = 1) -> Array:
        return self.ring.decode(b, lanes)


class CompressedPublicKey:
    """The coefficients of t, compressed (OSKR/OKAI, Algorithms 7 and 8)."""

    def __init__(self, ntt: Ntt, dk: int) -> None:
        self.ntt = ntt
        self.width = dk

    def encode(self, t_hat: Array, lanes: int = 1) -> bytes:
        return self.ntt.ring.compress(self.width, self.ntt.inverse(t_hat), lanes)

    def decode(self, b: bytes, lanes: int = 1) -> Array:
        return self.ntt.forward(self.ntt.ring.decompress(self.width, b, lanes))


PUBLIC_KEYS: dict[str, Callable[[Ntt, Parameters], PublicKeyFormat]] = {
    "ntt": lambda ntt, _: NttPublicKey(ntt.ring),
    "compressed": lambda ntt, parameters: CompressedPublicKey(ntt, int(parameters["dk"])),
}

# A digit modulo m of the message, from (q, g, m), v modulo g and sigma1 = s . u modulo q.
Decoder = Callable[[int, int, int, Array, Array], Array]


def two_roundings(q: int, g: int, m: int, v: Array, sigma1: Array) -> Array:
    """Decompress v, subtract and compress (OSKR/OKAI, equation 7)."""
    return nearest(m * (nearest(q * v, g) - sigma1), q) % m


def one_rounding(q: int, g: int, m: int, v: Array, sigma1: Array) -> Array:
    """AKCN's Rec, the integer nearest to m (v / g - sigma1 / q) (OSKR/OKAI, equation 8)."""
    return nearest(m * (q * v - g * sigma1), g * q) % m


DECODERS: dict[str, Decoder] = {"two_roundings": two_roundings, "one_rounding": one_rounding}
