"""The checksums of SUPERCOP's try.c, with harness/checksum.c doing the Salsa20."""

import contextlib
import struct
from collections.abc import Collection, Iterator
from pathlib import Path

from kembench.errors import ToolError
from kembench.host.children import Child, Children
from kembench.runner import Coins
from kembench.runner.calls import BEFORE
from kembench.runner.session import Session
from kembench.stages.kat.generators import KnownRandomBytes

LOOPS = {"small": 8, "big": 64}
LONGEST_MESSAGE = {"small": 128, "big": 4096}
_VALID_DECS = 4
_DAMAGES = 3
_CANARY_BYTES = 16  # before each buffer
# try.c numbers its requests for canaries. Most guard the ends of inputs, and do not matter here.
_KEM_CANARIES = {"pk": 0, "sk": 1, "ct": 2, "ss": 3, "dec": 6, "loop": 23}
_ENCRYPTION_CANARIES = {"pk": 0, "sk": 1, "ct": 2, "loop": 24}
_ABSORB, _TEST_DATA, _CANARY = range(3)  # as in harness/checksum.c


class Salsa:
    """One checksum in the making, with the streams that go with it."""

    def __init__(self, child: Child) -> None:
        assert child.process.stdin
        assert child.process.stdout
        self._requests, self._replies = child.process.stdin, child.process.stdout
        self._draws = 0
        self.checksum = ""

    def absorb(self, *strings: bytes) -> None:
        for string in strings:
            self.checksum = self._ask(
                struct.pack("<3I", _ABSORB, len(string), 0) + string, 32
            ).hex()

    def test_data(self, length: int) -> bytes:
        self._draws += 1
        return self._ask(struct.pack("<3I", _TEST_DATA, length, self._draws - 1), length)

    def myrandom(self) -> int:
        return int.from_bytes(self.test_data(8), "little")

    def filling(self, number: int, length: int) -> bytes:
        """What an output holds before the call, if this is its request for canaries."""
        length += _CANARY_BYTES
        return self._ask(struct.pack("<3I", _CANARY, length, number), length)[_CANARY_BYTES:]

    def _ask(self, request: bytes, length: int) -> bytes:
        rest, reply = memoryview(request), bytearray()
        with contextlib.suppress(BrokenPipeError):
            while rest:
                rest = rest[self._requests.write(rest) :]
            while len(reply) < length and (chunk := self._replies.read(length - len(reply))):
                reply += chunk
        if len(reply) < length:
            raise ToolError("the program that computes SUPERCOP's checksums has died")
        return bytes(reply)


class _Trial:
    """The calls of try.c, in its order.

    A stored checksum may rest on bytes that the code leaves unwritten, or on state that it keeps
    between calls. So imported code gets its outputs filled as try.c fills them, and every call.
    """

    def __init__(self, session: Session, salsa: Salsa) -> None:
        self._session, self._salsa, self._scheme = session, salsa, session.callee.scheme
        self._imported = self._scheme.home is not None
        self._randombytes = KnownRandomBytes()
        self._canaries = _ENCRYPTION_CANARIES if self._scheme.encrypts else _KEM_CANARIES
        self._loop = 0

    def run_loop(self, loop: int, longest_message: int) -> None:
        self._loop, self._session.record = loop, f"loop {loop}"
        if self._scheme.encrypts:
            self._encrypt(longest_message)
        else:
            self._encapsulate()

    def _coins(self) -> Coins:
        return Coins(more=self._randombytes)

    def _filled(self, field: str, place: str | None = None, extra: int = 0) -> dict[str, bytes]:
        if not self._imported:
            return {}
        number = self._loop * self._canaries["loop"] + self._canaries[place or field]
        length = self._scheme.declared_lengths[field] + extra
        return {field + BEFORE: self._salsa.filling(number, length)}

    def _keypair(self) -> dict[str, bytes]:
        filled = self._filled("pk") | self._filled("sk")
        keys = dict(self._session.succeed("keypair", self._coins(), **filled))
        self._salsa.absorb(keys["pk"], keys["sk"])
        return keys

    def _receive(self, sk: bytes, sent: dict[str, bytes], filled: dict[str, bytes]) -> None:
        for _ in range(_VALID_DECS):
            coins = self._coins()
            self._session.receive(sk, sent, coins, **filled)
            if not coins.served and not self._imported:
                break

    def _encapsulate(self) -> None:
        session, salsa, keys = self._session, self._salsa, self._keypair()
        filled = self._filled("ct") | self._filled("ss")
        sent = dict(session.succeed("enc", self._coins(), pk=keys["pk"], **filled))
        self._receive(keys["sk"], sent, self._filled("ss", place="dec"))
        salsa.absorb(sent["ct"], sent["ss"], sent["ss"])

        session.record += ", damaged ciphertext"
        ct, ss = bytearray(sent["ct"]), sent["ss"]
        for _ in range(_DAMAGES):
            amount = 1 + salsa.myrandom() % 255  # first, unlike in try.c's text
            position = salsa.myrandom() % len(ct)
            ct[position] = (ct[position] + amount) % 256
            left = {"ss" + BEFORE: ss} if self._imported else {}
            reply = session.call("dec", self._coins(), sk=keys["sk"], ct=bytes(ct), **left)
            ss = reply.outputs.get("ss", ss)
            salsa.absorb(ss if reply.status == 0 else bytes(ct))

    def _encrypt(self, longest_message: int) -> None:
        length = self._salsa.myrandom() % (longest_message + 1)
        keys, m = self._keypair(), self._salsa.test_data(length)
        filled = self._filled("ct", extra=length)
        ct = self._session.succeed("enc", self._coins(), pk=keys["pk"], m=m, **filled)["ct"]
        self._receive(keys["sk"], {"ct": ct, "m": m}, {})
        self._salsa.absorb(ct, m)


class Supercop:
    def __init__(self, children: Children, program: Path) -> None:
        self._children, self._program = children, program

    @contextlib.contextmanager
    def salsa(self) -> Iterator[Salsa]:
        child = self._children.start([self._program], interactive=True)
        try:
            yield Salsa(child)
        finally:
            child.kill()

    def digests(self, session: Session, names: Collection[str] = LOOPS) -> dict[str, str]:
        """A KEM's big checksum passes through its small one. Messages differ between the two."""
        longest = max(names, key=LOOPS.__getitem__)
        digests = {}
        for trial_name in names if session.callee.scheme.encrypts else [longest]:
            session.start_afresh()
            with self.salsa() as salsa:
                trial, after = _Trial(session, salsa), [""]
                for loop in range(LOOPS[trial_name]):
                    trial.run_loop(loop, LONGEST_MESSAGE[trial_name])
                    after.append(salsa.checksum)
            for name in [trial_name] if session.callee.scheme.encrypts else names:
                digests[name] = after[LOOPS[name]]
        return digests
