"""Between the two forms of a secret key: the seed that keypair drew, and what it expands to."""

import functools
import io
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from kembench.catalog import Scheme
from kembench.errors import ToolError
from kembench.runner.calls import Callee, Coins, Reply


class SeedKeyModel:
    """A family's model, with seeds as its secret keys."""

    def __init__(self, model: Any, seed_bytes: int) -> None:
        self._model, self._seed_bytes = model, seed_bytes
        self._remembered = functools.lru_cache(1)(self._expand)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    def keypair(self, randombytes: Callable[[int], bytes]) -> tuple[bytes, bytes]:
        seed = randombytes(self._seed_bytes)
        pk, _ = self._model.keypair(io.BytesIO(seed).read)
        return pk, seed

    def dec(self, sk: bytes, ct: bytes) -> Any:
        return self._model.dec(self._expand(sk), ct)

    def rejection_secret(self, sk: bytes, ct: bytes) -> Any:
        """It is asked once for each bit of a ciphertext, with the same key."""
        return self._model.rejection_secret(self._remembered(sk), ct)

    def _expand(self, seed: bytes) -> Any:
        _, sk = self._model.keypair(io.BytesIO(seed).read)
        return sk


def _expand(callee: Callee, seed: bytes) -> bytes:
    reply = callee.call("keypair", {}, Coins(seed))
    if reply.status != 0 or reply.coins != seed:
        raise ToolError(f"{callee.name} does not make its keys from a seed of {len(seed)} bytes")
    return reply.outputs["sk"]


class WithSeedKeys:
    """Code that has whole keys, as an implementation of the scheme's seed form."""

    def __init__(self, callee: Callee, seed_form: Scheme) -> None:
        self._callee, self.name, self.scheme = callee, callee.name, seed_form

    def call(self, operation: str, inputs: Mapping[str, bytes], coins: Coins) -> Reply:
        if operation == "dec":
            inputs = {**inputs, "sk": _expand(self._callee, inputs["sk"])}
        reply = self._callee.call(operation, inputs, coins)
        if operation == "keypair" and reply.status == 0:
            return replace(reply, outputs={**reply.outputs, "sk": reply.coins})
        return reply


class WithWholeKeys:
    """Code that has seeds, as one of the scheme itself. dec takes only the key made last."""

    def __init__(self, callee: Callee, expander: Callee) -> None:
        self._callee, self._expander = callee, expander
        self.name, self.scheme = callee.name, expander.scheme
        self._seeds: dict[bytes, bytes] = {}

    def call(self, operation: str, inputs: Mapping[str, bytes], coins: Coins) -> Reply:
        if operation == "dec":
            inputs = {**inputs, "sk": self._seeds[inputs["sk"]]}
        reply = self._callee.call(operation, inputs, coins)
        if operation != "keypair" or reply.status != 0:
            return reply
        sk = _expand(self._expander, reply.outputs["sk"])
        self._seeds = {sk: reply.outputs["sk"]}
        return replace(reply, outputs={**reply.outputs, "sk": sk})
