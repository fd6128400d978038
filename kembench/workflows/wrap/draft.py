"""The text of a drafted manifest."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.catalog import Catalog, Scheme
from kembench.catalog.importers.names import plain
from kembench.catalog.manifest import KEM_BUFFERS
from kembench.workflows.wrap.interface import USUAL_ARGUMENTS, Interface

GUESS = "# guess:"
_WIDTH = 100


@dataclass(frozen=True)
class Wrapped:
    """One parameter set, and the keys that say where its code is."""

    interface: Interface
    keys: Mapping[str, str | Sequence[str]]


def path_from(folder: Path, path: Path) -> str:
    """Relative, so that the two folders can move together, unless they share only the root."""
    start = folder.resolve()
    apart = os.path.commonpath([start, path]) == path.anchor
    return str(path) if apart else os.path.relpath(path, start)


def named_scheme(interface: Interface, catalog: Catalog) -> Scheme | None:
    """The built-in scheme that the functions are named after, if the sizes do not contradict."""
    fitting = [
        scheme
        for scheme in catalog.schemes.values()
        if scheme.built_in
        and re.search(rf"{re.escape(plain(scheme.name))}(?!\d)", plain(interface.stem[-48:]))
        and interface.sizes.items() <= scheme.lengths.items()
    ]
    return max(fitting, key=lambda scheme: len(scheme.name), default=None)


def manifest(
    name: str, source: str, parts: Sequence[Wrapped], catalog: Catalog
) -> tuple[str, list[str]]:
    """The text, and the names of its plug-ins."""
    lines = [
        f"# Drafted by `kembench new --wrap` from {_quoted(source)}.",
        "# Check what is marked as a guess. kembench's docs/importing.md is the guide.",
        "format = 1",
    ]
    taken: list[str] = []
    for part in parts:
        interface = part.interface
        built_in = named_scheme(interface, catalog)
        if built_in and built_in.name not in taken:
            scheme = built_in.name
            interface.guess("schemes", _why_built_in(built_in, catalog))
        else:
            scheme = _free_name(name, interface, len(parts), [*catalog.schemes, *taken])
            lines += ["", f"[schemes.{_key(scheme)}]", *_sizes(interface)]
        taken.append(scheme)
        table = f"implementations.{_key(name if len(parts) == 1 else scheme)}"
        keys = {"name": name} if len(parts) > 1 else {}
        lines += ["", f"[{table}]"]
        for key, value in {**keys, "schemes": [scheme], **part.keys}.items():
            lines += _guesses(interface, key)
            lines += _assignment(key, value) if value else []
        lines += _functions(table, interface)
    return "\n".join(lines) + "\n", [f"{scheme}/{name}" for scheme in taken]


def _why_built_in(scheme: Scheme, catalog: Catalog) -> str:
    alike = (each.name for each in catalog.schemes.values() if each.lengths == scheme.lengths)
    others = ", ".join(name for name in alike if name != scheme.name)
    why = f"the functions are named after {scheme.name}, so `kat` holds it to that scheme's answers"
    return f"{why}; the same sizes have {others}" if others else why


def _free_name(name: str, interface: Interface, count: int, taken: Sequence[str]) -> str:
    level = "".join(re.findall(r"\d+", interface.stem)[-1:]) or str(interface.sizes.get("pk", ""))
    stem = name[:48] if count == 1 else f"{name[:48]}-{level}"
    names = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 3)))
    return next(each for each in names if each not in taken)


def _sizes(interface: Interface) -> list[str]:
    if unknown := [part for part in KEM_BUFFERS if part not in interface.sizes]:
        interface.guess("sizes", f"nothing gives {', '.join(unknown)}: put the bytes in place of 0")
    sizes = ", ".join(f"{part} = {interface.sizes.get(part, 0)}" for part in KEM_BUFFERS)
    return [*_guesses(interface, "sizes"), f"sizes = {{ {sizes} }}"]


def _functions(table: str, interface: Interface) -> list[str]:
    calls = interface.calls()
    names = {operation: function.name for operation, function in interface.functions.items()}
    usual = {op: f"{names[op]}({', '.join(words)})" for op, words in USUAL_ARGUMENTS.items()}
    if calls == usual:
        symbols = (f"symbols.{operation} = {_quoted(name)}" for operation, name in names.items())
        return [*_guesses(interface, "calls"), *symbols]
    if any(not call.startswith(("void ", "bool ")) for call in calls.values()):
        interface.guess("calls", "a result of 0 means success; if 1 does, append `== 1`")
    assignments = (f"{operation} = {_quoted(call)}" for operation, call in calls.items())
    return ["", f"[{table}.calls]", *_guesses(interface, "calls"), *assignments]


def _guesses(interface: Interface, key: str) -> list[str]:
    texts = dict.fromkeys(interface.guesses.get(key, ()))
    return [f"{GUESS} {re.sub('[^ -~]', '?', text)}" for text in texts]


def _assignment(key: str, value: str | Sequence[str]) -> list[str]:
    if isinstance(value, str):
        return [f"{key} = {_quoted(value)}"]
    line = f"{key} = [{', '.join(map(_quoted, value))}]"
    if len(line) <= _WIDTH:
        return [line]
    return [f"{key} = [", *(f"    {_quoted(each)}," for each in value), "]"]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name) else _quoted(name)
