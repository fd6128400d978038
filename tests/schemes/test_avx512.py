"""The back end avx512, as far as any x86-64 CPU can test it. test_schemes.py runs it."""

import subprocess

import pytest
from shipped import CATALOG, OURS

from kembench.build import Builder, toolchains
from kembench.host import machine

pytestmark = pytest.mark.skipif(machine.architecture() != "x86_64", reason="needs x86-64")
FAMILIES = ("ctru", "mlwe", "nev", "ntru")
WIDE = [plugin for plugin in OURS.values() if plugin.implementation == "avx512"]
MLKEM = OURS["mlkem768/avx512"]


def test_every_scheme_with_avx2_has_it():
    narrow = [p for p in OURS.values() if p.implementation == "avx2"]
    assert {p.scheme for p in WIDE} == {p.scheme for p in narrow if p.scheme.family in FAMILIES}


@pytest.mark.skipif(not MLKEM.available, reason=f"no avx512 plug-in runs: {MLKEM.why_unavailable}")
def test_a_race_has_its_permutations_and_its_stack_is_near_that_of_avx2(passes):
    race = passes("bench", "mlkem768/avx2", MLKEM.id, "--processes", 8)
    narrow, wide = (entry["bench"] for entry in race.json)
    assert {"keccak", "keccak_x4", "keccak_x8"} <= set(wide["kernels"])
    for operation, size in narrow["footprint"]["stack_bytes"].items():
        assert wide["footprint"]["stack_bytes"][operation] <= 1.5 * size


def test_the_headline_plug_ins_link_and_use_no_slow_form(workspace):
    headline = [plugin for plugin in CATALOG.sets["headline"] if plugin in WIDE]
    assert sorted(plugin.scheme.family for plugin in headline) == sorted(FAMILIES)
    (toolchain,) = toolchains(workspace.children)
    with workspace.exclusive():
        built = Builder(workspace).build(headline, [toolchain], [])
    for plugin in headline:
        library = built.binary(plugin, toolchain).library
        listing = subprocess.check_output(["objdump", "-d", "-Mintel", library], text=True)
        assert "vpmulhw zmm" in listing or "vpmullw zmm" in listing, plugin.id
        # Zen 4 takes over 100 cycles for this.
        assert "vpcompressw ZMMWORD" not in listing, plugin.id
