"""liboqs and libcrypto, which can say what KEMs they have; docs/libraries.md is the manual."""

import functools
import itertools
import json
import sys
import tempfile
from collections.abc import Callable, Container
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kembench.catalog.calls import Adapter, Call, parse_call
from kembench.catalog.importers.names import implementation_name, plain
from kembench.catalog.manifest import ClaimsEntry, ImplementationEntry, SchemeEntry
from kembench.catalog.plugin import Plugin, Scheme
from kembench.catalog.seed_keys import seed_form
from kembench.errors import InputError, PluginFault
from kembench.host.children import Children, Command
from kembench.host.dynamic import exported_among
from kembench.host.files import file_sha256
from kembench.host.paths import data_root, shown
from kembench.host.progress import say
from kembench.host.schema import validate

Json = dict[str, Any]

_SECONDS = 120


def _calls(**steps: str) -> dict[str, list[Call]]:
    return {step: [parse_call(text)] for step, text in steps.items()}


def _text(value: str) -> str:
    return f'"{value}"'


def _liboqs(kem: Json) -> Adapter:
    steps = _calls(
        keypair="OQS_KEM_keypair(context, pk, sk)",
        enc="OQS_KEM_encaps(context, ct, ss, pk)",
        dec="OQS_KEM_decaps(context, ss, ct, sk)",
    )
    steps["init"] = [
        parse_call("void OQS_init()"),
        parse_call("void OQS_randombytes_custom_algorithm(randombytes)"),
        Call("OQS_KEM_new", (_text(kem["name"]),), "pointer", target="context"),
    ]
    return Adapter(steps)


def _evp(
    name: str, start: tuple[str, ...], keypair_coins: str = "", enc_coins: str = ""
) -> Adapter:
    """`name` is that of a file of harness/adapters/, and the prefix of its functions."""
    steps = _calls(
        keypair=f"{name}_keypair(pk, &pk_len, sk, &sk_len{keypair_coins}) == 1",
        parse_pk=f"pk_object = {name}_parse_pk(pk, pk_len)",
        enc=f"{name}_enc(pk_object, ct, &ct_len, ss, &ss_len{enc_coins}) == 1",
        free_pk=f"void {name}_free(pk_object)",
        parse_sk=f"sk_object = {name}_parse_sk(sk, sk_len)",
        dec=f"{name}_dec(sk_object, ss, &ss_len, ct, ct_len) == 1",
        free_sk=f"void {name}_free(sk_object)",
    )
    steps["init"] = [Call(f"{name}_start", ("library", *map(_text, start)), success=1)]
    return Adapter(steps, helper=data_root() / "harness" / "adapters" / f"{name}.c")


def _openssl(kem: Json) -> Adapter:
    return _evp("openssl", (kem["name"], kem["module"], kem["query"]))


def _awslc(kem: Json) -> Adapter:
    coins = (f", coins[{kem['coins'][operation]}], coins_len" for operation in ("keypair", "enc"))
    return _evp("awslc", (kem["name"],), *coins)


@dataclass(frozen=True)
class Interface:
    title: str
    sign: str  # a function that only this interface has
    symbols: tuple[str, str, str]  # its keypair, enc and dec
    adapter: Callable[[Json], Adapter]


_OQS = ("OQS_KEM_keypair", "OQS_KEM_encaps", "OQS_KEM_decaps")
_EVP = ("EVP_PKEY_keygen", "EVP_PKEY_encapsulate", "EVP_PKEY_decapsulate")
INTERFACES = {
    "liboqs": Interface("liboqs", "OQS_KEM_alg_identifier", _OQS, _liboqs),
    "openssl": Interface("OpenSSL", "EVP_KEM_do_all_provided", _EVP, _openssl),
    "awslc": Interface("AWS-LC", "EVP_PKEY_CTX_kem_set_params", _EVP, _awslc),
}


