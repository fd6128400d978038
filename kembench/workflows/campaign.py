"""Work in several parts, on this machine. It resumes where it was interrupted."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kembench.host.paths import short_digest
from kembench.host.progress import say
from kembench.host.workspace import Workspace
from kembench.records import Run, save_run
from kembench.workflows import provenance
from kembench.workflows.journal import Journal, StoredRun
from kembench.workflows.order import Order
from kembench.workflows.parts import Part


@dataclass(frozen=True)
class Campaign(ABC):
    """The functions run on the kind of machine that does the work, whose CPU decides the parts."""

    name: str  # sets it apart from other work of the same order
    order: Order
    plan: Callable[[Order], Sequence[Part]]
    joined: bool = False  # the parts make one run, which cannot be done with races
    # A last step on the joined run, whose own run is the only one that is stored.
    conclude: Callable[[Order, Run, Workspace], Run] | None = None

    def journal(self, place: str) -> Journal:
        """Equal for a command and the one that resumes it in the same place."""
        order, selection = self.order, self.order.selection
        asked = (order.name, order.compilers, order.flag_sets, order.given_seed)
        selected = (selection.words, selection.target.name)
        key = short_digest(
            self.name, place, repr((asked, selected)), order.request.model_dump_json()
        )
        return Journal(order.output.results, key, self.joined)

    @abstractmethod
    def still_stands(self, part: Part, workspace: Workspace, earlier: Run) -> bool:
        """Whether that run of the part was about today's code."""

    @abstractmethod
    def perform(self, part: Part, workspace: Workspace) -> Run: ...

    def finish(self, stored: Sequence[StoredRun]) -> list[StoredRun]:
        """Joins the parts if it should, into one run for each kind of CPU."""
        if not self.joined:
            return list(stored)
        by_processor: dict[str, list[Run]] = {}
        for run, _ in stored:
            by_processor.setdefault(run.machine.processor, []).append(run)
        return [self.store(join(runs)) for runs in by_processor.values()]

    def store(self, run: Run) -> StoredRun:
        return run, save_run(run, self.order.output.results)


def join(runs: Sequence[Run]) -> Run:
    return provenance.with_entries(runs[0], [entry for run in runs for entry in run.entries])


def carry_out(campaign: Campaign, parts: Sequence[Part]) -> list[StoredRun]:
    order, stored = campaign.order, []
    order.prepare()
    journal = campaign.journal(provenance.this_machine().processor)
    with order.workspace(journal.seed) as workspace:
        for number, part in enumerate(parts, 1):
            say(f"Part {number} of {len(parts)}: {part.name}")
            earlier = journal.earlier(part)
            if earlier and campaign.still_stands(part, workspace, earlier[0]):
                say(f"Already done, in run {earlier[0].id}")
                stored.append(earlier)
            else:
                stored.append(journal.record(part, campaign.perform(part, workspace)))
        if campaign.conclude:
            last = campaign.conclude(order, join([run for run, _ in stored]), workspace)
            finished = [campaign.store(last)]
        else:
            finished = campaign.finish(stored)
    journal.close()
    return finished
