import functools
import json
import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import forked
import pytest
from hypothesis import settings

from kembench.build import Builder, toolchains
from kembench.catalog import Catalog, select
from kembench.host import machine
from kembench.host.paths import build_root
from kembench.host.workspace import Workspace
from kembench.stages.kat.methods import rsp_file

ROOT = Path(__file__).resolve().parent.parent
# Written by the first release. It must open whole in every later one, so never edit it.
FORMAT_1 = ROOT / "tests/data/run-format-1.json"
KEM_SYMBOLS = 'symbols = { keypair = "toy_keypair", enc = "toy_enc", dec = "toy_dec" }'

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# As the command line does for itself. The workers and the process of forked.py inherit it.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Commands on one build folder take turns, so each worker has its own, and reuses the others'.
if worker := os.environ.get("PYTEST_XDIST_WORKER"):
    names = [f"gw{number}" for number in range(1, int(os.environ["PYTEST_XDIST_WORKER_COUNT"]))]
    folders = [build_root(), *(build_root() / name for name in names)]
    os.environ["KEMBENCH_REUSE"] = os.pathsep.join(map(str, folders))
    if worker != "gw0":
        os.environ["KEMBENCH_BUILD"] = str(build_root() / worker)

FAMILY_OF_FILE = {"oskr": "mlwe", "outside": "mlwe"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A family's tests go to one worker, which then builds it once; so do those of a file."""
    for item in items:
        parameters = getattr(item, "callspec", None) and item.callspec.params
        topic = item.path.stem.split("_")[1]
        family = (parameters or {}).get("family") or FAMILY_OF_FILE.get(topic, topic)
        item.add_marker(pytest.mark.xdist_group(str(family)))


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


def run_kembench(tmp_path, *arguments, env=None):
    """Runs the command line as a user would, with its output in the test's own folder."""
    words = [*map(str, arguments), "--out", str(tmp_path / "out")]
    if env:  # it may concern the interpreter, so that starts anew
        command = [sys.executable, "-m", "kembench", *words]
        done = subprocess.run(
            command, cwd=ROOT, env=os.environ | env, capture_output=True, text=True, check=False
        )
    else:
        done = forked.run(words, ROOT)
    assert "Traceback" not in done.stderr, done.stderr
    return Result(done.returncode, done.stdout, done.stderr)


@pytest.fixture
def kembench(tmp_path):
    return functools.partial(run_kembench, tmp_path)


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
def host(monkeypatch):
    """Makes this process see another machine, with these words in /proc/cpuinfo."""

    def become(architecture, words):
        line = "Features" if architecture == "aarch64" else "flags"
        monkeypatch.setattr(machine, "architecture", lambda: architecture)
        monkeypatch.setattr(machine, "_cpuinfo", lambda: {line: words})

    return become


@pytest.fixture
def vectors():
    """The folder of outside test vectors, which are not part of this repository."""
    folder = os.environ.get("KEMBENCH_VECTORS")
    if not folder:
        pytest.skip("KEMBENCH_VECTORS does not name the folder of outside test vectors")
    return Path(folder).resolve()


def rsp_text(title, records):
    return b"".join(rsp_file(title, records)).decode()


def available(*selectors):
    """The names of the selected plug-ins that this CPU can run."""
    return [plugin.id for plugin in select(Catalog.load(), selectors) if plugin.available]


def write_toy(
    tmp_path,
    *faults,
    model=True,
    scheme="",
    sizes="pk = 32, sk = 32, ct = 64, ss = 32",
    each=KEM_SYMBOLS,
):
    """Writes a manifest of the toy KEM with an implementation for each fault, named after it."""
    clean = Catalog([ROOT / "tests" / "toy" / "scheme.toml"]).plugins["toy/clean"]
    text = f"model = {json.dumps(str(clean.scheme.model))}\n" if model else ""
    text += f"[schemes.toy]\nsizes = {{ {sizes} }}\n"
    text += scheme or 'rejection = "implicit"'
    folder = tmp_path / "toy"
    folder.mkdir(exist_ok=True)
    for fault in faults:
        (folder / fault).mkdir(exist_ok=True)
        (folder / fault / "chosen_fault.h").write_text(f"#define FAULT {fault.upper()}\n")
        text += f"""
            [implementations.{fault}]
            sources = {json.dumps(list(map(str, clean.sources)))}
            common = {json.dumps(clean.entry.common)}
            kernels = {json.dumps(str(clean.kernels))}
            include = ["{fault}"]
            cflags = ["-Drandombytes=toy_randombytes"]
            {each}
        """
    (folder / "scheme.toml").write_text(text)
    return folder


@pytest.fixture
def toy(tmp_path):
    return functools.partial(write_toy, tmp_path)


@pytest.fixture
def workspace():
    with Workspace(seed=1, quiet=True) as opened:
        yield opened


@pytest.fixture
def build(workspace):
    """Builds plug-ins and harness programs, for tests that call a stage's parts directly."""

    def run(plugins, *programs):
        (toolchain,) = toolchains(workspace.children)
        with workspace.exclusive():
            built = Builder(workspace).build(plugins, [toolchain], programs)
        return [built.binary(plugin, toolchain) for plugin in plugins], built.programs

    return run


def planted_at(what):
    """The file and line of the toy's comment "the planted ..."."""
    (place,) = (
        f"tests/toy/{file.name}:{number}"
        for file in (ROOT / "tests" / "toy").glob("*.[ch]")
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if f"/* the planted {what} */" in line
    )
    return place
