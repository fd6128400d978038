"""The model of CTRU, CNTR and NTTRU against stored digests and against its own definitions."""

import hashlib
import random
from collections import Counter

import numpy as np
import pytest
from shipped import APPENDIX_C

from kembench.catalog import Catalog
from kembench.runner import Model as RunnableModel
from kembench.runner import flip
from kembench.runner.session import Session
from kembench.stages.kat.answers import answers_for
from kembench.stages.kat.generators import NistDrbg
from kembench.stages.kat.methods import nist_digests
from schemes.ctru.model import Model

SCHEMES = {
    name: scheme for name, scheme in Catalog.load().schemes.items() if scheme.family == "ctru"
}
ONE_FOR_EACH_NTT = ["ctru512", "ctru768", "ctru768-unified", "ctru1024", "nttru768"]
ONE_FOR_EACH_Q2 = ["ctru512-q512-eta2", "ctru768", "ctru1024", "ctru768-q3457-eta3"]

# The codeword of each nibble, with coordinate j in bit j.
CODEWORDS = np.array(
    [
        [word >> j & 1 for j in range(8)]
        for word in bytes.fromhex("00550F5A3C693366F0A5FFAACC99C396")
    ]
)


@pytest.fixture
def rng():
    return random.Random(3457)


def load(name):
    parameters = SCHEMES[name].parameters
    return Model(parameters), parameters


def coefficients(rng, n):
    return [rng.randrange(-(2**15), 2**15) for _ in range(n)]


