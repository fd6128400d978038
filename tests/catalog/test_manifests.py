"""Manifests and selectors."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kembench.catalog import Catalog, select
from kembench.cli import main
from kembench.errors import InputError
from kembench.host import machine

PEER = """\
[schemes.peer]
level = 3
rejection = "implicit"
sizes = { pk = 10, sk = 20, ct = 30, ss = 32 }

[implementations.fast]
library = "lib.so"
features = ["avx2"]
symbols = { keypair = "Peer_keypair", enc = "Peer_enc", dec = "Peer_dec" }
"""


@pytest.fixture
def load(tmp_path):
    (tmp_path / "lib.so").touch()

    def run(content):
        raw = content if isinstance(content, bytes) else content.encode(errors="replace")
        (tmp_path / "scheme.toml").write_bytes(raw)
        return Catalog.load([tmp_path]).outside

    return run


@pytest.mark.parametrize(
    "saved",
    [
        PEER.replace("\n", "\r\n"),
        PEER.encode("utf-8-sig"),
        PEER.replace("\n", "\r"),
        "# Müller's\n" + PEER,
        "\n\n" + PEER.replace("\n", "  \n\n"),
        re.sub(r"sizes|pk|library|implicit|avx2|schemes.peer", lambda m: m[0].upper(), PEER),
    ],
    ids=["crlf", "bom", "cr", "umlaut", "blank lines", "letter case"],
)
def test_a_manifest_reads_alike_however_it_was_saved(load, saved):
    (plugin,), (clean,) = load(saved), load(PEER)
    assert (plugin.id, plugin.entry, plugin.scheme.entry) == (
        clean.id,
        clean.entry,
        clean.scheme.entry,
    )
    assert plugin.symbols[1] == "Peer_enc"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("library", "libary", r"implementations.fast.libary: unknown key. Did you mean 'library'"),
        ("pk = 10", "pk = 0", "schemes.peer.sizes.pk: should be greater than 0"),
        ("pk = 10", 'pk = "10"', "schemes.peer.sizes.pk: should be a valid integer"),
        ("pk = 10,", "", "schemes.peer.sizes.pk: this key is required"),
        ("lib.so", "lib2.so", "implementations.fast.library: .*lib2.so, which does not exist"),
        ("lib.so", "{lvl}.so", "peer has no parameter 'lvl'"),
        ("avx2", "avx3", "unknown CPU feature 'avx3'. Did you mean"),
        ("Peer_enc", "a; b", "symbols.enc: 'a; b' is not a C identifier"),
        ("schemes.peer", 'schemes."a/b"', "'a/b' should be up to 64 of"),
        ("level = 3", "level = ", r"not valid TOML: .*line 2"),
        ("level = 3", 'like = "peer"', "like each other in a circle"),
        ("level = 3", 'like = "mlkem786"', "Did you mean 'mlkem768'"),
        ("level = 3", "public_in_sk = [{ offset = 9, bytes = 12 }]", "reaches past the 20 bytes"),
        ("schemes.peer", "schemes.mlkem768", "schemes.mlkem768.sizes: .* give a variant its own"),
        ('library = "lib.so"', "", "needs 'library'"),
        ("[schemes.peer]", "format = 2\n[schemes.peer]", "format 2 is newer than this kembench"),
        (PEER, "", "declares no plug-in"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_manifest_names_the_file_the_key_and_the_cause(load, old, new, message):
    with pytest.raises(InputError, match=f"scheme.toml: .*{message}"):
        load(PEER.replace(old, new))


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (PEER.encode("utf-16"), "scheme.toml: has zero bytes, as UTF-16 has; save it as UTF-8"),
        ("\n\n# Müller\n".encode("cp1252"), "scheme.toml:3: the byte 0xfc is not UTF-8"),
        (b"\xef\xbb\xbf\r\n\xfc", "scheme.toml:2: the byte 0xfc is not UTF-8"),
    ],
    ids=["utf-16", "cp1252", "after a bom"],
)
def test_another_encoding_is_named_and_not_guessed(load, saved, message):
    with pytest.raises(InputError, match=message):
        load(saved)


def test_a_huge_manifest_is_refused(load):
    with pytest.raises(InputError, match="larger than the limit of 1 MiB"):
        load(PEER + "#" * (1 << 20))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.data())
def test_any_damage_gives_a_plugin_or_a_clear_error(load, data):
    pieces = re.findall(
        r'"[^"]*"|\{[^}]*\}|\w+|\W', PEER + '[schemes.b]\nlike = "peer"\nsizes = {}'
    )
    values = st.sampled_from(["", "1", "[]", "{}", '""', "true", "1.5", "[1]", "like", "sizes"])
    pieces[data.draw(st.integers(0, len(pieces) - 1))] = data.draw(values | st.text(max_size=3))
    try:
        outcome = load("".join(pieces))
    except InputError as error:
        outcome = "scheme.toml" in str(error)
    assert outcome


def test_outside_code_for_a_known_scheme_does_not_inherit_its_checks(load):
    (plugin,) = load('[implementations.x]\nschemes = ["mlkem768"]\nlibrary = "lib.so"')
    assert (plugin.scheme.sizes.pk, plugin.claims.level) == (1184, 3)
    assert (plugin.claims.input_checks, plugin.entry.constant_time, plugin.symmetric) == (None,) * 3


def test_a_variant_is_a_few_lines(load, passes, tmp_path):
    """Another modulus, rank, noise and widths, on the unchanged sources."""
    text = """
        [schemes.wide]
        like = "mlkem512"
        parameters = { q = 7681, zeta = 198, k = 1, eta1 = 4, eta2 = 1, du = 11, dv = 3 }
        sizes = { pk = 448, sk = 928, ct = 448 }
    """
    plugins = load(text)
    assert [plugin.id for plugin in plugins] == ["wide/ref", "wide/avx2", "wide/avx512"]
    assert plugins[0].scheme.entry.public_in_sk == []
    assert passes("kat", "--from", tmp_path).verdicts()["against the model"]["status"] == "pass"
    with pytest.raises(InputError, match=r"parameters.eat1: .* Did you mean 'eta1'"):
        load(text.replace("eta1", "eat1"))


def test_one_manifest_may_declare_a_variant_and_replace_a_kernel_of_it(load, tmp_path):
    (tmp_path / "mine.c").touch()
    plugins = load("""
        [schemes.wide]
        like = "kyber512"
        [implementations.mixed]
        like = "wide/avx2"
        replace = { "avx2/ntt.c" = "mine.c" }
    """)
    assert [plugin.implementation for plugin in plugins] == ["ref", "avx2", "avx512", "mixed"]
    _, original, _, mixed = plugins
    assert set(mixed.sources) - set(original.sources) == {tmp_path / "mine.c"}
    assert (mixed.common, mixed.entry.features) == (original.common, original.entry.features)


def test_selectors():
    catalog = Catalog.load()

    def ids(*selectors, **options):
        return [plugin.id for plugin in select(catalog, selectors, **options)]

    assert ids("KYBER512") == ["kyber512/ref", "kyber512/avx2", "kyber512/avx512"]
    assert ids("kyber768/avx2", "mlkem*8/avx2") == ["kyber768/avx2", "mlkem768/avx2"]
    named_first = ["kyber512/avx2", "kyber512/ref", "kyber512/avx512"]
    assert ids("kyber512/avx2", "kyber512", repeats=True) == named_first
    assert ids("mlkem512/ref", "mlkem512/ref", repeats=True) == ["mlkem512/ref"] * 2
    assert ids("@headline")[0] == "mlkem768/avx2"
    with pytest.raises(InputError, match="Did you mean 'mlkem768/avx2'"):
        ids("mlkem768/avx")


def test_a_cpu_without_avx2(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(machine, "features", lambda: ["bmi1", "bmi2", "popcnt"])
    monkeypatch.setattr("signal.signal", lambda *_: None)
    assert main(["list", "kyber512"]) == 0
    assert "no: this CPU lacks avx2" in capsys.readouterr().out
    assert main(["check", "kyber512/avx2", "--out", str(tmp_path)]) == 2
    assert main(["check", "kyber512", "--out", str(tmp_path)]) == 0
    assert "Leaving out kyber512/avx2: this CPU lacks avx2" in capsys.readouterr().err
