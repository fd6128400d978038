"""Describing the machine, the tools and each build, so that a run can be traced and repeated."""

import functools
import os
import platform
import secrets
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import kembench
from kembench.build import Binary, BuildFailure, Toolchain
from kembench.build.recipes import code_flags
from kembench.catalog import Plugin
from kembench.host import cores, machine
from kembench.host.git import Repository
from kembench.host.paths import as_text, data_root
from kembench.host.workspace import Workspace
from kembench.records.request import Request
from kembench.records.run import Claims, Commit, Compiler, Entry, Library, Machine, Regression, Run
from kembench.records.verdict import Status, Verdict
from kembench.stages import basis


def this_machine() -> Machine:
    return Machine(
        cpu=machine.cpu(),
        architecture=platform.machine(),
        cores=machine.cores(),
        features=machine.features(),
        virtual=machine.is_virtual(),
        governor=machine.governor(),
        system=machine.operating_system(),
        core_kind=cores.kind_name(),
    )


def tool_versions(workspace: Workspace) -> dict[str, str]:
    versions = {"python": platform.python_version(), "libc": " ".join(platform.libc_ver())}
    for tool in ("gcc", "ninja", "valgrind"):
        if shutil.which(tool):
            said = workspace.children.run([tool, "--version"], 60).output
            versions[tool] = said.partition("\n")[0]
    return versions


@functools.cache
def commit_of(repository: Repository | None) -> Commit | None:
    head = repository.head() if repository else None
    return Commit(revision=head[0], modified=head[1]) if head else None


@functools.cache
def _outside_commit(manifest: Path) -> Commit | None:
    return None if manifest.is_relative_to(data_root()) else commit_of(Repository.holding(manifest))


def _new_id(now: datetime) -> str:
    return f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03}{secrets.token_hex(2)}"


def with_entries(run: Run, entries: list[Entry]) -> Run:
    """A new run, of the same command on the same machine."""
    now = datetime.now(UTC)
    return run.model_copy(update={"id": _new_id(now), "created": now, "entries": entries})


def new_run(
    workspace: Workspace,
    command: Sequence[str],
    request: Request,
    entries: list[Entry],
    regression: Regression | None = None,
) -> Run:
    now = datetime.now(UTC)
    return Run(
        id=_new_id(now),
        created=now,
        kembench=kembench.__version__,
        command=[as_text(word) for word in command],
        request=request,
        seed=workspace.seed,
        commit=commit_of(Repository(data_root())) if (data_root() / ".git").exists() else None,
        machine=this_machine(),
        tools=tool_versions(workspace),
        image=os.environ.get("KEMBENCH_IMAGE"),
        regression=regression,
        entries=entries,
    )


def _compiler(plugin: Plugin, toolchain: Toolchain) -> Compiler:
    flags = code_flags(plugin, toolchain)
    return Compiler(label=toolchain.label, version=toolchain.version, flags=flags)


def describe(plugin: Plugin, toolchain: Toolchain | None, label: str) -> Entry:
    scheme = plugin.scheme
    return Entry(
        id=plugin.id,
        label=label,
        scheme=scheme.name,
        implementation=plugin.implementation,
        family=scheme.family,
        kind=scheme.entry.kind,
        parameters=dict(scheme.parameters),
        pk_bytes=scheme.sizes.pk,
        sk_bytes=scheme.sizes.sk,
        sk_is_seed=scheme.expanded is not None,
        ct_bytes=scheme.sizes.ct,
        ss_bytes=scheme.sizes.ss,
        m_bytes=scheme.sizes.m,
        claims=Claims(
            **dict(plugin.claims),
            rejection=scheme.entry.rejection,
            constant_time=plugin.constant_time,
        ),
        symmetric=plugin.symmetric_code,
        features=list(plugin.entry.features),
        compiler=_compiler(plugin, toolchain) if toolchain and not plugin.library else None,
        built_with=plugin.entry.built_with or plugin.entry.build,
        code=plugin.code_label.code,
        stands_for=plugin.code_label.stands_for,
        commit=_outside_commit(plugin.origin),
        source_sha256=None,
        binary_sha256=None,
        verdicts={},
    )


def new_entry(outcome: Binary | BuildFailure, label: str) -> Entry:
    entry = describe(outcome.plugin, outcome.toolchain, label)
    if isinstance(outcome, Binary):
        entry.source_sha256, entry.binary_sha256 = outcome.source_sha256, outcome.binary_sha256
        entry.libraries = [
            Library(name=as_text(each.path.name), version=each.version, sha256=each.sha256)
            for each in outcome.dependencies
        ]
        entry.basis = basis.of_plugin(outcome.plugin)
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
