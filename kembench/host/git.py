"""Reading a git repository, without ever writing to it."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from kembench.errors import InputError, ToolError
from kembench.host.paths import shown

_SUBMODULE = "160000"
_LINK = "120000"


@dataclass(frozen=True)
class Repository:
    root: Path

    @classmethod
    def holding(cls, path: Path) -> "Repository | None":
        folder = path if path.is_dir() else path.parent
        try:
            return cls(Path(cls(folder).git("rev-parse", "--show-toplevel").rstrip("\n")).resolve())
        except ToolError:
            return None

    def git(self, *arguments: str, index: Path | None = None) -> str:
        # Within a git hook, these would point at another repository.
        hidden = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        environment = {name: value for name, value in os.environ.items() if name not in hidden}
        if index:
            environment["GIT_INDEX_FILE"] = str(index)
        command = ["git", "--no-optional-locks", "-C", str(self.root), *arguments]
        try:
            done = subprocess.run(command, env=environment, capture_output=True, check=False)
        except OSError as error:
            raise ToolError(f"cannot run git: {error.strerror}") from None
        if done.returncode != 0:
            raise ToolError(f"git: {os.fsdecode(done.stderr).strip()}")
        return os.fsdecode(done.stdout)

    def head(self) -> tuple[str, bool] | None:
        """The commit, and whether the working tree differs from it."""
        try:
            changes = self.git("status", "--porcelain")
            return self.git("rev-parse", "HEAD").strip(), bool(changes.strip())
        except ToolError:
            return None

    def resolve(self, revision: str) -> str:
        try:
            wanted = f"{revision}^{{commit}}"
            return self.git("rev-parse", "--verify", "--quiet", "--end-of-options", wanted).strip()
        except ToolError:
            cause = f"{shown(self.root)}: git knows no commit '{revision}'"
        if self.git("rev-parse", "--is-shallow-repository").strip() == "true":
            cause += (
                ", and this is a shallow clone. Run `git fetch --unshallow`; "
                "in GitHub Actions, check out with `fetch-depth: 0`"
            )
        raise InputError(cause)

    def check_out(self, commit: str, folder: Path) -> None:
        """Writes the commit's files, and those of the submodules that are at hand."""
        folder.mkdir(parents=True, exist_ok=True)
        index = folder.with_name(f"{folder.name}.index")
        try:
            self.git("read-tree", "--no-sparse-checkout", commit, index=index)
            self.git("checkout-index", "--all", "--force", f"--prefix={folder}/", index=index)
        finally:
            index.unlink(missing_ok=True)
        for line in self.git("ls-tree", "-r", "-z", commit).split("\0"):
            about, _, name = line.partition("\t")
            if about.startswith(_SUBMODULE) and (self.root / name / ".git").exists():
                Repository(self.root / name).check_out(about.split()[2], folder / name)

    def files(self) -> list[Path]:
        """Of the working tree, relative to it, without those that git ignores."""
        names = self.git("ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")
        found = []
        for path in (Path(name) for name in dict.fromkeys(names) if name):
            full = self.root / path
            if full.is_symlink() or full.is_file():
                found.append(path)
            elif (full / ".git").exists():
                found += [path / inner for inner in Repository(full).files()]
        return found

    def files_of(self, commit: str) -> list[Path]:
        names = self.git("ls-tree", "-r", "-z", "--name-only", commit).split("\0")
        return [Path(name) for name in names if name]

    def links(self, commit: str) -> list[Path]:
        """The commit's symbolic links."""
        lines = self.git("ls-tree", "-r", "-z", commit).split("\0")
        return [Path(line.partition("\t")[2]) for line in lines if line.startswith(_LINK)]

    def files_mentioning(self, text: str, commit: str) -> list[Path]:
        """The commit's text files that hold `text`."""
        try:
            names = self.git("grep", "-lzIF", "-e", text, commit, "--").split("\0")
        except ToolError:  # as when there is none
            return []
        return [Path(name.removeprefix(f"{commit}:")) for name in names if name]
