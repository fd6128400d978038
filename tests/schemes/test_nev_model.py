"""The NEV model against the stored digests and against its own definitions."""

import hashlib
import itertools
import random
from collections import Counter

import pytest
from conftest import rsp_text
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from kembench.catalog import Catalog
from kembench.runner import flip
from kembench.stages.kat.answers import answers_for
from kembench.stages.kat.generators import NistDrbg
from schemes.nev.model import Model
from schemes.nev.ring import Ring
from schemes.nev.symmetric import PRGS

Q = 769
SCHEMES = {name: s for name, s in Catalog.load().schemes.items() if s.manifest.parent.name == "nev"}
SWITCHES = {
    "n": [512, 1024],
    "plaintext": ["pt2poly", "pt2noise"],
    "packing": ["compressed", "uncompressed"],
    "hash": ["sha3", "blake2", "sha2"],
    "prg": ["shake", "blake2", "aes"],
    "multi_target": [True, False],
}

every_degree = pytest.mark.parametrize("n", SWITCHES["n"])
every_packing = pytest.mark.parametrize("packing", SWITCHES["packing"])
every_plaintext = pytest.mark.parametrize("plaintext", SWITCHES["plaintext"])


@pytest.fixture
def rng():
    return random.Random(Q)


def variant(**changes):
    return Model({**SCHEMES["nev512"].parameters, **changes})


def residues(rng, count):
    return [rng.randrange(Q) for _ in range(count)]


