"""Which comparisons `kat` gives a plug-in."""

import contextlib
import functools
import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from kembench.build import Binary
from kembench.catalog import Scheme
from kembench.errors import InputError, PluginFault, ToolError
from kembench.host.outputs import OutputFolder
from kembench.host.paths import short_digest, shown
from kembench.host.workspace import Workspace
from kembench.records.evidence import Digests
from kembench.records.verdict import Status, Verdict
from kembench.runner import Callee, Coins, Model, Runner
from kembench.runner.agreement import compare_on_stream, exchange
from kembench.runner.identity import lookalikes
from kembench.runner.model import RememberingModel
from kembench.runner.seed_keys import WithSeedKeys, WithWholeKeys
from kembench.runner.session import Mismatch, Session, disagreement
from kembench.stages.kat import identity, recording
from kembench.stages.kat.answers import answer_file, answers_for
from kembench.stages.kat.cases import VectorFile, run_file
from kembench.stages.kat.checksums import Supercop
from kembench.stages.kat.generators import nist_seeds
from kembench.stages.kat.kernels import compare_kernels
from kembench.stages.kat.known import KnownAnswer
from kembench.stages.kat.methods import nist_records, rsp_file
from kembench.stages.kat.vectors import read_vectors

PROGRAMS = ("runner", "checksum")

MODEL_CASES = 40
IMPLEMENTATION_CASES = 300
EXCHANGES = 10
IMPORTED_SHARE = 20  # imported code, which may be slow, is compared for this part of the deadline
AGAINST_PARTS = "against its parts"
NOTHING_TO_COMPARE = "no known answer, model or other implementation to compare with"
_NO_REPLAY = "keypair does not call the loader's randombytes, so it cannot be replayed"

Check = tuple[str, Callable[[], Verdict | Iterator[Verdict]]]


