"""Which plug-ins a command works on."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from kembench.catalog import Catalog, Plugin, select
from kembench.catalog.relinking import relinked
from kembench.catalog.selection import EVERYTHING, left_out, with_stand_ins
from kembench.errors import InputError, ToolError
from kembench.host.paths import shown
from kembench.host.progress import say
from kembench.host.targets import NATIVE, Target
from kembench.workflows.variants import load_catalog

HEADLINE, COVERING = "@headline", "@covering"
_NAMED = 4  # of the plug-ins that are left out for one cause; `list` shows them all

Piece = TypeVar("Piece")


@dataclass(frozen=True)
class Selection:
    words: Sequence[str] = ()
    sources: Sequence[Path] = ()
    symmetric: str = "theirs"
    target: Target = NATIVE
    default: str = EVERYTHING  # the selector where there is neither a word nor a source

    @functools.cached_property
    def catalog(self) -> Catalog:
        return load_catalog(self.sources, self.target)

    @functools.cached_property
    def by_id(self) -> dict[str, Plugin]:
        """Every plug-in, and the twins that --symmetric makes of the selected ones."""
        return self.catalog.plugins | {plugin.id: plugin for plugin in self.plugins()}

    @property
    def named(self) -> set[str]:
        return {word.lower() for word in self.words}

    def plugins(self, *, repeats: bool = False, other_words: Sequence[str] = ()) -> list[Plugin]:
        """`other_words` are offered too when a word matches nothing."""
        chosen = select(
            self.catalog, self.words, self.default, repeats=repeats, other_words=other_words
        )
        chosen = relinked(self.catalog, chosen, self.symmetric)
        if self.default == HEADLINE and not self.words and not self.sources:
            return with_stand_ins(self.catalog, chosen)
        return chosen

    def runnable(self, plugins: Sequence[Plugin], stage: str | None = None) -> list[Plugin]:
        """Leaves out what this machine cannot run, unless it was asked for by name.

        For a command of one stage, it also leaves out what a manifest excuses from that stage.
        """
        if self.target.missing_packages:
            raise ToolError(f"--target {self.target.name} {self.target.why_unavailable}")
        by_cause: dict[str | None, list[str]] = {}
        for plugin in (plugin for plugin in plugins if not plugin.available):
            if plugin.id in self.named:
                raise InputError(f"{plugin.id} is unavailable: {plugin.why_unavailable}")
            by_cause.setdefault(plugin.why_unavailable, []).append(plugin.id)
        for why, ids in by_cause.items():
            more = f" and {len(ids) - _NAMED} more" if len(ids) > _NAMED else ""
            say(f"Leaving out {', '.join(ids[:_NAMED])}{more}: {why}")
        available = [plugin for plugin in plugins if plugin.available]
        if not available:
            raise InputError("this machine can run none of the selected plug-ins")
        spared = [p for p in available if stage in p.entry.left_out_of and p.id not in self.named]
        if spared:
            names = ", ".join(plugin.id for plugin in spared)
            cause = f"out of {stage} by the manifest, unless named in full: {names}"
            if len(spared) == len(available):
                raise InputError(f"left {cause}")
            say(f"Left {cause}")
        return [plugin for plugin in available if plugin not in spared]

    def exit_status(self, status: int) -> int:
        """Selected code that could not be read has no verdict, which only a finding outweighs."""
        unread = left_out(self.catalog, self.words, self.default)
        if status != 0 or not unread:
            return status
        folders = ", ".join(dict.fromkeys(shown(each.folder) for each in unread))
        say(f"kembench: no verdict on what could not be read: {folders}")
        return 2


def share_of(work: Sequence[Piece], shard: tuple[int, int] | None) -> list[Piece]:
    index, count = shard or (1, 1)
    if count > len(work):
        raise InputError(f"--shard {index}/{count}: there are only {len(work)} pieces of work")
    return list(work[index - 1 :: count])
