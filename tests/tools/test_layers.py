"""The check of the driver's layers, which `lint` runs."""

import shutil
import subprocess
import sys
from pathlib import Path

from conftest import ROOT


def test_planted_imports_break_every_contract(tmp_path):
    shutil.copytree(ROOT / "kembench", tmp_path / "kembench")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    planted = {
        "host/files.py": "records.run",
        "stages/check/suite.py": "stages.ct.taint",
        "report/archive.py": "stages.bench.race",
        "report/tables/table.py": "report.formats.latex",
    }
    for file, module in planted.items():
        with (tmp_path / "kembench" / file).open("a") as source:
            source.write(f"import kembench.{module}\n")
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, "0 kept, 4 broken" in done.stdout) == (1, True)