def schoolbook(a, b, modulus):
    n = len(a)
    product = np.convolve(a, b).tolist()
    for i in reversed(range(n, len(product))):
        product[i - n // 2] += product[i]
        product[i - n] -= product[i]
    return [x % modulus for x in product[:n]]


def nibbles(m):
    return [byte >> shift & 15 for byte in m for shift in (0, 4)]


def with_first_field(data, width, value):
    number = int.from_bytes(data, "little") >> width << width | value
    return number.to_bytes(len(data), "little")


@pytest.mark.parametrize("name", SCHEMES)
def test_stored_digests(name):
    scheme = SCHEMES[name]
    stored = answers_for(scheme)
    assert any("first_record" in answers.digests[name] for answers in stored)
    for answers in stored:
        expected = answers.digests[name]
        got = nist_digests(Session(RunnableModel(scheme)), scheme, answers.drbg_seeds, expected)
        assert {key: got[key] for key in expected} == expected


@pytest.mark.parametrize("name", [name for name in SCHEMES if name[:7] in ("ctru768", "cntr768")])
def test_chosen_seeds_need_a_second_attempt(name):
    model, p = load(name)
    seeds = [seed for a in answers_for(SCHEMES[name]) if a.seeds for seed in a.drbg_seeds]
    assert bool(seeds) == ("-eta" not in name and name not in APPENDIX_C)
    for seed in seeds:
        drbg, requests = NistDrbg(seed), []
        model.keypair(
            lambda count, drbg=drbg, requests=requests: requests.append(count) or drbg(count)
        )
        assert requests == [32] * (3 if p["transform"] == "prefix" else 2)


@pytest.mark.parametrize("name", SCHEMES)
def test_round_trip_and_rejection(name, rng):
    (model, p), sizes = load(name), SCHEMES[name].sizes
    pk, sk = model.keypair(rng.randbytes)
    ct, ss = model.enc(pk, rng.randbytes)
    assert (len(pk), len(sk), len(ct), len(ss)) == (sizes.pk, sizes.sk, sizes.ct, sizes.ss)
    assert model.dec(sk, ct) == ss
    for damaged in (flip(ct, 0), flip(ct, 8 * len(ct) - 1)):
        if p["transform"] == "prefix":
            expected = hashlib.sha3_512(pk[:33] + sk[-32:] + damaged).digest()[:32]
            assert model.dec(sk, damaged) == model.rejection_secret(sk, damaged) == expected
        else:
            assert model.dec(sk, damaged) is None
            assert model.rejection_secret(sk, damaged) == bytes(32)


@pytest.mark.parametrize(
    ("name", "roots"),
    [
        ("ctru768", [5, 153, 3299, 158, 3452, 3304]),
        ("ctru768-unified", [55, 3402, 2544, 913, 2416, 1041]),
        ("nttru768", [20, 7661, 1469, 6212, 1217, 6464]),
    ],
)
def test_order_of_the_roots(name, roots):
    model, p = load(name)
    k = p["n"] // p["residues"]
    x_to_the_k = [int(i == k) for i in range(p["n"])]
    assert model.kernel("ntt", [x_to_the_k])[: 6 * k : k] == roots


@pytest.mark.parametrize("name", ONE_FOR_EACH_NTT)
def test_ntt_product_equals_schoolbook(name, rng):
    model, p = load(name)
    a, b = coefficients(rng, p["n"]), coefficients(rng, p["n"])
    product = model.kernel("base_mul", [model.kernel("ntt", [f]) for f in (a, b)])
    assert model.kernel("inverse_ntt", [product]) == schoolbook(a, b, p["q"])


@pytest.mark.parametrize("name", ONE_FOR_EACH_NTT)
def test_inverse(name, rng):
    model, p = load(name)
    n, k = p["n"], p["n"] // p["residues"]
    f = coefficients(rng, n)
    f_hat = model.kernel("ntt", [f])
    inverse = model.kernel("inverse_ntt", [model.kernel("base_inverse", [f_hat])])
    assert schoolbook(f, inverse, p["q"]) == [1] + [0] * (n - 1)
    assert model.kernel("base_inverse", [f_hat[:-k] + [0] * k]) == [0] * n


def test_unified_residue_may_be_singular_though_not_zero():
    model, _ = load("ctru768-unified")
    f_hat = model.kernel("ntt", [[-5, 0, 1] + [0] * 765])  # x^2 - 5 divides the ring's modulus
    assert all(any(f_hat[i : i + 6]) for i in range(0, 768, 6))
    assert model.kernel("base_inverse", [f_hat]) == [0] * 768


@pytest.mark.parametrize("name", ONE_FOR_EACH_Q2)
def test_product_modulo_q2(name, rng):
    model, p = load(name)
    c, f = coefficients(rng, p["n"]), coefficients(rng, p["n"])
    assert model.kernel("mul_q2", [c, f]) == schoolbook(c, f, p["q2"])


@pytest.mark.parametrize("name", ONE_FOR_EACH_Q2)
@pytest.mark.parametrize("steps", [4, 8, None], ids=["quarters", "eighths", "any"])
def test_e8_decoder_finds_a_nearest_codeword(name, steps, rng):
    model, p = load(name)
    q2 = p["q2"]
    # A coarse grid is rich in ties.
    values = range(0, q2, q2 // steps if steps else 1)
    for _ in range(20):
        v = rng.choices(values, k=p["n"])
        difference = (2 * np.reshape(v, (-1, 1, 8)) - q2 * CODEWORDS) % (2 * q2)
        distances = (np.minimum(difference, 2 * q2 - difference) ** 2).sum(axis=2)
        chosen = nibbles(model.kernel("e8_decode", [v]))
        assert (distances[np.arange(len(chosen)), chosen] == distances.min(axis=1)).all()


@pytest.mark.parametrize(
    ("quarters", "nibble"),
    [
        ([1, 1, 1, 1, 1, 1, 1, 1], 0),  # all sixteen codewords tie: t = 0 and u = 0
        ([2, 2, 0, 0, 0, 0, 0, 0], 0),  # odd parity and equal gaps: the first pair flips
        ([0, 0, 0, 0, 0, 0, 2, 2], 14),
    ],
)
def test_e8_ties(quarters, nibble):
    model, _ = load("ctru768")
    decoded = model.kernel("e8_decode", [[256 * x for x in quarters] * 96])
    assert nibbles(decoded) == [nibble] * 96


@pytest.mark.parametrize("name", ["ctru768", "cntr768", "cntr512", "cntr512-q1024-eta6"])
def test_noise_is_a_difference_of_bit_counts(name, rng):
    model, p = load(name)
    eta = p["eta"]
    coins = rng.randbytes(eta * p["n"] // 4)
    number = int.from_bytes(coins, "little")
    counts = [(number >> eta * i & 2**eta - 1).bit_count() for i in range(2 * p["n"])]
    expected = [x - y for x, y in zip(counts[::2], counts[1::2], strict=True)]
    assert model.kernel("sample_noise", [coins]) == expected


def test_nttru_noise_is_the_binomial_modulo_three():
    model, _ = load("nttru768")
    every_nibble = bytes.fromhex("1032547698BADCFE") * 48
    assert Counter(model.kernel("sample_noise", [every_nibble])[:16]) == {-1: 5, 0: 6, 1: 5}


@pytest.mark.parametrize("name", ["ctru768", "cntr512", "ctru1024-q3457-eta3"])
def test_pke_round_trip_and_unreduced_key(name, rng):
    model, p = load(name)
    noise_bytes, pk_bytes = p["eta"] * p["n"] // 4, SCHEMES[name].sizes.pk
    keys = bytes(model.kernel("pke_keygen", [rng.randbytes(2 * noise_bytes)]))
    pk, sk, m = keys[:pk_bytes], keys[pk_bytes:], rng.randbytes(p["n"] // 16)
    coins = rng.randbytes(noise_bytes * (2 if p["pke"] == "ctru" else 1))
    assert bytes(model.kernel("pke_dec", [sk, model.kernel("pke_enc", [pk, m, coins])])) == m
    reduced, unreduced = (
        model.kernel("pke_enc", [with_first_field(pk, 12, x), m, coins]) for x in (600, 600 + 3457)
    )
    assert unreduced == reduced


@pytest.mark.parametrize("name", ["ctru768-q3457-eta3", "nttru768"])
def test_unreduced_ciphertext_is_rejected(name, rng):
    model, p = load(name)
    q, width = p["q"], p["q"].bit_length()
    pk, sk = model.keypair(rng.randbytes)
    first = 2**width
    while first + q >= 2**width:
        ct, ss = model.enc(pk, rng.randbytes)
        first = int.from_bytes(ct, "little") % 2**width
    assert model.dec(sk, with_first_field(ct, width, first)) == ss
    assert model.dec(sk, with_first_field(ct, width, first + q)) != ss


def test_wrong_lengths(rng):
    model, _ = load("ctru768")
    pk, sk = model.keypair(rng.randbytes)
    with pytest.raises(ValueError, match="public key must be 1152 bytes"):
        model.enc(pk[:-1], rng.randbytes)
    with pytest.raises(ValueError, match="ciphertext must be 960 bytes"):
        model.dec(sk, bytes(961))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pke": "other"}, "pke 'other'.*cntr"),
        ({"transform": "other"}, "transform 'other'.*prefix"),
        ({"zeta": 25}, "zeta = 25"),
        ({"n": 512}, "n = 512"),
        ({"pke": "cntr", "q2": 3457}, "q2 = 3457"),
        ({"pke": "nttru"}, "q = 7681"),
    ],
)
def test_unusable_parameters(change, message):
    with pytest.raises(ValueError, match=message):
        Model({**SCHEMES["ctru768"].parameters, **change})


def test_unknown_kernel():
    assert load("ctru768")[0].kernel("other", []) is None