def interface_of(library: Path) -> str | None:
    exported = exported_among(library, [each.sign for each in INTERFACES.values()])
    return next((name for name, each in INTERFACES.items() if each.sign in exported), None)


def read(path: Path, schemes: dict[str, Scheme], taken: Container[str], root: Path) -> list[Plugin]:
    """A plug-in for each of the library's KEMs. New schemes are added to `schemes`."""
    if (kind := interface_of(path)) is None:
        raise InputError(
            f"{shown(path)}: it is not liboqs, nor the libcrypto of OpenSSL 3 or AWS-LC. "
            "For another library, --from takes a manifest that names this library; "
            "`new NAME --wrap LIBRARY` drafts one"
        )
    interface = INTERFACES[kind]
    survey = _survey(kind, path, file_sha256(path))
    title = f"{interface.title} {survey['version']}"
    if not survey["kems"]:
        only = ", ".join(survey.get("left_out", []))
        cause = f"no KEM whose keys are byte strings, only {only}" if only else "no KEM enabled"
        raise InputError(f"{shown(path)}: this {title} has {cause}")

    if left_out := survey.get("left_out"):
        say(f"{title}: leaving out {', '.join(left_out)}, whose keys are not byte strings")
    name = implementation_name(title.split())
    entry = ImplementationEntry(library=path.name, symmetric=f"{interface.title}'s code")
    plugins = []
    for kem in survey["kems"]:
        scheme = _scheme(kem, kind, path, schemes, root)
        module = Path(kem.get("module", "default")).stem
        stem = name if module == "default" else implementation_name([name, module])
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        claims = {field: getattr(scheme.entry, field) for field in ClaimsEntry.model_fields}
        plugins.append(
            Plugin(
                scheme=scheme,
                implementation=next(each for each in names if f"{scheme.name}/{each}" not in taken),
                entry=entry,
                manifest=path,
                origin=path,
                claims=ClaimsEntry(**claims | {"input_checks": None}),
                symbols=interface.symbols,
                symmetric=", ".join(filter(None, (scheme.entry.symmetric, entry.symmetric))),
                library=path,
                sources=(),
                common=(),
                kernels=None,
                adapter=replace(interface.adapter(kem), shares_library=True),
            )
        )
    return plugins


@functools.cache
def _survey(kind: str, library: Path, _sha256: str) -> Json:
    program = Path(__file__).with_name("library_survey.py")
    children = Children(Path(tempfile.gettempdir()))
    try:
        out = children.scratch / "survey.json"
        command: Command = [sys.executable, "-I", "-S", program, kind, library, out]
        children.run(command, _SECONDS).require_success()
        survey: Json = json.loads(out.read_text())
    except PluginFault as fault:
        raise InputError(f"{shown(library)}: asked for its KEMs, it {fault}") from None
    except FileNotFoundError:
        raise InputError(f"{shown(library)}: asked for its KEMs, it ended the process") from None
    finally:
        children.close()
    return survey


def _scheme(kem: Json, kind: str, library: Path, known: dict[str, Scheme], root: Path) -> Scheme:
    """A name counts only where a standard fixes the coins. `kat` identifies other schemes."""
    stated: Json = {key: kem[key] for key in ("sizes", "level", "security") if key in kem}
    entry = validate(SchemeEntry, {"title": kem["name"], **stated}, library, kem["name"])
    name = plain(kem["name"])
    if (standard := known.get(name)) and standard.built_in and (seeded := seed_form(standard)):
        for form in (standard, seeded):
            if form.sizes == entry.sizes:
                return known.setdefault(form.name, form)
    suffixed = (f"{name}-{kind}{number}" for number in itertools.chain([""], itertools.count(2)))
    for free in itertools.chain([name], suffixed):
        if (other := known.get(free)) is None or (other.home, other.entry) == (library, entry):
            break
    return known.setdefault(free, Scheme(free, kind, library, entry, None, None, root, library))