class Comparisons:
    def __init__(
        self, workspace: Workspace, programs: Mapping[str, Path], schemes: Iterable[Scheme] = ()
    ) -> None:
        self._workspace, self._schemes = workspace, list(schemes)
        self._runner = functools.partial(Runner, workspace, programs["runner"])
        self._supercop = Supercop(workspace.children, programs["checksum"])
        self._model_of = functools.lru_cache(1)(RememberingModel)
        self._agreed: dict[frozenset[Binary], Verdict] = {}

    def run(self, binary: Binary, siblings: Sequence[Binary]) -> list[Verdict]:
        with contextlib.ExitStack() as stack:
            runner = stack.enter_context(self._runner(binary))
            others = [stack.enter_context(self._runner(other)) for other in siblings]
            verdicts = _collect(runner, self._checks(binary, runner, others, siblings))
        verdicts = self._without_wrong_siblings(binary, siblings, verdicts)
        others_code = {
            f"against {o.name}": s.code_digest for o, s in zip(others, siblings, strict=True)
        }
        tables = [each.with_kernels() for each in (binary, *siblings) if each.kernel_library]
        others_code["kernels"] = short_digest(*(table.code_digest for table in tables))
        for verdict in verdicts:
            verdict.against = others_code.get(verdict.name)
        # A wrong kernel is the likely cause of every other mismatch, so it is named first.
        verdicts.sort(key=lambda v: (v.name, v.status) != ("kernels", Status.FAIL))
        if all(v.name == identity.NAME and v.status is Status.NOT_APPLICABLE for v in verdicts):
            verdicts.append(
                Verdict(name="kat", status=Status.NOT_CHECKED, summary=NOTHING_TO_COMPARE)
            )
        return verdicts

    def _without_wrong_siblings(
        self, binary: Binary, siblings: Sequence[Binary], verdicts: list[Verdict]
    ) -> list[Verdict]:
        """Imported code has no model, so the known answers say whose finding a difference is."""
        by_name = {f"against {sibling.plugin.id}": sibling for sibling in siblings}
        failed = [verdict for verdict in verdicts if verdict.status is Status.FAIL]
        if binary.plugin.scheme.model or not failed or any(v.name not in by_name for v in failed):
            return verdicts
        if not any(verdict.status is Status.PASS for verdict in self.stored_answers(binary)):
            return verdicts
        why = "it fails the known answers, and this one passes them"
        for verdict in failed:
            if any(v.status is Status.FAIL for v in self.stored_answers(by_name[verdict.name])):
                verdicts[verdicts.index(verdict)] = _no_reference(verdict.name, why)
        return verdicts

    def record(self, binary: Binary, verdicts: Sequence[Verdict]) -> list[Verdict]:
        """Stores a plug-in's answers if `verdicts` found nothing, and adds a verdict on that."""
        kept = [verdict for verdict in verdicts if verdict.summary != NOTHING_TO_COMPARE]
        if any(verdict.status in (Status.FAIL, Status.NOT_CHECKED) for verdict in kept):
            path = shown(answer_file(binary.plugin.scheme))
            summary = f"nothing recorded; if the scheme has changed, delete its answers in {path}"
            if not any(map(_is_of_a_recorded_answer, kept)):
                summary = "nothing recorded, since a check did not pass"
            return [*kept, Verdict(name=recording.NAME, status=Status.NOT_CHECKED, summary=summary)]
        with self._runner(binary) as runner:

            def store() -> Verdict:
                _require_replay(runner)
                return recording.record(runner, self._supercop)

            return kept + _collect(runner, iter([(recording.NAME, store)]))

    def checksums(self, binary: Binary) -> dict[str, str]:
        with self._runner(binary) as runner:
            try:
                _require_replay(runner)
                return self._supercop.digests(Session(runner))
            except Mismatch as mismatch:
                raise PluginFault(str(mismatch)) from None

    def run_files(self, binary: Binary, files: Sequence[VectorFile]) -> list[Verdict]:
        with self._runner(binary) as runner:
            run = functools.partial(run_file, callee=runner, plugin=binary.plugin)
            return _collect(runner, ((f.path.name, functools.partial(run, f)) for f in files))

    def stored_answers(self, binary: Binary) -> list[Verdict]:
        """Against the stored digests and the files that came with the code, alone."""
        with self._runner(binary) as runner:
            scheme = binary.plugin.scheme
            known = self._known(scheme, runner, [])
            if scheme.expanded:
                known = self._known_of_seed_keys(scheme.expanded, runner, [], [])
            return _collect(runner, itertools.chain(known, _files_of(binary, runner)))

    def difference(self, binary: Binary, earlier: Binary) -> str | None:
        """The first place where it gives other bytes than an earlier build of it."""
        scheme = binary.plugin.scheme
        if scheme.lengths != earlier.plugin.scheme.lengths:
            return f"the sizes are {scheme.lengths}, and were {earlier.plugin.scheme.lengths}"
        seed = self._workspace.seed_for("kat", scheme.name)
        with self._runner(binary) as runner, self._runner(earlier) as base:
            base.name = "the base"
            try:
                if runner.call("keypair", {}, Coins()).draws:
                    compare_on_stream(runner, base, seed, IMPLEMENTATION_CASES)
                exchange(runner, base, seed + 1, EXCHANGES)
            except Mismatch as mismatch:
                return str(mismatch)
            except PluginFault as fault:
                if fault.culprit == base.name:
                    raise ToolError(f"the base does not work: {fault}") from None
                raise
        return None

    def write_rsp(self, binary: Binary, folder: Path) -> Path:
        scheme = binary.plugin.scheme
        name = f"{binary.plugin.id}/PQC{scheme.entry.kind}KAT_{scheme.sizes.sk}.rsp"
        with self._runner(binary) as runner:
            records = nist_records(Session(runner), nist_seeds())
            try:
                OutputFolder(folder).write_stream(name, rsp_file(scheme.title, records))
            except Mismatch as mismatch:
                raise PluginFault(str(mismatch)) from None
            except InputError as error:  # the other plug-ins go on
                raise ToolError(str(error)) from None
        return folder / name

    def _checks(
        self, binary: Binary, runner: Runner, others: list[Runner], siblings: Sequence[Binary]
    ) -> Iterator[Check]:
        scheme = binary.plugin.scheme
        model = self._model_of(scheme) if scheme.model else None
        references: list[Callee] = [
            other if other.scheme.sizes == scheme.sizes else WithSeedKeys(other, scheme)
            for other in others
        ]
        if model:
            references.append(model)
        answers = answers_for(scheme.expanded or scheme)
        candidates = lookalikes(scheme, self._schemes)
        further = references or candidates or binary.plugin.vector_files
        if (further or answers) and not _draws_coins(runner):
            # A generator of its own with a fixed seed still gives the checksums that came with it.
            known = self._known(scheme, runner, []) if scheme.home else iter(())
            yield from ((name, functools.partial(_only_a_pass, check)) for name, check in known)
            if further or not scheme.home:
                raise ToolError(_NO_REPLAY)
            return

        most = binary.plugin.target.most_cases
        if scheme.expanded:
            yield from self._known_of_seed_keys(scheme.expanded, runner, others, siblings)
        else:
            yield from self._known(scheme, runner, references, most)
        seed = self._workspace.seed_for("kat", scheme.name)
        yield from _files_of(binary, runner)
        if candidates:
            arguments = runner, binary.plugin, candidates, seed, MODEL_CASES, EXCHANGES
            yield identity.NAME, functools.partial(identity.identify, *arguments)
        seconds = self._workspace.deadline / IMPORTED_SHARE if scheme.home else None
        for other, sibling in itertools.zip_longest(references, siblings):
            cases = MODEL_CASES if other is model else most or IMPLEMENTATION_CASES
            compare = functools.partial(_agreement, runner, other, model, seed, cases, seconds)
            name, pair = f"against {other.name}", frozenset((binary, sibling))
            yield name, functools.partial(self._once, name, pair, compare) if sibling else compare
        if binary.parts and not model:
            yield AGAINST_PARTS, functools.partial(self._against_parts, binary, runner, seed)
        if binary.kernel_library and binary.toolchain:
            yield "kernels", functools.partial(self._kernels, binary, model, siblings, seed)

    def _against_parts(self, hybrid: Binary, runner: Runner, seed: int) -> Iterator[Verdict]:
        """Without a model, each part must be right alone, and the hybrid their combination."""
        for part in hybrid.parts:
            for verdict in self.run(part, []):
                yield verdict.model_copy(update={"name": f"{part.plugin.id}: {verdict.name}"})
        _require_replay(runner)
        with contextlib.ExitStack() as stack:
            parts = [stack.enter_context(self._runner(part)) for part in hybrid.parts]
            combined = Model(runner.scheme, parts)
            combined.name = "its parts"
            seconds = self._workspace.deadline / IMPORTED_SHARE
            yield _agreement(runner, combined, combined, seed, MODEL_CASES, seconds)

    def _once(self, name: str, pair: frozenset[Binary], compare: Callable[[], Verdict]) -> Verdict:
        """Agreement is mutual, so a pair that agreed is not run again from the other side."""
        verdict = self._agreed.get(pair) or compare()
        if verdict.status is Status.PASS and not verdict.details:
            self._agreed[pair] = verdict
        return verdict.model_copy(update={"name": name})

    def _known(
        self, scheme: Scheme, runner: Callee, references: Sequence[Callee], most: int | None = None
    ) -> Iterator[Check]:
        answers = answers_for(scheme)
        for expected in (a for a in answers if not a.explains):
            known = KnownAnswer(scheme, expected, answers, self._supercop, most)
            yield known.name, functools.partial(known.verdict, runner, references)

    def _known_of_seed_keys(
        self, whole: Scheme, runner: Runner, others: Sequence[Runner], siblings: Sequence[Binary]
    ) -> Iterator[Check]:
        """The digests cover whole keys, so the scheme's own code expands each seed."""
        references: list[Callee] = [
            other
            for other, sibling in zip(others, siblings, strict=True)
            if sibling.plugin.scheme is whole and sibling.plugin.origin == whole.manifest
        ]
        if whole.model:
            references.append(Model(whole))
        if references:
            yield from self._known(whole, WithWholeKeys(runner, references[0]), references)

    def _kernels(
        self, binary: Binary, model: Model | None, siblings: Sequence[Binary], seed: int
    ) -> Verdict:
        with contextlib.ExitStack() as stack:
            runner, *others = (
                stack.enter_context(self._runner(each, each.kernel_library))
                for each in (binary, *siblings)
                if each.kernel_library
            )
            return compare_kernels(runner, model, others, seed)


