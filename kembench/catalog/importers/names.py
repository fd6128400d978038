"""What the names of other people's folders say."""

import re
from collections.abc import Sequence

# Folder names that say how a scheme is computed, and not which one.
IMPLEMENTATION_WORD = re.compile(
    r"(ref(erence)?|opt(imized)?|clean|portable|generic|compact|avx\w*|sse\w*|aesni|x86\w*|x64"
    r"|amd64|aarch64|arm\w*|neon|cortex\w*|m4)([-_].*)?",
    re.IGNORECASE,
)
# The first that matches counts, so that armv7-neon is not taken for 64-bit code.
_ARM_WORDS = {
    "cortex-m4": r"m4|cortex-?m4",
    "arm": r"armv[4-7]|arm32|cortex-?m\d+",
    "aarch64": r"aarch64|arm(v[89]|64)?|neon|cortex",
}


def plain(name: str) -> str:
    """A scheme's name as kembench spells its own: ML-KEM-768 is mlkem768."""
    return re.sub("[^a-z0-9]", "", name.lower().replace("+", "plus"))[:48] or "kem"


def implementation_name(parts: Sequence[str]) -> str:
    return re.sub("[^a-z0-9._+]+", "-", "-".join(parts).lower()).strip("-._+")[:56] or "ref"


def architectures_in(name: str) -> tuple[str, ...]:
    """For an implementation that states none. Code for x86 is known by its features."""
    for architecture, words in _ARM_WORDS.items():
        if re.search(f"(?<![a-z])({words})(?![a-z])", name):
            return (architecture,)
    return ()
