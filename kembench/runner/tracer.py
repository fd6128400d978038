"""The programs that run a plug-in on the real CPU and watch it (ctcheck/trace/)."""

from kembench.host import machine, system

TRACE = "trace"
COUNT = "trace-count"


def why_unavailable() -> str | None:
    if machine.architecture() != "x86_64":
        return "the trace on the real CPU is only for x86-64"
    if system.missing([system.ZYDIS]):
        return f"the trace on the real CPU needs Zydis 4: apt-get install {system.ZYDIS.name}"
    return None
