"""The model of OSKR, OKAI and Aigis against the paper, outside vectors and its own definitions."""

import csv
import hashlib
import io
import math
import random
import subprocess
import sys
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from conftest import ROOT, rsp_text

from kembench.catalog import Catalog
from kembench.runner import Model as ModelCallee
from kembench.runner import flip
from kembench.runner.session import Session
from kembench.stages.kat.answers import answers_for
from kembench.stages.kat.generators import NistDrbg, nist_seeds
from kembench.stages.kat.methods import nist_digests
from schemes.mlwe.counting import Counted, Tally
from schemes.mlwe.model import Model
from schemes.mlwe.ntt_study import counted_product, proposition_1, proposition_2, root_bytes
from schemes.mlwe.ntt_variants import HNtt
from schemes.mlwe.parts import one_rounding, two_roundings
from schemes.mlwe.ring import Ring, byte_decode, byte_encode

OSKR = {"transform": "kyber", "matrix": "fields", "public_key": "ntt", "ntt": "pairs"}
OSKR |= {"decoder": "one_rounding", "subtract_message": False, "dm": 1}
OKAI = OSKR | {"matrix": "words", "public_key": "compressed"}
AIGIS = OKAI | {"transform": "aigis", "matrix": "aigis", "ntt": "full"}
AIGIS |= {"decoder": "two_roundings", "subtract_message": True}
HYBRID = {"ntt": "hybrid"}


def row(parts, n, q, zeta, k, eta_s, eta_e, dk, du, dv):
    numbers = {"n": n, "q": q, "zeta": zeta, "k": k, "du": du, "dv": dv}
    numbers |= {"eta1": eta_s, "eta_e": eta_e, "eta2": eta_e}
    return parts | numbers | ({"dk": dk} if parts["public_key"] == "compressed" else {})


# Tables 2 to 4. OSKR-512 draws the key's error as Kyber does, and not as Algorithm 4 is printed.
SETS = {
    "oskr512": row(OSKR, 256, 3329, 17, 2, 3, 2, 12, 10, 4) | {"eta_e": 3},
    "oskr768": row(OSKR, 256, 3329, 17, 3, 2, 2, 12, 10, 4),
    "oskr1024": row(OSKR | HYBRID, 512, 3329, 17, 2, 2, 2, 12, 11, 5),
    "oskr1024-twice": row(OSKR | {"transform": "twice"}, 256, 3329, 17, 4, 2, 2, 12, 11, 5),
    "oskr1024-2bit": row(OSKR | {"dm": 2}, 256, 7681, 198, 4, 2, 2, 13, 11, 7),
    "okai512": row(OKAI, 256, 7681, 198, 2, 1, 4, 9, 8, 4),
    "okai768": row(OKAI, 256, 7681, 198, 3, 1, 4, 9, 9, 4),
    "okai1024": row(OKAI | HYBRID, 512, 7681, 198, 2, 1, 4, 10, 10, 3),
    "aigis512": row(AIGIS, 256, 7681, 62, 2, 2, 12, 10, 9, 3),
    "aigis768": row(AIGIS, 256, 7681, 62, 3, 1, 4, 9, 9, 4),
    "aigis1024": row(AIGIS, 512, 12289, 49, 2, 2, 8, 11, 10, 4),
}
# pk, sk, ct and ss. Table 2 gives no sk, and three in the others repeat their baseline's.
SIZES = {
    "oskr512": (800, 1632, 768, 32),
    "oskr768": (1184, 2400, 1088, 32),
    "oskr1024": (1600, 3264, 1728, 64),  # printed: 3168
    "oskr1024-twice": (1568, 3168, 3136, 64),
    "oskr1024-2bit": (1696, 3488, 1632, 64),
    "okai512": (608, 1504, 640, 32),  # printed: 1568
    "okai768": (896, 2208, 992, 32),
    "okai1024": (1344, 3136, 1472, 64),  # printed: 3392
    "aigis512": (672, 1568, 672, 32),
    "aigis768": (896, 2208, 992, 32),
    "aigis1024": (1472, 3392, 1536, 64),
}

