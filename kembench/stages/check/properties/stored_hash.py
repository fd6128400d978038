"""Finding the hash of pk within sk."""

import hashlib

_LEAST_BYTES = 16
_FIXED_LENGTH = ("sha3_256", "sha3_384", "sha3_512", "sha256", "sha384", "sha512", "blake2b")


def stored_hash(pk: bytes, sk: bytes) -> range:
    """Its place, which is empty if sk holds none by a usual function."""
    digests = [hashlib.new(name, pk).digest() for name in _FIXED_LENGTH]
    digests += [hashlib.shake_128(pk).digest(64), hashlib.shake_256(pk).digest(64)]
    for digest in digests:
        if (start := sk.find(digest[:_LEAST_BYTES])) >= 0:
            # It may be cut short. Lengths go in eights, as one more byte can match by chance.
            lengths = range(_LEAST_BYTES, len(digest) + 1, 8)
            length = max(n for n in lengths if sk.startswith(digest[:n], start))
            return range(start, start + length)
    return range(0)
