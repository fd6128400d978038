"""What an unfinished command has done, so that the same command resumes."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from kembench.errors import InputError
from kembench.host.files import MIB, read_text, write_atomically
from kembench.host.paths import short_digest
from kembench.records import Run, outline, save_run
from kembench.workflows.parts import Part

StoredRun = tuple[Run, Path]


@dataclass(frozen=True)
class Journal:
    """Each part has a note of its own, since several machines write at once."""

    results: Path
    key: str
    joined: bool  # the parts' runs are then kept here, until they are made one

    @property
    def folder(self) -> Path:
        return self.results / "unfinished" / self.key

    @property
    def seed(self) -> int | None:
        stored = (self._named_in(note) for note in self.folder.glob("*.note"))
        return next((each[0].seed for each in stored if each), None)

    def earlier(self, part: Part, partition: str | None = None) -> StoredRun | None:
        return self._named_in(self._note(part, partition))

    def record(self, part: Part, run: Run, partition: str | None = None) -> StoredRun:
        path = save_run(run, self._runs)
        write_atomically(self._note(part, partition), path.name)
        return run, path

    def close(self) -> None:
        for file in [*self.folder.glob("*.note"), *self.folder.glob("*.json")]:
            file.unlink()
        with contextlib.suppress(OSError):  # if they hold anything else
            self.folder.rmdir()
            self.folder.parent.rmdir()

    @property
    def _runs(self) -> Path:
        return self.folder if self.joined else self.results

    def _note(self, part: Part, partition: str | None) -> Path:
        return self.folder / f"{short_digest(repr((partition, part)))}.note"

    def _named_in(self, note: Path) -> StoredRun | None:
        with contextlib.suppress(InputError):
            path = self._runs / read_text(note, MIB)
            if run := outline(path):
                return run, path
        return None
