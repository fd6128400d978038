"""What a job of a campaign does on a cluster's node."""

import contextlib
import fcntl
import io
import itertools
import os
import socket
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.errors import ToolError
from kembench.host import machine
from kembench.host.files import prepare_folder
from kembench.host.paths import build_root, short_digest
from kembench.host.workspace import Workspace
from kembench.records import Run
from kembench.workflows import provenance
from kembench.workflows.campaign import Campaign
from kembench.workflows.journal import Journal
from kembench.workflows.parts import Part


@dataclass(frozen=True)
class Survey:
    """The work that one partition can do."""

    parts: Sequence[Part]
    blank: Run  # with its machine, and an entry without verdicts for each plug-in
    remarks: str  # on what its CPU cannot run


@dataclass(frozen=True)
class Assignment:
    campaign: Campaign
    journal: Journal
    partition: str | None
    submitted_from: str  # a host's name

    def survey(self) -> Survey:
        order = self.campaign.order
        with self._workspace() as workspace, contextlib.redirect_stderr(io.StringIO()) as said:
            parts = self.campaign.plan(order)
            ids = dict.fromkeys(id for part in parts for id in part.plugins)
            entries = [provenance.describe(order.selection.by_id[id], None, id) for id in ids]
            blank = provenance.new_run(workspace, order.command_line, order.request, entries)
        blank.target = order.selection.target.name
        return Survey(parts, blank, said.getvalue())

    def still_stands(self, part: Part) -> bool:
        earlier = self.journal.earlier(part, self.partition)
        with self._workspace() as workspace:
            return bool(earlier and self.campaign.still_stands(part, workspace, earlier[0]))

    def perform(self, part: Part) -> tuple[Run, Path]:
        """The job stores its run itself, so that it counts even if the driver is gone."""
        self._require_available(part.plugins)
        with self._workspace() as workspace:
            return self.journal.record(part, self.campaign.perform(part, workspace), self.partition)

    def conclude(self, joined: Run) -> Run:
        assert self.campaign.conclude is not None
        self._require_available([entry.id for entry in joined.entries])
        with self._workspace() as workspace:
            return self.campaign.conclude(self.campaign.order, joined, workspace)

    def _require_available(self, ids: Sequence[str]) -> None:
        """A partition may mix CPUs."""
        for plugin in (self.campaign.order.selection.by_id[id] for id in ids):
            if not plugin.available:
                raise ToolError(f"{plugin.id} is unavailable: {plugin.why_unavailable}")

    @contextlib.contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        with _private_build_folder(self.submitted_from) as folder:
            os.environ["KEMBENCH_BUILD"] = str(folder)
            self.campaign.order.prepare()
            with self.campaign.order.workspace() as workspace:
                yield workspace


@contextlib.contextmanager
def _private_build_folder(submitted_from: str) -> Iterator[Path]:
    """One that no other host or CPU ever uses, and no other job now. Later jobs reuse it.

    Only jobs of one host compete for a lock, so the file system need not share its locks.
    """
    host, root = socket.gethostname(), build_root()
    nodes = root / "nodes"
    prepare_folder(nodes)
    name = f"{host}-{short_digest(machine.cpu(), machine.all_features())}"
    for slot in itertools.count():
        with (nodes / f"{name}-{slot}.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            yield root if (host, slot) == (submitted_from, 0) else nodes / f"{name}-{slot}"
            return
