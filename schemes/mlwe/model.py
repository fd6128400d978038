"""ML-KEM, round 3 Kyber, OSKR, OKAI and Aigis as their specifications state them.

This is an oracle for tests: it is not constant-time. The family's schemes differ in their numbers
and in parts, each chosen by name from a table in ntt.py, parts.py or transforms.py. "OSKR/OKAI" is
Shen, He, Liang, Wang and Zhao, "OSKR/OKAI: Systematic Optimization of Key Encapsulation Mechanisms
from Module Lattice".
"""

from collections.abc import Sequence

from .kernels import find_kernel
from .parts import Parameters, choose
from .pke import Pke
from .transforms import TRANSFORMS, RandomBytes


class Model:
    """One scheme of the family, given its parameters from scheme.toml."""

    def __init__(self, parameters: Parameters) -> None:
        self._pke = Pke(parameters)
        self._transform = choose(parameters, "transform", TRANSFORMS)(self._pke)

    def keypair(self, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        """Return (pk, sk)."""
        return self._transform.keygen(randombytes)

    def enc(self, pk: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes] | None:
        """Return (ct, ss), or None if the scheme's input check refuses pk."""
        return self._transform.encaps(pk, randombytes)

    def dec(self, sk: bytes, ct: bytes) -> bytes | None:
        """Return ss, or None if the scheme's input check refuses sk or the length of ct."""
        return self._transform.decaps(sk, ct)

    def rejection_secret(self, sk: bytes, ct: bytes) -> bytes:
        """Return what dec gives if it rejects ct, at the cost of hashing only."""
        return self._transform.rejection_secret(sk, ct)

    def kernel(self, name: str, operands: Sequence[Sequence[int]]) -> Sequence[int] | None:
        """Return an inner routine's result as a flat list, or None for an unknown name.

        A coefficient operand stands for its residue; coefficient results are in [0, q).
        """
        kernel = find_kernel(self._pke, name)
        if kernel is None:
            return None
        result = kernel(*([int(x) for x in operand] for operand in operands))
        return list(result) if isinstance(result, bytes) else [int(x) for x in result.flat]
