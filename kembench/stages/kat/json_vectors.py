"""Readers of the JSON formats for ML-KEM: NIST's ACVP, and Wycheproof."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kembench.errors import InputError
from kembench.host.files import parse_json, read_text
from kembench.host.paths import shown
from kembench.stages.kat.cases import MLKEM_COIN_BYTES, VectorCase, VectorFile
from kembench.stages.kat.text_vectors import parse_hex

Json = dict[str, Any]

_NAMES = {"ek": "pk", "dk": "sk", "c": "ct", "k": "ss", "m": "enc_coins", "seed": "keypair_coins"}

# For each kind of group: its inputs, its answers, and the key whose check an invalid case tests.
_KINDS: dict[str, tuple[str, str, str | None]] = {
    "keygen": ("seed", "ek dk", None),
    "encapsulation": ("ek m", "c k", None),
    "decapsulation": ("dk c", "k", None),
    "encapsulationkeycheck": ("ek", "", "pk"),
    "decapsulationkeycheck": ("dk", "", "sk"),
    "mlkemkeygen": ("seed", "ek dk", None),
    "mlkemtest": ("seed c", "k", None),
    "mlkemencapstest": ("ek m", "c k", "pk"),
    "mlkemdecapsvalidationtest": ("dk c", "k", "sk"),
}


def read_json_vectors(text: str, path: Path, limit: int) -> VectorFile:
    document = _document(text, path)
    answers: dict[str, Json] = {}
    file = VectorFile(path)
    # ACVP keeps the questions in one file, and the answers in another beside it.
    if "expectedresults" in path.name.lower():
        answers = _answers(document, path)
        path = _beside(path, "expectedResults", "prompt")
        document = _document(read_text(path, limit, errors="replace"), path)
    elif "prompt" in path.name.lower():
        beside = _beside(path, "prompt", "expectedResults")
        answers = _answers(_document(read_text(beside, limit, errors="replace"), beside), beside)

    for group, test in _tests(document, path):
        label = f"tcId {test.get('tcid')}"
        kind = group.get("function") or group.get("type") or document.get("mode")
        if str(kind).lower() not in _KINDS:
            raise InputError(f"{shown(path)}: {label}: '{kind}' is not a known kind of ML-KEM test")
        values = group | test | answers.get(str(test.get("tcid")), {})
        case = _case(label, str(kind).lower(), values, f"{shown(path)}: {label}")
        file.add(str(group.get("parameterset", "")) or None, case)
    return file


def _beside(path: Path, word: str, other: str) -> Path:
    """The file whose name has `other` for `word`, in any letter case."""
    name = re.sub(word, other, path.name, flags=re.IGNORECASE)
    for file in (path.with_name(name), *sorted(path.parent.iterdir())):
        if file.name.lower() == name.lower() and file.exists():
            return file
    half = "questions" if other == "prompt" else "answers"
    raise InputError(f"{shown(path)}: its {half} are in {name}, which is not beside it")


def _answers(results: Json, path: Path) -> dict[str, Json]:
    return {str(test.get("tcid")): test for _, test in _tests(results, path)}


def _lowered(table: object, place: str) -> Json:
    if not isinstance(table, dict):
        raise InputError(f"{place} should be an object")
    return {key.lower(): value for key, value in table.items()}


def _document(text: str, path: Path) -> Json:
    document = parse_json(text, path)
    if isinstance(document, list) and document:
        document = document[-1]  # the live ACVP service puts its version first
    return _lowered(document, f"{shown(path)}: the top level")


def _tests(document: Json, path: Path) -> Iterator[tuple[Json, Json]]:
    groups = document.get("testgroups")
    if not isinstance(groups, list):
        raise InputError(
            f"{shown(path)}: has no list 'testGroups', as ACVP and Wycheproof files do"
        )
    for g, raw in enumerate(groups):
        place = f"{shown(path)}: testGroups[{g}]"
        group = _lowered(raw, place)
        if not isinstance(group.get("tests"), list):
            raise InputError(f"{place} has no list 'tests'")
        for t, test in enumerate(group["tests"]):
            yield group, _lowered(test, f"{place}.tests[{t}]")


def _is_valid(kind: str, values: Json, place: str) -> bool:
    if not kind.startswith("mlkem") and not kind.endswith("keycheck"):
        return True
    name = "result" if kind.startswith("mlkem") else "testPassed"
    stated = str(values.get(name.lower())).strip().lower()
    if stated not in ("valid", "invalid", "true", "false"):
        raise InputError(f"{place}: '{name}' does not say whether the case is valid")
    return stated in ("valid", "true")


def _case(label: str, kind: str, values: Json, place: str) -> VectorCase:
    inputs, answers, key = _KINDS[kind]
    valid = _is_valid(kind, values, place)
    # Since the revision FIPS203-tr1, a decapsulation key may be given as its seed.
    has_seed = "d" in values or "seed" in values or str(values.get("keyformat")).lower() == "seed"
    seeded = kind == "decapsulation" and has_seed
    if seeded and "d" not in values and "seed" not in values and "dk" in values:
        values = values | {"seed": values["dk"]}
    if seeded:
        inputs = "seed c"
    if (kind == "keygen" or seeded) and "seed" not in values:
        d_z = (parse_hex(values.get(name), f"{place}: {name}") for name in "dz")
        values = values | {"seed": b"".join(d_z).hex()}
    names = inputs.split() + (answers.split() if valid else [])
    if kind == "mlkemtest" and valid and "ek" in values:
        names.append("ek")
    for name in names:
        if name not in values:
            raise InputError(f"{place}: '{name}' is missing")
    fields = {_NAMES[name]: parse_hex(values[name], f"{place}: {name}") for name in names}

    wrong_length = any(
        len(fields.get(n, bytes(size))) != size for n, size in MLKEM_COIN_BYTES.items()
    )
    checks_key = key is not None and (not valid or not answers)
    return VectorCase(
        label, fields, key_check=key if checks_key else None, valid=valid, wrong_length=wrong_length
    )
