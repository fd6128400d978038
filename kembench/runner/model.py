"""A family's model.py, behind the same interface as a plug-in."""

import contextlib
import functools
import importlib
import sys
import threading
import traceback
import types
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from kembench.catalog import Scheme
from kembench.errors import KembenchError, ToolError
from kembench.host.paths import short_digest, shown
from kembench.runner.calls import Callee, Coins, Reply, flip, signature
from kembench.runner.parts import Part
from kembench.runner.seed_keys import SeedKeyModel

_ENCRYPTION_METHODS = {"keypair": "keypair", "enc": "encrypt", "dec": "decrypt"}
_REMEMBERED_BYTES = 1 << 18  # of one case; some hundred cases are kept
_IMPORTING = threading.Lock()


def package_name(path: Path) -> str:
    return f"kembench_family_{short_digest(str(path.parent))}"


def import_file(path: Path) -> types.ModuleType:
    """Imports the file within a package of its own, leaving no bytecode in the user's folder."""
    name = package_name(path)
    package = types.ModuleType(name)
    package.__path__ = [str(path.parent)]
    with _IMPORTING:
        sys.modules.setdefault(name, package)
        before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            return importlib.import_module(f"{name}.{path.stem}")
        finally:
            sys.dont_write_bytecode = before


@contextlib.contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns an exception in a family's Python into a message that names the line."""
    try:
        yield
    except KembenchError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        inside = [f for f in frames if Path(f.filename).is_relative_to(path.parent)]
        place = f"{shown(Path(inside[-1].filename))}:{inside[-1].lineno}" if inside else shown(path)
        raise ToolError(f"{place}: {type(error).__name__}: {error}") from None


class Model:
    name = "the model"

    def __init__(self, scheme: Scheme, callees: Sequence[Callee] = ()) -> None:
        """For a hybrid, `callees` take the place of the models of its parts."""
        path = scheme.root / "schemes" / "hybrid" / "model.py" if callees else scheme.model
        assert path is not None
        self.scheme, self._path = scheme, path
        parts = [Part(callee) for callee in callees]
        if not callees:
            parts = [Part(model, model.dec_flipped) for model in map(Model, scheme.parts)]
        with explained(path):
            self._model = import_file(path).Model(dict(scheme.parameters), *parts)
        if scheme.expanded:
            self._model = SeedKeyModel(self._model, scheme.sizes.sk)

    def call(self, operation: str, inputs: Mapping[str, bytes], coins: Coins) -> Reply:
        draws: list[int] = []

        def randombytes(count: int) -> bytes:
            start = sum(draws)
            draws.append(count)
            if (missing := start + count - len(coins.served)) > 0:
                coins.more(missing)
            return coins.served[start : start + count]

        reads, writes = signature(self.scheme, operation)
        arguments: list[object] = [inputs[field] for field in reads]
        if operation != "dec":
            arguments.append(randombytes)
        method = _ENCRYPTION_METHODS[operation] if self.scheme.encrypts else operation
        with explained(self._path):
            result = getattr(self._model, method)(*arguments)
            values = () if result is None else (result,) if len(writes) == 1 else result
            outputs = dict(zip(writes, map(bytes, values), strict=result is not None))
        return Reply(0 if outputs else -1, outputs, tuple(draws), coins.served[: sum(draws)])

    def rejection_secret(self, sk: bytes, ct: bytes) -> bytes:
        with explained(self._path):
            return bytes(self._model.rejection_secret(sk, ct))

    def dec_flipped(self, sk: bytes, ct: bytes, bit: int) -> bytes | None:
        """What dec gives for a valid ciphertext with this bit flipped; None for an error."""
        if self.scheme.parts:
            with explained(self._path):
                secret = self._model.dec_flipped(sk, ct, bit)
            return None if secret is None else bytes(secret)
        flipped = flip(ct, bit)
        if self.scheme.entry.rejection == "implicit" and bit not in self._malleable:
            return self.rejection_secret(sk, flipped)
        return self.call("dec", {"sk": sk, "ct": flipped}, Coins()).outputs.get("ss")

    @functools.cached_property
    def _malleable(self) -> frozenset[int]:
        return self.malleable_bits()

    def malleable_bits(self) -> frozenset[int]:
        """The ciphertext bits whose flip may give the valid ciphertext of another secret."""
        with explained(self._path):
            return frozenset(getattr(self._model, "malleable_bits", tuple)())

    def kernel(self, name: str, operands: Sequence[Sequence[int]]) -> list[int] | None:
        """None if the model does not define this kernel."""
        with explained(self._path):
            result = self._model.kernel(name, operands) if hasattr(self._model, "kernel") else None
            return None if result is None else [int(value) for value in result]


class RememberingModel(Model):
    """Each implementation of a scheme puts the same questions, and the model is the slow side."""

    def __init__(self, scheme: Scheme) -> None:
        super().__init__(scheme)
        self._replies: dict[object, Reply] = {}
        self._outputs: dict[object, list[int] | None] = {}

    def call(self, operation: str, inputs: Mapping[str, bytes], coins: Coins) -> Reply:
        key = operation, coins.ahead, *inputs.items()
        reply = self._replies.get(key) or super().call(operation, inputs, coins)
        decided_by_key = len(reply.coins) <= len(coins.ahead)
        if decided_by_key and sum(self.scheme.lengths.values()) <= _REMEMBERED_BYTES:
            self._replies[key] = reply
        return reply

    def kernel(self, name: str, operands: Sequence[Sequence[int]]) -> list[int] | None:
        key = name, *map(tuple, operands)
        if key not in self._outputs:
            self._outputs[key] = super().kernel(name, operands)
        return self._outputs[key]
