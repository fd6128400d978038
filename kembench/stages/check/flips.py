"""The model's secret for each flipped bit of a ciphertext, for harness/conformance/rejection.cc."""

import random
import struct
import time
from pathlib import Path

from kembench.build import Binary
from kembench.host.workspace import Workspace
from kembench.runner import Coins, Model, Runner, flip, seeded_coins

_END_BYTES = 16


def model_flips(
    workspace: Workspace, runner_program: Path, binary: Binary, seed: int, seconds: float
) -> bytes:
    """Both ends come first, and as much of the middle as the time allows."""
    draw = seeded_coins(seed)
    with Runner(workspace, runner_program, binary) as runner:
        keys = runner.call("keypair", {}, Coins(more=draw)).outputs
        valid = runner.call("enc", keys, Coins(more=draw)).outputs["ct"]
    model = Model(binary.plugin.scheme)
    malleable = model.malleable_bits()

    def secret(bit: int) -> bytes:
        if model.scheme.parts:  # a hybrid that returns an error gives zeros
            return model.dec_flipped(keys["sk"], valid, bit) or bytes(model.scheme.lengths["ss"])
        inputs = {"sk": keys["sk"], "ct": flip(valid, bit)}
        if bit in malleable and (opened := model.call("dec", inputs, Coins()).outputs):
            return opened["ss"]
        return model.rejection_secret(**inputs)

    positions = range(len(valid))
    ends = dict.fromkeys([*positions[:_END_BYTES], *positions[-_END_BYTES:]])
    middle = list(positions[_END_BYTES:-_END_BYTES])
    random.Random(seed).shuffle(middle)
    parts, end = [keys["sk"], valid], time.monotonic() + seconds
    for byte in (*ends, *middle):
        if byte not in ends and time.monotonic() > end:
            break
        parts += [struct.pack("I", byte), *map(secret, range(8 * byte, 8 * byte + 8))]
    return b"".join(parts)
