"""What dec does with a damaged ciphertext: an error, an unrelated secret, or the true one."""

from collections import Counter

from kembench.records.properties import REJECTION
from kembench.records.verdict import Verdict
from kembench.runner import flip
from kembench.stages.check.conformance import rejection_of
from kembench.stages.check.properties.measurement import Measurement
from kembench.stages.check.properties.probe import Probe

_CASES = 128


def _measure(probe: Probe, declared: str) -> Measurement:
    ct = probe.ct
    # Clearing a bit leaves coefficients in range and padding as it is, so a mere check of the
    # encoding, which any kind may have, does not answer in place of the rejection.
    start = probe.rng.randrange(max(1, len(ct) - 4 * _CASES))
    near = range(8 * start, 8 * min(len(ct), start + 4 * _CASES))
    ends = [*range(16), *range(8 * len(ct) - 16, 8 * len(ct))]
    bits = dict.fromkeys([*probe.rng.sample(near, min(len(near), 2 * _CASES)), *ends])
    ones = [bit for bit in bits if 0 <= bit < 8 * len(ct) and ct[bit // 8] >> bit % 8 & 1]
    counts: Counter[str] = Counter()
    for bit in probe.in_time(ones, 12, share=0.1):
        reply = probe.dec(flip(ct, bit))
        kind = "none" if probe.is_true_secret(reply) else "implicit"
        counts["explicit" if reply.status != 0 else kind] += 1
    total = f"{counts.total()} damaged ciphertexts"
    if not counts:
        return Measurement(None, "the ciphertext has no bit to clear")
    if counts["none"]:
        return Measurement("none", f"{counts['none']} of {total} give the true secret")
    if counts["explicit"] and counts["implicit"]:
        observation = f"{counts['explicit']} of {total} give an error, and the rest another secret"
        return Measurement("mixed", observation)
    if counts["explicit"]:
        return Measurement("explicit", f"each of {total} gives an error")
    observation = f"each of {total} gives another secret, and no error"
    if declared == "none":
        # So does a scheme that tests nothing, if every bit of ct enters its secret.
        return Measurement(None, f"{observation}, which does not tell none from implicit")
    return Measurement("implicit", observation)


def kind_of_rejection(probe: Probe) -> Verdict:
    declared = probe.callee.scheme.entry.rejection
    found = _measure(probe, rejection_of(probe.callee.scheme))
    agrees = declared in ("unknown", found.value)
    return found.verdict(REJECTION, None if agrees else f"it should be {declared}")
