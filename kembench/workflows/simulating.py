"""A simulation's trials as Slurm jobs."""

from collections.abc import Sequence

from kembench.analyze.simulation import Share
from kembench.errors import ToolError
from kembench.host.slurm import Cluster, Lost, Queue, Task


def count_on_cluster(cluster: Cluster, shares: Sequence[Share]) -> None:
    """Counts do not depend on the CPU, so a job may take any of the partitions."""
    partitions = ",".join(cluster.partitions) or None
    tasks = [Task(share.name, share.count, partitions) for share in shares]
    with Queue(cluster, shares[0].tally.with_suffix(".jobs")) as queue:
        outcomes = queue.run(f"Simulating in {len(tasks)} parts", tasks)
    if lost := sum(isinstance(outcome, Lost) for outcome in outcomes):
        cause = f"{lost} of {len(tasks)} parts of the simulation failed"
        raise ToolError(f"not checked: {cause}; the same command runs only those")
