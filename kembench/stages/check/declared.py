"""What the manifest says of a scheme, for harness/conformance/declared.cc."""

from kembench.catalog import Plugin

# NIST's levels 2 and 4 are collision searches, with the strength of the level below.
_BITS_OF_LEVEL = {1: 128, 2: 128, 3: 192, 4: 192, 5: 256}


def claimed_strength(plugin: Plugin) -> int | None:
    """In bits."""
    return plugin.scheme.entry.strength or _BITS_OF_LEVEL.get(plugin.claims.level or 0)


def declarations(plugin: Plugin) -> str:
    entry = plugin.scheme.entry
    rows: list[tuple[int, ...]] = [
        (claimed_strength(plugin) or 0, len(entry.public_in_sk), len(entry.packed_in_ct))
    ]
    rows += [(part.offset, part.bytes) for part in entry.public_in_sk]
    rows += [
        (run.first_bit, run.count, run.width, run.modulus, run.order == "big", run.signed)
        for run in entry.packed_in_ct
    ]
    return "".join(" ".join(f"{number:d}" for number in row) + "\n" for row in rows)
