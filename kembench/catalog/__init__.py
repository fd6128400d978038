"""Finding plug-ins: manifests in, `Plugin` descriptions out."""

from kembench.catalog.catalog import Catalog
from kembench.catalog.plugin import Plugin, Scheme
from kembench.catalog.selection import select

__all__ = ["Catalog", "Plugin", "Scheme", "select"]
