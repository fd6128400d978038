"""Which build of a plug-in `bench --best` chose, and among which."""

from kembench.records.record import Record


class TriedBuild(Record):
    label: str  # the compiler's name and the flags, as in Compiler.label
    round_trip: float | None = None  # in a short race, which only serves the choice
    problem: str | None = None  # why it could not be chosen, whatever its time


class Choice(Record):
    """Plain data, so that it can be made on one machine and raced on another of its kind."""

    plugin: str
    compiler: str  # as --cc takes it
    flags: str  # as --cflags takes them
    tried: list[TriedBuild]
