"""Readers of the text formats: NIST's .rsp, rejection secrets (.rej), and C2SP CCTV's files."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from kembench.catalog.manifest import MAX_SIZE
from kembench.errors import InputError
from kembench.host.paths import shown
from kembench.stages.kat.cases import VectorCase, VectorFile
from kembench.stages.kat.generators import NIST_RECORDS, SEED_BYTES, nist_seeds

_RSP_FIELDS = {name: name for name in ("seed", "pk", "sk", "ct", "ss", "ss_rej")} | {
    "msg": "m",
    "c": "ct",
}
_RSP_REMARKS = ("count", "case", "ret", "mlen", "clen")
_CCTV_FIELDS = {"d": "d", "z": "z", "ek": "pk", "dk": "sk", "m": "enc_coins", "c": "ct", "k": "ss"}
_HEX = re.compile("(?:0[xX])?((?:[0-9a-fA-F]{2})*)")


def parse_hex(text: object, place: str) -> bytes:
    match = _HEX.fullmatch("".join(text.split())) if isinstance(text, str) else None
    if match is None:
        raise InputError(f"{place} is not an even number of hexadecimal digits")
    return bytes.fromhex(match[1])


@dataclass
class _Record:
    line: int
    values: dict[str, tuple[int, str]] = field(default_factory=dict)


def read_text_vectors(text: str, path: Path) -> VectorFile:
    lines = [(n, line) for n, raw in enumerate(text.split("\n"), 1) if (line := raw.strip())]
    comments = [line.lstrip("# \t") for _, line in lines if line.startswith("#")]
    lines = [(n, line) for n, line in lines if not line.startswith("#")]
    if not any("=" in line for _, line in lines):
        return _read_invalid_keys(lines, path)

    records = [_Record(1)]
    for number, line in lines:
        name, equals, value = line.partition("=")
        name = name.strip().lower()
        if not equals:
            raise InputError(f"{shown(path)}:{number}: expected 'name = value'")
        if name == "count":
            records.append(_Record(number))
        # CCTV's intermediate values reuse some names, but none that is read here.
        if name in records[-1].values and (name in _RSP_FIELDS or name in _CCTV_FIELDS):
            raise InputError(f"{shown(path)}:{number}: '{name}' is given twice in one record")
        records[-1].values[name] = (number, value.strip())
    if len(records) == 1 and "dk" in records[0].values:
        return _read_cctv(records[0], path)
    # One secret key may stand before the records, for all of them.
    shared = records[0].values
    if len(records) == 1 or shared.keys() - {"sk"}:
        first = min((number for name, (number, _) in shared.items() if name != "sk"), default=1)
        raise InputError(f"{shown(path)}:{first}: expected 'count = ', which starts a record")
    for record in records:
        record.values = shared | record.values
    rejections = "seed" not in records[1].values and {"flip", "ss_rej"} & records[1].values.keys()
    read = _read_rejections if rejections else _read_rsp
    # A title may go on with a remark, as in "# name: how the file was made".
    return read(records[1:], re.split(r":| \(", comments[0])[0] if comments else None, path)


def _hex_fields(record: _Record, names: dict[str, str], path: Path) -> dict[str, bytes]:
    return {
        names[name]: parse_hex(value, f"{shown(path)}:{line}: {name}")
        for name, (line, value) in record.values.items()
        if name in names
    }


def _read_rsp(records: list[_Record], title: str | None, path: Path) -> VectorFile:
    """Records without a seed are decapsulated or decrypted, and `ret` gives the return value."""
    file = VectorFile(path)
    first = _hex_fields(records[0], _RSP_FIELDS, path)
    needed = ["sk", "ct"] if "m" in first else ["sk", "ct", "ss"]
    if "seed" in first:
        needed.append("pk")
    for record in records:
        label = f"record {record.values['count'][1]}"
        place = f"{shown(path)}:{record.line}: {label}"
        fields = _hex_fields(record, _RSP_FIELDS, path)
        absent = [name for name in needed if not fields.get(name)] or [
            *first.keys() - fields.keys()
        ]
        if absent:
            hint = " (a .req file holds no answers)" if path.suffix.lower() == ".req" else ""
            raise InputError(f"{place} has no value for {', '.join(sorted(absent))}{hint}")
        if "seed" in fields and len(fields["seed"]) != SEED_BYTES:
            raise InputError(f"{place}: seed has {len(fields['seed'])} bytes, not {SEED_BYTES}")
        for name in first.keys() - ({"m", "ct"} if "m" in first else set()):
            if (length := len(fields[name])) != len(first[name]):
                cause = f"{name} has {length} bytes, but {len(first[name])} in the first record"
                raise InputError(f"{place}: {cause}")
        line, returned = record.values.get("ret", (0, "0"))
        if not re.fullmatch("-?[0-9]{1,10}", returned):
            raise InputError(f"{shown(path)}:{line}: ret should be a number")
        file.unread_fields |= record.values.keys() - {*_RSP_FIELDS, *_RSP_REMARKS}
        file.add(title, VectorCase(label, fields, refused=int(returned) != 0))
    return file


def _number(record: _Record, name: str, limit: int, path: Path) -> int:
    line, text = record.values.get(name, (record.line, "0"))
    if not re.fullmatch("[0-9]{1,9}", text) or int(text) >= limit:
        raise InputError(f"{shown(path)}:{line}: {name} should be a number below {limit}")
    return int(text)


def _read_rejections(records: list[_Record], title: str | None, path: Path) -> VectorFile:
    """What dec gives for a record of NIST's own seeds, once ciphertext bit `flip` is flipped."""
    file, seeds = VectorFile(path), nist_seeds()
    for record in records:
        count = _number(record, "count", NIST_RECORDS, path)
        fields = _hex_fields(record, {"ss": "ss_rej", "ss_rej": "ss_rej"}, path)
        if not fields.get("ss_rej"):
            raise InputError(f"{shown(path)}:{record.line}: record {count} has no value for ss")
        bit = _number(record, "flip", 8 * MAX_SIZE, path)
        file.unread_fields |= record.values.keys() - {"count", "flip", "ss", "ss_rej"}
        file.add(title, VectorCase(f"record {count}", {"seed": seeds[count], **fields}, flip=bit))
    return file


