"""The reader of BoringSSL's text files for ML-KEM: blocks of `name: value`, between empty lines."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from kembench.errors import InputError
from kembench.host.paths import shown
from kembench.stages.kat.cases import MLKEM_COIN_BYTES, VectorCase, VectorFile
from kembench.stages.kat.text_vectors import parse_hex

_NAMES = {
    "seed": "keypair_coins",
    "d": "d",
    "z": "z",
    "entropy": "enc_coins",
    "public_key": "pk",
    "private_key": "sk",
    "ciphertext": "ct",
    "shared_secret": "ss",
    "ek": "pk",
    "dk": "sk",
    "c": "ct",
    "k": "ss",
}
_SIGN = re.compile(rf"^[ \t]*\[?(?:{'|'.join(_NAMES)})[ \t]*:", re.MULTILINE | re.IGNORECASE)
_LINE = re.compile(r"(\w+)\s*[:=]\s*(.*)")

Values = dict[str, tuple[int, str]]  # with the number of each one's line


def is_boringssl(text: str) -> bool:
    return _SIGN.search(text) is not None


def read_boringssl_vectors(text: str, path: Path) -> VectorFile:
    """Only the file's name tells the parameter set."""
    named = re.search(r"ml[-_]?kem[-_]?(\d+)", path.name, re.IGNORECASE)
    file, lengths = VectorFile(path), dict[str, int]()
    for line, values in _blocks(text, path):
        case = _case(line, values, path)
        for name, value in case.fields.items():
            if case.valid and len(value) != lengths.setdefault(name, len(value)):
                cause = f"{name} has {len(value)} bytes, but {lengths[name]} in the first case"
                raise InputError(f"{shown(path)}:{line}: {cause}")
        file.unread_fields |= values.keys() - {*_NAMES, "result"}
        file.add(f"ML-KEM-{named[1]}" if named else None, case)
    return file


def _blocks(text: str, path: Path) -> Iterator[tuple[int, Values]]:
    """A line in brackets holds for all blocks after it."""
    shared: Values = {}
    values: Values = {}
    for number, raw in enumerate([*text.split("\n"), ""], 1):
        line = raw.strip()
        if not line and values:
            yield min(place for place, _ in values.values()), shared | values
            values = {}
        if not line or line.startswith("#"):
            continue
        is_shared = line.startswith("[") and line.endswith("]")
        if (match := _LINE.fullmatch(line[1:-1].strip() if is_shared else line)) is None:
            raise InputError(f"{shown(path)}:{number}: expected 'name: value'")
        name = match[1].lower()
        if name in values:
            raise InputError(f"{shown(path)}:{number}: '{name}' is given twice in one case")
        (shared if is_shared else values)[name] = number, match[2]


def _case(line: int, values: Values, path: Path) -> VectorCase:
    fields = {
        _NAMES[name]: parse_hex(text, f"{shown(path)}:{number}: {name}")
        for name, (number, text) in values.items()
        if name in _NAMES
    }
    if "d" in fields or "z" in fields:
        fields["keypair_coins"] = fields.pop("d", b"") + fields.pop("z", b"")
    number, result = values.get("result", (line, "pass"))
    if result.lower() not in ("pass", "fail"):
        raise InputError(f"{shown(path)}:{number}: result should be 'pass' or 'fail'")
    valid = result.lower() == "pass"

    if "keypair_coins" in fields:
        inputs, answers = ["keypair_coins"], ["pk", "sk"]
    elif "enc_coins" in fields:
        inputs, answers = ["pk", "enc_coins"], ["ct", "ss"]
    else:
        inputs, answers = ["sk", "ct"], ["ss"]
    for name in [*inputs, *answers] if valid else inputs:
        if name not in fields or (valid and not fields[name]):
            raise InputError(f"{shown(path)}:{line}: this case has no value for {name}")
        if valid and len(fields[name]) != MLKEM_COIN_BYTES.get(name, len(fields[name])):
            cause = f"its coins have {len(fields[name])} bytes, not {MLKEM_COIN_BYTES[name]}"
            raise InputError(f"{shown(path)}:{line}: {cause}")
    if valid:
        return VectorCase(f"line {line}", fields)
    given = {name: fields[name] for name in inputs}
    key = inputs[0] if inputs[0] in ("pk", "sk") else None
    optional = key == "sk" and _passes_hash_check(fields["sk"])
    return VectorCase(f"line {line}", given, key_check=key, valid=False, optional=optional)


def _passes_hash_check(dk: bytes) -> bool:
    """FIPS 203, section 7.3. BoringSSL also refuses unreduced coefficients, and others need not."""
    ek_start = (len(dk) - 96) // 2
    return hashlib.sha3_256(dk[ek_start:-64]).digest() == dk[-64:-32]
