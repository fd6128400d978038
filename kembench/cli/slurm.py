"""The options that send a command's parts to a cluster."""

import functools
import re
from collections.abc import Sequence
from typing import Any

import click

from kembench.cli import options
from kembench.errors import InputError
from kembench.host.slurm import Cluster


def _time_limit(text: str) -> str:
    if not re.fullmatch(r"(\d+-)?\d+(:\d+){0,2}", text, re.ASCII):
        raise ValueError("should be minutes, or a time as Slurm takes it, such as 2:00:00")
    return text


def _word(text: str) -> str:
    """It goes into a line of the job's script."""
    if not re.fullmatch(r"[\w.:+*&|,()\[\]!-]+", text, re.ASCII):
        raise ValueError(f"{text!r} has a character that Slurm does not take")
    return text


_OPTIONS = options.together(
    click.option("--slurm", is_flag=True, help="Run the parts of the work as Slurm jobs."),
    click.option(
        "--partition",
        type=_word,
        metavar="NAME",
        multiple=True,
        help="With --slurm. Repeat it to get a table for each kind of CPU.",
    ),
    click.option("--constraint", type=_word, metavar="LIST", help="With --slurm, for sbatch."),
    click.option(
        "--time-limit", type=_time_limit, metavar="TIME", help="With --slurm, for each job."
    ),
)


def cluster_options(function: options.Function) -> options.Function:
    """Hands the command one argument, `cluster`, which is None without --slurm."""

    @functools.wraps(function)
    def with_cluster(
        slurm: bool,
        partition: Sequence[str],
        constraint: str | None,
        time_limit: str | None,
        **values: Any,
    ) -> Any:
        if not slurm and (partition or constraint or time_limit):
            raise InputError("--partition, --constraint and --time-limit go with --slurm")
        names = dict.fromkeys(name for each in partition for name in each.split(",") if name)
        cluster = Cluster(tuple(names), constraint, time_limit) if slurm else None
        return function(**values, cluster=cluster)

    return _OPTIONS(with_cluster)
