"""The properties that `check` measures. Each is the name of a test."""

from kembench.records.evidence import Property
from kembench.records.run import Entry

CHECKS_PK = "checks pk"  # yes, partly, some keys, or no
CHECKS_SK = "checks sk"  # the same
WIPES_SECRETS = "wipes secrets"  # yes or no
REJECTION = "kind of rejection"  # implicit, explicit, mixed or none
SETS_UP = "sets up on first use"  # yes, unsafely or no

PROPERTIES = (CHECKS_PK, CHECKS_SK, WIPES_SECRETS, REJECTION, SETS_UP)


def measured(entry: Entry) -> dict[str, str]:
    return {
        verdict.name: verdict.evidence.measured
        for verdict in entry.verdicts.get("check", [])
        if isinstance(verdict.evidence, Property)
    }
