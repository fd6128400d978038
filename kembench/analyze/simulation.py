"""Counting real failures at inflated noise, to hold the predictions against."""

import contextlib
import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field, NonNegativeInt, PositiveInt, ValidationError

from kembench.analyze.family import Family
from kembench.analyze.figures import Failure, Figure, Method
from kembench.analyze.parameters import Parameters
from kembench.analyze.workers import Workers
from kembench.errors import InputError
from kembench.host import progress
from kembench.host.files import MIB, prepare_folder, read_text, write_atomically
from kembench.host.paths import shown

CONFIDENCE = 0.99
LEVELS = 4
FEWEST_FAILURES = 8  # expected at the lowest level
ENOUGH_FAILURES = 500  # expected; they give an interval of 0.2 bit either way
HIGHEST_LOG2 = -2  # above it, failures overlap and a union says little
_MAX_STEPS = 200
_SAVE_SECONDS = 2
_MOST_SHARES = 200  # of a level
_LEAST_SHARE = 1000  # trials


class Level(Figure):
    """What was counted at one width of the noise. Rates are errors for each message, as log2."""

    noise: dict[str, int | str]
    trials: int
    failed_trials: int
    errors: int
    log2_observed: float | None  # None, here and in log2_low, if there was no error
    log2_low: float | None
    log2_high: float
    log2_predicted: dict[Method, float | None]

    @property
    def label(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.noise.items()) or "as given"

    def holds(self, method: Method) -> bool:
        """Whether the prediction lies in the interval."""
        predicted, low = self.log2_predicted[method], self.log2_low
        if predicted is None:
            return low is None
        return (low is None or low <= predicted) and predicted <= self.log2_high


class Simulation(Figure):
    seed: int
    confidence: float = CONFIDENCE
    levels: list[Level]

    @property
    def methods(self) -> list[Method]:
        return list(self.levels[0].log2_predicted)


class _Tally(Figure):
    """The saved state. Each trial has its own seed, so any first part of it is a simulation too."""

    trials: NonNegativeInt = 0
    errors: dict[NonNegativeInt, PositiveInt] = Field(default_factory=dict)  # by trial


@dataclass(frozen=True)
class NoiseLevel:
    parameters: Parameters
    predicted: dict[Method, float | None]

    @property
    def log2(self) -> float:
        best = self.predicted.get("careful", self.predicted.get("paper"))
        return -math.inf if best is None else best


@dataclass(frozen=True)
class Share:
    """Some trials of a level, for another machine. Their counts wait in a file beside the tally."""

    family: Family
    parameters: Parameters
    seed: int
    trials: range
    tally: Path

    @property
    def name(self) -> str:
        noise = (f"{name}={self.parameters[name]}" for name in self.family.noise(self.parameters))
        return " ".join([f"trials {self.trials.start:,} to {self.trials.stop:,}", *noise])

    @property
    def path(self) -> Path:
        return self.tally.with_suffix(f".{self.trials.start}-{self.trials.stop}.json")

    def count(self) -> None:
        errors: dict[int, int] = {}
        with Workers() as workers:
            for _, found in workers.run(self.family, self.parameters, self.seed, self.trials):
                errors |= found
        counted = _Tally(trials=self.trials.stop, errors=errors)
        write_atomically(self.path, counted.model_dump_json())


# Has each of these shares counted.
Elsewhere = Callable[[Sequence[Share]], None]


def interval(errors: Sequence[int], trials: int) -> tuple[float, float]:
    """For the mean number of errors in a trial, given those of the trials that had any.

    Errors of one message share a key and so come in clusters, for which Poisson's interval is too
    narrow. This is the gamma interval of Fay and Feuer for a weighted sum of Poisson counts.
    """
    from scipy.special import gammaincinv  # slow to import

    def quantile(weights: Sequence[int], level: float) -> float:
        total, squares = sum(weights), sum(weight**2 for weight in weights)
        return float(gammaincinv(total**2 / squares, level)) * squares / total / trials

    outside = (1 - CONFIDENCE) / 2
    low = quantile(errors, outside) if errors else 0.0
    return low, quantile([*errors, max(errors, default=1)], 1 - outside)


def _main_figures(failures: Sequence[Failure]) -> dict[Method, float | None]:
    return {failure.method: failure.log2 for failure in failures if not failure.case}


def _ladder(family: Family, start: Parameters) -> Iterator[NoiseLevel]:
    """The parameters as given, and then with each noise parameter raised in turn."""
    parameters = dict(start)
    yield NoiseLevel(start, _main_figures(family.failures(start)))
    with contextlib.suppress(InputError):  # the analysis covers no wider noise
        for name in itertools.islice(itertools.cycle(family.noise(start)), _MAX_STEPS):
            parameters = parameters | {name: int(parameters[name]) + 1}
            yield NoiseLevel(parameters, _main_figures(family.failures(parameters)))


