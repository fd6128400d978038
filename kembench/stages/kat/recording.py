"""`kat --record`: keeping a new scheme's first answers beside its manifest."""

import tomllib
from pathlib import Path

from kembench.catalog import Scheme
from kembench.errors import InputError, ToolError
from kembench.host.files import write_atomically
from kembench.host.paths import shown
from kembench.records.verdict import Status, Verdict
from kembench.runner import Callee
from kembench.runner.session import Session
from kembench.stages.kat.answers import FORMAT, answer_file, answers_for
from kembench.stages.kat.checksums import Supercop
from kembench.stages.kat.generators import nist_seeds
from kembench.stages.kat.methods import nist_digests

NAME = "record"


def require_recordable(scheme: Scheme) -> None:
    if scheme.built_in or scheme.home:
        whose = "is built in" if scheme.built_in else "is imported, and its folder is only read"
        raise InputError(f"--record is for the schemes of your own manifest; {scheme.name} {whose}")


def _append(path: Path, text: str) -> None:
    """With the line ends that the file has."""
    old = path.read_bytes() if path.exists() else f"format = {FORMAT}\n".encode()
    line_end = "\r\n" if b"\r\n" in old else "\n"
    new = old.rstrip() + f"\n{text}".replace("\n", line_end).encode()
    try:
        tomllib.loads(new.decode("utf-8-sig").replace("\r", "\n"))
    except ValueError:
        cause = "nothing can be appended to it; write its answers as [[answers]] tables"
        raise ToolError(f"{shown(path)}: {cause}") from None
    write_atomically(path, new)


def record(callee: Callee, supercop: Supercop) -> Verdict:
    """Appends to kat.toml, and never changes what is there."""
    scheme, path = callee.scheme, answer_file(callee.scheme)
    if any(not answers.explains for answers in answers_for(scheme)):
        summary = f"{scheme.name} has answers in {shown(path)}, which were kept"
        return Verdict(name=NAME, status=Status.NOT_APPLICABLE, summary=summary)

    names = ["first_record", "all_records", "rejections"][: 2 if scheme.encrypts else 3]
    nist = nist_digests(Session(callee), scheme, nist_seeds(), names)
    methods = {"nist": {name: nist[name] for name in names}}
    if not scheme.encrypts:
        methods["supercop"] = supercop.digests(Session(callee))
    text = ""
    for method, digests in methods.items():
        text += f'\n[[answers]]\nmethod = "{method}"\norigin = "self"\nsource = "{callee.name}"\n'
        text += "".join(f'digests."{scheme.name}".{k} = "{v}"\n' for k, v in digests.items())
    _append(path, text)
    summary = f"answers written to {shown(path)}, marked as this code's own"
    return Verdict(name=NAME, status=Status.UNCHANGED, summary=summary)
