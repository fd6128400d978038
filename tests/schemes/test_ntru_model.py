"""The NTRU model against the authors' digests and against its own definitions."""

import hashlib
import io
import random
import tomllib

import numpy as np
import pytest
from conftest import ROOT

from kembench.runner import flip
from kembench.stages.kat.generators import NistDrbg, nist_seeds
from schemes.ntru import ring, sampling
from schemes.ntru.model import Model

HRSS = {"spaces": "hrss", "transform": "round3"}
HPS = {"spaces": "hps", "transform": "round3"}
SETS = {
    "ntrukem701": HRSS | {"n": 701, "log_q": 13, "transform": "ches2017"},
    "ntruhrss701": HRSS | {"n": 701, "log_q": 13},
    "ntruhrss1373": HRSS | {"n": 1373, "log_q": 14},
    "ntruhps2048509": HPS | {"n": 509, "log_q": 11},
    "ntruhps2048677": HPS | {"n": 677, "log_q": 11},
    "ntruhps4096821": HPS | {"n": 821, "log_q": 12},
    "ntruhps40961229": HPS | {"n": 1229, "log_q": 12},
}
ANSWERS = tomllib.loads((ROOT / "kat/ntru.toml").read_text())["answers"]

# 29 and 701 are 2 mod 3, and 19 is 1 mod 3.
some_degrees = pytest.mark.parametrize("n", [19, 29, 701])


@pytest.fixture
def rng():
    return random.Random(701)


def ternary(rng, n):
    return np.array([*rng.choices((-1, 0, 1), k=n - 1), 0])


def product(a, b):
    """In Z[x]/(x^n - 1), in integers throughout."""
    return sum(int(c) * np.roll(b, i) for i, c in enumerate(a))


def is_one(a, modulus):
    """Modulo Phi."""
    return ((a - a[-1]) % modulus).tolist() == [1] + [0] * (len(a) - 1)


def stored(name, digest):
    tables = (answers["digests"].get(name, {}) for answers in ANSWERS)
    return [table[digest] for table in tables if digest in table]


def exchange(name, randombytes):
    model = Model(SETS[name])
    pk, sk = model.keypair(randombytes)
    return model, pk, sk, *model.enc(pk, randombytes)


@pytest.mark.parametrize("name", SETS)
def test_first_record_and_its_rejection(name):
    (seed,) = nist_seeds(1)
    model, pk, sk, ct, ss = exchange(name, NistDrbg(seed))
    fields = {"seed": seed, "pk": pk, "sk": sk, "ct": ct, "ss": ss}
    text = "count = 0\n" + "".join(f"{k} = {v.hex().upper()}\n" for k, v in fields.items())
    assert [hashlib.sha256(text.encode()).hexdigest()] == stored(name, "first_record")
    assert model.dec(sk, ct) == ss

    damaged = flip(ct, 0)
    secret = model.rejection_secret(sk, damaged)
    if name == "ntrukem701":
        assert (model.dec(sk, damaged), secret) == (None, bytes(32))
    else:
        assert model.dec(sk, damaged) == secret
        assert [hashlib.sha256(secret).hexdigest()] == stored(name, "rejections")


def test_the_largest_product_is_exact():
    a = np.full(1373, 2**16 - 1)
    assert set(ring.multiply(a, a, 2**16).tolist()) == {1373}


@some_degrees
def test_multiply(rng, n):
    a, b = (np.array(rng.choices(range(-8192, 8192), k=n)) for _ in range(2))
    assert ring.multiply(a, b, 8192).tolist() == (product(a, b) % 8192).tolist()


@some_degrees
@pytest.mark.parametrize("modulus", [2, 3, 2048, 16384])
def test_inverses(rng, n, modulus):
    invert = ring.invert if modulus < 4 else ring.invert_mod_q
    for _ in range(4):
        a = np.array(rng.choices(range(modulus), k=n))
        inverse = invert(a, modulus)
        assert is_one(product(a, inverse), modulus)
        assert inverse[-1] == 0
    for multiple_of_phi in (0, 1):
        assert not invert(np.full(n, multiple_of_phi), modulus).any()


@some_degrees
def test_the_almost_inverse_is_a_representative_of_the_inverse(rng, n):
    monomials = np.eye(n, dtype=np.int64)[[0, 1, n - 2]]
    for a in [*(ternary(rng, n) for _ in range(6)), *monomials, np.zeros(n, dtype=np.int64)]:
        assert ring.mod_phi(ring.almost_inverse(a), 3).tolist() == ring.invert(a, 3).tolist()


@some_degrees
def test_lift_is_m_mod_3_and_x_minus_1_times_a_ternary(rng, n):
    for _ in range(10):
        m = ternary(rng, n)
        lifted = ring.lift(m)
        t = -np.cumsum(lifted)
        assert t[-1] == 0
        assert abs(t).max() <= 1
        assert ring.mod_phi(lifted, 3).tolist() == (m % 3).tolist()


