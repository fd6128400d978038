"""The driver's side of harness/runner.c, and of the runners on other targets."""

import os
import select
import struct
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, NoReturn, Self

from kembench.build import Binary
from kembench.errors import MAY_BE_SLOW, PluginFault, ToolError
from kembench.host.files import MIB
from kembench.host.prefixes import with_variables
from kembench.host.workspace import Workspace
from kembench.runner.calls import BEFORE, Coins, Reply, signature

_REQUESTS = {"keypair": 0, "enc": 1, "dec": 2, "list kernels": 3, "run kernel": 4, "coins": 5}
_MORE_COINS = 1
_MAX_COINS = 64 * MIB
_VARIATION = 10  # a key generation that retries may take this many times as long as any before
_WORD = struct.Struct("<I")


class Range(NamedTuple):
    length: int
    min: int
    max: int


@dataclass(frozen=True)
class Kernel:
    index: int
    name: str
    inputs: tuple[Range, ...]
    output: Range
    modulus: int


class Runner:
    """One plug-in in a child process. After a fault, the next call starts a new process."""

    def __init__(
        self,
        workspace: Workspace,
        program: Path | None,
        binary: Binary,
        library: Path | None = None,
    ) -> None:
        self.name, self.scheme = binary.plugin.id, binary.plugin.scheme
        self._workspace = workspace
        if binary.launch:
            self.name += f" on {binary.plugin.target.name}"
            self._command = binary.launch(library or binary.library)
        else:
            assert program is not None
            self._command = [program, *binary.arguments(library)]
        self._doing = "loading"
        self._imported = binary.plugin.imported
        self._slowest: dict[str, float] = {}  # seconds, for each operation that has returned
        self._received = bytearray()
        self._running = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._running:
            self._running = False
            self._child.kill()

    def zero_the_heap(self) -> None:
        """From now on, glibc's malloc gives it zeros."""
        self.close()
        self._command = with_variables(["MALLOC_PERTURB_=255"], self._command)

    def start(self) -> None:
        if self._running:
            return
        self._child = self._workspace.children.start(self._command, interactive=True)
        assert self._child.process.stdin
        assert self._child.process.stdout
        self._requests, self._replies = self._child.process.stdin, self._child.process.stdout
        os.set_blocking(self._requests.fileno(), False)
        self._running = True
        self._received.clear()
        self._doing = "loading"
        self._child.allow(self._workspace.deadline)
        self._receive()

    def call(self, operation: str, inputs: Mapping[str, bytes], coins: Coins) -> Reply:
        reads, writes = signature(self.scheme, operation)
        before = [inputs[field + BEFORE] for field in writes if field + BEFORE in inputs]
        self._begin(operation, [coins.ahead, *(inputs[field] for field in reads), *before])
        start = time.monotonic()
        code, fields = self._receive()
        while code == _MORE_COINS:
            (count,) = _WORD.unpack(fields[0])
            if len(coins.served) + count > _MAX_COINS:
                self.close()
                cause = f"{operation} drew more than {_MAX_COINS // MIB} MiB of coins"
                raise PluginFault(cause, culprit=self.name)
            self._send("coins", [coins.more(count)])
            self._child.was_kept_waiting()
            code, fields = self._receive()
        self._slowest[operation] = max(self._slowest.get(operation, 0), time.monotonic() - start)
        status, draws = _integers(fields[0])[0], _integers(fields[1])
        outputs = dict(zip(writes, fields[2:], strict=True))
        return Reply(status, outputs, draws, coins.served[: sum(draws)])

    def kernels(self) -> list[Kernel]:
        self._begin("list kernels", [])
        kernels: list[Kernel] = []
        while fields := self._receive()[1]:
            name, inputs, output, modulus = fields
            ranges = (Range(*values) for values in struct.iter_unpack("<3i", inputs))
            used = tuple(operand for operand in ranges if operand.length)
            result = Range(*_integers(output))
            kernels.append(Kernel(len(kernels), name.decode(), used, result, *_integers(modulus)))
        return kernels

    def run_kernel(self, kernel: Kernel, operands: Sequence[Sequence[int]]) -> list[int]:
        packed = b"".join(struct.pack(f"<{len(values)}i", *values) for values in operands)
        self._begin("run kernel", [_WORD.pack(kernel.index), packed])
        self._doing = f"kernel {kernel.name}"
        return list(_integers(self._receive()[1][0]))

    def _begin(self, request: str, fields: Sequence[bytes]) -> None:
        self.start()
        self._doing = request
        patience = round(_VARIATION * self._slowest.get(request, 0))
        self._child.allow(max(self._workspace.deadline, patience))
        self._send(request, fields)

    def _send(self, request: str, fields: Sequence[bytes]) -> None:
        body = _WORD.pack(_REQUESTS[request]) + b"".join(_WORD.pack(len(f)) + f for f in fields)
        rest = memoryview(_WORD.pack(len(body)) + body)
        while rest:
            try:
                rest = rest[os.write(self._requests.fileno(), rest) :]
            except BlockingIOError:
                if not self._child.wait_until(self._requests, select.POLLOUT):
                    self._fail()
            except BrokenPipeError:
                self._fail()

    def _read(self, count: int) -> bytes:
        while len(self._received) < count:
            alive = self._child.wait_until(self._replies, select.POLLIN)
            if not alive or not (chunk := os.read(self._replies.fileno(), 1 << 16)):
                self._fail()
            self._received += chunk
        taken = bytes(self._received[:count])
        del self._received[:count]
        return taken

    def _receive(self) -> tuple[int, list[bytes]]:
        body = self._read(_WORD.unpack(self._read(4))[0])
        fields, at = [], 4
        while at < len(body):
            end = at + 4 + _WORD.unpack_from(body, at)[0]
            fields.append(body[at + 4 : end])
            at = end
        return _WORD.unpack_from(body)[0], fields

    def _fail(self) -> NoReturn:
        self._running = False
        finished, how = self._child.finish(), "ended the process"
        try:
            finished.require_success()
        except PluginFault as ending:
            how = str(ending)
        if finished.hung and self._imported and self._doing not in self._slowest:
            raise ToolError(f"{self._doing} {how}. {MAY_BE_SLOW}")
        fault = finished.fault(f"{self._doing} {how}")
        fault.culprit = self.name
        raise fault


def _integers(field: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(field) // 4}i", field)
