"""The yardsticks from libcrypto."""

import hashlib

import pytest
from conftest import available
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

import kembench as package
from schemes.openssl.x25519 import BASE, x25519


def test_the_x25519_model_reproduces_rfc_7748():
    assert x25519(BASE, BASE).hex() == (
        "422c8e7a6227d7bca1350b3e2bb7279f7897b87bb6854b783c60e80311ae3079"
    )
    scalar = hashlib.sha256(b"scalar").digest()
    public = X25519PrivateKey.from_private_bytes(scalar).public_key()
    assert x25519(scalar, BASE) == public.public_bytes_raw()


def test_they_pass_their_checks(passes):
    kems = ["x25519/openssl", *available("mlkem768/openssl")]
    assert passes("kat", *kems).verdicts()["against the model"]["status"] == "pass"
    assert len(passes("check", "rsa1024/openssl", *kems, "--deadline", 10).json) > 1


def unmasked(data, seed):
    blocks = (hashlib.sha256(seed + i.to_bytes(4)).digest() for i in range(len(data) // 32 + 1))
    return bytes(a ^ b for a, b in zip(data, b"".join(blocks), strict=False))


def test_rsa_is_oaep_with_sha256():
    with package.open_plugin("rsa2048/openssl") as rsa:
        pk, sk = rsa.keypair()
        ct = rsa.encrypt(pk, b"message")
    n, d, p, q = (int.from_bytes(x) for x in (pk, sk[256:512], sk[512:640], sk[640:768]))
    assert (n, n.bit_length(), 65537 * d % (p - 1)) == (p * q, 2048, 1)
    encoded = pow(int.from_bytes(ct), d, n).to_bytes(256)
    block = unmasked(encoded[33:], unmasked(encoded[1:33], encoded[33:]))
    assert block == hashlib.sha256().digest() + b"\x01message".rjust(191, b"\0")


def test_a_point_of_low_order_is_refused():
    with package.open_plugin("x25519/openssl") as kem, pytest.raises(package.Refused):
        kem.enc(bytes(32))


def test_a_stage_that_is_left_out_never_shows_as_passed(kembench):
    result = kembench("rsa1024/openssl", "--processes", 8, "--deadline", 20, "--json")
    (entry,) = result.json
    assert (result.status, list(entry["verdicts"])) == (0, ["check"])
    assert entry["bench"]["footprint"]["code_bytes"] is None
    assert "not checked" in kembench("report").stdout

    refused = kembench("kat", "rsa1024")
    assert (refused.status, "unless named in full" in refused.stderr) == (2, True)
    assert kembench("kat", "rsa1024/openssl", "--json").json[0]["status"] == "not checked"


def test_a_missing_header_makes_a_plugin_unavailable(kembench, toy):
    folder = toy("no_fault", each='headers = ["nonesuch/x.h"]')
    assert not kembench("list", "--from", folder, "--json").json[0]["available"]
    assert "this system lacks nonesuch/x.h" in kembench("build", "--from", folder).stderr
