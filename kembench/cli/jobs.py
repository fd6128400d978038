"""The options of every command that makes a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from kembench.catalog.selection import EVERYTHING
from kembench.cli import options
from kembench.cli.options import Destination, Invocation
from kembench.host.slurm import Cluster
from kembench.host.targets import NATIVE, Target
from kembench.host.workspace import DEFAULT_DEADLINE
from kembench.records.request import Request
from kembench.workflows.order import Order
from kembench.workflows.selection import Selection


@dataclass(frozen=True)
class JobOptions:
    words: Sequence[str] = ()
    sources: Sequence[Path] = ()
    symmetric: str = "theirs"
    target: Target = NATIVE
    compilers: Sequence[str] = ()
    flag_sets: Sequence[str] = ()
    seed: int | None = None
    deadline: float = DEFAULT_DEADLINE
    shard: tuple[int, int] | None = None
    cluster: Cluster | None = None

    def order(self, request: Request, destination: Destination, default: str = EVERYTHING) -> Order:
        """`request` has the options of the stages. `default` is the selector if there is none."""
        context = click.get_current_context()
        invocation = context.find_object(Invocation)
        assert invocation is not None
        shared = {
            "sources": tuple(self.sources),
            "folder": Path.cwd() if self.sources else None,
            "symmetric": self.symmetric,
            "shard": self.shard,
            "deadline": float(self.deadline),
        }
        return Order(
            name=context.command.name or "",
            command_line=invocation.words,
            selection=Selection(self.words, self.sources, self.symmetric, self.target, default),
            request=request.model_copy(update=shared),
            output=destination.output,
            compilers=self.compilers,
            flag_sets=self.flag_sets,
            given_seed=self.seed,
            files=[destination.junit] if destination.junit else [],
            cluster=self.cluster,
        )


def job_options(*further: options.Decorator) -> options.Decorator:
    """`further` may be options.target, options.shard and cluster_options."""
    return options.bundled(
        "job",
        JobOptions,
        options.selectors,
        options.sources,
        options.symmetric,
        options.compilers,
        *further,
        options.seed,
        options.deadline,
    )
