"""What several commands do alike."""

import json
import re
from collections.abc import Iterable, Sequence

from kembench.errors import InputError
from kembench.records import Run
from kembench.records.verdict import Status, combine


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def exit_status(runs: Iterable[Run]) -> int:
    return {Status.FAIL: 1, Status.NOT_CHECKED: 2}.get(combine(run.status for run in runs), 0)


def parse_overrides(settings: Sequence[str]) -> dict[str, int | str]:
    overrides: dict[str, int | str] = {}
    for setting in settings:
        match = re.fullmatch(r"\s*(\w+)\s*=\s*([+-]?\d{1,18}|\w+)\s*", setting.lower(), re.ASCII)
        if not match:
            raise InputError(f"--set {setting!r}: should be NAME=VALUE, with an integer or a word")
        name, word = match.groups()
        is_number = re.fullmatch(r"[+-]?\d{1,18}", word)
        value = int(word) if is_number else {"true": True, "false": False}.get(word, word)
        if overrides.setdefault(name, value) != value:
            raise InputError(f"--set gives {name} twice, as {overrides[name]} and as {value}")
    return overrides
