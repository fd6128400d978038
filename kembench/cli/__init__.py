"""The command line."""

import contextlib
import json
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import FrameType

import click
from click.shell_completion import shell_complete

from kembench.cli.completion import VARIABLE
from kembench.cli.group import commands_with, kembench_group
from kembench.cli.options import Invocation
from kembench.errors import KembenchError
from kembench.host.files import write_atomically
from kembench.host.progress import say
from kembench.report.formats import junit


def _interrupt(number: int, _frame: FrameType | None) -> None:
    raise KeyboardInterrupt(number)


def _invoke(invocation: Invocation) -> int:
    """Not through Click's `main`, which ends an interrupt or a closed pipe with status 1."""
    if instruction := os.environ.get(VARIABLE):
        return shell_complete(kembench_group, {}, "kembench", VARIABLE, instruction)
    try:
        words = list(invocation.words)
        with kembench_group.make_context("kembench", words, obj=invocation) as context:
            return int(kembench_group.invoke(context))
    except click.exceptions.Exit as done:  # after --help or --version
        return done.exit_code


def _usage_message(error: click.UsageError) -> str:
    if isinstance(error, click.NoSuchOption) and (commands := commands_with(error.option_name)):
        return f"{error.option_name} is an option of {', '.join(commands)}"
    return error.format_message()


def _give_up(invocation: Invocation, message: str) -> int:
    say(f"kembench: {message}")
    if "--json" in invocation.words:  # also where the rest could not be parsed
        print(json.dumps({"error": message}))
    if invocation.junit:  # or CI would read that of an earlier command, or none
        with contextlib.suppress(KembenchError, OSError):
            file = invocation.junit  # the error may be that the words were mixed up
            if not file.is_file() or not file.stat().st_size or b"<testsuite" in file.read_bytes():
                write_atomically(file, junit.render_error(message))
    return 2


def main(argv: Sequence[str] | None = None) -> int:
    invocation = Invocation(list(sys.argv[1:] if argv is None else argv))
    # NumPy's further threads spin between calls, and our matrices are too small to gain from them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)
    try:
        status = _invoke(invocation)
        sys.stdout.flush()
    except KeyboardInterrupt as interrupt:
        say("kembench: interrupted")
        return 128 + int(interrupt.args[0] if interrupt.args else signal.SIGINT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except click.UsageError as error:
        return _give_up(invocation, _usage_message(error))
    except (KembenchError, OSError) as error:
        return _give_up(invocation, str(error))
    except MemoryError:
        return _give_up(invocation, "out of memory")
    except Exception as error:  # Python would exit with 1, which means a finding
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(place.filename).name}:{place.lineno}"
        return _give_up(invocation, f"internal error at {where}: {type(error).__name__}: {error}")
    return status
