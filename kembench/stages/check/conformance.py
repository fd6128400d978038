"""Running tests of harness/conformance/, and reading how they ended."""

import json
import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.build import Binary
from kembench.build.dependencies import side_by_side
from kembench.catalog import Scheme
from kembench.errors import PluginFault
from kembench.host.children import Command, Finished
from kembench.host.places import locate
from kembench.host.workspace import Workspace
from kembench.records.verdict import Status
from kembench.stages.check import sanitizers
from kembench.stages.check.declared import declarations
from kembench.stages.check.start import run_harness

SUITES = ("Outputs", "Memory", "State", "Rejection", "Encryption", "Reference")

_WITNESS = struct.Struct("16s240s248sQ")  # as in witness.cc


@dataclass(frozen=True)
class Test:
    suite: str
    identifier: str

    @property
    def name(self) -> str:
        return re.sub("(?<=.)([A-Z])", r" \1", self.identifier).lower()


def list_tests(workspace: Workspace, program: Path) -> list[Test]:
    listing = workspace.children.output_of([program, "--gtest_list_tests"])
    suites = dict(re.findall(r"^(\w+)\.\n((?:  \w+\n)+)", listing, re.MULTILINE))
    return [Test(suite, test) for suite in SUITES for test in suites[suite].split()]


def rejection_of(scheme: Scheme) -> str:
    if scheme.entry.security == "cpa":
        return "none"
    unknown = scheme.entry.rejection == "unknown"
    return "explicit" if scheme.encrypts and unknown else scheme.entry.rejection


@dataclass(frozen=True)
class Trial:
    """One process."""

    program: Command
    binary: Binary
    tests: Sequence[Test]
    allowance: float  # seconds, of which each test takes a share
    reference: Binary | None = None
    flips: bytes | None = None

    def run(self, workspace: Workspace, seed: int) -> tuple[Status, str]:
        """Raises PluginFault if the process did not live to report."""
        with workspace.children.new_folder() as name:
            folder = Path(name)
            report = folder / "report.json"
            if self.flips:
                (folder / "flips").write_bytes(self.flips)
            (folder / "declared").write_text(declarations(self.binary.plugin))
            prefix, plugins = self._loading(folder)
            command: Command = [
                *prefix,
                *self.program,
                f"--gtest_filter={':'.join(f'{t.suite}.{t.identifier}' for t in self.tests)}",
                f"--gtest_output=json:{report}",
                *(seed, int(1000 * self.allowance), rejection_of(self.binary.plugin.scheme)),
                folder,
                *plugins,
            ]
            finished = run_harness(workspace, command, workspace.deadline)
            if finished.limit or not report.exists():
                raise self._death(workspace, finished, folder / "witness")
            suites = json.loads(report.read_text(errors="replace"))["testsuites"]
        results = [result for suite in suites for result in suite["testsuite"]]
        for failure in (failure for result in results for failure in result.get("failures", [])):
            return Status.FAIL, failure["failure"].rpartition("finding: ")[2]
        finished.require_success(quoting=False)
        ran = any(result["result"] == "COMPLETED" for result in results)
        return Status.PASS if ran else Status.NOT_APPLICABLE, results[0]["summary"]

    def _loading(self, folder: Path) -> tuple[Command, Command]:
        """What goes before the program, and the arguments that name the plug-ins."""
        if self.reference is None:
            return [], self.binary.arguments()
        copies = side_by_side({0: self.binary, 1: self.reference}, folder)
        subject, reference = copies.binaries.values()
        return copies.prefix, subject.arguments() + reference.arguments()

    def _death(self, workspace: Workspace, finished: Finished, witness: Path) -> PluginFault:
        how = "ended the process"
        try:
            finished.require_success(quoting=False)
        except PluginFault as fault:
            how = str(fault)
        record = witness.read_bytes() if witness.exists() else b""
        *texts, offset = _WITNESS.unpack(record.ljust(_WITNESS.size, b"\0"))
        operation, circumstance, meaning = (
            text.partition(b"\0")[0].decode(errors="replace") for text in texts
        )
        what = f"{operation} {meaning or sanitizers.read_report(finished.output) or how}".strip()
        if offset:
            what += f", in {locate(workspace.children, self.binary.library, offset)}"
        return finished.fault(f"{circumstance}, {what}" if circumstance else what)