@pytest.mark.parametrize("width", [11, 12, 13, 14])
def test_bit_packing(rng, width):
    values = rng.choices(range(2**width), k=29)
    number = sum(value << width * i for i, value in enumerate(values))
    packed = ring.pack_bits(np.array(values), width)
    assert packed == number.to_bytes((29 * width + 7) // 8, "little")
    with_padding_set = flip(packed, 8 * len(packed) - 1)
    assert ring.unpack_bits(with_padding_set, width, 29).tolist() == values


def test_trit_packing():
    digits = [1, 0, -1, 0, 1, -1, -1]
    assert ring.pack_trits(np.array(digits)) == bytes([1 + 18 + 81, 2 + 6])
    assert ring.unpack_trits(bytes([100, 8 + 27]), 7).tolist() == digits
    for byte in range(256):
        assert ring.pack_trits(ring.unpack_trits(bytes([byte]), 5)) == bytes([byte % 243])


def test_binomial_on_every_nibble():
    nibbles = bytes.fromhex("1032547698badcfe")
    expected = [0, 1, 1, -1, -1, 0, 0, 1, -1, 0, 0, 1, 1, -1, -1, 0]
    assert sampling.binomial(nibbles, 17).tolist() == [*expected, 0]


def test_iid_on_every_byte():
    assert sampling.iid(bytes(range(256)), 257).tolist() == [0, 1, -1] * 85 + [0, 0]


def test_fixed_type_sorts_signed_words():
    keys = np.array([5, 2**29, 7, 2**30 - 1])  # for the digits 1, -1, 0 and 0
    assert sampling.fixed_type(ring.pack_bits(keys, 30), 5, 2).tolist() == [-1, 0, 1, 0, 0]


def test_fixed_type_has_its_weight_even_when_keys_tie(rng):
    for coins in (rng.randbytes(1905), bytes(1905), b"\xff" * 1905):
        m = sampling.fixed_type(coins, 509, 254).tolist()
        assert (len(m), m.count(1), m.count(-1), m[-1]) == (509, 127, 127, 0)


@pytest.mark.parametrize("parity", [0, 1])
def test_plus(rng, parity):
    for _ in range(20):
        v = ternary(rng, 29)
        w = sampling.plus(v, parity)
        assert w[:-1] @ w[1:] == abs(v[:-1] @ v[1:])
        assert w[1 - parity :: 2].tolist() == v[1 - parity :: 2].tolist()


@pytest.mark.parametrize("name", ["ntrukem701", "ntruhrss701", "ntruhps2048509"])
def test_padding_is_ignored_in_a_key_and_rejected_in_a_ciphertext(rng, name):
    model, pk, sk, ct, _ = exchange(name, rng.randbytes)
    last_bit = 8 * len(pk) - 1
    coins = rng.randbytes(4096)
    first, second = (model.enc(key, io.BytesIO(coins).read) for key in (pk, flip(pk, last_bit)))
    assert first == second
    damaged = flip(ct, last_bit)
    expected = None if name == "ntrukem701" else model.rejection_secret(sk, damaged)
    assert model.dec(sk, damaged) == expected


@pytest.mark.parametrize("name", ["ntrukem701", "ntruhrss701", "ntruhps2048509"])
def test_only_round_3_hrss_accepts_some_flipped_bits_and_with_another_secret(rng, name):
    n, log_q = SETS[name]["n"], SETS[name]["log_q"]
    accepted = 0
    for _ in range(4):
        model, _, sk, ct, ss = exchange(name, rng.randbytes)
        for i in range(n - 4, n - 1):
            damaged = flip(ct, log_q * i)
            secret = model.dec(sk, damaged)
            assert secret != ss
            if secret not in (None, model.rejection_secret(sk, damaged)):
                assert log_q * i in model.malleable_bits()
                accepted += 1
    assert (accepted > 0) == (name == "ntruhrss701")


@pytest.mark.parametrize(("name", "valid"), [("ntruhrss701", True), ("ntruhps2048509", False)])
def test_the_zero_ciphertext_fails_only_the_weight_check(rng, name, valid):
    model, _, sk, ct, _ = exchange(name, rng.randbytes)
    zero = bytes(len(ct))
    of_zeros = hashlib.sha3_256(bytes(2 * 140)).digest()
    assert model.dec(sk, zero) == (of_zeros if valid else model.rejection_secret(sk, zero))


def test_zero_coins_give_a_zero_key():
    assert Model(SETS["ntruhrss701"]).keypair(bytes) == (bytes(1138), bytes(1450))


@pytest.mark.parametrize(
    ("name", "operands", "expected"),
    [
        ("poly_mul", [[0, 0, 0, 0, 9], [1, 4, 0, 0, 0]], [4, 0, 0, 0, 9]),
        ("poly_mul_mod2", [[1, 1, 0, 0, 0]] * 2, [1, 0, 1, 0, 0]),
        ("poly_mul_mod3", [[1, 1, 0, 0, 0]] * 2, [1, 2, 1, 0, 0]),
        ("inverse_mod2", [[0, 1, 0, 0, 0]], [1, 1, 1, 1, 0]),
        ("inverse_mod3", [[0, 1, 0, 0]], [0, 0, 0, 0, 1]),
        ("inverse_modq", [[3, 0, 0, 0, 0]], [11, 0, 0, 0, 0]),
        ("lift", [[-1, 1, 0, 0]], [-1, 1, 0, 0, 0]),
        ("sample_iid", [[3, 4, 5, 255]], [0, 1, -1, 0, 0]),
        ("sample_cbd", [[0x31, 0xC4]], [1, -1, -1, 1, 0]),
        ("sample_fixed", [[0] * 15], [0, 0, 1, -1, 0]),
        ("ntt", [[0]], None),
    ],
)
def test_kernels_at_n_5_and_q_32(name, operands, expected):
    assert Model(HRSS | {"n": 5, "log_q": 5}).kernel(name, operands) == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"n": 257}, "order n - 1"),
        ({"log_q": 17}, "log_q = 17"),
        ({"spaces": "prime"}, "known values: hrss, hps"),
        ({"spaces": "hps"}, "needs the spaces 'hrss'"),
    ],
)
def test_bad_parameters_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        Model(SETS["ntrukem701"] | change)


def test_a_short_ciphertext_is_named():
    with pytest.raises(ValueError, match="the ciphertext must be 1138 bytes long, not 5"):
        Model(SETS["ntruhrss701"]).dec(bytes(1450), bytes(5))
