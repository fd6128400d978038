"""The [hybrids.NAME] tables of a manifest: two plug-ins and a combiner make a further plug-in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from kembench.catalog.backends import Backend
from kembench.catalog.implementations import PluginFactory
from kembench.catalog.manifest import (
    HybridEntry,
    ImplementationEntry,
    Manifest,
    SchemeEntry,
    Symbols,
    manifest_error,
)
from kembench.catalog.plugin import Plugin, Scheme
from kembench.errors import suggest
from kembench.host.paths import shown
from kembench.host.schema import validate

_SYMBOLS = Symbols(keypair="hybrid_keypair", enc="hybrid_enc", dec="hybrid_dec")
_XWING_PARTS = ((1184, 1088, 32), (32, 32, 32))  # pk, ct and ss of ML-KEM-768 and of X25519
_XWING_SEED_BYTES = 32
_HASH_BYTES = 32


class HybridFactory:
    def __init__(self, root: Path, backends: Mapping[str, Backend]) -> None:
        self._root, self._folder = root, root / "schemes" / "hybrid"
        self._backends, self._factory = backends, PluginFactory(root, backends)

    def plugins(
        self,
        manifest: Manifest,
        path: Path,
        schemes: dict[str, Scheme],
        declared: Mapping[str, Plugin],
    ) -> Iterator[Plugin]:
        """New schemes are added to `schemes`."""
        for name, entry in manifest.hybrids.items():
            if name in schemes:
                _require_only_implementations(schemes[name], entry, path)
            for implementation, ids in entry.implementations.items():
                key = f"hybrids.{name}.implementations.{implementation}"
                parts = [_part(id, declared, path, key) for id in ids]
                if name not in schemes:
                    schemes[name] = self._scheme(name, entry, parts, path)
                _require_fitting(schemes[name], parts, path, key)
                if other := declared.get(f"{name}/{implementation}"):
                    cause = f"{shown(other.origin)} already declares {other.id}"
                    raise manifest_error(path, key, cause)
                yield self._plugin(schemes[name], implementation, parts, path, key)

    def _scheme(self, name: str, entry: HybridEntry, parts: Sequence[Plugin], path: Path) -> Scheme:
        if entry.combiner is None:
            cause = "a new hybrid needs 'combiner': 'concatenate', 'sha3' or 'xwing'"
            raise manifest_error(path, f"hybrids.{name}", cause)
        first, second = (part.scheme for part in parts)
        stated = entry.model_dump(include={"title", "security"}, exclude_none=True)
        facts = _format(entry.combiner, first, second) | _claims(entry.combiner, first, second)
        facts |= {"parameters": {"combiner": entry.combiner}} | stated
        complete = validate(SchemeEntry, facts, path, f"hybrids.{name}")
        model = self._folder / "model.py" if first.model and second.model else None
        return Scheme(
            name, path.parent.name, path, complete, model, None, self._root, parts=(first, second)
        )

    def _plugin(
        self, scheme: Scheme, name: str, parts: Sequence[Plugin], path: Path, key: str
    ) -> Plugin:
        first, second = (part.entry for part in parts)
        architectures = {part.architectures for part in parts if part.architectures}
        common = set.intersection(*map(set, architectures)) if architectures else set()
        if architectures and not common:
            raise manifest_error(path, key, "its parts are for different architectures")
        is_xwing = scheme.parameters["combiner"] == "xwing"
        entry = ImplementationEntry(
            sources=["xwing.c" if is_xwing else "pair.c"],
            common=list(self._backends["ref"].shared["keccak"].files),
            symbols=_SYMBOLS,
            features=list(dict.fromkeys([*first.features, *second.features])),
            libraries=list(dict.fromkeys([*first.libraries, *second.libraries])),
            headers=[*first.headers, *second.headers],
            left_out_of=list(dict.fromkeys([*first.left_out_of, *second.left_out_of])),
            constant_time=True if first.constant_time and second.constant_time else None,
            hash_symbols=first.hash_symbols or second.hash_symbols,
        )
        manifest = self._folder / "scheme.toml"
        return replace(
            self._factory.plugin(scheme, name, entry, manifest, path),
            parts=tuple(parts),
            symmetric=parts[0].symmetric or parts[1].symmetric,
            architectures=tuple(sorted(common)),
            obstacle=parts[0].obstacle or parts[1].obstacle,
        )


def inherit_waivers(plugin: Plugin) -> None:
    """A finding in a function of a part is the same finding in the hybrid."""
    for part in plugin.parts:
        plugin.waivers.extend(waiver for waiver in part.waivers if waiver not in plugin.waivers)
        if part.constant_time is False:
            plugin.leak_declared_in.append(part.origin)


def _part(id: str, declared: Mapping[str, Plugin], path: Path, key: str) -> Plugin:
    if (plugin := declared.get(id)) is None:
        hint = suggest(id, declared) or " Code from elsewhere must be named under 'from'."
        raise manifest_error(path, key, f"there is no plug-in '{id}'.{hint}")
    if plugin.scheme.encrypts:
        raise manifest_error(path, key, f"{id} is no KEM")
    if plugin.parts:
        raise manifest_error(path, key, f"{id} is a hybrid itself")
    if plugin.entry.target == "cortex-m4":
        raise manifest_error(path, key, f"{id} is for the Cortex-M4, where hybrids do not run")
    return plugin


def _require_only_implementations(scheme: Scheme, entry: HybridEntry, path: Path) -> None:
    key, first = f"hybrids.{scheme.name}", shown(scheme.manifest)
    if not scheme.parts:
        raise manifest_error(path, key, f"{first} declares this scheme, and not as a hybrid")
    known = {"combiner": scheme.parameters["combiner"], **dict(scheme.entry)}
    for field in ("combiner", "title", "security"):
        if getattr(entry, field) not in (None, known[field]):
            cause = f"{first} declares this hybrid with {known[field]}; give yours its own name"
            raise manifest_error(path, f"{key}.{field}", cause)


def _require_fitting(scheme: Scheme, parts: Sequence[Plugin], path: Path, key: str) -> None:
    """Sizes decide, since imported code has a scheme of its own. `kat` compares the bytes."""
    if scheme.parameters["combiner"] != "xwing":
        for part, expected in zip(parts, scheme.parts, strict=True):
            if part.scheme.sizes != expected.sizes:
                raise manifest_error(path, key, f"{part.id} has other sizes than {expected.name}")
        return
    for part, expected_sizes in zip(parts, _XWING_PARTS, strict=True):
        sizes = part.scheme.sizes
        if (sizes.pk, sizes.ct, sizes.ss) != expected_sizes:
            cause = f"{part.id} does not fit: 'xwing' combines ML-KEM-768 and X25519, in that order"
            raise manifest_error(path, key, cause)
        if part.library and not part.adapter:
            cause = (
                f"X-Wing must hand {part.id} the coins of its keys, which a prebuilt library "
                "takes from the loader; describe its derandomised functions under 'calls'"
            )
            raise manifest_error(path, key, cause)


def _format(combiner: str, first: Scheme, second: Scheme) -> dict[str, object]:
    sizes = {field: size + second.lengths[field] for field, size in first.lengths.items()}
    public = [part.model_dump() for part in first.entry.public_in_sk]
    for part in second.entry.public_in_sk:
        public.append({"offset": first.sizes.sk + part.offset, "bytes": part.bytes})
    packed = [run.model_dump() for run in first.entry.packed_in_ct]
    for run in second.entry.packed_in_ct:
        packed.append(run.model_dump() | {"first_bit": 8 * first.sizes.ct + run.first_bit})
    if combiner != "concatenate":
        sizes["ss"] = _HASH_BYTES
    if combiner == "xwing":
        sizes["sk"], public = _XWING_SEED_BYTES, []
    return {"sizes": sizes, "public_in_sk": public, "packed_in_ct": packed}


def _claims(combiner: str, first: Scheme, second: Scheme) -> dict[str, object]:
    """A hybrid is as strong as its stronger part, if its combiner keeps that part's security."""
    entries = (first.entry, second.entry)
    levels = [entry.level for entry in entries if entry.level is not None]
    strengths = [entry.strength for entry in entries if entry.strength]
    claims: dict[str, object] = {
        "level": max(levels, default=None),
        "strength": max(strengths, default=None),
        "symmetric": first.entry.symmetric or second.entry.symmetric,
    }
    securities = {entry.security for entry in entries}
    # Without a hash, a change to one part's ciphertext leaves the other's half of the secret.
    if combiner == "concatenate" or securities == {"cpa"}:
        return claims | {"security": "cpa"}
    if "cca" in securities:
        claims["security"] = "cca"
    rejections = {entry.rejection for entry in entries}
    if "implicit" in rejections and rejections <= {"implicit", "none"}:
        claims["rejection"] = "implicit"
    if combiner == "sha3":
        claims["hashes_ciphertext"] = True
    return claims
