"""`./run.py lint`: ruff, mypy, import-linter, clang-format, clang-tidy, and warnings as errors.

`--fix` first applies the formatters and ruff's safe fixes.
"""

import argparse
import functools
import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kembench.build import Builder, Toolchain, cross, java, recipes
from kembench.build.graph import Graph
from kembench.catalog import Catalog
from kembench.catalog.backends import load_backends
from kembench.host import machine
from kembench.host.features import compiler_flags
from kembench.host.paths import build_root, data_root
from kembench.host.targets import AARCH64, CORTEX_M4
from kembench.host.workspace import Workspace

ROOT = data_root()
NATIVE_FOLDERS = ("schemes", "harness", "ctcheck", "tests")
STARTER_FLAGS = (f"-I{ROOT}/schemes/starter", "-DPARAM_N=512", "-DPARAM_Q=1409", "-DPARAM_ETA=1")
WARNINGS = ("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wvla", "-Werror")
# With this macro, clang's immintrin.h declares only the enabled instruction sets: 1 s less a file.
TIDY_FLAGS = (*WARNINGS, "-D__SCE__")


def run(command: Sequence[str | Path]) -> bool:
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(f"$ {shlex.join(map(str, command))[:300]}\n{done.stdout}{done.stderr}", flush=True)
    return done.returncode == 0


def native_files(*suffixes: str) -> list[Path]:
    files = (file for folder in NATIVE_FOLDERS for file in (ROOT / folder).rglob("*"))
    return sorted(file for file in files if file.suffix in suffixes)


def compilations_in(graph: Graph) -> list[tuple[Path, list[str]]]:
    """Without assembly, which has no linter, and generated adapters."""
    steps = (step for step in graph.steps.values() if step.rule == "compile")
    found = ((Path(s.inputs[0]), list(s.command[1 : s.command.index("-c")])) for s in steps)
    written = ((source, flags) for source, flags in found if not source.is_relative_to(graph.root))
    return [(source, flags) for source, flags in written if source.suffix != ".S"]


def add_shared_parts(graph: Graph, gcc: Toolchain, architecture: str) -> None:
    """The files that a back end brings, which the covering set need not all use."""
    compiled = {source for source, _ in compilations_in(graph)}
    for backend in load_backends(ROOT).values():
        for part in backend.shared.values() if backend.architecture == architecture else ():
            isa = compiler_flags([*backend.features, *part.features])
            flags = ["-std=c11", f"-I{ROOT / 'schemes'}", *isa, *backend.cflags]
            for file in {ROOT / "schemes" / "common" / name for name in part.files} - compiled:
                graph.compile(gcc, flags, file)


def compilations() -> list[tuple[Path, list[str]]]:
    """Each source with its flags, as the covering set, the fixtures and the harness compile it."""
    fixtures = [*ROOT.glob("ctcheck/**/scheme.toml"), *ROOT.glob("tests/**/scheme.toml")]
    fixtures += ROOT.glob("schemes/starter/starter.toml")
    plugins = [*Catalog.load().sets["covering"]]
    for catalog in (Catalog([manifest]) for manifest in fixtures):
        plugins += catalog.sets["covering"] or catalog.plugins.values()
    with Workspace() as workspace:
        builder = Builder(workspace)
        gcc = Toolchain.find(workspace.children, "gcc")
        for plugin in plugins:
            recipes.add_plugin(builder.graph, plugin, gcc)
        add_shared_parts(builder.graph, gcc, machine.architecture())
        here = (None, machine.architecture())
        builder.add_programs(n for n, p in recipes.PROGRAMS.items() if p.architecture in here)
    known = compilations_in(builder.graph)
    unit_tests = ["-std=c++17", f"-I{ROOT / 'schemes'}"]
    if "avx2" in machine.features():
        unit_tests += ["-mavx2", "-DFEATURE_AVX2"]
    glue = [*ROOT.glob("harness/imports/*.c"), ROOT / "schemes/starter/encoder/plain.c"]
    known += [(file, ["-std=c11", *unit_tests[1:], *STARTER_FLAGS]) for file in glue]
    known += [(file, ["-std=c11", "-D_GNU_SOURCE"]) for file in ROOT.glob("tests/mocks/*.c")]
    known += [(file, ["-std=c11", *unit_tests[1:]]) for file in ROOT.glob("harness/adapters/*.c")]
    return known + [(file, unit_tests) for file in ROOT.glob("tests/native/*.cc")]


@functools.cache
def newlib_headers() -> str:
    command = [CORTEX_M4.compiler, "-M", "-include", "newlib.h", "-x", "c", os.devnull]
    files = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return next(os.path.dirname(file) for file in files if file.endswith("/newlib.h"))


