"""A campaign's parts as Slurm jobs."""

import itertools
import socket
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from kembench.errors import ToolError
from kembench.host.progress import say
from kembench.host.slurm import Cluster, Lost, Queue, Task
from kembench.records import Run, load_run, save_run
from kembench.records.verdict import Status, Verdict
from kembench.workflows import provenance
from kembench.workflows.campaign import Campaign, join
from kembench.workflows.journal import Journal, StoredRun
from kembench.workflows.nodes import Assignment, Survey
from kembench.workflows.parts import Part


@dataclass(frozen=True, eq=False)
class _PlacedPart:
    part: Part
    assignment: Assignment
    survey: Survey

    @property
    def name(self) -> str:
        partition = self.assignment.partition
        return f"{self.part.name}, on {partition}" if partition else self.part.name

    @property
    def is_timed(self) -> bool:
        dudect = self.assignment.campaign.order.request.dudect and not self.part.brief
        return "bench" in self.part.stages or ("ct" in self.part.stages and dudect)

    def earlier(self) -> StoredRun | None:
        return self.assignment.journal.earlier(self.part, self.assignment.partition)


def _survey(queue: Queue, assignments: Sequence[Assignment]) -> list[_PlacedPart]:
    """The nodes plan the work, since this machine's CPU may lack what theirs has."""
    tasks = [
        Task(f"survey of {a.partition or 'a node'}", a.survey, a.partition) for a in assignments
    ]
    placed: list[_PlacedPart] = []
    seen: dict[str, str | None] = {}
    for assignment, survey in zip(assignments, queue.run("Surveying", tasks), strict=True):
        if isinstance(survey, Lost):
            raise ToolError(survey.cause)
        processor, partition = survey.blank.machine.processor, assignment.partition
        if seen.setdefault(processor, partition) != partition:
            say(f"Leaving out {partition}, which has the same CPU as {seen[processor]}")
            continue
        say(f"{survey.remarks}{len(survey.parts)} parts for {processor}")
        placed += [_PlacedPart(part, assignment, survey) for part in survey.parts]
    return placed


def _done_already(queue: Queue, placed: Sequence[_PlacedPart]) -> dict[_PlacedPart, StoredRun]:
    """Only a build tells whether the code is still the same, but that needs no whole node."""
    earlier = {each: stored for each in placed if (stored := each.earlier())}
    if not earlier:
        return {}
    tasks = [
        Task(each.name, partial(each.assignment.still_stands, each.part), each.assignment.partition)
        for each in earlier
    ]
    answers = queue.run("Comparing finished parts with today's code", tasks)
    done = {
        each: earlier[each] for each, same in zip(earlier, answers, strict=True) if same is True
    }
    say(f"Already done: {len(done)} of {len(placed)} parts")
    return done


def _not_checked(placed: _PlacedPart, lost: Lost) -> Run:
    blank = {entry.id: entry for entry in placed.survey.blank.entries}
    verdicts = {
        stage: [Verdict(name=stage, status=Status.NOT_CHECKED, summary=lost.cause)]
        for stage in placed.part.stages
    }
    entries = [blank[id].model_copy(update={"verdicts": verdicts}) for id in placed.part.plugins]
    return provenance.with_entries(placed.survey.blank, entries)


def _conclude(
    queue: Queue,
    assignments: Sequence[Assignment],
    outcomes: Mapping[_PlacedPart, StoredRun | Lost],
) -> list[Run]:
    """One run for each partition, which also lists the plug-ins of the parts that were lost."""
    tasks = {}
    for assignment in assignments:
        ours = (outcome for each, outcome in outcomes.items() if each.assignment is assignment)
        if done := [outcome[0] for outcome in ours if not isinstance(outcome, Lost)]:
            work = partial(assignment.conclude, join(done))
            tasks[assignment.partition] = Task("the race", work, assignment.partition, alone=True)
    raced = queue.run("Racing", list(tasks.values()))
    last_runs = dict(zip(tasks, raced, strict=True))
    concluded = []
    for partition, of_partition in itertools.groupby(outcomes, lambda p: p.assignment.partition):
        last = last_runs.get(partition)
        runs = [last] if isinstance(last, Run) else []
        for each in of_partition:
            if lost := next((x for x in (outcomes[each], last) if isinstance(x, Lost)), None):
                runs.append(_not_checked(each, lost))
        concluded.append(join(runs))
    return concluded


def _all_stored(
    outcomes: Mapping[_PlacedPart, StoredRun | Lost], journal: Journal
) -> list[StoredRun]:
    stored: list[StoredRun] = []
    for each, outcome in outcomes.items():
        if isinstance(outcome, Lost):
            run = _not_checked(each, outcome)
            stored.append(
                (run, save_run(run, journal.folder if journal.joined else journal.results))
            )
        elif outcome[0].race and stored and outcome[0].created < max(r.created for r, _ in stored):
            # Jobs end in any order, but a report opens with the newest race, which is planned last.
            whole = load_run(outcome[1])
            renewed = provenance.with_entries(whole, whole.entries)
            stored.append(journal.record(each.part, renewed, each.assignment.partition))
            outcome[1].unlink()
        else:
            stored.append(outcome)
    return stored


def carry_out(campaign: Campaign, cluster: Cluster) -> list[StoredRun]:
    campaign.order.prepare_folders()
    journal = campaign.journal(repr((cluster.partitions, cluster.constraint)))
    order = campaign.order.for_a_node(journal.seed)
    partitions: Sequence[str | None] = cluster.partitions or (None,)
    assignments = [
        Assignment(replace(campaign, order=order), journal, partition, socket.gethostname())
        for partition in partitions
    ]
    with Queue(cluster, journal.folder / "jobs") as queue:
        placed = _survey(queue, assignments)
        stored = _done_already(queue, placed)
        rest = [each for each in placed if each not in stored]
        tasks = [
            Task(
                each.name,
                partial(each.assignment.perform, each.part),
                each.assignment.partition,
                each.is_timed,
            )
            for each in rest
        ]
        fresh = dict(zip(rest, queue.run(f"Running {len(tasks)} parts", tasks), strict=True))
        outcomes = {each: stored.get(each) or fresh[each] for each in placed}
        if campaign.conclude:
            finished = list(map(campaign.store, _conclude(queue, assignments, outcomes)))
        else:
            finished = campaign.finish(_all_stored(outcomes, journal))
    if queue.lost_any:
        say("The same command runs only the parts that are not checked.")
    else:
        journal.close()
    return finished
