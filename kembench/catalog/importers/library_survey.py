"""library_survey.py INTERFACE LIBRARY OUT: asks a library for its KEMs, and writes them as JSON.

It is a program of its own, since it runs the library's code. It imports nothing of kembench.
"""

import ctypes
import json
import sys
from collections.abc import Callable
from ctypes import byref, c_bool, c_char_p, c_int, c_size_t, c_uint8, c_uint64, c_void_p
from pathlib import Path
from typing import Any

Json = dict[str, Any]

_ROOM = 1 << 22  # for a key or a ciphertext
_NO_LOAD_CONFIG = c_uint64(0x80)
_MOST_NIDS = 4096


class Library:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._handle = ctypes.CDLL(str(path))

    def number(self, name: str, *arguments: object) -> int:
        return int(self._call(name, c_int, arguments))

    def pointer(self, name: str, *arguments: object) -> c_void_p:
        return c_void_p(self._call(name, c_void_p, arguments))

    def text(self, name: str, *arguments: object) -> str:
        return str((self._call(name, c_char_p, arguments) or b"").decode(errors="replace"))

    def _call(self, name: str, result: type[Any], arguments: tuple[object, ...]) -> Any:
        function = getattr(self._handle, name)
        function.restype = result
        return function(*arguments)


class OqsKem(ctypes.Structure):
    """The start of OQS_KEM, which every release has in common."""

    _fields_ = (
        ("name", c_char_p),
        ("version", c_char_p),
        ("level", c_uint8),
        ("is_cca", c_bool),
        *((field, c_size_t) for field in ("pk", "sk", "ct", "ss")),
    )


def liboqs(library: Library) -> Json:
    library.number("OQS_init")
    kems = []
    for number in range(library.number("OQS_KEM_alg_count")):
        name = library.text("OQS_KEM_alg_identifier", c_size_t(number))
        if address := library.pointer("OQS_KEM_new", name.encode()).value:  # else it is disabled
            kem = OqsKem.from_address(address)
            sizes = {"pk": kem.pk, "sk": kem.sk, "ct": kem.ct, "ss": kem.ss}
            security = "cca" if kem.is_cca else "cpa"
            kems.append({"name": name, "sizes": sizes, "level": kem.level, "security": security})
    return {"version": library.text("OQS_version"), "kems": kems}


def awslc(library: Library) -> Json:
    """It has no list of its KEMs, so each object identifier is offered as one."""
    kems = []
    operation = library.pointer("EVP_PKEY_CTX_new_id", library.number("OBJ_sn2nid", b"KEM"), None)
    for nid in range(1, _MOST_NIDS):
        if library.number("EVP_PKEY_CTX_kem_set_params", operation, nid) != 1:
            continue
        key = c_void_p()
        pk, sk, ct, ss, keypair_coins, enc_coins = (c_size_t() for _ in range(6))
        library.number("EVP_PKEY_keygen_init", operation)
        library.number("EVP_PKEY_keygen_deterministic", operation, None, None, byref(keypair_coins))
        library.number("EVP_PKEY_keygen", operation, byref(key))
        library.number("EVP_PKEY_get_raw_public_key", key, None, byref(pk))
        library.number("EVP_PKEY_get_raw_private_key", key, None, byref(sk))
        sender = library.pointer("EVP_PKEY_CTX_new", key, None)
        queries = (None, byref(ct), None, byref(ss), None, byref(enc_coins))
        library.number("EVP_PKEY_encapsulate_deterministic", sender, *queries)
        kems.append(
            {
                "name": library.text("OBJ_nid2sn", nid),
                "sizes": {"pk": pk.value, "sk": sk.value, "ct": ct.value, "ss": ss.value},
                "coins": {"keypair": keypair_coins.value, "enc": enc_coins.value},
            }
        )
    return {"version": library.text("awslc_version_string").rpartition(" ")[2], "kems": kems}


def openssl(library: Library) -> Json:
    """The default provider, and the modules that lie where `make install` puts them."""
    library.number("OPENSSL_init_crypto", _NO_LOAD_CONFIG, None)
    modules = ["default", *map(str, sorted(library.path.parent.glob("ossl-modules/*.so")))]
    providers = {}
    for module in modules:
        name = module.encode(errors="surrogateescape")
        if provider := library.pointer("OSSL_PROVIDER_try_load", None, name, 1).value:
            providers[provider] = module

    offered: list[tuple[str, str]] = []

    def note(kem: int, _unused: int) -> None:
        provider = library.pointer("EVP_KEM_get0_provider", c_void_p(kem)).value
        if provider in providers:
            offered.append((library.text("EVP_KEM_get0_name", c_void_p(kem)), providers[provider]))

    visit = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)(note)
    library.number("EVP_KEM_do_all_provided", None, visit, None)
    kems, left_out = [], []
    for algorithm, module in sorted(offered):
        query = "provider=default" if module == "default" else "provider!=default"
        if sizes := _openssl_sizes(library, algorithm.encode(), query.encode()):
            kems.append({"name": algorithm, "sizes": sizes, "module": module, "query": query})
        else:
            left_out.append(algorithm)
    version = _openssl_version(library)
    return {"version": version, "kems": kems, "left_out": left_out}


def _openssl_version(library: Library) -> str:
    parts = (library.number(f"OPENSSL_version_{part}") for part in ("major", "minor", "patch"))
    return ".".join(map(str, parts))


def _openssl_sizes(library: Library, name: bytes, query: bytes) -> dict[str, int] | None:
    """None unless its keys can be written as bytes and read again, which RSA's cannot."""
    if name == b"RSA":  # and making one takes long
        return None
    key = c_void_p()
    maker = library.pointer("EVP_PKEY_CTX_new_from_name", None, name, query)
    if not maker or library.number("EVP_PKEY_keygen_init", maker) != 1:
        return None
    if library.number("EVP_PKEY_keygen", maker, byref(key)) != 1:
        return None
    sizes, senders = {}, []
    for field, parameter, kind in (
        ("pk", b"encoded-pub-key", "public"),
        ("sk", b"priv", "private"),
    ):
        raw, length = ctypes.create_string_buffer(_ROOM), c_size_t()
        reading = (key, parameter, raw, c_size_t(_ROOM), byref(length))
        if library.number("EVP_PKEY_get_octet_string_param", *reading) != 1:
            return None
        again = library.pointer(f"EVP_PKEY_new_raw_{kind}_key_ex", None, name, query, raw, length)
        if not again:
            return None
        sizes[field] = length.value
        senders.append(library.pointer("EVP_PKEY_CTX_new_from_pkey", None, again, query))
    ct, ss = c_size_t(), c_size_t()
    if library.number("EVP_PKEY_encapsulate_init", senders[0], None) != 1:
        return None
    if library.number("EVP_PKEY_encapsulate", senders[0], None, byref(ct), None, byref(ss)) != 1:
        return None
    return sizes | {"ct": ct.value, "ss": ss.value}


SURVEYS: dict[str, Callable[[Library], Json]] = {
    "liboqs": liboqs,
    "openssl": openssl,
    "awslc": awslc,
}

if __name__ == "__main__":
    interface, path, out = sys.argv[1:]
    try:
        Path(out).write_text(json.dumps(SURVEYS[interface](Library(Path(path)))))
    except (OSError, AttributeError) as error:  # it does not load, or lacks a function
        sys.exit(str(error))
