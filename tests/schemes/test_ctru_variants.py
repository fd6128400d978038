"""The variants of the CTRU paper's appendix C: their algebra, their analysis and their C."""

import math
import random

import numpy as np
import pytest
from conftest import available
from shipped import APPENDIX_C

from kembench.analyze import Instance, Law, analyze, sparse
from kembench.analyze.family import Family
from kembench.analyze.simulation import interval
from kembench.catalog import Catalog
from kembench.errors import InputError
from kembench.runner import Model, Runner
from schemes.ctru import analysis, binary, e8_tail, product_tail, spectrum
from schemes.ctru.model import encryption_scheme
from schemes.ctru.pke import sample_ternary
from schemes.ctru.ring import multiply
from schemes.ctru.schoolbook import Schoolbook

CATALOG = Catalog.load()
SCHEMES = CATALOG.schemes
WITHOUT_NTT = ["cntr512-negacyclic", "cntr761-ntruprime", "cntr768-q4096"]
SMALL_RINGS = [("nttru", 48), ("negacyclic", 64), ("ntruprime", 61)]


def parameters_of(name, **changes):
    return {**SCHEMES[name].parameters, **changes}


def careful(parameters):
    return next(f.log2 for f in analysis.failures(parameters) if f.method == "careful")


def powers_of_x(ring, n, count):
    """Row t is x^t in the ring, by its defining equation."""
    lower_terms = {
        "nttru": {0: -1, n // 2: 1},
        "negacyclic": {0: -1},
        "ntruprime": {0: 1, 1: 1},
    }[ring]
    rows = list(np.eye(n, dtype=np.int64))
    for t in range(n, count):
        rows.append(sum(sign * rows[t - n + power] for power, sign in lower_terms.items()))
    return np.array(rows)


# The model


@pytest.mark.parametrize(("ring", "n"), SMALL_RINGS)
@pytest.mark.parametrize("q", [3457, 4096])
def test_products_and_quotients(ring, n, q):
    rng = np.random.default_rng(n)
    g, f = rng.integers(-3, 4, n), 2 * rng.integers(-3, 4, n) + np.eye(n, dtype=np.int64)[0]
    assert (multiply(g, f, ring) == np.convolve(g, f) @ powers_of_x(ring, n, 2 * n - 1)).all()
    h = Schoolbook(ring, n, q).quotient(g, f)
    assert ((multiply(h, f, ring) - g) % q == 0).all()


def test_a_factor_of_the_modulus_has_no_inverse():
    root = next(x for x in range(3457) if pow(x, 64, 3457) == 3456)
    factor = np.array([-root, 1] + [0] * 62)
    assert Schoolbook("negacyclic", 64, 3457).quotient(factor, factor) is None


@pytest.mark.parametrize(("density", "zeros"), [(9, 238), (64, 128), (85, 86), (128, 0)])
def test_the_ternary_sampler_has_its_density(density, zeros):
    values = sample_ternary(bytes(range(256)), density).tolist()
    assert [values.count(x) for x in (-1, 0, 1)] == [density, zeros, density]


def test_the_order_of_uncoded_bits():
    m = (1 << 16 * 5 + 9).to_bytes(96, "little")  # bit 9 of word 5
    assert binary.encode(m).nonzero()[0].tolist() == [5 + 9 * 48]
    assert binary.decode(512 * binary.encode(m) + 255, 1024) == m


@pytest.mark.parametrize("name", ["cntr768-compressed", "cntr768-lifted", "cntr768-masked"])
def test_the_key_has_the_error_that_the_analysis_assumes(name):
    p = parameters_of(name)
    pke, scheme = encryption_scheme(p), analysis.Scheme.of(p)
    exact = encryption_scheme(p | {"q1": 0, "encrypt_modulo": "q", "mask": 0})
    rng, one, errors = random.Random(1), np.eye(768, dtype=np.int64)[0], []
    for _ in range(8):
        coins = rng.randbytes(pke.key_coin_bytes)
        h = exact.times_h(exact.keygen(coins[: exact.key_coin_bytes])[0], one)
        sent = pke.times_h(pke.keygen(coins)[0], one) * scheme.q / scheme.modulus
        errors.append((sent - h + 8) % scheme.q - 8)
    assert np.var(errors) == pytest.approx(scheme.key_error_variance, rel=0.05)
    assert abs(np.mean(errors)) < 0.03


# The analysis


@pytest.mark.parametrize(("ring", "n"), [("nttru", 192), ("negacyclic", 128), ("ntruprime", 191)])
@pytest.mark.parametrize("position", [0.1, 0.4, 0.6, 0.8])
def test_the_gains_give_the_exact_variances(ring, n, position):
    v, omega = np.array([1, 1, -1, 1]), spectrum.FREQUENCIES
    start = round(position * n) - 2
    weights = powers_of_x(ring, n, 3 * n - 2)[:, start : start + 4] @ v
    pairs = np.convolve(np.ones(n), np.ones(n))
    triples = np.convolve(pairs, np.ones(n))
    power = abs(np.exp(1j * np.outer(omega, range(4))) @ v) ** 2
    double = sum(band.share * band.gains for band in spectrum.bands(ring, position, omega))
    triple = spectrum.triple_gains(ring, position, omega)
    assert n * np.mean(power * double) == pytest.approx(pairs @ weights[: 2 * n - 1] ** 2, rel=0.02)
    assert n**2 * np.mean(power * triple) == pytest.approx(triples @ weights**2, rel=0.02)


@pytest.mark.parametrize(("name", "bit_mean"), [("cntr768", 0.5), ("ctru768", 1)])
def test_the_two_estimators_agree_where_both_apply(name, bit_mean):
    s = analysis.Scheme.of(parameters_of(name))
    noise, vectors = s.noise(bit_mean), list(e8_tail.neighbours())
    general = product_tail.log2_failure("nttru", s.n, noise, s.q, vectors, s.n // 8)
    special = e8_tail.log2_failure(s.n, s.q, s.variance, noise.y, noise.y_mean)
    assert general == pytest.approx(special, abs=0.3)


def test_a_deep_tail_of_three_factors_against_direct_convolution():
    """In x^n + 1, given r and f, the error is Gaussian with a variance that is a plain sum."""
    from scipy.special import k1, ndtr

    n, deviations, step = 64, 30, 0.25
    edges = np.maximum(np.arange(-0.5, 6000) * step, 1e-12)
    total = -np.diff(2 * np.sqrt(edges) * k1(2 * np.sqrt(edges)))  # the law of rho phi
    for _ in range(5):  # n / 2 terms
        total = np.convolve(total, total)[:6000]
    variances = np.arange(1, 6000) * step / (n / 2)
    expected = math.log2(2 * total[1:] @ ndtr(-deviations / np.sqrt(variances)))
    noise = product_tail.Noise(g=1e-3, r=1, f=1, x=1, y=1e-3, y_mean=0)
    found = product_tail.log2_failure("negacyclic", n, noise, deviations * n, [np.ones(1)], 1)
    assert expected < -64
    assert found == pytest.approx(expected, abs=0.5)


# Noise at which about one message in five fails. Without an NTT, a small ring saves time.
OFTEN_FAILING = [
    ("cntr768-compressed", {"density": 56}),
    ("cntr768-compressed", {"pke": "ctru", "q2": 1024, "density": 56}),
    ("cntr768-lifted", {"density": 88}),
    ("cntr768-masked", {"density": 82}),
    ("ctru768-uncoded", {"q2": 256, "density": 92}),
    ("ctru768-ntru", {"eta": 23}),
    ("cntr768-q4096", {"n": 192, "q": 512, "q2": 128, "eta": 3}),
    ("cntr512-negacyclic", {"n": 128, "q2": 128, "eta": 11}),
    ("cntr761-ntruprime", {"n": 127, "q2": 128, "eta": 6}),
]


@pytest.mark.parametrize(("name", "changes"), OFTEN_FAILING)
def test_the_real_decoder_fails_as_predicted(name, changes):
    parameters, rng, trials = parameters_of(name, **changes), np.random.default_rng(1), 300
    errors = [count for _ in range(trials) if (count := analysis.trial(parameters, rng))]
    low, high = interval(errors, trials)
    assert len(errors) >= 10
    # At such rates the union counts some wrong octets twice.
    assert low <= 2 ** careful(parameters) <= 1.5 * high


@pytest.mark.parametrize("changes", [{"q1": 2048}, {"mask": 64}])
def test_a_key_with_an_error_does_not_decrypt_with_binomial_secrets(changes):
    parameters = parameters_of("cntr768", eta=1, **changes)
    rng = np.random.default_rng(1)
    assert careful(parameters) == 0
    assert sum(analysis.trial(parameters, rng) > 0 for _ in range(10)) >= 7


def test_ties_in_rounding_raise_the_failure_rate():
    odd, even = (careful(parameters_of("cntr768", q=q)) for q in (4099, 4096))
    assert even > odd + 50


def test_betting_on_zeros():
    def primal(law, guess_zeros):
        plain = Instance.of("LWE", "key", 768, 768, 3457, law, 1.0)
        return sparse.estimate(Instance(**vars(plain) | {"guess_zeros": guess_zeros}))[0]

    assert primal(Law.binomial(1), True) == primal(Law.binomial(1), False)
    thin = Law.of([-1, 0, 1], [1, 30, 1])
    betting_on_all = -768 * math.log2(15 / 16)
    assert betting_on_all - 10 < primal(thin, True).classical <= betting_on_all
    assert primal(thin, False).classical > 130


def test_ntru_alone_is_weaker_in_its_ciphertext_than_in_its_key():
    found = analyze(SCHEMES["ctru768-ntru"])
    assert found.cost("LWE", "primal").classical < found.cost("NTRU", "primal").classical - 30


@pytest.mark.parametrize("name", APPENDIX_C)
def test_declared_sizes_follow_from_the_parameters(name):
    scheme = SCHEMES[name]
    assert Family.of(scheme).sizes(scheme.parameters) == scheme.sizes
    (public,) = scheme.entry.public_in_sk
    pk, sk = encryption_scheme(scheme.parameters).pk_bytes, scheme.sizes.sk
    assert (public.offset, public.bytes) == (sk - pk - 32, pk)


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("cntr768", {"ring": "cyclic"}, "one of nttru, negacyclic, ntruprime"),
        ("cntr768", {"ring": "negacyclic"}, "needs a power of two as n"),
        ("cntr768", {"ring": "ntruprime"}, "needs a prime n"),
        ("cntr768", {"n": 640}, "no prime factor but 2 and 3"),
        ("cntr768", {"q": 3000}, "odd or a power of two"),
        ("cntr768", {"encrypt_modulo": "q1"}, "needs a compressed public key"),
        ("cntr768", {"q1": 4096}, "a power of two below q"),
        ("cntr768", {"mask": 129}, "0 to 128"),
        ("cntr768", {"pke": "ntru", "q2": 1024}, "does not compress"),
        ("cntr768-compressed", {"q2": 2048}, "gives r away"),
        ("cntr768-compressed", {"q1": 256}, "cannot exceed q1"),
        ("cntr768-q4096", {"q2": 4096}, "gives r away"),
        ("cntr768-q4096", {"pke": "ntru", "q2": 4096}, "gives r away"),
        ("cntr768-q4096", {"q2": 1000}, "must divide q"),
        ("cntr768-q4096", {"q1": 2048}, "needs an odd q"),
        ("cntr768-q4096", {"eta": 1}, "half of g"),
        ("nttru768", {"ecc": "none"}, "not for NTTRU"),
    ],
)
def test_senseless_combinations_are_refused(name, changes, message):
    with pytest.raises(InputError, match=message):
        analyze(SCHEMES[name], changes)
    with pytest.raises(ValueError, match=message):
        encryption_scheme(parameters_of(name, **changes))


