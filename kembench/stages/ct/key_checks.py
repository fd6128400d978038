"""Branches that only refuse a malformed secret key, as OpenSSL's test of its coefficients does.

Such a branch reads secret data, but goes the same way for every key that dec accepts. It tells
no more than dec's return value does.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from kembench.build import Binary
from kembench.host.children import Command
from kembench.host.workspace import Workspace
from kembench.records.evidence import BRANCH
from kembench.runner.coverage import Coverage, Executed, cover
from kembench.runner.findings import Address, Addresses, operation_of
from kembench.runner.memcheck import SLOWDOWN
from kembench.stages.ct.judgement import Observation

_SEED = 1  # fixed, as the trace's is


class KeyChecks:
    def __init__(self, workspace: Workspace, taint_program: Path) -> None:
        self._workspace, self._program = workspace, taint_program
        self._dumps: dict[Binary, Mapping[str, Coverage]] = {}

    def release(self, binary: Binary, seen: Observation, addresses: Addresses) -> None:
        """Moves each such branch from the findings to the releases."""
        for finding, paths in list(seen.findings.items()):
            if finding.kind != BRANCH or set(map(operation_of, paths)) != {"dec"}:
                continue
            if binary not in self._dumps:
                self._dumps[binary] = self._cover(binary)
            dumps = self._dumps[binary]
            if all(each and _only_refuses(each, dumps) for each in addresses.get(finding, [None])):
                del seen.findings[finding]
                why = "only keys that dec refuses change its direction"
                seen.releases.insert(0, f"a check of sk: the branch in {finding.place}; {why}")

    def _cover(self, binary: Binary) -> Mapping[str, Coverage]:
        """The dumps of ctcheck/key_checks.c."""
        children, deadline = self._workspace.children, self._workspace.deadline
        public = binary.plugin.scheme.entry.public_in_sk
        ranges = [number for part in public for number in (part.offset, part.bytes)]
        command: Command = [self._program, "keys", "-", "-", _SEED, 0, len(public), *ranges]
        command = [*command, *binary.arguments()]
        # Most code refuses no key, which a run without valgrind shows at once.
        if children.run(command, deadline).status != 0:
            return {}
        return cover(children, command, SLOWDOWN * deadline, jumps=True)


def _only_refuses(address: Address, dumps: Mapping[str, Coverage]) -> bool:
    if "refused" not in dumps:
        return False
    usual = _directions(address, [dumps["honest"], dumps["accepted"]])
    return len(usual) == 1 and bool(_directions(address, [dumps["refused"]]) - usual)


def _directions(address: Address, dumps: Iterable[Coverage]) -> set[str]:
    library, offset = address
    directions = set()
    for dump in dumps:
        executed = dump.get(library.resolve(), Executed())
        if executed.jumps[offset] > 0:
            directions.add("taken")
        if executed.counts[offset] > executed.jumps[offset]:
            directions.add("not taken")
    return directions
