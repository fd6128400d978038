"""Sizes of the yardsticks. They are no lattice schemes, so nothing else is analysed."""

from kembench.analyze import Failure, Instance, Parameters, integer

_HASH_BYTES = 32  # SHA-256, in OAEP
_ALGORITHM_IDENTIFIER = 15  # bytes of SEQUENCE { rsaEncryption, NULL }


def _modulus_bytes(parameters: Parameters) -> int:
    return integer(parameters, "bits", 1024, 16384, 16) // 8


def sizes(parameters: Parameters) -> dict[str, int]:
    if "bits" not in parameters:  # X25519
        return {"pk": 32, "sk": 64, "ct": 32, "ss": 32}
    n = _modulus_bytes(parameters)
    return {"pk": n, "sk": 2 * n + 5 * (n // 2), "ct": n, "m": n - 2 * _HASH_BYTES - 2}


def failures(_parameters: Parameters) -> list[Failure]:
    return []


def problems(_parameters: Parameters) -> list[Instance]:
    return []


def _der(*contents: int) -> int:
    """The bytes of a DER element: its tag, its length, and parts of these sizes."""
    length = sum(contents)
    long_form = (length.bit_length() + 7) // 8 if length > 127 else 0
    return 2 + long_form + length


def figure(parameters: Parameters, name: str) -> float | None:
    """RSA keys with e = 65537, as SubjectPublicKeyInfo and as PKCS #8's PrivateKeyInfo.

    An INTEGER whose top bit is set needs a zero byte. n, p and q always do. We count none for d and
    the three CRT values, so a real private key may be up to four bytes longer.
    """
    if "bits" not in parameters:
        return None
    n = _modulus_bytes(parameters)
    modulus, exponent, version = _der(n + 1), _der(3), _der(1)
    if name == "der_public_key":
        return _der(_ALGORITHM_IDENTIFIER, _der(1, _der(modulus, exponent)))
    if name == "der_private_key":
        primes, crt_values = 2 * _der(n // 2 + 1), 3 * _der(n // 2)
        key = _der(version, modulus, exponent, _der(n), primes, crt_values)
        return _der(version, _ALGORITHM_IDENTIFIER, _der(key))
    return None
