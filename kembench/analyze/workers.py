"""Running a family's trials on every core."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Self

import numpy as np

from kembench.analyze.family import Family
from kembench.analyze.parameters import Parameters
from kembench.errors import ToolError
from kembench.host import machine
from kembench.host.paths import short_digest

_BATCH = 25
_THREAD_LIMITS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")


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
    """Workers inherit one BLAS thread each, and a mask that leaves Ctrl-C to the parent."""
    added = [name for name in _THREAD_LIMITS if name not in os.environ]
    os.environ.update(dict.fromkeys(added, "1"))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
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

    def run(
        self, family: Family, parameters: Parameters, seed: int, trials: range
    ) -> Iterator[tuple[int, dict[int, int]]]:
        """In order, the end of each batch and the errors of those of its trials that had any."""
        pending: deque[tuple[int, Future[dict[int, int]]]] = deque()
        try:
            for start in range(0, len(trials), _BATCH):
                batch = trials[start : start + _BATCH]
                with _spawning():
                    future = self._pool.submit(_batch, family, parameters, seed, batch)
                pending.append((batch.stop, future))
                while pending and (len(pending) > 4 * machine.cores() or batch.stop == trials.stop):
                    end, future = pending.popleft()
                    yield end, future.result()
        except BrokenProcessPool:
            raise ToolError("a process of the simulation died; run it again to resume") from None
