"""Describing the machine, the tools and each build, so that a run can be traced and repeated."""

import platform
import secrets
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime

import kembench
from kembench import machine
from kembench.build import Binary, BuildFailure, Toolchain
from kembench.build.recipes import code_flags
from kembench.discover import Plugin
from kembench.errors import ToolError
from kembench.paths import data_root
from kembench.results.run import Claims, Commit, Compiler, Entry, Machine, Run
from kembench.verdict import Status, Verdict
from kembench.workspace import Workspace


def this_machine() -> Machine:
    return Machine(
        cpu=machine.cpu(),
        architecture=platform.machine(),
        cores=machine.cores(),
        features=machine.features(),
        virtual=machine.is_virtual(),
        governor=machine.governor(),
        system=machine.operating_system(),
    )


def tool_versions(workspace: Workspace) -> dict[str, str]:
    versions = {"python": platform.python_version(), "libc": " ".join(platform.libc_ver())}
    for tool in ("gcc", "ninja", "valgrind"):
        if shutil.which(tool):
            said = workspace.children.run([tool, "--version"], 60).output
            versions[tool] = said.partition("\n")[0]
    return versions


def _commit(workspace: Workspace) -> Commit | None:
    if not (data_root() / ".git").exists():
        return None
    git = ["git", "--no-optional-locks", "-C", str(data_root())]
    try:
        revision = workspace.children.output_of([*git, "rev-parse", "HEAD"])
        changes = workspace.children.output_of([*git, "status", "--porcelain"])
    except ToolError:
        return None
    return Commit(revision=revision.strip(), modified=bool(changes.strip()))


def new_run(workspace: Workspace, command: Sequence[str], entries: list[Entry]) -> Run:
    now = datetime.now(UTC)
    return Run(
        id=f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03}{secrets.token_hex(2)}",
        created=now,
        kembench=kembench.__version__,
        # A file name need not be UTF-8, but JSON must.
        command=[word.encode(errors="replace").decode() for word in command],
        seed=workspace.seed,
        commit=_commit(workspace),
        machine=this_machine(),
        tools=tool_versions(workspace),
        entries=entries,
    )


def _compiler(plugin: Plugin, toolchain: Toolchain) -> Compiler:
    flags = code_flags(plugin, toolchain)
    return Compiler(label=toolchain.label, version=toolchain.version, flags=flags)


def new_entry(outcome: Binary | BuildFailure, label: str) -> Entry:
    plugin, toolchain = outcome.plugin, outcome.toolchain
    scheme = plugin.scheme
    entry = Entry(
        id=plugin.id,
        label=label,
        scheme=scheme.name,
        implementation=plugin.implementation,
        family=scheme.family,
        kind=scheme.entry.kind,
        parameters=dict(scheme.parameters),
        pk_bytes=scheme.sizes.pk,
        sk_bytes=scheme.sizes.sk,
        ct_bytes=scheme.sizes.ct,
        ss_bytes=scheme.sizes.ss,
        m_bytes=scheme.sizes.m,
        claims=Claims(
            **dict(plugin.claims),
            rejection=scheme.entry.rejection,
            constant_time=plugin.entry.constant_time,
        ),
        symmetric=plugin.symmetric_code,
        features=list(plugin.entry.features),
        compiler=_compiler(plugin, toolchain) if toolchain else None,
        built_with=plugin.entry.built_with,
        source_sha256=None,
        binary_sha256=None,
        verdicts={},
    )
    if isinstance(outcome, Binary):
        entry.source_sha256, entry.binary_sha256 = outcome.source_sha256, outcome.binary_sha256
    else:
        entry.verdicts["build"] = [
            Verdict(
                name="build",
                status=Status.NOT_CHECKED,
                summary="it does not build",
                details=outcome.message.splitlines(),
            )
        ]
    return entry
