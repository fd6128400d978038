"""The NTRUSVES code: outside vectors, refusals, rare paths, and what leaks."""

import copy
import dataclasses
import io
import random
import re
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, available

from kembench.catalog import Catalog
from kembench.runner import Coins, Runner, flip
from schemes.ntrusves import der
from schemes.ntrusves.model import Model
from schemes.ntrusves.multiplications import MULTIPLICATIONS, Counter
from schemes.ntrusves.sets import models

CATALOG = Catalog.load()
SMALL = "ees251ep6"
both_forms = pytest.mark.parametrize("scheme", [SMALL, "ees347ep3"])


@pytest.fixture
def load(workspace, build):
    with ExitStack() as stack:

        def run(plugins):
            binaries, programs = build(plugins, "runner")
            runners = (Runner(workspace, programs["runner"], b, b.kernel_library) for b in binaries)
            return [stack.enter_context(runner) for runner in runners]

        yield run


@pytest.fixture
def rng():
    return random.Random(1363)


def plugins_of(*selectors):
    return [CATALOG.plugins[name] for name in available(*selectors)]


def call(runners, operation, coins=b"", **inputs):
    """The outputs that all implementations share, or None if all refuse."""
    replies = [runner.call(operation, inputs, Coins(coins)) for runner in runners]
    results = [None if reply.status else tuple(reply.outputs.values()) for reply in replies]
    assert all(result == results[0] for result in results)
    assert {reply.status for reply in replies} <= {0, -1}  # one error for every fault
    return results[0]


def test_outside_vectors(passes, vectors, tmp_path):
    """Without its seeds, a file of the eBATS key generation is only decrypted."""
    files = [vectors / "ntrusves" / f"{name}.rsp" for name in models()]
    for file in vectors.glob("ntrusves/*-ebats-keygen.rsp"):
        files.append(tmp_path / file.name)
        files[-1].write_text(re.sub("-ebats-keygen|seed = .*", "", file.read_text()))
    result = passes("kat", *(word for file in files for word in ("--vectors", file)))
    counts = {e["id"]: [v["data"]["passed"] for v in e["verdicts"]["kat"]] for e in result.json}
    assert counts == {
        plugin.id: [10, 10] if plugin.scheme.parameters["form"] == "binary" else [10]
        for plugin in plugins_of(*models())
    }
    assert counts.keys() >= {f"{name}/{method}" for name in models() for method in MULTIPLICATIONS}


@both_forms
def test_a_long_message_and_malformed_keys_are_refused(load, scheme, rng):
    code, model = load(plugins_of(scheme)), models()[scheme]
    ring, b, m = model.ring, rng.randbytes(model.b_len), rng.randbytes(model.max_message)
    pk, sk = model.keypair(rng.randbytes)
    (ct,) = call(code, "enc", b, pk=pk, m=m)
    assert call(code, "dec", sk=sk, ct=ct) == (m,)
    assert call(code, "enc", b, pk=pk, m=m + b"\0") is None

    # Each of these would work if it were reduced, or if a repeated index were skipped.
    h = ring.OS2REP(pk)
    h[h.argmin()] += model.q
    bad_pk = h.astype(f">u{ring.coefficient_bytes}").tobytes()
    assert call(code, "enc", b, pk=bad_pk, m=m) is None
    assert call(code, "dec", sk=sk[: model.F_bytes] + bad_pk, ct=ct) is None

    # Such an F is refused before decryption, even if the ciphertext is made to fit it.
    factors, _ = model.read_secret_key(sk)
    g = model.expand(model.BPGM(b"g", model.dg, 1))
    short_pk, _ = model.keys_from([*factors[:-1], factors[-1][:-1]], g)
    fitting = model.encrypt(short_pk, m, rng.randbytes)
    for last in (factors[-1][0], model.N, 256**ring.index_bytes - 1):
        indices = sk[: model.F_bytes - ring.index_bytes] + last.to_bytes(ring.index_bytes, "big")
        assert call(code, "dec", sk=indices + short_pk, ct=fitting) is None


