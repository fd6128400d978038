"""The outcome of one check of one plug-in."""

from collections.abc import Iterable
from enum import StrEnum

from pydantic import BaseModel, ConfigDict, Field, field_serializer

from kembench.errors import PluginFault, ToolError
from kembench.records.evidence import AnyEvidence, VerdictEvidence


class Status(StrEnum):
    """In rising order of weight: a stage has the status of its weightiest verdict."""

    NOT_APPLICABLE = "not applicable"
    PASS = "pass"
    UNCHANGED = "unchanged"  # it gives the answers that it once recorded itself
    PARTIAL = "partial"  # of a stage: what ran found nothing, but not all of it ran
    WAIVED = "waived"  # it has findings, and a manifest gives a reason for each
    EXPECTED = "expected leak"  # in a plug-in that declares constant_time = false
    NOT_CHECKED = "not checked"
    FAIL = "fail"


class Verdict(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True, defer_build=True)

    name: str
    status: Status
    summary: str
    details: list[str] = []
    evidence: AnyEvidence = Field(
        default_factory=VerdictEvidence, validation_alias="data", serialization_alias="data"
    )
    against: str | None = None  # a digest of the other code that took part, which may be at fault
    hung: bool = False  # it is about the deadline

    @field_serializer("evidence")
    def _as_given(self, evidence: VerdictEvidence) -> dict[str, object]:
        return evidence.model_dump(mode="json", exclude_unset=True)

    @classmethod
    def of_error(cls, name: str, error: PluginFault | ToolError) -> "Verdict":
        status = Status.FAIL if isinstance(error, PluginFault) else Status.NOT_CHECKED
        hung = isinstance(error, PluginFault) and error.hung
        output = error.output if isinstance(error, PluginFault) else ()
        details = [f"it printed: {line}" for line in output]
        return cls(name=name, status=status, summary=str(error), details=details, hung=hung)


def combine(statuses: Iterable[Status]) -> Status:
    """The weightiest status. Where nothing applied, nothing was checked."""
    weightiest = max(statuses, key=list(Status).index, default=Status.NOT_APPLICABLE)
    return Status.NOT_CHECKED if weightiest is Status.NOT_APPLICABLE else weightiest


def overall(verdicts: Iterable[Verdict]) -> Status:
    return combine(verdict.status for verdict in verdicts)
