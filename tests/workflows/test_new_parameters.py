"""What `new --set` derives or refuses, and what a variant inherits."""

import pytest

from kembench.analyze.family import Family, place_of
from kembench.catalog import Catalog
from kembench.workflows.variants import load_catalog


def settings(text):
    return [word for setting in text.split() for word in ("--set", setting)]


def test_what_is_derived_for_a_built_in_scheme_is_what_it_has():
    for scheme in Catalog.load().schemes.values():
        if place_of(scheme).with_name("derivation.py").is_file():
            family = Family.of(scheme)
            parameters = family.complete(scheme.parameters, {})
            assert family.derived(parameters, ()) == parameters, scheme.name
            for name, claim in family.claims(parameters).items():
                assert getattr(scheme.entry, name) == claim, (scheme.name, name)


@pytest.mark.parametrize(
    ("like", "changes", "derived"),
    [
        ("nev512", "q=3329 eta_f=3 eta_g=2 eta_e=2", {"packing": "uncompressed", "zeta": 17}),
        ("nevprime1024", "q=1409 eta_r=2 eta_e=2", {"packing": "uncompressed"}),
        ("kyber512", "q=7681", {"zeta": 198}),
        ("ntruhrss701", "n=149", {"log_q": 13}),
        ("ees251ep6", "n=263", {"generator": 5, "dg": 131, "c": 9}),
    ],
)
def test_a_derived_variant_agrees_with_the_model(
    kembench, passes, tmp_path, like, changes, derived
):
    folder = tmp_path / "mine"
    made = kembench("new", folder, "--like", like, *settings(changes), "--json")
    assert made.status == 0, made.stderr
    result = passes("kat", "--from", folder, made.json["plugins"][1])
    assert derived.items() <= result.json[0]["parameters"].items()
    assert result.verdicts()["against the model"]["status"] == "pass"
    assert result.verdicts()["kernels"]["status"] == "pass"


@pytest.mark.parametrize(
    ("like", "changes", "said"),
    [
        ("cntr768", "q=3329", "these work: 2689, 3457, 7681"),
        ("cntr768", "q=2689 zeta=5", "zeta = 17 works"),
        ("cntr768", "q=2689 residues=384", "these work: 128"),
        ("cntr768", "q2=1000", "these work: 256, 512, 1024, 2048"),
        ("nttru768", "q=3457", "these work: 7681"),
        ("nev512", "q=1021", "these work: 257, 641, 769, 1153, 1409, 2689, 3329, 3457"),
        ("nev512", "q=1409 packing=compressed", "packing = uncompressed works"),
        ("kyber768", "q=3457", "3329, 7681"),
        ("mlkem768", "n=512", "FIPS 203 has n = 256"),  # only the C says so
        ("ntruhrss701", "n=703", "677, 701"),
        ("ees251ep6", "d=60", "a prime above 241"),
    ],
)
def test_a_choice_that_cannot_be_built_is_refused(kembench, tmp_path, like, changes, said):
    result = kembench("new", tmp_path / "mine", "--like", like, *settings(changes))
    assert result.status == 2
    assert said in result.stderr
    assert not (tmp_path / "mine").exists()


def test_claims_and_implementations_follow_the_parameters(kembench, tmp_path):
    changes = settings("n=768 residues=384 transform=sha2")
    assert kembench("new", tmp_path / "mine", "--like", "ctru512", *changes).status == 0
    catalog = Catalog.load([tmp_path / "mine"])
    assert catalog.schemes["mine"].entry.rejection == "explicit"
    assert "ctru512/unified" in catalog.plugins
    assert "mine/unified" not in catalog.plugins


@pytest.mark.parametrize(
    ("lines", "level"),
    [
        ("parameters = { dv = 5 }", 3),
        ("parameters = { k = 2 }", None),  # an easier lattice
        ("parameters = { eta1 = 4, eta_e = 4 }", None),  # harder, but it fails often
        ("parameters = { k = 2 }\nlevel = 1", 1),
    ],
)
def test_only_a_variant_that_is_no_weaker_inherits_the_level(tmp_path, lines, level):
    (tmp_path / "scheme.toml").write_text(f'[schemes.mine]\nlike = "kyber768"\n{lines}')
    assert load_catalog([tmp_path]).plugins["mine/ref"].claims.level == level


def test_a_wrong_size_or_root_is_told_the_right_number(kembench, tmp_path):
    (tmp_path / "scheme.toml").write_text(
        '[schemes.mine]\nlike = "kyber512"\nparameters = { dv = 5, q = 7681 }'
    )
    result = kembench("kat", "--from", tmp_path, "mine/ref")
    assert result.status == 2
    assert "schemes.mine.sizes.ct: is 768, but the parameters give 800" in result.stdout
    assert "schemes.mine.parameters.zeta: is 17, but the other parameters need 198" in result.stdout
