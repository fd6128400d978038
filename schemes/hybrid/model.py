"""The combiners, over the models of two KEMs.

`concatenate` follows Kwiatkowski, Kampanakis, Westerbaan and Stebila, "Post-quantum hybrid
ECDHE-MLKEM Key Agreement for TLSv1.3"; `xwing` follows Connolly, Schwabe and Westerbaan, "X-Wing:
general-purpose hybrid post-quantum KEM"; `sha3` is from Giacon, Heuer and Poettering, "KEM
Combiners".
"""

import functools
import hashlib
import io
from collections.abc import Callable, Mapping
from typing import Protocol

RandomBytes = Callable[[int], bytes]

XWING_LABEL = rb"\./" + b"/^\\"


class Part(Protocol):
    lengths: Mapping[str, int]

    def keypair(self, randombytes: RandomBytes) -> tuple[bytes, bytes] | None: ...

    def enc(self, pk: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes] | None: ...

    def dec(self, sk: bytes, ct: bytes) -> bytes | None: ...

    def dec_flipped(self, sk: bytes, ct: bytes, bit: int) -> bytes | None: ...


class Model:
    def __init__(self, parameters: Mapping[str, int | str], first: Part, second: Part) -> None:
        self._combiner, self._first, self._second = parameters["combiner"], first, second
        # The test of flipped bits asks about one key and one ciphertext some thousand times.
        self._keys = functools.lru_cache(1)(self._keys_of_parts)
        self._first_dec = functools.lru_cache(1)(first.dec)
        self._second_dec = functools.lru_cache(1)(second.dec)

    def keypair(self, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        if self._combiner == "xwing":
            sk = randombytes(32)
            return self._keys(sk)[0], sk
        pk, sk_1, sk_2 = self._generate(randombytes)
        return pk, sk_1 + sk_2

    def enc(self, pk: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes] | None:
        pk_1, pk_2 = self._split(pk, "pk")
        first = self._first.enc(pk_1, randombytes)
        if self._combiner == "xwing":
            ct_x, ek_x = _require(self._second.keypair(randombytes))
            second: tuple[bytes, bytes] | None = ct_x, self._second.dec(ek_x, pk_2) or bytes(32)
        else:
            second = self._second.enc(pk_2, randombytes)
        if first is None or second is None:
            return None
        ct = first[0] + second[0]
        ss = self._combine(first[1], second[1], ct, pk)
        return None if ss is None else (ct, ss)

    def dec(self, sk: bytes, ct: bytes) -> bytes | None:
        pk, sk_1, sk_2 = self._keys(sk)
        ct_1, ct_2 = self._split(ct, "ct")
        return self._combine(self._first_dec(sk_1, ct_1), self._second_dec(sk_2, ct_2), ct, pk)

    def dec_flipped(self, sk: bytes, ct: bytes, bit: int) -> bytes | None:
        """dec of a valid ciphertext with one bit flipped. Only one part sees a change."""
        pk, sk_1, sk_2 = self._keys(sk)
        ct_1, ct_2 = self._split(ct, "ct")
        ss_1, ss_2 = self._first_dec(sk_1, ct_1), self._second_dec(sk_2, ct_2)
        if bit < 8 * len(ct_1):
            ss_1 = self._first.dec_flipped(sk_1, ct_1, bit)
        else:
            ss_2 = self._second.dec_flipped(sk_2, ct_2, bit - 8 * len(ct_1))
        flipped = (int.from_bytes(ct, "little") ^ 1 << bit).to_bytes(len(ct), "little")
        return self._combine(ss_1, ss_2, flipped, pk)

    def _split(self, value: bytes, field: str) -> tuple[bytes, bytes]:
        return value[: self._first.lengths[field]], value[self._first.lengths[field] :]

    def _generate(self, randombytes: RandomBytes) -> tuple[bytes, bytes, bytes]:
        pk_1, sk_1 = _require(self._first.keypair(randombytes))
        pk_2, sk_2 = _require(self._second.keypair(randombytes))
        return pk_1 + pk_2, sk_1, sk_2

    def _keys_of_parts(self, sk: bytes) -> tuple[bytes, bytes, bytes]:
        """pk, which only X-Wing needs, and the secret key of each part."""
        if self._combiner == "xwing":
            return self._generate(io.BytesIO(hashlib.shake_256(sk).digest(96)).read)
        return b"", *self._split(sk, "sk")

    def _combine(
        self, ss_1: bytes | None, ss_2: bytes | None, ct: bytes, pk: bytes
    ) -> bytes | None:
        if self._combiner == "xwing" and ss_2 is None:
            ss_2 = bytes(32)  # the draft does not refuse a point of low order
        if ss_1 is None or ss_2 is None:
            return None
        if self._combiner == "xwing":
            return hashlib.sha3_256(ss_1 + ss_2 + ct[-32:] + pk[-32:] + XWING_LABEL).digest()
        if self._combiner == "sha3":
            return hashlib.sha3_256(ss_1 + ss_2 + ct).digest()
        return ss_1 + ss_2


def _require(keys: tuple[bytes, bytes] | None) -> tuple[bytes, bytes]:
    if keys is None:
        raise ValueError("the keypair of a part returned an error")
    return keys
