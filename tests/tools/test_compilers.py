"""A current gcc, which `./run.py test` installs where it finds micromamba."""

import os
import subprocess

import pytest
from conftest import available

from kembench.build import Builder, recipes, toolchains
from kembench.catalog import Catalog
from kembench.host import machine, system
from kembench.host.workspace import Workspace
from kembench.runner import tracer

pytestmark = pytest.mark.skipif(
    system.current_gcc_is_missing(),
    reason=f"gcc {system.CURRENT_GCC} is not installed; `./run.py test` needs micromamba for that",
)


@pytest.fixture
def current_gcc(tmp_path, monkeypatch):
    """Makes it the system's compiler: `gcc` and `g++`, with the system's headers and libraries."""
    triplet = subprocess.check_output(["gcc", "-print-multiarch"], text=True).strip()
    libraries = system.library_of("gcc", "crt1.o").resolve().parent
    flags = f"--sysroot=/ -idirafter /usr/include/{triplet} -B{libraries} -L{libraries}"
    # Without optimisation, forced inlining keeps every dead branch: over 10 s for NEV's ring.
    flags += " -Dalways_inline=unused"
    for name in ("gcc", "g++"):
        program = system.current_gcc_folder() / "bin" / name
        # What a newer compiler refuses, it refuses at any level, and optimising takes long.
        (tmp_path / name).write_text(f'#!/bin/sh\nexec "{program}" {flags} "$@" -O0\n')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("KEMBENCH_BUILD", str(tmp_path / "build"))


@pytest.mark.usefixtures("current_gcc")
def test_it_builds_the_harness_and_the_covering_set():
    plugins = Catalog.load().plugins
    covering = [plugins[name] for name in available("@covering")]
    programs = [
        name
        for name, program in recipes.PROGRAMS.items()
        if not program.linker and program.architecture in (None, machine.architecture())
    ]
    if tracer.why_unavailable():
        programs = [name for name in programs if name not in (tracer.TRACE, tracer.COUNT)]
    with Workspace(quiet=True) as workspace:
        (toolchain,) = toolchains(workspace.children)
        built = Builder(workspace).build(covering, [toolchain], programs)
        listing = workspace.children.output_of(
            [built.programs["conformance"], "--gtest_list_tests"]
        )
    assert f" {system.CURRENT_GCC}." in toolchain.version
    assert "RoundTrips" in listing
    for plugin in covering:
        assert built.binary(plugin, toolchain).library.exists()
