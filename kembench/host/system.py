"""The system packages that kembench needs. Standard library only: the launcher uses it first."""

import functools
import os
import platform
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from kembench.errors import ToolError
from kembench.host.paths import cache_root, data_root

JMH_VERSION = "1.37"  # as in harness/jvm/pom.xml
CURRENT_GCC = 15  # which the tests build with, beside the system's


@dataclass(frozen=True)
class Package:
    name: str  # in Debian
    purpose: str
    needed_for: str
    program: str = ""
    header: str = ""
    compiler: str = ""  # which must find one of `libraries`
    libraries: tuple[str, ...] = ()
    tex_file: str = ""


_CORTEX_M4_GCC = "arm-none-eabi-gcc"
_AARCH64_GCC = "aarch64-linux-gnu-gcc"
# Some builds of clang put the architecture in the folder's name, and others in the file's.
_LIBFUZZER = ("libclang_rt.fuzzer.a", f"libclang_rt.fuzzer-{platform.machine()}.a")
MAVEN = Package("maven", "to fetch JMH", "jmh", "mvn")
# Only version 4 has that header.
ZYDIS = Package("libzydis-dev", "the trace on the real CPU", "trace", header="Zydis/Disassembler.h")
MAKE = Package("make", "the Makefiles of imported code", "test", program="make")

PACKAGES = (
    Package("gcc", "the C compiler", "build", program="gcc"),
    Package("libc6-dev", "the C library's headers", "build", header="stdio.h"),
    Package("ninja-build", "the build", "build", program="ninja"),
    Package("g++", "the C++ harness", "c++", program="g++"),
    Package("libbenchmark-dev", "Google Benchmark", "bench", header="benchmark/benchmark.h"),
    Package("libgtest-dev", "GoogleTest", "check", header="gtest/gtest.h"),
    Package("valgrind", "the taint check", "ct", program="valgrind", header="valgrind/memcheck.h"),
    ZYDIS,
    Package("libssl-dev", "the OpenSSL plug-ins", "openssl", header="openssl/evp.h"),
    MAKE,
    Package("chromium", "the test of the HTML", "test", program="chromium"),
    Package("texlive-latex-recommended", "the test of the LaTeX", "test", program="pdflatex"),
    Package("texlive-publishers", "the classes of LNCS and IEEE", "test", tex_file="llncs.cls"),
    Package("texlive-fonts-recommended", "IEEE's fonts", "test", tex_file="ptmr7t.tfm"),
    Package("slurmctld", "the test of --slurm", "test", program="/usr/sbin/slurmctld"),
    Package("slurmd", "its node", "test", program="/usr/sbin/slurmd"),
    Package("slurm-client", "its commands", "test", program="sbatch"),
    Package("munge", "its authentication", "test", program="/usr/sbin/munged"),
    Package("clang-19", "the second compiler", "clang", program="clang-19"),
    Package("libclang-rt-19-dev", "libFuzzer", "fuzz", compiler="clang-19", libraries=_LIBFUZZER),
    Package("clang-format-19", "the C formatter", "lint", program="clang-format-19"),
    Package("clang-tidy-19", "the C linter", "lint", program="clang-tidy-19"),
    Package("gcc-arm-none-eabi", "the Cortex-M4 compiler", "cortex-m4", _CORTEX_M4_GCC),
    Package(
        "libnewlib-arm-none-eabi",
        "its C library",
        "cortex-m4",
        compiler=_CORTEX_M4_GCC,
        libraries=("libc.a",),
    ),
    Package("qemu-system-arm", "the emulated board", "cortex-m4", "qemu-system-arm"),
    Package("gcc-aarch64-linux-gnu", "the 64-bit Arm compiler", "aarch64", _AARCH64_GCC),
    Package(
        "libc6-dev-arm64-cross",
        "its C library",
        "aarch64",
        compiler=_AARCH64_GCC,
        libraries=("libc.so",),
    ),
    Package("qemu-user", "the emulated 64-bit Arm", "aarch64", "qemu-aarch64"),
    Package("g++-aarch64-linux-gnu", "the harness for Arm", "test", "aarch64-linux-gnu-g++"),
    Package("default-jdk-headless", "Java 17 or later", "jvm", "javac"),
)

_MAIN_JOB = {"build", "c++", "bench", "check", "ct", "openssl"}
_TARGETS = {"cortex-m4", "aarch64", "jvm"}
_NEEDS = {
    "list": set(),
    "analyze": set(),
    "report": set(),
    "doctor": set(),
    "build": {"build"},
    "kat": {"build"},
    "new": set(),
    "export": {"build"},
    "check": {"build", "c++", "check"},
    "ct": {"build", "ct"},
    "bench": {"build", "c++", "bench"},
    "profile": {"build", "c++", "bench"},
    "count": {"ct"},
    "completion": set(),
    "test": _MAIN_JOB | _TARGETS | {"test", "clang", "fuzz", "trace"},
    "lint": _MAIN_JOB | {"cortex-m4", "aarch64", "jvm", "clang", "lint", "trace"},
}
_NEEDS_OF_OPTIONS = {"--fuzz": {"clang", "fuzz"}, "--sanitize": {"ct"}, "--best": {"ct"}}


