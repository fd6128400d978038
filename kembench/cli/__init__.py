"""The command line."""

import contextlib
import importlib
import json
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import FrameType

from kembench.cli.parser import Options, parse
from kembench.errors import KembenchError
from kembench.host.files import write_atomically
from kembench.host.progress import say

_MODULES = {
    **dict.fromkeys(("new", "export"), "authoring"),
    "analyze": "analyzing",
    "report": "reporting",
    "regress": "regressing",
    "reproduce": "reproducing",
    "completion": "completion",
}


def _interrupt(number: int, _frame: FrameType | None) -> None:
    raise KeyboardInterrupt(number)


def _dispatch(options: Options) -> int:
    # Imported here, so that `list` does not wait for NumPy.
    if options.command in ("list", "build", "doctor"):
        from kembench.cli import inspecting

        return inspecting.COMMANDS[options.command](options)
    module = importlib.import_module(f"kembench.cli.{_MODULES.get(options.command, 'measuring')}")
    return int(module.run(options))


def _give_up(options: Options, message: str) -> int:
    say(f"kembench: {message}")
    if options.json:
        print(json.dumps({"error": message}))
    if options.junit:  # or CI would read that of an earlier command, or none
        from kembench.report.formats import junit

        with contextlib.suppress(KembenchError):
            write_atomically(options.junit, junit.render_error(message))
    return 2


def main(argv: Sequence[str] | None = None) -> int:
    options = parse(sys.argv[1:] if argv is None else argv)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)
    try:
        status = _dispatch(options)
        sys.stdout.flush()
    except KeyboardInterrupt as interrupt:
        say("kembench: interrupted")
        return 128 + int(interrupt.args[0] if interrupt.args else signal.SIGINT)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (KembenchError, OSError) as error:
        return _give_up(options, str(error))
    except MemoryError:
        return _give_up(options, "out of memory")
    except Exception as error:  # Python would exit with 1, which means a finding
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(place.filename).name}:{place.lineno}"
        return _give_up(options, f"internal error at {where}: {type(error).__name__}: {error}")
    return status
