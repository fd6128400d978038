"""Every shipped plug-in, through the commands that users run."""

import shutil

import pytest
from shipped import CATALOG, FAMILIES, OURS, of_family

from kembench.host.features import FEATURES


def one_of_each_kind(family):
    """Other flags mean another build. `ct --matrix` and `check --sanitize` take the whole set."""
    names = of_family(family, "@covering")[::-1]
    return list({OURS[name].backend.name: name for name in names}.values())


@pytest.mark.parametrize("family", FAMILIES)
def test_known_answers(passes, family):
    for entry in passes("kat", *of_family(family)).json:
        verdicts = entry["verdicts"]["kat"]
        passed = {verdict["name"] for verdict in verdicts if verdict["status"] == "pass"}
        assert "against the model" in passed
        assert any("origin" in verdict["data"] for verdict in verdicts), entry["id"]
        assert all(verdict["status"] == "pass" for verdict in verdicts), entry["id"]


@pytest.mark.parametrize("family", FAMILIES)
def test_conformance(passes, family):
    for entry in passes("check", *of_family(family, "@covering")).json:
        idle = [v["name"] for v in entry["verdicts"]["check"] if v["status"] != "pass"]
        # Our code has no heap, and fields that every value fills have no other encoding.
        allowed = {"differential run", "failed allocations", "other encodings"}
        if entry["claims"]["rejection"] != "implicit":
            # Without a rejection secret, neither it nor a check of sk can be seen.
            allowed |= {"secret rejection", "checks sk"}
        assert set(idle) <= allowed, entry["id"]
        assert not entry["partial"], entry["id"]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("cc", "cflags"), [("gcc", ""), ("clang-19", "-Os")])
def test_no_secret_branch_or_address(passes, family, cc, cflags):
    if not shutil.which(cc):
        pytest.skip(f"{cc} is not installed")
    plugins = one_of_each_kind(family) if cflags else of_family(family, "@covering")
    result = passes("ct", "--no-dudect", "--cc", cc, f"--cflags={cflags}", *plugins)
    for name in plugins:
        expected = "pass" if CATALOG.plugins[name].entry.constant_time else "expected leak"
        beyond_valgrind = any(not FEATURES[each].in_valgrind for each in OURS[name].entry.features)
        check = "trace" if beyond_valgrind else "taint"
        assert result.verdicts(name)[check]["status"] == expected, name


@pytest.mark.parametrize("family", FAMILIES)
def test_no_undefined_behaviour(passes, family):
    flags = "--cflags=-O1 -fsanitize=undefined -fsanitize-undefined-trap-on-error"
    assert passes("check", flags, *one_of_each_kind(family)).json


def test_headline_and_covering_sets_reach_every_family():
    for members in CATALOG.sets.values():
        assert {plugin.scheme.family for plugin in members} >= set(FAMILIES)
