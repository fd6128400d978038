"""The shipped plug-ins, by family."""

from conftest import available

from kembench.catalog import Catalog

CATALOG = Catalog.load()
OURS = {name: plugin for name, plugin in CATALOG.plugins.items() if not plugin.entry.libraries}
FAMILIES = sorted({plugin.scheme.family for plugin in OURS.values()})


def of_family(family, selector="*"):
    return [
        name for name in available(selector) if name in OURS and OURS[name].scheme.family == family
    ]
