"""Comparing a plug-in with another implementation, or with the model, on a seeded stream."""

import random

from kembench.runner.calls import Callee, Coins, flip
from kembench.runner.session import Mismatch, OtherRejection, Session


def _message(callee: Callee, rng: random.Random) -> bytes:
    return rng.randbytes(rng.randint(0, callee.scheme.sizes.m or 0))


def _damage(ct: bytes, rng: random.Random, case: int) -> list[bytes]:
    # The first two cases take the two ends, where a comparison is most often cut short.
    byte = (0, len(ct) - 1)[case] if case < 2 else rng.randrange(len(ct))
    return [flip(ct, 8 * byte + rng.randrange(8)), rng.randbytes(len(ct))]


def compare_on_stream(
    callee: Callee, other: Callee, seed: int, cases: int, *, damaged: bool = True
) -> str | None:
    """Raises Mismatch at the first differing byte. Returns any difference in their requests."""
    rng = random.Random(seed)
    session = Session(callee, other)
    for case in range(cases):
        session.record = f"case {case}"
        trip = session.round_trip(
            Coins(more=rng.randbytes), Coins(more=rng.randbytes), _message(callee, rng)
        )
        if not damaged:
            continue
        session.record = f"case {case}, damaged ciphertext"
        try:
            for ct in _damage(trip["ct"], rng, case):
                session.call("dec", sk=trip["sk"], ct=ct)
        except Mismatch as mismatch:
            raise OtherRejection(str(mismatch), mismatch.call) from None
    return session.other_pattern


def exchange(first: Callee, second: Callee, seed: int, cases: int) -> None:
    """Each encapsulates to the other's key, and both decapsulate with that key."""
    rng = random.Random(seed)
    for case in range(cases):
        owner, sender = map(Session, (first, second) if case % 2 else (second, first))
        record = f"exchange {case} ({owner.callee.name}'s key, {sender.callee.name}'s ciphertext)"
        owner.record = sender.record = record
        keys = owner.succeed("keypair", Coins(more=rng.randbytes))
        sent = sender.send(keys["pk"], Coins(more=rng.randbytes), _message(first, rng))
        for side in (owner, sender):
            side.record = f"{record}, opened by {side.callee.name}"
            side.receive(keys["sk"], sent)
