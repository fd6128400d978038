"""The properties of one binary, as tests of `check`."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path

from kembench.build import Binary
from kembench.host.workspace import Workspace
from kembench.records.properties import CHECKS_PK, CHECKS_SK, REJECTION, WIPES_SECRETS
from kembench.records.verdict import Status, Verdict
from kembench.runner import Runner
from kembench.stages.check.properties.key_checks import KeyChecks
from kembench.stages.check.properties.measurement import Measurement
from kembench.stages.check.properties.probe import Probe
from kembench.stages.check.properties.rejection_kind import kind_of_rejection
from kembench.stages.check.properties.wiping import wipes_secrets

_SHARE = 1 / 30  # of the deadline, for one series of calls


class PropertyTests:
    """They share one process and one key pair, which are made when the first needs them."""

    def __init__(
        self, workspace: Workspace, programs: Mapping[str, Path], binary: Binary, seed: int
    ) -> None:
        self._workspace, self._binary, self._seed = workspace, binary, seed
        self._runner = Runner(workspace, programs["runner"], binary)
        self.by_name: dict[str, Callable[[], Verdict]] = {
            CHECKS_PK: self._checks_pk,
            CHECKS_SK: self._checks_sk,
            WIPES_SECRETS: lambda: wipes_secrets(workspace, programs["residue"], binary, seed),
            REJECTION: lambda: kind_of_rejection(self._probe),
        }

    def close(self) -> None:
        self._runner.close()

    def _checks_pk(self) -> Verdict:
        return self._key_checks.of_pk()

    def _checks_sk(self) -> Verdict:
        if self._binary.plugin.scheme.expanded:
            return Measurement(None, "sk is a seed, and every seed is valid").verdict(CHECKS_SK)
        return self._key_checks.of_sk()

    @functools.cached_property
    def _probe(self) -> Probe:
        return Probe(self._runner, self._seed, _SHARE * self._workspace.deadline)

    @functools.cached_property
    def _key_checks(self) -> KeyChecks:
        return KeyChecks(self._probe, self._binary.plugin.claims.input_checks)


def reported_by_harness(name: str, status: Status, summary: str) -> Verdict:
    """A property that a GoogleTest measures. Its summary starts with the value."""
    if status is Status.NOT_APPLICABLE:
        return Measurement(None, summary).verdict(name)
    value, _, observation = summary.partition(": ")
    return Measurement(value, observation, is_fault=status is Status.FAIL).verdict(name)
