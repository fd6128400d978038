"""Completing runs that were stored with fewer fields than today's."""

import argparse

from kembench.records.request import Request
from kembench.records.run import Run
from kembench.records.verdict import Status


def with_request(run: Run) -> Run:
    """A run without a request has only its command line to say how much of a stage it did."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--vectors", action="append", default=[])
    parser.add_argument("--only")
    parser.add_argument("--shard", default="")
    try:
        options, _ = parser.parse_known_args(run.command)
    except argparse.ArgumentError:
        options = parser.parse_args([])
    index, _, count = options.shard.partition("/")
    run.request = Request(
        vectors=options.vectors,
        only=options.only and options.only.lower().replace("-", " "),
        shard=(int(index), int(count)) if index.isdecimal() and count.isdecimal() else None,
    )

    for entry in run.entries:
        if run.request.vectors and "kat" in entry.verdicts:
            files = ", ".join(file.name for file in run.request.vectors)
            entry.partial["kat"] = f"only the vectors in {files}"
        if run.request.only and "check" in entry.verdicts:
            entry.partial["check"] = f"only the test '{run.request.only}'"
        for verdict in entry.verdicts.get("ct", []):
            if verdict.name == "dudect" and verdict.status is Status.NOT_APPLICABLE:
                entry.partial["ct"] = "only the taint check, without dudect"
    return run
