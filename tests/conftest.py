import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from kembench.discover import Catalog, select

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    def verdicts(self, plugin=None):
        """From --json: the verdicts of one plug-in, or of the first, by name."""
        entry = next(e for e in self.json if plugin in (None, e["id"]))
        return {v["name"]: v for stage in entry["verdicts"].values() for v in stage}

    def problems(self):
        """From --json: everything that failed or was not checked."""
        return [
            f"{entry['id']}: {verdict['name']}: {verdict['summary']} {verdict['details']}"
            for entry in self.json
            for stage in entry["verdicts"].values()
            for verdict in stage
            if verdict["status"] in ("fail", "not checked")
        ]


@pytest.fixture
def kembench(tmp_path):
    """Runs the command line as a user would, with its output in the test's own folder."""

    def run(*arguments, env=None):
        command = [
            sys.executable,
            "-m",
            "kembench",
            *map(str, arguments),
            "--out",
            tmp_path / "out",
        ]
        done = subprocess.run(
            command,
            cwd=ROOT,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            check=False,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return Result(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture
def passes(kembench):
    """Runs a command that must find nothing, and returns its result."""

    def run(*arguments):
        result = kembench(*arguments, "--json", "--seed", 1)
        assert isinstance(result.json, list), result.stderr
        assert result.problems() == []
        assert result.status == 0
        return result

    return run


@pytest.fixture
def vectors():
    """The folder of outside test vectors, which are not part of this repository."""
    folder = os.environ.get("KEMBENCH_VECTORS")
    if not folder:
        pytest.skip("KEMBENCH_VECTORS does not name the folder of outside test vectors")
    return Path(folder).resolve()


def available(*selectors):
    """The names of the selected plug-ins that this CPU can run."""
    return [plugin.id for plugin in select(Catalog.load(), selectors) if plugin.available]
