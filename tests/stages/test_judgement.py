"""From findings to a verdict."""

import pytest

from kembench.catalog import Catalog
from kembench.host.places import Place
from kembench.records.evidence import BRANCH
from kembench.report.tables.leaks import full_listing
from kembench.runner.findings import Finding
from kembench.stages.ct.judgement import Observation, judge


@pytest.fixture
def plugin(toy):
    def load(function="nothing"):
        manifest = toy("no_fault") / "scheme.toml"
        with manifest.open("a") as file:
            file.write(f'\n[[waivers]]\nfunction = "{function}"\nreason = "read"\n')
        return Catalog([manifest]).plugins["toy/no_fault"]

    return load


def branches(*places):
    return {Finding(BRANCH, place): ["dec"] for place in places}


def test_many_findings_fit_a_screen_and_none_is_lost(plugin):
    places = [Place(f"f{n}", "a.c", 100 * n + line) for n in range(30) for line in range(1, 7)]
    verdict = judge("taint", plugin(), Observation(branches(*places), "clean"))
    assert verdict.summary == (
        f"dec: {BRANCH} in f0 (a.c:1), and at 5 more places there (and 29 more)"
    )
    assert len(verdict.details) == 9
    assert verdict.details[-1].startswith("and 21 more causes")
    assert len(verdict.evidence.findings) == 180
    assert full_listing(verdict)[179] == f"dec: {BRANCH} in f29 (a.c:2906)"


@pytest.mark.parametrize(
    ("function", "waived"),
    [
        ("libkem.so.1+0x1a2b", [True, False]),
        ("libkem.so.1+0x400", [True, True]),
        ("libkem.so.1+0x1a2", [False, False]),
        ("libkem", [False, False]),
    ],
)
def test_code_without_symbols_is_waived_by_its_offset_or_its_callers(plugin, function, waived):
    callers = ("libkem.so.1+0x400", "decaps")
    places = [Place(f"libkem.so.1+{offset}", callers=callers) for offset in ("0x1a2b", "0x1a40")]
    verdict = judge("taint", plugin(function), Observation(branches(*places), "clean"))
    assert [each.waived == "read" for each in verdict.evidence.findings] == waived
    assert verdict.status == ("waived" if all(waived) else "fail")


@pytest.mark.parametrize(("function", "inconclusive"), [("f", False), ("nothing", True)])
def test_an_unfinished_run_without_a_sure_finding_is_not_checked(plugin, function, inconclusive):
    seen = Observation(branches(Place("f")), "clean", inconclusive=inconclusive)
    seen.stopped, seen.unexamined = "it died", ["dec_rejected"]
    verdict = judge("taint", plugin(function), seen)
    assert (verdict.status, verdict.summary) == (
        "not checked",
        "it died; not examined: dec_rejected",
    )
