"""The files that `new` starts a folder with."""

import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from kembench.analyze import Parameters
from kembench.catalog import Catalog, Plugin, Scheme, headers
from kembench.catalog.catalog import MANIFEST_NAME
from kembench.errors import InputError, suggest
from kembench.host.paths import data_root, shown
from kembench.host.progress import say
from kembench.workflows.new_variant import Variant, require_buildable, work_out

STARTER = data_root() / "schemes" / "starter" / "starter.toml"
_NOTICEABLE_LOG2 = -24

Files = dict[str, str]


def _inline(table: Mapping[str, object]) -> str:
    return f"{{ {', '.join(f'{key} = {json.dumps(value)}' for key, value in table.items())} }}"


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name) else json.dumps(name)


def _header(name: str, outside: Path | None) -> str:
    """An outside parent has to be read before its variant."""
    named = f"from = [{json.dumps(str(outside), ensure_ascii=False)}]\n" if outside else ""
    return f"# From {name}. kembench's docs/variants.md is the guide.\nformat = 1\n{named}\n"


def _variant_manifest(name: str, parent: Scheme, variant: Variant) -> str:
    text = _header(parent.name, None if parent.built_in else parent.manifest)
    text += f'[schemes.{_key(name)}]\nlike = "{parent.name}"\n'
    sizes = _inline(variant.sizes.model_dump(exclude_none=True))
    text += f"sizes = {sizes} # `analyze` says what the parameters give\n"
    for key, claim in variant.claims.items():
        text += f"{key} = {json.dumps(claim)}\n"
    text += f"\n[schemes.{_key(name)}.parameters]\n"
    for key, value in parent.parameters.items():
        if key in variant.given:
            text += f"{key} = {json.dumps(variant.given[key])}\n"
        elif key in variant.derived:
            text += f"{key} = {json.dumps(variant.derived[key])} # follows from the others\n"
        else:
            text += f"# {key} = {json.dumps(value)}\n"
    return text


def _plugins_of(manifest: str) -> list[Plugin]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, MANIFEST_NAME).resolve()
        path.write_text(manifest, "utf-8")
        try:
            return Catalog.load([path]).outside
        except InputError as error:  # the user has no such file
            raise InputError(str(error).removeprefix(f"{shown(path)}: ")) from None


def variant(name: str, parent: Scheme, changes: Parameters) -> tuple[Files, list[Plugin]]:
    worked_out = work_out(parent, changes)
    manifest = _variant_manifest(name, parent, worked_out)
    plugins = [plugin for plugin in _plugins_of(manifest) if plugin.scheme.name == name]
    if changes:
        require_buildable(plugins)
    if derived := [f"{key} = {value}" for key, value in worked_out.derived.items()]:
        say(f"It follows that {', '.join(derived)}.")
    if worked_out.weakness:
        say(f"It does not get the level of {parent.name}, since {worked_out.weakness}.")
    if (log2 := worked_out.log2_failure) is not None and log2 > _NOTICEABLE_LOG2:
        say(f"About one decryption in {2**-log2:,.0f} fails, which the checks may run into.")
    return {MANIFEST_NAME: manifest}, plugins


def _named_file(word: str, original: Plugin, files: Mapping[str, Path]) -> Path:
    """A file is named as `replace` would name it. A source or kernel code may go by its stem."""
    kernel_code = headers.reached(original, original.sources, kernel_code=True)
    word = word.lower()
    for name, file in files.items():
        if name.lower() == word:
            return file
    for candidates in (original.sources, kernel_code):
        matches = [file for file in candidates if word in (file.name.lower(), file.stem.lower())]
        if len(matches) > 1:  # the back end's file is meant, rather than shared code of that name
            folders = original.backend.chain if original.backend else [original.implementation]
            matches = [file for file in matches if file.parent.name in folders]
        if len(matches) == 1:
            return matches[0]
    raise InputError(f"--kernel should name a file of {original.id}: {', '.join(files)}")


