"""NIST packages, and other folders with an api.h."""

import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from layouts import statuses, write

from kembench.catalog import Catalog
from kembench.catalog.importers.makefiles import Makefile

pytest_plugins = ["layouts"]


def test_a_nist_package_passes_its_own_file_and_no_other(nist, passes, kembench):
    result = passes("kat", "--from", nist)
    assert [entry["id"] for entry in result.json] == ["toyplus/opt", "toyplus/ref"]
    assert statuses(result, "toyplus/ref") == {
        "Toy+/PQCkemKAT_64.rsp": "pass",
        "against toyplus/opt": "pass",
    }
    file = nist / "KAT/Toy+/PQCkemKAT_64.rsp"
    file.write_text(re.sub(r"(?<=ss = )\w{8}", "00000000", file.read_text(), count=1))
    result = kembench("kat", "--from", nist / "Optimized_Implementation" / "Toy+", "--json")
    assert result.status == 1
    assert "1 failed, 2 passed" in result.verdicts()["Toy+/PQCkemKAT_64.rsp"]["summary"]


@pytest.mark.parametrize(("fast", "folder", "flags"), [(1, "fast", ("-DFAST",)), (0, "sym", ())])
def test_a_makefile_chooses_between_files_of_one_name(nist, fast, folder, flags):
    makefile = f"""
        FAST := {fast}
        SOURCES = kem.c
        ifeq ($(FAST), 1)
            SOURCES += fast/fips202.c
            CFLAGS += -DFAST
        else
            SOURCES += sym/fips202.c
        endif
        ifeq ($(shell uname), Darwin)
            CFLAGS += -DAPPLE
        endif
    """
    home = nist / "Optimized_Implementation/Toy+"
    write(home, {"Makefile": makefile, "fast/fips202.c": ""})
    (unit,) = Catalog.load([home]).outside[0].build_plan.units
    assert (unit.sources, unit.flags) == ((home / "kem.c", home / folder / "fips202.c"), flags)


def _conditional(blocks):
    conditions = st.sampled_from(["ifeq ($(A), 1)", "ifneq ($(B),1)", "ifdef A", "ifeq ($(A),)"])
    template = st.sampled_from(["{0}\n{2}\nendif", "{0}\n{2}\nelse {1}\n{3}\nelse\n{4}\nendif"])
    return st.builds(str.format, template, conditions, conditions, blocks, blocks, blocks)


MAKEFILES = st.recursive(
    st.sampled_from(["A = 1", "A := 0", "A ?= 1", "B = 1 # x", "B = $(A)", "B += 1", "B=1"]),
    lambda blocks: _conditional(blocks) | st.lists(blocks, min_size=2, max_size=4).map("\n".join),
)


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
@given(st.lists(MAKEFILES, min_size=2, max_size=4))
def test_a_makefile_is_read_as_make_reads_it(blocks):
    lines = enumerate("\n".join(blocks).splitlines())
    text = "".join(f"{line}\n$(info <{number}>)\n" for number, line in lines) + "all:\n"
    command = [shutil.which("make"), "-sf-"]
    said = subprocess.run(command, input=text, env={}, capture_output=True, text=True, check=True)
    read = Makefile.parse(text)
    certain, obeyed, possible = (
        set(re.findall(r"<\d+>", each)) for each in (read.certain, said.stdout, read.possible)
    )
    assert certain <= obeyed <= possible
