"""What a Makefile says when `make` is given no arguments. It is read, and never run."""

import re
from dataclasses import dataclass
from pathlib import Path

from kembench.catalog.importers.sources import text_of

_ASSIGNMENT = re.compile(r"\s*(?:override\s+|export\s+)?(\w+)\s*([+:?!]*=)(.*)")
_CONDITION = re.compile(r"\s*(else\s+)?(ifn?eq|ifn?def)\b\s*(.*)")
_COMPARISON = re.compile(r"\(\s*\$[({](\w+)[)}]\s*,\s*([\w.-]*)\s*\)")


@dataclass(frozen=True)
class Makefile:
    possible: str  # the lines that make may obey
    certain: str  # those that it obeys for sure

    @classmethod
    def of(cls, folder: Path) -> "Makefile":
        names = ("GNUmakefile", "makefile", "Makefile")
        return cls.parse(next(filter(None, (text_of(folder / name) for name in names)), ""))

    @classmethod
    def parse(cls, text: str) -> "Makefile":
        """A condition is decided only if it compares a word with a variable set to a word."""
        possible, certain = [], []
        words: dict[str, str | None] = {}  # None for a value that only make can work out
        # For each open conditional, whether each of its branches so far holds; None is unknown.
        conditionals: list[list[bool | None]] = []
        for line in re.sub("#.*", "", text).replace("\\\n", " ").splitlines():
            condition = _CONDITION.fullmatch(line)
            if condition and not condition[1]:
                conditionals.append([_holds(condition[2], condition[3], words)])
            elif conditionals and (condition or line.strip() == "else"):
                holds = _holds(condition[2], condition[3], words) if condition else True
                conditionals[-1].append(holds)
            elif conditionals and line.strip() == "endif":
                conditionals.pop()
            elif False not in (taken := [_is_taken(branches) for branches in conditionals]):
                possible.append(line)
                if all(taken):
                    certain.append(line)
                _assign(line, words, is_certain=all(taken))
        return cls("\n".join(possible), "\n".join(certain))


def _holds(keyword: str, operands: str, words: dict[str, str | None]) -> bool | None:
    comparison = _COMPARISON.fullmatch(operands.strip())
    if keyword.endswith("def") or not comparison or words.get(comparison[1]) is None:
        return None
    return (words[comparison[1]] == comparison[2]) == (keyword == "ifeq")


def _is_taken(branches: list[bool | None]) -> bool | None:
    """Of the last branch, which is taken if it holds and no earlier one does."""
    *earlier, last = branches
    if last is False or True in earlier:
        return False
    return None if None in branches else True


def _assign(line: str, words: dict[str, str | None], *, is_certain: bool) -> None:
    if not (assignment := _ASSIGNMENT.fullmatch(line)):
        return
    name, operator, value = assignment.groups()
    if operator == "?=" and name in words:
        return
    # To make, a space after the word is a part of the value.
    word = re.fullmatch(r"\s*([\w.-]*)", value)
    words[name] = word[1] if word and is_certain and operator in ("=", ":=", "?=") else None
