"""Whether two builds are the same code, and whether the base's is really the base's."""

import hashlib
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from kembench.build import Binary, recipes
from kembench.build.macros import MacroScan
from kembench.catalog import Plugin
from kembench.host.files import file_sha256
from kembench.host.paths import build_root, data_root, shown
from kembench.stages import basis
from kembench.workflows.regress.trees import Trees

_SYSTEM = ("/usr/lib", "/usr/lib64", "/lib", "/lib64")
_SHIPPED = ("schemes", "harness", "ctcheck")  # which both sides get from the head


def may_differ(base: Plugin, head: Plugin, scan: MacroScan) -> bool:
    """False only where the sources show, without a build, that there is nothing to compare."""
    if base.origin == head.origin or answers_differ(base, head):
        return True
    return _source_key(base, scan) != _source_key(head, scan)


def answers_differ(base: Plugin, head: Plugin) -> bool:
    return basis.expected_answers(base) != basis.expected_answers(head)


def _source_key(plugin: Plugin, scan: MacroScan) -> object:
    """Equal for two built-in plug-ins only if they must compile to the same code."""
    root = plugin.scheme.root
    if plugin.parts:  # its own sources include a generated header
        return plugin
    if plugin.library or plugin.replaced or not plugin.manifest.is_relative_to(root / "schemes"):
        return plugin
    read = {}
    for source in (*plugin.sources, *plugin.common):
        files = scan.reached(source, [root / "schemes", plugin.manifest.parent, *plugin.include])
        if files is None or not all(file.is_relative_to(root) for file in files):
            return plugin
        texts = {file.relative_to(root): file.read_bytes() for file in files}
        if any(
            b".inc" in text for text in texts.values()
        ):  # the assembler's, which the scan misses
            return plugin
        read[source.relative_to(root)] = texts
    return list(read.items()), recipes.definitions(plugin), plugin.entry


def loaded_key(binary: Binary) -> object:
    """Of the code and data that the loader maps, and of how the harness calls them."""
    libraries = sorted(_loaded_digest(each.path) for each in binary.dependencies)
    plugin = binary.plugin
    interface = plugin.symbols, plugin.scheme.lengths, plugin.adapter
    return _loaded_digest(binary.library), libraries, interface


def _loaded_digest(library: Path) -> str:
    digest = hashlib.sha256()
    try:
        with library.open("rb") as file:
            sections = [
                section
                for section in ELFFile(file).iter_sections()
                # The build ID is a digest of the debug information too.
                if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and section["sh_type"] != "SHT_NOTE"
            ]
            for section in sections:
                digest.update(repr((section.name, section["sh_addr"], section["sh_size"])).encode())
                digest.update(section.data())
    except ELFError:
        sections = []
    return digest.hexdigest() if sections else file_sha256(library)


def why_not_the_base(trees: Trees, base: Binary, head: Binary) -> str | None:
    """Set if the base's build has code of the working tree in it."""
    if base.library == head.library:
        return "both sides name one prebuilt library; give the manifest a 'build' command"
    root = trees.repository.root
    for file in _foreign_files(base):
        if file.is_relative_to(root):
            original = trees.base_folder / file.relative_to(root)
            if not original.is_file() or file_sha256(original) != file_sha256(file):
                return (
                    f"the base uses {shown(file)} of the working tree, which differs from its own"
                )
    return None


def why_sameness_says_nothing(trees: Trees, base: Binary) -> str | None:
    """Set if code lies outside the repository, where both sides get today's version of it."""
    listed = {
        *base.plugin.sources,
        *base.archives,
        *(each.path.resolve() for each in base.dependencies),
    }
    for file in _foreign_files(base):
        is_named = file in listed or any(map(file.is_relative_to, base.plugin.include))
        if is_named and not file.is_relative_to(trees.repository.root):
            return (
                f"both sides use {shown(file)}, which is outside the repository, so a change in "
                "it cannot be seen; bring it in, as a submodule for example"
            )
    return None


def _foreign_files(binary: Binary) -> list[Path]:
    """Those that are neither made for this build, nor kembench's, nor the system's."""
    files = [
        *binary.sources,
        *binary.archives,
        *(each.path.resolve() for each in binary.dependencies),
    ]
    known = [build_root(), *(data_root() / name for name in _SHIPPED), *map(Path, _SYSTEM)]
    return [file for file in files if not any(map(file.is_relative_to, known))]
