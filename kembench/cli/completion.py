"""The command `completion`."""

import shlex

import click
from click.shell_completion import BashComplete, ZshComplete

from kembench.cli import options
from kembench.cli.group import kembench_group

VARIABLE = "_KEMBENCH_COMPLETE"  # with it, kembench prints completions; see also tools/launcher.py


@click.command("completion")
@options.destination
def completion(destination: options.Destination) -> int:
    """Print the script for completion in bash and zsh.

    \b
    Example:
      source <(kembench completion)
    """
    bash, zsh = (
        shell(kembench_group, {}, "kembench", VARIABLE) for shell in (BashComplete, ZshComplete)
    )
    in_bash = f"{bash.source()}\ncomplete -o default -F {bash.func_name} kembench ./run.py"
    print(f'if [ -n "${{ZSH_VERSION-}}" ]; then eval {shlex.quote(zsh.source())}')
    print(f"else eval {shlex.quote(in_bash)}; fi")
    return 0
