"""Fixtures for the tests of tables and claims: runs whose times are known, and their report.

PYTEST_DONT_REWRITE, as the tests import it before pytest loads it as a plug-in.
"""

import itertools
from datetime import timedelta

import numpy as np
import pytest
from conftest import FORMAT_1

from kembench.catalog import Catalog
from kembench.records import load_run, run_files, save_run, statistics
from kembench.records.measurements import Samples
from kembench.records.verdict import Status, Verdict
from kembench.report.archive import Archive
from kembench.workflows.reporting import compose

CATALOG = Catalog.load()


@pytest.fixture
def store(tmp_path):
    """Stores a run in which each operation of each plug-in takes the time given, within 1 %."""
    numbers = itertools.count()

    def write(times, cpu="CPU A", flags="", codes=None, change=lambda entries: None):
        run, number = load_run(FORMAT_1), next(numbers)
        template, rng = run.entries[1], np.random.default_rng(number)
        run.id, run.created = f"run{number}", run.created + timedelta(days=number)
        run.machine.cpu, run.entries = cpu, []
        for name, time in times.items():
            entry = template.model_copy(deep=True)
            entry.id = entry.label = entry.binary_sha256 = name
            entry.scheme, entry.implementation = name.split("/")
            entry.features, entry.compiler.label = [], f"gcc {flags}".strip()
            entry.code = (codes or {}).get(name)
            for operation in entry.bench.operations:
                noisy = (time * rng.uniform(0.99, 1.01, (8, 1)) * np.ones(10)).astype(int)
                samples = [Samples(batch=1, overhead=0, readings=list(row)) for row in noisy]
                entry.bench.operations[operation] = statistics.timing(samples, None)
            run.entries.append(entry)
        change(run.entries)
        return save_run(run, tmp_path / "out/results")

    return write


@pytest.fixture
def report(tmp_path):
    def make(text):
        (tmp_path / "mine.toml").write_text(text)
        archive = Archive.load(run_files(tmp_path.glob("out/results")))
        return compose(archive, CATALOG, [str(tmp_path / "mine.toml")]).report

    return make


def fail(stage, name="x"):
    def change(entries):
        entries[-1].verdicts[stage] = [Verdict(name=name, status=Status.FAIL, summary="")]

    return change


PAIR = {"kyber512/ref": 60_000, "nev512/ref": 30_000}
