"""The [schemes.NAME] tables of a manifest, with what they take from `like` filled in."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from kembench.catalog.manifest import Manifest, SchemeEntry, manifest_error
from kembench.catalog.plugin import Scheme
from kembench.errors import suggest
from kembench.host.paths import shown
from kembench.host.schema import validate

_NOT_INHERITED = {"title", "model", "seed_bytes"}

# Whether a variant with other parameters is as strong as its parent.
LevelTest = Callable[[Scheme, Scheme], bool]


def declare_schemes(
    manifest: Manifest,
    path: Path,
    known: dict[str, Scheme],
    root: Path,
    keeps_level: LevelTest | None,
) -> list[Scheme]:
    """The manifest's schemes, in its order. New ones are added to `known`."""

    def declare(name: str, trail: tuple[str, ...]) -> Scheme:
        key, stated = f"schemes.{name}", manifest.schemes[name]
        if name in known:
            if known[name].manifest != path:
                _require_unchanged(known[name], stated, path)
            return known[name]

        parent = None
        if isinstance(like := stated.get("like"), str):
            like = like.strip().lower()
            if like in (*trail, name):
                cause = "these schemes are like each other in a circle"
                raise manifest_error(path, f"{key}.like", cause)
            if like in manifest.schemes:
                parent = declare(like, (*trail, name))
            elif (parent := known.get(like)) is None:
                hint = suggest(like, [*known, *manifest.schemes])
                raise manifest_error(path, f"{key}.like", f"there is no scheme '{like}'.{hint}")

        if parent and parent.parts:
            cause = f"{parent.name} is a hybrid; declare another under [hybrids.{name}]"
            raise manifest_error(path, f"{key}.like", cause)
        if parent and parent.expanded:
            cause = f"use {parent.expanded.name} with seed_bytes, and implement {name}-seed"
            raise manifest_error(path, f"{key}.like", cause)

        entry = validate(SchemeEntry, _merge(parent, stated, path, key), path, key)
        model = parent.model if parent else None
        if named := entry.model or manifest.model:
            model = path.parent / named
        if model and not model.is_file():
            place = f"{key}.model" if entry.model else "model"
            raise manifest_error(path, place, f"{shown(model)} does not exist")
        family = parent.family if parent else path.parent.name
        scheme = Scheme(name, family, path, entry, model, parent, root)
        known[name] = _without_unearned_level(scheme, stated, keeps_level)
        return known[name]

    return [declare(name, ()) for name in manifest.schemes]


def _without_unearned_level(
    scheme: Scheme, stated: dict[str, object], keeps_level: LevelTest | None
) -> Scheme:
    parent = scheme.parent
    if parent is None or scheme.built_in or scheme.parameters == parent.parameters:
        return scheme
    inherited = [
        key for key in ("level", "strength") if getattr(scheme.entry, key) and key not in stated
    ]
    if not inherited or (keeps_level and keeps_level(scheme, parent)):
        return scheme
    return replace(scheme, entry=scheme.entry.model_copy(update=dict.fromkeys(inherited)))


def _require_unchanged(scheme: Scheme, stated: dict[str, object], path: Path) -> None:
    """Another manifest may name a known scheme again, but not change it."""
    key = f"schemes.{scheme.name}"
    merged = _merge(scheme, scheme.entry.model_dump(include=_NOT_INHERITED) | stated, path, key)
    for field, value in validate(SchemeEntry, merged, path, key):
        if value != (first := getattr(scheme.entry, field)):
            cause = f"{shown(scheme.manifest)} declares this scheme with {first}"
            raise manifest_error(path, f"{key}.{field}", f"{cause}; give a variant its own name")


def _merge(parent: Scheme | None, stated: dict[str, object], path: Path, key: str) -> object:
    if parent is None:
        return stated
    if isinstance(parameters := stated.get("parameters"), dict) and parent.manifest != path:
        # A misspelt parameter would silently give the parent again under a new name.
        for name in parameters:
            if name not in parent.parameters:
                cause = f"{parent.name} has no such parameter.{suggest(name, parent.parameters)}"
                raise manifest_error(path, f"{key}.parameters.{name}", cause)
    inherited = parent.entry.model_dump(exclude=_NOT_INHERITED)
    merged = inherited | stated
    for table in ("sizes", "parameters"):
        if isinstance(changes := stated.get(table), dict):
            merged[table] = inherited[table] | changes
    sizes = merged["sizes"] if isinstance(merged["sizes"], dict) else dict(parent.sizes)
    # In a key of another size, the parent's offsets could declare secret bytes public.
    if (sizes["pk"], sizes["sk"]) != (parent.sizes.pk, parent.sizes.sk):
        merged["public_in_sk"] = stated.get("public_in_sk", [])
    if sizes["ct"] != parent.sizes.ct:
        merged["packed_in_ct"] = stated.get("packed_in_ct", [])
    if "level" in stated:
        merged["strength"] = stated.get("strength")
    return merged
