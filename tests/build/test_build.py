"""Building: the face of a library, incremental builds, and failures."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, available
from elftools.elf.elffile import ELFFile
from shipped import FAMILIES, of_family

from kembench.build.macros import MacroScan
from kembench.catalog.manifest import STANDARD_SYMBOLS
from kembench.host.paths import build_root


def copy_of_control(folder):
    shutil.copytree(ROOT / "ctcheck/controls", folder)
    return folder


@pytest.mark.parametrize("family", FAMILIES)
def test_a_library_exports_its_face_and_nothing_else(kembench, family):
    plugins = of_family(family, "@covering")
    for entry in kembench("build", *plugins, "--json").json:
        assert Path(entry["library"]).is_absolute()
        with open(entry["library"], "rb") as file:
            elf = ELFFile(file)
            symbols = [s for s in elf.get_section_by_name(".dynsym").iter_symbols() if s.name]
            writable = sum(elf.get_section_by_name(name)["sh_size"] for name in (".data", ".bss"))
        exported = {s.name for s in symbols if s["st_shndx"] != "SHN_UNDEF"}
        imported = {s.name for s in symbols if s["st_info"]["bind"] == "STB_GLOBAL"} - exported
        assert exported in map(set, STANDARD_SYMBOLS.values())
        assert {name for name in imported if not name.startswith(("mem", "__"))} <= {
            "randombytes",
            "crypto_declassify",
        }
        assert writable <= 16  # the C runtime's own two words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("int k;", ""),
        ("#ifdef PARAM_HASH_SHA2\n#endif", ""),
        ("int k = PARAM_\\\nK;", "K"),
        ('#if 0\n # include "inner.h"\n#endif', "K"),
        ("#include <inner.h>", "K"),
        ("#define USES(x) PARAM_HASH_##x", "HASH_SHA3"),
        ("#include HEADER", "K HASH_SHA3"),
    ],
)
def test_a_file_gets_every_macro_that_it_may_read(tmp_path, text, expected):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/inner.h").write_text('#include "../lib/inner.h"\n#include "deep.h"')
    (tmp_path / "lib/deep.h").write_text("enum { K = PARAM_K };")
    (tmp_path / "a.c").write_text(text)
    flags = ["-DPARAM_K=1", "-DPARAM_HASH_SHA3=1"]
    needed = MacroScan().needed(flags, tmp_path / "a.c", [tmp_path / "lib"])
    assert needed == [f"-DPARAM_{name}=1" for name in expected.split()]


def test_builds_are_incremental_and_share_common_objects(kembench, tmp_path):
    folder = copy_of_control(tmp_path / "a $folder: with 'odd' #characters")
    header = folder / "extra.h"
    header.write_text("")
    source = folder / "control.c"
    source.write_text('#include "extra.h"\n' + source.read_text())

    def check():
        return kembench("check", "--from", folder, "control-clean", "--json").json[0]

    first = check()
    assert first["status"] == "pass"
    assert check()["source_sha256"] == first["source_sha256"]
    header.write_text("#define planted_leak another_name\n#define PARAM_LEAK_INDEX\n")
    changed = check()
    assert changed["source_sha256"] != first["source_sha256"]
    assert changed["binary_sha256"] != first["binary_sha256"]

    library = Path(kembench("build", "mlkem512/ref", "kyber768/ref", "--json").json[0]["library"])
    before = library.stat().st_mtime_ns
    kembench("build", "mlkem512/ref", "kyber768/ref")
    assert library.stat().st_mtime_ns == before
    files = [
        Path(c["file"]).name
        for c in json.loads((build_root() / "compile_commands.json").read_text())
    ]
    assert (files.count("keccak_f1600.c"), files.count("pke.c")) == (1, 2)


def test_a_compile_error_stays_with_its_plugin_and_no_stale_library_runs(kembench, tmp_path):
    folder = copy_of_control(tmp_path / "broken")
    assert kembench("check", "--from", folder).status == 0
    with (folder / "control.c").open("a") as source:
        source.write("#ifdef PARAM_LEAK_INDEX\n#error planted\n#endif\n")
    result = kembench("check", "--from", folder, "--json")
    assert result.status == 2
    assert [entry["status"] for entry in result.json] == ["pass", "pass", "not checked"]
    assert "#error planted" in result.verdicts("control-index/ref")["build"]["details"][0]
    assert result.json[2]["binary_sha256"] is None
    assert kembench("build", "--from", folder).status == 2


def test_a_sweep_builds_each_combination(passes, toy):
    result = passes("check", "--from", toy("no_fault"), "--cflags", "-O0", "--cflags=-O2")
    assert [entry["label"] for entry in result.json] == [
        "toy/no_fault (gcc -O0)",
        "toy/no_fault (gcc -O2)",
    ]
    assert result.json[0]["binary_sha256"] != result.json[1]["binary_sha256"]
    assert result.json[0]["source_sha256"] == result.json[1]["source_sha256"]


def test_flags_reach_no_shell(kembench, toy, tmp_path):
    marker = tmp_path / "marker"
    result = kembench("build", "--from", toy("no_fault"), f"--cflags=-DX='$(touch {marker}); `id`'")
    assert (result.status, marker.exists()) == (0, False)


def test_wrong_sizes_do_not_compile(kembench, tmp_path):
    (tmp_path / "scheme.toml").write_text('[schemes.v]\nlike = "kyber512"\nparameters = { dv = 5 }')
    result = kembench("build", "v/ref", "--from", tmp_path)
    assert result.status == 2
    assert "sizes.ct must be" in result.stderr


@pytest.mark.skipif(not available("kyber512/avx2"), reason="this CPU lacks AVX2")
def test_a_precompiled_header_that_fails_is_the_plugins_error(kembench, tmp_path):
    compiler = tmp_path / "cc"
    compiler.write_text(
        '#!/bin/sh\ncase "$*" in --version) echo "gcc (Planted) 12.1.0";;\n'
        "*c-header*) echo planted; exit 1;; esac\n"
    )
    compiler.chmod(0o755)
    result = kembench("build", "kyber512/avx2", "--cc", compiler)
    assert result.status != 0
    assert "planted" in result.stdout + result.stderr
