"""`new --wrap`, on the toy of tests/foreign dressed as other people's sources and libraries."""

import shutil
import subprocess
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from layouts import FIPS202, FIPS202_H, FOREIGN, KEM, MODEL, glue, state, statuses, write

from kembench.workflows.wrap.declarations import functions_in, integer
from kembench.workflows.wrap.interface import interfaces_among

SIZES = {"pk": 32, "sk": 64, "ct": 64, "ss": 32}
HEADER = """
#include <stdbool.h>
#include <stddef.h>
#define TOY_PUBLIC_KEY_SIZE 32u
#define TOY_CPA_SECRET_KEY_SIZE 32
#define TOY_SECRET_KEY_SIZE (2 * TOY_PUBLIC_KEY_SIZE)
#define TOY_CIPHERTEXT_SIZE 64
#define TOY_SHARED_SECRET_SIZE 32
void toy_keygen_derand(unsigned char *sk, unsigned char *pk, const unsigned char seed[32]);
bool toy_encaps_derand(const unsigned char *pk, unsigned char *ct, unsigned char *ss,
                       const unsigned char coins[32]);
int toy_decaps(unsigned char *ss, const unsigned char *sk, const unsigned char *ct, size_t ct_len);
"""
FACE = """
#include "toy.h"
static const unsigned char *served;
static void randombytes(unsigned char *out, size_t n) { __builtin_memcpy(out, served, n); }
#include "inner.inc"
void toy_keygen_derand(unsigned char *sk, unsigned char *pk, const unsigned char seed[32]) {
    served = seed;
    inner_keypair(pk, sk);
}
bool toy_encaps_derand(const unsigned char *pk, unsigned char *ct, unsigned char *ss,
                       const unsigned char coins[32]) {
    served = coins;
    return inner_enc(ct, ss, pk) == 0;
}
int toy_decaps(unsigned char *ss, const unsigned char *sk, const unsigned char *ct, size_t ct_len) {
    return ct_len == 64 ? inner_3(ss, ct, sk) : -1;
}
"""


@pytest.fixture
def wrap(kembench, tmp_path):
    """Drafts a manifest, and returns its folder and its text."""

    def run(path):
        result = kembench("new", "theirs", "--wrap", path)
        assert result.status == 0, result.stderr
        return tmp_path / "out/theirs", (tmp_path / "out/theirs/scheme.toml").read_text()

    return run


def passes_the_model(passes, folder, text):
    write(folder, {"model.py": MODEL, "scheme.toml": 'model = "model.py"\n' + text})
    return statuses(passes("kat", "--from", folder), None) == {"against the model": "pass"}


