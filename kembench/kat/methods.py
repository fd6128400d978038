"""The procedures that turn a KEM into digests: NIST's, SUPERCOP's and the accumulated test."""

import functools
import hashlib
import struct
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from kembench.catalog import Scheme
from kembench.children import Children
from kembench.kat.generators import Generator, KnownRandomBytes, NistDrbg
from kembench.kat.session import Session
from kembench.runner import Coins, flip

SUPERCOP_LOOPS = {"small": 8, "big": 64}
_VALID_DECS = 4
_DAMAGES = 3


def _message(count: int, records: int, longest: int) -> bytes:
    """For an encryption scheme: from the empty message to the longest, in equal steps."""
    return bytes((17 * count + j) % 256 for j in range(count * longest // max(records - 1, 1)))


def nist_records(
    session: Session, seeds: Sequence[bytes], generator: Generator = NistDrbg
) -> list[dict[str, bytes]]:
    records = []
    for count, seed in enumerate(seeds):
        session.record = f"record {count}"
        drbg = generator(seed)
        message = _message(count, len(seeds), session.callee.scheme.sizes.m or 0)
        trip = session.round_trip(Coins(more=drbg), Coins(more=drbg), message)
        records.append({"seed": seed, **trip})
    return records


def _record_text(count: int, fields: Mapping[str, bytes]) -> str:
    lines = (
        f"{'msg' if name == 'm' else name} = {value.hex().upper()}\n"
        for name, value in fields.items()
    )
    return f"count = {count}\n" + "".join(lines)


def rsp_file(title: str, records: Sequence[Mapping[str, bytes]]) -> str:
    return f"# {title}\n\n" + "".join(f"{_record_text(*each)}\n" for each in enumerate(records))


def nist_digests(
    session: Session,
    scheme: Scheme,
    seeds: Sequence[bytes],
    names: Collection[str],
    generator: Generator = NistDrbg,
) -> dict[str, str]:
    records = nist_records(session, seeds, generator)
    hashed = {
        "first_record": _record_text(0, records[0]).encode(),
        "all_records": "\n".join(_record_text(*each) for each in enumerate(records)).encode(),
        "rsp_file": rsp_file(scheme.title, records).encode(),
    }
    if "rejections" in names:
        hashed["rejections"] = b""
        for count, record in enumerate(records):
            session.record = f"record {count}, damaged ciphertext"
            reply = session.call("dec", sk=record["sk"], ct=flip(record["ct"], 0))
            hashed["rejections"] += reply.outputs.get("ss", b"")
    return {name: hashlib.sha256(content).hexdigest() for name, content in hashed.items()}


class Supercop:
    """The checksums of SUPERCOP's try.c, with harness/checksum.c doing the Salsa20."""

    def __init__(self, children: Children, program: Path) -> None:
        self._children, self._program = children, program

    @functools.cached_property
    def myrandom(self) -> list[int]:
        count = 2 * _DAMAGES * SUPERCOP_LOOPS["big"]
        return list(map(int, self._children.output_of([self._program, "draws", count]).split()))

    def absorb(self, strings: Sequence[bytes]) -> list[str]:
        """The checksum after each string."""
        with self._children.new_folder() as folder:
            file = Path(folder, "strings")
            file.write_bytes(b"".join(struct.pack("<I", len(s)) + s for s in strings))
            return self._children.output_of([self._program, "absorb", file]).split()

    def digests(self, session: Session, names: Collection[str] = SUPERCOP_LOOPS) -> dict[str, str]:
        randombytes, draws = KnownRandomBytes(), iter(self.myrandom)
        strings: list[bytes] = []
        for loop in range(max(SUPERCOP_LOOPS[name] for name in names)):
            session.record = f"loop {loop}"
            trip = dict(session.succeed("keypair", Coins(more=randombytes)))
            trip |= session.send(trip["pk"], Coins(more=randombytes), b"")
            for _ in range(_VALID_DECS):  # they move the generator on only if dec draws coins
                coins = Coins(more=randombytes)
                session.receive(trip["sk"], trip, coins)
                if not coins.served:
                    break
            strings += [*trip.values(), trip["ss"]]
            ct = bytearray(trip["ct"])
            session.record = f"loop {loop}, damaged ciphertext"
            for _ in range(_DAMAGES):
                amount, position = next(draws), next(draws)  # in this order, unlike try.c's text
                ct[position % len(ct)] = (ct[position % len(ct)] + 1 + amount % 255) % 256
                reply = session.call("dec", Coins(more=randombytes), sk=trip["sk"], ct=bytes(ct))
                strings.append(reply.outputs["ss"] if reply.status == 0 else bytes(ct))
        states, per_loop = self.absorb(strings), 5 + _DAMAGES
        return {name: states[SUPERCOP_LOOPS[name] * per_loop - 1] for name in names}


def accumulated_digests(
    session: Session, scheme: Scheme, counts: Collection[int]
) -> dict[str, str]:
    """C2SP CCTV's test: d, z, m and a random ciphertext for each case, from one SHAKE128 stream."""
    step = 96 + scheme.sizes.ct
    stream = hashlib.shake_128().digest(step * max(counts))
    accumulator, digests = hashlib.shake_128(), {}
    for case in range(max(counts)):
        session.record = f"case {case}"
        drawn = stream[case * step : (case + 1) * step]
        trip = session.round_trip(Coins(drawn[:64]), Coins(drawn[64:96]))
        session.record = f"case {case}, random ciphertext"
        rejected = session.succeed("dec", sk=trip["sk"], ct=drawn[96:])
        accumulator.update(b"".join([*trip.values(), rejected["ss"]]))
        if case + 1 in counts:
            digests[str(case + 1)] = accumulator.hexdigest(32)
    return digests
