"""A real Slurm of one node on loopback, with its configuration, key and state in one folder."""

import contextlib
import getpass
import os
import secrets
import socket
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAMS = ("/usr/sbin/munged", "/usr/sbin/slurmctld", "/usr/sbin/slurmd")

# One CPU, so that jobs take turns in the build folder that the other tests have filled.
CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=2
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=1 Features=fast
PartitionName=first Nodes=node Default=YES State=UP
PartitionName=second Nodes=node State=UP
"""


def until(condition, seconds=120):
    """The condition's first true value."""
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.05)
    return value


def _free_ports():
    with socket.socket() as first, socket.socket() as second:
        for each in (first, second):
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in (first, second)]


class Slurm:
    def __init__(self, folder):
        self.variables = {"SLURM_CONF": str(folder / "slurm.conf")}

    def ask(self, *command):
        done = subprocess.run(
            command, env=os.environ | self.variables, capture_output=True, text=True, check=False
        )
        return done.stdout

    def jobs(self, *options):
        return self.ask("squeue", "--noheader", "--array", "--format=%i", *options).split()


@contextlib.contextmanager
def running():
    # Not below pytest's folder: the path of a socket may have only 107 bytes.
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        slurm = Slurm(folder)
        host, user = socket.gethostname().partition(".")[0], getpass.getuser()
        text = CONFIGURATION.format(host=host, user=user, folder=folder, ports=_free_ports())
        (folder / "slurm.conf").write_text(text)
        (folder / "munge.key").write_bytes(secrets.token_bytes(128))
        (folder / "munge.key").chmod(0o600)
        for each in ("state", "spool"):
            (folder / each).mkdir()

        def start(*command):
            daemon = subprocess.Popen(command, env=os.environ | slurm.variables, cwd=folder)
            stack.callback(daemon.wait)
            stack.callback(daemon.kill)

        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        options = [f"--{option}={folder}/munge.{end}" for option, end in files.items()]
        start(PROGRAMS[0], "--foreground", "--force", *options)
        until((folder / "munge.socket").exists)
        start(PROGRAMS[1], "-D")
        start(PROGRAMS[2], "-D", "-N", "node")
        until(lambda: "idle" in slurm.ask("sinfo", "--noheader", "--format=%T").split())
        try:
            yield slurm
        finally:
            slurm.ask("scancel", f"--user={user}")
            until(lambda: not slurm.jobs())
