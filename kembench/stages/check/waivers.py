"""Findings of `check` that a manifest accepts, with its reasons."""

from collections.abc import Sequence

from kembench.catalog import Plugin
from kembench.catalog.manifest import manifest_error
from kembench.errors import suggest
from kembench.records.verdict import Status, Verdict


def require_known_tests(plugin: Plugin, names: Sequence[str]) -> None:
    for waiver in plugin.check_waivers:
        if waiver.test not in names:
            hint = suggest(waiver.test, names) or f" There are: {', '.join(names)}."
            cause = f"`check` has no test '{waiver.test}'.{hint}"
            raise manifest_error(waiver.manifest, waiver.key, cause)


def waive(plugin: Plugin, verdict: Verdict) -> None:
    """A hang is never waived, because it ends the stage before the remaining tests."""
    reasons = [waiver.reason for waiver in plugin.check_waivers if waiver.test == verdict.name]
    if reasons and verdict.status is Status.FAIL and not verdict.hung:
        verdict.status = Status.WAIVED
        verdict.details = [*verdict.details, *(f"waived: {reason}" for reason in reasons)]
