"""How many Keccak permutations a scheme needs, and how many of them must run in sequence.

This is a property of the scheme, so it is read from the model: each block of each hash's output is
disturbed in turn, and the input blocks that change are those that must wait for it.
"""

import contextlib
import functools
import hashlib
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from pydantic import TypeAdapter, ValidationError

from kembench.catalog import Scheme
from kembench.errors import InputError, ToolError
from kembench.host.files import MIB, folder_digest, read_text, write_atomically
from kembench.host.paths import build_root, here_or_reused, short_digest
from kembench.records.measurements import OPERATIONS, Permutations
from kembench.runner import Coins, Model
from kembench.runner.model import package_name

RATES = {"shake_128": 168, "shake_256": 136, "sha3_256": 136, "sha3_384": 104, "sha3_512": 72}
_MOST_BLOCKS = 500  # of output in an operation; each costs a run of the model
_COUNTS = TypeAdapter(dict[str, Permutations])

Block = tuple[int, int]  # a call, and a block of its output


@dataclass(frozen=True)
class HashCall:
    function: str
    data: bytes
    output_bytes: int

    @property
    def shape(self) -> tuple[str, int]:
        return self.function, len(self.data)

    @property
    def blocks(self) -> list[bytes]:
        """The padding takes a block of its own after a full one."""
        rate = RATES[self.function]
        return [self.data[at : at + rate] for at in range(0, len(self.data) + 1, rate)]


class _Sponge:
    """Stands in for a hashlib object."""

    def __init__(
        self, log: list[HashCall], disturbed: Block | None, function: str, data: bytes = b""
    ) -> None:
        self._log = log
        self._disturbed = disturbed
        self._function = function
        self._data = bytes(data)

    def update(self, data: bytes) -> None:
        self._data += bytes(data)

    def digest(self, *length: int) -> bytes:
        output = bytearray(getattr(hashlib, self._function)(self._data).digest(*length))
        if self._disturbed and self._disturbed[0] == len(self._log):
            rate = RATES[self._function]
            block = slice(self._disturbed[1] * rate, (self._disturbed[1] + 1) * rate)
            output[block] = random.Random(0).randbytes(len(output[block]))
        self._log.append(HashCall(self._function, self._data, len(output)))
        return bytes(output)


@contextlib.contextmanager
def _watching(package: str, disturbed: Block | None) -> Iterator[list[HashCall]]:
    log: list[HashCall] = []
    sponges = {name: functools.partial(_Sponge, log, disturbed, name) for name in RATES}
    instead = {id(getattr(hashlib, name)): sponge for name, sponge in sponges.items()}
    replacements: dict[int, object] = {
        **instead,
        id(hashlib): SimpleNamespace(**vars(hashlib) | sponges),
    }
    modules = [module for name, module in sys.modules.items() if name.startswith(f"{package}.")]
    originals = [
        (module, name, value)
        for module in modules
        for name, value in vars(module).items()
        if id(value) in replacements
    ]
    try:
        for module, name, value in originals:
            setattr(module, name, replacements[id(value)])
        yield log
    finally:
        for module, name, value in originals:
            setattr(module, name, value)


def _trace(
    package: str, work: Callable[[], object], disturbed: Block | None = None
) -> tuple[list[HashCall], object]:
    with _watching(package, disturbed) as log:
        return log, work()


def _schedule(
    package: str, work: Callable[[], object], given: Mapping[str, bytes]
) -> dict[HashCall, tuple[int, int]]:
    """For each call, its permutations, and the length of the chain that ends with its last."""
    calls, result = _trace(package, work)
    outputs = [-(-call.output_bytes // RATES[call.function]) for call in calls]
    if sum(outputs) > _MOST_BLOCKS:
        raise ToolError("too many blocks")
    ready = [[0] * len(call.blocks) for call in calls]  # the depth that each input block waits for
    found: dict[HashCall, tuple[int, int]] = {}
    for i, call in enumerate(calls):
        absorbed = functools.reduce(lambda depth, wait: max(depth, wait) + 1, ready[i], 0)
        last = 0
        for block in range(outputs[i]):
            others, other_result = _trace(package, work, (i, block))
            # A model may read more of a stream than it uses.
            if (others, other_result) != (calls, result):
                last = block
            for j, (ours, theirs) in enumerate(zip(calls, others, strict=False)):
                if ours.shape != theirs.shape:
                    break
                for k, (before, after) in enumerate(zip(ours.blocks, theirs.blocks, strict=True)):
                    # A re-encrypted ciphertext is also at hand as an input.
                    if before != after and not any(before in value for value in given.values()):
                        ready[j][k] = max(ready[j][k], absorbed + block)
        found.setdefault(call, (len(call.blocks) + last, absorbed + last))
    return found


def _count(scheme: Scheme, package: str) -> dict[str, Permutations]:
    model, values, counts = Model(scheme), {"m": bytes(scheme.sizes.m or 0)}, {}

    def call(operation: str) -> Mapping[str, bytes]:
        return model.call(operation, values, Coins(more=random.Random(operation).randbytes)).outputs

    for operation in OPERATIONS:
        work = functools.partial(call, operation)
        given = {name: value for name, value in values.items() if name in ("pk", "sk", "ct")}
        calls = _schedule(package, work, given)
        if operation == "dec" and calls and scheme.entry.rejection == "implicit":
            # Constant time computes the rejection key too, unless one call can serve for both.
            final = [*calls][-1].shape
            rejection = functools.partial(model.rejection_secret, values["sk"], values["ct"])
            more = _schedule(package, rejection, given)
            calls = {each: cost for each, cost in more.items() if each.shape != final} | calls
        values.update(work())
        counts[operation] = Permutations(
            count=sum(count for count, _ in calls.values()),
            chain=max((depth for _, depth in calls.values()), default=0),
        )
    return counts


def of_scheme(scheme: Scheme) -> dict[str, Permutations] | None:
    """For one fixed input. None without a model that takes its Keccak from hashlib."""
    if scheme.model is None:
        return None
    sources = map(folder_digest, (scheme.model.parent, Path(__file__).parent))
    key = short_digest(*sources, str(scheme.model), scheme.entry.model_dump_json())
    cached = build_root() / "permutations" / f"{key}.json"
    try:
        counts = _COUNTS.validate_json(read_text(here_or_reused(cached), MIB))
    except (InputError, ValidationError):
        try:
            counts = _count(scheme, package_name(scheme.model))
        except ToolError:
            return None
        write_atomically(cached, _COUNTS.dump_json(counts))
    return counts if any(each.count for each in counts.values()) else None
