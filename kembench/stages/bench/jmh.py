"""`bench` on the JVM, through JMH."""

import json
import random
import re
from collections.abc import Mapping
from pathlib import Path

from kembench.build import Binary, java
from kembench.errors import PluginFault, ToolError
from kembench.host import cores, system
from kembench.host.workspace import Workspace
from kembench.records.measurements import OPERATIONS, Counter, Footprint, Race, Samples, Schedule
from kembench.runner import Coins, Runner
from kembench.stages.bench.paired import BenchResult
from kembench.stages.bench.race import SamplesByPlugin

COUNTER = Counter(name="jmh", unit="nanoseconds on the JVM", per_second=1e9)
FORKS = 5
WARM_UPS, ITERATIONS, MILLISECONDS = 5, 3, 200
_BATCH = 1000  # JMH gives the mean time of a call; readings are whole numbers


class JmhRace:
    def __init__(self, workspace: Workspace, _programs: Mapping[str, Path]) -> None:
        if system.jmh_is_missing():
            raise ToolError(f"JMH is missing. To fetch it: {' '.join(system.jmh_command())}")
        self._workspace = workspace

    @staticmethod
    def programs() -> list[str]:
        """None runs on the host."""
        return []

    def run(
        self,
        binaries: Mapping[int, Binary],
        processes: int | None,
        most: int | None = None,
        *,
        kernels: bool,
    ) -> BenchResult:
        """Forks cannot alternate within a round as C plug-ins do, so they take turns."""
        result, samples = BenchResult(), SamplesByPlugin()
        schedule = Schedule(processes=processes or FORKS, rounds=1, block=ITERATIONS)
        footprints: dict[int, Footprint] = {}
        subjects: dict[int, list[str]] = {}
        for i, binary in binaries.items():
            try:
                footprints[i], subjects[i] = self._inspect(binary, kernels=kernels)
                samples[i] = {}
            except (PluginFault, ToolError) as error:
                result.blame(i, "bench", error)
        if not samples:
            return result

        with self._workspace.children.new_folder() as folder:
            self._compile(binaries[next(iter(samples))], Path(folder))

            def fork(turn: tuple[int, int]) -> None:
                process, i = turn
                if i not in samples:
                    return
                try:
                    timed = self._fork(binaries[i], subjects[i], process, Path(folder))
                except (PluginFault, ToolError) as error:
                    result.blame(i, "timing", error)
                    del samples[i]
                    return
                for name, readings in timed.items():
                    samples[i].setdefault(name, []).append(readings)

            rng, forks = random.Random(self._workspace.seed_for("jmh")), range(schedule.processes)
            turns = [(p, i) for p in forks for i in rng.sample(list(samples), len(samples))]
            self._workspace.in_turn("Timing with JMH", fork, turns)

        operations, inner = SamplesByPlugin(), SamplesByPlugin()
        for i, by_name in samples.items():
            operations[i] = {name: by_name[name] for name in OPERATIONS}
            inner[i] = {name: by_name[name] for name in by_name if name not in OPERATIONS}
        result.sum_up(operations, inner, footprints)
        method = (
            f"{COUNTER.unit}, by JMH {system.JMH_VERSION}; not paired, {schedule.processes} forks "
            f"in turn, of {WARM_UPS} warm-up and {ITERATIONS} timed iterations of {MILLISECONDS} ms"
        )
        kernel_schedule = schedule if any(inner.values()) else None
        result.race = Race(
            counter=COUNTER, schedule=schedule, kernel_schedule=kernel_schedule, method=method
        )
        return result

    def _inspect(self, binary: Binary, *, kernels: bool) -> tuple[Footprint, list[str]]:
        """Its footprint, and the names of what there is to time."""
        message = bytes(binary.plugin.scheme.sizes.m or 0)
        with Runner(self._workspace, None, binary) as runner:
            keys = runner.call("keypair", {}, Coins())
            sent = runner.call("enc", {**keys.outputs, "m": message}, Coins())
            opened = runner.call("dec", {**keys.outputs, **sent.outputs}, Coins())
            if keys.status or sent.status or opened.status or opened.outputs["m"] != message:
                raise PluginFault("a round trip does not give the message back")
            names = [kernel.name for kernel in runner.kernels()] if kernels else []
        coins = (sum(reply.draws) for reply in (keys, sent, opened))
        footprint = Footprint(
            stack_bytes=dict.fromkeys(OPERATIONS, 0),
            stack_measured=False,
            coin_bytes=dict(zip(OPERATIONS, coins, strict=True)),
            code_bytes=None,
            hash_share=None,
        )
        return footprint, [*OPERATIONS, *names]

    def _compile(self, binary: Binary, folder: Path) -> None:
        assert binary.toolchain
        jars = ":".join(map(str, system.jmh_jars()))
        paths = ["-cp", f"{binary.library}:{jars}", "-processorpath", jars, "-d", str(folder)]
        command = [binary.toolchain.path, *paths, str(java.HARNESS / "Timing.java")]
        self._workspace.children.output_of(command, 300)

    def _fork(
        self, binary: Binary, subjects: list[str], process: int, folder: Path
    ) -> dict[str, Samples]:
        """One fresh JVM for each subject."""
        assert binary.toolchain
        out, length = folder / "scores.json", f"{MILLISECONDS}ms"
        out.unlink(missing_ok=True)
        classes = ":".join(map(str, (folder, binary.library, *system.jmh_jars())))
        parameters = {
            "plugin": " ".join(java.arguments(binary.plugin)),
            "subject": ",".join(subjects),
            "seed": self._workspace.seed_for("jmh", process),
            "messageBytes": binary.plugin.scheme.sizes.m,
        }
        command = [
            *cores.confinement(),
            *(str(java.jdk_tool(binary.toolchain, "java")), *java.JVM_OPTIONS),
            *(f"-Djava.io.tmpdir={folder}", "-cp", classes, "org.openjdk.jmh.Main"),
            *("-f", "1", "-foe", "true", "-rf", "json", "-rff", str(out)),
            *("-wi", str(WARM_UPS), "-w", length, "-i", str(ITERATIONS), "-r", length),
            *(word for name, value in parameters.items() for word in ("-p", f"{name}={value}")),
        ]
        seconds = self._workspace.deadline * len(subjects)
        finished = self._workspace.children.run(command, seconds)
        if thrown := re.search(r"<failure>\s+(.+)", finished.output):
            raise PluginFault(f"threw {thrown[1][:300]}")
        try:
            finished.require_success()
        except PluginFault as fault:
            raise (fault if fault.hung else ToolError(f"JMH {fault}")) from None
        return {
            score["params"]["subject"]: Samples(
                batch=_BATCH,
                overhead=0,
                readings=[round(_BATCH * time) for time in score["primaryMetric"]["rawData"][0]],
            )
            for score in json.loads(out.read_text())
        }