# The builds of oksrokai/code 5a68653 and of PQMagic 0e24e67, by the names of their vector files.
OUTSIDE = {
    "OSKR512_v1": SETS["oskr512"] | {"layout": "oskr_code"},
    "OSKR768_v1": SETS["oskr768"] | {"layout": "oskr_code"},
    "OSKR1024_v1": SETS["oskr1024"] | {"layout": "oskr_code", "transform": "oskr1024_code"},
    "OKAI512_v1": SETS["okai512"] | {"layout": "okai_code"},
    "OKAI768_v1": SETS["okai768"] | {"layout": "okai_code"},
    "Aigis1": row(AIGIS, 256, 7681, 62, 2, 4, 8, 10, 10, 3),
    "Aigis2": SETS["aigis768"],
    "Aigis3": row(AIGIS, 256, 7681, 62, 3, 2, 4, 10, 10, 3),
    "Aigis4": row(AIGIS, 256, 7681, 62, 4, 3, 8, 11, 11, 5),
}
# SHA-256 of the .rsp file of 100 records that each of those builds writes.
RSP_DIGESTS = {
    "OSKR512_v1": "41af1e9bac9b37953d95433cd80918843f8c4b7a29ef384f0c48297060a01a50",
    "OSKR768_v1": "d2540e34183ebb7f4128b66aa7eb34a9bb472b210d586c5dd736e17013d4610a",
    "OSKR1024_v1": "f9331fc3c5a6655e7b8794b6ac399673d0189ae22160563deef00515a86c0862",
    "OKAI512_v1": "0c73804a8caee0ab2340ae7fedd21a98ddc99ea01725f3028230410f51dbb7b7",
    "OKAI768_v1": "02d65116e2e3d291e241954cdc2b194b74f85068d58172d18b6adee70ed8639f",
    "Aigis1": "acbac6e16a92af6d820f7564a28d634971e5dc8d58e17dd381744c6e1ddd9efe",
    "Aigis2": "23f9957728072e05b33fae8978e8c2b38a54f69b885c0efe7104f3f7e83a890a",
    "Aigis3": "30f0862e709d1ab83771298a2eb09bf16130ff83808ad35084c88e5f65c12808",
    "Aigis4": "4a049934035a9daaf065227eea0a291a31d5aeb960965d3b91038a7bb4e7f004",
}

DECODER_SHAPES = [(3329, 4), (3329, 5), (7681, 3), (7681, 4), (12289, 4)]  # q and dv
CUTS = list(product(range(4), repeat=2))  # alpha and beta

every_set = pytest.mark.parametrize("name", SETS)


@pytest.fixture
def rng():
    return random.Random(2021)


@pytest.fixture(scope="module")
def schemes():
    return Catalog.load().schemes


def coefficients(rng, count):
    return [rng.randrange(-(2**15), 2**15) for _ in range(count)]


def nist_records(model, count):
    records = []
    for seed in nist_seeds(count):
        drbg = NistDrbg(seed)
        pk, sk = model.keypair(drbg)
        ct, ss = model.enc(pk, drbg)
        records.append({"seed": seed, "pk": pk, "sk": sk, "ct": ct, "ss": ss})
    return records


def differences(q, dv):
    """(v, sigma1, equation 7, equation 8) wherever the two differ, out of all inputs."""
    v, sigma1 = np.indices((2**dv, q))
    table = np.stack(
        [v, sigma1, *(f(q, 2**dv, 2, v, sigma1) for f in (two_roundings, one_rounding))]
    )
    return [tuple(column) for column in table[:, table[2] != table[3]].T.tolist()]


@every_set
def test_manifest_states_the_papers_tables(name, schemes):
    sizes = schemes[name].sizes
    assert schemes[name].parameters == SETS[name]
    assert (sizes.pk, sizes.sk, sizes.ct, sizes.ss) == SIZES[name]