def _is_of_a_recorded_answer(verdict: Verdict) -> bool:
    return isinstance(verdict.evidence, Digests) and verdict.evidence.origin == "self"


def _draws_coins(runner: Runner) -> bool:
    draws = runner.call("keypair", {}, Coins()).draws
    Session(runner).start_afresh()
    return bool(draws)


def _require_replay(runner: Runner) -> None:
    if not _draws_coins(runner):
        raise ToolError(_NO_REPLAY)


def _only_a_pass(check: Callable[[], Verdict | Iterator[Verdict]]) -> Verdict:
    """With coins that are not ours, other bytes prove nothing."""
    verdict = check()
    if not isinstance(verdict, Verdict) or verdict.status is not Status.PASS:
        raise ToolError(_NO_REPLAY)
    verdict.details.append("it has a generator of its own, with a fixed seed")
    return verdict


def _files_of(binary: Binary, runner: Runner) -> Iterator[Check]:
    for path in binary.plugin.vector_files:
        yield path.name, functools.partial(_run_fitting_file, path, runner, binary)


def _run_fitting_file(path: Path, runner: Runner, binary: Binary) -> Iterator[Verdict]:
    """Where the names leave open which variant it is, the verdict names the file that it passes."""
    outcomes = []
    for file in (path, *binary.plugin.other_vector_files):
        outcomes.append(list(_run_vector_file(file, runner, binary)))
        if all(verdict.status is Status.PASS for verdict in outcomes[-1]):
            return iter(outcomes[-1])
    return iter(outcomes[0])


