"""PQClean's trees."""

import hashlib
import re

import pytest
from layouts import statuses

from kembench.catalog import Catalog
from kembench.errors import InputError
from kembench.stages.kat.generators import HqcPrng

pytest_plugins = ["layouts"]


def test_pqclean_passes_with_its_keccak_and_with_ours(pqclean, passes):
    result = passes("kat", "--from", pqclean, "--symmetric", "both")
    assert [entry["id"] for entry in result.json] == ["toy1/clean", "toy1/clean+ours"]
    assert [entry["symmetric"].split()[0] for entry in result.json] == ["PQClean's", "kembench's"]
    assert result.json[0]["claims"]["level"] == 1
    assert all(statuses(result, e["id"])["NIST .rsp"] == "pass" for e in result.json)


def test_hqc_has_a_generator_of_its_own():
    draw = HqcPrng(b"seed")
    assert draw(5) + draw(0) + draw(200) == hashlib.shake_256(b"seed\x01").digest(205)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("key: 32", "key: 33", "length-public-key: is 33, but 32 in clean/api.h"),
        ("key: 32", "key: many", "length-public-key: should be a valid integer"),
        ("sha256: ", "sha256: 0", "nistkat-sha256: should be 64 hexadecimal digits"),
        ("nistkat-sha256", "nistkat_sha256", "Did you mean 'nistkat-sha256'"),
        ("type: kem", "type: kem\ntype: kem", "META.yml:3: 'type' is given twice"),
        ("type: kem", "type: [kem", "not valid YAML"),
        ("type: kem", "type: &a [*a]", "META.yml"),
    ],
)
def test_a_bad_meta_yml_is_explained(pqclean, old, new, message):
    meta = pqclean / "crypto_kem/toy-1/META.yml"
    meta.write_text(meta.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=re.escape(message)):
        Catalog.load([meta.parent / "clean"])
