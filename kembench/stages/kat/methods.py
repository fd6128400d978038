"""The procedures that turn a KEM into digests: NIST's, and the accumulated test."""

import base64
import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from cryptography.hazmat.primitives.hashes import SHAKE128, XOFHash

from kembench.catalog import Scheme
from kembench.runner import Coins, flip
from kembench.runner.session import Session
from kembench.stages.kat.generators import Generator, NistDrbg


def _message(count: int, records: int, longest: int) -> bytes:
    """For an encryption scheme: from the empty message to the longest, in equal steps."""
    return bytes((17 * count + j) % 256 for j in range(count * longest // max(records - 1, 1)))


def nist_records(
    session: Session, seeds: Sequence[bytes], generator: Generator = NistDrbg
) -> Iterator[dict[str, bytes]]:
    """One at a time, as a key may have 16 MiB."""
    for count, seed in enumerate(seeds):
        session.record = f"record {count}"
        drbg = generator(seed)
        message = _message(count, len(seeds), session.callee.scheme.sizes.m or 0)
        yield {"seed": seed, **session.round_trip(Coins(more=drbg), Coins(more=drbg), message)}


def _record_text(count: int, fields: Mapping[str, bytes]) -> bytes:
    lines = [b"count = %d\n" % count]
    for name, value in fields.items():
        lines += [b"msg" if name == "m" else name.encode(), b" = ", base64.b16encode(value), b"\n"]
    return b"".join(lines)


def _rsp_head(title: str) -> bytes:
    return f"# {title}\n\n".encode()


def rsp_file(title: str, records: Iterable[Mapping[str, bytes]]) -> Iterator[bytes]:
    yield _rsp_head(title)
    for count, record in enumerate(records):
        yield _record_text(count, record) + b"\n"


def nist_digests(
    session: Session,
    scheme: Scheme,
    seeds: Sequence[bytes],
    names: Collection[str],
    generator: Generator = NistDrbg,
) -> dict[str, str]:
    first, every, rejections = hashlib.sha256(), hashlib.sha256(), hashlib.sha256()
    whole_file = hashlib.sha256(_rsp_head(scheme.title))
    for count, record in enumerate(nist_records(session, seeds, generator)):
        text = _record_text(count, record)
        if count == 0:
            first.update(text)
        else:
            every.update(b"\n")
        every.update(text)
        whole_file.update(text)
        whole_file.update(b"\n")
        if "rejections" in names:
            session.record = f"record {count}, damaged ciphertext"
            reply = session.call("dec", sk=record["sk"], ct=flip(record["ct"], 0))
            rejections.update(reply.outputs.get("ss", b""))
    hashes = {"first_record": first, "all_records": every, "rsp_file": whole_file}
    if "rejections" in names:
        hashes["rejections"] = rejections
    return {name: each.hexdigest() for name, each in hashes.items()}


def accumulated_digests(
    session: Session, scheme: Scheme, counts: Collection[int]
) -> dict[str, str]:
    """C2SP CCTV's test: d, z, m and a random ciphertext for each case, from one SHAKE128 stream."""
    step = 96 + scheme.sizes.ct
    stream = XOFHash(SHAKE128(step * max(counts)))
    accumulator, digests = hashlib.shake_128(), {}
    for case in range(max(counts)):
        session.record = f"case {case}"
        drawn = stream.squeeze(step)
        trip = session.round_trip(Coins(drawn[:64]), Coins(drawn[64:96]))
        session.record = f"case {case}, random ciphertext"
        rejected = session.succeed("dec", sk=trip["sk"], ct=drawn[96:])
        accumulator.update(b"".join([*trip.values(), rejected["ss"]]))
        if case + 1 in counts:
            digests[str(case + 1)] = accumulator.hexdigest(32)
    return digests


def stream_digests(session: Session, counts: Collection[int]) -> dict[str, str]:
    """As the X-Wing draft makes its vectors: all coins come from SHAKE128 of nothing, in turn.

    sk is left out, since the libraries of a hybrid do not agree on its form.
    """
    stream = XOFHash(SHAKE128(1 << 40))
    accumulator, digests = hashlib.sha256(), {}
    for case in range(max(counts)):
        session.record = f"case {case}"
        trip = session.round_trip(Coins(more=stream.squeeze), Coins(more=stream.squeeze))
        accumulator.update(trip["pk"] + trip["ct"] + trip["ss"])
        if case + 1 in counts:
            digests[str(case + 1)] = accumulator.hexdigest()
    return digests
