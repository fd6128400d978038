"""The C code of CTRU, CNTR and NTTRU, where the generic checks do not reach."""

import random
import re
import subprocess

import numpy as np
import pytest
from conftest import ROOT, available
from shipped import APPENDIX_C

from kembench.catalog import Catalog
from kembench.catalog.backends import load_backends
from kembench.host import machine
from kembench.host.features import compiler_flags
from kembench.runner import Coins, Model, Runner

CATALOG = Catalog.load()
SCHEMES = {name: scheme for name, scheme in CATALOG.schemes.items() if scheme.family == "ctru"}
ONE_FOR_EACH_Q2 = ["ctru512-q512-eta2", "ctru768", "ctru1024", "ctru768-q3457-eta3"]
ONE_FOR_EACH_RESIDUE_LENGTH = ["ctru768", "nttru768", "ctru512", "ctru768-unified", "ctru1024"]
ONE_FOR_EACH_FORMAT = ["ctru768", "cntr512", "ctru1024-q3457-eta3", "cntr768-sha2", "nttru768"]
E8_SCHEMES = [name for name in SCHEMES if name not in ("nttru768", *APPENDIX_C)]

# The codeword of each nibble, with coordinate j in bit j.
CODEWORDS = np.unpackbits(
    np.frombuffer(bytes.fromhex("00550F5A3C693366F0A5FFAACC99C396"), np.uint8), bitorder="little"
).reshape(16, 8)


@pytest.fixture
def rng():
    return random.Random(3457)


@pytest.fixture
def runners(workspace, build):
    """Every implementation of a scheme, loaded with its kernels."""

    def load(name):
        binaries, programs = build([CATALOG.plugins[key] for key in available(name)], "runner")
        return [Runner(workspace, programs["runner"], b, b.kernel_library) for b in binaries]

    return load


def kernel(runner, name, *operands):
    found = next(k for k in runner.kernels() if k.name == name)
    return runner.run_kernel(found, operands)


def scheme_of(file):
    """The scheme that a vector file is named after."""
    if match := re.fullmatch(r"(\w+)-(mixed|unified)-(sha2|sha3)(-retry)?", file.stem):
        suffixes = [word for word in (match[2], match[3]) if word in ("unified", "sha2")]
        return "-".join([match[1], *suffixes])
    if file.stem in SCHEMES:
        return file.stem
    name = file.stem.partition("-")[0]
    assert file.stem == "{}-q{q2}-eta{eta}".format(name, **SCHEMES[name].parameters)
    return name


@pytest.mark.parametrize("name", E8_SCHEMES)
def test_outside_vectors(name, vectors, passes):
    owners = {file: scheme_of(file) for file in sorted(vectors.glob("ctru-cntr/*/*.r[se][pj]"))}
    assert set(owners.values()) == set(E8_SCHEMES)  # so no file and no scheme is left out
    files = [file for file, owner in owners.items() if owner == name]
    options = [part for file in files for part in ("--vectors", file)]
    result = passes("kat", *available(name), *options)
    records = sum(file.read_text().count("count = ") for file in files)
    passed = {e["id"]: sum(v["data"]["passed"] for v in e["verdicts"]["kat"]) for e in result.json}
    assert passed == dict.fromkeys(available(name), records)


PRINT_TABLES = """
#include <stdio.h>
#include "residues.h"
#include "twiddles.h"
int main(void) {
    fwrite(&FORWARD_TWIDDLES, sizeof FORWARD_TWIDDLES, 1, stdout);
    fwrite(&INVERSE_TWIDDLES, sizeof INVERSE_TWIDDLES, 1, stdout);
    fwrite(OMEGAS, sizeof OMEGAS, 1, stdout);
}
"""


