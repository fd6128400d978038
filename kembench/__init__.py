"""Check and compare implementations of lattice KEMs. See docs/python.md for this API."""

from typing import TYPE_CHECKING

from kembench.errors import KembenchError, PluginFault, Refused

if TYPE_CHECKING:
    from kembench.api import LoadedPlugin, load_runs, load_samples, open_plugin, sweep

__version__ = "0.1.0"
__all__ = [
    "KembenchError",
    "LoadedPlugin",
    "PluginFault",
    "Refused",
    "load_runs",
    "load_samples",
    "open_plugin",
    "sweep",
]


def __getattr__(name: str) -> object:
    # Imported on use: the launcher reads this package before its dependencies are installed.
    if name in __all__:
        from kembench import api

        return getattr(api, name)
    raise AttributeError(f"module 'kembench' has no attribute {name!r}")
