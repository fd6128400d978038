"""The module-lattice model against published digests and against its own definitions."""

import hashlib
import io
import random

import pytest

from schemes.mlwe.model import Model

N = 256
BASE = {"n": N, "q": 3329, "zeta": 17, "eta2": 2}
BASE |= {"transform": "fips203", "matrix": "fields", "public_key": "ntt", "ntt": "pairs"}
SETS = {
    "mlkem512": BASE | {"k": 2, "eta1": 3, "eta_e": 3, "du": 10, "dv": 4},
    "mlkem768": BASE | {"k": 3, "eta1": 2, "eta_e": 2, "du": 10, "dv": 4},
    "mlkem1024": BASE | {"k": 4, "eta1": 2, "eta_e": 2, "du": 11, "dv": 5},
    "q7681": BASE | {"q": 7681, "zeta": 198, "k": 3, "eta1": 1, "eta_e": 4, "du": 9, "dv": 4},
    "q12289": BASE | {"q": 12289, "zeta": 8340, "k": 2, "eta1": 2, "eta_e": 8, "du": 11, "dv": 3},
}
MLKEM512 = SETS["mlkem512"]
KYBER512 = MLKEM512 | {"transform": "kyber"}

# The accumulated test of C2SP/CCTV for final FIPS 203, stopped after 100 cases.
ACCUMULATED = {
    "mlkem512": "449120c6e320ef3e9fbfa2316e5f2d2e1e6dd37d8ff5d086d5d2db7d42aff0a1",
    "mlkem768": "8d65b902f28edc683cebee2872962fd165a4d197c9e24ec74caa4470270df0b7",
    "mlkem1024": "c3ffe9ebecfa479c142656cbfbc6417efa05b77e994fe538eef4daed166363df",
}

every_set = pytest.mark.parametrize("p", SETS.values(), ids=SETS)


@pytest.fixture
def rng():
    return random.Random(203)


def coefficients(rng, count=N):
    return [rng.randrange(-(2**15), 2**15) for _ in range(count)]


def fields(data, width):
    number = int.from_bytes(bytes(data), "little")
    return [number >> i & (2**width - 1) for i in range(0, 8 * len(data) - width + 1, width)]


def flip(data, position):
    changed = bytearray(data)
    changed[position] ^= 1
    return bytes(changed)


def with_first_coefficient(pk, value):
    return (value | (pk[1] >> 4) << 12).to_bytes(2, "little") + pk[2:]


@pytest.mark.parametrize("name", ACCUMULATED)
def test_accumulated_digest(name):
    model = Model(SETS[name])
    source = io.BytesIO(hashlib.shake_128().digest(100 * (96 + 1568))).read
    digest = hashlib.shake_128()
    for _ in range(100):
        pk, sk = model.keypair(source)
        ct, ss = model.enc(pk, source)
        digest.update(pk + sk + ct + ss + model.dec(sk, source(len(ct))))
    assert digest.hexdigest(32) == ACCUMULATED[name]


def test_first_known_answer_of_kyber512():
    # d, z and m as NIST's DRBG gives them for count = 0 of the round 3 PQCkemKAT_1632.rsp.
    coins = bytes.fromhex(
        "7c9935a0b07694aa0c6d10e4db6b1add2fd81a25ccb148032dcd739936737f2d"
        "8626ed79d451140800e03b59b956f8210e556067407d13dc90fa9e8b872bfb8f"
        "147c03f7a5bebba406c8fae1874d7f13c80efe79a3a9a874cc09fe76f6997615"
    )
    model, source = Model(KYBER512), io.BytesIO(coins).read
    pk, sk = model.keypair(source)
    ct, ss = model.enc(pk, source)
    assert ss.hex().startswith("0a6925676f24b22c286f4c81a4224cec")
    assert model.dec(sk, flip(ct, 0)) == hashlib.shake_256(
        coins[32:64] + hashlib.sha3_256(flip(ct, 0)).digest()
    ).digest(32)


