"""Outside code that computes a built-in scheme is checked against that scheme's model."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from kembench.build import Binary
from kembench.catalog import Scheme
from kembench.errors import PluginFault, ToolError
from kembench.host.workspace import Workspace
from kembench.runner import Runner
from kembench.runner.identity import lookalikes, may_reject_otherwise, screen


def standard_of(
    workspace: Workspace, runner_program: Path, binary: Binary, known: Iterable[Scheme]
) -> Scheme | None:
    """The scheme that `kat` identifies, unless a manifest says that the code rejects otherwise."""
    plugin = binary.plugin
    candidates = [] if plugin.scheme.model else lookalikes(plugin.scheme, known)
    if not candidates:
        return None
    with Runner(workspace, runner_program, binary) as runner:
        try:
            seed = workspace.seed_for("kat", plugin.scheme.name)
            standard = screen(runner, candidates, seed).nearest
        except (PluginFault, ToolError):
            return None  # the tests say more about code that does not run
    return None if standard is None or may_reject_otherwise(plugin, standard) else standard


def held_to(binary: Binary, standard: Scheme) -> Binary:
    """The same code, with the model of the standard scheme and the facts about its format."""
    scheme = binary.plugin.scheme
    facts = {
        "parameters": standard.entry.parameters,
        "rejection": standard.entry.rejection,
        "public_in_sk": [*scheme.entry.public_in_sk, *standard.entry.public_in_sk],
    }
    entry = scheme.entry.model_copy(update=facts)
    scheme = replace(scheme, model=standard.model, entry=entry, expanded=standard.expanded)
    return replace(binary, plugin=replace(binary.plugin, scheme=scheme))
