"""The answers, models and waivers that the plug-ins of stored runs have today."""

import functools
from collections.abc import Mapping
from pathlib import Path

from kembench.catalog import Catalog
from kembench.catalog.catalog import find_manifest, is_library
from kembench.errors import KembenchError
from kembench.records import Entry, Run
from kembench.stages import basis
from kembench.workflows.variants import load_catalog


class Present:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._basis = functools.cache(basis.of_plugin)
        self._catalog_of = functools.cache(_manifests)

    def __call__(self, run: Run, entry: Entry) -> Mapping[str, str] | None:
        """A plug-in that the command does not name is sought in the manifests of its run."""
        plugin = self._catalog.plugins.get(entry.id)
        sources = tuple((run.request.folder or Path()) / each for each in run.request.sources)
        if plugin is None and (catalog := self._catalog_of(sources)):
            plugin = catalog.plugins.get(entry.id)
        return self._basis(plugin) if plugin else None


def _manifests(sources: tuple[Path, ...]) -> Catalog | None:
    try:
        places = [source for source in sources if source.exists()]
        manifests = [manifest for manifest in map(find_manifest, places) if manifest]
        manifests += filter(is_library, places)
        return load_catalog(manifests) if manifests else None
    except (KembenchError, OSError):
        return None
