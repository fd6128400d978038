"""A run as the lines that SUPERCOP's `measure` leaves in its `data` file."""

import re
from collections.abc import Iterator

import numpy as np

from kembench.records import Entry, Run, statistics
from kembench.records.measurements import Measurements, Race
from kembench.records.verdict import Status
from kembench.report import ranking

_ABIS = {"x86_64": "amd64"}
_MEASURES = {
    "kem": {"keypair": "keypair_", "enc": "enc_", "dec": "dec_"},
    "encrypt": {"keypair": "keypair_", "enc": "", "dec": "open_"},
}


def _word(text: object) -> str:
    return re.sub(r"\s", "_", str(text)) or "-"


def _figures(values: list[int]) -> str:
    """SUPERCOP's stabilised median, the mean of the middle quarter, and each value beside it."""
    eighths = np.repeat(np.sort(values), 8)
    middle = round(float(eighths[3 * len(values) : 5 * len(values)].mean()))
    return f"{middle} " + "".join(f"{value - middle:+d}" for value in values)


def _primitive(entry: Entry) -> str:
    """With the name that it has in SUPERCOP's tree, if it came from there."""
    if entry.family == "supercop":
        return re.sub(r"-supercop\d*$", "", entry.scheme)
    return re.sub("[^a-z0-9]", "", entry.scheme.replace("+", "plus"))


def _measurements(run: Run, race: Race, entry: Entry, bench: Measurements) -> Iterator[str]:
    yield f"implementation crypto_{entry.kind}/{_primitive(entry)}/{entry.implementation} -"
    yield f"publickeybytes {entry.pk_bytes}"
    yield f"secretkeybytes {entry.sk_bytes}"
    if entry.m_bytes is None:
        yield f"outputbytes {entry.ss_bytes}"
        yield f"ciphertextbytes {entry.ct_bytes}"
    yield f"cpuid {_word(run.machine.cpu)}"
    yield f"cpucycles_persecond {round(race.counter.per_second)}"
    yield f"cpucycles_implementation kembench-{race.counter.name}"
    if compiler := entry.compiler:
        command = " ".join([*compiler.label.split()[:1], *compiler.flags])
        yield f"compiler {_word(command)} {_word(compiler.version)}"
    for operation, measure in _MEASURES[entry.kind].items():
        length = entry.m_bytes if operation != "keypair" and entry.m_bytes else "-"
        for process in statistics.times(bench.operations[operation].samples):
            yield f"{measure}cycles {length} {_figures([round(time) for time in process])}"
        yield f"{measure}randombytes {length} {bench.footprint.coin_bytes[operation]}"
    if entry.m_bytes is not None:
        yield f"bytes {entry.m_bytes} {entry.ct_bytes}"


def render(run: Run) -> str:
    """`run` must have its samples. Like SUPERCOP, this gives no time for code that is wrong."""
    abi = (
        _ABIS.get(run.machine.architecture, run.machine.architecture) if run.native else run.target
    )
    start = f"kembench-{_word(run.kembench)} {run.id} {_word(abi)} {run.created:%Y%m%d}"
    lines = []
    for entry in run.entries:
        if not (run.race and entry.bench and ranking.is_ranked(entry)):
            continue
        leaks = entry.stage_status("ct") is Status.FAIL or not entry.claims.constant_time
        security = "timingleaks" if leaks else "constbranchindex"
        head = f"{start} crypto_{entry.kind} {_primitive(entry)}/{security}"
        lines += [f"{head} {line}\n" for line in _measurements(run, run.race, entry, entry.bench)]
    return "".join(lines)