def shared_library(folder, *sources):
    (folder / "lib").mkdir()
    command = ["gcc", "-shared", "-fPIC", "-w", "-Iinclude", *sources, "-o", "lib/libtoy.so"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "lib/libtoy.so"


@pytest.fixture
def seeded(tmp_path):
    """Functions that take their coins, in an order and with results of their own."""
    files = {
        "include/toy.h": HEADER,
        "src/toy.c": FACE,
        "src/inner.inc": KEM,
        "src/glue.h": glue("fips202.h").replace("crypto_kem_", "inner_").replace("_dec", "_3"),
        "src/fips202.c": FIPS202,
        "src/fips202.h": FIPS202_H,
    }
    return write(tmp_path / "seeded", files)


def test_sources_with_odd_names_and_a_generator_of_their_own(tmp_path, wrap, passes):
    tree = shutil.copytree(FOREIGN, tmp_path / 'it\'s "theirs"')
    sizes = "".join(f"#define {part.upper()}_BYTES {size}\n" for part, size in SIZES.items())
    write(tree, {"glue.h": (tree / "glue.h").read_text() + sizes, "tests/helper.c": "#error\n"})
    before = state(tree)
    folder, text = wrap(tree)
    assert state(tree) == before
    entry = tomllib.loads(text)["implementations"]["theirs"]
    assert entry["symbols"] == {"keypair": "gen", "enc": "wrap", "dec": "unwrap"}
    assert "# guess: get_entropy is where the code gets its random bytes\nrandombytes" in text
    assert "# guess: they are PK_BYTES, SK_BYTES, CT_BYTES, SS_BYTES\nsizes" in text
    assert passes_the_model(passes, folder, text)


def test_a_library_is_called_as_its_header_says(seeded, wrap, passes):
    folder, text = wrap(shared_library(seeded, "src/toy.c", "src/fips202.c"))
    assert tomllib.loads(text)["implementations"]["theirs"]["calls"] == {
        "keypair": "void toy_keygen_derand(sk, pk, coins[32])",
        "enc": "bool toy_encaps_derand(pk, ct, ss, coins[32])",
        "dec": "toy_decaps(ss, sk, ct, ct_len)",
    }
    assert passes_the_model(passes, folder, text)


def test_a_makefile_gives_each_level_and_a_known_name_its_scheme(seeded, wrap):
    makefile = """
        lib: libsmall.a libmlkem512.a
        libsmall.a: ; cc -Iinclude -c src/toy.c src/fips202.c && ar rc $@ toy.o fips202.o
        libmlkem512.a: ; cc -DLARGE -c large.c && ar rc $@ large.o
    """
    large = """
        int mlkem512_keypair(char pk[800], char sk[1632]) { return randombytes(sk, 64); }
        int mlkem512_enc(char ct[768], char ss[32], char *pk) {}
        int mlkem512_dec(char *ss, char *ct, char *sk) {}
        int decaps(void) {}
    """
    _, text = wrap(write(seeded, {"Makefile": makefile, "large.c": large}))
    manifest = tomllib.loads(text)
    assert manifest["schemes"] == {"theirs-32": {"sizes": SIZES}}
    small, large = manifest["implementations"].values()
    assert (small["include"], len(small["sources"])) == (["../../seeded/include"], 2)
    assert (large["schemes"], large["cflags"]) == (["mlkem512"], ["-DLARGE"])
    assert "# guess: the functions are named after mlkem512" in text


def test_the_sizes_of_a_library_with_no_header_are_measured(tmp_path, wrap):
    files = {"a/kem.c": KEM, "a/glue.h": glue("fips202.h"), "a/fips202.h": FIPS202_H}
    tree = write(tmp_path / "bare", files | {"a/fips202.c": FIPS202})
    _, text = wrap(shared_library(tree, "a/kem.c", "a/fips202.c"))
    assert tomllib.loads(text)["schemes"]["theirs"]["sizes"] == SIZES
    assert "# guess: with no header" in text


@pytest.mark.parametrize(
    ("name", "more", "message"),
    [
        ("gone", [], "does not exist"),
        ("a.c", [], "or a shared library, and this is neither"),
        (".", [], "gone.h: No such file"),
        (".", ["--family"], "--wrap cannot go with"),
    ],
)
def test_what_cannot_be_wrapped_is_explained(tmp_path, kembench, name, more, message):
    folder = write(tmp_path / "code", {"a.c": '#include "gone.h"\n'})
    result = kembench("new", "theirs", "--wrap", folder / name, *more)
    assert (result.status, message in result.stderr) == (2, True), result.stderr
    assert not (tmp_path / "out/theirs").exists()


def test_the_inner_encryption_scheme_and_levels_that_are_not_built_are_passed_over():
    def declared(prefix, end):
        return "".join(f"int {prefix}{op}(char *, char *){end}" for op in ("KeyGen", "Enc", "Dec"))

    code = declared("indcpa_", "{}") + declared("Toy512", ";") + declared("Toy768", "{}")
    (interface,) = interfaces_among(functions_in(code))
    assert interface.functions["dec"].name == "Toy768Dec"


@given(st.integers(0, 9999), st.integers(1, 99), st.integers(0, 8), st.text(max_size=30))
def test_sizes_are_computed_as_in_c(a, b, c, noise):
    assert integer(f"((size_t)({a}u + {b:#x}) * {b}UL / 8) << {c}") == (a + b) * b // 8 << c
    assert integer(f"sizeof(key) + {a}") is None
    assert isinstance(integer(noise), int | None)
    assert all(name in noise for name in functions_in(noise))
