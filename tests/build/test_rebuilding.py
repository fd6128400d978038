"""Contents decide what is built again, and which libraries a verdict is about."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from user_code import (
    CONTROL,
    LONG_AGO,
    SCHEME,
    compile_library,
    write_inner,
    write_kem,
    write_old,
    write_wrapper,
)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "my kem"


def test_a_leak_in_a_header_with_an_old_time_is_found(kembench, folder):
    write_kem(folder, '#include "choice.h"')
    write_old(folder / "choice.h", "#define PARAM_LEAK_OTHER\n")
    before = kembench("ct", "--from", folder, "--no-dudect", "--json")
    write_old(folder / "choice.h", "#define PARAM_LEAK_INDEX\n")  # of the same size
    after = kembench("ct", "--from", folder, "--no-dudect", "--json")
    assert (before.status, after.status) == (0, 1)
    for digest in ("source_sha256", "binary_sha256"):
        assert before.json[0][digest] != after.json[0][digest]


def test_a_new_time_alone_builds_nothing(kembench, folder):
    write_kem(folder)
    assert "Building" in kembench("build", "--from", folder).stderr
    (folder / "kem.c").touch()
    assert "Building" not in kembench("build", "--from", folder).stderr


@pytest.mark.parametrize(
    ("first_lines", "name"),
    [
        ("", "kem.c"),
        ('#include "x.h"', "x.h"),  # beside the file, before the include path
        ("#include <x.h>", "first/x.h"),
        ("#include <deep/y.h>", "first/deep/y.h"),
        ("#include <errno.h>", "first/errno.h"),
        ('#if __has_include("maybe.h")\n#include "maybe.h"\n#endif', "first/maybe.h"),
        ("#include <z.h>", "system/z.h"),
        ('__asm__(".include \\"outer.inc\\"");', "second/inner.inc"),
    ],
)
def test_a_changed_or_shadowing_file_is_compiled(kembench, folder, first_lines, name):
    for file in ("second/x.h", "second/deep/y.h", "first/deep/other.h", "system/z.h"):
        write_old(folder / file, "")
    write_old(folder / "second/outer.inc", '.include "inner.inc"\n')
    write_old(folder / "second/inner.inc", "")
    paths = f'include = ["first", "second"]\ncflags = ["-isystem", "{folder}/system"]'
    write_kem(folder, first_lines, paths)
    assert kembench("build", "--from", folder).status == 0
    write_old(folder / name, '.error "planted"\n' if name.endswith(".inc") else "#error planted\n")
    result = kembench("build", "--from", folder)
    assert (result.status, "planted" in result.stderr) == (2, True)


@pytest.mark.parametrize("variable", ["CPATH", "C_INCLUDE_PATH"])
def test_the_environments_include_path_counts(kembench, folder, monkeypatch, variable):
    write_kem(folder, "#include <chosen.h>")
    write_old(folder / "good/chosen.h", "")
    write_old(folder / "bad/chosen.h", "#error planted\n")
    for choice, status in (("good", 0), ("bad", 2), ("good", 0)):
        monkeypatch.setenv(variable, str(folder / choice))
        assert kembench("build", "--from", folder).status == status


@pytest.mark.parametrize("kind", ["rcD", "rcDT"])  # T: thin, with its members outside it
def test_a_linked_archive_counts(kembench, folder, monkeypatch, kind):
    def archive(place, value):
        write_old(folder / place / "v.c", f"int value(void) {{ return {value}; }}")
        command = f"gcc -fPIC -c v.c && ar {kind} libvalue.a v.o"
        subprocess.run(command, shell=True, cwd=folder / place, check=True)
        os.utime(folder / place / "libvalue.a", LONG_AGO)

    def built(*places):
        monkeypatch.setenv("LIBRARY_PATH", ":".join(str(folder / place) for place in places))
        return Path(kembench("build", "--from", folder, "--json").json[0]["library"]).read_bytes()

    calls = "int value(void); int kembench_value(void) { return value(); }"
    write_kem(folder, calls, 'libraries = ["value"]')
    archive("a", 1)
    archive("b", 2)
    libraries = [built("a"), built("c", "b")]
    archive("b", 3)
    libraries.append(built("c", "b"))
    archive("c", 4)
    libraries.append(built("c", "b"))
    assert len(set(libraries)) == 4


def test_a_precompiled_header_in_the_folder_counts(kembench, folder):
    write_kem(folder, '#include "x.h"')
    write_old(folder / "x.h", "")
    kembench("build", "--from", folder)
    write_old(folder / "x.h.gch", "")
    assert "Building" in kembench("build", "--from", folder).stderr


def test_a_binary_with_assembly_is_the_same_in_any_build_folder(kembench, folder, monkeypatch):
    """Or a verdict from one node of a cluster would not stand for the race on another."""
    write_kem(folder)
    write_old(folder / "table.S", ".text\nlocal_label: nop\n.globl kembench_x\nkembench_x: ret\n")
    manifest = folder / "scheme.toml"
    manifest.write_text(manifest.read_text().replace('"kem.c"', '"kem.c", "table.S"'))
    binaries = []
    for name in "one", "other":
        monkeypatch.setenv("KEMBENCH_BUILD", str(folder.parent / name))
        (built,) = kembench("build", "--from", folder, "--json").json
        binaries.append(Path(built["library"]).read_bytes())
    assert b"local_label" in binaries[0]
    assert binaries[0] == binaries[1]


def test_another_build_folders_objects_are_reused_only_if_current(kembench, folder, monkeypatch):
    def build_in(name):
        monkeypatch.setenv("KEMBENCH_BUILD", str(folder.parent / name))
        return kembench("build", "--from", folder, "--json")

    def object_in(name):
        (file,) = (folder.parent / name).glob("objects/kem-*.o")
        return file

    write_kem(folder, '#include "x.h"', 'include = ["headers"]')
    write_old(folder / "headers/x.h", "")
    monkeypatch.setenv("KEMBENCH_REUSE", f"{folder.parent}/absent:{folder.parent}/one")
    first, second = build_in("one").json[0], build_in("two").json[0]
    assert object_in("one").samefile(object_in("two"))
    assert Path(first["library"]).read_bytes() == Path(second["library"]).read_bytes()

    for name, changed in (("three", "x.h"), ("four", "headers/x.h")):
        write_old(folder / changed, "#error planted\n")
        assert build_in(name).status == build_in("two").status == 2
        (folder / changed).unlink()
    assert object_in("one").exists()


def test_another_tools_build_folder_is_left_alone(kembench, tmp_path, monkeypatch):
    write_old(tmp_path / "cmake/build.ninja", "theirs")
    monkeypatch.setenv("KEMBENCH_BUILD", str(tmp_path / "cmake"))
    assert "is not kembench's" in kembench("build", "kyber512/ref").stderr
    assert (tmp_path / "cmake/build.ninja").read_text() == "theirs"


def test_a_file_that_is_saved_during_the_build_is_compiled_again(kembench, folder, tmp_path):
    write_kem(folder, '#include "choice.h"')
    write_old(folder / "choice.h", "")
    compiler = tmp_path / "cc"
    compiler.write_text(
        '#!/bin/sh\ngcc "$@" || exit\n'
        f"case \"$*\" in */kem.c*) echo '#error planted' > '{folder}/choice.h';; esac\n"
    )
    compiler.chmod(0o755)
    result = kembench("build", "--from", folder, "--cc", compiler)
    assert (result.status, "planted" in result.stderr) == (2, True)


def test_a_build_command_sees_what_changed_outside_its_folder(kembench, folder, tmp_path):
    write_old(tmp_path / "elsewhere.c", "int crypto_kem_keypair;")
    write_old(folder / "build.sh", f"gcc -shared -fPIC {tmp_path}/elsewhere.c -o kem.so")
    implementation = '[implementations.c]\nlibrary = "kem.so"\nbuild = "sh build.sh"'
    write_old(folder / "scheme.toml", SCHEME + implementation)
    assert kembench("build", "--from", folder).status == 0
    write_old(tmp_path / "elsewhere.c", "#error planted")
    assert "planted" in kembench("build", "--from", folder).stderr


@pytest.mark.parametrize("opened", [False, True])
def test_a_verdict_is_about_the_libraries_that_are_loaded(kembench, folder, opened):
    write_wrapper(folder, opened=opened)
    (library,) = kembench("check", "--from", folder, "--json").json[0]["libraries"]
    assert (library["name"], library["version"]) == ("libinner.so.1", "1.2")

    def row():
        printed = kembench("bench", "--from", folder, "--processes", 8).stdout
        assert "Libraries: libinner.so.1 1.2" in printed
        return [line for line in printed.splitlines() if line.startswith("mine/c")][-1]

    assert "pass" in row()
    write_inner(folder, CONTROL, "-DPARAM_LEAK_INDEX")
    assert "pass" not in row()


def test_plugins_in_one_process_each_get_their_own_library_of_one_name(kembench, folder):
    write_wrapper(folder / "a")
    shutil.copytree(folder / "a", folder / "b", symlinks=True)
    implementations = (f'[implementations.{x}]\nlibrary = "{x}/wrapper.so"\n' for x in "ab")
    write_old(folder / "scheme.toml", SCHEME + "".join(implementations))
    other_coins = "#include <stddef.h>\nvoid randombytes(void *, size_t);\n"
    other_coins += "void skip(unsigned char *x, size_t n) { randombytes(x, n); *x ^= 1; }"
    write_old(folder / "skip.c", other_coins)
    compile_library(folder / "skip.o", "-c", "skip.c")
    write_inner(folder / "b", CONTROL, "-Drandombytes=skip", folder / "skip.o")
    result = kembench("check", "--from", folder, "mine/b", "--only", "differential-run", "--json")
    assert result.verdicts()["differential run"]["status"] == "fail"
