"""A family's analysis.py: finding it, and calling it with errors that a user can act on."""

import contextlib
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from kembench.analyze.figures import Failure, Security
from kembench.analyze.instance import Instance
from kembench.analyze.parameters import Parameters
from kembench.analyze.sparse import estimate
from kembench.catalog import Scheme
from kembench.catalog.manifest import Sizes
from kembench.errors import InputError, suggest
from kembench.host.files import folder_digest
from kembench.host.paths import data_root, short_digest, shown
from kembench.host.schema import validate
from kembench.runner.model import explained, import_file

FILE_NAME = "analysis.py"
DERIVATION_FILE_NAME = "derivation.py"
ALL_NOISE = "eta"


def place_of(scheme: Scheme) -> Path:
    """Where the scheme's analysis is, if it has one."""
    while not scheme.model and scheme.parent and not scheme.manifest.with_name(FILE_NAME).exists():
        scheme = scheme.parent
    return (scheme.model or scheme.manifest).with_name(FILE_NAME)


@dataclass(frozen=True)
class Family:
    path: Path
    scheme: str

    @classmethod
    def of(cls, scheme: Scheme) -> "Family":
        path = place_of(scheme)
        if not path.is_file():
            raise InputError(f"{scheme.name} has no analysis: {shown(path)} does not exist")
        return cls(path, scheme.name)

    def key(self, *parts: object) -> str:
        """Changes with the parts, and with any source that a figure can depend on."""
        folders = Path(__file__).parent, data_root() / "schemes", self.path.parent
        return short_digest(*map(folder_digest, folders), repr(parts))

    def complete(self, stated: Parameters, overrides: Parameters) -> dict[str, int | str]:
        """With what follows from the overrides, as far as the family's code takes them."""
        changes = self.checked(stated, overrides)
        parameters = self._with_defaults(stated) | changes
        with contextlib.suppress(InputError):  # an analysis may cover more than the code
            return self.derived(parameters, changes) if changes else parameters
        return parameters

    def derived(self, parameters: Parameters, given: Collection[str]) -> dict[str, int | str]:
        """The parameters with what follows from those given. Refuses what the code cannot take."""
        if not self._derivation.is_file():
            return dict(parameters)
        with self._calling(self._derivation) as module:
            needed = dict(module.derive(dict(parameters), set(given)))
            for name, value in needed.items():
                if name in given and parameters[name] != value:
                    cause = f"with the other parameters, {name} = {value} works"
                    raise InputError(f"the code cannot take {name} = {parameters[name]}: {cause}")
        return {**parameters, **needed}

    def claims(self, parameters: Parameters) -> dict[str, bool | str]:
        """Those keys of a scheme's manifest that depend on its parameters."""
        if not self._derivation.is_file():
            return {}
        with self._calling(self._derivation) as module:
            return dict(module.claims(dict(parameters))) if hasattr(module, "claims") else {}

    @property
    def _derivation(self) -> Path:
        return self.path.with_name(DERIVATION_FILE_NAME)

    def _with_defaults(self, stated: Parameters) -> dict[str, int | str]:
        with self._calling() as module:
            return {**getattr(module, "DEFAULTS", {}), **stated}

    def checked(self, stated: Parameters, overrides: Parameters) -> dict[str, int | str]:
        """The overrides, with `eta` spelt out."""
        known, changes = self._with_defaults(stated), dict(overrides)
        if ALL_NOISE in changes and ALL_NOISE not in known and (names := self.noise(known)):
            width = changes.pop(ALL_NOISE)
            changes = dict.fromkeys(names, width) | changes
        for name, value in changes.items():
            if name not in known:
                hint = suggest(name, known) + f" It has {', '.join(known)}."
                raise InputError(f"{self.scheme} has no parameter '{name}'.{hint}")
            if type(value) is not type(known[name]):
                kind = {bool: "true or false", int: "an integer"}.get(type(known[name]), "a word")
                raise InputError(f"{self.scheme}: {name} should be {kind}, not {value}")
        return changes

    def offers(self, function: str) -> bool:
        with self._calling() as module:
            return hasattr(module, function)

    def sizes(self, parameters: Parameters) -> Sizes:
        with self._calling() as module:
            return validate(Sizes, module.sizes(dict(parameters)), self.path, "sizes")

    def failures(self, parameters: Parameters) -> list[Failure]:
        with self._calling() as module:
            return [Failure.model_validate(figure) for figure in module.failures(dict(parameters))]

    def problems(self, parameters: Parameters) -> list[Instance]:
        with self._calling() as module:
            return list(module.problems(dict(parameters)))

    def security(self, parameters: Parameters) -> list[Security]:
        with self._calling() as module:
            return [s for instance in module.problems(dict(parameters)) for s in estimate(instance)]

    def noise(self, parameters: Parameters) -> list[str]:
        with self._calling() as module:
            names = list(module.noise(dict(parameters))) if hasattr(module, "noise") else []
            for name in names:
                if not isinstance(parameters.get(name), int):
                    raise ValueError(f"noise() names {name!r}, which is no integer parameter")
            return names

    def trial(self, parameters: Parameters, rng: np.random.Generator) -> int:
        with self._calling() as module:
            wrong = int(module.trial(dict(parameters), rng))
            if wrong < 0:
                raise ValueError(f"trial() returned {wrong}, which is no count")
            return wrong

    def figure(self, parameters: Parameters, name: str) -> float | None:
        with self._calling() as module:
            value = module.figure(dict(parameters), name) if hasattr(module, "figure") else None
            if value is None:
                return None
            if not (isinstance(value, Real) and math.isfinite(value)):
                raise ValueError(f"figure() returned {value!r} for {name}: not a finite number")
            return float(value)

    @contextlib.contextmanager
    def _calling(self, path: Path | None = None) -> Iterator[Any]:
        try:
            with explained(path or self.path):
                yield import_file(path or self.path)
        except InputError as error:
            raise InputError(f"{self.scheme}: {error}") from None
