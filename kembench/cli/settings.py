"""The values of `--set`."""

import re
from collections.abc import Sequence

from kembench.errors import InputError

_SETTING = re.compile(r"\s*(\w+)\s*=(.*)", re.ASCII | re.DOTALL)
_INTEGER = r"[+-]?\d{1,18}"
_RANGE = re.compile(rf"({_INTEGER})\s*\.\.\s*({_INTEGER})(?:\s*:\s*(\d{{1,18}}))?", re.ASCII)
_MOST_VALUES = 10_000


def _values(setting: str, item: str) -> Sequence[int | str]:
    if re.fullmatch(_INTEGER, item, re.ASCII):
        return [int(item)]
    if re.fullmatch(r"\w+", item, re.ASCII):
        return [{"true": True, "false": False}.get(item, item)]
    match = _RANGE.fullmatch(item)
    if not match:
        raise InputError(f"--set {setting!r}: should be NAME=VALUE, with an integer or a word")
    first, last, step = int(match[1]), int(match[2]), int(match[3] or 1)
    if first > last or step == 0:
        raise InputError(f"--set {setting!r}: a range goes upwards, as in 2..4 or 512..1024:256")
    return range(first, last + 1, step)


def parse_grid(settings: Sequence[str]) -> dict[str, list[int | str]]:
    """Each parameter's values, from a list of integers, words and ranges."""
    grid: dict[str, list[int | str]] = {}
    for setting in settings:
        match = _SETTING.fullmatch(setting.lower())
        if not match:
            raise InputError(f"--set {setting!r}: should be NAME=VALUE, with an integer or a word")
        name, items = match[1], [_values(setting, item.strip()) for item in match[2].split(",")]
        if (count := sum(map(len, items))) > _MOST_VALUES:
            cause = f"has {count:,} values, and the most is {_MOST_VALUES:,}"
            raise InputError(f"--set {setting!r}: {cause}")
        values = list(dict.fromkeys(value for item in items for value in item))
        if grid.setdefault(name, values) != values:
            earlier, later = (",".join(map(str, each)) for each in (grid[name], values))
            raise InputError(f"--set gives {name} twice, as {earlier} and as {later}")
    return grid


def parse_overrides(settings: Sequence[str]) -> dict[str, int | str]:
    grid = parse_grid(settings)
    for name, values in grid.items():
        if len(values) > 1:
            raise InputError(f"--set gives {name} several values, which only a sweep takes")
    return {name: values[0] for name, values in grid.items()}
