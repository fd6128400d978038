"""The NTRU code against outside vectors, and on inputs that random tests never reach."""

import io
import json
import random
from contextlib import ExitStack

import pytest
from conftest import available

from kembench.catalog import Catalog
from kembench.runner import Coins, Runner, flip
from kembench.stages.kat.answers import answers_for
from schemes.ntru.model import Model

CATALOG = Catalog.load()
ROUND_3 = [
    "ntruhrss701",
    "ntruhrss1373",
    "ntruhps2048509",
    "ntruhps2048677",
    "ntruhps4096821",
    "ntruhps40961229",
]
each_kind = pytest.mark.parametrize("scheme", ["ntrukem701", "ntruhrss701", "ntruhps2048509"])


@pytest.fixture
def load(workspace, build):
    """The scheme's model, and a runner for each implementation."""
    with ExitStack() as stack:

        def run(scheme):
            plugins = [CATALOG.plugins[name] for name in available(scheme)]
            binaries, programs = build(plugins, "runner")
            runners = (Runner(workspace, programs["runner"], b, b.kernel_library) for b in binaries)
            model = Model(CATALOG.schemes[scheme].parameters)
            return model, [stack.enter_context(runner) for runner in runners]

        yield run


@pytest.fixture
def rng():
    return random.Random(701)


def outputs(runner, operation, coins=b"", **inputs):
    reply = runner.call(operation, inputs, Coins(coins))
    assert reply.status == 0, runner.name
    return tuple(reply.outputs.values())


def test_every_scheme_has_every_implementation():
    declared = CATALOG.plugins | CATALOG.elsewhere
    found = {name for name, plugin in declared.items() if plugin.scheme.family == "ntru"}
    implementations = ("ref", "avx2", "avx512", "neon", "neon-sha3")
    assert found >= {f"{s}/{i}" for s in ["ntrukem701", *ROUND_3] for i in implementations}


def test_outside_vectors_and_their_rejections(passes, vectors):
    files = [*vectors.glob("ntru-round3/*.rsp"), *vectors.glob("ntru-hrss/ches2017*.rsp")]
    result = passes("kat", *(word for file in files for word in ("--vectors", file)))
    counts = {
        entry["id"]: sorted(v["data"]["passed"] for v in entry["verdicts"]["kat"])
        for entry in result.json
    }
    assert counts == {name: [7, 100] for name in available("ntrukem701", *ROUND_3)}


def test_stored_checksums_are_supercops(vectors):
    collected = json.loads((vectors / "digests.json").read_text())["supercop_checksums"]
    stored = {
        name: answers.digests[name]
        for name in ROUND_3
        for answers in answers_for(CATALOG.schemes[name])
        if answers.method == "supercop"
    }
    assert len(stored) == 4
    assert stored == {name: sums for name, sums in collected.items() if name.startswith("ntru")}


@each_kind
def test_altered_ciphertexts(load, scheme, rng):
    """The ring element's last 17 bits are its padding and most or all of a coefficient."""
    model, runners = load(scheme)
    pk, sk = model.keypair(rng.randbytes)
    ct, ss = model.enc(pk, rng.randbytes)
    flipped = [flip(ct, bit) for bit in (0, *range(8 * len(pk) - 17, 8 * len(pk)), 8 * len(ct) - 1)]
    for other in [*flipped, bytes(len(ct)), b"\xff" * len(ct)]:
        expected = model.dec(sk, other)
        assert expected != ss
        assert (expected is None) == (scheme == "ntrukem701")
        for runner in runners:
            reply = runner.call("dec", {"sk": sk, "ct": other}, Coins(b""))
            assert reply.status == (expected is None), runner.name
            assert reply.outputs["ss"] == (expected or bytes(32)), runner.name


@each_kind
def test_any_bytes_are_a_key(load, scheme, rng):
    """Neither version checks keys, so every implementation must read a bad one alike."""
    model, runners = load(scheme)
    sizes, coins = CATALOG.schemes[scheme].sizes, rng.randbytes(4096)
    for fill in (bytes, lambda count: b"\xff" * count, rng.randbytes):
        pk, sk, ct = fill(sizes.pk), fill(sizes.sk), fill(sizes.ct)
        sent, secret = model.enc(pk, io.BytesIO(coins).read), model.dec(sk, ct)
        for runner in runners:
            assert outputs(runner, "enc", coins, pk=pk) == sent, runner.name
            reply = runner.call("dec", {"sk": sk, "ct": ct}, Coins(b""))
            assert reply.outputs["ss"] == (secret or bytes(32)), runner.name


@pytest.mark.parametrize("scheme", ["ntruhrss701", "ntruhps2048509"])
@pytest.mark.parametrize("byte", [0x00, 0x01, 0x80, 0xFF])
def test_constant_coins(load, scheme, byte):
    """They make f zero or all ones, and tie the keys of the sort."""
    model, runners = load(scheme)
    coins = bytes([byte]) * 4096
    pk, sk = model.keypair(lambda count: coins[:count])
    sent = model.enc(pk, lambda count: coins[:count])
    for runner in runners:
        assert outputs(runner, "keypair", coins) == (pk, sk), runner.name
        assert outputs(runner, "enc", coins, pk=pk) == sent, runner.name


def test_the_papers_kernels_on_monomials(load):
    """A monomial ends the paper's inversion loop at its earliest or at its latest."""
    model, runners = load("ntrukem701")
    names = "poly_mul", "poly_mul_mod2", "inverse_mod2", "inverse_mod3", "inverse_modq"
    for name in names:
        for degree in (0, 1, 699):
            for runner in runners:
                (kernel,) = (k for k in runner.kernels() if k.name == name)
                operands = [[int(i == degree) for i in range(r.length)] for r in kernel.inputs]
                pairs = zip(
                    runner.run_kernel(kernel, operands), model.kernel(name, operands), strict=True
                )
                assert not any((a - b) % kernel.modulus for a, b in pairs), (runner.name, name)


def test_nothing_is_declassified(passes):
    plugins = available("ntrukem701/avx2", "ntruhrss701/avx2", "ntruhps2048509/ref")
    result = passes("ct", "--no-dudect", *plugins)
    for name in plugins:
        taint = result.verdicts(name)["taint"]
        assert (taint["status"], taint["data"]["declassified"]) == ("pass", []), name
