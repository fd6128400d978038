"""Commands that start a program in changed conditions, and then become that program."""

import resource
import shlex
from collections.abc import Iterable

from kembench.host.children import Command

_VALGRIND_OPEN_FILES = 4096


def _after(shell_command: str, command: Command) -> Command:
    return ["/bin/sh", "-c", f'{shell_command} && exec "$@"', "sh", *command]


def with_variables(assignments: Iterable[str], command: Command) -> Command:
    """`env` would take a program whose path holds "=" for one more variable."""
    return _after(shlex.join(["export", *assignments]), command)


def under_valgrind(arguments: Command) -> Command:
    """valgrind keeps its own files just above the limit on open files. It aborts if that limit is
    a billion, as it is in the containers of some engines."""
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return _after(f"ulimit -S -n {min(limit, _VALGRIND_OPEN_FILES)}", ["valgrind", *arguments])