@every_set
@pytest.mark.parametrize("transform", ["fips203", "kyber"])
def test_round_trip_and_rejection(p, transform, rng):
    model = Model(p | {"transform": transform})
    pk, sk = model.keypair(rng.randbytes)
    ct, ss = model.enc(pk, rng.randbytes)
    t_bytes = 32 * p["k"] * p["q"].bit_length()
    assert (len(pk), len(sk)) == (t_bytes + 32, 2 * t_bytes + 96)
    assert len(ct) == 32 * (p["k"] * p["du"] + p["dv"])
    assert model.dec(sk, ct) == ss
    for damaged in (flip(ct, 0), flip(ct, -1)):
        assert model.dec(sk, damaged) == model.rejection_secret(sk, damaged) != ss


@pytest.mark.parametrize(("p", "expected"), [(MLKEM512, [64, 32]), (KYBER512, [32, 32, 32])])
def test_sizes_of_random_requests(p, expected):
    requests = []

    def randombytes(count):
        requests.append(count)
        return bytes(count)

    model = Model(p)
    model.enc(model.keypair(randombytes)[0], randombytes)
    assert requests == expected


def test_fips203_checks_its_inputs(rng):
    model = Model(MLKEM512)
    pk, sk = model.keypair(rng.randbytes)
    ct, _ = model.enc(with_first_coefficient(pk, 3328), rng.randbytes)
    for bad in (with_first_coefficient(pk, 3329), pk[:-33] + b"\xff" + pk[-32:], pk[:-1]):
        assert model.enc(bad, lambda _: pytest.fail("coins drawn before the check")) is None
    for bad in (flip(sk, 768), flip(sk, -33), sk[:-1]):
        assert model.dec(bad, ct) is None
    assert model.dec(sk, ct + b"\0") is None


def test_kyber_checks_only_lengths(rng):
    model = Model(KYBER512)
    pk, sk = model.keypair(rng.randbytes)
    ct, _ = model.enc(with_first_coefficient(pk, 4095), rng.randbytes)
    assert model.dec(flip(sk, -33), ct) == model.rejection_secret(sk, ct)
    with pytest.raises(ValueError, match="ciphertext must be 768 bytes"):
        model.dec(sk, ct[:-1])


def test_prefix_hashing_wraps_kybers_encryption(rng):
    d, z, seed = (rng.randbytes(32) for _ in range(3))
    model, source = Model(MLKEM512 | {"transform": "prefix"}), io.BytesIO(d + z + seed).read
    pk, sk = model.keypair(source)
    kyber_pk, kyber_sk = Model(KYBER512).keypair(io.BytesIO(d + z).read)
    assert (pk, sk) == (kyber_pk, kyber_sk[:-64] + z)
    ct, ss = model.enc(pk, source)
    m = hashlib.shake_128(seed).digest(32)
    digest = hashlib.sha3_512(pk[:33] + m).digest()
    assert ct == bytes(model.kernel("pke_enc", [pk, m, digest[32:]]))
    assert ss == digest[:32] == model.dec(sk, ct)
    assert model.dec(sk, flip(ct, 0)) == hashlib.sha3_512(pk[:33] + z + flip(ct, 0)).digest()[:32]


@pytest.mark.parametrize("part", ["transform", "matrix", "public_key", "ntt"])
def test_unknown_part(part):
    with pytest.raises(ValueError, match=f"{part} 'other'.*{BASE[part]}"):
        Model(MLKEM512 | {part: "other"})


@pytest.mark.parametrize(("name", "value"), [("zeta", 289), ("n", 128)])
def test_unusable_ring(name, value):
    with pytest.raises(ValueError, match=f"{name} = {value}"):
        Model(MLKEM512 | {name: value})


def test_unknown_kernel():
    assert Model(MLKEM512).kernel("other", []) is None


def test_keccak_reproduces_shake128(rng):
    kernel = Model(MLKEM512).kernel
    messages = [rng.randbytes(166) for _ in range(4)]
    states = [message + b"\x1f\x80" + bytes(32) for message in messages]
    permuted = kernel("keccak_x4", [b"".join(states)])
    for i, message in enumerate(messages):
        first = permuted[200 * i : 200 * (i + 1)]
        second = kernel("keccak", [first])
        assert bytes(first[:168] + second[:168]) == hashlib.shake_128(message).digest(336)


