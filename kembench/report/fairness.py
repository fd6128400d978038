"""What a reader must know before trusting a figure: how it was taken, and what is unlike."""

from collections.abc import Sequence

from kembench.records import Entry, Run
from kembench.records.measurements import Race
from kembench.records.properties import CHECKS_PK, CHECKS_SK, REJECTION, WIPES_SECRETS, measured

_KINDS = {"kem": "a KEM", "encrypt": "an encryption scheme"}
_WORK = {
    "hashes_public_key": "hash the public key",
    "hashes_ciphertext": "hash the ciphertext",
}
_MEASURED_WORK = {CHECKS_PK: "check pk", CHECKS_SK: "check sk", WIPES_SECRETS: "wipe its secrets"}
_CLAIMED = {True: "does", False: "does not", None: "may or may not"}
_MEASURED = {"yes": "does", "no": "does not"}
_IN_PART = "does in part"


def claim_word(value: object) -> str:
    return "unknown" if value is None else str(value).upper()


def _input_checks(entry: Entry) -> str:
    """In one word, to compare with code that has only a claim."""
    found = {value for name, value in measured(entry).items() if name in (CHECKS_PK, CHECKS_SK)}
    if entry.claims.input_checks is not None or not found:
        return _CLAIMED[entry.claims.input_checks]
    return _MEASURED.get(found.pop(), _IN_PART) if len(found) == 1 else _IN_PART


def _work_done(entry: Entry, other: Entry) -> dict[str, str]:
    """Whether it does each kind of work. What was measured takes the place of a claim."""
    does = {work: _CLAIMED[getattr(entry.claims, key)] for key, work in _WORK.items()}
    found = measured(entry)
    if CHECKS_PK not in found or CHECKS_PK not in measured(other):
        does["check its inputs"] = _input_checks(entry)
    for name, work in _MEASURED_WORK.items():
        if name in found:
            does[work] = _MEASURED.get(found[name], _IN_PART)
    return does


def unlike_work(entry: Entry, baseline: Entry) -> str | None:
    """How the work of `entry` differs from the baseline's, the claimed level aside."""
    sentences = []
    if entry.kind != baseline.kind:
        kinds = [_KINDS.get(each.kind, each.kind) for each in (entry, baseline)]
        sentences.append(f"It is {kinds[0]}; the baseline is {kinds[1]}.")
    if entry.claims.security != baseline.claims.security:
        notions = [claim_word(each.claims.security) for each in (entry, baseline)]
        sentences.append(f"Its claimed security is {notions[0]}; the baseline's is {notions[1]}.")
    ours, theirs = _work_done(entry, baseline), _work_done(baseline, entry)
    for work, does in ours.items():
        if work in theirs and does != theirs[work]:
            sentences.append(f"It {does} {work}; the baseline {theirs[work]}.")
    ours, theirs = measured(entry), measured(baseline)
    if REJECTION in ours and REJECTION in theirs and ours[REJECTION] != theirs[REJECTION]:
        sentences.append(
            f"Its rejection is {ours[REJECTION]}; the baseline's is {theirs[REJECTION]}."
        )
    return " ".join(sentences) or None


def own_generator(entry: Entry) -> str | None:
    if entry.bench and not all(entry.bench.footprint.coin_bytes[op] for op in ("keypair", "enc")):
        return "It does not draw from the loader's randombytes, so its own generator is timed."
    return None


def symmetric_code(entry: Entry, baseline: Entry) -> str:
    differs = entry.symmetric and baseline.symmetric and entry.symmetric != baseline.symmetric
    unlike = "; not the baseline's" if differs else ""
    return f"Symmetric code: {entry.symmetric or 'unknown'}{unlike}."


def conditions(run: Run, entries: Sequence[Entry] = ()) -> list[str]:
    """Machine, compilers and counter; of some entries, or of all."""
    machine = run.machine
    virtual = ", virtual" if machine.virtual else ""
    lines = [f"Machine: {machine.processor}{virtual}; {machine.system}"]
    if not run.native:
        lines.append(f"Target: {run.target}, hosted by that machine")
    builds: dict[str, list[str]] = {}
    for entry in entries or run.entries:
        builds.setdefault(built_with(entry), []).append(entry.label)
    for how, labels in builds.items():
        lines.append(f"Build: {how}" + (f" ({', '.join(labels)})" if len(builds) > 1 else ""))
    loaded = {
        f"{each.name} {each.version or each.sha256[:12]}": None
        for entry in entries or run.entries
        for each in entry.libraries
    }
    if loaded:
        lines.append(f"Libraries: {', '.join(loaded)}")
    if run.image:
        lines.append(f"Image: {run.image}")
    if run.race:
        lines.append(f"Method: {_method(run.race)}")
    return lines


def facts(run: Run, entries: Sequence[Entry] = ()) -> dict[str, str]:
    """The conditions one by one, for an author's own sentences."""
    builds = dict.fromkeys(map(built_with, entries or run.entries))
    found = {
        "machine": run.machine.processor,
        "system": run.machine.system,
        "target": run.target,
        "compiler": "; ".join(builds),
        "run": run.id,
    }
    if run.race:
        found |= {"unit": run.race.counter.unit, "method": _method(run.race)}
    return found


def _method(race: Race) -> str:
    if race.method:
        return race.method
    plan, counter = race.schedule, race.counter
    rate = f" at {counter.per_second / 1e9:.2f} GHz" if counter.name == "tsc" else ""
    return (
        f"{counter.unit}{rate}; paired, {plan.processes} processes of "
        f"{plan.rounds} rounds of {plan.block} calls"
    )


def origin(run: Run) -> str:
    if run.commit is None:
        return f"Run: {run.id}"
    modified = " modified" if run.commit.modified else ""
    return f"Run: {run.id}, commit {run.commit.revision[:10]}{modified}"


def built_with(entry: Entry) -> str:
    if entry.compiler is None:
        return f"prebuilt, {entry.built_with or 'compiler unknown'}"
    added = entry.compiler.label.partition(" ")[2]
    level = [flag for flag in entry.compiler.flags if flag.startswith("-O")][-1:]
    flags = [*(flag for flag in level if flag not in added.split()), added]
    return f"{entry.compiler.version}, {' '.join(flags).strip()}".removesuffix(", ")
