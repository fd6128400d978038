"""The outcome of one check of one plug-in."""

from collections.abc import Iterable
from enum import StrEnum

from pydantic import BaseModel, JsonValue

from kembench.errors import PluginFault, ToolError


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
    name: str
    status: Status
    summary: str
    details: list[str] = []
    data: dict[str, JsonValue] = {}
    against: str | None = None  # a digest of the other code that took part, which may be at fault
    hung: bool = False  # it is about the deadline

    @classmethod
    def of_error(cls, name: str, error: PluginFault | ToolError) -> "Verdict":
        status = Status.FAIL if isinstance(error, PluginFault) else Status.NOT_CHECKED
        hung = isinstance(error, PluginFault) and error.hung
        return cls(name=name, status=status, summary=str(error), hung=hung)


def combine(statuses: Iterable[Status]) -> Status:
    """The weightiest status. Where nothing applied, nothing was checked."""
    weightiest = max(statuses, key=list(Status).index, default=Status.NOT_APPLICABLE)
    return Status.NOT_CHECKED if weightiest is Status.NOT_APPLICABLE else weightiest


def overall(verdicts: Iterable[Verdict]) -> Status:
    return combine(verdict.status for verdict in verdicts)