@both_forms
def test_altered_ciphertexts_are_refused(load, scheme, rng):
    code, model = load(plugins_of(scheme)), models()[scheme]
    pk, sk = model.keypair(rng.randbytes)
    ct = model.encrypt(pk, b"abc", rng.randbytes)
    assert call(code, "dec", sk=sk, ct=ct) == (b"abc",)

    def sent_with(bit, m):
        """Right in all but one bit of M = b || length || m || zeros."""
        sender = copy.copy(model)
        sender.pad = lambda m, b: model.pad(m, b) ^ model.ring.binary([bit])
        return sender.encrypt(pk, m, rng.randbytes)

    e = model.ring.OS2REP(ct)
    e[e.argmin()] += model.q
    altered = {
        "a flipped bit": flip(ct, 7),
        "too short": ct[:-1],
        "a coefficient plus q": e.astype(f">u{model.ring.coefficient_bytes}").tobytes(),
        "the first bit of padding": sent_with(8 * (model.b_len + 4), b"abc"),
        "the last bit of padding": sent_with(model.N - 1, b"abc"),
        "too large a length": sent_with(8 * model.b_len + 7, b""),
    }
    for fault, other in altered.items():
        assert call(code, "dec", sk=sk, ct=other) is None, fault


def test_der_keys_work_in_the_plug_ins(load, rng):
    code = load(plugins_of("ees347ep3"))
    pk, sk = call(code, "keypair", rng.randbytes(64))
    _, loaded_pk, loaded_sk = der.decode_private_key(der.encode_private_key("ees347ep3", sk))
    (ct,) = call(code, "enc", rng.randbytes(14), pk=loaded_pk, m=b"abc")
    assert loaded_pk == pk
    assert call(code, "dec", sk=loaded_sk, ct=ct) == (b"abc",)


