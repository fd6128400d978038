"""Architectures and their CPU features, as schemes/common/features.toml declares them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kembench.host.files import read_toml
from kembench.host.paths import data_root


@dataclass(frozen=True)
class Architecture:
    cpuinfo: str
    header: str
    aliases: Sequence[str] = ()
    vector_signs: Sequence[str] = ()


@dataclass(frozen=True)
class Feature:
    architecture: str
    flag: str
    cpuinfo: str
    in_valgrind: bool = True
    aliases: Sequence[str] = ()
    in_names: str | None = None
    usual: bool = False
    signs: Sequence[str] = ()


def _load() -> tuple[dict[str, Architecture], dict[str, Feature]]:
    architectures, features = {}, {}
    for architecture, table in read_toml(data_root() / "schemes/common/features.toml").items():
        for name, keys in table.pop("features").items():
            features[name] = Feature(architecture, **{"cpuinfo": name, **keys})
        architectures[architecture] = Architecture(**table)
    return architectures, features


ARCHITECTURES, FEATURES = _load()


def architecture_named(word: str) -> str:
    """Our name for what another layout calls `word`. An unknown one stays as it is."""
    return next((name for name, known in ARCHITECTURES.items() if word in known.aliases), word)


def feature_named(word: str, architecture: str) -> str | None:
    """Our name for what another layout calls `word`: `aes` is a feature of x86 and one of Arm."""
    for name, feature in FEATURES.items():
        spellings = (name, feature.cpuinfo, *feature.aliases)
        if feature.architecture == architecture and word in spellings:
            return name
    return None


def compiler_flags(names: Iterable[str]) -> list[str]:
    """A compiler obeys only its last -march, so those are joined, on the newest base."""
    flags = [FEATURES[name].flag for name in names]
    plain = [flag for flag in flags if not flag.startswith("-march=")]
    marches = [flag.split("+") for flag in flags if flag.startswith("-march=")]
    if not marches:
        return plain
    base = max(words[0] for words in marches)
    extensions = dict.fromkeys(word for words in marches for word in words[1:])
    return [*plain, "+".join([base, *extensions])]
