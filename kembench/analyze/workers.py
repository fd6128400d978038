"""Running trials or analyses on every core."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import types
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, Self, TypeVar

import numpy as np

from kembench.analyze.family import Family
from kembench.analyze.parameters import Parameters
from kembench.errors import ToolError
from kembench.host import machine
from kembench.host.paths import short_digest

_BATCH = 25
_THREAD_LIMITS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")

Result = TypeVar("Result")


def _start() -> None:
    def die_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    threading.Thread(target=die_with_parent, daemon=True).start()


def _batch(family: Family, parameters: Parameters, seed: int, trials: range) -> dict[int, int]:
    """A trial's coins depend on its number, and not on how the trials were shared out."""
    level = int(short_digest(repr(sorted(parameters.items()))), 16)
    counts = {i: family.trial(parameters, np.random.default_rng([seed, level, i])) for i in trials}
    return {i: count for i, count in counts.items() if count}


@contextlib.contextmanager
def _spawning() -> Iterator[None]:
    """Workers inherit one BLAS thread each, and a mask that leaves Ctrl-C to the parent.

    They see no main module, or each would run the user's script again.
    """
    main, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
    added = [name for name in _THREAD_LIMITS if name not in os.environ]
    os.environ.update(dict.fromkeys(added, "1"))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        sys.modules["__main__"] = main
        for name in added:
            del os.environ[name]
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class Workers:
    def __enter__(self) -> Self:
        context = multiprocessing.get_context("spawn")
        self._others = set(multiprocessing.active_children())
        self._pool = ProcessPoolExecutor(machine.cores(), context, _start)
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error:  # a trial may be slow, or stuck
            for worker in set(multiprocessing.active_children()) - self._others:
                worker.kill()
        self._pool.shutdown(cancel_futures=True)

    def map(
        self, function: Callable[..., Result], calls: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
        """In order. Only a few calls wait at a time, since there may be billions."""
        pending: deque[Future[Result]] = deque()
        try:
            for arguments in calls:
                with _spawning():
                    pending.append(self._pool.submit(function, *arguments))
                if len(pending) > 4 * machine.cores():
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenProcessPool:
            raise ToolError("a process of the analysis died; run it again to resume") from None

    def run(
        self, family: Family, parameters: Parameters, seed: int, trials: range
    ) -> Iterator[tuple[int, dict[int, int]]]:
        """In order, the end of each batch and the errors of those of its trials that had any."""
        starts = range(0, len(trials), _BATCH)
        calls = ((family, parameters, seed, trials[start : start + _BATCH]) for start in starts)
        for start, errors in zip(starts, self.map(_batch, calls), strict=True):
            yield trials[start : start + _BATCH].stop, errors
