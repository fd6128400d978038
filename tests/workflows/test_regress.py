"""`regress`, on a small repository of a user's."""

import re
import subprocess
import xml.etree.ElementTree as ET

import forked
import pytest
from conftest import ROOT
from user_code import write_inner, write_wrapper

from kembench.records import regression
from kembench.records.measurements import Ratio
from kembench.records.verdict import Status
from kembench.workflows.regress import speed

SCHEME = '[schemes.mine]\nrejection = "implicit"\nsizes = { pk = 32, sk = 32, ct = 64, ss = 32 }\n'
SOURCES = '[implementations.c]\nsources = ["kem.c"]\ncommon = ["keccak.c", "keccak_f1600.c"]\n'


class Repository:
    def __init__(self, root):
        self.root, self.source = root, (ROOT / "ctcheck/controls/control.c").read_text()
        root.mkdir()
        self.git("init", "-q")
        self.write("kem.c", self.source)
        self.write("scheme.toml", SCHEME + SOURCES)

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, *arguments]
        return subprocess.run(command, cwd=self.root, check=True, capture_output=True).stdout

    def write(self, name, text):
        (self.root / name).write_text(text)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "change", "--allow-empty")

    def wrap_keypair(self, before="", after=""):
        inner = self.source.replace("int crypto_kem_keypair(", "static int inner(")
        face = "int crypto_kem_keypair(unsigned char *pk, unsigned char *sk)"
        self.write("kem.c", f"{inner}\n{face} {{ {before} inner(pk, sk); {after} return 0; }}\n")


@pytest.fixture
def repository(tmp_path):
    made = Repository(tmp_path / "my kem")
    made.commit()
    return made


@pytest.fixture
def regress(kembench, repository):
    """The threshold is so wide that no test depends on the machine's noise."""

    def run(*arguments, base="HEAD", folder=repository.root):
        before = repository.git("status", "--porcelain", "--ignored")
        result = kembench(
            "regress", "--base", base, "--from", folder, "--threshold", 200, *arguments
        )
        assert repository.git("status", "--porcelain", "--ignored") == before
        return result

    return run


def statuses(result):
    return {name: verdict["status"] for name, verdict in result.verdicts().items()}


def test_a_comment_is_skipped_and_other_changes_are_listed(regress, repository, tmp_path):
    repository.write("scheme.toml", SCHEME + SOURCES + SOURCES.replace(".c]", ".old]"))
    repository.commit()
    repository.write("scheme.toml", SCHEME + SOURCES + SOURCES.replace(".c]", ".new]"))
    repository.write("kem.c", "/* moves every line */\n" + repository.source)
    result = regress("--summary", tmp_path / "pr.md")
    assert result.status == 0
    for text in (result.stdout, (tmp_path / "pr.md").read_text()):
        for line in ("Identical, and skipped: mine/c.", "Added: mine/new.", "Removed: mine/old."):
            assert line in text


def test_each_gate_fails_on_its_own_fault(regress, repository, tmp_path):
    slow = "for (volatile int i = 0; i < 50000; i++) {}"
    stack = "uint8_t frame[9000]; ct_wipe(frame, sizeof frame);"
    repository.wrap_keypair(slow + stack, "static volatile int odd; if (sk[0] & 1) odd++;")
    result = regress("--json", "--junit", tmp_path / "junit.xml")
    assert result.status == 1
    failed = {name for name, status in statuses(result).items() if status == "fail"}
    assert failed == {"speed", "stack", "constant time"}
    counts = result.verdicts()["instructions"]["data"]
    assert counts["head"]["keypair"] > counts["base"]["keypair"] + 50000
    assert counts["head"]["dec"] == counts["base"]["dec"]
    assert ET.parse(tmp_path / "junit.xml").getroot().get("failures") == "3"

    repository.commit()  # what the base has too is not new
    repository.write("kem.c", (repository.root / "kem.c").read_text().replace("50000", "40000"))
    again = regress("--json")
    assert (again.status, statuses(again)["constant time"]) == (0, "unchanged")


def test_a_changed_answer_must_be_stored(regress, repository, kembench):
    def store(digest):
        head = '[[answers]]\nmethod = "supercop"\norigin = "self"\nsource = "mine"\n'
        repository.write("kat.toml", f'{head}digests.mine.small = "{digest}"\n')
        return kembench("kat", "--from", repository.root, "--json").verdicts()["SUPERCOP checksums"]

    def record():
        return store(store("0" * 64)["data"]["digests"]["small"])

    repository.wrap_keypair("uint8_t unused[1]; randombytes(unused, 1);")
    unstored = regress("--json")
    assert (unstored.status, statuses(unstored)["answers"]) == (1, "fail")
    assert record()["status"] == "unchanged"  # never "pass"
    assert regress().status == 0


