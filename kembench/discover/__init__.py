"""Finding plug-ins: manifests in, `Plugin` descriptions out."""

from kembench.discover.catalog import Catalog
from kembench.discover.plugin import Plugin, Scheme
from kembench.discover.selection import select

__all__ = ["Catalog", "Plugin", "Scheme", "select"]
