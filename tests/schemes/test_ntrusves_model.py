"""The NTRUSVES model, its DER keys and the counted multiplications."""

import copy
import functools
import hashlib
import itertools
import random
import re
import tomllib

import numpy as np
import pytest
from conftest import ROOT
from cryptography.hazmat import asn1
from hypothesis import given, settings
from hypothesis import strategies as st

from kembench.stages.kat.generators import NistDrbg, nist_seeds
from schemes.ntrusves import additions, der
from schemes.ntrusves.model import MalformedKey
from schemes.ntrusves.multiplications import MULTIPLICATIONS, Counter, product_form
from schemes.ntrusves.ring import Ring
from schemes.ntrusves.sets import models

# The paper's Table 2: the bytes of the private and of the public key.
DER_SIZES = {
    "ees251ep6": (218, 296),
    "ees347ep2": (529, 740),
    "ees397ep1": (595, 840),
    "ees491ep1": (723, 1028),
    "ees587ep1": (853, 1220),
    "ees787ep1": (1118, 1620),
    "ees251ep7": (194, 548),
    "ees347ep3": (462, 740),
    "ees397ep2": (518, 840),
    "ees491ep2": (630, 1028),
    "ees587ep2": (738, 1220),
    "ees787ep2": (969, 1620),
}
SMALL = "ees251ep6"

every_set = pytest.mark.parametrize("name", DER_SIZES)
both_forms = pytest.mark.parametrize("name", [SMALL, "ees347ep3"])


@pytest.fixture
def rng():
    return random.Random(1363)


@functools.cache
def keys(name):
    return models()[name].keypair(random.Random(name).randbytes)


def read_records(path):
    blocks = path.read_text().split("count = ")[1:]
    fields = (re.findall(r"^(seed|g|pk|sk|msg|b|ct) = ?(.*)$", block, re.M) for block in blocks)
    records = [{key: bytes.fromhex(value) for key, value in each} for each in fields]
    assert len(records) == 10
    return records