def test_paths_that_the_real_sets_never_take(load, rng, tmp_path):
    """X^251 - 1 splits modulo 503, so that f and g often have no inverse. Half of all masked
    messages miss this dm0, and the index generator always needs more than its first words."""
    (tmp_path / "scheme.toml").write_text(f"""
        [schemes.rare]
        like = "{SMALL}"
        sizes = {{ pk = 502, sk = 550, ct = 502 }}
        parameters = {{ q = 503, dm0 = 121, min_out = 20, words_d = 8, words_dg = 8 }}
    """)
    catalog = Catalog.load([tmp_path])
    plugins = [catalog.plugins[f"rare/{name}"] for name in ("bailey", "avx2")]
    code = load([plugin for plugin in plugins if plugin.available])
    model = Model(catalog.schemes["rare"].parameters)
    careless = copy.copy(model)
    careless.dm0 = 0
    seeds, bs, refused = set(), set(), set()
    for _ in range(25):
        coins = rng.randbytes(1024)
        stream = io.BytesIO(coins)
        pk, sk = model.keypair(stream.read)
        assert call(code, "keypair", coins) == (pk, sk)
        seeds.add(stream.tell() // 32)
        stream.seek(0)
        ct = model.encrypt(pk, b"abc", stream.read)
        assert call(code, "enc", coins, pk=pk, m=b"abc") == (ct,)
        bs.add(stream.tell() // model.b_len)
        ct = careless.encrypt(pk, b"abc", rng.randbytes)
        refused.add(wrong := model.decrypt(sk, ct) is None)
        assert call(code, "dec", sk=sk, ct=ct) == (None if wrong else (b"abc",))
    assert seeds >= {2, 3, 4}
    assert bs >= {1, 2}
    assert refused == {True, False}


COUNTING_KERNEL = """
#include "common/kernels.h"
#include "sparse.h"

typedef struct { poly c, a; binary b; int32_t additions; } state;

static void load(void *s, const int32_t *in) {
    kernel_load_int16((int16_t *)((state *)s)->b.degrees, in, D);
}
static void run(void *p) {
    state *s = p;
    s->additions = (int32_t)binary_multiply_add(&s->c, &s->a, &s->b);
}
static void store(int32_t *out, const void *s) { *out = ((const state *)s)->additions; }

static const kembench_kernel KERNELS[] = {
    {"additions", sizeof(state), {{D, 0, N - 1}}, {1, 0, 2 * D}, 0, load, run, store},
};
KEMBENCH_EXPORT_KERNELS(KERNELS);
"""


@pytest.mark.parametrize("method", MULTIPLICATIONS)
def test_the_code_takes_the_additions_that_are_counted(load, method, rng, tmp_path):
    (tmp_path / "count.c").write_text(COUNTING_KERNEL)
    plugin, model = CATALOG.plugins[f"{SMALL}/{method}"], models()[SMALL]
    changes = {"implementation": f"{method}-counted", "kernels": tmp_path / "count.c"}
    (runner,) = load([dataclasses.replace(plugin, **changes)])
    (kernel,) = runner.kernels()
    for _ in range(50):
        degrees, counter = sorted(rng.sample(range(model.N), model.d)), Counter()
        MULTIPLICATIONS[method](0 * model.ring.one, model.ring.one, degrees, counter)
        assert runner.run_kernel(kernel, [degrees]) == [counter.additions // model.N]


def test_the_papers_multiplications_leak_as_expected(passes):
    result = passes("ct", "--no-dudect", *(f"{SMALL}/{method}" for method in MULTIPLICATIONS))
    for method in MULTIPLICATIONS:
        taint = result.verdicts(f"{SMALL}/{method}")["taint"]
        assert taint["status"] == "expected leak"
        findings = taint["data"]["findings"]
        multiplying = {"rotations.h", f"{method}.c"}
        in_multiplication = [f for f in findings if Path(f["file"]).name in multiplying]
        paths = {path for f in in_multiplication if "address" in f["kind"] for path in f["paths"]}
        assert paths == {"keypair", "enc", "dec", "dec_rejected"}, method
        assert {Path(f["file"]).name for f in findings if f not in in_multiplication} == {"bpgm.c"}


def test_avx2_releases_only_yes_or_no_answers(passes):
    if not available(f"{SMALL}/avx2"):
        pytest.skip("this CPU has no AVX2")
    taint = passes("ct", "--no-dudect", f"{SMALL}/avx2").verdicts()["taint"]
    assert (taint["status"], taint["data"]["findings"]) == ("pass", [])
    assert {value["bytes"] for value in taint["data"]["declassified"]} == {1}
    releases = "\n".join(taint["data"]["releases"])
    assert set(re.findall(r"in (\w+): .* called from (\w+)", releases)) == {
        *((path, "generate") for path in ("keypair", "enc", "dec", "dec_rejected")),
        ("keypair", "crypto_encrypt_keypair"),
        ("enc", "crypto_encrypt"),
        ("dec", "crypto_encrypt_open"),
        ("dec_rejected", "crypto_encrypt_open"),
    }


def test_every_release_is_one_that_the_manual_lists():
    sources = (ROOT / "schemes/ntrusves").rglob("*.[ch]")
    text = "".join(file.read_text() for file in sources)
    assert text.count("crypto_declassify(") == 1
    assert sorted(re.findall(r"(?<!bool )reveal\(([\w.]+)", text)) == [
        "is_balanced",
        "poly_divide",
        "poly_divide",
        "s.f",
        "sparse_from_indices",
    ]


@pytest.mark.parametrize("scheme", models())
def test_avx2_reads_enough_words_but_once_in_2_to_the_k(scheme):
    p, model = CATALOG.schemes[scheme].parameters, models()[scheme]
    usable = 2**model.c // model.N * model.N / 2**model.c

    def chance_of_too_few(words, weight, factors):
        """`held[i]` is the chance of having exactly i indices, short of all."""
        fresh = usable * (1 - np.arange(factors * weight) % weight / model.N)
        held = np.eye(1, len(fresh))[0]
        for _ in range(words):
            held = held * (1 - fresh) + np.append(0, (held * fresh)[:-1])
        return held.sum()

    assert 0 < chance_of_too_few(p["words_d"], model.d, model.factors) < 2.0 ** -p["k"]
    assert 0 < chance_of_too_few(p["words_dg"], model.dg, 1) < 2.0 ** -p["k"]
