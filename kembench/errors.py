"""The errors that reach a user as a message, without a traceback."""

import difflib
from collections.abc import Iterable, Sequence

# After a missed deadline, where it is not known how long a call should take
MAY_BE_SLOW = "It may only be slow; give it a longer --deadline"


class KembenchError(Exception):
    """The base of every error that kembench raises on purpose."""


class InputError(KembenchError):
    """Bad usage, or a bad file."""


class ToolError(KembenchError):
    """Something other than the plug-in could not do its work, so there is no verdict."""


class PluginFault(KembenchError):
    """A plug-in crashed, hung or outgrew its memory: a finding about that plug-in."""

    def __init__(
        self, message: str, *, culprit: str = "", hung: bool = False, output: Sequence[str] = ()
    ) -> None:
        super().__init__(message)
        self.culprit = culprit
        self.hung = hung
        self.output = output  # the last lines that it printed


class Refused(KembenchError):
    """An operation returned an error, as ML-KEM does for a malformed key."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence to append to an error about `word`; empty when nothing is close."""
    close = difflib.get_close_matches(word, sorted(set(known)), n=1, cutoff=0.6)
    return f" Did you mean '{close[0]}'?" if close else ""
