"""One valid exchange, and calls in which a part of it is changed."""

import random
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from kembench.errors import PluginFault
from kembench.runner import Callee, Coins, Reply
from kembench.runner.session import Mismatch, Session

_COINS_AHEAD = 128  # enough for most calls, which then need not ask for more

T = TypeVar("T")


class Probe:
    def __init__(self, callee: Callee, seed: int, seconds: float) -> None:
        """`seconds` is what one series of calls may take."""
        self.callee, self.rng, self._seconds = callee, random.Random(seed), seconds
        self._message = self.rng.randbytes(callee.scheme.sizes.m or 0)
        try:
            trip = Session(callee).round_trip(self.coins(), self.coins(), self._message)
        except Mismatch as mismatch:
            raise PluginFault(f"a round trip fails: {mismatch}") from None
        self.pk, self.sk, self.ct = trip["pk"], trip["sk"], trip["ct"]
        self._secret = trip["m" if callee.scheme.encrypts else "ss"]

    def coins(self) -> Coins:
        return Coins(self.rng.randbytes(_COINS_AHEAD), self.rng.randbytes)

    def refuses_pk(self, pk: bytes, callee: Callee | None = None) -> bool:
        inputs = {"pk": pk, "m": self._message}
        return (callee or self.callee).call("enc", inputs, self.coins()).status != 0

    def refuses_sk(self, sk: bytes, callee: Callee | None = None) -> bool:
        return (callee or self.callee).call("dec", {"sk": sk, "ct": self.ct}, Coins()).status != 0

    def dec(self, ct: bytes) -> Reply:
        return self.callee.call("dec", {"sk": self.sk, "ct": ct}, Coins())

    def is_true_secret(self, reply: Reply) -> bool:
        return reply.status == 0 and self._secret in reply.outputs.values()

    def in_time(self, cases: Iterable[T], least: int, share: float = 1) -> Iterator[T]:
        """As many as the time allows, which on slow code is not all."""
        end = time.monotonic() + share * self._seconds
        for number, case in enumerate(cases):
            if number >= least and time.monotonic() > end:
                return
            yield case
