"""AddressSanitizer and UndefinedBehaviorSanitizer: their flags, and their reports."""

import posixpath
import re
from pathlib import Path

from kembench.host.children import Command
from kembench.host.paths import data_root
from kembench.host.prefixes import with_variables

FLAGS = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")

# These also override the caller's settings, which could hide an error.
_SETTINGS = (
    "ASAN_OPTIONS=detect_leaks=0:handle_abort=1:handle_sigill=1:color=never",
    "UBSAN_OPTIONS=color=never",
)

_UNDEFINED = re.compile(r"^(.+?):(\d+):\d+: runtime error: (.*)", re.MULTILINE)
_ERROR = re.compile(r"ERROR: (AddressSanitizer|libFuzzer): (.+?)(?: on | after | \(|:|$)", re.M)
_FRAME = re.compile(r"^ +#\d+ 0x\w+ in (\S+) (.+?):(\d+)", re.MULTILINE)
_NOT_THE_PLUGIN = re.compile(r"libsanitizer|compiler-rt|sysdeps/|nptl/|stdlib/|assert/|harness/")


def configured(program: Path) -> Command:
    return with_variables(_SETTINGS, [program])


def _short(file: str) -> str:
    return posixpath.normpath(file).removeprefix(f"{data_root()}/")


def read_report(output: str) -> str | None:
    """Completes "dec ...", if a sanitizer or libFuzzer stopped the process."""
    if undefined := _UNDEFINED.search(output):
        file, line, what = undefined.groups()
        return f"has undefined behaviour at {_short(file)}:{line}: {what}"
    if not (error := _ERROR.search(output)):
        return None
    stack = output[error.end() :].partition("\n\n")[0]
    for function, file, line in _FRAME.findall(stack):
        if not _NOT_THE_PLUGIN.search(file):
            where = f"{function} ({_short(file)}:{line})"
            return f"was stopped by {error[1]}: {error[2]}, in {where}"
    return f"was stopped by {error[1]}: {error[2]}"
