"""A model or a running plug-in as a part of a hybrid, for schemes/hybrid/model.py."""

from collections.abc import Callable

from kembench.runner.calls import Callee, Coins, Draw, flip

DecFlipped = Callable[[bytes, bytes, int], bytes | None]


class Part:
    def __init__(self, callee: Callee, shortcut: DecFlipped | None = None) -> None:
        """`shortcut` knows what dec gives for a flipped bit, and is quicker than dec."""
        self._callee, self._shortcut = callee, shortcut
        self.lengths = callee.scheme.lengths

    def keypair(self, randombytes: Draw) -> tuple[bytes, bytes] | None:
        reply = self._callee.call("keypair", {}, Coins(more=randombytes))
        return None if reply.status else (reply.outputs["pk"], reply.outputs["sk"])

    def enc(self, pk: bytes, randombytes: Draw) -> tuple[bytes, bytes] | None:
        reply = self._callee.call("enc", {"pk": pk}, Coins(more=randombytes))
        return None if reply.status else (reply.outputs["ct"], reply.outputs["ss"])

    def dec(self, sk: bytes, ct: bytes) -> bytes | None:
        reply = self._callee.call("dec", {"sk": sk, "ct": ct}, Coins())
        return None if reply.status else reply.outputs["ss"]

    def dec_flipped(self, sk: bytes, ct: bytes, bit: int) -> bytes | None:
        if self._shortcut:
            return self._shortcut(sk, ct, bit)
        return self.dec(sk, flip(ct, bit))
