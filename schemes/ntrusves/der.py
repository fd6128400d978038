"""The ASN.1 keys of the paper's appendix B, in DER, to and from the raw keys of the plug-ins.

The public key is wrapped in a SubjectPublicKeyInfo and the private key in a PKCS #8 PrivateKeyInfo.
The paper gives no object identifier, only sizes that fix its length, so OID is a placeholder under
the enterprise number that is reserved for documentation. Nothing here is constant-time.
"""

import argparse
import os
import secrets
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from cryptography.hazmat import asn1
from cryptography.x509 import ObjectIdentifier

from .model import Factors, MalformedKey, Model
from .sets import models

OID = ObjectIdentifier("1.3.6.1.4.1.32473.1.1.1.1")

Structure = TypeVar("Structure")


@asn1.sequence
class AlgorithmIdentifier:
    algorithm: ObjectIdentifier
    parameters: asn1.Null


@asn1.sequence
class SubjectPublicKeyInfo:
    algorithm: AlgorithmIdentifier
    subject_public_key: asn1.BitString


@asn1.sequence
class PrivateKeyInfo:
    version: int
    algorithm: AlgorithmIdentifier
    private_key: bytes


@asn1.sequence
class NTRUSVESPublicKey:
    param_name: asn1.IA5String
    enc_h: bytes


@asn1.sequence
class NTRUSVESPrivateKey:
    param_name: asn1.IA5String
    enc_f: bytes
    enc_g: bytes


ALGORITHM = AlgorithmIdentifier(algorithm=OID, parameters=asn1.Null())


def encode_public_key(name: str, pk: bytes) -> bytes:
    """The DER form of a raw public key of the named set. Raises MalformedKey."""
    _model(name).read_public_key(pk)
    key = asn1.encode_der(NTRUSVESPublicKey(param_name=asn1.IA5String(name), enc_h=pk))
    return asn1.encode_der(
        SubjectPublicKeyInfo(algorithm=ALGORITHM, subject_public_key=asn1.BitString(key, 0))
    )


def decode_public_key(der: bytes) -> tuple[str, bytes]:
    """Return the set's name and the raw public key. Raises MalformedKey."""
    info = _decode(SubjectPublicKeyInfo, der)
    _check_algorithm(info.algorithm)
    if info.subject_public_key.padding_bits():
        raise MalformedKey("the BIT STRING that holds the key has unused bits")
    key = _decode(NTRUSVESPublicKey, info.subject_public_key.as_bytes())
    name = key.param_name.as_str()
    _model(name).read_public_key(key.enc_h)
    return name, key.enc_h


def encode_private_key(name: str, sk: bytes) -> bytes:
    """The DER form of a raw secret key of the named set. Raises MalformedKey."""
    model = _model(name)
    F, h = model.read_secret_key(sk)
    g = model.ring.multiply(h * pow(2, -1, model.q), model.f(F))
    if g.max() > 1 or g.sum() != model.dg:
        raise MalformedKey(f"h does not belong to F: h f / 2 is not binary of weight {model.dg}")
    key = NTRUSVESPrivateKey(
        param_name=asn1.IA5String(name),
        enc_f=_descending(model, F),
        enc_g=_descending(model, [np.flatnonzero(g).tolist()]),
    )
    return asn1.encode_der(
        PrivateKeyInfo(version=0, algorithm=ALGORITHM, private_key=asn1.encode_der(key))
    )


def decode_private_key(der: bytes) -> tuple[str, bytes, bytes]:
    """Return the set's name and the raw public and secret keys. Raises MalformedKey.

    DER sorts the indices of F, so sk is equivalent to the key that was encoded, but not equal.
    """
    info = _decode(PrivateKeyInfo, der)
    if info.version != 0:
        raise MalformedKey("the version of the PrivateKeyInfo is not 0")
    _check_algorithm(info.algorithm)
    key = _decode(NTRUSVESPrivateKey, info.private_key)
    name = key.param_name.as_str()
    model = _model(name)
    F = _read_descending(model, "F", key.enc_f, model.d, model.factors)
    g = _read_descending(model, "g", key.enc_g, model.dg, 1)
    keys = model.keys_from(F, model.expand(g))
    if keys is None:
        raise MalformedKey("f = 1 + 2 F has no inverse")
    return name, *keys


def _model(name: str) -> Model:
    if name not in models():
        raise MalformedKey(f"unknown parameter set {name[:40]!r}; known: {', '.join(models())}")
    return models()[name]


def _decode(structure: type[Structure], der: bytes) -> Structure:
    try:
        return asn1.decode_der(structure, der)
    except ValueError as error:
        raise MalformedKey(f"not a {structure.__name__} in DER: {error}") from None


def _check_algorithm(identifier: AlgorithmIdentifier) -> None:
    if identifier.algorithm != OID:
        found = identifier.algorithm.dotted_string
        raise MalformedKey(f"the key's algorithm is {found}, not NTRUSVES ({OID.dotted_string})")


def _descending(model: Model, factors: Factors) -> bytes:
    return b"".join(model.ring.encode_indices(sorted(each, reverse=True)) for each in factors)


def _read_descending(model: Model, name: str, b: bytes, d: int, factors: int) -> Factors:
    lists = model.read_indices(name, b, d, factors)
    if _descending(model, lists) != b:
        raise MalformedKey(f"the indices of {name} are not in descending order")
    return lists


def _generate(name: str, folder: Path) -> None:
    pk, sk = models()[name].keypair(secrets.token_bytes)
    files = [
        (folder / f"{name}.private.der", encode_private_key(name, sk), 0o600),
        (folder / f"{name}.public.der", encode_public_key(name, pk), 0o644),
    ]
    for path, _, _ in files:
        if path.exists():
            raise FileExistsError(f"{path} exists already")
    folder.mkdir(parents=True, exist_ok=True)
    for path, der, mode in files:
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(der)
        print(f"{path}: {len(der)} bytes")


def _show(kind: str, path: Path) -> None:
    decode = decode_public_key if kind == "public" else decode_private_key
    name, *keys = decode(path.read_bytes())
    print(f"set = {name}")
    for field, key in zip(("pk", "sk"), keys, strict=False):
        print(f"{field} = {key.hex().upper()}")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m schemes.ntrusves.der", description="Write and read NTRUSVES keys in DER."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    generate = commands.add_parser("generate", help="write a new key pair into a folder")
    generate.add_argument("set", choices=models(), metavar="SET", help=", ".join(models()))
    generate.add_argument("folder", type=Path)
    show = commands.add_parser("show", help="check a key, and print its raw form in hexadecimal")
    show.add_argument("kind", choices=("public", "private"))
    show.add_argument("file", type=Path)
    arguments = parser.parse_args(argv)
    try:
        if arguments.command == "generate":
            _generate(arguments.set, arguments.folder)
        else:
            _show(arguments.kind, arguments.file)
    except (MalformedKey, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
