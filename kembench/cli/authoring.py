"""The commands that write a folder for the user: new and export."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from kembench.catalog import select
from kembench.cli import options
from kembench.cli.common import print_json
from kembench.cli.settings import parse_overrides
from kembench.errors import InputError
from kembench.host.outputs import require_free, write_new_folder
from kembench.host.paths import shown
from kembench.workflows import export, languages, new
from kembench.workflows.selection import Selection
from kembench.workflows.variants import load_catalog


@click.command("new")
@click.argument("words", metavar="NAME", nargs=-1)
@click.option("--like", metavar="SCHEME", help="The scheme or plug-in to start from.")
@click.option(
    "--wrap",
    "wrapped",
    metavar="PATH",
    type=click.Path(path_type=Path),
    help="Draft a manifest for this folder of sources or shared library.",
)
@click.option(
    "--kernel",
    "kernels",
    metavar="FILE",
    multiple=True,
    help="A source file to replace. It may be repeated.",
)
@click.option("--family", is_flag=True, help="Start from a small NTRU-style KEM.")
@click.option(
    "--language",
    type=click.Choice(languages.LANGUAGES, case_sensitive=False),
    help="Start from a wrapper for code in this language.",
)
@options.settings
@options.sources
@options.destination
def new_folder(
    words: Sequence[str],
    like: str | None,
    wrapped: Path | None,
    kernels: Sequence[str],
    family: bool,
    language: str | None,
    settings: Sequence[str],
    sources: Sequence[Path],
    destination: options.Destination,
) -> int:
    """Start a variant, an implementation or a family of your own.

    \b
    Examples:
      kembench new mine --like kyber768 --set dv=5
      kembench new theirs --wrap ../their-code
      kembench new faster --like mlkem768/ref --kernel ntt
      kembench new toy --family
      kembench new crate --language rust
    """
    if len(words) != 1:
        raise InputError("new takes one name, as in: new mine --like kyber768 --set dv=5")
    folder = (destination.out or Path()) / words[0]
    if not re.fullmatch(r"[a-z0-9][a-z0-9._+-]{0,63}", name := folder.name.lower()):
        raise InputError(f"'{folder.name}' should be up to 64 of a-z, 0-9, '.', '_', '+', '-'")
    require_free(folder)
    changes, parent = parse_overrides(settings), (like or "").strip().lower() or None
    if language and (family or parent or kernels or changes):
        raise InputError("--language cannot go with --like, --family, --kernel or --set")
    if wrapped and (language or family or parent or kernels or changes):
        raise InputError("--wrap cannot go with --language, --like, --family, --kernel or --set")
    if not (language or wrapped) and (family == bool(parent) or (family and kernels)):
        raise InputError("new takes either --like SCHEME or --family; --kernel goes with --like")

    catalog = load_catalog(sources)
    if language:
        files, ids = languages.start(name, catalog, language)
    elif wrapped:
        from kembench.workflows import wrap  # it loads the importers

        files, ids = wrap.start(name, catalog, wrapped, folder)
    else:
        files, ids = new.start(name, catalog, parent, kernels, changes)
    write_new_folder(folder, files)
    if destination.json:
        print_json({"folder": str(folder.resolve()), "files": [*files], "plugins": ids})
    else:
        print(f"Wrote {shown(folder)}: {', '.join(files)}")
        arguments = ["--from", str(folder), *ids]
        if original := catalog.elsewhere.get(parent or ""):
            command = shlex.join(["kat", "--target", original.home.name, *arguments])
            print(f"To check it: kembench {command}")
        else:
            print(f"To check and time it: kembench {shlex.join(arguments)}")
    return 0


@click.command("export")
@click.argument(
    "words", metavar="SELECTOR... DIR", nargs=-1, shell_complete=options.complete_selector
)
@options.sources
@options.destination
def export_plugins(
    words: Sequence[str], sources: Sequence[Path], destination: options.Destination
) -> int:
    """Write plug-ins as SUPERCOP folders, with checksums.

    \b
    Example:
      kembench export ctru768/avx2 supercop
    """
    if len(words) < (1 if sources else 2):
        raise InputError("export takes plug-ins and a folder, as in: export ctru768/avx2 out")
    *selectors, tree = words
    selection = Selection(selectors, sources)
    plugins = selection.runnable(select(selection.catalog, selectors))
    written = []
    for each in export.export(plugins, Path(tree)):
        written.append(
            {"id": each.plugin.id, "folder": str(each.folder.resolve()), **each.checksums}
        )
        if not destination.json:
            print(f"{each.plugin.id}: {shown(each.folder)}")
    if destination.json:
        print_json(written)
    return 0 if len(written) == len(plugins) else 1
