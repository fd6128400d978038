"""The C code of OSKR, OKAI, Aigis and the NTT study, where the generic checks do not reach."""

import csv
from contextlib import ExitStack

import numpy as np
import pytest
from conftest import available

from kembench.catalog import Catalog
from kembench.runner import Model, Runner
from schemes.mlwe.parts import DECODERS
from schemes.mlwe.ring import byte_decode, byte_encode

CATALOG = Catalog.load()
ONE_FOR_EACH_Q_AND_DV = ["oskr768", "oskr1024", "okai1024", "okai768", "aigis1024"]
CUTS = [(alpha, beta) for alpha in range(3) for beta in range(3)]
TABLE_7 = [(3329, d) for d in (4, 5, 10, 11)] + [(7681, d) for d in (3, 4, 9, 10)]


@pytest.fixture
def runners(workspace, build):
    """The selected plug-ins, loaded with their kernels."""
    with ExitStack() as stack:

        def load(*selectors):
            plugins = [CATALOG.plugins[name] for name in available(*selectors)]
            binaries, programs = build(plugins, "runner")
            loaded = (Runner(workspace, programs["runner"], b, b.kernel_library) for b in binaries)
            return [stack.enter_context(runner) for runner in loaded]

        yield load


def kernels(runner):
    return {kernel.name: kernel for kernel in runner.kernels()}


def passed_records(passes, scheme, *files):
    result = passes("kat", scheme, *(word for file in files for word in ("--vectors", file)))
    return {e["id"]: sum(v["data"]["passed"] for v in e["verdicts"]["kat"]) for e in result.json}


@pytest.mark.parametrize("scheme", ["oskr512", "oskr768"])
def test_round_3_kyber_vectors(scheme, passes, vectors):
    file = vectors / "kyber-round3" / f"PQCkemKAT_{CATALOG.schemes[scheme].sizes.sk}.rsp"
    assert passed_records(passes, scheme, file) == dict.fromkeys(available(scheme), 100)


def test_aigis_vectors_with_either_decoder(passes, vectors):
    files = (vectors / "aigis-enc" / f"Aigis2.{suffix}" for suffix in ("rsp", "rej"))
    counts = passed_records(passes, "aigis768", *files)
    assert counts == dict.fromkeys(available("aigis768"), 20)
    assert {"aigis768/ref", "aigis768/akcn"} <= counts.keys()


