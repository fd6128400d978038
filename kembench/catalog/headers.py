"""The headers that a plug-in's sources include, and which files `replace` can name."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from kembench.catalog.plugin import Plugin, source_name

INCLUDE = re.compile(
    r'^(?P<directive>[ \t]*(?:#[ \t]*|\.)include[ \t]*)(?P<quote>["<])(?P<name>[^">\n]+)[">]'
    # This comment says that the header holds the body of the including file's routines.
    r"(?P<kernel_code>[ \t]*/\* kernel code \*/)?",
    re.MULTILINE,
)


def text_of(plugin: Plugin, file: Path) -> str:
    """What the plug-in compiles for `file`: its own text, or that of its replacement."""
    replacements = {original: new for new, original in plugin.replaced.items()}
    return replacements.get(file, file).read_text("utf-8-sig", "surrogateescape")


def find(plugin: Plugin, includer: Path, include: re.Match[str]) -> Path | None:
    """The header that the compiler takes, by its original's path. None for the system's."""
    folders = [plugin.scheme.root / "schemes", plugin.manifest.parent, *plugin.include]
    if include["quote"] == '"':
        folders = [includer.parent, plugin.replaced.get(includer, includer).parent, *folders]
    folders += [new.parent for new in replaced_headers(plugin)]
    places = (Path(os.path.normpath(folder / include["name"])) for folder in folders)
    return next((place for place in places if place.is_file()), None)


def replaced_headers(plugin: Plugin) -> dict[Path, Path]:
    """The original of each new file that is not compiled by itself."""
    return {new: old for new, old in plugin.replaced.items() if new not in plugin.sources}


def _included(plugin: Plugin, file: Path, *, kernel_code: bool = False) -> Iterator[Path]:
    if not file.is_file():  # a folder of Java sources
        return
    for include in INCLUDE.finditer(text_of(plugin, file)):
        wanted = include["kernel_code"] or not kernel_code
        if wanted and (header := find(plugin, file, include)):
            yield header


def reached(plugin: Plugin, files: Iterable[Path], *, kernel_code: bool = False) -> list[Path]:
    """The headers that these files include, at any depth and under any #if.

    With `kernel_code`, only the includes that are marked so are followed.
    """
    found: dict[Path, None] = {}
    waiting = list(files)
    while waiting:
        for header in _included(plugin, waiting.pop(0), kernel_code=kernel_code):
            if header not in found:
                found[header] = None
                waiting.append(header)
    return list(found)


def replaceable(plugin: Plugin) -> dict[str, Path]:
    """The sources and then their headers, by name.

    Other headers of schemes/common than kernel code are left out, as its files would not see a
    replacement.
    """
    schemes = plugin.scheme.root / "schemes"
    files = {source_name(plugin, source): source for source in plugin.sources}
    kernel_code = reached(plugin, plugin.sources, kernel_code=True)
    for header in reached(plugin, plugin.sources):
        if not header.is_relative_to(schemes / "common"):
            files[source_name(plugin, header)] = header
        elif header in kernel_code:
            files[str(header.relative_to(schemes))] = header
    return files
