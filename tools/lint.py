"""`./run.py lint`: ruff, mypy, import-linter, clang-format, clang-tidy, and warnings as errors.

`--fix` first applies the formatters and ruff's safe fixes.
"""

import argparse
import functools
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from kembench.build import Builder, Toolchain, cross, java, ninja, recipes
from kembench.build.graph import Graph
from kembench.build.macros import MacroScan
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
# With the flag, it parses only the templates that a file uses: a quarter less for C++.
TIDY_FLAGS = (*WARNINGS, "-D__SCE__", "-fdelayed-template-parsing")
# Each of these checks is about calls of certain functions, but looks at every operator. On a table
# that macros compute, they take a quarter of the time.
CHECKS_OF_CALLS = {
    "bugprone-posix-return": re.compile("posix_|pthread_"),
    "bugprone-misplaced-pointer-arithmetic-in-alloc": re.compile(r"alloc|\bnew\b"),
    "bugprone-suspicious-realloc-usage": re.compile("realloc"),
}

Command = list[str | Path]


@dataclass(frozen=True)
class Compilation:
    source: Path
    flags: Sequence[str]
    shortcut: Sequence[str] = ()  # gcc's flags for a precompiled system header

    def by_gcc(self, gcc: str) -> Command:
        return [gcc, *self.flags, *self.shortcut, *WARNINGS, "-fsyntax-only", self.source]

    def by_tidy(self, flags: Sequence[str]) -> Command:
        """clang-tidy gives clang's warnings too."""
        skipped = ",".join(f"-{check}" for check in self._idle_checks())
        return ["clang-tidy-19", "--quiet", f"--checks={skipped}", self.source, "--", *flags]

    def _idle_checks(self) -> list[str]:
        """Those whose functions neither the source nor a header of ours names."""
        path = [Path(flag[2:]) for flag in self.flags if flag.startswith("-I")]
        if (files := MacroScan().reached(self.source, path)) is None:
            return []
        text = "".join(file.read_text() for file in files)
        return [check for check, names in CHECKS_OF_CALLS.items() if not names.search(text)]


def run(command: Sequence[str | Path]) -> bool:
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(f"$ {shlex.join(map(str, command))[:300]}\n{done.stdout}{done.stderr}", flush=True)
    return done.returncode == 0


def native_files(*suffixes: str) -> list[Path]:
    files = (file for folder in NATIVE_FOLDERS for file in (ROOT / folder).rglob("*"))
    return sorted(file for file in files if file.suffix in suffixes)


def sources_in(graph: Graph) -> set[Path]:
    return {Path(step.inputs[0]) for step in graph.steps.values() if step.rule == "compile"}


def compilations_in(workspace: Workspace, graph: Graph, only: Sequence[Path]) -> list[Compilation]:
    """Without assembly, which has no linter, and generated adapters."""
    found = []
    headers: set[str] = set()
    for step in graph.steps.values():
        source = Path(step.inputs[0])
        written = source.suffix != ".S" and not source.is_relative_to(graph.root)
        if step.rule == "compile" and written and is_chosen(source, only):
            stubs = (graph.root / header.removesuffix(".gch") for header in step.needs)
            shortcut = [w for s in stubs for w in ("-isystem", str(s.parent), "-include", s.name)]
            found.append(Compilation(source, step.command[1 : step.command.index("-c")], shortcut))
            headers.update(step.needs)
    for header in headers:  # gcc would not use one that was compiled without these
        step = graph.steps[header]
        graph.steps[header] = replace(step, command=(*step.command, *WARNINGS))
    with workspace.exclusive():
        ninja.make(workspace, graph, sorted(headers))  # without one, gcc reads the header itself
    return found


def add_shared_parts(graph: Graph, gcc: Toolchain, architecture: str) -> None:
    """The files that a back end brings, which the covering set need not all use."""
    compiled = sources_in(graph)
    for backend in load_backends(ROOT).values():
        for part in backend.shared.values() if backend.architecture == architecture else ():
            isa = compiler_flags([*backend.features, *part.features])
            flags = ["-std=c11", f"-I{ROOT / 'schemes'}", *isa, *backend.cflags]
            for file in {ROOT / "schemes" / "common" / name for name in part.files} - compiled:
                graph.compile(gcc, flags, file)


