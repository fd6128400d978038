"""The Python API."""

import pytest
from conftest import FORMAT_1

import kembench
from kembench.catalog import Catalog
from kembench.runner import Model


def test_a_plugin_is_an_object():
    with kembench.open_plugin("mlkem512/ref") as kem:
        pk, sk = kem.keypair()
        ct, ss = kem.enc(pk)
        assert kem.dec(sk, ct) == ss
        assert (len(pk), len(ct)) == (kem.pk_bytes, kem.ct_bytes)
        assert kem.keypair()[0] != pk
        assert kem.keypair(bytes(64)) == kem.keypair(bytes(64))
        with pytest.raises(ValueError, match="pk has 799 bytes, but mlkem512/ref takes 800"):
            kem.enc(pk[1:])
        with pytest.raises(kembench.Refused):
            kem.enc(b"\xff\xff" + pk[2:])
        assert kem.dec(sk, bytes(768)) == Model(
            Catalog.load().schemes["mlkem512"]
        ).rejection_secret(sk, bytes(768))
    with pytest.raises(ValueError, match="closed"):
        kem.keypair()


def test_a_crash_is_an_exception_and_the_object_lives_on(toy):
    with kembench.open_plugin("toy", sources=str(toy("crashes_on_rejection"))) as kem:
        pk, sk = kem.keypair()
        with pytest.raises(kembench.PluginFault, match="dec crashed"):
            kem.dec(sk, bytes(64))
        ct, ss = kem.enc(pk)
        assert kem.dec(sk, ct) == ss


def test_a_name_must_mean_one_plugin():
    with pytest.raises(kembench.KembenchError, match="mlkem512/ref, mlkem512/avx2"):
        kembench.open_plugin("mlkem512")


def test_samples_are_the_calls_behind_the_medians(tmp_path):
    calls, runs = kembench.load_samples(FORMAT_1), kembench.load_runs(FORMAT_1)
    keys = ["label", "kind", "operation"]
    medians = calls.groupby(keys, observed=True)["time"].median()
    stored = runs[runs.kind != "round_trip"].set_index(keys)["median"]
    assert len(stored) >= 6
    assert medians.to_dict() == pytest.approx(stored.to_dict(), abs=0.06)
    assert not calls.duplicated([*keys, "process", "call"]).any()
    assert list(kembench.load_samples(tmp_path).columns) == list(calls.columns)
