"""Judging a claim about speed from the races of one machine. docs/reports.md gives the rules."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean

from kembench.papers.codes import OUR_CODE, CodeIdentity, has_name
from kembench.papers.definition import Case, Conditions, Transform
from kembench.papers.racing import Timer, added_flags, case_timer, flag_text
from kembench.records import STAGES, Entry
from kembench.records.verdict import Status
from kembench.report.archive import MachineKey, RaceGroup
from kembench.report.claims.judgement import ClaimVerdict, Evidence, JudgedCase, decide, sentence
from kembench.report.figures import Figures, FigureValue

MOST_RACES = 3  # the newest of two binaries; each costs the reading of its samples
TUNED_ALIKE = "both sides tuned alike"

Filter = Callable[[CodeIdentity], bool]


@dataclass(frozen=True)
class Meeting:
    """A subject and a baseline in one race."""

    race_group: RaceGroup
    subject: Entry
    baseline: Entry

    @property
    def compiler(self) -> str:
        built = self.subject.compiler or self.baseline.compiler
        return built.label.split()[0] if built else "their own compilers"

    @property
    def binaries(self) -> list[tuple[str, str | None]]:
        return [(entry.id, entry.binary_sha256) for entry in (self.subject, self.baseline)]


@dataclass(frozen=True, eq=False)
class Comparison:
    """Two binaries, over the races that they met in."""

    meeting: Meeting  # the newest
    evidence: Evidence
    found: FigureValue  # its interval holds those of all the races
    noise: float  # by how much the races differ


def _transform_differences(entry: Entry, transform: Transform | None) -> Iterator[str]:
    if transform is None:
        return
    if transform.rejection not in (None, entry.claims.rejection):
        yield (
            f"The rejection of {entry.id} is {entry.claims.rejection}; "
            f"the paper's is {transform.rejection}."
        )
    for part, ours, papers in (
        ("public key", entry.claims.hashes_public_key, transform.hashes_public_key),
        ("ciphertext", entry.claims.hashes_ciphertext, transform.hashes_ciphertext),
    ):
        if papers is not None and ours != papers:
            verb = {True: "hashes", False: "does not hash", None: "does not say if it hashes"}[ours]
            yield f"{entry.id} {verb} the {part}; the paper's code does{'' if papers else ' not'}."


class SpeedCase:
    """One case of a claim, on one machine."""

    def __init__(
        self, figures: Figures, case: Case, conditions: Conditions, machine: MachineKey | None
    ) -> None:
        assert case.subject
        assert case.baseline
        self._figures, self._case, self._conditions = figures, case, conditions
        self._subject, self._baseline = case.subject, case.baseline
        self._identity = figures.subjects.identity
        self._race_groups = figures.archive.race_groups[machine] if machine else []
        self._flags = added_flags(conditions.cflags)

    def judge(self) -> JudgedCase:
        subject, baseline = self._plugin(self._subject), self._plugin(self._baseline)
        by_authors = self._comparisons(self._is_authors_code, self._is_named_baseline)
        by_others = self._comparisons(self._is_other_subject, self._is_named_baseline)
        as_written = self._comparisons(subject, baseline)
        if not as_written and self._case.stand_in:
            as_written = self._comparisons(subject, self._plugin(self._case.stand_in))
        if not as_written and not by_authors:
            as_written = self._comparisons(self._is_authors_code, baseline)
        # The authors' code is shown in every build, so that no race of it goes unreported.
        comparisons = [*by_authors, *by_others[:1], *as_written[:1]]
        if not comparisons:
            return JudgedCase(self._case, ClaimVerdict.NOT_TESTED, remarks=(self._why_untested(),))

        # Of equally telling comparisons, the earlier is nearer to what the paper measured.
        chosen = min(comparisons, key=self._rank)
        beside = {each.evidence.basis: each.evidence for each in comparisons}
        del beside[chosen.evidence.basis]
        judged = replace(self._judged(chosen), beside=tuple(beside.values()))
        if judged.verdict is ClaimVerdict.HOLDS and by_authors and chosen in by_others:
            remark = (
                "Other code than the authors' reaches the figure. Their own code did not confirm "
                "it in these races, nor refute it; its figure is in the column beside."
            )
            return replace(judged, remarks=(remark, *judged.remarks))
        return judged

    def _plugin(self, subject: str) -> Filter:
        id = self._figures.subjects.plugin(*subject.split("/"))
        return lambda identity: identity.id == id

    def _is_authors_code(self, identity: CodeIdentity) -> bool:
        """Where a claim names no code, outside code that it names as a plug-in is the authors'."""
        if self._conditions.code:
            return identity.is_code(self._conditions.code, self._subject)
        return identity.code != OUR_CODE and self._plugin(self._subject)(identity)

    def _is_other_subject(self, identity: CodeIdentity) -> bool:
        return self._plugin(self._subject)(identity) and not self._is_authors_code(identity)

    def _is_named_baseline(self, identity: CodeIdentity) -> bool:
        if self._conditions.baseline:
            return identity.is_code(self._conditions.baseline, self._baseline)
        return self._plugin(self._baseline)(identity)

    def _timer(self, entry: Entry, *, baseline: bool) -> Timer:
        return case_timer(self._case, entry.id, baseline=baseline)

    def _entry(self, race_group: RaceGroup, wanted: Filter, *, baseline: bool) -> Entry | None:
        for place in race_group.places.values():
            entry = race_group.run.entries[place]
            if wanted(self._identity(entry)) and race_group.entry(
                self._timer(entry, baseline=baseline)
            ):
                return entry
        return None

    def _comparisons(self, subject: Filter, baseline: Filter) -> list[Comparison]:
        """One for each compiler and flags: those with the paper's flags first, then the newest."""
        builds: dict[tuple[str, tuple[str, ...]], list[Meeting]] = defaultdict(list)
        for race_group in self._race_groups:
            first = self._entry(race_group, subject, baseline=False)
            second = self._entry(race_group, baseline, baseline=True)
            if first and second:
                meeting = Meeting(race_group, first, second)
                builds[meeting.compiler, race_group.flags].append(meeting)
        several = len({compiler for compiler, _ in builds}) > 1
        in_order = sorted(builds.values(), key=lambda met: met[0].race_group.flags != self._flags)
        return [self._comparison(meetings, name_compiler=several) for meetings in in_order]

    def _comparison(self, meetings: Sequence[Meeting], *, name_compiler: bool) -> Comparison:
        """Of the newest binaries."""
        newest = meetings[0]
        # One run may hold the same binaries twice, and is still one race.
        by_run = {
            each.race_group.run.id: each for each in meetings if each.binaries == newest.binaries
        }
        races = list(by_run.values())[:MOST_RACES]

        assert self._case.compare
        ratios = [self._ratio(race) for race in races]
        values = [ratio.compared(self._case.compare).value for ratio in ratios]
        found = FigureValue(
            geometric_mean(ratio.value for ratio in ratios),
            min(ratio.low for ratio in ratios),
            max(ratio.high for ratio in ratios),
        ).compared(self._case.compare)
        runs = tuple(race.race_group.run for race in races)
        basis = self._basis(newest)
        if name_compiler:
            basis += f", with {newest.compiler}"
        evidence = Evidence(found, basis, runs, (newest.subject, newest.baseline))
        return Comparison(newest, evidence, found, max(values) - min(values))

    def _ratio(self, meeting: Meeting) -> FigureValue:
        subject = self._timer(meeting.subject, baseline=False)
        baseline = self._timer(meeting.baseline, baseline=True)
        statistic = self._conditions.statistic or "median"
        return self._figures.ratio(meeting.race_group, subject, baseline, statistic)

    def _basis(self, meeting: Meeting) -> str:
        subject, baseline = self._identity(meeting.subject), self._identity(meeting.baseline)
        words = f"{subject.short_name} against {baseline.short_name}"
        if subject.code == baseline.code == OUR_CODE:
            # A wrapper of a system library is ours, but the code that runs is not.
            counted = (entry.bench for entry in (meeting.subject, meeting.baseline))
            if all(bench and bench.footprint.code_bytes is not None for bench in counted):
                words = TUNED_ALIKE
            else:
                words = f"{subject.id} against {baseline.id}"
        if meeting.race_group.flags != self._flags:
            words += f", at {flag_text(meeting.race_group.flags)}"
        return words

    def _rank(self, comparison: Comparison) -> tuple[bool, bool, bool, bool]:
        verdict = self._judged(comparison).verdict
        return (
            verdict is not ClaimVerdict.DOES_NOT_HOLD,
            verdict is not ClaimVerdict.HOLDS,
            verdict is ClaimVerdict.NOT_TESTED,
            comparison.meeting.race_group.flags != self._flags,
        )

    def _judged(self, comparison: Comparison) -> JudgedCase:
        meeting = comparison.meeting
        for entry in (meeting.subject, meeting.baseline):
            if self._is_disqualified(entry):
                remark = f"{entry.id} failed a check, so its time does not count."
                return JudgedCase(self._case, ClaimVerdict.NOT_TESTED, remarks=(remark,))
        if remarks := list(dict.fromkeys(self._differences(meeting))):
            verdict = ClaimVerdict.OTHER_CONDITIONS
        else:
            verdict, remarks = self._under_its_conditions(comparison)
        remarks += self._open_checks(meeting)
        return JudgedCase(self._case, verdict, comparison.evidence, tuple(remarks))

    def _is_published_code(self, entry: Entry) -> bool:
        """Outside code that the claim names, which is timed as the paper timed it."""
        identity = self._identity(entry)
        named = (self._conditions.code, self._subject), (self._conditions.baseline, self._baseline)
        return identity.code != OUR_CODE and any(
            name and identity.is_code(name, subject) for name, subject in named
        )

    def _is_disqualified(self, entry: Entry) -> bool:
        """A claim about published code is about that code with its faults, unless it is wrong."""
        if self._is_published_code(entry):
            return any(entry.stage_status(stage) is Status.FAIL for stage in ("kat", "bench"))
        return entry.failed

    def _differences(self, meeting: Meeting) -> Iterator[str]:
        conditions = self._conditions
        yield from map(sentence, conditions.unmet)
        baseline = self._identity(meeting.baseline)
        if not self._is_named_baseline(baseline):
            if not self._plugin(self._baseline)(baseline):
                yield f"{baseline.id} stands in for {self._baseline}."
            else:
                raced = f"the code raced here is {baseline.code}"
                if baseline.code == OUR_CODE:
                    raced = "here it is a built-in plug-in"
                elif baseline.code is None:
                    raced = f"{baseline.id} does not say which code it is"
                yield f"The paper's baseline is {conditions.baseline}; {raced}."
        for entry, hashes, transform in (
            (meeting.subject, conditions.hashes, conditions.transform),
            (
                meeting.baseline,
                conditions.baseline_hashes or conditions.hashes,
                conditions.baseline_transform or conditions.transform,
            ),
        ):
            if self._is_published_code(entry):
                continue  # it hashes as it did for the paper, whatever its manifest leaves unsaid
            if hashes and not has_name(entry.symmetric, hashes):
                used = entry.symmetric or "unknown hashes"
                yield f"{entry.id} uses {used}; the paper uses {hashes}."
            yield from _transform_differences(entry, transform)
        if meeting.race_group.flags != self._flags:
            built, wanted = flag_text(meeting.race_group.flags), flag_text(self._flags)
            yield f"The code was built with {built}, and the paper's with {wanted}."

    def _under_its_conditions(self, comparison: Comparison) -> tuple[ClaimVerdict, list[str]]:
        """A figure that falls short must pass several more tests before it refutes."""
        found, meeting = comparison.found, comparison.meeting
        verdict = decide(found, self._case.accepted)
        if verdict is ClaimVerdict.HOLDS:
            return verdict, []
        if verdict is ClaimVerdict.INCONCLUSIVE:
            return verdict, ["The interval reaches both sides of the tolerance."]
        if not self._is_authors_code(self._identity(meeting.subject)):
            return ClaimVerdict.INCONCLUSIVE, [
                "This code falls short, but only the authors' own code can refute the claim."
            ]
        cpu = self._conditions.cpu
        if cpu and cpu.casefold() not in meeting.race_group.run.machine.cpu.casefold():
            return ClaimVerdict.OTHER_CONDITIONS, [
                f"The authors' code falls short on this CPU, but the paper's CPU is {cpu}."
            ]
        compiler, subject = self._conditions.compiler, meeting.subject
        used = subject.compiler.version if subject.compiler else subject.built_with or ""
        if compiler and compiler.casefold() not in used.casefold():
            return ClaimVerdict.OTHER_CONDITIONS, [
                f"The authors' code falls short with this compiler, but the paper's is {compiler}."
            ]
        if len(comparison.evidence.runs) < 2:
            return ClaimVerdict.INCONCLUSIVE, [
                "The code fell short in one race. A refutation needs a second that agrees."
            ]
        least, most = self._case.accepted
        if max(least - found.high, found.low - most) <= comparison.noise:
            return ClaimVerdict.INCONCLUSIVE, [
                "The code falls short by less than the races differ from each other."
            ]
        return verdict, []

    @staticmethod
    def _open_checks(meeting: Meeting) -> Iterator[str]:
        entries = {entry.id: entry for entry in (meeting.subject, meeting.baseline)}.values()
        settled = (Status.PASS, Status.EXPECTED, Status.WAIVED, Status.FAIL)
        unsettled = []
        for stage in STAGES:
            statuses = {entry.id: entry.stage_status(stage) for entry in entries}
            yield from (
                f"{id} failed {stage}; it is timed as published."
                for id, status in statuses.items()
                if status is Status.FAIL
            )
            if any(status not in settled for status in statuses.values()):
                unsettled.append(stage)
        if unsettled:
            yield f"These stages have not passed in full on both binaries: {', '.join(unsettled)}."

    def _why_untested(self) -> str:
        subjects = self._figures.subjects
        for subject, code, stand_in in (
            (self._subject, self._conditions.code, None),
            (self._baseline, self._conditions.baseline, self._case.stand_in),
        ):
            if not subjects.candidates(subject, code) and not (
                stand_in and subjects.candidates(stand_in, None)
            ):
                return f"There is no code for {subject}."
        return "The two were not raced together."
