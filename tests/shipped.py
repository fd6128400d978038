"""The shipped plug-ins, by family."""

from conftest import available

from kembench.catalog import Catalog

CATALOG = Catalog.load()
# The yardsticks and the hybrids are no lattice families, and have tests of their own.
OURS = {
    name: plugin
    for name, plugin in CATALOG.plugins.items()
    if not plugin.entry.libraries and plugin.scheme.family not in ("openssl", "hybrid")
}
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