def compilations(workspace: Workspace, only: Sequence[Path]) -> list[Compilation]:
    """Each source with its flags, as the covering set, the fixtures and the harness compile it."""
    fixtures = [*ROOT.glob("ctcheck/**/scheme.toml"), *ROOT.glob("tests/**/scheme.toml")]
    fixtures += ROOT.glob("schemes/starter/starter.toml")
    plugins = [*Catalog.load().sets["covering"]]
    for catalog in (Catalog([manifest]) for manifest in fixtures):
        plugins += catalog.sets["covering"] or catalog.plugins.values()
    builder = Builder(workspace)
    gcc = Toolchain.find(workspace.children, "gcc")
    for plugin in plugins:
        recipes.add_plugin(builder.graph, plugin, gcc)
    add_shared_parts(builder.graph, gcc, machine.architecture())
    here = (None, machine.architecture())
    builder.add_programs(n for n, p in recipes.PROGRAMS.items() if p.architecture in here)

    unit_tests = ["-std=c++17", f"-I{ROOT / 'schemes'}"]
    if "avx2" in machine.features():
        unit_tests += ["-mavx2", "-DFEATURE_AVX2"]
    glue = [*ROOT.glob("harness/imports/*.c"), ROOT / "schemes/starter/encoder/plain.c"]
    others = [(file, ["-std=c11", *unit_tests[1:], *STARTER_FLAGS]) for file in glue]
    for_mocks = ["-std=c11", "-D_GNU_SOURCE", f"-I{ROOT / 'harness'}", f"-I{ROOT / 'schemes'}"]
    others += [(file, for_mocks) for file in ROOT.glob("tests/mocks/*.c")]
    others += [(file, ["-std=c11", *unit_tests[1:]]) for file in ROOT.glob("harness/adapters/*.c")]
    others += [(file, unit_tests) for file in ROOT.glob("tests/native/*.cc")]
    chosen = [Compilation(file, flags) for file, flags in others if is_chosen(file, only)]
    return compilations_in(workspace, builder.graph, only) + chosen


@functools.cache
def newlib_headers() -> str:
    command = [CORTEX_M4.compiler, "-M", "-include", "newlib.h", "-x", "c", os.devnull]
    files = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    return next(os.path.dirname(file) for file in files if file.endswith("/newlib.h"))


def board_compilations(workspace: Workspace, only: Sequence[Path]) -> list[Compilation]:
    graph = Graph(workspace.root)
    gcc = Toolchain.find(workspace.children, CORTEX_M4.compiler, target=CORTEX_M4)
    for plugin in Catalog.load(target=CORTEX_M4).sets["covering"]:
        if plugin.entry.target:
            cross.add_for_cortex_m4(graph, plugin, gcc)
    return compilations_in(workspace, graph, only)


def aarch64_compilations(workspace: Workspace, only: Sequence[Path]) -> list[Compilation]:
    graph = Graph(workspace.root)
    gcc = Toolchain.find(workspace.children, AARCH64.compiler, target=AARCH64)
    catalog = Catalog.load(target=AARCH64)
    for plugin in catalog.sets["covering"]:
        if plugin.architectures:
            cross.add_for_aarch64(graph, plugin, gcc)
    add_shared_parts(graph, gcc, AARCH64.name)
    return compilations_in(workspace, graph, only)


def is_chosen(source: Path, only: Sequence[Path]) -> bool:
    return not only or any(source.is_relative_to(path.resolve()) for path in only)


def cross_checks(
    workspace: Workspace, skipped: set[Path], only: Sequence[Path]
) -> dict[Path, list[Command]]:
    """For the sources that only an Arm compiler takes."""
    for_board = ["--target=arm-none-eabi", "-isystem", newlib_headers()]
    passes = [(CORTEX_M4.compiler, for_board, board_compilations(workspace, only))]
    if has_aarch64_compiler():
        found = aarch64_compilations(workspace, only)
        passes.append((AARCH64.compiler, ["--target=aarch64-linux-gnu"], found))
    checks: dict[Path, list[Command]] = {}
    for gcc, for_clang, found in passes:
        for each in (each for each in found if each.source not in skipped):
            if each.source not in checks:
                known = [flag for flag in each.flags if not flag.startswith("-f")]
                checks[each.source] = [each.by_tidy([*for_clang, *known, *WARNINGS])]
            checks[each.source].append(each.by_gcc(gcc))
    return checks


def has_aarch64_compiler() -> bool:
    """Set-up leaves it out where it conflicts with gcc-multilib."""
    return not AARCH64.missing_packages


def java_check() -> Command:
    """Without the class that needs JMH, which the tests compile."""
    sources = [file for file in native_files(".java") if file != java.HARNESS / "Timing.java"]
    flags = ["--release", "17", "-encoding", "UTF-8", "-Xlint:all", "-Werror"]
    return ["javac", *flags, "-d", build_root() / "classes", *sources]


def native_checks(workspace: Workspace, only: Sequence[Path]) -> list[Command]:
    commands, tidied = [], set()
    for each in compilations(workspace, only):
        commands.append(each.by_gcc("gcc"))
        if each.source not in tidied:
            tidied.add(each.source)
            commands.append(each.by_tidy([*each.flags, *TIDY_FLAGS]))
    for source, checks in cross_checks(workspace, tidied, only).items():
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

    # A build folder of its own, so that it never holds up a command or a test.
    os.environ["KEMBENCH_BUILD"] = str(build_root() / "lint")
    with Workspace(quiet=True) as workspace:
        for_sources = native_checks(workspace, options.only)
    commands: list[Command] = [
        [*python, "mypy"],
        [Path(sys.executable).with_name("lint-imports"), "--no-cache"],
        [*python, "ruff", "check"],
        [*python, "ruff", "format", "--check"],
        ["clang-format-19", "--dry-run", "--Werror", *sources],
        java_check(),
        *for_sources,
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
