"""The estimates beyond core-SVP, against published figures for schemes that are not ours."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kembench.analyze import Instance, Law
from kembench.analyze.figures import ESTIMATES
from kembench.analyze.security import reduction
from kembench.analyze.security.estimates import cost

B = Law.binomial
TERNARY, BINARY, ROUNDED = Law.of([-1, 0, 1]), Law.of([0, 1]), Law.of(range(-4, 4))
MANY = 10**5  # samples


def lwe(n, q, secret, error=None, samples=None):
    return Instance.of("LWE", "key", n, samples or n, q, secret, error or secret)


def ntru(n, q, secret, error=None):
    return Instance.of("NTRU", "key", n, n, q, secret, error or secret)


def weighted(n, weight):
    return Law.of([-1, 0, 1], [weight / 2, n - weight, weight / 2])


@pytest.mark.parametrize(
    ("n", "eta", "dimension", "block", "gates", "memory"),
    [
        (512, 3, 1025, 413, 151.5, 93.8),
        (768, 2, 1467, 637, 215.1, 138.5),
        (1024, 2, 1918, 894, 287.3, 189.7),
    ],
)
def test_kybers_refined_estimates(n, eta, dimension, block, gates, memory):
    found = cost(lwe(n, 3329, B(eta)), "gates")
    assert (found.dimension, found.block_size) == pytest.approx((dimension, block), abs=1)
    assert (found.bits, found.memory) == pytest.approx((gates, memory), abs=0.3)


@pytest.mark.parametrize(
    ("n", "log_q", "deviation", "gates", "memory"),
    [
        (640, 15, 2.8146, 175.1, 110.4),
        (976, 16, 2.3178, 240.0, 155.8),
        (1344, 16, 1.4291, 305.4, 202.1),
    ],
)
def test_frodos_refined_estimates(n, log_q, deviation, gates, memory):
    found = cost(lwe(n, 2**log_q, deviation**2, samples=n + 8), "gates")
    assert (found.bits, found.memory) == pytest.approx((gates, memory), abs=0.5)


# From lattice-estimator's README and manual
@pytest.mark.parametrize(
    ("instance", "name", "published"),
    [
        (lwe(512, 3329, B(3)), "usvp", 143.8),
        (lwe(768, 3329, B(2)), "usvp", 204.9),
        (ntru(512, 12289, 4.0532**2), "usvp", 165.0),  # Falcon
        (lwe(512, 3329, B(3)), "bdd", 140.2),
        (lwe(768, 3329, B(2)), "bdd", 201.0),
        (lwe(1024, 3329, B(2)), "bdd", 270.7),
        (lwe(512, 8192, B(5), ROUNDED), "bdd", 139.9),  # Saber
        (lwe(768, 8192, B(4), ROUNDED), "bdd", 208.0),
        (lwe(1024, 8192, B(3), ROUNDED), "bdd", 275.5),
        (ntru(508, 2048, TERNARY, weighted(508, 254)), "bdd", 131.1),
        (ntru(676, 2048, TERNARY, weighted(676, 254)), "bdd", 170.7),
        (ntru(820, 4096, TERNARY, weighted(820, 510)), "bdd", 199.6),
        (ntru(700, 8192, TERNARY), "bdd", 158.6),
        (ntru(512, 12289, 4.0532**2), "bdd", 160.6),
        (lwe(8192, 2**214, TERNARY, 3.19**2, MANY), "bdd", 128.3),  # for homomorphic encryption
        (lwe(32768, 2**868, TERNARY, 3.19**2, MANY), "bdd", 128.0),
        (lwe(11, 2**128, 2**256 / 12, 2**248 / 12, MANY), "usvp", 126.0),  # a uniform secret
    ],
)
def test_primal_attacks_in_the_matzov_model(instance, name, published):
    assert cost(instance, name).bits == pytest.approx(published, abs=0.5)


@pytest.mark.parametrize(
    ("instance", "published"),
    [
        (lwe(512, 3329, B(3)), 139.7),
        (lwe(768, 3329, B(2)), 196.1),
        (lwe(2048, 2**64, BINARY, 75674.45**2, MANY), 134.8),  # TFHE-rs
    ],
)
def test_the_dual_hybrid(instance, published):
    assert cost(instance, "dual_hybrid").bits == pytest.approx(published, abs=2)


@pytest.mark.parametrize(
    ("name", "dimension", "block", "calls", "bits"),
    [
        ("hybrid_enumeration", 925, 339, 12250, 217),
        ("hybrid_quantum_enumeration", 1092, 434, 11462, 156),
        ("hybrid_quantum_sieve", 1144, 464, 13128, 136),
    ],
)
def test_table_1_of_ntru_hrss(name, dimension, block, calls, bits):
    found = cost(ntru(700, 8192, Law.of([-1, 0, 1], [5, 6, 5])), name)
    assert math.floor(found.bits) == bits
    assert (found.dimension, found.block_size) == pytest.approx((dimension, block), rel=0.01)
    assert found.svp_calls == pytest.approx(calls, rel=0.1)


def test_guessing_gains_on_a_sparse_secret_and_never_loses_to_meeting_in_the_middle():
    sparse = weighted(512, 32)
    instance = lwe(512, 3329, sparse, B(3))
    assert cost(instance, "dual_hybrid").bits < cost(instance, "bdd").bits - 10
    assert cost(instance, "hybrid_sieve").bits < 512 * sparse.entropy / 2


@pytest.mark.parametrize("name", ESTIMATES)
def test_secret_and_error_can_change_places(name):
    narrow = weighted(400, 100)
    one, other = (cost(lwe(400, 769, *laws), name) for laws in ((B(4), narrow), (narrow, B(4))))
    assert one.bits <= other.bits


@pytest.mark.parametrize("name", ESTIMATES)
def test_nothing_applies_to_overstretched_ntru(name):
    found = cost(ntru(512, 2**16, TERNARY), name)
    assert (found.bits, found.may_be_weaker) == (None, True)
    assert "fatigue point" in found.remark


@pytest.mark.parametrize(
    ("instance", "name", "said", "may_be_weaker"),
    [
        (ntru(700, 8192, TERNARY), "dual_hybrid", "right-hand side", False),
        (lwe(512, 3329, B(2)), "hybrid_sieve", "ternary, binary", False),
        (lwe(512, 3329, 0.5), "hybrid_sieve", "law of the secret", False),
        (lwe(4096, 769, B(2)), "gates", "No block size", False),
        (lwe(64, 17, B(16)), "usvp", "No block size", False),
        (lwe(8192, 2**214, TERNARY, 3.19**2), "gates", "do not converge", True),
        (lwe(8192, 2**214, TERNARY, 3.19**2), "hybrid_sieve", "do not converge", True),
    ],
)
def test_an_estimate_says_where_it_does_not_apply(instance, name, said, may_be_weaker):
    found = cost(instance, name)
    assert (found.bits, found.may_be_weaker) == (None, may_be_weaker)
    assert said in found.remark


@pytest.mark.parametrize("name", ESTIMATES)
def test_a_toy_problem_is_said_to_be_below_the_model(name):
    assert "may be far lower" in cost(lwe(64, 3329, TERNARY), name).remark


@pytest.mark.filterwarnings("error")
@given(
    n=st.integers(32, 300),
    samples=st.integers(32, 900),
    q=st.sampled_from([3, 17, 257, 3329, 2**16, 2**64]),
    laws=st.tuples(*[st.sampled_from([BINARY, weighted(99, 2), B(1), B(20), 0.01, 1e6])] * 2),
    name=st.sampled_from(ESTIMATES),
)
def test_any_problem_gets_a_figure_or_a_reason(n, samples, q, laws, name):
    found = cost(lwe(n, q, *laws, samples), name)
    if found.bits is None:
        assert found.remark
    else:
        assert found.bits > 0
        assert found.dimension <= n + samples + 1


@pytest.mark.parametrize("block", [50, 80, 149])
def test_a_tour_is_chen_and_nguyens_loop(block):
    profile = reduction.lll_profile(150, 40.0)
    profile[:20] = profile[20] - 1  # a head that BKZ cannot shorten
    new, touched = [], False
    for k in range(len(profile) - 1):
        size = min(block, len(profile) - k)
        shortest = (profile[: k + size].sum() - sum(new)) / size
        shortest += math.lgamma(size / 2 + 1) / size - math.log(math.pi) / 2
        touched = touched or shortest < profile[k] or len(profile) - k <= block
        new.append(shortest if touched else profile[k])
    new.append(profile.sum() - sum(new))
    assert np.allclose(reduction.tour(profile, block), new)
