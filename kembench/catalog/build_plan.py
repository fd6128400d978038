"""How a folder in somebody else's layout is compiled."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class SourceGroup:
    """Sources that are compiled alike."""

    sources: tuple[Path, ...]
    flags: tuple[str, ...] = ()
    include: tuple[Path, ...] = ()
    headers: Mapping[str, str] = field(default_factory=dict)  # generated, and searched first
    c_as_cxx: bool = False


@dataclass(frozen=True)
class BuildPlan:
    units: tuple[SourceGroup, ...]
    symmetric: str
    common: tuple[str, ...] = ()  # files of schemes/common/
    libraries: tuple[str, ...] = ()  # linked only if the code does call them
    with_our_fips202: "BuildPlan | None" = None  # where the whole interface can be exchanged
    archived: bool = False  # only the files that are needed are linked, as from an archive