def _cctv_parameter_set(path: Path) -> str:
    return path.name.partition(".")[0]


def _read_cctv(record: _Record, path: Path) -> VectorFile:
    fields = _hex_fields(record, _CCTV_FIELDS, path)
    generates = "d" in fields or "z" in fields or "enc_coins" in fields
    for name in _CCTV_FIELDS if generates else ("dk", "c", "k"):
        if not fields.get(_CCTV_FIELDS[name]):
            raise InputError(f"{shown(path)}: has no value for {name}")
    file = VectorFile(path)
    if generates:
        # Apart, because the published files follow the draft in key generation alone.
        coins = fields.pop("d") + fields.pop("z")
        keys = {"keypair_coins": coins, "pk": fields["pk"], "sk": fields["sk"]}
        file.add(_cctv_parameter_set(path), VectorCase("key generation", keys))
    file.add(_cctv_parameter_set(path), VectorCase("ciphertext", fields))
    return file


def _read_invalid_keys(lines: list[tuple[int, str]], path: Path) -> VectorFile:
    """CCTV's modulus files: one invalid encapsulation key on each line."""
    file = VectorFile(path)
    if lines and not _HEX.fullmatch(lines[0][1]):
        raise InputError(f"{shown(path)}:{lines[0][0]}: not an .rsp, ACVP, Wycheproof or CCTV file")
    for number, line in lines:
        key = parse_hex(line, f"{shown(path)}:{number}: the key")
        file.add(
            _cctv_parameter_set(path),
            VectorCase(f"line {number}", {"pk": key}, key_check="pk", valid=False),
        )
    return file
