"""Progress on standard error: a bar in a terminal, one plain line for each phase otherwise."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Protocol


class Advance(Protocol):
    def __call__(self, done: int | None = None, total: int | None = None) -> None:
        """Takes one step, or sets the position."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextlib.contextmanager
def phase(title: str, steps: int | None, *, quiet: bool = False) -> Iterator[Advance]:
    if quiet or not sys.stderr.isatty():
        if not quiet:
            say(f"{title} ...")
        yield lambda done=None, total=None: None
        return

    from rich import progress
    from rich.console import Console

    # Redrawn only on a step, so that no thread of ours runs during timing.
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(title, total=steps)

        def advance(done: int | None = None, total: int | None = None) -> None:
            bar.update(task, advance=int(done is None), completed=done, total=total, refresh=True)

        advance(0)
        yield advance
