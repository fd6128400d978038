"""The schemes and plug-ins that tables may name: the catalog's, and those in stored runs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from kembench.catalog import Catalog
from kembench.catalog.backends import backend_for
from kembench.errors import InputError, suggest
from kembench.host.paths import data_root
from kembench.host.targets import NATIVE, Target
from kembench.papers.codes import OUR_CODE, CodeIdentity
from kembench.records import Entry


@dataclass(frozen=True)
class SchemeFacts:
    sizes: Mapping[str, int | None]
    parameters: Mapping[str, int | str]


def scheme_of(subject: str) -> str:
    return subject.partition("/")[0]


class Subjects:
    def __init__(self, catalog: Catalog, entries: Iterable[Entry] = ()) -> None:
        """`entries` come newest first."""
        self.catalog = catalog
        self.schemes = {n: SchemeFacts(s.lengths, s.parameters) for n, s in catalog.schemes.items()}
        self._features: dict[str, list[str] | None] = {
            id: plugin.entry.features for id, plugin in catalog.plugins.items()
        }
        self._identities = [
            self._identified(
                id, plugin.code_label.code, plugin.code_label.stands_for, plugin.entry.features
            )
            for id, plugin in catalog.plugins.items()
        ]
        # Until such a scheme has been built, the catalog has only a bound on its ciphertext.
        unmeasured = {name for name, scheme in catalog.schemes.items() if scheme.takes_any_length}
        for name in unmeasured:
            self.schemes[name] = SchemeFacts({**self.schemes[name].sizes, "ct": None}, {})
        for entry in entries:
            if entry.code:
                self._identities.append(self.identity(entry))
            sizes = {part: getattr(entry, f"{part}_bytes") for part in ("pk", "sk", "ct", "ss")}
            self.schemes.setdefault(entry.scheme, SchemeFacts(sizes, entry.parameters))
            if entry.scheme in unmeasured:
                unmeasured.remove(entry.scheme)
                self.schemes[entry.scheme] = SchemeFacts(sizes, entry.parameters)
            self._features.setdefault(entry.id, entry.features)

    def _identified(
        self, id: str, code: str | None, stands_for: str | None, features: list[str] | None
    ) -> CodeIdentity:
        plugin = self.catalog.plugins.get(id)
        if code is None and plugin and plugin.built_in and not plugin.our_keccak:
            code = OUR_CODE
        backend = None if features is None else backend_for(features, self.catalog.backends)
        return CodeIdentity(id, code, stands_for, backend.name if backend else None)

    def identity(self, entry: Entry) -> CodeIdentity:
        return self._identified(entry.id, entry.code, entry.stands_for, entry.features)

    def candidates(self, subject: str, code: str | None) -> list[str]:
        """The plug-ins for one side of a claim: the code that it names, and the one it spells."""
        ids = [each.id for each in self._identities if code and each.is_code(code, subject)]
        if spelt := self.plugin(*subject.split("/")):
            ids.append(spelt)
        return list(dict.fromkeys(ids))

    def is_ours(self, scheme: str) -> bool:
        known = self.catalog.schemes.get(scheme)
        return known is not None and known.manifest.is_relative_to(data_root() / "schemes")

    def plugin(self, scheme: str, implementation: str) -> str | None:
        """Code that a user brings has its own names, and fills a back end's row by features."""
        if (id := f"{scheme}/{implementation}") in self._features or id in self.catalog.elsewhere:
            return id
        backends = self.catalog.backends
        if self.is_ours(scheme) or implementation not in backends:
            return None
        alike = (
            id
            for id, features in self._features.items()
            if scheme_of(id) == scheme
            and features is not None
            and backend_for(features, backends) is backends[implementation]
        )
        return next(alike, None)

    def other_variant(self, scheme: str, sizes: Iterable[tuple[str, int]]) -> str | None:
        """How the scheme of this name differs from the one that has these sizes."""
        known = self.schemes.get(scheme)
        for part, size in sizes:
            if known and (actual := known.sizes.get(part)) != size:
                return f"its {part} has {actual} bytes, not {size}"
        return None

    def _ids_on(self, target: Target) -> list[str]:
        if target is self.catalog.target:
            return list(self._features)
        known = self.catalog.plugins | self.catalog.elsewhere
        stored = [id for id in self._features if id not in known]
        return [id for id, plugin in known.items() if plugin.runs_on(target)] + stored

    def select(self, selector: str, target: Target = NATIVE) -> list[str]:
        pool = self._ids_on(target)
        if selector.startswith("@"):
            ids = [plugin.id for plugin in self.catalog.sets.get(selector[1:], [])]
        else:
            part = str if "/" in selector else scheme_of
            ids = [id for id in pool if fnmatchcase(part(id), selector)]
        if not ids:
            hint = suggest(selector, pool if "/" in selector else self.schemes)
            raise InputError(f"no plug-in matches '{selector}'.{hint}")
        return ids
