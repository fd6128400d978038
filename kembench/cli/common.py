"""What several commands do alike."""

import json
from collections.abc import Iterable, Sequence

from kembench.catalog import Catalog, Plugin, select
from kembench.catalog.relinking import relinked
from kembench.catalog.selection import EVERYTHING, left_out, with_stand_ins
from kembench.cli.parser import COMMANDS, MAIN_JOB, Options
from kembench.errors import InputError, ToolError
from kembench.host import system
from kembench.host.files import prepare_folder
from kembench.host.paths import Output, shown
from kembench.host.progress import say
from kembench.records import Run
from kembench.records.verdict import Status, combine


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def _default_selector(options: Options) -> str:
    if options.command in (MAIN_JOB, "bench"):
        return "@headline"
    costly = options.matrix or options.sanitize or options.fuzz  # these need further builds
    return "@covering" if costly else EVERYTHING


def selection(options: Options, catalog: Catalog) -> list[Plugin]:
    chosen = select(
        catalog,
        options.words,
        _default_selector(options),
        repeats=options.command == "bench",
        other_words=list(COMMANDS) if options.command == MAIN_JOB else (),
    )
    chosen = relinked(catalog, chosen, options.symmetric)
    headline = (
        _default_selector(options) == "@headline" and not options.words and not options.sources
    )
    return with_stand_ins(catalog, chosen) if headline else chosen


def runnable(plugins: Sequence[Plugin], options: Options) -> list[Plugin]:
    """Leaves out what this machine cannot run, unless it was asked for by name."""
    if options.target.missing_packages:
        raise ToolError(f"--target {options.target.name} {options.target.why_unavailable}")
    named = {word.lower() for word in options.words}
    for plugin in (plugin for plugin in plugins if not plugin.available):
        if plugin.id in named:
            raise InputError(f"{plugin.id} is unavailable: {plugin.why_unavailable}")
        say(f"Leaving out {plugin.id}: {plugin.why_unavailable}")
    if not (available := [plugin for plugin in plugins if plugin.available]):
        raise InputError("this machine can run none of the selected plug-ins")
    spared = [p for p in available if options.command in p.entry.left_out_of and p.id not in named]
    if spared:
        names = ", ".join(plugin.id for plugin in spared)
        cause = f"left out of {options.command} by the manifest, unless named in full: {names}"
        if len(spared) == len(available):
            raise InputError(cause)
        say(cause[0].upper() + cause[1:])
    return [plugin for plugin in available if plugin not in spared]


def require_packages(options: Options) -> None:
    if absent := system.missing(
        system.packages_for(options.command, options.target.name, options.argv)
    ):
        names = " ".join(package.name for package in absent)
        raise ToolError(f"missing: {system.describe(absent)}. On Debian: apt-get install {names}")


def prepare(options: Options, output: Output) -> None:
    """Fails now, and not after the work, if a tool or a folder is missing."""
    require_packages(options)
    files = (file.parent for file in (options.junit, options.summary) if file)
    for folder in filter(None, (output.results, output.reports, *files, options.write_rsp)):
        prepare_folder(folder)


def unless_left_out(status: int, options: Options, catalog: Catalog) -> int:
    """Selected code that could not be read has no verdict, which only a finding outweighs."""
    unread = left_out(catalog, options.words, _default_selector(options))
    if status != 0 or not unread:
        return status
    folders = ", ".join(dict.fromkeys(shown(each.folder) for each in unread))
    say(f"kembench: no verdict on what could not be read: {folders}")
    return 2


def exit_status(runs: Iterable[Run]) -> int:
    return {Status.FAIL: 1, Status.NOT_CHECKED: 2}.get(combine(run.status for run in runs), 0)
