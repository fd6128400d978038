"""The value of one property, and its verdict."""

from dataclasses import dataclass

from kembench.records.evidence import Property
from kembench.records.verdict import Status, Verdict


@dataclass(frozen=True)
class Measurement:
    value: str | None  # None if it cannot be told
    observation: str
    is_fault: bool = False  # whatever the manifest claims

    def verdict(self, name: str, contradicted: str | None = None) -> Verdict:
        """`contradicted` says what was to be expected, if this value refutes that."""
        if self.value is None:
            return Verdict(name=name, status=Status.NOT_APPLICABLE, summary=self.observation)
        against = f", although {contradicted}" if contradicted else ""
        return Verdict(
            name=name,
            status=Status.FAIL if self.is_fault or contradicted else Status.PASS,
            summary=f"{self.value}{against}: {self.observation}",
            evidence=Property(measured=self.value),
        )