# The C


def variant(folder, *lines):
    (folder / "scheme.toml").write_text("\n".join(["[schemes.mine]", *lines]))
    return folder


def test_a_scheme_without_an_ntt_has_only_portable_code(tmp_path):
    folder = variant(tmp_path, 'like = "cntr512"', 'parameters = { ntt = "none" }')
    catalog = Catalog.load([folder])
    everything = [*catalog.plugins.values(), *catalog.elsewhere.values()]
    for name in [*WITHOUT_NTT, "mine"]:
        assert [p.implementation for p in everything if p.scheme.name == name] == ["ref"]
    backends = {p.implementation for p in everything if p.scheme.name == "cntr768"}
    for name in set(APPENDIX_C) - set(WITHOUT_NTT):
        assert {p.implementation for p in everything if p.scheme.name == name} == backends


def test_a_required_parameter_must_exist(tmp_path):
    lines = "[implementations.fast]", 'sources = ["a.c"]', 'requires = { nt = ["none"] }'
    with pytest.raises(InputError, match=r"fast\.requires\.nt: .*Did you mean 'ntt'"):
        Catalog.load([variant(tmp_path, 'like = "cntr512"', *lines)])


def test_the_variants_outside_the_covering_set_are_constant_time(passes):
    names = ["cntr768-compressed", "cntr768-masked", "ctru768-uncoded", "cntr768-q4096"]
    plugins = [f"{name}/ref" for name in names]
    result = passes("ct", "--no-dudect", *plugins)
    assert all(result.verdicts(plugin)["taint"]["status"] == "pass" for plugin in plugins)


