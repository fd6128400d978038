"""Child processes with a deadline and a memory cap, none of which outlives the driver."""

import contextlib
import os
import secrets
import select
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from kembench.errors import PluginFault, ToolError
from kembench.host import cores
from kembench.host.files import MIB
from kembench.host.last_words import last_words
from kembench.host.waiting import RunQueueTime

Command = Sequence[str | int | Path]

EXIT_HARNESS = 86  # as in harness/support.h
MEMORY_CAP = 2048 * MIB  # resident; a cap on address space would kill the sanitizers
_POLL_SECONDS = 0.1
_KEPT_OUTPUT = 4 * MIB

# Every child joins this shell's process group. Its input closes when the driver dies, however that
# happens. SIGTERM comes first so that Ninja can stop its compilers, which have groups of their own.
# A process that has left the group, as with setsid, is known by a variable in its environment.
_REAPER = """
trap "" INT TERM HUP
read -r _ || { kill -TERM 0; sleep 0.3; }
for round in 1 2 3 4 5 6 7 8; do
  marked=$(grep -lsazxF -- "$2" /proc/[0-9]*/environ | cut -d/ -f3)
  [ -n "$marked" ] || break
  kill -KILL $marked
done
rm -rf -- "$1"
kill -KILL 0
"""

# These would let the caller's environment skip tests or hide errors.
_HIDDEN_VARIABLES = ("GTEST_", "BENCHMARK_", "VALGRIND_OPTS", "DEBUGINFOD_")


@dataclass(frozen=True)
class Finished:
    status: int
    output: str
    limit: str = ""  # the limit that it was killed for
    hung: bool = False

    def require_success(self, *, quoting: bool = True) -> None:
        """Raises ToolError if a harness program gave up, PluginFault if the plug-in ended it."""
        if self.limit:
            raise self.fault(self.limit)
        if self.status == 0:
            return
        if self.status == EXIT_HARNESS:
            raise ToolError("".join(self.output.strip().splitlines()[-1:])[:300])
        if self.status == -signal.SIGKILL:  # not by us, or there would be a limit
            raise ToolError("its process was killed from outside, perhaps for want of memory")
        cause, _ = last_words(self.output)
        said = f" ({cause})" if cause and quoting else ""
        if self.status < 0:
            raise self.fault(f"crashed: {signal.strsignal(-self.status)}{said}")
        raise self.fault(f"exited with status {self.status}{said}")

    def fault(self, message: str) -> PluginFault:
        """With what the process printed last, unless the message has all of that."""
        _, lines = last_words(self.output)
        is_quoted = len(lines) == 1 and lines[0] in message
        return PluginFault(message, hung=self.hung, output=() if is_quoted else lines)


