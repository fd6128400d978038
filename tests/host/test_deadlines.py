"""A deadline measures the child, and not how busy the machine is."""

import sys
from pathlib import Path

import pytest

from kembench.errors import ToolError

# It needs 0.25 s of a CPU, which it shares with processes that spin until it is done.
CROWDED = """
import os, signal, sys, time
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
if sys.argv[1] == "child" and os.fork():
    sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
rivals = []
for _ in range(7):
    if (pid := os.fork()) == 0:
        while True:
            pass
    rivals.append(pid)
start = time.process_time()
while time.process_time() < start + 0.25:
    pass
for pid in rivals:
    os.kill(pid, signal.SIGKILL)
"""


@pytest.mark.skipif(not Path("/proc/self/schedstat").exists(), reason="the kernel does not count")
@pytest.mark.parametrize("worker", ["itself", "child"])
def test_waiting_for_a_cpu_does_not_count(workspace, worker):
    finished = workspace.children.run([sys.executable, "-IS", "-c", CROWDED, worker], 1)
    assert (finished.status, finished.hung) == (0, False)


@pytest.mark.parametrize("script", ["while :; do :; done", "exec sleep 100"])
def test_spinning_and_sleeping_count(workspace, script):
    assert workspace.children.run(["sh", "-c", script], 0.2).hung


def test_a_process_that_something_else_kills_is_no_finding(workspace):
    """As when a cluster's job runs out of memory."""
    with pytest.raises(ToolError, match="killed from outside"):
        workspace.children.run(["sh", "-c", "kill -KILL $$"], 60).require_success()
