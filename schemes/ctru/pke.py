"""The public-key encryption schemes. Their coins are bytes that the transform has expanded.

No input is refused for its values: a field that is out of range stands for its residue.
"""

from abc import ABC, abstractmethod

import numpy as np

from . import binary, e8
from .encoding import pack, packed_bytes, split, unpack
from .ring import MONTGOMERY, Array, Ntt, centre, multiply
from .schoolbook import Schoolbook
from .variants import Variant

Arithmetic = Ntt | Schoolbook


class Pke(ABC):
    arithmetic: Arithmetic
    key_coin_bytes: int
    message_coin_bytes: int
    encrypt_coin_bytes: int
    pk_bytes: int
    sk_bytes: int
    ct_bytes: int

    @abstractmethod
    def sample(self, coins: bytes) -> Array: ...

    @abstractmethod
    def message(self, coins: bytes) -> bytes: ...

    @abstractmethod
    def keygen(self, coins: bytes) -> tuple[bytes, bytes] | None:
        """Return (pk, sk), or None if f is not invertible."""

    @abstractmethod
    def encrypt(self, pk: bytes, m: bytes, coins: bytes) -> bytes: ...

    @abstractmethod
    def decrypt(self, sk: bytes, ct: bytes) -> bytes: ...


def rescale(a: Array, old: int, new: int) -> Array:
    """round(a * new / old) modulo `new`, with ties rounded up. An odd `old` never gives a tie."""
    return (a % old * new + old // 2) // old % new


def sample_ternary(coins: bytes, density: int) -> Array:
    """From a byte each: its low bit is the sign, and the rest is below `density` if nonzero."""
    fields = unpack(8, coins)
    return np.where(fields // 2 < density, 1 - 2 * (fields % 2), 0)


class CodedPke(Pke):
    """What CTRU, CNTR and NTRU alone share: all but the way the message enters the ciphertext."""

    adds_error = False

    def __init__(self, arithmetic: Arithmetic, q2: int, eta: int, variant: Variant) -> None:
        n, q = arithmetic.n, arithmetic.q
        self.arithmetic, self.variant = arithmetic, variant
        self.n, self.q, self.q2, self.eta = n, q, q2, eta
        self.modulus = variant.modulus_of_encryption(q)
        self.pk_width = ((variant.q1 or q) - 1).bit_length()
        self.sk_width = (4 * eta + 1).bit_length()
        self.ct_width = (q2 - 1).bit_length()
        noise_bytes = packed_bytes(2 * eta, n)
        secret_bytes = n if variant.density else noise_bytes
        self._key_coins = secret_bytes, noise_bytes, n if variant.mask else 0
        self._encrypt_coins = secret_bytes, noise_bytes if self.adds_error else 0
        self.key_coin_bytes = sum(self._key_coins)
        self.encrypt_coin_bytes = sum(self._encrypt_coins)
        self.message_coin_bytes = variant.message_bytes(n)
        self.pk_bytes = packed_bytes(self.pk_width, n)
        self.sk_bytes = packed_bytes(self.sk_width, n)
        self.ct_bytes = packed_bytes(self.ct_width, n)

    def sample(self, coins: bytes) -> Array:
        """The centred binomial distribution B_eta."""
        counts = unpack(1, coins, 2 * self.eta * self.n).reshape(-1, 2, self.eta).sum(axis=2)
        return np.asarray(counts[:, 0] - counts[:, 1])

    def sample_secret(self, coins: bytes) -> Array:
        """f' or r."""
        density = self.variant.density
        return sample_ternary(coins, density) if density else self.sample(coins)

    def message(self, coins: bytes) -> bytes:
        return coins

    def encode(self, m: bytes) -> Array:
        """Coefficients beyond the last whole run of 16 are zero."""
        bits = e8.encode(m) if self.variant.ecc == "e8" else binary.encode(m)
        return np.append(bits, np.zeros(self.n - len(bits), dtype=np.int64))

    def decode(self, v: Array) -> bytes:
        code = e8 if self.variant.ecc == "e8" else binary
        return bytes(code.decode(v[: self.n // 16 * 16], self.q2))

    def keygen(self, coins: bytes) -> tuple[bytes, bytes] | None:
        f_coins, g_coins, x_coins = split("the coins", coins, *self._key_coins)
        f = 2 * self.sample_secret(f_coins)
        f[0] += 1
        h = self.arithmetic.quotient(self.sample(g_coins), f)
        if h is None:
            return None
        if self.variant.mask:
            h += sample_ternary(x_coins, self.variant.mask)
        q1 = self.variant.q1
        values = rescale(h, self.q, q1) if q1 else self.arithmetic.key_values(h)
        return pack(self.pk_width, values), pack(self.sk_width, 2 * self.eta + 1 - f)

    def times_h(self, pk: bytes, r: Array) -> Array:
        values, q1 = unpack(self.pk_width, pk, self.n), self.variant.q1
        if not q1:
            return self.arithmetic.key_product(values, r)
        if self.variant.encrypt_modulo == "q1":
            return multiply(values, r, self.variant.ring) % q1
        return self.arithmetic.product(rescale(values, q1, self.q), r)

    @abstractmethod
    def add_message(self, noisy: Array, codeword: Array) -> Array:
        """The ciphertext, from h r plus any error."""

    def encrypt(self, pk: bytes, m: bytes, coins: bytes) -> bytes:
        r_coins, e_coins = split("the coins", coins, *self._encrypt_coins)
        noisy = self.times_h(pk, self.sample_secret(r_coins))
        if self.adds_error:
            noisy += self.sample(e_coins)
        return pack(self.ct_width, self.add_message(noisy, self.encode(m)))

    def decrypt(self, sk: bytes, ct: bytes) -> bytes:
        f = 2 * self.eta + 1 - unpack(self.sk_width, sk, self.n)
        return self.decode(multiply(unpack(self.ct_width, ct, self.n), f, self.variant.ring))


class Ntru(CodedPke):
    def add_message(self, noisy: Array, codeword: Array) -> Array:
        return rescale(noisy + (self.modulus + 1) // 2 * codeword, self.modulus, self.q2)


class Ctru(Ntru):
    adds_error = True


class Cntr(CodedPke):
    def add_message(self, noisy: Array, codeword: Array) -> Array:
        return (rescale(noisy, self.modulus, self.q2) + self.q2 // 2 * codeword) % self.q2


def _transpose(a: Array, rows: int, columns: int) -> Array:
    """Transposes each run of rows * columns values."""
    return a.reshape(-1, rows, columns).swapaxes(1, 2).ravel()


class Nttru(Pke):
    """Keys and ciphertexts are transforms, stored in the order of 16-lane vector registers."""

    def __init__(self, ntt: Arithmetic) -> None:
        if not isinstance(ntt, Ntt) or (ntt.n, ntt.q) != (768, 7681):
            raise ValueError("NTTRU is defined only for n = 768 and q = 7681, with an NTT")
        self.arithmetic = self.ntt = ntt
        self.key_coin_bytes = ntt.n
        self.message_coin_bytes = self.encrypt_coin_bytes = ntt.n // 2
        self.pk_bytes = self.sk_bytes = self.ct_bytes = 13 * ntt.n // 8

    @staticmethod
    def pack_lanes(width: int, a: Array) -> bytes:
        """Each of 16 lanes packs every 16th value; the lanes' 16-bit words are interleaved."""
        per_lane = int(np.lcm(width, 16)) // width
        words = unpack(16, pack(width, _transpose(a, per_lane, 16)))
        return pack(16, _transpose(words, 16, per_lane * width // 16))

    @staticmethod
    def unpack_lanes(width: int, b: bytes) -> Array:
        per_lane = int(np.lcm(width, 16)) // width
        words = _transpose(unpack(16, b), per_lane * width // 16, 16)
        return _transpose(unpack(width, pack(16, words)), 16, per_lane)

    def encode(self, a_hat: Array) -> bytes:
        return self.pack_lanes(13, _transpose(a_hat % self.ntt.q, 16, 6))

    def decode(self, b: bytes) -> Array:
        return _transpose(self.unpack_lanes(13, b), 6, 16)

    def sample(self, coins: bytes) -> Array:
        """-1, 0 and 1 with probabilities 5/16, 6/16 and 5/16, from a nibble each."""
        values = np.array([0, 1, 0, 1, 0, -1, -1, -1, -1, -1, 1, 0, 1, 0, 1, 0], dtype=np.int64)
        return values[unpack(4, coins)]

    def message(self, coins: bytes) -> bytes:
        return self.pack_lanes(2, self.sample(coins) + 1)

    def keygen(self, coins: bytes) -> tuple[bytes, bytes] | None:
        f, g = 3 * self.sample(coins).reshape(2, self.ntt.n)
        f[0] += 1
        f_hat = self.ntt.forward(f)
        inverse = self.ntt.invert(f_hat)
        if inverse is None:
            return None
        h_hat = self.ntt.multiply(self.ntt.forward(g), inverse)
        return self.encode(MONTGOMERY * h_hat), self.encode(f_hat)

    def encrypt(self, pk: bytes, m: bytes, coins: bytes) -> bytes:
        m_hat = self.ntt.forward(self.unpack_lanes(2, m) - 1)
        h_hat = self.decode(pk) * pow(MONTGOMERY, -1, self.ntt.q)
        return self.encode(self.ntt.multiply(h_hat, self.ntt.forward(self.sample(coins))) + m_hat)

    def decrypt(self, sk: bytes, ct: bytes) -> bytes:
        product = self.ntt.inverse(self.ntt.multiply(self.decode(ct), self.decode(sk)))
        return self.pack_lanes(2, centre(centre(product, self.ntt.q), 3) + 1)