def carriers(n, bit):
    """The indices of the coefficients that carry a bit of the plaintext."""
    k = n // 256
    block, offset = divmod(bit, 128 // k)
    return [128 * block + offset + i * 128 // k for i in range(k)]


@pytest.mark.parametrize("name", SCHEMES)
def test_stored_digests(name):
    model = Model(SCHEMES[name].parameters)
    (answers,) = answers_for(SCHEMES[name])
    records, rejections = [], b""
    for seed in answers.drbg_seeds:
        drbg = NistDrbg(seed)
        pk, sk = model.keypair(drbg)
        ct, ss = model.enc(pk, drbg)
        records.append({"seed": seed, "pk": pk, "sk": sk, "ct": ct, "ss": ss})
        rejections += model.dec(sk, flip(ct, 0))
    text = rsp_text("", records).removeprefix("# \n\n").removesuffix("\n")
    assert answers.digests[name] == {
        "all_records": hashlib.sha256(text.encode()).hexdigest(),
        "rejections": hashlib.sha256(rejections).hexdigest(),
    }


def test_every_combination_round_trips_and_rejects():
    secrets = set()
    combinations = list(itertools.product(*SWITCHES.values()))
    for values in combinations:
        p = dict(zip(SWITCHES, values, strict=True))
        model, randombytes = variant(**p), random.Random(1).randbytes
        pk, sk = model.keypair(randombytes)
        ct, ss = model.enc(pk, randombytes)
        size = {"compressed": (615, 1229), "uncompressed": (640, 1280)}[p["packing"]]
        assert len(pk) == len(ct) == size[p["n"] // 1024], p
        assert len(sk) == 2 * len(pk) + (64 if p["multi_target"] else 32), p
        assert model.dec(sk, ct) == ss, p
        rejected = model.dec(sk, flip(ct, 9))
        assert rejected == model.rejection_secret(sk, flip(ct, 9)) != ss, p
        secrets.add((ss, rejected))
    assert len(secrets) == len(combinations), "a switch has no effect"


def test_without_countermeasures_the_secret_is_half_of_the_hashed_plaintext(rng):
    model, message = variant(hash="sha2", multi_target=False), rng.randbytes(32)
    pk, sk = model.keypair(rng.randbytes)
    ct, ss = model.enc(pk, lambda _: message)
    digest = hashlib.sha512(message).digest()
    assert ss == digest[:32]
    assert list(ct) == model.kernel("pke_enc", [pk, message, digest[32:]])
    assert model.rejection_secret(sk, ct) == hashlib.sha256(sk[-32:] + ct).digest()


def test_generators_count_blocks(rng):
    seed = rng.randbytes(32)
    aes = Cipher(algorithms.AES(seed), modes.ECB()).encryptor()
    assert PRGS["aes"](seed, 3, 48)[32:] == aes.update(bytes([3, *[0] * 14, 2]))
    second_block = hashlib.blake2b(seed + bytes([3, 1, 0, 0, 0])).digest()
    assert PRGS["blake2"](seed, 3, 96)[64:] == second_block[:32]


@every_degree
def test_ntt_products_are_schoolbook_products(n, rng):
    kernel = variant(n=n).kernel
    a, b = residues(rng, n), residues(rng, n)
    product = kernel("base_mul", [kernel("ntt", [a]), kernel("ntt", [b])])
    assert kernel("inverse_ntt", [product]) == kernel("poly_mul", [a, b])


@every_degree
def test_multiplying_by_x_moves_the_sub_polynomials(n, rng):
    a, x = residues(rng, n), [int(i == 128) for i in range(n)]
    assert variant(n=n).kernel("poly_mul", [a, x]) == [-a[-1] % Q, *a[-128:-1], *a[:-128]]


@every_degree
def test_inversion(n, rng):
    kernel = variant(n=n).kernel
    f = residues(rng, n)
    f_hat = kernel("ntt", [f])
    *inverse, invertible = kernel("invert", [f_hat])
    assert invertible == 1
    assert kernel("poly_mul", [f, kernel("inverse_ntt", [inverse])]) == [1] + [0] * (n - 1)
    f_hat[77::128] = [Q] * (n // 128)
    assert kernel("invert", [f_hat]) == [0] * (n + 1)


@every_plaintext
def test_key_generation_takes_the_next_nonces_after_a_singular_f(plaintext, monkeypatch, rng):
    sigma, shake = rng.randbytes(32), PRGS["shake"]
    with monkeypatch.context() as patch:
        patch.setitem(PRGS, "shake", lambda seed, nonce, length: shake(seed, nonce + 1, length))
        expected = variant(plaintext=plaintext).kernel("pke_keygen", [sigma])
    verdicts = iter([False, True])
    monkeypatch.setattr(Ring, "is_invertible", lambda *_: next(verdicts))
    assert variant(plaintext=plaintext).kernel("pke_keygen", [sigma]) == expected


@pytest.mark.parametrize(
    ("packing", "group", "encoding"),
    [
        ("compressed", [1, 2, 3, 4, 5], "a2b100000000"),
        ("compressed", [768] * 5, "0100e069d8ff"),
        ("compressed", [8, 16, 24, 32, 400], "0100bc9e0e08"),
        ("uncompressed", [1, 2, 3, 768], "01083000c0"),
    ],
)
def test_codec_examples(packing, group, encoding):
    encoded = variant(packing=packing).kernel("encode", [group + [0] * (512 - len(group))])
    assert bytes(encoded).hex() == encoding.ljust(2 * len(encoded), "0")


@every_degree
@every_packing
def test_codec_round_trip(n, packing, rng):
    kernel = variant(n=n, packing=packing).kernel
    for a in ([0] * n, [Q - 1] * n, residues(rng, n)):
        assert kernel("decode", [kernel("encode", [a])]) == a


def test_decoding_reduces_what_no_encoder_writes():
    digits = [(2**33 - 1) // 97**i % 97 for i in range(4)] + [97]
    group = [(8 * digit + 7) % Q for digit in digits]
    assert variant().kernel("decode", [[255] * 615]) == group * 102 + [1023 - Q] * 2
    assert variant(packing="uncompressed").kernel("decode", [[255] * 640]) == [1023 - Q] * 512


def test_a_second_encoding_of_a_ciphertext_is_rejected(rng):
    model = variant()
    pk, sk = model.keypair(rng.randbytes)
    ct, ss = model.enc(pk, rng.randbytes)
    padded = flip(ct, 8 * len(ct) - 1)
    assert model.kernel("decode", [padded]) == model.kernel("decode", [ct])
    assert model.dec(sk, padded) == model.rejection_secret(sk, padded) != ss


@pytest.mark.parametrize(
    ("name", "lengths", "probability"),
    [
        ("sample_binomial", [256], 1 / 4),
        ("sample_ternary", [1024], 1 / 6),
        ("pt2noise", [224, 32], 1 / 4),
    ],
)
def test_sampler_distribution(name, lengths, probability, rng):
    kernel, counts = variant(n=1024).kernel, Counter()
    for _ in range(100):
        counts.update(kernel(name, [rng.randbytes(length) for length in lengths]))
    assert counts.keys() == {0, 1, Q - 1}
    for value in (1, Q - 1):  # 0.006 is over four standard deviations
        assert counts[value] / counts.total() == pytest.approx(probability, abs=0.006)


def test_ternary_digits_come_from_repeated_multiplication(rng):
    words = [0, 2**32 - 1, 2**32 // 6, 2**32 // 6 + 1, *(rng.getrandbits(32) for _ in range(124))]
    expected = []
    for word in words:
        rest = word
        for _ in range(4):
            digit, rest = divmod(6 * rest, 2**32)
            expected.append({0: 1, 5: Q - 1}.get(digit, 0))
    b = b"".join(word.to_bytes(4, "little") for word in words)
    assert variant().kernel("sample_ternary", [b]) == expected


@every_degree
def test_pt2noise_hides_each_bit_in_the_parity_of_its_carriers(n, rng):
    message = rng.randbytes(32)
    m = variant(n=n).kernel("pt2noise", [rng.randbytes(n // 4 - 32), message])
    parities = [sum(m[i] != 0 for i in carriers(n, bit)) % 2 for bit in range(256)]
    assert parities == [message[bit // 8] >> bit % 8 & 1 for bit in range(256)]


@every_degree
@pytest.mark.parametrize("sign", [1, -1])
def test_poly2pt_threshold_is_strict(n, sign):
    kernel, w = variant(n=n).kernel, [385 + sign * 192] * n
    assert kernel("poly2pt", [w]) == [0] * 32
    w[carriers(n, 201)[-1]] -= sign
    assert int.from_bytes(kernel("poly2pt", [w]), "little") == 1 << 201


@pytest.mark.parametrize("change", [{"n": 768}, {"q": 7681}, {"zeta": 16}, {"hash": "md5"}])
def test_unknown_parameters_are_refused(change):
    with pytest.raises(ValueError, match=f"unknown {next(iter(change))} "):
        variant(**change)


def test_wrong_lengths_are_refused():
    with pytest.raises(ValueError, match="must be 1294 bytes long, not 1293"):
        variant().dec(bytes(1293), bytes(615))
    with pytest.raises(ValueError, match="must be 615 bytes long, not 614"):
        variant().dec(bytes(1294), bytes(614))