class Child:
    def __init__(self, process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
        self.process = process
        self._log = log
        self._output = bytearray()
        self._limit = ""
        self._hung = False
        self._deadline = self._seconds = self._next_check = 0.0
        self._queued = RunQueueTime(process.pid)
        self._ran_before, self._kept_waiting = 0.0, False
        self.on_output: Callable[[bytes], None] | None = None

    def allow(self, seconds: float) -> None:
        """From now on, not counting the time that it waits for a CPU on a busy machine."""
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._ran_before, self._kept_waiting = self._queued.ran, False

    def was_kept_waiting(self) -> None:
        """For the driver's answer. While that goes on, only its time on a CPU counts."""
        self._kept_waiting = True

    def wait_until(self, stream: IO[bytes], event: int) -> bool:
        """Waits for `stream` to be ready, keeping the log drained. False if the child has ended."""
        poll = select.poll()
        poll.register(self._log, select.POLLIN)
        poll.register(stream, event)
        while not self._over_limit():
            ready = dict(poll.poll(_POLL_SECONDS * 1000))
            if stream.fileno() in ready:
                return True
            if ready and not self._read_log():
                poll.unregister(self._log)
            if not ready and self.process.poll() is not None:
                break
        return False

    def finish(self) -> Finished:
        while self.wait_until(self._log, select.POLLIN) and self._read_log():
            pass
        while not self._over_limit():
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(_POLL_SECONDS)
                break
        self.kill()
        output = self._output.decode(errors="replace")
        return Finished(self.process.returncode, output, self._limit, self._hung)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        for stream in (self.process.stdin, self.process.stdout, self.process.stderr):
            if stream is not None:
                stream.close()

    def _read_log(self) -> bool:
        chunk = os.read(self._log.fileno(), 1 << 16)
        self._output += chunk
        del self._output[:-_KEPT_OUTPUT]
        if self.on_output:
            self.on_output(chunk)
        return bool(chunk)

    def _over_limit(self) -> bool:
        now = time.monotonic()
        if not self._limit and now > self._deadline:
            self._deadline += self._queued.of_family()
            if self._kept_waiting and self._queued.ran:
                unused = self._seconds - (self._queued.ran - self._ran_before)
                self._deadline, self._kept_waiting = max(self._deadline, now + unused), False
        if not self._limit and now > self._deadline:
            self._limit, self._hung = f"did not finish within {self._seconds:g} s", True
        if not self._limit and now > self._next_check:
            self._next_check = now + _POLL_SECONDS / 2
            self._deadline += self._queued.of_main_thread()
            if self._resident_bytes() > MEMORY_CAP:
                self._limit = f"used more than {MEMORY_CAP // MIB} MiB of memory"
        return bool(self._limit)

    def _resident_bytes(self) -> int:
        try:
            pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        except (OSError, IndexError):
            return 0
        return int(pages) * os.sysconf("SC_PAGE_SIZE")


class Children:
    """Starts child processes, and owns a scratch folder. Closing it ends and removes them all."""

    def __init__(self, parent_folder: Path) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="scratch-", dir=parent_folder))
        self._lock = threading.Lock()
        self._closed = False
        self._started: list[subprocess.Popen[bytes]] = []
        mark = f"KEMBENCH_CHILD_{secrets.token_hex(8)}"
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(_HIDDEN_VARIABLES)
        } | {"LC_ALL": "C", "NINJA_STATUS": "[%f/%t] ", mark: "1"}
        self._environment |= cores.environment()
        self._reaper = subprocess.Popen(
            ["/bin/sh", "-c", _REAPER, "kembench-reaper", self.scratch, f"{mark}=1"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )

    def start(self, command: Command, *, interactive: bool = False) -> Child:
        """An interactive child has pipes for input and output, and only its errors are logged."""
        with self._lock:
            if self._closed:
                raise ToolError("interrupted")
            try:
                process = subprocess.Popen(
                    [str(word) for word in command],
                    bufsize=0,
                    stdin=subprocess.PIPE if interactive else subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE if interactive else subprocess.STDOUT,
                    cwd=self.scratch,
                    env=self._environment,
                    process_group=self._reaper.pid,
                )
            except OSError as error:
                raise ToolError(f"cannot run {command[0]}: {error.strerror}") from None
            self._started = [p for p in self._started if p.returncode is None] + [process]
        log = process.stderr or process.stdout
        assert log is not None
        return Child(process, log)

    def run(
        self, command: Command, seconds: float, on_output: Callable[[bytes], None] | None = None
    ) -> Finished:
        child = self.start(command)
        child.allow(seconds)
        child.on_output = on_output
        return child.finish()

    def output_of(self, command: Command, seconds: float = 60) -> str:
        """For a tool, whose failure is no finding."""
        finished = self.run(command, seconds)
        try:
            finished.require_success()
        except PluginFault as fault:
            raise ToolError(f"{Path(str(command[0])).name}: {fault}") from None
        return finished.output

    def new_folder(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True)

    def close(self) -> None:
        with self._lock:
            first, self._closed = not self._closed, True
        if first:
            self._end_all()
        # Each time, since threads that were still at work may have written there since.
        shutil.rmtree(self.scratch, ignore_errors=True)

    def _end_all(self) -> None:
        for process in self._started:
            process.terminate()
        for process in self._started:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(1)
        self._reaper.communicate(b"now\n")
        with contextlib.suppress(ProcessLookupError):  # in case a plug-in has killed the shell
            os.killpg(self._reaper.pid, signal.SIGKILL)
