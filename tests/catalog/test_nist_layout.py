"""NIST packages, and other folders with an api.h."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from layouts import FIPS202, FIPS202_H, KEM, api, glue, state, statuses, write

from kembench.catalog import Catalog
from kembench.catalog.importers.commands import Commands
from kembench.errors import InputError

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


MAIN = "#error a program is left out\nint main(void) {\n}\n"
DEC = "int crypto_kem_dec(void) {\n}\n"
# As an intrinsic does without its -m flag, this fails only when code is generated.
NEEDS_MORE_FLAGS = 'int crypto_kem_dec(int x) {\n__asm__("" : : "i"(x));\n}\n'


def ids(*paths):
    return [plugin.id for plugin in Catalog.load(paths).outside]


def files_of(tree):
    plugins = Catalog.load([tree]).outside
    return {p.id: [str(f.parent.relative_to(tree)) for f in p.vector_files] for p in plugins}


def answers(title, sk=64):
    lengths = {"seed": 48, "pk": 32, "sk": sk, "ct": 64, "ss": 32}
    return f"# {title}\n\ncount = 0\n" + "".join(f"{k} = {'00' * n}\n" for k, n in lengths.items())


@pytest.mark.parametrize(("fast", "folder"), [(1, "fast"), (0, "sym")])
def test_a_makefile_chooses_between_files_of_one_name(nist, fast, folder):
    makefile = f"""
        FAST := {fast}
        SOURCES = kem.c
        ifeq ($(FAST), $(shell echo 1))
            SOURCES += $(wildcard fast/*.c)
            CFLAGS += -DFAST
        else
            SOURCES += sym/fips202.c
        endif
        kat: $(SOURCES:.c=.o) gone.h ; $(CC) -o $@ PQCgenKAT_kem.c $(filter %.o,$^)
    """
    home = nist / "Optimized_Implementation/Toy+"
    write(home, {"Makefile": makefile.replace("\n", "\r\n"), "fast/fips202.c": "", "kem.c": DEC})
    (unit,) = Catalog.load([home]).outside[0].build_plan.units
    assert unit.sources == (home / "kem.c", home / folder / "fips202.c")
    assert ("-DFAST" in unit.flags) == bool(fast)


@pytest.fixture
def collection(nist, tmp_path, monkeypatch):
    """Shared sources, a namespace macro, a generated file, and two levels in one folder."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    makefile = r"""
        ROOT = ../../..
        include $(ROOT)/rules.mk
        $(shell mkdir -p obj; echo changed > ../../../common/fips202.c; echo changed > linked.h)
        all: one two
        one: CFLAGS += -DLEVEL=1
        two: CFLAGS += -DLEVEL=2
        one two: kem.c made.c $(wildcard $(ROOT)/common/*.c) ; $(CC) $(CFLAGS) $^ test.c -o $@
        made.c: made.txt ; sed s/NAME/helper/ $< > $@
    """
    header = """
        #define toy1_PUBLICKEYBYTES 32
        #define toy1_SECRETKEYBYTES 32 + 32
        #define toy1_CIPHERTEXTBYTES 64
        #define toy1_BYTES 32
        #define toy2_PUBLICKEYBYTES 32
        #define toy2_SECRETKEYBYTES 96
        #define toy2_CIPHERTEXTBYTES 64
        #define toy2_BYTES 32
        int toy1_keypair(unsigned char *pk, unsigned char *sk);
    """
    names = """
        #define JOIN(level, name) NAMESPACE(level, name)
        #define crypto_kem_keypair JOIN(LEVEL, keypair)
        #define crypto_kem_enc JOIN(LEVEL, enc)
        #define crypto_kem_dec JOIN(LEVEL, dec)
        void crypto_kem_keypair(unsigned char *pk, unsigned char *sk);
        void helper(void), ticks(void);
    """
    kem = KEM.replace("int KEYPAIR", "void KEYPAIR").replace("int DEC", "int crypto_kem_dec")
    kem = kem.replace("BYTES);\n    return 0;", "BYTES);\n    helper();\n    ticks();", 1)
    home = "crypto_kem/toy/clean"
    files = {
        "rules.mk": r"CFLAGS = -I$(ROOT)/common -DNAMESPACE\(l,s\)=toy\#\#l\#\#_\#\#s",
        "common/fips202.c": FIPS202,
        "common/fips202.h": FIPS202_H,
        "common/randombytes.c": "#error the loader's is used\n",
        "common/randombytes.h": "int randombytes(unsigned char *, unsigned long);\n",
        "KAT/toy1/PQCkemKAT_64.rsp": (nist / "KAT/Toy+/PQCkemKAT_64.rsp").read_text(),
        "KAT/toy3/PQCkemKAT_128.rsp": answers("Toy3", 128).replace("pk = ", "pk = 00"),
        f"{home}/Makefile": makefile,
        f"{home}/api.h": header,
        f"{home}/kem.h": names,
        f"{home}/kem.c": kem,
        f"{home}/glue.h": glue("kem.h", "fips202.h", "randombytes.h"),
        f"{home}/made.txt": "void NAME(void) {}\n",
        f"{home}/test.c": '#include "ticks.c"\n' + MAIN,
        f"{home}/ticks.c": "void ticks(void) {\n}\n",
        f"{home}/unused.c": "#error the Makefile does not name it\n",
    }
    tree = write(tmp_path / "collection", files)
    (tree / home / "linked.h").symlink_to(tree / "common/fips202.h")
    return tree


def test_a_package_is_built_as_its_makefile_says_and_is_only_read(collection, passes):
    before = state(collection)
    assert ids(collection) == ["toy1/clean", "toy2/clean"]
    result = passes("kat", "--from", collection, "toy1")
    assert statuses(result, None) == {"toy1/PQCkemKAT_64.rsp": "pass"}
    assert "no plug-in is checked against KAT/toy3/PQCkemKAT_128.rsp." in result.stderr
    assert state(collection) == before


def test_a_generated_file_follows_its_input_and_a_failure_stays_with_its_plugin(
    collection, nist, kembench
):
    def generated():
        (plugin, _) = Catalog.load([collection]).outside
        files = (file for unit in plugin.build_plan.units for file in unit.sources)
        return next(file for file in files if file.name == "made.c").read_text()

    home = collection / "crypto_kem/toy/clean"
    assert generated() == "void helper(void) {}\n"
    write(home, {"made.txt": "NAME\n"})
    assert generated() == "helper\n"
    (home / "made.txt").unlink()
    result = kembench("kat", "--from", collection, "--from", nist, "toy1", "toyplus/ref", "--json")
    assert result.status == 2
    assert set(statuses(result, "toyplus/ref").values()) == {"pass"}
    details = " ".join(result.verdicts("toy1/clean")["build"]["details"])
    assert "make did not write made.c" in details


def test_a_wrong_implementation_does_not_fail_the_one_that_has_the_known_answers(nist, kembench):
    wrong = FIPS202.replace("round < 24", "round < 23")
    write(nist, {"Optimized_Implementation/Toy+/sym/fips202.c": wrong})
    result = kembench("kat", "--from", nist, "--json")
    assert statuses(result, "toyplus/ref")["against toyplus/opt"] == "not applicable"
    assert set(statuses(result, "toyplus/opt").values()) == {"fail"}


def test_a_bad_path_leaves_the_other_paths_their_verdicts(nist, tmp_path, kembench):
    other = write(tmp_path / "library", {"src/native/api.h": "#error no KEM's header\n"})
    with pytest.raises(InputError, match=r"no api\.h of a KEM(.|\n)*new NAME --wrap") as raised:
        Catalog.load([other])
    assert "native" not in str(raised.value)
    result = kembench("list", "--from", other, "--from", nist, "--json")
    assert (result.status, len(result.json)) == (2, 2)
    assert "--wrap" in result.stderr


def test_answers_are_found_by_folder_title_and_variant(tmp_path):
    def folder(name, title):
        return {f"{name}/api.h": f"{api()}#define CRYPTO_ALGNAME {title}\n", f"{name}/kem.c": ""}

    files = {
        **folder("Reference_Implementation_KEM", '"u" "Toy"'),
        **folder("AVX_Implementation_KEM/kem-90s/include", '"uToy"'),
        **folder("AVX_Implementation_KEM/kem-aes", '"uToy"'),
        **folder("Variants/other/ref", '"Other"'),
        "KAT/PQCkemKAT_64.rsp": answers("uToy"),
        "KAT/avx/90s/PQCkemKAT_64.rsp": answers("uToy"),
    }
    assert files_of(write(tmp_path, files)) == {
        "utoy-90s/avx": ["KAT/avx/90s"],
        "utoy-aes/avx": [],
        "utoy/ref": ["KAT"],
        "other/ref": [],
    }


def test_where_names_disagree_the_verdict_names_the_file_that_fits(nist, tmp_path, kembench):
    tree = tmp_path / "tree"
    home = shutil.copytree(nist / "Optimized_Implementation/Toy+", tree / "Variants/Toy+-90s/ref")
    right = (nist / "KAT/Toy+/PQCkemKAT_64.rsp").read_text()
    wrong = re.sub(r"(?<=ss = )\w{8}", "00000000", right)
    for variant, expected in (right, {"Toy+-90s": "pass"}), (wrong, {"Toy+": "fail"}):
        write(tree / "KAT", {"Toy+/PQCkemKAT_64.rsp": wrong, "Toy+-90s/PQCkemKAT_64.rsp": variant})
        verdicts = statuses(kembench("kat", "--from", home, "--json"), None)
        assert {name.partition("/")[0]: status for name, status in verdicts.items()} == expected


def test_a_wrong_size_in_api_h_is_a_finding_and_does_not_hide_the_answers(nist, kembench):
    header = nist / "Optimized_Implementation/Toy+/api.h"
    header.write_text(header.read_text().replace("SECRETKEYBYTES 64", "SECRETKEYBYTES 96"))
    result = kembench("kat", "--from", header.parent, "--json")
    assert "sk has 64 bytes, not 96" in result.verdicts()["PQCkemKAT_64.rsp"]["summary"]


def test_commands_are_followed_through_folders_objects_and_archives():
    commands = Commands(lambda path: path)
    text = """
make[1]: Entering directory '/p/lib'
echo "it's compiling" && ccache gcc-12 -O3 -D A=1 -Iinc -c a.c -o obj/a.o 2>/dev/null
cd asm; as b.s \\
   -o ../obj/b.o
ar rcs libk.a obj/*.o
make[1]: Leaving directory '/p/lib'
gcc -MM main.c > main.d
X=1 python3 gen.py | sed s/a/b/ > table.h
cc -z noexecstack -o kat main.c -Llib -lk -lcrypto
"""
    commands.read(text, Path("/p"))
    library, program = commands.outputs
    assert (library.name, program.name, program.libraries) == ("libk.a", "kat", ("crypto",))
    assert list(map(str, program.sources)) == ["/p/main.c", "/p/lib/a.c", "/p/lib/asm/b.s"]
    options = program.sources[Path("/p/lib/a.c")]
    assert (options.macros, options.include) == (("-DA=1",), (Path("/p/lib/inc"),))
    assert commands.written == [Path("/p/table.h")]


@given(st.lists(st.text("aB1_(),#\"' ;&|>$\\=", min_size=1), max_size=4), st.text(max_size=40))
def test_macros_arrive_as_the_shell_would_pass_them(macros, noise):
    flags = tuple(f"-D{macro}" for macro in macros)
    commands = Commands(lambda path: path)
    commands.read(f"{shlex.join(['gcc', *flags, 'a.c'])}\n{noise}", Path("/p"))
    assert commands.outputs[0].sources[Path("/p/a.c")].macros == flags


def test_the_sizes_are_those_of_the_file_that_names_nists_function(tmp_path):
    files = {
        "Makefile": "all: ; cc inner.c kem.c\n",
        "inner.c": "int toy_decapsulate(void) {\n}\n",
        "kem.c": '#include "sizes.h"\nextern int crypto_kem_dec(void);\n',
        "sizes.h": f"{api()}inline {DEC}",
    }
    assert ids(write(tmp_path / "toy", files)) == ["toy/default"]


def test_the_header_may_have_another_name_or_be_linked_by_the_makefile(tmp_path):
    makefile = """
        all: a b
        a b: ; ln -sf $@.h api.h; cc kem.c -o $@
    """
    files = {
        "ref/Makefile": makefile,
        "ref/kem.c": '#include "api.h"\n' + NEEDS_MORE_FLAGS,
        "ref/a.h": f'#ifndef H\n#define H\n{api()}#define CRYPTO_ALGNAME "A"\n#endif\n',
        "ref/KAT/PQCkemKAT_64_shake.rsp": answers("A").replace("ss = 00", "ss = 11"),
        "ref/KAT/PQCkemKAT_64.rsp": answers("A"),
    }
    files["ref/b.h"] = files["ref/a.h"].replace("64", "96").replace('"A"', '"B"')
    tree = write(tmp_path, files)
    for _ in "before make has run there", "and after":
        a, b = Catalog.load([tree]).outside
        assert [(p.id, p.scheme.sizes.ct) for p in (a, b)] == [("a/ref", 64), ("b/ref", 96)]
        files = [[file.stem for file in each] for each in (a.vector_files, a.other_vector_files)]
        assert files == [["PQCkemKAT_64"], ["PQCkemKAT_64_shake"]]
        shutil.copy(tree / "ref/b.h", tree / "ref/api.h")
