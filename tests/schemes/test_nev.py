"""The NEV code on inputs that random tests never reach. The model is the oracle."""

import dataclasses
import random
from contextlib import ExitStack

import pytest
from conftest import ROOT, available

from kembench.catalog import Catalog
from kembench.runner import Coins, Runner, flip
from kembench.stages.kat.answers import answers_for
from schemes.nev.codec import from_fields, to_fields
from schemes.nev.model import Model
from schemes.nev.symmetric import PRGS

Q = 769
CATALOG = Catalog.load()
PAPER_SETS = ["nev512", "nev1024", "nevprime512", "nevprime1024"]
DEGREES = ["nev512", "nevprime1024"]
CODECS = [*DEGREES, "nevprime512-uncompressed", "nev1024-uncompressed"]
INT16 = range(-(2**15), 2**15)


class Implementations:
    """Calls every implementation of a scheme, and returns the answer that they share."""

    def __init__(self, runners):
        self.runners, self.scheme = runners, runners[0].scheme
        self.model, self.n = Model(self.scheme.parameters), self.scheme.parameters["n"]
        self.tables = [{kernel.name: kernel for kernel in r.kernels()} for r in runners]
        self.kernels = self.tables[0]

    def call(self, operation, coins=b"", **inputs):
        first, *others = (runner.call(operation, inputs, Coins(coins)) for runner in self.runners)
        assert first.status == 0
        assert all(other == first for other in others)
        return tuple(first.outputs.values())

    def check(self, name, *operands):
        """Compares a kernel with the model's, and with its stated range."""
        kernel, expected = self.kernels[name], self.model.kernel(name, operands)
        for runner, table in zip(self.runners, self.tables, strict=True):
            got = runner.run_kernel(table[name], operands)
            assert kernel.output.min <= min(got) <= max(got) <= kernel.output.max, runner.name
            assert ([x % Q for x in got] if kernel.modulus else got) == expected, runner.name
        return expected


@pytest.fixture
def load(workspace, build):
    with ExitStack() as stack:

        def run(scheme, change=lambda plugin: plugin):
            plugins = [change(CATALOG.plugins[name]) for name in available(scheme)]
            binaries, programs = build(plugins, "runner")
            runners = (Runner(workspace, programs["runner"], b, b.kernel_library) for b in binaries)
            return Implementations([stack.enter_context(runner) for runner in runners])

        yield run


@pytest.fixture
def rng():
    return random.Random(Q)


def chunks(values, size):
    """The last is filled up with zeros."""
    padded = [*values, *[0] * (-len(values) % size)]
    return [padded[start : start + size] for start in range(0, len(padded), size)]


def test_outside_vectors_run_on_the_scheme_that_they_name(passes, vectors):
    files = [vectors / "nev-profile" / f"{name}.rsp" for name in PAPER_SETS]
    result = passes("kat", *(word for file in files for word in ("--vectors", file)))
    counts = {e["id"]: [v["data"]["passed"] for v in e["verdicts"]["kat"]] for e in result.json}
    assert counts == {name: [10] for name in available(*PAPER_SETS)}


def test_no_answer_claims_to_be_the_authors():
    schemes = [scheme for scheme in CATALOG.schemes.values() if scheme.family == "nev"]
    assert {answers.origin for scheme in schemes for answers in answers_for(scheme)} == {"model"}


@pytest.mark.parametrize("name", PAPER_SETS)
def test_sizes_are_the_papers(name):
    sizes, wide = (CATALOG.schemes[name + suffix].sizes for suffix in ("", "-uncompressed"))
    pk, sk, uncompressed = (615, 1294, 640) if name.endswith("512") else (1229, 2522, 1280)
    assert (sizes.pk, sizes.ct, sizes.sk) == (pk, pk, sk)
    assert wide.pk == wide.ct == uncompressed


@pytest.mark.parametrize("title", ["NEV'-512", "NEV\N{PRIME}-512"])
def test_a_prime_in_a_title_tells_the_schemes_apart(passes, tmp_path, title):
    passes("kat", "nevprime512/ref", "--write-rsp", tmp_path)
    (file,) = tmp_path.glob("nevprime512/ref/*.rsp")
    file.write_text(file.read_text().replace("NEV'-512", title), encoding="utf-8")
    result = passes("kat", "--vectors", file)
    assert [entry["id"] for entry in result.json] == available("nevprime512")


def test_the_only_declassified_value_is_whether_f_has_an_inverse(passes):
    """The linker discards BLAKE2b and SHA-2 here, and their line tables must not mislead."""
    verdict = passes("ct", "--no-dudect", "nevprime512-uncompressed/ref").verdicts()["taint"]
    (value,) = verdict["data"]["declassified"]
    assert (value["path"], value["bytes"], value["file"]) == ("keypair", 1, "schemes/nev/pke.c")
    line = (ROOT / value["file"]).read_text().splitlines()[value["line"] - 1]
    assert "crypto_declassify(&invertible" in line
    assert any("(schemes/nev/kem.c:" in detail for detail in verdict["details"])