def table_exponents(residues, lanes):
    """The powers of zeta in each row of the three tables, by the recurrence of docs/ctru.md."""
    order = 3 * residues
    blocks, forward, squares = [order // 6, 5 * order // 6], [], []
    for level in range(2, 9):
        radix = residues // 128 if level == 8 else 2
        if radix == 1:
            break
        twiddles = [e // radix for e in blocks]
        if level == 4 and lanes == 32:
            pairs = [(0, 2), (4, 6), (1, 3), (5, 7)]
            forward += [[twiddles[a]] * 16 + [twiddles[b]] * 16 for a, b in pairs]
        elif level == 5 and lanes == 32:
            forward += np.reshape(twiddles, (4, 4)).T.repeat(8, axis=1).tolist()
        elif level <= 4:
            forward += [[e] * lanes for e in twiddles]
        else:
            forward += np.reshape(twiddles, (lanes, -1)).T.tolist()
        if radix == 3:
            squares = [[2 * e for e in row] for row in forward[-128 // lanes :]]
        blocks = [e + i * order // radix for e in twiddles for i in range(radix)]
    inverse = [[-e for e in row] for row in forward + squares]
    return forward + squares + inverse + np.reshape(blocks, (lanes, -1)).T.tolist()


# The rings of the schemes, and those of the two second primes.
@pytest.mark.parametrize(
    ("q", "zeta", "residues"), [(3457, 5, 384), (3457, 55, 128), (7681, 20, 256), (10753, 6, 256)]
)
@pytest.mark.parametrize("lanes", [16, 32])
def test_the_tables_hold_their_powers_of_zeta(q, zeta, residues, lanes, tmp_path):
    macros = {"PARAM_N": 768, "PARAM_Q": 3457, "RING_INPUT": 4096}
    macros |= {"RING_Q": q, "RING_ZETA": zeta, "RING_RESIDUES": residues}
    flags = [f"-D{name}={value}" for name, value in macros.items()]
    if lanes == 32:  # the program runs no vector instruction, so any x86 CPU will do
        backend = load_backends(ROOT)["avx512"]
        if machine.architecture() != backend.architecture:
            pytest.skip("needs a compiler for AVX-512")
        flags += [*compiler_flags(backend.features), *backend.cflags]
    flags += [f"-I{ROOT}/schemes", f"-I{ROOT}/schemes/ctru", "-o", tmp_path / "print"]
    subprocess.run(["gcc", *flags, "-xc", "-"], input=PRINT_TABLES, text=True, check=True)
    printed = subprocess.run([tmp_path / "print"], capture_output=True, check=True).stdout
    factors, companions = (
        np.frombuffer(printed, "<i2").astype(int).reshape(-1, 2, lanes).swapaxes(0, 1)
    )

    exponents = table_exponents(residues, lanes)
    expected = [[pow(zeta, e, q) * 2**16 % q for e in row] for row in exponents]
    assert (factors % q).tolist() == expected
    assert (2 * abs(factors) < q).all()
    assert ((companions * q - factors) % 2**16 == 0).all()


def octets(rng, q2, count):
    """Coarse grids are rich in ties, and their neighbours in near ties."""
    for steps, jitter in ((2, 0), (4, 0), (8, 0), (4, 1), (q2, 0)):
        for _ in range(12):
            grid = (rng.randrange(steps) * q2 // steps for _ in range(count))
            yield [(x + rng.randint(-jitter, jitter)) % q2 for x in grid]


@pytest.mark.parametrize("name", ONE_FOR_EACH_Q2)
def test_decoder_agrees_with_brute_force(name, runners, rng):
    n, q2 = (SCHEMES[name].parameters[key] for key in ("n", "q2"))
    model, loaded, ties = Model(SCHEMES[name]), runners(name), 0
    for v in octets(rng, q2, n):
        difference = (2 * np.reshape(v, (-1, 1, 8)) - q2 * CODEWORDS.astype(int)) % (2 * q2)
        distances = (np.minimum(difference, 2 * q2 - difference) ** 2).sum(axis=2)
        nearest = distances == distances.min(axis=1, keepdims=True)
        ties += (nearest.sum(axis=1) > 1).sum()
        expected = model.kernel("e8_decode", [v])  # it settles which of the nearest is taken
        for runner in loaded:
            m = kernel(runner, "e8_decode", v)
            chosen = [byte >> shift & 15 for byte in m for shift in (0, 4)]
            assert nearest[range(n // 8), chosen].all(), runner.name
            assert m == expected, runner.name
    assert ties > 500


# The sets whose products come nearest to the limit of each second prime, or pass the first's.
@pytest.mark.parametrize("name", ["cntr768-q1024-eta4", "ctru1024", "ctru768-q2048-eta3"])
def test_largest_products_modulo_q2(name, runners):
    """Centred, c is largest in the middle of its range, which `kat` does not try."""
    n, q2 = (SCHEMES[name].parameters[key] for key in ("n", "q2"))
    model = Model(SCHEMES[name])
    for runner in runners(name):
        f_range = next(k for k in runner.kernels() if k.name == "mul_q2").inputs[1]
        for c in (q2 // 2 - 1, q2 // 2):
            for f in (f_range.min, f_range.max):
                operands = [[c] * n, [f] * n]
                expected = model.kernel("mul_q2", operands)
                assert kernel(runner, "mul_q2", *operands) == expected, runner.name


@pytest.mark.parametrize("name", ONE_FOR_EACH_RESIDUE_LENGTH)
def test_one_singular_residue_is_noticed_anywhere(name, runners):
    n, q, residues = (SCHEMES[name].parameters[key] for key in ("n", "q", "residues"))
    k = n // residues
    one = ([1] + [0] * (k - 1)) * residues
    for runner in runners(name):
        assert kernel(runner, "base_inverse", one) == one
        for i in range(0, residues, 5):
            singular = one.copy()
            singular[k * i] = q * (i % 9 - 4)  # zero, in its many forms
            assert kernel(runner, "base_inverse", singular) == [0] * n, (runner.name, i)


def fields(data, width):
    number = int.from_bytes(data, "little")
    return [number >> at & 2**width - 1 for at in range(0, 8 * len(data), width)]


def unreduced(data, scheme, keep=0):
    """Adds q to each field that has room for it, but not within the first `keep` bytes."""
    q = scheme.parameters["q"]
    width = q.bit_length()
    # NTTRU's bit strings run down 16 columns of 16-bit words.
    columns = 16 if scheme.parameters["pke"] == "nttru" else 1
    words = np.frombuffer(data, "<u2").reshape(-1, columns).T.tobytes()
    values = [x + q if x + q < 2**width else x for x in fields(words, width)]
    words = sum(x << width * i for i, x in enumerate(values)).to_bytes(len(data), "little")
    changed = data[:keep] + np.frombuffer(words, "<u2").reshape(columns, -1).T.tobytes()[keep:]
    assert changed != data
    return changed


def outcome(callee, operation, **inputs):
    reply = callee.call(operation, inputs, Coins(bytes(range(64))))
    return dict(reply.outputs) if reply.status == 0 else None


@pytest.mark.parametrize("name", ONE_FOR_EACH_FORMAT)
def test_unreduced_fields_stand_for_their_residues(name, runners):
    scheme, model = SCHEMES[name], Model(SCHEMES[name])
    keys = outcome(model, "keypair")
    pk, sk = keys["pk"], keys["sk"]
    honest = outcome(model, "enc", pk=pk)
    accepted = {"ss": honest["ss"]}
    # The first 33 bytes of the public key may be hashed as they are.
    hashed = 33 if scheme.parameters["transform"] == "prefix" else 0
    loose_pk = unreduced(pk, scheme, keep=hashed)
    loose_sk = sk.replace(pk, loose_pk)
    if name == "nttru768":
        loose_sk = unreduced(sk[: len(pk)], scheme) + loose_pk
    for callee in (model, *runners(name)):
        assert outcome(callee, "enc", pk=loose_pk) == honest, callee.name
        assert outcome(callee, "dec", sk=loose_sk, ct=honest["ct"]) == accepted, callee.name
        if scheme.parameters["q2"] == scheme.parameters["q"]:
            loose_ct = unreduced(honest["ct"], scheme)
            rejected = outcome(model, "dec", sk=sk, ct=loose_ct)
            assert outcome(callee, "dec", sk=sk, ct=loose_ct) == rejected != accepted, callee.name


@pytest.mark.parametrize("name", ONE_FOR_EACH_FORMAT)
def test_arbitrary_bytes_behave_alike(name, runners, rng):
    scheme, model, loaded = SCHEMES[name], Model(SCHEMES[name]), runners(name)
    f_bytes = scheme.entry.public_in_sk[0].offset

    def samples(size):
        return [bytes(size), b"\xff" * size, rng.randbytes(size)]

    for pk in samples(scheme.sizes.pk):
        expected = outcome(model, "enc", pk=pk)
        assert expected
        assert all(outcome(runner, "enc", pk=pk) == expected for runner in loaded)
    for sk in samples(scheme.sizes.sk):
        for ct in samples(scheme.sizes.ct):
            # A rejection hides the message, so that is compared too.
            expected = outcome(model, "dec", sk=sk, ct=ct)
            message = model.kernel("pke_dec", [sk[:f_bytes], ct])
            for runner in loaded:
                assert outcome(runner, "dec", sk=sk, ct=ct) == expected, runner.name
                assert kernel(runner, "pke_dec", sk[:f_bytes], ct) == message, runner.name


def variant(folder, *lines):
    (folder / "scheme.toml").write_text("\n".join(["[schemes.mine]", *lines]))
    return folder


def test_a_variant_with_other_noise_and_hashes(passes, tmp_path):
    """The widest noise, and SHA-2 in an implementation that no shipped SHA-2 scheme has."""
    folder = variant(
        tmp_path,
        'like = "cntr512"',
        'rejection = "explicit"',
        'parameters = { eta = 7, q2 = 2048, transform = "sha2" }',
        "sizes = { sk = 1088, ct = 704 }",
    )
    plugin = "mine/unified-avx2" if available("cntr512/unified-avx2") else "mine/unified"
    verdicts = passes("kat", "--from", folder, plugin).verdicts()
    assert verdicts["against the model"]["status"] == verdicts["kernels"]["status"] == "pass"


@pytest.mark.parametrize(
    ("parameter", "message"),
    [
        ("zeta = 25", "zeta must have order"),
        ("eta = 4", "sizes.sk must hold"),
        ("q2 = 1000", "q2 must be q, or a power of two"),
    ],
)
def test_unusable_parameters_do_not_compile(parameter, message, kembench, tmp_path):
    folder = variant(tmp_path, 'like = "cntr768"', f"parameters = {{ {parameter} }}")
    result = kembench("build", "--from", folder, "mine/ref")
    assert result.status != 0
    assert message in result.stdout + result.stderr