@every_set
def test_ntt_product_equals_schoolbook(p, rng):
    kernel = Model(p).kernel
    a, b = ([coefficients(rng) for _ in range(p["k"])] for _ in range(2))
    a_hat, b_hat = ([x for f in vector for x in kernel("ntt", [f])] for vector in (a, b))
    products = [kernel("poly_mul", pair) for pair in zip(a, b, strict=True)]
    expected = [sum(column) % p["q"] for column in zip(*products, strict=True)]
    assert kernel("inverse_ntt", [kernel("base_mul", [a_hat, b_hat])]) == expected


@every_set
def test_operands_stand_for_their_residues(p, rng):
    kernel = Model(p).kernel
    f = [rng.randrange(-(2**80), 2**80) for _ in range(N)]
    residues = [x % p["q"] for x in f]
    for name in ("ntt", "inverse_ntt", "compress", "encode"):
        result = kernel(name, [f])
        assert result == kernel(name, [residues])
        assert {type(x) for x in result} == {int}
    assert kernel("decode", [kernel("encode", [f])]) == residues


@every_set
def test_decode_reduces(p, rng):
    width = p["q"].bit_length()
    data = rng.randbytes(32 * width)
    assert Model(p).kernel("decode", [data]) == [x % p["q"] for x in fields(data, width)]


@every_set
def test_compression_error_of_every_residue(p):
    kernel, q = Model(p).kernel, p["q"]
    bound = round(q / 2 ** (p["du"] + 1))
    for start in range(0, q, N):
        f = range(start, start + N)
        g = kernel("decompress", [kernel("compress", [f])])
        assert all(min((x - y) % q, (y - x) % q) <= bound for x, y in zip(f, g, strict=True))


# At q = 257 half of all fields are refused, so about half of the streams are unlucky.
@pytest.mark.parametrize("p", [*SETS.values(), SETS["mlkem1024"] | {"q": 257, "zeta": 3}])
def test_matrix_keeps_the_fields_below_q(p, rng):
    rho, q, expected = rng.randbytes(32), p["q"], []
    for i in range(p["k"]):
        for j in range(p["k"]):
            stream = hashlib.shake_128(rho + bytes([j, i])).digest(1000)
            expected += [x for x in fields(stream, q.bit_length()) if x < q][:N]
    assert Model(p).kernel("sample_matrix", [rho]) == expected


@every_set
def test_noise_is_a_difference_of_bit_counts(p, rng):
    data = rng.randbytes(64 * p["eta1"])
    counts = [x.bit_count() for x in fields(data, p["eta1"])]
    expected = [(x - y) % p["q"] for x, y in zip(counts[::2], counts[1::2], strict=True)]
    assert Model(p).kernel("sample_noise", [data]) == expected


def test_key_error_has_its_own_width(rng):
    p = SETS["q7681"]
    kernel, q, t_bytes = Model(p).kernel, p["q"], 3 * 416
    seed = rng.randbytes(64)
    keys = kernel("pke_keygen", [seed])
    t_hat, s_hat = fields(keys[:t_bytes], 13), fields(keys[-t_bytes:], 13)
    product = kernel("base_mul", [kernel("sample_matrix", [seed[:32]])[: 3 * N], s_hat])
    e = kernel("inverse_ntt", [[x - y for x, y in zip(t_hat[:N], product, strict=True)]])
    data = hashlib.shake_256(seed[32:] + bytes([3])).digest(64 * p["eta_e"])
    assert e == Model(p | {"eta1": p["eta_e"]}).kernel("sample_noise", [data])
    assert set(kernel("inverse_ntt", [s_hat[:N]])) == {q - 1, 0, 1}


def test_pke_round_trip_and_unreduced_key(rng):
    kernel = Model(MLKEM512).kernel
    keys = bytes(kernel("pke_keygen", [rng.randbytes(64)]))
    pk, dk, m, coins = keys[:800], keys[800:], rng.randbytes(32), rng.randbytes(32)
    assert bytes(kernel("pke_dec", [dk, kernel("pke_enc", [pk, m, coins])])) == m
    reduced, unreduced = (with_first_coefficient(pk, x) for x in (700, 700 + 3329))
    assert kernel("pke_enc", [unreduced, m, coins]) == kernel("pke_enc", [reduced, m, coins])