def _run_vector_file(path: Path, runner: Runner, binary: Binary) -> Iterator[Verdict]:
    try:
        file = read_vectors(path)
    except InputError as error:  # the other plug-ins of the package go on
        raise ToolError(str(error)) from None
    if not file.sized_for(runner.scheme):
        first = next((case.fields for cases in file.groups.values() for case in cases), {})
        unlike = [
            f"{name} has {len(first[name])} bytes, not {size}"
            for name, size in runner.scheme.lengths.items()
            if name in first and len(first[name]) != size
        ]
        raise Mismatch("; ".join([f"{shown(path)}: its lengths are not those of api.h", *unlike]))
    return run_file(file, runner, binary.plugin)


def _affordable(runner: Runner, other: Callee, seed: int, seconds: float) -> int:
    """The number of cases that fit the time; at least one at each end of the ciphertext."""
    start = time.monotonic()
    compare_on_stream(runner, other, seed, 1)
    return max(2, int(seconds / (time.monotonic() - start)))


def _agreement(
    runner: Runner, other: Callee, model: Model | None, seed: int, cases: int, seconds: float | None
) -> Verdict:
    name = f"against {other.name}"
    try:
        cases = min(cases, _affordable(runner, other, seed, seconds)) if seconds else cases
        other_pattern = compare_on_stream(runner, other, seed, cases)
        exchange(runner, other, seed + 1, min(cases, EXCHANGES))
    except Mismatch as mismatch:
        # When two implementations differ, the model says whose finding it is.
        call = mismatch.call if other is not model else None
        if model and call and not disagreement(call.reply, call.repeat_on(model), model.name):
            return _no_reference(name, "it differs from the model where this one does not")
        raise
    except ToolError as error:
        if other is model:
            raise
        return _no_reference(name, str(error))
    summary = f"{cases} cases with damaged ciphertexts, {min(cases, EXCHANGES)} exchanges"
    return Verdict(
        name=name,
        status=Status.PASS,
        summary=summary,
        details=[other_pattern] if other_pattern else [],
    )


def _no_reference(name: str, why: str) -> Verdict:
    return Verdict(name=name, status=Status.NOT_APPLICABLE, summary=f"no reference: {why}")


def _collect(runner: Runner, checks: Iterator[Check]) -> list[Verdict]:
    verdicts = []
    try:
        runner.start()
        for name, check in checks:
            try:
                result = check()
                verdicts += [result] if isinstance(result, Verdict) else list(result)
            except Mismatch as mismatch:
                verdicts.append(Verdict(name=name, status=Status.FAIL, summary=str(mismatch)))
            except ToolError as error:
                verdicts.append(Verdict.of_error(name, error))
            except PluginFault as fault:
                if fault.culprit != runner.name:
                    verdicts.append(_no_reference(name, f"{fault.culprit}: {fault}"))
                    continue
                verdicts.append(Verdict.of_error(name, fault))
                if fault.hung:
                    break  # each further check would wait as long
    except (PluginFault, ToolError) as error:
        verdicts.append(Verdict.of_error("kat", error))
    return verdicts
