"""Which stored verdicts stand for a plug-in in a table, and which run each comes from."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from kembench.records import STAGES, Entry, Run
from kembench.records.verdict import Status, Verdict

# The basis of each stage as the plug-in's files have it today; None where they are not at hand.
PresentBasis = Callable[[Run, Entry], Mapping[str, str] | None]

_BASES = {
    "kat": "its stored answers or its model",
    "check": "its model or its declarations",
    "ct": "its waivers or its declarations",
}


@dataclass(frozen=True, eq=False)
class _Result:
    """One stage on one build, in one run."""

    run: Run
    entry: Entry
    stage: str

    @property
    def verdicts(self) -> list[Verdict]:
        return self.entry.verdicts[self.stage]

    @property
    def findings(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.status is Status.FAIL]

    @property
    def whole(self) -> bool:
        return self.stage not in self.entry.partial

    @property
    def blames_a_file(self) -> bool:
        """Vectors that the user brought may be the ones at fault."""
        return bool(self.run.request.vectors and self.findings)

    def clears(self, finding: Verdict, earlier: Run) -> bool:
        """Whether this later result shows that the finding was not the plug-in's own."""
        for verdict in self.verdicts:
            if verdict.name == finding.name and verdict.status is Status.PASS:
                if finding.hung:
                    return self.run.request.deadline > earlier.request.deadline
                return bool(finding.against) and verdict.against != finding.against
        waited_longer = self.run.request.deadline > earlier.request.deadline
        return finding.hung and waited_longer and self.whole and not self.findings


class Standing:
    """With `present`, verdicts are brought up to today; without it, each run keeps its own."""

    def __init__(self, runs: Sequence[Run], present: PresentBasis | None = None) -> None:
        """The newest run comes first."""
        self._present = present
        self._builds: dict[tuple[str, str], list[tuple[Run, Entry]]] = defaultdict(list)
        for run in runs:
            for entry in run.entries:
                if entry.binary_sha256 and not run.regression:
                    self._builds[run.target, entry.id].append((run, entry))

    def of_run(self, run: Run) -> Run:
        """The run, with what any run found out about its very binaries."""
        if run.regression:
            return run
        return run.model_copy(update={"entries": [self._of_entry(run, e) for e in run.entries]})

    def _of_entry(self, run: Run, stored: Entry) -> Entry:
        entry = stored.model_copy(
            update={
                "verdicts": dict(stored.verdicts),
                "partial": dict(stored.partial),
                "origins": {},
                "remarks": {},
            }
        )
        if entry.binary_sha256 is None:
            return entry
        newer = self._newer_code(run, stored) if self._present else None
        for stage in STAGES:
            self._settle(run, stored, entry, stage)
            result = self._standing(*newer, stage) if newer else None
            if result and result.findings and not result.blames_a_file:
                _take(entry, result, run)
                entry.outdated = True
                entry.remarks[stage] = "newer code of this name failed, and has no figures here"
        return entry

    def _settle(self, run: Run, stored: Entry, entry: Entry, stage: str) -> None:
        results = self._results(run, stored, stage)
        result = self._standing(run, stored, stage)
        if result:
            _take(entry, result, run)
            for other in results:
                if other.blames_a_file and other.run.id != result.run.id:
                    name = other.findings[0].name
                    entry.remarks[stage] = f"run {other.run.id} found a mismatch with {name}"
                    break
        elif earlier := next((each for each in results if not each.blames_a_file), None):
            if stage in earlier.entry.basis:
                why = f"{_BASES[stage]} have changed since run {earlier.run.id}"
            else:
                why = f"run {earlier.run.id} does not record {_BASES[stage]}"
            entry.verdicts[stage] = [Verdict(name=stage, status=Status.NOT_CHECKED, summary=why)]
            entry.partial.pop(stage, None)
            entry.remarks[stage] = why
        if result is None or not (result.whole or result.findings):
            for other in results:
                if other.findings and not other.blames_a_file:
                    entry.remarks[stage] = (
                        f"this binary failed in run {other.run.id}, and the stage has not run in "
                        f"full since {_BASES[stage]} changed"
                    )
                    break

    def _results(self, run: Run, entry: Entry, stage: str) -> list[_Result]:
        """On the same binary with the same libraries, newest first."""
        builds = self._builds[run.target, entry.id]
        if not any(other.id == run.id for other, _ in builds):
            builds = [(run, entry), *builds]
        return [
            _Result(other, checked, stage)
            for other, checked in builds
            if checked.loaded_code == entry.loaded_code and stage in checked.verdicts
        ]

    def _standing(self, run: Run, entry: Entry, stage: str) -> _Result | None:
        """A finding comes first, then a whole stage, then the run itself, then the newest."""
        basis = self._basis(run, entry).get(stage)
        results = [
            result
            for result in self._results(run, entry, stage)
            if result.entry.basis.get(stage) == basis
            and (result.run.id == run.id or not result.blames_a_file)
        ]
        cleared = [each for at, each in enumerate(results) if _is_cleared(each, results[:at])]
        return max(
            (each for each in results if each not in cleared or not self._may_drop(each, run)),
            key=lambda each: (bool(each.findings), each.whole, each.run.id == run.id),
            default=None,
        )

    def _may_drop(self, result: _Result, run: Run) -> bool:
        return self._present is not None or result.run.id != run.id

    def _basis(self, run: Run, entry: Entry) -> Mapping[str, str]:
        if self._present is None or not entry.basis:
            return entry.basis
        builds = self._builds[run.target, entry.id]
        newest = next((build for build in builds if build[1].basis), (run, entry))
        return self._present(*newest) or newest[1].basis

    def _newer_code(self, run: Run, entry: Entry) -> tuple[Run, Entry] | None:
        """The newest build of that name, unless it is this code, perhaps with other flags."""
        for other, build in self._builds[run.target, entry.id][:1]:
            if other.id == run.id:
                return None
            same_way = build.compiler == entry.compiler
            if build.source_sha256 != entry.source_sha256 or (
                same_way and build.loaded_code != entry.loaded_code
            ):
                return other, build
        return None


def _is_cleared(result: _Result, later: Sequence[_Result]) -> bool:
    return bool(result.findings) and all(
        any(each.clears(finding, result.run) for each in later) for finding in result.findings
    )


def _take(entry: Entry, result: _Result, run: Run) -> None:
    stage = result.stage
    entry.verdicts[stage] = result.verdicts
    entry.partial.pop(stage, None)
    if not result.whole:
        entry.partial[stage] = result.entry.partial[stage]
    if result.run.id != run.id:
        entry.origins[stage] = result.run.id
