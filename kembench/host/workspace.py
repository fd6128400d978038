"""What every stage works with: the build folder, child processes, the seed and the deadline."""

import contextlib
import fcntl
import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Self, TypeVar

from kembench.errors import InputError
from kembench.host import machine, progress
from kembench.host.children import Children
from kembench.host.files import prepare_folder
from kembench.host.paths import build_root, shown

DEFAULT_DEADLINE = 60.0

Item = TypeVar("Item")
Result = TypeVar("Result")


def _require_ours(folder: Path) -> None:
    """The file `lock` marks a folder as ours."""
    for name in ("build.ninja", "compile_commands.json", "bin", "objects"):
        if (folder / name).exists() and not (folder / "lock").exists():
            raise InputError(
                f"{shown(folder)} holds a {name} that is not kembench's. "
                "Name another folder in KEMBENCH_BUILD."
            )
    (folder / "lock").touch()


class Workspace:
    def __init__(
        self, seed: int = 0, deadline: float = DEFAULT_DEADLINE, *, quiet: bool = False
    ) -> None:
        self.root = build_root()
        prepare_folder(self.root)
        _require_ours(self.root)
        self.revisions = self.root / "revisions"  # of other commits, for `regress`
        self.checked_out_from: Path | None = None  # the repository of those commits
        self.children = Children(self.root)
        self.seed = seed
        self.deadline = deadline
        self.quiet = quiet

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.children.close()

    def seed_for(self, *purpose: object) -> int:
        """A 63-bit seed that depends on the run's seed and the purpose alone."""
        digest = hashlib.sha256(repr((self.seed, *purpose)).encode()).digest()
        return int.from_bytes(digest[:8], "little") >> 1

    @contextlib.contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keeps other commands from building or timing in this build folder meanwhile."""
        with (self.root / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                progress.say("Waiting for another kembench command to finish ...")
                fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    @contextlib.contextmanager
    def silenced(self) -> Iterator[None]:
        before, self.quiet = self.quiet, True
        try:
            yield
        finally:
            self.quiet = before

    def phase(
        self, title: str, steps: int | None
    ) -> contextlib.AbstractContextManager[progress.Advance]:
        return progress.phase(title, steps, quiet=self.quiet)

    def in_turn(
        self, title: str, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        results = []
        with self.phase(title, len(items)) as advance:
            for item in items:
                results.append(work(item))
                advance()
        return results

    def in_parallel(
        self, title: str, work: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """For work that mostly waits on child processes. Results are in the order of the items."""
        with self.phase(title, len(items)) as advance, ThreadPoolExecutor(machine.cores()) as pool:
            try:
                futures = [pool.submit(work, item) for item in items]
                for future in as_completed(futures):
                    future.result()
                    advance()
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                self.children.close()
                raise
        return [future.result() for future in futures]
