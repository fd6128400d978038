"""The public-key encryption schemes. Their coins are bytes that the transform has expanded.

No input is refused for its values: a field that is out of range stands for its residue.
"""

from abc import ABC, abstractmethod

import numpy as np

from . import e8
from .encoding import pack, split, unpack
from .ring import Array, Ntt, centre, multiply

# The public keys of the authors' code are in Montgomery form, and so are ours.
MONTGOMERY = 2**16


class Pke(ABC):
    ntt: Ntt
    noise_bytes: int  # the coins of one polynomial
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

    def sample_pair(self, coins: bytes) -> list[Array]:
        return [self.sample(b) for b in split("the coins", coins, *[self.noise_bytes] * 2)]

    def public_quotient(self, g: Array, f: Array) -> Array | None:
        """The values that a public key holds for h = g / f."""
        inverse = self.ntt.invert(self.ntt.forward(f))
        if inverse is None:
            return None
        return self.ntt.multiply(self.ntt.forward(g), MONTGOMERY * inverse)

    def public_product(self, values: Array, r: Array) -> Array:
        """The transform of h * r, given the values of a public key."""
        h_hat = values * pow(MONTGOMERY, -1, self.ntt.q)
        return self.ntt.multiply(h_hat, self.ntt.forward(r))


class E8Pke(Pke):
    """What CTRU and CNTR share: everything but the way the message enters the ciphertext."""

    noises: int

    def __init__(self, ntt: Ntt, q2: int, eta: int) -> None:
        n = ntt.n
        self.ntt, self.q, self.q2, self.eta = ntt, ntt.q, q2, eta
        self.pk_width = (self.q - 1).bit_length()
        self.sk_width = (4 * eta + 1).bit_length()
        self.ct_width = (q2 - 1).bit_length()
        self.noise_bytes = eta * n // 4
        self.message_coin_bytes = n // 16
        self.encrypt_coin_bytes = self.noises * self.noise_bytes
        self.pk_bytes = self.pk_width * n // 8
        self.sk_bytes = self.sk_width * n // 8
        self.ct_bytes = self.ct_width * n // 8

    def sample(self, coins: bytes) -> Array:
        """The centred binomial distribution B_eta."""
        counts = unpack(1, coins).reshape(-1, 2, self.eta).sum(axis=2)
        return np.asarray(counts[:, 0] - counts[:, 1])

    def message(self, coins: bytes) -> bytes:
        return coins

    def compress(self, a: Array) -> Array:
        """round(a * q2 / q), which never meets a tie, since q is odd."""
        return (a % self.q * self.q2 + self.q // 2) // self.q % self.q2

    def keygen(self, coins: bytes) -> tuple[bytes, bytes] | None:
        f_prime, g = self.sample_pair(coins)
        f = 2 * f_prime
        f[0] += 1
        h = self.public_quotient(g, f)
        if h is None:
            return None
        return pack(self.pk_width, h), pack(self.sk_width, 2 * self.eta + 1 - f)

    def times_h(self, pk: bytes, r: Array) -> Array:
        return self.ntt.inverse(self.public_product(unpack(self.pk_width, pk), r))

    def decrypt(self, sk: bytes, ct: bytes) -> bytes:
        f = 2 * self.eta + 1 - unpack(self.sk_width, sk)
        return e8.decode(multiply(unpack(self.ct_width, ct), f), self.q2)


class Ctru(E8Pke):
    noises = 2

    def encrypt(self, pk: bytes, m: bytes, coins: bytes) -> bytes:
        r, e = self.sample_pair(coins)
        c = self.compress(self.times_h(pk, r) + e + (self.q + 1) // 2 * e8.encode(m))
        return pack(self.ct_width, c)


class Cntr(E8Pke):
    noises = 1

    def __init__(self, ntt: Ntt, q2: int, eta: int) -> None:
        if q2 % 2:
            raise ValueError(f"q2 = {q2}, but CNTR needs an even one")
        super().__init__(ntt, q2, eta)

    def encrypt(self, pk: bytes, m: bytes, coins: bytes) -> bytes:
        c = self.compress(self.times_h(pk, self.sample(coins))) + self.q2 // 2 * e8.encode(m)
        return pack(self.ct_width, c % self.q2)


def _transpose(a: Array, rows: int, columns: int) -> Array:
    """Transposes each run of rows * columns values."""
    return a.reshape(-1, rows, columns).swapaxes(1, 2).ravel()


class Nttru(Pke):
    """Keys and ciphertexts are transforms, stored in the order of 16-lane vector registers."""

    def __init__(self, ntt: Ntt) -> None:
        if (ntt.n, ntt.q) != (768, 7681):
            raise ValueError("NTTRU is defined only for n = 768 and q = 7681")
        self.ntt = ntt
        self.noise_bytes = self.message_coin_bytes = self.encrypt_coin_bytes = ntt.n // 2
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
        f_prime, g = self.sample_pair(coins)
        f = 3 * f_prime
        f[0] += 1
        h = self.public_quotient(3 * g, f)
        return None if h is None else (self.encode(h), self.encode(self.ntt.forward(f)))

    def encrypt(self, pk: bytes, m: bytes, coins: bytes) -> bytes:
        m_hat = self.ntt.forward(self.unpack_lanes(2, m) - 1)
        return self.encode(self.public_product(self.decode(pk), self.sample(coins)) + m_hat)

    def decrypt(self, sk: bytes, ct: bytes) -> bytes:
        product = self.ntt.inverse(self.ntt.multiply(self.decode(ct), self.decode(sk)))
        return self.pack_lanes(2, centre(centre(product, self.ntt.q), 3) + 1)
