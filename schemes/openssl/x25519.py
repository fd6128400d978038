"""X25519 as a KEM, from Langley, Hamburg and Turner, "Elliptic Curves for Security" (RFC 7748)."""

from collections.abc import Callable, Mapping

P = 2**255 - 19
A24 = 121665
BASE = (9).to_bytes(32, "little")


def x25519(scalar: bytes, point: bytes) -> bytes:
    k = int.from_bytes(scalar, "little") & (2**254 - 8) | 2**254
    u = int.from_bytes(point, "little") % 2**255
    ladder = [(1, 0), (u, 1)]
    for t in reversed(range(255)):
        bit = k >> t & 1
        (x2, z2), (x3, z3) = ladder[bit], ladder[1 - bit]
        AA, BB = (x2 + z2) ** 2, (x2 - z2) ** 2
        DA, CB = (x3 - z3) * (x2 + z2), (x3 + z3) * (x2 - z2)
        ladder[bit] = (AA * BB % P, (AA - BB) * (AA + A24 * (AA - BB)) % P)
        ladder[1 - bit] = ((DA + CB) ** 2 % P, u * (DA - CB) ** 2 % P)
    x, z = ladder[0]
    return (x * pow(z, P - 2, P) % P).to_bytes(32, "little")


class Model:
    def __init__(self, parameters: Mapping[str, int | str]) -> None:
        pass

    def keypair(self, randombytes: Callable[[int], bytes]) -> tuple[bytes, bytes]:
        scalar = randombytes(32)
        pk = x25519(scalar, BASE)
        return pk, scalar + pk

    def enc(self, pk: bytes, randombytes: Callable[[int], bytes]) -> tuple[bytes, bytes] | None:
        ct, ephemeral = self.keypair(randombytes)
        ss = self.dec(ephemeral, pk)
        return None if ss is None else (ct, ss)

    def dec(self, sk: bytes, ct: bytes) -> bytes | None:
        ss = x25519(sk[:32], ct)
        return ss if any(ss) else None