@every_set
def test_known_answers(name):
    answers = tomllib.loads((ROOT / "kat/ntrusves.toml").read_text())
    (expected,) = (a["digests"][name] for a in answers["answers"] if name in a["digests"])
    model, records = models()[name], []
    for i, seed in enumerate(nist_seeds(10)):
        drbg = NistDrbg(seed)
        m = bytes((17 * i + j) % 256 for j in range(i * model.max_message // 9))
        pk, sk = model.keypair(drbg)
        ct = model.encrypt(pk, m, drbg)
        assert model.decrypt(sk, ct) == m
        fields = {"seed": seed, "pk": pk, "sk": sk, "msg": m, "ct": ct}
        lines = (f"{key} = {value.hex().upper()}\n" for key, value in fields.items())
        records.append(f"count = {i}\n" + "".join(lines))
    assert hashlib.sha256("\n".join(records).encode()).hexdigest() == expected["all_records"]


@every_set
def test_outside_vectors(name, vectors):
    model = models()[name]
    files = [f"{name}.rsp"]
    if model.factors == 1:
        files.append(f"{name}-ebats-keygen.rsp")
    for file in files:
        for record in read_records(vectors / "ntrusves" / file):
            pk, sk, m, ct = (record[field] for field in ("pk", "sk", "msg", "ct"))
            assert model.decrypt(sk, ct) == m
            assert model.encrypt(pk, m, lambda _, b=record["b"]: b) == ct
            if file == files[0]:
                assert model.keypair(NistDrbg(record["seed"])) == (pk, sk)
                g = sorted(model.ring.decode_indices(record["g"]), reverse=True)
                assert der.encode_private_key(name, sk).endswith(model.ring.encode_indices(g))


@pytest.mark.parametrize(("n", "q"), [(5, 3), (7, 2)])
def test_inversion_finds_exactly_the_units(n, q):
    ring = Ring(n, q)
    for f in map(np.array, itertools.product(range(q), repeat=n)):
        determinant = round(np.linalg.det([np.roll(f, i) for i in range(n)]))
        inverse = ring.invert(f)
        assert (inverse is None) == (determinant % q == 0)
        assert inverse is None or (ring.multiply(f, inverse) == ring.one).all()


@both_forms
def test_bad_input_is_refused(name, rng):
    model, (pk, sk) = models()[name], keys(name)
    ct = model.encrypt(pk, b"abc", rng.randbytes)
    assert model.encrypt(pk, bytes(model.max_message + 1), rng.randbytes) is None
    for bad in (pk[:-1], b"\xff" + pk[1:]):
        assert model.encrypt(bad, b"", rng.randbytes) is None
    for bad in (sk[:-1], b"\xff" + sk[1:], sk[:-2] + b"\xff\xff"):
        assert model.decrypt(bad, ct) is None
    assert model.decrypt(sk, ct[:-1]) is None
    for i in rng.sample(range(len(ct)), 20):
        assert model.decrypt(sk, ct[:i] + bytes([ct[i] ^ 1]) + ct[i + 1 :]) is None


@both_forms
def test_a_ciphertext_has_one_encoding(name, rng):
    model, (pk, sk) = models()[name], keys(name)
    e = model.ring.OS2REP(model.encrypt(pk, b"", rng.randbytes))
    e[e.argmin()] += model.q
    assert model.decrypt(sk, e.astype(f">u{model.ring.coefficient_bytes}").tobytes()) is None


def test_padding_must_be_zero(rng):
    model, (pk, sk) = models()[SMALL], keys(SMALL)
    sender = copy.copy(model)
    sender.pad = lambda m, b: model.pad(m, b) + model.ring.binary([model.N - 1])
    assert model.decrypt(sk, sender.encrypt(pk, b"abc", rng.randbytes)) is None


def test_an_unbalanced_message_is_redrawn_and_refused(rng):
    model, (pk, sk) = models()[SMALL], keys(SMALL)
    strict = copy.copy(model)
    strict.dm0 = model.N // 2 - 4  # which about half of all messages miss
    sent = [model.encrypt(pk, b"abc", rng.randbytes) for _ in range(20)]
    assert {strict.decrypt(sk, ct) for ct in sent} == {b"abc", None}
    sent = [strict.encrypt(pk, b"abc", rng.randbytes) for _ in range(20)]
    assert {strict.decrypt(sk, ct) for ct in sent} == {b"abc"}


@every_set
def test_der_keys_have_the_papers_sizes_and_work(name, rng):
    model, (pk, sk) = models()[name], keys(name)
    private, public = der.encode_private_key(name, sk), der.encode_public_key(name, pk)
    assert (len(private), len(public)) == DER_SIZES[name]
    assert der.decode_public_key(public) == (name, pk)
    *found, loaded = der.decode_private_key(private)
    assert found == [name, pk]
    assert model.decrypt(loaded, model.encrypt(pk, b"abc", rng.randbytes)) == b"abc"


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda k: {"param_name": asn1.IA5String("ees251ep9")}, "unknown parameter set"),
        (lambda k: {"enc_f": k.enc_f[1:]}, "F must be 48 bytes long, not 47"),
        (lambda k: {"enc_f": b"\xfb" + k.enc_f[1:]}, "F has an index that is not below N"),
        (lambda k: {"enc_f": k.enc_f[::-1]}, "F are not in descending order"),
        (lambda k: {"enc_g": k.enc_g[:1] + k.enc_g[:-1]}, "g repeats an index"),
    ],
)
def test_der_names_the_fault_within_a_private_key(change, complaint):
    info = asn1.decode_der(der.PrivateKeyInfo, der.encode_private_key(SMALL, keys(SMALL)[1]))
    key = asn1.decode_der(der.NTRUSVESPrivateKey, info.private_key)
    info.private_key = asn1.encode_der(der.NTRUSVESPrivateKey(**vars(key) | change(key)))
    with pytest.raises(MalformedKey, match=complaint):
        der.decode_private_key(asn1.encode_der(info))


