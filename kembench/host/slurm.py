"""Running Python functions as Slurm job arrays. docs/cluster.md is the manual."""

import contextlib
import fcntl
import itertools
import os
import shutil
import signal
import socket
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Self, TypeVar

from kembench.errors import InputError, KembenchError, ToolError
from kembench.host import progress
from kembench.host.files import prepare_folder
from kembench.host.paths import short_digest, shown

if TYPE_CHECKING:
    from submitit import Job

ATTEMPTS = 3
_LONGEST_ARRAY = 1000  # Slurm's MaxArraySize is 1,001 unless a site sets it
_SLOWEST_POLL = 30  # seconds; a controller serves many users
_FILE_LAG = 5  # seconds by which a shared file system may show a result late
_HOPELESS = ("PartitionTimeLimit", "PartitionConfig", "BadConstraints", "JobHeld", "launch failed")

Result = TypeVar("Result")


@dataclass(frozen=True)
class Cluster:
    """What the user asks of Slurm, in Slurm's own words."""

    partitions: Sequence[str] = ()
    constraint: str | None = None
    time_limit: str | None = None


@dataclass(frozen=True)
class Task(Generic[Result]):
    name: str
    work: Callable[[], Result]
    partition: str | None = None
    alone: bool = False  # on its node, as timing needs


@dataclass(frozen=True)
class Lost:
    """In place of the result of a task that failed."""

    cause: str
    bad_input: bool = False  # so another attempt would end alike


def _in_job(work: Callable[[], Result]) -> Result | Lost:
    # submitit ignores SIGTERM. Slurm sends it to the plug-ins too, which would seem to crash.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    try:
        return work()
    except (KembenchError, OSError) as error:
        return Lost(f"on {socket.gethostname()}: {error}", isinstance(error, InputError))


