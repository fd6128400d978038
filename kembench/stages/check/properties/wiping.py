"""Whether a call leaves coins, parts of sk or the shared secret on the stack."""

import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kembench.build import Binary
from kembench.catalog import Scheme
from kembench.host.children import Command
from kembench.host.workspace import Workspace
from kembench.records.properties import WIPES_SECRETS
from kembench.records.verdict import Verdict
from kembench.stages.check.properties.measurement import Measurement
from kembench.stages.check.properties.stored_hash import stored_hash
from kembench.stages.check.start import run_harness

_PATHS = ("keypair", "enc", "dec", "a rejecting dec")
_PIECE = 8  # bytes; a vector Keccak keeps no more of its input together
_DISTINCT_BYTES = 6  # in a piece; one with fewer might be on the stack by chance
_TOLERATED = 15  # bytes of one secret: C cannot keep a compiler from saving a register


class _Call(NamedTuple):
    """As harness/residue.c writes it."""

    stack: bytes
    coins: bytes
    pk: bytes
    sk: bytes
    ct: bytes
    ss: bytes


def _read(record: bytes) -> list[_Call]:
    parts, at = [], 0
    while at < len(record):
        (length,) = struct.unpack_from("Q", record, at)
        parts.append(record[at + 8 : at + 8 + length])
        at += 8 + length
    count = len(_Call._fields)
    return [_Call(*parts[first : first + count]) for first in range(0, len(parts), count)]


def _pieces(data: bytes) -> NDArray[np.uint64]:
    """The one that starts at each byte."""
    return np.ndarray((max(0, len(data) - _PIECE + 1),), np.uint64, data, strides=(1,))


def _among(pieces: NDArray[np.uint64], ordered: NDArray[np.uint64]) -> NDArray[np.bool_]:
    places = np.searchsorted(ordered, pieces) % len(ordered)
    return np.asarray(ordered[places] == pieces)


def _ordered(*parts: bytes) -> NDArray[np.uint64]:
    return np.sort(_pieces(b"".join(parts) + bytes(_PIECE)))


def _bytes_left(secret: bytes, stack: NDArray[np.uint64], public: NDArray[np.uint64]) -> int:
    if len(secret) < _PIECE:
        return 0
    pieces, span = _pieces(secret), np.ones(_PIECE)
    public_bytes = np.convolve(_among(pieces, public), span)
    is_secret = np.convolve(public_bytes, span, "valid") == 0
    found = _among(pieces, stack) & is_secret
    for start in np.flatnonzero(found):
        found[start] = len(set(secret[start : start + _PIECE])) >= _DISTINCT_BYTES
    return int(np.count_nonzero(np.convolve(found, span)))


def _leftovers(scheme: Scheme, earlier: Sequence[_Call], calls: Sequence[_Call]) -> Iterator[str]:
    """What is also there under the earlier key is a constant, and no secret."""
    sent = calls[1]
    place = stored_hash(sent.pk, sent.sk)
    declared = (sent.sk[p.offset : p.offset + p.bytes] for p in scheme.entry.public_in_sk)
    public = _ordered(sent.pk, sent.ct, sent.sk[place.start : place.stop], *declared, earlier[1].sk)
    result = "the message" if scheme.encrypts else "ss"
    for path, call in zip(_PATHS, calls, strict=True):
        if path == "keypair":
            secrets = {"its coins": call.coins, "sk": call.sk}
        elif path == "enc":
            secrets = {"its coins": call.coins, result: call.ss}
        else:
            secrets = {"sk": call.sk, "enc's coins": sent.coins, result: sent.ss}
            if call.ss != sent.ss:
                secrets["the rejection secret"] = call.ss
        # SHA-1 and SHA-2 hold their input and their result as big-endian words.
        swapped = (np.frombuffer(call.stack, word).byteswap().tobytes() for word in ("u4", "u8"))
        stack = _ordered(call.stack, *swapped)
        counts = {name: _bytes_left(secret, stack, public) for name, secret in secrets.items()}
        if left := [f"{n} bytes of {name}" for name, n in counts.items() if n > _TOLERATED]:
            yield f"{path} leaves {' and '.join(left)} on the stack"


def wipes_secrets(workspace: Workspace, program: Path, binary: Binary, seed: int) -> Verdict:
    with workspace.children.new_folder() as folder:
        file = Path(folder) / "residue"
        command: Command = [program, seed, file, *binary.arguments()]
        finished = run_harness(workspace, command, workspace.deadline)
        finished.require_success(quoting=False)
        calls = _read(file.read_bytes())
    if len(calls) < 2 * len(_PATHS):
        raise finished.fault("a call ended the process")
    left = list(_leftovers(binary.plugin.scheme, calls[: len(_PATHS)], calls[len(_PATHS) :]))
    if not left:
        observation = "no call leaves its coins, secret parts of sk or the secret on the stack"
        return Measurement("yes", observation).verdict(WIPES_SECRETS)
    claim = "it claims wipes_secrets = true" if binary.plugin.entry.wipes_secrets else None
    verdict = Measurement("no", left[0]).verdict(WIPES_SECRETS, claim)
    verdict.details = left[1:]
    return verdict
