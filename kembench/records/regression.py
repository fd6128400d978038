"""The names of the verdicts that `regress` stores."""

from kembench.records.measurements import OPERATIONS, Ratio

STAGE = "regress"

IDENTICAL = "identical"
ANSWERS = "answers"
LEAKS = "constant time"
SPEED = "speed"
STACK = "stack"
INSTRUCTIONS = "instructions"

ROUND_TRIP = "round trip"
MEASURES = {ROUND_TRIP: OPERATIONS, **{operation: (operation,) for operation in OPERATIONS}}


def change(ratio: Ratio) -> str:
    value, low, high = (100 * (each - 1) for each in (ratio.value, ratio.low, ratio.high))
    return f"{value:+z.1f} % ({low:+z.1f} to {high:+z.1f})"