@pytest.mark.parametrize("name", [*SETS, "kyber768-prefix"])
def test_known_answers(name, schemes):
    scheme = schemes[name]
    (answers,) = [a for a in answers_for(scheme) if a.method == "nist"]
    expected = answers.digests[name]
    got = nist_digests(Session(ModelCallee(scheme)), scheme, answers.drbg_seeds, expected)
    assert expected.items() <= got.items()


@pytest.mark.parametrize("build", OUTSIDE)
def test_digest_of_an_outside_build(build):
    text = rsp_text(build, nist_records(Model(OUTSIDE[build]), 100))
    assert hashlib.sha256(text.encode()).hexdigest() == RSP_DIGESTS[build]


@pytest.mark.parametrize("build", OUTSIDE)
def test_outside_vectors(build, vectors):
    path = vectors / ("aigis-enc" if build.startswith("Aigis") else "oskr-okai") / build
    model = Model(OUTSIDE[build])
    records = nist_records(model, 10)
    assert rsp_text(build, records) == path.with_suffix(".rsp").read_text()
    assert [model.dec(r["sk"], r["ct"]) for r in records] == [r["ss"] for r in records]
    rejections = [{"ss_rej": model.dec(r["sk"], flip(r["ct"], 0))} for r in records]
    assert rsp_text(build, rejections) == path.with_suffix(".rej").read_text()


@every_set
def test_sizes_round_trip_and_rejection(name, rng):
    model = Model(SETS[name])
    pk, sk = model.keypair(rng.randbytes)
    ct, ss = model.enc(pk, rng.randbytes)
    assert tuple(map(len, (pk, sk, ct, ss))) == SIZES[name]
    assert model.dec(sk, ct) == ss
    for damaged in (flip(ct, 0), flip(ct, 8 * len(ct) - 1)):
        assert model.dec(sk, damaged) == model.rejection_secret(sk, damaged) != ss
    with pytest.raises(ValueError, match=f"ciphertext must be {len(ct)} bytes"):
        model.dec(sk, ct[:-1])


def test_either_decoder_opens_aigis768():
    akcn = Model(SETS["aigis768"] | {"decoder": "one_rounding"})
    for record in nist_records(Model(SETS["aigis768"]), 10):
        assert akcn.dec(record["sk"], record["ct"]) == record["ss"]


def test_twice_is_two_kyber_ciphertexts_that_fail_together(rng):
    twice, once = (Model(SETS["oskr1024-twice"] | {"transform": t}) for t in ("twice", "kyber"))
    pk, sk = twice.keypair(rng.randbytes)
    coins = rng.randbytes(64)
    ct, _ = twice.enc(pk, io.BytesIO(coins).read)
    source = io.BytesIO(coins).read
    assert ct == once.enc(pk, source)[0] + once.enc(pk, source)[0]
    for damaged in (flip(ct, 0), flip(ct, 4 * len(ct))):
        hashed = 2 * sk[-32:] + hashlib.sha3_256(damaged).digest()
        assert twice.dec(sk, damaged) == hashlib.shake_256(hashed).digest(64)


