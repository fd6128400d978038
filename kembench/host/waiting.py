"""The time that a process spends waiting for a CPU, which no deadline should charge to it."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path


class RunQueueTime:
    """Each method returns the seconds that have not been reported before."""

    def __init__(self, pid: int) -> None:
        self._pid, self._main_thread = pid, f"/proc/{pid}/task/{pid}"
        self._reported: dict[str, float] = {}
        self.ran = 0.0  # the main thread's seconds on a CPU, when it was last looked at

    def of_main_thread(self) -> float:
        return self._of_thread(self._main_thread)

    def of_family(self) -> float:
        """Of the thread that waited longest, descendants included. This reads all of /proc."""
        return max(map(self._of_thread, _threads(self._pid)), default=0.0)

    def _of_thread(self, folder: str) -> float:
        try:
            ran, total, _ = (int(n) / 1e9 for n in Path(folder, "schedstat").read_text().split())
        except (OSError, ValueError):  # it has ended, or the kernel does not count
            return 0.0
        if folder == self._main_thread:
            self.ran = ran
        fresh, self._reported[folder] = total - self._reported.get(folder, 0.0), total
        return fresh


def _threads(ancestor: int) -> Iterator[str]:
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError):
            after_name = Path("/proc", name, "stat").read_bytes().rpartition(b")")[2]
            children.setdefault(int(after_name.split()[1]), []).append(int(name))
    family = [ancestor]
    for pid in family:  # it grows
        family += children.pop(pid, [])
        with contextlib.suppress(OSError):
            yield from (f"/proc/{pid}/task/{name}" for name in os.listdir(f"/proc/{pid}/task"))
