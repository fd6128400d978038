"""The parameters for the variants of the paper's appendix C, and which of them go together."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass

RINGS = {"nttru": "x^n - x^(n/2) + 1", "negacyclic": "x^n + 1", "ntruprime": "x^n - x - 1"}
CODES = ("e8", "none")
ENCRYPTION_MODULI = ("q", "q1")
FULL_DENSITY = 128  # `density` and `mask` count nonzero coefficients out of so many


def is_power_of_two(x: int) -> bool:
    return x.bit_count() == 1


def is_prime(x: int) -> bool:
    return x > 1 and all(x % divisor for divisor in range(2, math.isqrt(x) + 1))


@dataclass(frozen=True)
class Variant:
    """The defaults are the paper's own schemes."""

    ring: str = "nttru"
    ecc: str = "e8"
    q1: int = 0
    encrypt_modulo: str = "q"
    mask: int = 0
    density: int = 0

    @classmethod
    def of(cls, parameters: Mapping[str, int | str]) -> "Variant":
        """Raises ValueError for a combination that is meaningless or can be broken at once."""
        p = DEFAULTS | dict(parameters)
        words = {"ring": RINGS, "ecc": CODES, "encrypt_modulo": ENCRYPTION_MODULI}
        for name, known in words.items():
            if p[name] not in known:
                raise ValueError(f"{name} = {p[name]}, but it must be one of {', '.join(known)}")
        for name in "mask", "density":
            if not 0 <= int(p[name]) <= FULL_DENSITY:
                raise ValueError(f"{name} = {p[name]}, but it must be 0 to {FULL_DENSITY}")
        variant = cls(
            ring=str(p["ring"]),
            ecc=str(p["ecc"]),
            q1=int(p["q1"]),
            encrypt_modulo=str(p["encrypt_modulo"]),
            mask=int(p["mask"]),
            density=int(p["density"]),
        )
        pke, n, q, q2, eta = str(p["pke"]), *(int(p[name]) for name in ("n", "q", "q2", "eta"))
        if pke == "nttru" and (variant != cls() or q % 2 == 0):
            raise ValueError("the variants of appendix C are for CTRU and CNTR, not for NTTRU")
        variant._check_ring(n)
        variant._check_key(q, eta)
        if pke != "nttru":
            variant._check_ciphertext(pke, q, q2)
        return variant

    def modulus_of_encryption(self, q: int) -> int:
        return self.q1 if self.encrypt_modulo == "q1" else q

    def message_bytes(self, n: int) -> int:
        """Each run of 16 coefficients carries one byte, or two without the code."""
        return n // 16 * (1 if self.ecc == "e8" else 2)

    def _check_ring(self, n: int) -> None:
        """A factor of the modulus over Z would carry the key into a smaller ring. x^n - x - 1 has
        none, but is proposed only for a prime n."""
        if self.ring == "nttru" and (n % 2 or 6 ** n.bit_length() % n):
            rule = "an even n with no prime factor but 2 and 3"
        elif self.ring == "negacyclic" and not is_power_of_two(n):
            rule = "a power of two as n"
        elif self.ring == "ntruprime" and not is_prime(n):
            rule = "a prime n"
        else:
            return
        raise ValueError(f"n = {n}, but the ring {RINGS[self.ring]} needs {rule}")

    def _check_key(self, q: int, eta: int) -> None:
        if q % 2 == 0 and not is_power_of_two(q):
            raise ValueError(f"q = {q}, but it must be odd or a power of two")
        if q % 2 == 0 and eta == 1:
            raise ValueError("an even q shows g modulo 2, which at eta = 1 is half of g")
        if not self.q1:
            if self.encrypt_modulo == "q1":
                raise ValueError("encrypt_modulo = q1 needs a compressed public key: set q1")
        elif q % 2 == 0:
            raise ValueError("compressing the public key needs an odd q; lower an even q instead")
        elif not (is_power_of_two(self.q1) and 2 <= self.q1 < q):
            raise ValueError(f"q1 = {self.q1}, but it must be 0 or a power of two below q")

    def _check_ciphertext(self, pke: str, q: int, q2: int) -> None:
        modulus = self.modulus_of_encryption(q)
        if q2 > modulus:
            raise ValueError(f"q2 = {q2}, but it cannot exceed {self.encrypt_modulo} = {modulus}")
        if pke == "ntru" and q2 != modulus:
            raise ValueError(f"q2 = {q2}, but NTRU alone does not compress: it needs q2 = q")
        if pke == "cntr" and q2 % 2:
            raise ValueError(f"q2 = {q2}, but CNTR needs an even one")
        if modulus % 2 == 0 and not is_power_of_two(q2):
            raise ValueError(f"q2 = {q2}, but it must divide {self.encrypt_modulo} = {modulus}")
        if pke != "ctru" and q2 == modulus and modulus % 2 == 0:
            raise ValueError(
                f"with neither e nor rounding, c is h r modulo {modulus // 2}, which gives r away"
            )


DEFAULTS: dict[str, int | str] = asdict(Variant())
