"""The commands that make runs: the main job, all, kat, check, ct and bench."""

from collections.abc import Sequence
from pathlib import Path

import click

from kembench.catalog.selection import EVERYTHING
from kembench.cli import options, presenting
from kembench.cli.common import exit_status
from kembench.cli.group import COMMANDS, MAIN_JOB, MainJob
from kembench.cli.jobs import JobOptions, job_options
from kembench.cli.options import MOST_SECONDS, PATH, Destination, Number
from kembench.cli.slurm import cluster_options
from kembench.errors import InputError
from kembench.records.request import Request
from kembench.stages.registry import STAGES
from kembench.workflows.best_parts import best_runs
from kembench.workflows.journal import StoredRun
from kembench.workflows.measuring import all_runs, one_run, stage_runs, table_runs
from kembench.workflows.order import Order
from kembench.workflows.selection import COVERING, HEADLINE


def _status(order: Order, stored: Sequence[StoredRun]) -> int:
    return order.selection.exit_status(exit_status(run for run, _ in stored))


def _check_one_stage(order: Order, destination: Destination) -> int:
    stored = stage_runs(order)
    if order.request.matrix:
        presenting.show_matrix(stored, destination)
    else:
        presenting.show_stage(stored, destination)
    return _status(order, stored)


def _fill_tables(
    order: Order, stages: Sequence[str], tables: Sequence[str], destination: Destination
) -> int:
    stored = table_runs(order, stages, tables)
    presenting.show_tables(stored, order.selection.catalog, tables, destination)
    return _status(order, stored)


@click.command(MAIN_JOB, cls=MainJob)
@options.dudect
@options.race
@options.tables
@job_options()
@options.destination_with_junit
def main_job(
    samples: int,
    no_dudect: bool,
    processes: int | None,
    no_kernels: bool,
    tables: Sequence[str],
    job: JobOptions,
    destination: Destination,
) -> int:
    """Check and compare implementations of lattice KEMs.

    Without a command, kembench builds the plug-ins, runs kat, check, ct and bench, and writes a
    report. Without a selector, it takes the headline plug-ins. The options below are those of this
    main job; `kembench COMMAND --help` has the others. In a checkout, ./run.py also has the
    commands `test` and `lint`.

    A selector is a plug-in (mlkem768/avx2), a scheme (kyber512), a glob ('*768/avx2'), @headline or
    @covering. The exit status is 0 if all is well, 1 for a finding, and 2 for bad usage or input,
    or if something could not be checked.

    \b
    Examples:
      kembench
      kembench mlkem768/avx2 nev1024/avx2
      kembench --from PQClean/crypto_kem/ml-kem-768
    """
    request = Request(
        samples=samples, dudect=not no_dudect, processes=processes, kernels=not no_kernels
    )
    order = job.order(request, destination, HEADLINE)
    if tables:
        return _fill_tables(order, list(STAGES), tables, destination)
    stored = one_run(order, list(STAGES), order.selection.plugins(other_words=list(COMMANDS)))
    presenting.show_headline(stored, destination)
    return _status(order, [stored])


@click.command("all")
@options.dudect
@options.race
@job_options(options.shard, cluster_options)
@options.destination_with_junit
def everything(
    samples: int,
    no_dudect: bool,
    processes: int | None,
    no_kernels: bool,
    job: JobOptions,
    destination: Destination,
) -> int:
    """Check and race every plug-in, and fill every table.

    If it is interrupted, the same command resumes it.

    \b
    Examples:
      kembench all
      kembench all --shard 2/4 --out part2
    """
    request = Request(
        samples=samples, dudect=not no_dudect, processes=processes, kernels=not no_kernels
    )
    order = job.order(request, destination)
    stored = all_runs(order)
    presenting.show_tables(stored, order.selection.catalog, [], destination)
    return _status(order, stored)


@click.command("kat")
@click.option(
    "--vectors",
    type=PATH,
    metavar="FILE",
    multiple=True,
    help="Run an .rsp, ACVP, Wycheproof or CCTV file instead.",
)
@click.option(
    "--write-rsp", type=PATH, metavar="DIR", help="Also write each plug-in's NIST .rsp file."
)
@click.option("--record", is_flag=True, help="Store a new scheme's answers beside its manifest.")
@job_options(options.target, options.shard, cluster_options)
@options.destination_with_junit
def kat(
    vectors: Sequence[Path],
    write_rsp: Path | None,
    record: bool,
    job: JobOptions,
    destination: Destination,
) -> int:
    """Compare with known answers, the model and each other.

    \b
    Examples:
      kembench kat 'mlkem*'
      kembench kat --vectors PQCkemKAT_2400.rsp kyber768
      kembench kat --from mine --record
    """
    request = Request(vectors=tuple(vectors), write_rsp=write_rsp, record=record)
    return _check_one_stage(job.order(request, destination), destination)


