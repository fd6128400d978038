"""The NEON code of NEV, CTRU and NTRU, under the emulator. The cases reach each of its files."""

import pytest

from kembench.host.targets import AARCH64

pytestmark = pytest.mark.skipif(bool(AARCH64.missing_packages), reason=AARCH64.why_unavailable)


def assert_agrees(result):
    """With portable C on this machine, with the model, and kernel by kernel."""
    (entry,) = result.json
    statuses = {name: verdict["status"] for name, verdict in result.verdicts().items()}
    assert entry["target"] == "aarch64"
    for name in (f"against {entry['scheme']}/ref", "against the model", "kernels"):
        assert statuses[name] == "pass"


@pytest.mark.parametrize(
    "plugin", ["nev512/neon", "ctru768/neon-sha3", "nttru768/neon", "ntruhps2048509/neon"]
)
def test_known_answers(passes, plugin):
    result = passes("kat", "--target", "aarch64", plugin)
    assert_agrees(result)
    assert any("origin" in verdict["data"] for verdict in result.verdicts().values())


@pytest.mark.parametrize(
    ("like", "changes"),
    [
        # 64 slots, residues of 16 coefficients, and fields of 11 bits.
        ("nevprime1024", ["q=1409", "eta_r=2"]),
        ("cntr768", ["q=2689", "ntt=unified"]),
    ],
)
def test_other_moduli(kembench, passes, tmp_path, like, changes):
    folder = tmp_path / "mine"
    options = [word for change in changes for word in ("--set", change)]
    made = kembench("new", folder, "--like", like, *options)
    assert made.status == 0, made.stderr
    assert_agrees(passes("kat", "--target", "aarch64", "--from", folder, "mine/neon"))


def test_new_copies_a_kernel_and_says_how_to_check_it(kembench, passes, tmp_path):
    made = kembench("new", tmp_path / "mine", "--like", "nev512/neon", "--kernel", "noise")
    assert made.status == 0, made.stderr
    assert "kat --target aarch64 --from" in made.stdout
    result = passes("kat", "--target", "aarch64", "--from", tmp_path / "mine")
    assert [entry["id"] for entry in result.json] == ["nev512/mine"]
