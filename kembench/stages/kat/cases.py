"""Test cases from outside files, in one form whatever the file's format, and running them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from kembench.catalog import Plugin, Scheme
from kembench.records.evidence import Tally
from kembench.records.verdict import Status, Verdict
from kembench.runner import Callee, Coins, flip
from kembench.runner.session import Mismatch, Session, first_difference, pattern
from kembench.stages.kat.generators import NistDrbg, draw_as

MLKEM_COIN_BYTES = {"keypair_coins": 64, "enc_coins": 32}

_SHOWN_FAILURES = 5
_FILE = "the file"


@dataclass(frozen=True)
class VectorCase:
    """Runs whatever its fields allow, and compares each of pk, sk, ct, ss, m and ss_rej it has.

    `seed` starts NIST's DRBG. `keypair_coins` and `enc_coins` are served as they are.
    """

    label: str
    fields: Mapping[str, bytes]
    flip: int = 0  # the ciphertext bit to flip for the field ss_rej
    key_check: str | None = None  # "pk" or "sk": only whether that key is accepted counts
    valid: bool = True
    refused: bool = False  # dec must return an error
    wrong_length: bool = False  # of coins, whose length no manifest states
    optional: bool = False  # the file's authors refuse this key, but the standard need not

    def without_whole_key(self) -> "VectorCase | None":
        """For a scheme's seed form. None if dec needs a key whose seed the case does not give."""
        if "sk" not in self.fields:
            return self
        if "seed" not in self.fields and "keypair_coins" not in self.fields:
            return None
        fields = {name: value for name, value in self.fields.items() if name != "sk"}
        if "keypair_coins" in fields:
            fields["sk"] = fields["keypair_coins"]
        return replace(self, fields=fields)

    def has_whole_key_of(self, seed_form: Scheme) -> bool:
        whole = seed_form.expanded
        return whole is not None and "sk" in self.fields and self.fits(whole)

    def fits(self, scheme: Scheme) -> bool:
        if self.wrong_length or self.flip >= 8 * scheme.sizes.ct:
            return False
        if scheme.encrypts != ("m" in self.fields):
            return False
        varying = ("m", "ct") if scheme.encrypts else ()
        return all(
            len(value) <= size if name in varying else len(value) == size
            for name, size in scheme.lengths.items()
            if (value := self.fields.get(name)) is not None
        )


@dataclass
class VectorFile:
    path: Path
    groups: dict[str | None, list[VectorCase]] = field(default_factory=dict)  # by parameter set
    unread_fields: set[str] = field(default_factory=set)

    def add(self, parameter_set: str | None, case: VectorCase) -> None:
        self.groups.setdefault(parameter_set, []).append(case)

    def named_for(self, scheme: Scheme) -> list[VectorCase]:
        forms = filter(None, (scheme, scheme.expanded))
        names = {_plain(name) for form in forms for name in (form.name, form.title)}
        return [c for name, cases in self.groups.items() if _plain(name) in names for c in cases]

    def sized_for(self, scheme: Scheme) -> list[VectorCase]:
        return [
            case
            for cases in self.groups.values()
            if any(each.fits(scheme) or each.has_whole_key_of(scheme) for each in cases)
            for case in cases
        ]


def _plain(name: str | None) -> str:
    """Case and punctuation mean nothing, but a prime does: NEV' is not NEV."""
    primed = re.sub("['\N{PRIME}\N{RIGHT SINGLE QUOTATION MARK}]", "prime", name or "")
    return re.sub("[^a-z0-9]", "", primed.lower())


def _compare(session: Session, operation: str, got: Mapping[str, bytes], case: VectorCase) -> None:
    for name, value in got.items():
        if problem := first_difference(name, value, case.fields.get(name, value), _FILE):
            raise Mismatch(f"{session.record}, {operation}: {problem}")


def _compute(session: Session, case: VectorCase, coins: Mapping[str, Coins]) -> None:
    values = dict(case.fields)
    if "keypair" in coins:
        values |= (got := session.succeed("keypair", coins["keypair"]))
        _compare(session, "keypair", got, case)
    if "enc" in coins:
        values |= (got := session.send(values["pk"], coins["enc"], values.get("m", b"")))
        _compare(session, "enc", got, case)
    if "sk" in values and "ct" in values:
        reply = session.call("dec", sk=values["sk"], ct=values["ct"])
        if (reply.status != 0) != case.refused:
            expected = "an error" if case.refused else 0
            raise Mismatch(
                f"{session.record}, dec: returns {reply.status}, but {expected} in {_FILE}"
            )
        _compare(session, "dec", reply.outputs, case)
    if "ss_rej" in values:
        reply = session.call("dec", sk=values["sk"], ct=flip(values["ct"], case.flip))
        _compare(
            session, f"dec with bit {case.flip} flipped", {"ss_rej": reply.outputs["ss"]}, case
        )


