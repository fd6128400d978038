import json
import re
from collections.abc import Mapping
from pathlib import Path

from kembench.build import Binary
from kembench.errors import PluginFault, ToolError
from kembench.runner import Coins, Model, Runner, flip, seeded_coins
from kembench.verdict import Status, Verdict
from kembench.workspace import Workspace

PROGRAMS = ("conformance", "runner")

_FLIP_TEST = "EveryBitFlipped"
_FINDING = "finding: "


class CheckStage:
    def __init__(self, workspace: Workspace, programs: Mapping[str, Path]) -> None:
        self._workspace = workspace
        self._programs = programs
        listing = workspace.children.output_of([programs["conformance"], "--gtest_list_tests"])
        suites = re.findall(r"^(\w+)\.\n((?:  \w+\n)+)", listing, re.MULTILINE)
        self._tests: dict[str, list[str]] = {suite: tests.split() for suite, tests in suites}

    def run(self, binary: Binary) -> list[Verdict]:
        verdicts = []
        for test in self._tests["Any"] + self._tests["Encryption"] * binary.plugin.scheme.encrypts:
            name = re.sub("(?<=.)([A-Z])", r" \1", test).lower()
            try:
                with self._workspace.children.new_folder() as folder:
                    verdicts.append(self._run_test(binary, test, name, Path(folder)))
            except (PluginFault, ToolError) as error:
                verdicts.append(Verdict.of_error(name, error))
                if isinstance(error, ToolError) or error.hung:
                    break  # the remaining tests would only repeat it
        return verdicts

    def _run_test(self, binary: Binary, test: str, name: str, folder: Path) -> Verdict:
        scheme = binary.plugin.scheme
        seed = self._workspace.seed_for("check", scheme.name)
        rejection = "none" if scheme.entry.security == "cpa" else scheme.entry.rejection
        if scheme.encrypts and rejection == "unknown":
            rejection = "explicit"
        expected: Path | str = "-"
        if test == _FLIP_TEST and scheme.model and rejection != "none" and not scheme.encrypts:
            expected = folder / "expected"
            expected.write_bytes(self._rejection_secrets(binary, seed))

        report = folder / "report.json"
        flags = [f"--gtest_filter=*.{test}", f"--gtest_output=json:{report}"]
        command = [self._programs["conformance"], *flags, str(seed), rejection, expected]
        finished = self._workspace.children.run(
            [*command, *binary.arguments()], self._workspace.deadline
        )
        if finished.limit or not report.exists():
            finished.require_success(quoting=False)
            raise PluginFault("ended the process")

        (result,) = json.loads(report.read_text(errors="replace"))["testsuites"][0]["testsuite"]
        if failures := result.get("failures"):
            text = failures[0]["failure"]
            return Verdict(name=name, status=Status.FAIL, summary=text.rpartition(_FINDING)[2])
        finished.require_success(quoting=False)
        status = Status.PASS if result["result"] == "COMPLETED" else Status.NOT_APPLICABLE
        return Verdict(name=name, status=status, summary=result["summary"])

    def _rejection_secrets(self, binary: Binary, seed: int) -> bytes:
        """A key and a ciphertext of the plug-in's, and the model's secret for each flipped bit."""
        draw = seeded_coins(seed)
        with Runner(self._workspace, self._programs["runner"], binary) as runner:
            keys = runner.call("keypair", {}, Coins(more=draw)).outputs
            valid = runner.call("enc", keys, Coins(more=draw)).outputs["ct"]
        model = Model(binary.plugin.scheme)
        secrets = (
            model.rejection_secret(keys["sk"], flip(valid, b)) for b in range(8 * len(valid))
        )
        return b"".join([keys["sk"], valid, *secrets])
