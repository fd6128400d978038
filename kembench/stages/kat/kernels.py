"""Comparing a plug-in's kernels with the model's, or else with another implementation's."""

import functools
import random
from collections.abc import Callable, Iterator, Sequence

from kembench.records.verdict import Status, Verdict
from kembench.runner import Kernel, Model, Range, Runner
from kembench.runner.session import Mismatch

Operands = list[list[int]]
Oracle = Callable[[Operands], list[int] | None]

_RANDOM_TRIALS = 4


def _trials(ranges: Sequence[Range], rng: random.Random) -> Iterator[tuple[str, Operands]]:
    """Overflow shows at the ends of a range, which random operands never reach together."""
    yield "least operands", [[r.min] * r.length for r in ranges]
    yield "greatest operands", [[r.max] * r.length for r in ranges]
    yield "opposite ends", [[(r.min, r.max)[i % 2]] * r.length for i, r in enumerate(ranges, 1)]
    for _ in range(_RANDOM_TRIALS):
        yield "random ends", [rng.choices((r.min, r.max), k=r.length) for r in ranges]
        yield "random operands", [rng.choices(range(r.min, r.max + 1), k=r.length) for r in ranges]


def _compare(runner: Runner, kernel: Kernel, oracle: Oracle, source: str, seed: int) -> bool:
    """False if the oracle does not know the kernel."""
    for label, operands in _trials(kernel.inputs, random.Random(seed)):
        got, expected = runner.run_kernel(kernel, operands), oracle(operands)
        if expected is None:
            return False
        place = f"{kernel.name}, {label}"
        if len(got) != len(expected):
            raise Mismatch(f"{place}: {len(got)} outputs, but {len(expected)} in {source}")
        for i, (ours, theirs) in enumerate(zip(got, expected, strict=True)):
            if not kernel.output.min <= ours <= kernel.output.max:
                bounds = f"[{kernel.output.min}, {kernel.output.max}]"
                raise Mismatch(f"{place}: output {i} is {ours}, outside its stated range {bounds}")
            if (ours - theirs) % kernel.modulus if kernel.modulus else ours != theirs:
                raise Mismatch(f"{place}: output {i} is {ours}, but {theirs} in {source}")
    return True


def _oracles(
    kernel: Kernel, model: Model | None, others: Sequence[Runner]
) -> Iterator[tuple[Oracle, str]]:
    if model:
        yield functools.partial(model.kernel, kernel.name), model.name
    for other in others:
        for theirs in other.kernels():
            if (theirs.name, theirs.inputs) == (kernel.name, kernel.inputs):
                yield functools.partial(other.run_kernel, theirs), other.name


def compare_kernels(
    runner: Runner, model: Model | None, others: Sequence[Runner], seed: int
) -> Verdict:
    compared: list[str] = []
    alone: list[str] = []
    for kernel in runner.kernels():
        oracles = _oracles(kernel, model, others)
        known = any(_compare(runner, kernel, oracle, source, seed) for oracle, source in oracles)
        (compared if known else alone).append(kernel.name)
    summary = f"{len(compared)} agree, at the ends of their ranges too"
    if alone:
        summary += f"; nothing to compare {', '.join(alone)} with"
    if not compared:
        summary = summary.partition("; ")[2] or "it offers none"
    status = Status.PASS if compared else Status.NOT_APPLICABLE
    return Verdict(name="kernels", status=status, summary=summary)
