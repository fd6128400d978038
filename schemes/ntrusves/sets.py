"""The parameter sets by name, for the tools that run without the driver."""

import functools
import tomllib
from pathlib import Path

from .model import Model, Parameters


@functools.cache
def models() -> dict[str, Model]:
    manifest = Path(__file__).with_name("scheme.toml")
    schemes = tomllib.loads(manifest.read_text(encoding="utf-8"))["schemes"]

    def parameters(name: str) -> Parameters:
        inherited = parameters(schemes[name]["like"]) if "like" in schemes[name] else {}
        return {**inherited, **schemes[name]["parameters"]}

    return {name: Model(parameters(name)) for name in schemes}
