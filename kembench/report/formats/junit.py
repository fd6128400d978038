"""A run's verdicts as JUnit XML. "Not checked" is an error there, so that CI cannot pass on it."""

import re
import xml.etree.ElementTree as ET

from kembench.records import Entry, Run
from kembench.records.verdict import Status, Verdict

_TAGS = {
    Status.FAIL: "failure",
    Status.NOT_CHECKED: "error",
    Status.UNCHANGED: "skipped",
    Status.WAIVED: "skipped",
    Status.EXPECTED: "skipped",
    Status.NOT_APPLICABLE: "skipped",
}
_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def _legal(text: str) -> str:
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "?", text)


def _add_case(suite: ET.Element, stage: str, verdict: Verdict) -> None:
    classname = f"{suite.get('name')}.{stage}"
    case = ET.SubElement(suite, "testcase", name=_legal(verdict.name), classname=classname)
    note = ET.SubElement(case, _TAGS.get(verdict.status, "system-out"))
    note.text = _legal("\n".join([verdict.summary, *verdict.details]))
    if verdict.status in _TAGS:
        note.set("message", _legal(verdict.summary))


def _add_error(root: ET.Element, name: str, message: str) -> None:
    verdict = Verdict(name=name, status=Status.NOT_CHECKED, summary=message)
    _add_case(ET.SubElement(root, "testsuite", name="kembench"), name, verdict)


def _add_entry(root: ET.Element, entry: Entry) -> None:
    suite = ET.SubElement(root, "testsuite", name=_legal(entry.label))
    for stage, verdicts in entry.verdicts.items():
        for verdict in verdicts:
            _add_case(suite, stage, verdict)
        if all(verdict.status is Status.NOT_APPLICABLE for verdict in verdicts):
            nothing = Verdict(name=stage, status=Status.NOT_CHECKED, summary="no check applied")
            _add_case(suite, stage, nothing)


def _document(root: ET.Element) -> str:
    for element in (*root, root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in _COUNTS.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    ET.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ET.tostring(root, "unicode") + "\n"


def render(*runs: Run) -> str:
    root = ET.Element("testsuites", name="kembench")
    for run in runs:
        for entry in run.entries:
            _add_entry(root, entry)
    if not any(run.entries for run in runs):
        _add_error(root, "nothing", "nothing was checked or compared")
    return _document(root)


def render_error(message: str) -> str:
    """For a command that ended without a run."""
    root = ET.Element("testsuites", name="kembench")
    _add_error(root, "error", message)
    return _document(root)
