"""The public-key encryption that the whole family shares. Algorithm numbers are FIPS 203's."""

from collections.abc import Sequence
from hashlib import shake_256

import numpy as np

from .ntt import NTTS
from .parts import DECODERS, LAYOUTS, MATRICES, PUBLIC_KEYS, Decoder, Parameters, choose
from .ring import Array, Ring, byte_decode, byte_encode, split

# What FIPS 203 fixes, and so has no name for.
DEFAULTS: Parameters = {
    "dm": 1,
    "decoder": "two_roundings",
    "subtract_message": False,
    "layout": "sequential",
}


class Pke:
    """K-PKE (section 5)."""

    def __init__(self, parameters: Parameters) -> None:
        parameters = {**DEFAULTS, **parameters}
        n, q, zeta = (int(parameters[name]) for name in ("n", "q", "zeta"))
        if n not in (256, 512):
            raise ValueError(f"n = {n}, but the model covers only n = 256 and 512")
        self.k = int(parameters["k"])
        self.eta1 = int(parameters["eta1"])
        self.eta_e = int(parameters["eta_e"])  # FIPS 203 uses eta1 for the key's error too
        self.eta2 = int(parameters["eta2"])
        self.du = int(parameters["du"])
        self.dv = int(parameters["dv"])
        self.dm = int(parameters["dm"])  # bits of the message in each coefficient
        self.message_sign = -1 if parameters["subtract_message"] else 1

        self.ring = Ring(n, q)
        self.ntt = choose(parameters, "ntt", NTTS)(self.ring, zeta)
        self.matrix_entry = choose(parameters, "matrix", MATRICES)
        self.public_key = choose(parameters, "public_key", PUBLIC_KEYS)(self.ntt, parameters)
        self.decoder = choose(parameters, "decoder", DECODERS)
        self.lanes = choose(parameters, "layout", LAYOUTS)

        self.seed_bytes = n // 8
        self.m_bytes = self.ring.encoded_bytes(self.dm)
        self.t_bytes = self.k * self.ring.encoded_bytes(self.public_key.width)
        self.ek_bytes = self.t_bytes + self.seed_bytes
        self.dk_bytes = self.k * self.ring.encoded_bytes(self.ring.width)
        self.c1_bytes = self.k * self.ring.encoded_bytes(self.du)
        self.c_bytes = self.c1_bytes + self.ring.encoded_bytes(self.dv)

    def keygen(self, seeds: bytes) -> tuple[bytes, bytes]:
        """Algorithm 13, K-PKE.KeyGen, from the output of its call of G."""
        k, ntt, lanes = self.k, self.ntt, self.lanes
        rho, sigma = split("the seed", seeds, self.seed_bytes, self.seed_bytes)
        a_hat = self.sample_matrix(rho)
        s_hat = ntt.forward(self.sample_noise(self.eta1, sigma, range(k)))
        e_hat = ntt.forward(self.sample_noise(self.eta_e, sigma, range(k, 2 * k)))
        t_hat = self.dot(a_hat, s_hat) + e_hat
        return self.public_key.encode(t_hat, lanes.keys) + rho, self.ring.encode(s_hat, lanes.keys)

    def encrypt(self, ek: bytes, m: bytes, r: bytes) -> bytes:
        """Algorithm 14, K-PKE.Encrypt."""
        k, ntt, ring, lanes = self.k, self.ntt, self.ring, self.lanes
        t, rho = split("the public key", ek, self.t_bytes, self.seed_bytes)
        t_hat = self.public_key.decode(t, lanes.keys)
        a_hat = self.sample_matrix(rho)
        y_hat = ntt.forward(self.sample_noise(self.eta1, r, range(k)))
        e1 = self.sample_noise(self.eta2, r, range(k, 2 * k))
        e2 = self.sample_noise(self.eta2, r, [2 * k])
        u = ntt.inverse(self.dot(a_hat.swapaxes(0, 1), y_hat)) + e1
        mu = ring.decompress(self.dm, m, lanes.message)
        v = ntt.inverse(self.dot(t_hat, y_hat)) + e2 + self.message_sign * mu
        return ring.compress(self.du, u, lanes.c1) + ring.compress(self.dv, v, lanes.c2)

    def decrypt(self, dk: bytes, c: bytes) -> bytes:
        """Algorithm 15, K-PKE.Decrypt."""
        ntt, ring, lanes = self.ntt, self.ring, self.lanes
        c1, c2 = split("the ciphertext", c, self.c1_bytes, self.c_bytes - self.c1_bytes)
        u = ring.decompress(self.du, c1, lanes.c1)
        s_hat = ring.decode(dk, lanes.keys)
        return self.recover(self.decoder, c2, ntt.inverse(self.dot(s_hat, ntt.forward(u))))

    def recover(self, decoder: Decoder, c2: bytes, sigma1: Array) -> bytes:
        v = byte_decode(self.dv, c2, self.lanes.c2)
        digits = decoder(self.ring.q, 2**self.dv, 2**self.dm, v, sigma1)
        return byte_encode(self.dm, digits, self.lanes.message)

    def sample_matrix(self, rho: bytes) -> Array:
        indices = range(self.k)
        return np.array(
            [[self.matrix_entry(self.ring, rho, i, j) for j in indices] for i in indices]
        )

    def sample_noise(self, eta: int, seed: bytes, nonces: Sequence[int]) -> Array:
        length = self.ring.encoded_bytes(2 * eta)
        return np.array(
            [self.cbd(eta, shake_256(seed + bytes([b])).digest(length)) for b in nonces]
        )

    def cbd(self, eta: int, b: bytes) -> Array:
        return self.ring.sample_poly_cbd(eta, b, self.lanes.psi_1 if eta == 1 else 1)

    def dot(self, a_hat: Array, b_hat: Array) -> Array:
        """A matrix or a vector times a vector, in the NTT domain (section 2.4.7)."""
        total: Array = self.ntt.multiply(a_hat, b_hat).sum(axis=-2)
        return total % self.ring.q
