"""Driving one callee through records, optionally with a twin that must give the same bytes."""

from collections.abc import Mapping
from dataclasses import dataclass

from kembench.runner.calls import Callee, Coins, Reply
from kembench.runner.native import Runner


@dataclass(frozen=True)
class Call:
    operation: str
    inputs: Mapping[str, bytes]
    reply: Reply

    def repeat_on(self, other: Callee) -> Reply:
        """The coins go as one stream, so the way that `other` splits its requests cannot matter."""
        return other.call(self.operation, self.inputs, Coins(self.reply.coins))


class Mismatch(Exception):
    def __init__(self, message: str, call: Call | None = None) -> None:
        super().__init__(message)
        self.call = call  # set when a twin disagreed


class OtherRejection(Mismatch):
    """Two implementations agree on a round trip, and differ on a damaged ciphertext."""


def first_difference(field: str, got: bytes, expected: bytes, source: str) -> str | None:
    if got == expected:
        return None
    if len(got) != len(expected):
        return f"{field} has {len(got)} bytes, but {len(expected)} in {source}"
    at = next(i for i, (a, b) in enumerate(zip(got, expected, strict=True)) if a != b)
    return f"{field} first differs at byte {at}: {got[at]:02x}, but {expected[at]:02x} in {source}"


def disagreement(ours: Reply, theirs: Reply, source: str) -> str | None:
    if (ours.status == 0) != (theirs.status == 0):
        return f"returns {ours.status}, but {theirs.status} in {source}"
    if ours.status != 0:
        return None  # what accompanies an error is not specified
    differences = (
        first_difference(f, ours.outputs[f], v, source) for f, v in theirs.outputs.items()
    )
    return next(filter(None, differences), None)


def pattern(draws: tuple[int, ...]) -> str:
    if len(draws) > 8:
        return f"{sum(draws)} bytes in {len(draws)} requests"
    return f"{' + '.join(map(str, draws)) or 0} bytes"


class Session:
    def __init__(self, callee: Callee, twin: Callee | None = None) -> None:
        self.callee = callee
        self.twin = twin
        self.record = "record 0"
        self.other_pattern: str | None = None  # the first place where the twin drew otherwise

    def start_afresh(self) -> None:
        """Imported code may keep state, and its stored answers are those of a new process."""
        for callee in (self.callee, self.twin):
            if isinstance(callee, Runner) and callee.scheme.home:
                callee.close()

    def call(self, operation: str, coins: Coins | None = None, **inputs: bytes) -> Reply:
        reply = self.callee.call(operation, inputs, coins or Coins())
        if self.twin is not None:
            call = Call(operation, inputs, reply)
            echo = call.repeat_on(self.twin)
            drew = (
                f"draws {pattern(reply.draws)}, where {self.twin.name} draws {pattern(echo.draws)}"
            )
            if problem := disagreement(reply, echo, self.twin.name):
                also = f"; it also {drew}" if sum(reply.draws) != sum(echo.draws) else ""
                raise Mismatch(f"{self.record}, {operation}: {problem}{also}", call)
            if reply.draws != echo.draws:
                self.other_pattern = self.other_pattern or f"{operation} {drew}"
        return reply

    def succeed(
        self, operation: str, coins: Coins | None = None, **inputs: bytes
    ) -> Mapping[str, bytes]:
        reply = self.call(operation, coins, **inputs)
        if reply.status != 0:
            raise Mismatch(f"{self.record}, {operation}: returns {reply.status} for valid input")
        return reply.outputs

    def send(self, pk: bytes, coins: Coins, message: bytes) -> dict[str, bytes]:
        """ct, with the secret or the message that it holds. A KEM has no use for `message`."""
        plaintext = {"m": message} if self.callee.scheme.encrypts else {}
        return {**plaintext, **self.succeed("enc", coins, pk=pk, **plaintext)}

    def receive(
        self, sk: bytes, sent: Mapping[str, bytes], coins: Coins | None = None, **before: bytes
    ) -> None:
        for field, received in self.succeed("dec", coins, sk=sk, ct=sent["ct"], **before).items():
            if problem := first_difference(field, received, sent[field], "enc"):
                raise Mismatch(f"{self.record}, dec: {problem}")

    def round_trip(
        self, keypair_coins: Coins, enc_coins: Coins, message: bytes = b""
    ) -> dict[str, bytes]:
        """pk, sk, and what `send` gives, once dec has recovered it."""
        keys = self.succeed("keypair", keypair_coins)
        sent = self.send(keys["pk"], enc_coins, message)
        self.receive(keys["sk"], sent)
        return {**keys, **sent}