class Queue:
    """The jobs of one command. Leaving it cancels those that remain."""

    def __init__(self, cluster: Cluster, folder: Path) -> None:
        if not shutil.which("sbatch"):
            raise InputError("--slurm needs Slurm's sbatch, which is not on the PATH")
        if "%" in str(folder):
            raise InputError(f"{shown(folder)}: Slurm cannot write to a path with %; use --out")
        self._cluster, self._folder = cluster, folder
        self._name = f"kembench-{short_digest(str(folder))}"
        self.lost_any = False
        self._reasons: set[str] = set()

    def __enter__(self) -> Self:
        prepare_folder(self._folder)
        self._lock = (self._folder / "lock").open("w")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError("this very command is running already") from None
        self._ask("scancel")  # the jobs of a command that was killed
        return self

    def __exit__(self, error: object, *_: object) -> None:
        if error:
            self._ask("scancel")
        if not self.lost_any:  # otherwise the logs tell why
            shutil.rmtree(self._folder, ignore_errors=True)
        self._lock.close()

    def run(self, title: str, tasks: Sequence[Task[Result]]) -> list[Result | Lost]:
        """In the order of the tasks. One that is killed, pre-empted or fails is run again."""
        results: dict[int, Result | Lost] = {}
        attempts = Counter(range(len(tasks)))
        with progress.phase(title, len(tasks)) as advance:
            jobs = self._submit(tasks, range(len(tasks)))
            while jobs:
                again = []
                for index, outcome in self._wait_for_some(jobs):
                    name = tasks[index].name
                    if not isinstance(outcome, Lost):
                        progress.say(f"{len(results) + 1} of {len(tasks)} done: {name}")
                    elif attempts[index] < ATTEMPTS and not outcome.bad_input:
                        progress.say(f"Running again: {name}: {outcome.cause}")
                        again.append(index)
                        continue
                    else:
                        self.lost_any = True
                        progress.say(f"Giving up: {name}: {outcome.cause}")
                    results[index] = outcome
                    advance()
                attempts.update(again)
                jobs |= self._submit(tasks, again)
        return [results[index] for index in range(len(tasks))]

    def _submit(
        self, tasks: Sequence[Task[Result]], indices: Sequence[int]
    ) -> dict[int, "Job[Result | Lost]"]:
        """One array for the tasks that ask for the same."""
        from submitit import SlurmExecutor  # slow to import
        from submitit.core.utils import FailedJobError

        def demands(index: int) -> tuple[str, bool]:
            return tasks[index].partition or "", tasks[index].alone

        jobs: dict[int, Job[Result | Lost]] = {}
        for (partition, alone), alike in itertools.groupby(sorted(indices, key=demands), demands):
            executor = SlurmExecutor(self._folder)
            executor.update_parameters(
                job_name=self._name,
                partition=partition or None,
                constraint=self._cluster.constraint,
                time=self._cluster.time_limit,
                exclusive=alone or None,
                array_parallelism=_LONGEST_ARRAY,
                wckey=None,
                stderr_to_stdout=True,
                use_srun=False,  # the batch step has all of the job's cores
            )
            while array := list(itertools.islice(alike, _LONGEST_ARRAY)):
                try:
                    submitted = executor.map_array(_in_job, [tasks[i].work for i in array])
                except FailedJobError as error:
                    raise ToolError(f"Slurm refused the job: {str(error).strip()}") from None
                jobs.update(zip(array, submitted, strict=True))
        return jobs

    def _wait_for_some(
        self, jobs: dict[int, "Job[Result | Lost]"]
    ) -> Iterator[tuple[int, Result | Lost]]:
        """Takes those that have ended out of `jobs`."""
        started = time.monotonic()
        gone_since: dict[int, float] = {}
        while True:
            time.sleep(min(_SLOWEST_POLL, 0.5 + (time.monotonic() - started) / 10))
            queued, now = self._queued(), time.monotonic()
            files = set(os.listdir(self._folder))  # which also renews NFS's view of the folder
            ended = []
            for index, job in jobs.items():
                if job.paths.result_pickle.name in files:
                    ended.append(index)
                elif queued is None or job.job_id in queued:
                    gone_since.pop(index, None)
                elif now - gone_since.setdefault(index, now) > _FILE_LAG:
                    ended.append(index)
            for index in ended:
                yield index, _outcome(jobs.pop(index))
            if ended:
                return

    def _queued(self) -> set[str] | None:
        """From squeue, since submitit's sacct needs accounting, which not every site has.

        None while the controller does not answer.
        """
        listing = self._ask("squeue", "--all", "--array", "--noheader", "--format=%i %r")
        if listing is None:
            return None
        reasons = dict(line.partition(" ")[::2] for line in listing.splitlines())
        for reason in set(reasons.values()) - self._reasons:
            if reason.startswith(_HOPELESS):
                progress.say(f"Slurm holds a job back, perhaps for ever: {reason}")
            self._reasons.add(reason)
        return set(reasons)

    def _ask(self, program: str, *options: str) -> str | None:
        """About this command's jobs, whatever filters the user's environment sets."""
        prefix = f"{program.upper()}_"
        variables = {name: text for name, text in os.environ.items() if not name.startswith(prefix)}
        command = [program, f"--name={self._name}", f"--user={os.getuid()}", *options]
        with contextlib.suppress(subprocess.SubprocessError):
            return subprocess.check_output(
                command, env=variables, text=True, stderr=subprocess.DEVNULL, timeout=120
            )
        return None


def _outcome(job: "Job[Result | Lost]") -> Result | Lost:
    from submitit.core.utils import FailedJobError

    if job.paths.result_pickle.exists():
        with contextlib.suppress(FailedJobError):
            return job.result()
    if not job.paths.stdout.exists():
        folder = shown(job.paths.folder)
        return Lost(f"job {job.job_id} was cancelled, or its node cannot write to {folder}")
    last_line = "".join(job.paths.stdout.read_text(errors="replace").strip().splitlines()[-1:])
    return Lost(f"job {job.job_id} ended early: {last_line[:200]} ({shown(job.paths.stdout)})")
