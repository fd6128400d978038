"""Small KEMs in a user's folder, as sources or as a wrapper over a second library."""

import os
import subprocess

from conftest import ROOT

SCHEME = '[schemes.mine]\nrejection = "implicit"\nsizes = { pk = 32, sk = 32, ct = 64, ss = 32 }\n'
CONTROL = ROOT / "ctcheck/controls/control.c"
COMMON = [ROOT / "schemes/common" / name for name in ("keccak.c", "keccak_f1600.c")]
LONG_AGO = (10**9, 10**9)


def write_old(path, text):
    """As tar, mv and cp -p leave a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, LONG_AGO)


def write_kem(folder, first_lines="", settings=""):
    write_old(folder / "kem.c", f"{first_lines}\n{CONTROL.read_text()}")
    sources = 'sources = ["kem.c"]\ncommon = ["keccak.c", "keccak_f1600.c"]'
    write_old(folder / "scheme.toml", f"{SCHEME}[implementations.c]\n{sources}\n{settings}")


WRAPPER = """
typedef unsigned char byte;
#ifdef OPENED
#include <dlfcn.h>
#define INNER(name) ((int (*)())dlsym(dlopen(OPENED, RTLD_NOW), "inner_" #name))
#else
int inner_keypair(), inner_enc(), inner_dec();
#define INNER(name) inner_##name
#endif
int crypto_kem_keypair(byte *pk, byte *sk) { return INNER(keypair)(pk, sk); }
int crypto_kem_enc(byte *ct, byte *ss, byte *pk) { return INNER(enc)(ct, ss, pk); }
int crypto_kem_dec(byte *ss, byte *ct, byte *sk) { return INNER(dec)(ss, ct, sk); }
"""


def compile_library(output, *arguments):
    output.parent.mkdir(parents=True, exist_ok=True)
    command = ["gcc", "-std=gnu11", "-O1", "-shared", "-fPIC", "-o", output, *arguments]
    subprocess.run(command, check=True, cwd=output.parent)


def write_inner(folder, source=CONTROL, *flags):
    names = [f"-Dcrypto_kem_{name}=inner_{name}" for name in ("keypair", "enc", "dec")]
    arguments = [source, *COMMON, *names, "-DCRYPTO_BYTES=32", f"-I{ROOT}/schemes", *flags]
    compile_library(folder / "libinner.so.1.2", *arguments, "-Wl,-soname,libinner.so.1")
    (folder / "libinner.so.1").unlink(missing_ok=True)
    (folder / "libinner.so.1").symlink_to("libinner.so.1.2")


def write_wrapper(folder, *, opened=False):
    """A prebuilt plug-in whose work is all in a second library."""
    write_old(folder / "wrapper.c", WRAPPER)
    write_inner(folder)
    linked = ["-L.", "-l:libinner.so.1", "-Wl,-rpath,$ORIGIN"]
    flags = [f'-DOPENED="{folder}/libinner.so.1"'] if opened else linked
    compile_library(folder / "wrapper.so", "wrapper.c", *flags)
    write_old(folder / "scheme.toml", f'{SCHEME}[implementations.c]\nlibrary = "wrapper.so"\n')