def every_input(runner):
    """v and sigma1 as rows of n: every pair in the kernel's range, and a few twice."""
    p, span = runner.scheme.parameters, kernels(runner)["one_rounding"].inputs[1]
    v, sigma1 = np.meshgrid(range(2 ** p["dv"]), range(span.min, span.max + 1))
    return [np.resize(a, (-(-a.size // p["n"]), p["n"])) for a in (v, sigma1)]


def decode(runner, decoder, v, sigma1):
    p, kernel = runner.scheme.parameters, kernels(runner)[decoder]
    operands = ([byte_encode(p["dv"], x), s.tolist()] for x, s in zip(v, sigma1, strict=True))
    messages = b"".join(bytes(runner.run_kernel(kernel, pair)) for pair in operands)
    return byte_decode(p["dm"], messages).reshape(v.shape)


@pytest.mark.parametrize("scheme", ONE_FOR_EACH_Q_AND_DV)
def test_decoders_follow_their_equations_on_every_input(scheme, runners):
    for runner in runners(scheme):
        p, (v, sigma1) = runner.scheme.parameters, every_input(runner)
        for name, equation in DECODERS.items():
            expected = equation(p["q"], 2 ** p["dv"], 2 ** p["dm"], v, sigma1 % p["q"])
            assert (decode(runner, name, v, sigma1) == expected).all(), (runner.name, name)


def test_two_bit_decoders_beside_every_boundary(runners):
    """This set has two million inputs, but a decoder changes its digit at only a few."""
    for runner in runners("oskr1024-2bit"):
        p, (v, sigma1) = runner.scheme.parameters, every_input(runner)
        for name, equation in DECODERS.items():
            below, digits, above = (
                equation(p["q"], 2 ** p["dv"], 4, v, (sigma1 + step) % p["q"])
                for step in (-2, 0, 2)
            )
            near = below != above
            rows = (near.sum() // p["n"] + 1, p["n"])
            assert near.sum() >= 4 * 2 ** p["dv"]
            *operands, expected = (np.resize(a[near], rows) for a in (v, sigma1, digits))
            assert (decode(runner, name, *operands) == expected).all(), (runner.name, name)


@pytest.mark.parametrize("scheme", ONE_FOR_EACH_Q_AND_DV)
def test_decoders_differ_on_the_listed_inputs(scheme, runners, vectors):
    """The equations differ nowhere else; test_oskr_model.py shows that."""
    p = CATALOG.schemes[scheme].parameters
    _, *rows = csv.reader((vectors / "eq8-differences.csv").read_text().splitlines())
    listed = np.array([row[2:] for row in rows if row[:2] == [str(p["q"]), str(p["dv"])]], int)
    assert len(listed) == 2 ** p["dv"] // 2
    v, sigma1, old, new = (np.resize(column, (1, p["n"])) for column in listed.T)
    for runner in runners(scheme):
        assert (decode(runner, "two_roundings", v, sigma1) == old).all(), runner.name
        assert (decode(runner, "one_rounding", v, sigma1) == new).all(), runner.name


@pytest.mark.parametrize(("scheme", "byte"), [("kyber768", 0), ("oskr768", 255)])
def test_decryption_uses_the_chosen_decoder(scheme, byte, runners):
    """No known answer tells them apart. A zero key makes sigma1 = 0, and v = g / 4 is a tie."""
    operands = [bytes(1152), bytes(960) + b"\x44" * 128]
    for runner in runners(scheme):
        assert runner.run_kernel(kernels(runner)["pke_dec"], operands) == [byte] * 32, runner.name


def test_akcn_is_aigis_with_the_other_decoder():
    for akcn, usual in (("akcn", "ref"), ("akcn-avx2", "avx2")):
        ours, theirs = (set(CATALOG.plugins[f"aigis768/{name}"].sources) for name in (akcn, usual))
        assert [file.name for file in ours - theirs] == ["one_rounding.c"]
        assert [file.name for file in theirs - ours] == ["two_roundings.c"]


def test_the_model_vouches_for_every_kernel_of_the_study(runners):
    """`kat` compares them, but would settle for another implementation's or for none."""
    shared = {f"{step}_q{q}_d{d}" for step in ("compress", "decompress") for q, d in TABLE_7}
    shared |= {"base_mul_schoolbook", "base_mul_karatsuba"}
    steps = ("ntt", "inverse_ntt", "base_mul", "poly_mul")
    transforms = {f"{step}_a{alpha}_b{beta}" for step in steps for alpha, beta in CUTS}
    model, rng = Model(CATALOG.schemes["aigis768"]), np.random.default_rng(7681)
    for runner in runners("aigis768/study*"):
        offered = kernels(runner)
        assert offered.keys() == (shared if "avx2" in runner.name else shared | transforms)
        for name, kernel in offered.items():
            operands = [rng.integers(r.min, r.max + 1, r.length).tolist() for r in kernel.inputs]
            got = runner.run_kernel(kernel, operands)
            got = [x % kernel.modulus for x in got] if kernel.modulus else got
            assert got == model.kernel(name, operands), (runner.name, name)


def test_compression_of_every_value_at_each_width(runners):
    model = Model(CATALOG.schemes["aigis768"])
    for runner in runners("aigis768/study*"):
        offered = kernels(runner)
        for q, d in TABLE_7:
            compress, decompress = (offered[f"{s}_q{q}_d{d}"] for s in ("compress", "decompress"))
            values = np.arange(compress.inputs[0].min, compress.inputs[0].max + 1)
            cases = [
                (compress, f) for f in np.resize(values, (len(values) // 256 + 1, 256)).tolist()
            ]
            fields = np.resize(np.arange(2**d), (2**d // 256 + 1, 256))
            cases += [(decompress, byte_encode(d, row)) for row in fields]
            for kernel, operand in cases:
                got = runner.run_kernel(kernel, [operand])
                assert got == model.kernel(kernel.name, [operand]), (runner.name, kernel.name)


def test_oskr_races_kyber_unoptimised_and_optimised(passes):
    """The paper measured at -O0, where no intrinsic's operand is folded into a constant."""
    backend = "avx2" if available("oskr1024/avx2") else "ref"
    plugins = [f"kyber512/{backend}", f"oskr512/{backend}"]
    flags = ["--cflags=-O0", "--cflags=-O3"]
    result = passes("bench", *plugins, *flags, "--processes", 8, "--no-kernels")
    raced = [(entry["id"], entry["compiler"]["flags"][-1]) for entry in result.json]
    assert raced == [(plugin, level) for plugin in plugins for level in ("-O0", "-O3")]
    assert all(entry["ratio"] > 0 for entry in result.json)
