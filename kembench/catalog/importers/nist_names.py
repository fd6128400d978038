"""What the folders of a NIST package say about the scheme and the implementation in them."""

import re
from dataclasses import dataclass
from pathlib import Path

from kembench.catalog.importers.names import IMPLEMENTATION_WORD, implementation_name, plain

_PART = re.compile(r"(reference|optimi[sz]ed|additional|alternat\w+)[_ -]implementations?", re.I)
# As in AVX_Implementation_KEM and TiMER_reference_implementation.
_LOOSE_PART = re.compile(
    r"(?:(?P<scheme>.+)[_ -])??"
    r"(?P<how>ref(?:erence)?|optimi[sz]ed|avx\w*?|neon|arm\w*?|cortex-?\w+?)"
    r"[_ -]implementations?(?:[_ -](?P<after>.+))?",
    re.IGNORECASE,
)
_KINDS = ("ref", "opt")
_FILLER = ("crypto_kem", "kem", "src")


def package_of(folder: Path) -> Path | None:
    """The folder that holds Reference_Implementation and its siblings."""
    return next((up.parent for up in (folder, *folder.parents) if _PART.fullmatch(up.name)), None)


def loose_package_of(folder: Path) -> Path | None:
    """As `package_of`, for parts whose names only resemble NIST's."""
    near = (folder, *folder.parents[:4])
    return next((up.parent for up in near if _LOOSE_PART.fullmatch(up.name)), None)


@dataclass(frozen=True)
class Names:
    home: Path
    scheme: str | None  # if a folder gives it
    qualifiers: tuple[str, ...]  # as the 90s of kem-90s
    implementation: str

    @classmethod
    def of(cls, folder: Path) -> "Names":
        package = package_of(folder) or loose_package_of(folder)
        if package:
            parts = [name for part in folder.relative_to(package).parts for name in _split(part)]
        elif folder.parent.parent.name == "crypto_kem":
            parts = [folder.parent.name, folder.name]
        else:
            parts = [folder.name]
        parts = [name for name in parts if name.lower() not in _FILLER]
        qualified = [name for name in parts if package and re.match("(?i)kem[-_].", name)]
        how = [name for name in parts if IMPLEMENTATION_WORD.fullmatch(name)]
        which = [name for name in parts if name not in (*how, *qualified)]
        if package and how and (kind := parts[0]) in _KINDS:
            how = [kind, *(word for word in how if not word.lower().startswith(kind))]
        elif package and how[1:] and how[1].startswith(how[0]):  # as Cortex-M and Cortex-M4
            how = how[1:]
        words = [*how, *which[:-1]] or (["additional"] if package else [])
        return cls(
            home=package or folder.parent,
            scheme=which[-1] if which else None,
            qualifiers=tuple(plain(name[len("kem-") :]) for name in qualified),
            implementation=implementation_name(words),
        )

    def scheme_name(self, title: str | None, level: str | None) -> str:
        """`level` tells apart the parameter sets of one folder; it is None if there is one."""
        title = title and re.sub("(?i)[-_ ]kem$", "", title)
        name = plain(level or self.scheme or title or self.home.name)
        if level and title:
            name = plain(title)
        return "-".join([name, *(word for word in self.qualifiers if word not in name)])[:56]


def _split(part: str) -> list[str]:
    """A part of a package as the plain folder names that would say the same."""
    if _PART.fullmatch(part):
        return [kind for kind in _KINDS if part.lower().startswith(kind)]
    if loose := _LOOSE_PART.fullmatch(part):
        how = next((k for k in _KINDS if loose["how"].lower().startswith(k)), loose["how"])
        return [name for name in (how, loose["scheme"], loose["after"]) if name]
    return [part]