def plan(family: Family, parameters: Parameters, trials: int) -> list[NoiseLevel]:
    """A few levels of noise, from the lowest at which so many trials can count failures."""
    if not family.offers("trial"):
        raise InputError(
            f"{family.scheme} cannot be simulated: {shown(family.path)} has no trial()"
        )
    countable: list[NoiseLevel] = []
    for step in _ladder(family, parameters):
        if step.log2 > HIGHEST_LOG2:
            countable = countable or [step]
            break
        if step.log2 >= math.log2(FEWEST_FAILURES / trials):
            countable.append(step)
    if not countable:
        cause = "fails too seldom to count, and its noise cannot be widened far enough"
        raise InputError(f"{family.scheme} {cause}; --set a smaller modulus")
    last = len(countable) - 1
    return [countable[i] for i in sorted({round(j * last / (LEVELS - 1)) for j in range(LEVELS)})]


def _load(path: Path) -> _Tally:
    try:
        tally = _Tally.model_validate_json(read_text(path, 256 * MIB))
        if all(trial < tally.trials for trial in tally.errors):
            return tally
    except (InputError, ValidationError):
        if not path.exists():
            return _Tally()
    progress.say(f"{shown(path)} is damaged, so this level starts again")
    return _Tally()


def _tally_file(family: Family, step: NoiseLevel, seed: int, folder: Path) -> Path:
    return folder / f"{family.key(sorted(step.parameters.items()), seed)}.json"


def _wanted(step: NoiseLevel, trials: int) -> int:
    return min(trials, math.ceil(ENOUGH_FAILURES / 2**step.log2))


def _shares(family: Family, step: NoiseLevel, trials: int, seed: int, folder: Path) -> list[Share]:
    """Those that the tally lacks."""
    path = _tally_file(family, step, seed, folder)
    rest = range(_load(path).trials, _wanted(step, trials))
    size = max(_LEAST_SHARE, math.ceil(len(rest) / _MOST_SHARES))
    pieces = (rest[start : start + size] for start in range(0, len(rest), size))
    return [Share(family, step.parameters, seed, piece, path) for piece in pieces]


def _add_to_tallies(shares: Sequence[Share]) -> None:
    for path, of_level in itertools.groupby(shares, lambda share: share.tally):
        tally = _load(path)
        done, errors = tally.trials, dict(tally.errors)
        for share in of_level:
            counted = _load(share.path)
            if (share.trials.start, share.trials.stop) == (done, counted.trials):
                done, errors = counted.trials, errors | counted.errors
        write_atomically(path, _Tally(trials=done, errors=errors).model_dump_json())
    for share in shares:
        share.path.unlink(missing_ok=True)


def _count(
    workers: Workers, family: Family, step: NoiseLevel, trials: int, seed: int, folder: Path
) -> list[int]:
    """The errors of each trial that had any. Progress is saved, also on an interrupt."""
    path = _tally_file(family, step, seed, folder)
    tally = _load(path)
    done, errors = tally.trials, dict(tally.errors)

    def save() -> float:
        # An interrupt may fall between a batch's errors and its count.
        whole = {trial: count for trial, count in errors.items() if trial < done}
        write_atomically(path, _Tally(trials=done, errors=whole).model_dump_json())
        return time.monotonic()

    if done < trials:
        resumed = f", resuming after {done:,}" if done else ""
        title = f"Simulating {family.scheme} near 2^{step.log2:.1f}: {trials:,} trials{resumed}"
        saved = time.monotonic()
        try:
            with progress.phase(title, trials) as advance:
                for end, found in workers.run(family, step.parameters, seed, range(done, trials)):
                    errors |= found
                    done = end
                    advance(done)
                    if time.monotonic() - saved > _SAVE_SECONDS:
                        saved = save()
        finally:
            save()
    return [count for trial, count in errors.items() if trial < trials]


def simulate(
    family: Family,
    parameters: Parameters,
    trials: int,
    seed: int,
    folder: Path,
    elsewhere: Elsewhere | None = None,
) -> Simulation:
    """Runs up to `trials` messages at each level, less those that `folder` already holds."""
    with progress.phase(f"Inflating the noise of {family.scheme}", None):
        steps = plan(family, parameters, trials)
    prepare_folder(folder)
    if elsewhere:
        shares = [share for step in steps for share in _shares(family, step, trials, seed, folder)]
        if lacking := [share for share in shares if not share.path.exists()]:
            elsewhere(lacking)
        _add_to_tallies(shares)
    levels = []
    with Workers() as workers:
        for step in steps:
            wanted = _wanted(step, trials)
            errors = _count(workers, family, step, wanted, seed, folder)
            low, high = interval(errors, wanted)
            level = Level(
                noise={name: step.parameters[name] for name in family.noise(parameters)},
                trials=wanted,
                failed_trials=len(errors),
                errors=sum(errors),
                log2_observed=math.log2(sum(errors) / wanted) if errors else None,
                log2_low=math.log2(low) if errors else None,
                log2_high=math.log2(high),
                log2_predicted=step.predicted,
            )
            levels.append(level)
    return Simulation(seed=seed, levels=levels)