@pytest.mark.parametrize(("q", "dv"), DECODER_SHAPES)
def test_decoders_differ_once_for_each_middle_v(q, dv):
    g = 2**dv
    found = [(v, old, new) for v, _, old, new in differences(q, dv)]
    assert found == [(v, 0, 1) for v in range(g // 4, 3 * g // 4)]


def test_decoders_differ_exactly_on_the_listed_inputs(vectors):
    _, *rows = csv.reader((vectors / "eq8-differences.csv").read_text().splitlines())
    found = [(*shape, *rest) for shape in DECODER_SHAPES for rest in differences(*shape)]
    assert found == [tuple(map(int, fields)) for fields in rows]


@every_set
def test_decoder_kernels_follow_equations_7_and_8(name, rng):
    p, kernel = SETS[name], Model(SETS[name]).kernel
    q, g, m = p["q"], 2 ** p["dv"], 2 ** p["dm"]
    v, sigma1 = rng.choices(range(g), k=p["n"]), coefficients(rng, p["n"])
    v[0], sigma1[0] = g // (2 * m), 0  # a tie, where the decoders part
    operands = [byte_encode(p["dv"], np.array(v)), sigma1]

    def nearest(numerator, denominator):
        return math.floor(Fraction(numerator) / denominator + Fraction(1, 2))

    pairs = list(zip(v, sigma1, strict=True))
    expected = {
        "two_roundings": [nearest(m * (nearest(q * x, g) - s), q) % m for x, s in pairs],
        "one_rounding": [nearest(m * (Fraction(x, g) - Fraction(s, q)), 1) % m for x, s in pairs],
    }
    assert expected["two_roundings"] != expected["one_rounding"]
    for decoder, digits in expected.items():
        assert byte_decode(p["dm"], bytes(kernel(decoder, operands))).tolist() == digits


@pytest.mark.parametrize(("decoder", "byte"), [("two_roundings", 0), ("one_rounding", 255)])
def test_decryption_uses_the_chosen_decoder(decoder, byte):
    # A zero key makes sigma1 = 0, and every v is g / 4.
    kernel = Model(SETS["oskr512"] | {"decoder": decoder}).kernel
    assert kernel("pke_dec", [bytes(768), bytes(640) + b"\x44" * 128]) == [byte] * 32


@every_set
def test_ntt_product_equals_schoolbook(name, rng):
    p, kernel = SETS[name], Model(SETS[name]).kernel
    a, b = ([coefficients(rng, p["n"]) for _ in range(p["k"])] for _ in range(2))
    a_hat, b_hat = ([x for f in vector for x in kernel("ntt", [f])] for vector in (a, b))
    products = [kernel("poly_mul", pair) for pair in zip(a, b, strict=True)]
    expected = [sum(column) % p["q"] for column in zip(*products, strict=True)]
    assert kernel("inverse_ntt", [kernel("base_mul", [a_hat, b_hat])]) == expected


@pytest.mark.parametrize(("large", "small"), [("oskr1024", "oskr768"), ("okai1024", "okai768")])
def test_hybrid_ntt_is_the_256_point_one_on_each_half(large, small, rng):
    f, half = coefficients(rng, 512), Model(SETS[small]).kernel
    assert Model(SETS[large]).kernel("ntt", [f]) == half("ntt", [f[:256]]) + half("ntt", [f[256:]])


@pytest.mark.parametrize(("lanes", "d"), [(8, 1), (8, 5), (16, 2), (16, 13)])
def test_lane_packing(lanes, d, rng):
    f, word_bytes, expected = rng.choices(range(2**d), k=512), 32 // lanes, b""
    for block in (f[:256], f[256:]):
        joined = [byte_encode(d, np.array(block[t::lanes])) for t in range(lanes)]
        expected += b"".join(b[j * word_bytes :][:word_bytes] for j in range(d) for b in joined)
    assert byte_encode(d, np.array(f), lanes) == expected
    assert byte_decode(d, expected, lanes).tolist() == f


@pytest.mark.parametrize("part", ["decoder", "layout"])
def test_unknown_part(part):
    with pytest.raises(ValueError, match=f"unknown {part} 'other'"):
        Model(SETS["oskr512"] | {part: "other"})


def test_counted_numbers():
    tally = Tally()
    a, b = Counted(5, 7, tally), Counted(4, 7, tally)
    assert int((a + b) * (b - a) * 3 - a) == 3
    assert tally == Tally(multiplications=2, additions=3)


@pytest.mark.parametrize(
    ("n", "q", "alpha", "beta"), [*((256, 7681, *cut) for cut in CUTS), (512, 3329, 1, 1)]
)
def test_counted_product_and_its_cost(n, q, alpha, beta, rng):
    f, g = coefficients(rng, n), coefficients(rng, n)
    h, cost = counted_product(HNtt(n, q, alpha, beta), q, f, g)
    merged_h, merged = counted_product(HNtt(n, q, alpha, beta, merge=True), q, f, g)
    assert h == merged_h == Ring(n, q).multiply(np.array(f), np.array(g)).tolist()

    formula = proposition_2(n, alpha, beta)
    assert cost.additions == merged.additions == formula.additions
    if alpha and beta:
        assert cost == formula
    else:
        assert cost == proposition_1(n, alpha + beta)
        assert cost.multiplications < formula.multiplications
    if max(alpha, beta) > 1:
        assert merged.multiplications < cost.multiplications
    else:
        assert merged == cost


def test_optima_and_root_tables_as_the_paper_states_them():
    n, n_log_n = 256, 256 * 8
    assert proposition_2(n, 1, 1) == Tally(1.5 * n_log_n + 1.25 * n, 3 * n_log_n + n / 4)
    assert proposition_1(n, 1) == Tally(1.5 * n_log_n + 1.5 * n, 3 * n_log_n - n / 2)
    assert min(CUTS, key=lambda cut: proposition_2(n, *cut).multiplications) == (1, 1)
    assert [root_bytes(HNtt(n, 7681, cut, cut)) for cut in (0, 1)] == [1024, 256]


@pytest.mark.parametrize(
    ("shape", "message"),
    [((256, 3329, 0, 0), "no root of unity of order 512"), ((256, 7681, 4, 4), "no H-NTT")],
)
def test_impossible_transform(shape, message):
    with pytest.raises(ValueError, match=message):
        HNtt(*shape)


def test_study_prints_its_tables():
    command, root = [sys.executable, "-m", "schemes.mlwe.ntt_study"], ROOT
    lines = subprocess.check_output(command, cwd=root, text=True).splitlines()
    assert "| H-NTT | 256 | 7681 | 1 | 1 | 3392 |  | 3392 | 3392 | 6208 |  | 6208 | 256 |" in lines
    assert "| OKAI's saving | 83.33% | 82.57% |" in lines


@pytest.mark.parametrize(("alpha", "beta"), [(0, 0), (2, 0), (0, 2), (1, 1), (2, 2)])
def test_study_kernels_hold_the_residues_of_the_parts(alpha, beta, rng):
    kernel, q, suffix = Model(SETS["aigis768"]).kernel, 7681, f"_a{alpha}_b{beta}"
    f, g = coefficients(rng, 256), coefficients(rng, 256)
    layers, w = 8 - alpha - beta, pow(62, 2 ** (alpha + beta), q)
    gammas = [pow(w, 2 * int(f"{i:0{layers}b}"[::-1], 2) + 1, q) for i in range(2**layers)]
    f_hat = [
        sum(x * pow(gamma, e, q) for e, x in enumerate(f[p :: 2**alpha][j :: 2**beta])) % q
        for p, gamma, j in product(range(2**alpha), gammas, range(2**beta))
    ]
    assert kernel("ntt" + suffix, [f]) == f_hat
    h_hat = kernel("base_mul" + suffix, [f_hat, kernel("ntt" + suffix, [g])])
    assert kernel("inverse_ntt" + suffix, [h_hat]) == kernel("poly_mul" + suffix, [f, g])


def test_other_study_kernels_equal_those_of_the_schemes(rng):
    study = Model(SETS["aigis768"]).kernel
    f, g = coefficients(rng, 256), coefficients(rng, 256)
    pairs = Model(SETS["okai768"] | {"k": 1, "zeta": 62**2}).kernel("base_mul", [f, g])
    assert study("base_mul_schoolbook", [f, g]) == study("base_mul_karatsuba", [f, g]) == pairs
    oskr768 = Model(SETS["oskr768"]).kernel
    packed = study("compress_q3329_d10", [f])
    assert packed == oskr768("compress", [f])
    assert study("decompress_q3329_d10", [packed]) == oskr768("decompress", [packed])
    assert oskr768("ntt_a0_b0", [f]) is None  # 3329 has no root of order 512
