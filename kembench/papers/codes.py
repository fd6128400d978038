"""Which code a plug-in is, and whether it is the code that a claim names."""

from dataclasses import dataclass

OUR_CODE = "kembench"  # the name of the built-in plug-ins' code


def has_name(description: str | None, name: str) -> bool:
    """A description is a name, and after each comma a detail, such as the version.

    So "a/b, commit 1" has the names "a/b" and "a/b, commit 1".
    """
    return description is not None and f"{description},".casefold().startswith(
        f"{name},".casefold()
    )


@dataclass(frozen=True)
class CodeIdentity:
    """What a plug-in says about itself, in the catalog or in a stored run."""

    id: str
    code: str | None
    stands_for: str | None
    backend: str | None  # the one that its CPU features belong to

    @property
    def short_name(self) -> str:
        return self.code.partition(",")[0] if self.code else self.id

    def is_code(self, name: str, subject: str) -> bool:
        """Whether it is the named code's version of a claim's scheme/implementation."""
        if not has_name(self.code, name):
            return False
        # Our code has several implementations of a kind, so only the one named will do.
        if self.code == OUR_CODE:
            return self.id == subject
        if self.stands_for and "/" in self.stands_for:
            return self.stands_for == subject
        scheme, implementation = self.id.split("/")
        scheme = self.stands_for or scheme
        return subject in (f"{scheme}/{implementation}", f"{scheme}/{self.backend}")