def board_compilations() -> list[tuple[Path, list[str]]]:
    with Workspace() as workspace:
        graph = Graph(workspace.root)
        gcc = Toolchain.find(workspace.children, CORTEX_M4.compiler, target=CORTEX_M4)
    for plugin in Catalog.load(target=CORTEX_M4).sets["covering"]:
        if plugin.entry.target:
            cross.add_for_cortex_m4(graph, plugin, gcc)
    return compilations_in(graph)


def aarch64_compilations() -> list[tuple[Path, list[str]]]:
    with Workspace() as workspace:
        graph = Graph(workspace.root)
        gcc = Toolchain.find(workspace.children, AARCH64.compiler, target=AARCH64)
    catalog = Catalog.load(target=AARCH64)
    for plugin in catalog.sets["covering"]:
        if plugin.architectures:
            cross.add_for_aarch64(graph, plugin, gcc)
    add_shared_parts(graph, gcc, AARCH64.name)
    return compilations_in(graph)


def is_chosen(source: Path, only: Sequence[Path]) -> bool:
    return not only or any(source.is_relative_to(path.resolve()) for path in only)


def cross_checks(skipped: set[Path], only: Sequence[Path]) -> dict[Path, list[list[str | Path]]]:
    """For the sources that only an Arm compiler takes."""
    for_board = ["--target=arm-none-eabi", "-isystem", newlib_headers()]
    passes = [(CORTEX_M4.compiler, for_board, board_compilations())]
    if has_aarch64_compiler():
        passes.append((AARCH64.compiler, ["--target=aarch64-linux-gnu"], aarch64_compilations()))
    checks: dict[Path, list[list[str | Path]]] = {}
    for gcc, for_clang, found in passes:
        for source, flags in found:
            if source in skipped or not is_chosen(source, only):
                continue
            known = [flag for flag in flags if not flag.startswith("-f")]
            tidy = ["--quiet", str(source), "--", *for_clang, *known, *WARNINGS]
            checks.setdefault(source, [["clang-tidy-19", *tidy]])
            checks[source].append([gcc, *flags, *WARNINGS, "-fsyntax-only", source])
    return checks


def has_aarch64_compiler() -> bool:
    """Set-up leaves it out where it conflicts with gcc-multilib."""
    return not AARCH64.missing_packages


def java_check() -> list[str | Path]:
    """Without the class that needs JMH, which the tests compile."""
    sources = [file for file in native_files(".java") if file != java.HARNESS / "Timing.java"]
    flags = ["--release", "17", "-encoding", "UTF-8", "-Xlint:all", "-Werror"]
    return ["javac", *flags, "-d", build_root() / "lint-classes", *sources]


def native_checks(only: Sequence[Path]) -> list[list[str | Path]]:
    commands: list[list[str | Path]] = []
    tidied = set()
    for source, flags in compilations():
        if not is_chosen(source, only):
            continue
        commands.append(["gcc", *flags, *WARNINGS, "-fsyntax-only", source])
        if source not in tidied:  # clang-tidy gives clang's warnings too
            tidied.add(source)
            commands.append(["clang-tidy-19", "--quiet", source, "--", *flags, *TIDY_FLAGS])
    for source, checks in cross_checks(tidied, only).items():
        tidied.add(source)
        commands += checks
    if not has_aarch64_compiler():
        print(f"lint: skips the code for 64-bit Arm, which {AARCH64.why_unavailable}")
    elif not only and (left_out := set(native_files(".c", ".cc")) - tidied):
        sys.exit(f"no plug-in of a covering set compiles {', '.join(map(str, sorted(left_out)))}")
    return commands


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run.py lint", description=__doc__)
    parser.add_argument("--fix", action="store_true")
    parser.add_argument("only", nargs="*", type=Path, help="compile only the C in these folders")
    options = parser.parse_args()
    python, sources = [sys.executable, "-m"], native_files(".c", ".cc", ".h")
    if options.fix:
        run([*python, "ruff", "check", "--fix-only"])
        run([*python, "ruff", "format"])
        run(["clang-format-19", "-i", *sources])

    commands: list[list[str | Path]] = [
        [*python, "mypy"],
        [Path(sys.executable).with_name("lint-imports"), "--no-cache"],
        [*python, "ruff", "check"],
        [*python, "ruff", "format", "--check"],
        ["clang-format-19", "--dry-run", "--Werror", *sources],
        java_check(),
        *native_checks(options.only),
    ]
    with ThreadPoolExecutor(machine.cores()) as pool:
        failed = sum(not passed for passed in pool.map(run, commands))
    print(f"lint: {failed} of {len(commands)} commands failed" if failed else "lint: clean")
    return int(failed > 0)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Exception as error:  # Python would exit with 1, which means a finding
        print(f"lint: could not run: {type(error).__name__}: {error}", file=sys.stderr)
        sys.exit(2)
