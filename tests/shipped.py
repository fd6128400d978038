"""The shipped plug-ins, by family."""

from conftest import available

from kembench.catalog import Catalog

CATALOG = Catalog.load()
OURS = {name: plugin for name, plugin in CATALOG.plugins.items() if not plugin.entry.libraries}
FAMILIES = sorted({plugin.scheme.family for plugin in OURS.values()})
# The variants of the CTRU paper, for which there is no outside code.
APPENDIX_C = [
    *("cntr768-compressed", "cntr768-lifted", "cntr768-masked", "ctru768-uncoded", "ctru768-ntru"),
    *("cntr512-negacyclic", "cntr761-ntruprime", "cntr768-q4096"),
]


def of_family(family, selector="*"):
    return [
        name for name in available(selector) if name in OURS and OURS[name].scheme.family == family
    ]
