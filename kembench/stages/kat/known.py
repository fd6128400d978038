"""Comparing a plug-in with stored digests, and explaining a mismatch."""

from collections.abc import Sequence

from kembench.catalog import Scheme
from kembench.errors import PluginFault, ToolError
from kembench.records.evidence import Digests
from kembench.records.verdict import Status, Verdict
from kembench.runner import Callee, Runner
from kembench.runner.session import Mismatch, Session
from kembench.stages.kat.answers import ORIGINS, Answers
from kembench.stages.kat.checksums import Supercop
from kembench.stages.kat.generators import GENERATORS
from kembench.stages.kat.methods import accumulated_digests, nist_digests, stream_digests

TITLES = {
    "nist": "NIST .rsp",
    "supercop": "SUPERCOP checksums",
    "accumulated": "accumulated test",
    "stream": "SHAKE128 stream",
}


class KnownAnswer:
    def __init__(
        self,
        scheme: Scheme,
        answers: Answers,
        others: Sequence[Answers],
        supercop: Supercop,
        most_cases: int | None = None,
    ) -> None:
        self.name = TITLES[answers.method] + (", chosen seeds" if answers.seeds else "")
        if list(answers.digests[scheme.name]) == ["rejections"]:
            self.name += ", rejections"
        self._scheme, self._answers, self._supercop = scheme, answers, supercop
        self._expected = answers.digests[scheme.name]
        if most_cases and answers.method == "accumulated":
            short = {n: digest for n, digest in self._expected.items() if int(n) <= most_cases}
            self._expected = short or self._expected
        self._lookalikes = [a for a in others if a.explains and a.method == answers.method]

    def verdict(self, callee: Callee, references: Sequence[Callee]) -> Verdict:
        """`references` are the model and the other implementations; they only explain."""
        got, remarks = self._compute(Session(callee)), []
        from_supercop = self._scheme.home and self._answers.method == "supercop"
        if from_supercop and got != self._expected and isinstance(callee, Runner):
            # SUPERCOP's test leaves the heap untouched, where our runner has used it.
            callee.zero_the_heap()
            got = self._compute(Session(callee))
            remarks = ["only with zeros from malloc: it reads memory that it has not written"]
        wrong = [name for name, digest in self._expected.items() if got[name] != digest]
        standing = f"{ORIGINS[self._answers.origin]}: {self._answers.source}"
        agreed = Status.UNCHANGED if self._answers.origin == "self" else Status.PASS
        verdict = Verdict(
            name=self.name,
            status=Status.FAIL if wrong else agreed,
            summary=f"{', '.join(self._expected)} ({standing})",
            evidence=Digests(origin=self._answers.origin, digests=got),
            details=remarks,
        )
        if wrong:
            verdict.summary = self._locate(callee, references)
            verdict.details = [
                *(f"these are the digests of {a.explains}" for a in self._matching(got)),
                *(f"{name} is {got[name]}, not {self._expected[name]}" for name in wrong),
                f"the expected answer is {standing}",
            ]
        return verdict

    def _compute(self, session: Session) -> dict[str, str]:
        if self._answers.method == "nist":
            session.start_afresh()
            seeds, generator = self._answers.drbg_seeds, GENERATORS[self._answers.generator]
            return nist_digests(session, self._scheme, seeds, self._expected, generator)
        if self._scheme.encrypts and not self._scheme.takes_any_length:
            raise ToolError(f"the method '{self._answers.method}' is for KEMs")
        if self._answers.method == "supercop":
            return self._supercop.digests(session, self._expected)
        if self._answers.method == "stream":
            return stream_digests(session, set(map(int, self._expected)))
        return accumulated_digests(session, self._scheme, set(map(int, self._expected)))

    def _matching(self, got: dict[str, str]) -> list[Answers]:
        name = self._scheme.name
        return [a for a in self._lookalikes if a.digests[name].items() & got.items()]

    def _locate(self, callee: Callee, references: Sequence[Callee]) -> str:
        """A digest cannot say where it differs, so this replays beside code that reproduces it."""
        reference = next((other for other in references if self._reproduces(other)), None)
        if reference is None:
            return "the digest differs, and nothing here reproduces it, so the place is unknown"
        session = Session(callee, reference)
        try:
            self._compute(session)
        except Mismatch as mismatch:
            return str(mismatch)
        if session.other_pattern:
            return f"only the randombytes call pattern differs: {session.other_pattern}"
        return "the digest differed, but not on a second run: the coins do not fix the output"

    def _reproduces(self, other: Callee) -> bool:
        try:
            return self._expected.items() <= self._compute(Session(other)).items()
        except (Mismatch, PluginFault, ToolError):
            return False