def test_a_build_command_runs_in_each_revision(regress, repository, kembench):
    (repository.root / "scheme.toml").unlink()
    repository.commit()  # a base without a manifest
    common = " ".join(
        str(ROOT / "schemes/common" / name) for name in ("keccak.c", "keccak_f1600.c")
    )
    sizes = "-DCRYPTO_BYTES=32 -DPARAM_LEAK_NONE"
    command = f"gcc -O2 -g -fPIC -shared {sizes} -I{ROOT}/schemes kem.c {common} -o kem.so"
    repository.write(
        "scheme.toml", f'{SCHEME}[implementations.c]\nlibrary = "kem.so"\nbuild = "{command}"'
    )
    repository.wrap_keypair("for (volatile int i = 0; i < 50000; i++) {}")
    result = regress("--json")
    assert (result.status, statuses(result)["speed"]) == (1, "fail")
    repository.write("kem.c", "not C")
    broken = kembench("build", "--from", repository.root)
    assert (broken.status, "kem.c:1" in broken.stderr) == (2, True)


def test_what_cannot_be_compared_is_no_pass(regress, repository, tmp_path):
    unknown = regress(base="nonesuch")
    assert (unknown.status, "git knows no commit 'nonesuch'" in unknown.stderr) == (2, True)
    assert "no git repository holds it" in regress("--from", _outside(tmp_path)).stderr

    repository.write("kem.c", "not C")
    repository.commit()
    repository.write("kem.c", repository.source)
    broken = regress()
    assert (broken.status, "the base does not build" in broken.stdout) == (2, True)

    repository.git("clone", "-q", "--depth=1", repository.root.as_uri(), tmp_path / "shallow")
    shallow = regress(base="HEAD~1", folder=tmp_path / "shallow")
    assert (shallow.status, "shallow clone" in shallow.stderr) == (2, True)


LEAKY = "#define PARAM_LEAK_INDEX\n"


def move_into(repository, name):
    (repository.root / name).mkdir()
    for file in [*repository.root.rglob("kem.c"), *repository.root.rglob("scheme.toml")]:
        file.rename(repository.root / name / file.name)
        if not any(file.parent.iterdir()):
            file.parent.rmdir()
    return repository.root / name


def test_a_renamed_folder_is_compared_with_its_old_self(regress, repository):
    move_into(repository, "old")
    repository.commit()
    folder = move_into(repository, "new")
    assert "Identical, and skipped: mine/c." in regress(folder=folder).stdout
    repository.write("new/kem.c", LEAKY + repository.source)
    result = regress("--json", folder=folder)
    assert (result.status, statuses(result)["constant time"]) == (1, "fail")


@pytest.mark.parametrize("words", [[], ["--from", "."]])
def test_a_project_file_means_its_own_repository(repository, tmp_path, words):
    (repository.root / "scheme.toml").rename(repository.root / "kembench.toml")
    repository.write("kem.c", "#error in the base")
    repository.commit()
    repository.write("kem.c", repository.source)
    done = forked.run(
        ["regress", "--base", "HEAD", "--out", str(tmp_path), *words], repository.root
    )
    assert (done.returncode, "#error in the base" in done.stdout) == (2, True)


def test_new_code_is_not_compared_with_itself(regress, repository, tmp_path):
    (repository.root / "new").mkdir()
    repository.write("new/kem.c", LEAKY + repository.source)
    repository.write("new/scheme.toml", SCHEME + SOURCES)
    result = regress("--junit", tmp_path / "junit.xml", folder=repository.root / "new")
    assert result.status == 2
    assert "nothing was compared" in result.stdout
    assert "Added: mine/c." in result.stdout
    assert ET.parse(tmp_path / "junit.xml").getroot().get("errors") == "1"

    # A new folder that is only glue has older code to be compared with.
    repository.write("new/kem.c", '#include "../kem.c"')
    repository.write("kem.c", LEAKY + repository.source)
    assert regress(folder=repository.root / "new").status == 1