def _splits(draws: tuple[int, ...]) -> list[tuple[int, ...]]:
    """Ways in which other code is likely to draw the same number of bytes."""
    total = sum(draws)
    in_32s = (32,) * (total // 32) + ((total % 32,) if total % 32 else ())
    return list(dict.fromkeys([draws, (total,), in_32s, (total // 2, total - total // 2)]))


def _other_pattern(session: Session, case: VectorCase) -> str | None:
    """Looks for a split of the DRBG's requests under which the plug-in does give this record."""
    drbg = NistDrbg(case.fields["seed"])
    keys = session.call("keypair", Coins(more=drbg))
    sent = session.call("enc", Coins(more=drbg), pk=keys.outputs["pk"], m=case.fields.get("m", b""))
    drawn = (keys.draws, sent.draws)
    for split in [(first, second) for first in _splits(drawn[0]) for second in _splits(drawn[1])][
        1:
    ]:
        drbg = NistDrbg(case.fields["seed"])
        coins = dict(zip(("keypair", "enc"), (Coins(draw_as(drbg, s)) for s in split), strict=True))
        try:
            _compute(session, case, coins)
        except Mismatch:
            continue
        operation, ours, theirs = next(
            d for d in zip(coins, drawn, split, strict=True) if d[1] != d[2]
        )
        return (
            f"{case.label}: only the randombytes call pattern differs: {operation} draws "
            f"{pattern(ours)}, and the file was made with {pattern(theirs)}"
        )
    return None


def _run(session: Session, case: VectorCase, scheme: Scheme) -> None:
    session.record = case.label
    if case.key_check:
        key = {case.key_check: case.fields[case.key_check]}
        if case.key_check == "pk":
            reply = session.call("enc", None, **key)
        else:
            reply = session.call(
                "dec", None, **key, ct=case.fields.get("ct", bytes(scheme.sizes.ct))
            )
        if (reply.status == 0) != case.valid:
            verb = "refuses a valid" if case.valid else "accepts an invalid"
            raise Mismatch(f"{case.label}: {verb} {case.key_check}")
    elif not case.valid:
        # The formats call other cases invalid only for their lengths, and this one's fit.
        raise Mismatch(
            f"{case.label}: marked invalid, but it has valid lengths and no key to refuse"
        )
    elif "seed" in case.fields:
        drbg = NistDrbg(case.fields["seed"])
        try:
            _compute(session, case, {"keypair": Coins(more=drbg), "enc": Coins(more=drbg)})
        except Mismatch as mismatch:
            raise Mismatch(_other_pattern(session, case) or str(mismatch)) from None
    else:
        given = ((op, case.fields.get(f"{op}_coins")) for op in ("keypair", "enc"))
        _compute(session, case, {op: Coins(coins) for op, coins in given if coins is not None})


def _tally(name: str, cases: Sequence[VectorCase], callee: Callee, scheme: Scheme) -> Verdict:
    idle: Counter[str] = Counter()  # by cause
    passed, failures = 0, []
    for given in cases:
        case = given.without_whole_key() if given.has_whole_key_of(scheme) else given
        if case is None:
            idle["the secret key is not given as a seed"] += 1
        elif not case.fits(scheme) and case.valid:  # a valid case must have the right lengths
            failures.append(f"{case.label}: its lengths are not those of {scheme.name}")
        elif not case.fits(scheme):
            idle["wrong length for a C interface"] += 1
        elif case.optional:
            idle["the standard allows the key"] += 1
        else:
            try:
                _run(Session(callee), case, scheme)
                passed += 1
            except Mismatch as mismatch:
                failures.append(str(mismatch))
    summary = f"{passed} passed"
    if failures:
        summary = f"{len(failures)} failed, {summary}"
    for cause, count in idle.items():
        summary += f", {count} not applicable ({cause})"
    status = Status.FAIL if failures else Status.PASS if passed else Status.NOT_APPLICABLE
    return Verdict(
        name=name,
        status=status,
        summary=summary,
        details=failures[:_SHOWN_FAILURES],
        evidence=Tally(passed=passed, failed=len(failures), not_applicable=idle.total()),
    )


def run_file(file: VectorFile, callee: Callee, plugin: Plugin) -> Iterator[Verdict]:
    """Key checks get a verdict of their own, since many implementations leave them out."""
    scheme, name = plugin.scheme, str(Path(*file.path.parts[-2:]))
    cases = file.named_for(scheme) or file.sized_for(scheme)
    if not cases:
        yield Verdict(name=name, status=Status.NOT_APPLICABLE, summary=f"no case for {scheme.name}")
    if computing := [case for case in cases if not case.key_check]:
        verdict = _tally(name, computing, callee, scheme)
        if file.unread_fields:
            verdict.summary += f"; fields not compared: {', '.join(sorted(file.unread_fields))}"
        yield verdict
    if key_checks := [case for case in cases if case.key_check]:
        name += ", key checks"
        if plugin.claims.input_checks is False:
            yield Verdict(name=name, status=Status.NOT_APPLICABLE, summary="it declares no checks")
        else:
            yield _tally(name, key_checks, callee, scheme)