@click.command("check")
@click.option("--only", metavar="TEST", help="Run one test, such as guard-pages.")
@click.option(
    "--differential",
    type=Number(1, MOST_SECONDS),
    metavar="SECONDS",
    help="Compare with the scheme's first implementation for this long.",
)
@click.option("--sanitize", is_flag=True, help="Also run ASan, UBSan and memcheck.")
@click.option(
    "--fuzz",
    type=Number(1, MOST_SECONDS),
    metavar="SECONDS",
    help="Also run libFuzzer on each plug-in for this long.",
)
@job_options(options.shard, cluster_options)
@options.destination_with_junit
def check(
    only: str | None,
    differential: int | None,
    sanitize: bool,
    fuzz: int | None,
    job: JobOptions,
    destination: Destination,
) -> int:
    """Test conformance and robustness.

    With --sanitize or --fuzz and no selector, it takes @covering.

    \b
    Examples:
      kembench check mlkem768/avx2
      kembench check --sanitize
      kembench check 'nev512/*' --only fuzzing --fuzz 300
    """
    test = only and only.lower().replace("-", " ")
    request = Request(only=test, differential=differential, sanitize=sanitize, fuzz=fuzz)
    default = COVERING if sanitize or fuzz else EVERYTHING
    return _check_one_stage(job.order(request, destination, default), destination)


@click.command("ct")
@options.dudect
@click.option("--matrix", is_flag=True, help="Run taint under every gcc and clang, -O0 to -Oz.")
@job_options(options.shard, cluster_options)
@options.destination_with_junit
def ct(
    samples: int, no_dudect: bool, matrix: bool, job: JobOptions, destination: Destination
) -> int:
    """Test constant time, with valgrind and dudect.

    With --matrix and no selector, it takes @covering.

    \b
    Examples:
      kembench ct mlkem768/avx2
      kembench ct mlkem768/ref --no-dudect --cc clang-19 --cflags=-Os
      kembench ct --matrix 'kyber768/*'
    """
    request = Request(samples=samples, dudect=not (no_dudect or matrix), matrix=matrix)
    default = COVERING if matrix else EVERYTHING
    return _check_one_stage(job.order(request, destination, default), destination)


@click.command("bench")
@click.option(
    "--best",
    is_flag=True,
    help="Race each plug-in's fastest build that passes kat, and run ct on it.",
)
@options.per_scheme
@click.option("--no-dudect", is_flag=True, help="With --best, run the taint check alone.")
@options.race
@options.tables
@job_options(options.target, cluster_options)
@options.destination_with_junit
def bench(
    best: bool,
    per_scheme: bool,
    no_dudect: bool,
    processes: int | None,
    no_kernels: bool,
    tables: Sequence[str],
    job: JobOptions,
    destination: Destination,
) -> int:
    """Race plug-ins, and measure their memory.

    The first one named is the baseline. Without a selector, it takes @headline.

    \b
    Examples:
      kembench bench mlkem768/avx2 kyber768/avx2
      kembench bench mlkem768/ref --cc gcc --cc clang-19
      kembench bench --table nev-2
      kembench bench --best --per-scheme --from supercop/crypto_kem/sntrup761
    """
    if tables and (best or per_scheme):
        raise InputError("--table has rows and flags of its own; leave out --best and --per-scheme")
    if no_dudect and not best:
        raise InputError("--no-dudect needs --best")
    if job.cluster and not best:
        raise InputError("--slurm needs --best; a single race is one job, which srun can start")
    request = Request(processes=processes, kernels=not no_kernels, best=best, dudect=not no_dudect)
    order = job.order(request, destination, HEADLINE)
    if tables:
        return _fill_tables(order, ["bench"], tables, destination)
    if best:
        stored = best_runs(order)
    else:
        stored = [one_run(order, ["bench"], order.selection.plugins(repeats=True))]
    presenting.show_stage(stored, destination, per_scheme=per_scheme)
    return _status(order, stored)
