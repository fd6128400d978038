"""A call of one operation, and its coins."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from kembench.catalog import Scheme

# The inputs and outputs of each operation, by kind of scheme, in the runner's order.
_SIGNATURES = {
    "kem": {"keypair": ("", "pk sk"), "enc": ("pk", "ct ss"), "dec": ("sk ct", "ss")},
    "encrypt": {"keypair": ("", "pk sk"), "enc": ("pk m", "ct"), "dec": ("sk ct", "m")},
}
# An input named after an output, as in "sk_before", is what that buffer holds before the call.
BEFORE = "_before"


def signature(scheme: Scheme, operation: str) -> tuple[list[str], list[str]]:
    inputs, outputs = _SIGNATURES[scheme.entry.kind][operation]
    return inputs.split(), outputs.split()


Draw = Callable[[int], bytes]


class Coins:
    """The coins of one call: bytes given beforehand, and then those of a generator.

    Without a generator, a fixed stream follows, so that a retry loop still ends.
    """

    def __init__(self, ahead: bytes = b"", more: Draw | None = None) -> None:
        self.ahead = ahead
        self.served = ahead
        self._more = more

    def more(self, count: int) -> bytes:
        self._more = self._more or random.Random(0).randbytes
        fresh = self._more(count)
        self.served += fresh
        return fresh


def seeded_coins(seed: int) -> Draw:
    return random.Random(seed).randbytes


def flip(ct: bytes, bit: int) -> bytes:
    damaged = bytearray(ct)
    damaged[bit // 8] ^= 1 << bit % 8
    return bytes(damaged)


@dataclass(frozen=True)
class Reply:
    status: int
    outputs: Mapping[str, bytes]  # a model gives none with a refusal
    draws: tuple[int, ...]  # the sizes of the randombytes requests
    coins: bytes  # what they received


class Callee(Protocol):
    name: str
    scheme: Scheme

    def call(self, operation: str, inputs: Mapping[str, bytes], coins: Coins) -> Reply: ...
