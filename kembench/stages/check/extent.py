"""How far `check` goes."""

from dataclasses import dataclass

DIFFERENTIAL = "differential run"
SANITIZERS = "sanitizers"
MEMCHECK = "memcheck"
FUZZING = "fuzzing"


@dataclass(frozen=True)
class Extent:
    only: str | None = None  # the name of one test
    differential: int | None = None  # seconds
    sanitize: bool = False
    fuzz: int | None = None  # seconds

    def includes(self, name: str) -> bool:
        asked = {SANITIZERS: self.sanitize, MEMCHECK: self.sanitize, FUZZING: bool(self.fuzz)}
        return name == self.only if self.only else asked.get(name, True)

    def options_for(self, name: str) -> list[str]:
        """Those that run this test again."""
        longer = name == DIFFERENTIAL and self.differential
        return ["--only", name.replace(" ", "-"), *["--differential", str(longer)] * bool(longer)]
