"""Byte strings as little-endian bit streams."""

import numpy as np

from .ring import Array


def pack(width: int, values: Array) -> bytes:
    bits = values[..., None] >> np.arange(width) & 1
    return np.packbits(bits.astype(np.uint8), bitorder="little").tobytes()


def packed_bytes(width: int, count: int) -> int:
    """Zeros fill the last byte."""
    return (width * count + 7) // 8


def unpack(width: int, b: bytes, count: int | None = None) -> Array:
    """The first `count` fields, or all."""
    bits = np.unpackbits(np.frombuffer(b, np.uint8), bitorder="little")
    if count is not None:
        bits = bits[: width * count]
    return bits.reshape(-1, width).astype(np.int64) @ (1 << np.arange(width, dtype=np.int64))


def split(what: str, b: bytes, *lengths: int) -> list[bytes]:
    if len(b) != sum(lengths):
        raise ValueError(f"{what} must be {sum(lengths)} bytes long, not {len(b)}")
    return [b[sum(lengths[:i]) :][:length] for i, length in enumerate(lengths)]
