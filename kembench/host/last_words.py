"""What a process that died had to say."""

import re

_MOST_LINES = 16
_BEFORE_CAUSE = 3
_LINE_LENGTH = 300
# The harness's signs of life, and GoogleTest's progress.
_OURS = re.compile(r"kembench (started|alive)$|\[[ A-Z=-]{10}\] |Note: Google Test filter")
# Go, Rust and ASan name the cause first, and then print stacks that may fill hundreds of lines.
_CAUSE = re.compile(
    r"panic: |fatal error: |thread .* panicked at |memory allocation of \d+ bytes|==\d+==ERROR: "
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def last_words(output: str) -> tuple[str, list[str]]:
    """One line that gives the cause, and the lines to keep. Both are empty for silence."""
    printable = (_CONTROL.sub(" ", line[:_LINE_LENGTH]).rstrip() for line in output.splitlines())
    lines = [line for line in printable if line and not _OURS.match(line)]
    for number, line in enumerate(lines):
        if _CAUSE.match(line):
            # Rust's message is on the line after its place.
            cause = " ".join(lines[number : number + 2]) if line.endswith(":") else line
            start = max(number - _BEFORE_CAUSE, 0)
            return cause, lines[start : start + _MOST_LINES]
    return "".join(lines[-1:]), lines[-_MOST_LINES:]