def test_every_value_decodes_to_its_bit(workspace, build):
    name = "ctru768-uncoded"
    binaries, programs = build([CATALOG.plugins[key] for key in available(name)], "runner")
    model = Model(SCHEMES[name])
    for each in binaries:
        runner = Runner(workspace, programs["runner"], each, each.kernel_library)
        kernel = next(k for k in runner.kernels() if k.name == "bits_decode")
        for start in 0, 768, 1536:
            v = [(start + i) % 2048 for i in range(768)]
            assert runner.run_kernel(kernel, [v]) == model.kernel("bits_decode", [v])


def test_all_variants_at_once(passes, tmp_path):
    """The ring splits into 576 factors, so one f in six has no inverse."""
    folder = variant(
        tmp_path,
        'like = "ctru768-sha2"',
        "sizes = { pk = 792, sk = 1080, ct = 720 }",
        "[schemes.mine.parameters]",
        *('ntt = "none"', "n = 576", 'ecc = "none"', "q1 = 2048", "mask = 8", "density = 6"),
    )
    verdicts = passes("kat", "--from", folder, "mine/ref").verdicts()
    assert verdicts["against the model"]["status"] == verdicts["kernels"]["status"] == "pass"


@pytest.mark.parametrize(
    ("like", "parameters", "message"),
    [
        ("cntr512", 'ring = "negacyclic"', "set ntt = none"),
        ("cntr768-q4096", "q = 4095", "q must be a prime or a power of two"),
        ("cntr768-q4096", 'pke = "ntru"', "it needs q2 = q"),
    ],
)
def test_senseless_combinations_do_not_compile(like, parameters, message, kembench, tmp_path):
    folder = variant(tmp_path, f'like = "{like}"', f"parameters = {{ {parameters} }}")
    result = kembench("build", "--from", folder, "mine/ref")
    assert result.status != 0
    assert message in result.stdout + result.stderr
