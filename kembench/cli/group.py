"""The group of commands. Options may stand before the command, and the main job has no name."""

import importlib
from collections.abc import Iterator

import click
from click.shell_completion import CompletionItem

import kembench
from kembench.cli.options import complete_selector

MAIN_JOB = ""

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


def _options() -> Iterator[tuple[str, click.Option]]:
    """Every command's, with its name."""
    for name in COMMANDS:
        for parameter in _load(name).params:
            if isinstance(parameter, click.Option):
                yield name, parameter


def commands_with(flag: str) -> list[str]:
    return [name for name, option in _options() if name and flag in option.opts]


def _first_word(arguments: list[str]) -> int:
    """The place of the first argument that is neither an option nor an option's value."""
    words = [word for word in arguments if word != "--yes"]
    if words and not words[0].startswith("-"):  # the usual case needs no command to be loaded
        return arguments.index(words[0])
    options = {option.opts[0]: option for _, option in _options()}
    leading = click.Command(None, params=list(options.values()), add_help_option=False)
    context = click.Context(leading, allow_interspersed_args=False, resilient_parsing=True)
    _, rest, _ = leading.make_parser(context).parse_args(list(arguments))
    return len(arguments) - len(rest)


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
        at = _first_word(args)
        if args[at:] and args[at] and args[at].lower() in COMMANDS:
            return super().parse_args(ctx, [args[at].lower(), *args[:at], *args[at + 1 :]])
        return super().parse_args(ctx, [MAIN_JOB, *args])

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
        "help_option_names": ["-h", "--help"],
        "show_default": True,
        "max_content_width": 100,
    },
)
@click.version_option(kembench.__version__, message="kembench %(version)s")
def kembench_group() -> None:
    """Check and compare implementations of lattice KEMs."""
