"""The Python API; docs/python.md is its manual."""

import os
import threading
import warnings
import weakref
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from kembench.build import Builder, toolchains
from kembench.catalog import Catalog, Plugin, select
from kembench.errors import InputError, Refused, suggest
from kembench.host.paths import Output
from kembench.host.workspace import Workspace
from kembench.records import Run, load_run, run_files
from kembench.runner import Coins, Runner
from kembench.workflows.variants import load_catalog

if TYPE_CHECKING:
    import pandas as pd

StrPath = str | os.PathLike[str]


def load_runs(*places: StrPath) -> "pd.DataFrame":
    """Stored runs, from files or folders, with a row for each plug-in and operation.

    The default is the folder that the commands write to. A damaged file in a folder is skipped
    with a warning; one that was named raises.
    """
    from kembench.records.frame import to_frame

    return to_frame(_stored_runs(places))


def load_samples(*places: StrPath) -> "pd.DataFrame":
    """Stored runs, found as by `load_runs`, with a row for each timed call."""
    from kembench.records.frame import samples_frame

    return samples_frame(_stored_runs(places))


def _stored_runs(places: Sequence[StrPath]) -> Iterator[Run]:
    named = [Path(place) for place in places]
    # A folder that --out named holds reports too.
    named = [place / "results" if (place / "results").is_dir() else place for place in named]
    results = Output.under(None).results
    usual = [results] if results.is_dir() else []
    for file in run_files(named or usual):
        try:
            yield load_run(file)
        except InputError as error:
            if file in named:
                raise
            warnings.warn(f"skipped {error}", stacklevel=4)


def _catalog(sources: StrPath | Sequence[StrPath]) -> Catalog:
    paths = [sources] if isinstance(sources, str | os.PathLike) else sources
    return load_catalog([Path(path) for path in paths])


def sweep(
    scheme: str,
    values: Mapping[str, int | str | Sequence[int | str]],
    *,
    where: str | Sequence[str] = (),
    security: Literal["core-svp", "full"] = "core-svp",
    sources: StrPath | Sequence[StrPath] = (),
) -> "pd.DataFrame":
    """The analysis of each combination of the parameters' values, as `analyze` sweeps them.

    Combinations that the analysis does not cover are left out with a warning.
    """
    import pandas as pd

    from kembench.analyze import limits
    from kembench.analyze import sweep as sweeping
    from kembench.analyze.figures import ESTIMATES

    if security not in ("core-svp", "full"):
        raise InputError(f"security should be 'core-svp' or 'full', not {security!r}")
    full = security == "full"
    schemes = _catalog(sources).schemes
    if scheme.lower() not in schemes:
        raise InputError(f"there is no scheme '{scheme}'.{suggest(scheme.lower(), schemes)}")
    grid = {name: [v] if isinstance(v, int | str) else v for name, v in values.items()}
    texts = [where] if isinstance(where, str) else where
    bounds = [limits.Limit.parse(text) for text in texts]
    found = sweeping.sweep([schemes[scheme.lower()]], grid, bounds, full=full, quiet=True)
    if found.refusals:
        cause = f"{len(found.refusals)} sets were not analysed, the first because"
        warnings.warn(f"{cause} {found.refusals[0].cause}", stacklevel=2)
    rows = [
        {"scheme": each.scheme, **each.overrides, **limits.figures_of(each), "pareto": front}
        for each, front in zip(found.analyses, found.on_front, strict=True)
    ]
    figures = (*limits.FIGURES, *ESTIMATES) if full else limits.FIGURES
    return pd.DataFrame(rows, columns=["scheme", *grid, *figures, "pareto"])


class LoadedPlugin:
    """A plug-in in a child process. `coins` are served first, and os.urandom after them."""

    def __init__(self, plugin: Plugin, cc: str | None, cflags: str) -> None:
        self.id = plugin.id
        self.kind = plugin.scheme.entry.kind
        sizes = plugin.scheme.sizes
        self.pk_bytes, self.sk_bytes, self.ct_bytes = sizes.pk, sizes.sk, sizes.ct
        self.ss_bytes, self.m_bytes = sizes.ss, sizes.m
        self._lock = threading.Lock()

        workspace = Workspace(quiet=True)
        self._finalizer = weakref.finalize(self, workspace.children.close)
        with workspace.exclusive():
            (toolchain,) = toolchains(workspace.children, [cc] if cc else [], [cflags])
            built = Builder(workspace).build([plugin], [toolchain], ["runner"])
            binary = built.binary(plugin, toolchain)
            self._runner = Runner(workspace, built.programs["runner"], binary)
            self._runner.start()

    def keypair(self, coins: bytes = b"") -> tuple[bytes, bytes]:
        """(pk, sk)"""
        pk, sk = self._call(self.kind, "keypair", coins)
        return pk, sk

    def enc(self, pk: bytes, coins: bytes = b"") -> tuple[bytes, bytes]:
        """(ct, ss)"""
        ct, ss = self._call("kem", "enc", coins, pk=pk)
        return ct, ss

    def dec(self, sk: bytes, ct: bytes) -> bytes:
        """ss"""
        return self._call("kem", "dec", b"", sk=sk, ct=ct)[0]

    def encrypt(self, pk: bytes, m: bytes, coins: bytes = b"") -> bytes:
        """ct"""
        return self._call("encrypt", "enc", coins, pk=pk, m=m)[0]

    def decrypt(self, sk: bytes, ct: bytes) -> bytes:
        """m"""
        return self._call("encrypt", "dec", b"", sk=sk, ct=ct)[0]

    def close(self) -> None:
        self._runner.close()
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, kind: str, operation: str, coins: bytes, **inputs: bytes) -> list[bytes]:
        if not self._finalizer.alive:
            raise ValueError(f"{self.id} is closed")
        if kind != self.kind:
            methods = "enc and dec" if self.kind == "kem" else "encrypt and decrypt"
            raise TypeError(f"{self.id} is of kind '{self.kind}', and has {methods}")
        for name, value in inputs.items():
            fixed = kind == "kem" or name in ("pk", "sk")
            if fixed and len(value) != (size := getattr(self, f"{name}_bytes")):
                raise ValueError(f"{name} has {len(value)} bytes, but {self.id} takes {size}")
        with self._lock:
            try:
                reply = self._runner.call(operation, inputs, Coins(bytes(coins), os.urandom))
            except BaseException:
                self._runner.close()  # or an interrupted call's reply would answer the next one
                raise
        if reply.status != 0:
            raise Refused(f"{self.id}: {operation} returned {reply.status}")
        return list(reply.outputs.values())


def open_plugin(
    name: str, *, sources: StrPath | Sequence[StrPath] = (), cc: str | None = None, cflags: str = ""
) -> LoadedPlugin:
    """Builds and loads one plug-in. `sources` are manifests or folders, as for --from."""
    plugins = select(_catalog(sources), [name])
    if len(plugins) > 1:
        raise InputError(f"'{name}' is more than one plug-in: {', '.join(p.id for p in plugins)}")
    if not plugins[0].available:
        raise InputError(f"{plugins[0].id} is unavailable: {plugins[0].why_unavailable}")
    return LoadedPlugin(plugins[0], cc, cflags)