@pytest.mark.parametrize("way", ["sources", "include", "link"])
def test_an_absolute_path_means_the_bases_own_file(regress, repository, way):
    repository.write("real.c", repository.source)
    real = repository.root / "real.c"
    if way == "sources":
        repository.write("scheme.toml", SCHEME + SOURCES.replace("kem.c", str(real)))
    elif way == "include":
        repository.write("kem.c", f'#include "{real}"')
    else:
        (repository.root / "kem.c").unlink()
        (repository.root / "kem.c").symlink_to(real)
    repository.commit()
    real.write_text(LEAKY + repository.source)
    result = regress("--json")
    assert (result.status, statuses(result)["constant time"]) == (1, "fail")


def test_code_that_both_sides_share_is_not_called_identical(regress, repository, tmp_path):
    repository.write("kem.c", "#include <real.c>")
    repository.write("real.c", repository.source)
    repository.commit()
    repository.write("real.c", LEAKY + repository.source)
    (tmp_path / "alias").symlink_to(repository.root)
    result = regress(f"--cflags=-I{tmp_path}/alias")
    assert (result.status, "of the working tree" in result.stdout) == (2, True)

    (tmp_path / "loose.c").write_text(repository.source)
    repository.write("scheme.toml", SCHEME + SOURCES.replace("kem.c", str(tmp_path / "loose.c")))
    repository.commit()
    result = regress()
    assert (result.status, "outside the repository" in result.stdout) == (2, True)


def test_an_archive_or_a_variable_does_not_lead_the_base_to_the_head(
    regress, repository, monkeypatch
):
    monkeypatch.setenv("LIBRARY_PATH", str(repository.root))
    monkeypatch.setenv("SRC", str(repository.root))
    repository.write("scheme.toml", SCHEME + SOURCES + 'libraries = ["ignored"]')
    repository.write(".gitignore", "*.a")
    repository.write("libignored.a", "!<arch>\n")
    repository.commit()
    result = regress()
    assert (result.status, "libignored.a of the working tree" in result.stdout) == (2, True)

    build = 'library = "kem.so"\nbuild = """gcc -shared "$SRC/kem.c" -o kem.so"""'
    repository.write("scheme.toml", f"{SCHEME}[implementations.c]\n{build}")
    repository.write("kem.c", "#error in the base")
    repository.commit()
    repository.write("kem.c", "int mended;")
    assert "#error in the base" in regress().stdout


def test_a_wrapper_is_compared_with_the_library_behind_it(regress, repository):
    write_wrapper(repository.root)
    repository.commit()
    assert "Identical" in regress().stdout
    repository.wrap_keypair("for (volatile int i = 0; i < 50000; i++) {}")
    write_inner(repository.root, repository.root / "kem.c")
    result = regress("--json")
    assert (result.status, statuses(result)["speed"]) == (1, "fail")


def test_a_changed_answer_is_checked_though_the_code_is_the_same(regress, repository, kembench):
    kembench("kat", "--record", "--from", repository.root)
    assert statuses(regress("--json")) == {"answers": "pass"}
    repository.commit()
    stored = (repository.root / "kat.toml").read_text()
    repository.write("kat.toml", re.sub(r'small = "\w+"', f'small = "{"0" * 64}"', stored))
    result = regress("--json")
    assert (result.status, statuses(result)) == (1, {"answers": "fail"})


def _outside(tmp_path):
    (folder := tmp_path / "loose").mkdir()
    (folder / "scheme.toml").write_text('[schemes.loose]\nlike = "kyber512"')
    return folder


def test_report_joins_the_shards(regress, repository, kembench):
    repository.write("scheme.toml", SCHEME + SOURCES + SOURCES.replace(".c]", ".d]"))
    repository.commit()
    assert "Shards not in this table: 2/2." in regress("--shard", "1/2").stdout
    assert regress("--shard", "2/2").status == 0
    joined = kembench("report").stdout
    assert "Identical, and skipped: mine/c, mine/d." in joined
    assert "Shards not" not in joined


@pytest.mark.parametrize(
    ("samples", "status"),
    [
        (["fine"], Status.PASS),
        (["open fine"], Status.PASS),
        (["open open"], Status.NOT_CHECKED),
        (["enc", "open enc"], Status.FAIL),
        (["enc", "fine"], Status.NOT_CHECKED),
        (["enc", "dec"], Status.NOT_CHECKED),
    ],
)
def test_a_slowdown_must_show_twice(samples, status):
    def look(word):
        ratio = Ratio(value=1, low=1, high=1.01 if word == "fine" else 1.05)
        return speed.Look(24, {"enc": ratio}, [word] if word in regression.MEASURES else [])

    remaining = iter(samples)
    assert speed.decide(lambda: map(look, next(remaining).split()), 1.02)[0] is status
    assert not list(remaining)
