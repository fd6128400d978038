"""The pipeline knows its stages by their protocol alone."""

import re

from conftest import ROOT

from kembench.build import toolchains
from kembench.catalog import Catalog
from kembench.errors import ToolError
from kembench.records.request import Request
from kembench.records.verdict import Status, Verdict
from kembench.stages import protocol
from kembench.workflows import pipeline


def stage_from_the_docs():
    (source,) = re.findall(
        r"```python\n(class SizeStage.*?)```", (ROOT / "docs/development.md").read_text(), re.S
    )
    names = vars(protocol) | {"Status": Status, "Verdict": Verdict}
    exec(f"from __future__ import annotations\n{source}", names)
    return names["SizeStage"]


def test_a_new_stage_needs_no_change_to_the_pipeline(workspace, toy):
    class Broken(stage_from_the_docs()):
        name = "broken"

        def run(self, context, binaries):
            raise ToolError("planted")

    catalog, request = Catalog.load([toy("no_fault")]), Request()
    stages = [Broken(catalog, request), stage_from_the_docs()(catalog, request)]
    job = pipeline.Job(stages, catalog.outside, toolchains(workspace.children), request)
    with workspace.exclusive():
        (entry,) = pipeline.run(pipeline.build(workspace, job), []).entries
    assert [entry.stage_status(name) for name in ("broken", "size")] == ["not checked", "pass"]
