"""An implementation that was found in a folder, in the words of a manifest."""

import platform
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.catalog.port import Port

# Folder names that say how a scheme is computed, and not which one.
IMPLEMENTATION_WORD = re.compile(
    r"(ref(erence)?|opt(imized)?|clean|portable|generic|compact|avx\w*|sse\w*|aesni|x86\w*|x64"
    r"|amd64|aarch64|arm\w*|neon|cortex\w*|m4)([-_].*)?",
    re.IGNORECASE,
)
_ARCHITECTURES = {"x86_64": ("x86_64", "amd64"), "aarch64": ("aarch64", "arm_8")}


@dataclass(frozen=True)
class Found:
    layout: str
    folder: Path
    home: Path  # implementations with one home, name and sizes are of one scheme
    scheme: str
    implementation: str
    scheme_keys: dict[str, object]
    implementation_keys: dict[str, object]
    port: Callable[[], Port]  # called only for a build
    answers: Sequence[dict[str, object]] = ()  # as in kat.toml, with the digests of one scheme
    vector_files: Sequence[Path] = ()
    obstacle: str | None = None  # why it cannot run here


def plain(name: str) -> str:
    """A scheme's name as kembench spells its own: ML-KEM-768 is mlkem768."""
    return re.sub("[^a-z0-9]", "", name.lower().replace("+", "plus"))[:48] or "kem"


def implementation_name(parts: Sequence[str]) -> str:
    return re.sub("[^a-z0-9._+]+", "-", "-".join(parts).lower()).strip("-._+")[:56] or "ref"


def is_this_architecture(name: str) -> bool:
    return name.lower() in _ARCHITECTURES.get(platform.machine(), (platform.machine(),))
