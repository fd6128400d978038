"""Which findings cost a plug-in its ratio, and which only mark it."""

from collections.abc import Iterator

from kembench.records import Entry
from kembench.records.properties import PROPERTIES
from kembench.records.verdict import Status, Verdict

# Code that fails one of these tests of `check` still does the whole work of its scheme in a race.
_BESIDE_THE_RESULT = {
    "canaries",
    "unchanged inputs",
    "misaligned buffers",
    "overlapping buffers",
    "guard pages",
    "small stack",
    "saved registers",
    "writable globals",
    "concurrent calls",
    "failed allocations",
    "hostile inputs",
    "wrong lengths",
    "sanitizers",
    "memcheck",
    "fuzzing",
    *PROPERTIES,
}


def _findings(entry: Entry) -> Iterator[tuple[str, Verdict]]:
    for stage, verdicts in entry.verdicts.items():
        yield from ((stage, verdict) for verdict in verdicts if verdict.status is Status.FAIL)


def is_ranked(entry: Entry) -> bool:
    """Whether it computes the right bytes, as far as is known."""
    return not entry.outdated and all(
        stage == "ct" or (stage == "check" and verdict.name in _BESIDE_THE_RESULT)
        for stage, verdict in _findings(entry)
    )


def caution(entry: Entry) -> str | None:
    """The footnote on a ratio that a plug-in keeps in spite of findings."""
    failed = dict.fromkeys(f"{verdict.name} ({stage})" for stage, verdict in _findings(entry))
    if not failed or not is_ranked(entry):
        return None
    return f"{entry.label} is ranked, but it fails {', '.join(failed)}."