def test_der_names_other_faults():
    pk, sk = keys(SMALL)
    private, public = der.encode_private_key(SMALL, sk), der.encode_public_key(SMALL, pk)
    for decode, data, complaint in [
        (der.decode_public_key, private, "not a SubjectPublicKeyInfo"),
        (der.decode_public_key, public + b"\0", "not a SubjectPublicKeyInfo"),
        (der.decode_public_key, public[:-1] + bytes([197]), "not below q = 197"),
        (der.decode_public_key, public.replace(b"\x2b\x06", b"\x2b\x07", 1), "algorithm is 1.3.7"),
        (der.decode_private_key, public, "not a PrivateKeyInfo"),
        (der.decode_private_key, private.replace(b"\2\1\0", b"\2\1\1", 1), "version"),
    ]:
        with pytest.raises(MalformedKey, match=complaint):
            decode(data)
    with pytest.raises(MalformedKey, match="h does not belong to F"):
        der.encode_private_key(SMALL, sk[: -len(pk)] + pk[::-1])


@both_forms
@pytest.mark.parametrize("private", [False, True])
@settings(max_examples=200)
@given(
    start=st.integers(0, 50) | st.integers(0, 750),
    removed=st.integers(0, 2),
    inserted=st.binary(max_size=2),
)
def test_der_accepts_only_what_it_would_write(name, private, start, removed, inserted):
    encode = der.encode_private_key if private else der.encode_public_key
    decode = der.decode_private_key if private else der.decode_public_key
    good = encode(name, keys(name)[private])
    data = good[:start] + inserted + good[start + removed :]
    try:
        found, *_, key = decode(data)
    except MalformedKey:
        assert data != good
    else:
        assert encode(found, key) == data


def test_der_command(tmp_path, capsys):
    private, public = (tmp_path / f"{SMALL}.{kind}.der" for kind in ("private", "public"))
    assert der.main(["generate", SMALL, str(tmp_path)]) == 0
    assert private.stat().st_mode & 0o077 == 0
    _, pk = der.decode_public_key(public.read_bytes())
    assert der.main(["generate", SMALL, str(tmp_path)]) == 2
    assert der.main(["show", "private", str(private)]) == 0
    assert der.main(["show", "private", str(public)]) == 2
    printed = capsys.readouterr()
    assert f"pk = {pk.hex().upper()}\n" in printed.out
    assert "exists already" in printed.err


@pytest.mark.parametrize("method", MULTIPLICATIONS)
@given(factors=st.lists(st.sets(st.integers(0, 36), min_size=1).map(list), min_size=3, max_size=3))
def test_multiplications_agree_with_convolution(method, factors):
    ring, multiply = Ring(37, 2027), MULTIPLICATIONS[method]
    a = np.random.default_rng(1).integers(ring.q, size=ring.N)
    f1, f2, f3 = map(ring.binary, factors)
    assert (multiply(0 * a, a, factors[0], Counter()) % ring.q == ring.multiply(a, f1)).all()
    product = product_form(multiply, a, factors, Counter()) % ring.q
    assert (product == ring.multiply(a, ring.multiply(f1, f2) + f3)).all()


@pytest.mark.parametrize(
    ("degrees", "counts"),
    [
        ([0, 2, 3, 4, 6, 8], {"bailey": 6, "lee": 5 + 3, "pattern": 2 + 3}),
        # The window takes 16 | 10 7 | 1 0, and Algorithm 1 takes 16 10 | 7 1 | 0.
        ([0, 1, 7, 10, 16], {"bailey": 5, "lee": 5 + 3, "pattern": 1 + 3}),
    ],
)
def test_additions_are_counted(degrees, counts):
    for method, multiply in MULTIPLICATIONS.items():
        counter = Counter()
        multiply(np.zeros(17, int), np.arange(17), degrees, counter)
        assert counter.additions == 17 * counts[method]


def test_table_of_additions():
    rows = additions.table(trials=2).splitlines()
    assert {row.split()[1] for row in rows[2:14]} == set(DER_SIZES)
    assert any(re.fullmatch(r"\| ees787ep1 \| 140.0 \|.*\| -37 % \|", row) for row in rows)
