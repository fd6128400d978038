"""The group of commands. Options may stand before the command, and the main job has no name."""

import importlib

import click
from click.shell_completion import CompletionItem

import kembench
from kembench.cli.options import complete_selector

MAIN_JOB = ""
_HELP = ["-h", "--help"]

# Each command's module and function. Imported on use, so that `list` does not wait for NumPy.
COMMANDS = {
    MAIN_JOB: "measuring.main_job",
    "all": "measuring.everything",
    "list": "inspecting.list_plugins",
    "build": "building.build",
    "doctor": "building.doctor",
    "kat": "measuring.kat",
    "check": "measuring.check",
    "ct": "measuring.ct",
    "bench": "measuring.bench",
    "profile": "profiling.profile",
    "analyze": "analyzing.analyze_schemes",
    "report": "reporting.report",
    "new": "authoring.new_folder",
    "export": "authoring.export_plugins",
    "regress": "regressing.regress",
    "reproduce": "reproducing.reproduce",
    "completion": "completion.completion",
}


def _load(name: str) -> click.Command:
    module, _, function = COMMANDS[name].partition(".")
    command = getattr(importlib.import_module(f"kembench.cli.{module}"), function)
    assert isinstance(command, click.Command)
    return command


def commands_with(flag: str) -> list[str]:
    named = (name for name in COMMANDS if name != MAIN_JOB)
    return [name for name in named if any(flag in each.opts for each in _load(name).params)]


def _is_first_word(arguments: list[str], at: int, command: str) -> bool:
    """Whether only options of that command, with their values, stand before this place."""
    options = [each for each in _load(command).params if isinstance(each, click.Option)]
    parser = click.Command(command, params=list(options))
    context = click.Context(parser, allow_interspersed_args=False, help_option_names=_HELP)
    try:
        _, rest, _ = parser.make_parser(context).parse_args(list(arguments))
    except click.UsageError:
        return False
    return len(rest) == len(arguments) - at


def _command_first(arguments: list[str]) -> list[str]:
    for at, word in enumerate(arguments):
        name = word.lower()
        if name == MAIN_JOB or name not in COMMANDS:
            continue
        if any(_is_first_word(arguments, at, command) for command in (name, MAIN_JOB)):
            return [name, *arguments[:at], *arguments[at + 1 :]]
    return [MAIN_JOB, *arguments]


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name in COMMANDS if name != MAIN_JOB]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if "--version" in args:
            return super().parse_args(ctx, ["--version"])
        if ctx.resilient_parsing and not args:  # the command itself is being completed
            return super().parse_args(ctx, args)
        return super().parse_args(ctx, _command_first(args))

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        if incomplete.startswith("-"):
            return _load(MAIN_JOB).shell_complete(ctx, incomplete)
        commands = [name for name in self.list_commands(ctx) if name.startswith(incomplete)]
        return list(map(CompletionItem, [*commands, *complete_selector(ctx, None, incomplete)]))


class MainJob(click.Command):
    """Its help is that of the whole program."""

    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_usage("kembench", "[COMMAND] [OPTIONS] [SELECTOR]...")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        kembench_group.format_commands(ctx, formatter)
        super().format_options(ctx, formatter)


@click.group(
    "kembench",
    cls=Commands,
    context_settings={
        "help_option_names": _HELP,
        "show_default": True,
        "max_content_width": 100,
    },
)
@click.version_option(kembench.__version__, message="kembench %(version)s")
def kembench_group() -> None:
    """Check and compare implementations of lattice KEMs."""