def implementation(name: str, original: Plugin, kernels: Sequence[str]) -> Files:
    """Copies the files named, and the headers that hold their kernel code."""
    replaceable = headers.replaceable(original)
    chosen = [_named_file(word, original, replaceable) for word in kernels or [""]]
    chosen += headers.reached(original, chosen, kernel_code=True)
    files: Files = {}
    replaced = {}
    for key, file in replaceable.items():
        if file not in chosen:
            continue
        if file.name in files:
            raise InputError(f"--kernel would copy two files named {file.name}; choose one")
        files[file.name] = file.read_text("utf-8", "surrogateescape")
        replaced[json.dumps(key)] = file.name
    text = _header(original.id, None if original.built_in else original.origin)
    text += f'[implementations.{_key(name)}]\nlike = "{original.id}"\n'
    return {MANIFEST_NAME: f"{text}replace = {_inline(replaced)}\n", **files}


def family(name: str, changes: Parameters) -> Files:
    starter = Catalog([STARTER]).schemes["starter"]
    sizes = work_out(starter, changes).sizes.model_dump(exclude_none=True)
    text = STARTER.read_text("utf-8").replace("schemes.starter", f"schemes.{_key(name)}")
    text = text.replace(_inline(starter.lengths), _inline(sizes))
    for key, value in changes.items():
        text = re.sub(rf"(?m)^{key} = \S+", f"{key} = {json.dumps(value)}", text)
    files = {
        str(file.relative_to(STARTER.parent)): file.read_text("utf-8")
        for file in sorted(STARTER.parent.rglob("*"))
        if file.suffix in (".c", ".h", ".py")
    }
    table = STARTER.with_name("table.toml").read_text("utf-8").replace("starter", name)
    return {MANIFEST_NAME: text, "table.toml": table, **files}


def _parent(catalog: Catalog, like: str) -> list[Plugin]:
    """The plug-ins with sources that `--like` names."""
    named = [p for p in catalog.plugins.values() if like in (p.id, p.scheme.name)]
    if like in catalog.elsewhere:
        named = [catalog.elsewhere[like]]
    if not named:
        hint = suggest(like, catalog.plugins if "/" in like else catalog.schemes)
        raise InputError(f"--like: there is no scheme or plug-in '{like}'.{hint}")
    if not (with_sources := [p for p in named if p.sources and not (p.entry.like or p.parts)]):
        raise InputError(f"--like: {like} does not list sources of its own in a manifest")
    return with_sources


def start(
    name: str, catalog: Catalog, like: str | None, kernels: Sequence[str], changes: Parameters
) -> tuple[Files, list[str]]:
    """The files, and the plug-ins to compare first. Without `like`, it is a new family."""
    if like and ("/" in like or kernels):
        original = _parent(catalog, like)[0]
        if changes:
            raise InputError("--set makes a new scheme; it goes with --like SCHEME and no --kernel")
        if (id := f"{original.scheme.name}/{name}") in catalog.plugins | catalog.elsewhere:
            raise InputError(f"there is a plug-in {id} already")
        return implementation(name, original, kernels), [original.id, id]
    if name in catalog.schemes:
        raise InputError(f"there is a scheme {name} already")
    if like is None:
        return family(name, changes), [f"{name}/ref"]
    plugins = _parent(catalog, like)
    files, made = variant(name, plugins[0].scheme, changes)
    ours = max(made, key=lambda plugin: _preference(plugin, catalog))
    counterpart = next((p for p in plugins if p.implementation == ours.implementation), plugins[0])
    return files, [counterpart.id, ours.id]


def _preference(plugin: Plugin, catalog: Catalog) -> int:
    """Highest for the furthest back end that this machine can run."""
    backend = catalog.backends.get(plugin.implementation)
    return len(backend.chain) if backend and plugin.available else 0
