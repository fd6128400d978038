"""What several commands do alike."""

import json
from collections.abc import Iterable

from kembench.records import Run
from kembench.records.verdict import Status, combine


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def exit_status(runs: Iterable[Run]) -> int:
    return {Status.FAIL: 1, Status.NOT_CHECKED: 2}.get(combine(run.status for run in runs), 0)
