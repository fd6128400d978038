"""The stages by name, in the order in which a job runs them."""

from collections.abc import Callable

from kembench.catalog import Catalog
from kembench.records.request import Request
from kembench.stages.bench.stage import BenchStage
from kembench.stages.check.stage import CheckStage
from kembench.stages.ct.stage import CtStage
from kembench.stages.kat.stage import KatStage
from kembench.stages.protocol import Stage

STAGES: dict[str, Callable[[Catalog, Request], Stage]] = {
    "kat": KatStage,
    "check": CheckStage,
    "ct": CtStage,
    "bench": BenchStage,
}