def packages_for(command: str, target: str = "", arguments: Iterable[str] = ()) -> list[Package]:
    arguments = list(arguments)
    if "--slurm" in arguments:  # the nodes need them, and each job looks for itself
        return []
    further = (_NEEDS_OF_OPTIONS.get(word.partition("=")[0], set()) for word in arguments)
    needs = _NEEDS.get(command, _MAIN_JOB).union(*further)
    if needs and target in _TARGETS:
        needs = {"build", target}
    return [package for package in PACKAGES if package.needed_for in needs]


def helpful_for(command: str, target: str, arguments: Iterable[str]) -> list[Package]:
    """Those that only some code needs, and that the command can do without."""
    options = [word.partition("=")[0] for word in arguments]
    runs_ct = any(each.needed_for == "ct" for each in packages_for(command, target, options))
    helpful = [ZYDIS] if runs_ct and platform.machine() == "x86_64" else []
    return [*helpful, MAKE] if "--from" in options else helpful


def packages_of(target: str) -> list[Package]:
    return [package for package in PACKAGES if package.needed_for == target]


def _jmh_folder() -> Path:
    return cache_root() / f"jmh-{JMH_VERSION}"


def jmh_jars() -> list[Path]:
    return sorted(_jmh_folder().glob("*.jar"))


def jmh_is_missing() -> bool:
    return len(jmh_jars()) < 4  # its core, its annotation processor, and two libraries


def jmh_command() -> list[str]:
    """Debian 12 has no JMH, so Maven fetches it."""
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
    pom = data_root() / "harness" / "jvm" / "pom.xml"
    return ["mvn", "-q", "-B", "-f", str(pom), goal, f"-DoutputDirectory={_jmh_folder()}"]


def current_gcc_folder() -> Path:
    return cache_root() / f"gcc-{CURRENT_GCC}"


def current_gcc_is_missing() -> bool:
    return not all(os.path.exists(current_gcc_folder() / "bin" / name) for name in ("gcc", "g++"))


def current_gcc_command() -> list[str]:
    """Debian 12 has only gcc 12, so it comes from conda-forge."""
    options = ["--yes", "--quiet", "--override-channels", "--channel=conda-forge"]
    wanted = [f"gcc={CURRENT_GCC}", f"gxx={CURRENT_GCC}"]
    return ["micromamba", "create", *options, f"--prefix={current_gcc_folder()}", *wanted]


def library_of(compiler: str, name: str) -> Path | None:
    """Where the compiler finds this file."""
    if not shutil.which(compiler):
        return None
    command = [compiler, f"-print-file-name={name}"]
    said = subprocess.run(command, capture_output=True, check=False).stdout
    path = Path(os.fsdecode(said).strip())  # the bare name, if it finds none
    return path if path.is_absolute() and path.is_file() else None


def _has_library(package: Package) -> bool:
    return any(library_of(package.compiler, name) for name in package.libraries)


@functools.cache
def aarch64_sysroot() -> Path:
    """The folder whose lib/ holds the dynamic loader that the cross compiler links with."""
    loader = library_of(_AARCH64_GCC, "ld-linux-aarch64.so.1")
    if loader is None:
        raise ToolError(f"{_AARCH64_GCC} does not find its dynamic loader")
    return loader.parent.resolve().parent


def has_tex_file(name: str) -> bool:
    if not shutil.which("kpsewhich"):
        return False
    return subprocess.run(["kpsewhich", name], capture_output=True, check=False).returncode == 0


def missing(packages: Iterable[Package]) -> list[Package]:
    wanted = list(packages)
    headers = _headers_found([package.header for package in wanted if package.header])
    return [
        package
        for package in wanted
        if (package.program and not shutil.which(package.program))
        or (package.header and package.header not in headers)
        or (package.libraries and not _has_library(package))
        or (package.tex_file and not has_tex_file(package.tex_file))
    ]


def require(packages: Iterable[Package]) -> None:
    if absent := missing(packages):
        names = " ".join(package.name for package in absent)
        raise ToolError(f"missing: {describe(absent)}. On Debian: apt-get install {names}")


def _headers_found(headers: list[str]) -> set[str]:
    if not headers or not shutil.which("gcc"):
        return {header for header in headers if os.path.exists(f"/usr/include/{header}")}
    probe = "".join(f'#if __has_include(<{header}>)\n"{header}"\n#endif\n' for header in headers)
    command = ["gcc", "-E", "-P", "-x", "c", "-"]
    found = subprocess.run(command, input=probe, capture_output=True, text=True, check=False)
    return set(found.stdout.replace('"', "").split())


def describe(packages: Iterable[Package]) -> str:
    return ", ".join(f"{package.name} ({package.purpose})" for package in packages)