@pytest.mark.parametrize("scheme", DEGREES)
def test_one_zero_residue_in_any_slot_is_noticed(load, scheme, rng):
    code = load(scheme)
    f_hat = rng.choices(INT16, k=code.n)
    assert code.check("invert", f_hat)[-1] == 1
    for slot in range(128):
        singular = list(f_hat)
        singular[slot::128] = rng.choices(range(-42 * Q, 43 * Q, Q), k=code.n // 128)
        assert code.check("invert", singular)[-1] == 0


# An honest f is singular once in 2^31 keys at best. With this PRG it lies in one sub-polynomial,
# and is singular about once in 769 / 128.
SPARSE_PRG = """
#include <string.h>

#define prg_expand honest_expand
#include "prg/shake.c"
#undef prg_expand

void prg_expand(keccak_batch *batch, keccak_jobs after, const uint8_t seed[SEED_BYTES],
                uint8_t nonce, const prg_stream streams[2]) {
    honest_expand(batch, after, seed, nonce, streams);
    for (int i = 0; i < 2; i++) {
        memset(streams[i].out + 32, 0, streams[i].length - 32);
    }
}
"""


@pytest.mark.parametrize("scheme", DEGREES)
def test_key_generation_retries_after_a_singular_f(load, scheme, rng, tmp_path, monkeypatch):
    prg = tmp_path / "sparse.c"
    prg.write_text(SPARSE_PRG)

    def with_sparse_prg(plugin):
        sources = tuple(prg if file.name == "shake.c" else file for file in plugin.sources)
        name = f"{plugin.implementation}-sparse"
        return dataclasses.replace(plugin, implementation=name, sources=sources)

    shake, nonces, retries = PRGS["shake"], [], set()

    def sparse(seed, nonce, length):
        nonces.append(nonce)
        return shake(seed, nonce, 32).ljust(length, b"\0")

    monkeypatch.setitem(PRGS, "shake", sparse)
    code = load(scheme, with_sparse_prg)
    for _ in range(150):
        coins = rng.randbytes(32)
        keys = code.model.keypair(lambda _, coins=coins: coins)
        assert code.call("keypair", 2 * coins) == keys
        retries.add(nonces[-1] - 1)  # g takes the nonce after f's
    assert retries >= {0, 1, 2}


@pytest.mark.parametrize("scheme", CODECS)
def test_encoding_reduces_every_16_bit_value(load, scheme):
    code = load(scheme)
    for a in chunks(INT16, code.n):
        code.check("encode", a)


@pytest.mark.parametrize("scheme", DEGREES)
def test_base_97_carries(load, scheme):
    """Each digit is at an end of its range or next to one; so is each byte of the number."""
    code = load(scheme)
    groups, tail = divmod(code.n, 5)
    digits = [[(0, 1, 95, 96)[i >> 2 * j & 3] for j in range(5)] for i in range(4**5)]
    for a in chunks([8 * digit for group in digits for digit in group], 5 * groups):
        code.check("encode", a + [0] * tail)

    numbers = [sum(digit * 97**j for j, digit in enumerate(group)) for group in digits]
    numbers += [
        sum((0, 1, 254, 255)[i >> 2 * j & 3] << 8 * j for j in range(4)) for i in range(256)
    ]
    numbers += [2**32 + number for number in numbers[-256:]] + [97**5, 97**5 + 1]
    for some in chunks(numbers, groups):
        words = b"".join((h >> 32 | h % 2**32 << 16).to_bytes(6, "little") for h in some)
        code.check("decode", words.ljust(code.scheme.sizes.pk, b"\0"))


def second_encodings(code, canonical):
    """Other strings for the same ring element, by what is irregular about them."""
    groups = code.n // 5 if code.scheme.parameters["packing"] == "compressed" else 0
    words, tail = to_fields(48, canonical[: 6 * groups]), to_fields(10, canonical[6 * groups :])
    a, found = code.model.kernel("decode", [canonical]), {}
    for i, c in enumerate(a):
        new_words, new_tail = words.copy(), tail.copy()
        if i >= 5 * groups and c + Q < 1024:
            kind = "a field above q"
            new_tail[i - 5 * groups] += Q
        elif i < 5 * groups:
            group = [x + Q if j == i % 5 else x for j, x in enumerate(a[i - i % 5 :][:5])]
            h = sum((x >> 3) * 97**j for j, x in enumerate(group))
            if h >= 2**33 or c + Q >= 8 * (98 if i % 5 == 4 else 97):
                continue
            kind = "a digit and its low bits above q" if h < 97**5 else "a number above 97^5"
            low = sum(x % 8 << 3 * j + 1 for j, x in enumerate(group))
            new_words[i // 5] = h >> 32 | low | h % 2**32 << 16
        else:
            continue
        found[kind] = from_fields(48, new_words) + from_fields(10, new_tail)
    if 10 * len(tail) % 8:
        found["padding"] = flip(canonical, 8 * len(canonical) - 1)
    return found


@pytest.mark.parametrize(("scheme", "kinds"), list(zip(CODECS, [4, 3, 1, 1], strict=True)))
def test_a_second_encoding_decrypts_but_is_rejected(load, scheme, kinds, rng):
    code, seen = load(scheme), set()
    pk, sk = code.call("keypair", rng.randbytes(64))
    for _ in range(1000):
        message = rng.randbytes(32)
        ct, ss = code.call("enc", message, pk=pk)
        for kind, other in second_encodings(code, ct).items():
            if kind not in seen:
                assert other != ct
                assert code.check("decode", other) == code.check("decode", ct), kind
                assert bytes(code.check("pke_dec", sk[: len(pk)], other)) == message, kind
                (rejected,) = code.call("dec", sk=sk, ct=other)
                assert rejected == code.model.rejection_secret(sk, other) != ss, kind
                seen.add(kind)
        if len(seen) == kinds:
            break
    assert len(seen) == kinds


@pytest.mark.parametrize("scheme", CODECS)
def test_any_bytes_are_a_key(load, scheme, rng):
    code = load(scheme)
    sizes, coins = code.scheme.sizes, rng.randbytes(32)
    for fill in (bytes, lambda count: b"\xff" * count, rng.randbytes):
        pk, sk, ct = fill(sizes.pk), fill(sizes.sk), fill(sizes.ct)
        assert code.call("enc", coins, pk=pk) == code.model.enc(pk, lambda _: coins)
        assert code.call("dec", sk=sk, ct=ct) == (code.model.dec(sk, ct),)


@pytest.mark.parametrize("scheme", DEGREES)
def test_poly2pt_on_both_sides_of_its_threshold(load, scheme, rng):
    """One carrier takes every residue, and the others bring the sum to 192 k or to one less."""
    code = load(scheme)
    k = code.n // 256
    for firsts in chunks(range(Q), 256):
        for bit in (0, 1):
            w, expected = [0] * code.n, 0
            for b, first in enumerate(firsts):
                rest = 192 * k - bit - min((first - 385) % Q, (385 - first) % Q)
                expected |= (bit and rest >= 0) << b  # at k = 2, one carrier can be too far alone
                shares = [(rest + i) // (k - 1) for i in range(k - 1)]
                carriers = [first, *(385 + rng.choice((1, -1)) * share for share in shares)]
                start = b // (128 // k) * 128 + b % (128 // k)
                spread = [c + Q * rng.randrange(-42, 41) for c in carriers]
                w[start : start + 128 : 128 // k] = spread
            assert int.from_bytes(code.check("poly2pt", w), "little") == expected


def test_ternary_sampler_at_every_change_of_digit(load):
    code = load("nev512")
    words = [
        (step * 2**32 // 6**4 + offset) % 2**32 for step in range(6**4) for offset in (-1, 0, 1)
    ]
    for some in chunks(words, code.n // 4):
        code.check("sample_ternary", b"".join(word.to_bytes(4, "little") for word in some))


@pytest.mark.parametrize("scheme", DEGREES)
def test_transforms_where_every_term_of_one_output_has_the_same_sign(load, scheme):
    code = load(scheme)
    for slot in range(0, 128, 9):
        root = pow(7, 2 * int(f"{slot:07b}"[::-1], 2) + 1, Q)
        signs = [1 if pow(root, t, Q) < Q / 2 else -1 for t in range(128)]
        code.check("ntt", [Q * sign for sign in signs] * (code.n // 128))
    # The inverse only adds on the way to output 0, so equal inputs are its worst case.
    for values in chunks(range(2**15 - Q, 2**15), code.n // 128):
        code.check("inverse_ntt", [value for value in values for _ in range(128)])


def variant_manifest(folder, body):
    (folder / "scheme.toml").write_text(f"[schemes.mine]\n{body}")
    return folder / "scheme.toml"


@pytest.mark.parametrize(
    ("like", "parameters"),
    [
        ("nev1024-uncompressed", 'hash = "sha2"'),
        ("nev512", 'prg = "blake2"'),
    ],
)
def test_another_combination_is_a_few_lines(passes, tmp_path, like, parameters):
    manifest = variant_manifest(tmp_path, f'like = "{like}"\nparameters = {{ {parameters} }}')
    result = passes("kat", "--from", manifest)
    assert result.json
    for entry in result.json:
        assert result.verdicts(entry["id"])["against the model"]["status"] == "pass"


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ('packing = "uncompressed"', "sizes.pk must be n ceil(log2 q) / 8"),
        ("multi_target = false", "32 less without"),
    ],
)
def test_a_switch_without_its_sizes_is_explained(kembench, tmp_path, parameters, message):
    manifest = variant_manifest(tmp_path, f'like = "nev512"\nparameters = {{ {parameters} }}')
    result = kembench("build", "--from", manifest, "mine/ref")
    assert result.status != 0
    assert message in " ".join((result.stdout + result.stderr).split())
