"""Whether enc checks pk, and whether dec checks sk."""

import functools

from kembench.records.properties import CHECKS_PK, CHECKS_SK
from kembench.records.verdict import Verdict
from kembench.runner import Model, flip
from kembench.stages.check.properties.coefficients import Coefficients, learn
from kembench.stages.check.properties.measurement import Measurement
from kembench.stages.check.properties.probe import Probe
from kembench.stages.check.properties.stored_hash import stored_hash

_KEYS = 400  # they tell 13-bit coefficients modulo 7681 from random bits
_SAMPLE_BYTES = 1 << 21
_SK_STRIDE = 16  # no hash is shorter


class KeyChecks:
    """`input_checks = true` claims each check that the keys allow, or that the model makes."""

    def __init__(self, probe: Probe, claim: bool | None) -> None:
        self._probe, self._claim = probe, claim
        self._hash = stored_hash(probe.pk, probe.sk)

    def of_pk(self) -> Verdict:
        found, contradicted = self._pk, None
        if self._claim is False and found.value == "yes" and self._sk.value != "no":
            contradicted = "it claims input_checks = false"
        if self._claim and found.value in ("no", "some keys") and self._pk_check_is_due():
            contradicted = "it claims input_checks = true"
        return found.verdict(CHECKS_PK, contradicted)

    def of_sk(self) -> Verdict:
        missing = self._claim and self._sk.value == "no" and self._sk_check_is_due()
        return self._sk.verdict(CHECKS_SK, "it claims input_checks = true" if missing else None)

    @functools.cached_property
    def _model(self) -> Model | None:
        scheme = self._probe.callee.scheme
        return Model(scheme) if scheme.model else None

    def _pk_check_is_due(self) -> bool:
        probe, fields = self._probe, self._coefficients
        if fields:
            pk = fields.with_value(probe.pk, fields.positions[0], fields.bound)
            return self._model is None or probe.refuses_pk(pk, self._model)
        if self._model is None or self._pk.value != "no":
            return False
        return any(probe.refuses_pk(pk, self._model) for pk in self._crude_keys.values())

    def _sk_check_is_due(self) -> bool:
        if not self._hash:
            return False
        sk = flip(self._probe.sk, 8 * self._hash.start)
        return self._model is None or self._probe.refuses_sk(sk, self._model)

    @functools.cached_property
    def _crude_keys(self) -> dict[str, bytes]:
        length = len(self._probe.pk)
        return {
            "ones": b"\xff" * length,
            "zeros": bytes(length),
            "random bytes": self._probe.rng.randbytes(length),
        }

    @functools.cached_property
    def _coefficients(self) -> Coefficients | None:
        probe = self._probe
        count = min(_KEYS, _SAMPLE_BYTES // len(probe.pk))
        replies = (
            probe.callee.call("keypair", {}, probe.coins()) for _ in probe.in_time(range(count), 1)
        )
        return learn([probe.pk, *(reply.outputs["pk"] for reply in replies)]) if count else None

    @functools.cached_property
    def _pk(self) -> Measurement:
        probe = self._probe
        refused = [name for name, pk in self._crude_keys.items() if probe.refuses_pk(pk)]
        if not refused:
            return Measurement("no", "enc accepts a pk of ones, of zeros and of random bytes")
        crude = f"enc refuses a pk of {' or '.join(refused)}"
        if (fields := self._coefficients) is None:
            return Measurement("some keys", f"{crude}; no coefficients were found to try singly")

        values = dict.fromkeys([fields.bound, 2**fields.width - 1])
        numbers = [*range(len(fields.positions))]
        probe.rng.shuffle(numbers)
        cases = [(number, value) for number in numbers for value in values]
        tried, accepted = 0, []
        for number, value in probe.in_time(cases, 16, share=5):
            tried += 1
            if not probe.refuses_pk(fields.with_value(probe.pk, fields.positions[number], value)):
                accepted.append((number, value))
        if len(accepted) == tried:
            return Measurement("some keys", f"{crude}, but no single coefficient that is too great")
        if accepted:
            number, value = min(accepted)
            observation = (
                f"enc accepts {len(accepted)} of {tried} keys with a {fields.width}-bit "
                f"coefficient that is too great, such as {value} in coefficient {number}"
            )
            return Measurement("partly", observation, is_fault=True)
        count = f"each of {len(numbers)}"
        if tried < len(cases):
            count = f"{tried // len(values)} (in the time allowed) of {len(numbers)}"
        what = f"q = {fields.bound} and all ones" if fields.bound_is_q else "all ones"
        return Measurement("yes", f"enc refuses {what} in {count} coefficients")

    @functools.cached_property
    def _sk(self) -> Measurement:
        probe = self._probe
        if probe.dec(flip(probe.ct, 8 * (len(probe.ct) // 2))).status != 0:
            cause = "dec returns an error whenever it rejects, so a check of sk would not show"
            return Measurement(None, cause)

        def refuses_change(byte: int) -> bool:
            return probe.refuses_sk(flip(probe.sk, 8 * byte + probe.rng.randrange(8)))

        if not self._hash:
            places = probe.in_time(range(len(probe.sk) - 1, -1, -_SK_STRIDE), 8, share=0.1)
            if any(map(refuses_change, places)):
                return Measurement("some keys", "dec refuses some changes to sk")
            return Measurement("no", "no hash of pk was found in sk, and dec accepts a changed sk")
        accepted = [byte for byte in self._hash if not refuses_change(byte)]
        place = f"the stored hash of pk (bytes {self._hash[0]} to {self._hash[-1]} of sk)"
        if not accepted:
            return Measurement("yes", f"dec refuses a change in each byte of {place}")
        if len(accepted) == len(self._hash):
            return Measurement("no", f"dec accepts a change in any byte of {place}")
        observation = f"dec misses a change in {len(accepted)} bytes of {place}, from {accepted[0]}"
        return Measurement("partly", observation, is_fault=True)
