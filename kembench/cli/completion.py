"""The command `completion`: a script for bash, which zsh takes too."""

import shlex
from collections.abc import Iterable

from kembench.catalog import Catalog
from kembench.cli.parser import COMMANDS, FORMATS, MAIN_JOB, OPTIONS, Options
from kembench.host.paths import data_root
from kembench.host.targets import TARGETS

_SCRIPT = """\
[ -z "${{ZSH_VERSION-}}" ] || {{ autoload -U +X bashcompinit && bashcompinit; }}
_kembench() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} command= each offered
  for each in "${{COMP_WORDS[@]:1:$((COMP_CWORD - 1))}}"; do
    case $each in {commands}) command=$each; break ;; esac
  done
  case ${{COMP_WORDS[COMP_CWORD - 1]}} in
    --table) offered={tables} ;;
    --target) offered={targets} ;;
    --format) offered={formats} ;;
    {valued}) COMPREPLY=(); return ;;
    *) case $command,$word in
{flags}
      ,*) offered={first} ;;
      *) offered={selectors} ;;
    esac ;;
  esac
  COMPREPLY=($(compgen -W "$offered" -- "$word"))
}}
complete -o default -F _kembench kembench ./run.py
"""


def _words(words: Iterable[str]) -> str:
    return shlex.quote(" ".join(words))


def run(_: Options) -> int:
    catalog = Catalog.load()
    named = [command for command in COMMANDS if command != MAIN_JOB]
    selectors = [
        *catalog.schemes,
        *catalog.plugins,
        *catalog.elsewhere,
        *(f"@{name}" for name in catalog.sets),
    ]
    flags = (
        f"      {command},-*) offered={_words(o.flag for o in OPTIONS if command in o.commands)} ;;"
        for command in COMMANDS
    )
    script = _SCRIPT.format(
        commands="|".join(named),
        tables=_words(sorted(file.stem for file in data_root().glob("reports/*.toml"))),
        targets=_words(TARGETS),
        formats=_words(FORMATS),
        valued="|".join(option.flag for option in OPTIONS if option.metavar),
        flags="\n".join(flags),
        first=_words([*named, *catalog.schemes]),
        selectors=_words(selectors),
    )
    print(script, end="")
    return 0
