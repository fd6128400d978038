"""The report command, and the output of every command that makes a run."""

from collections.abc import Sequence
from pathlib import Path

from kembench.cli.common import print_json
from kembench.cli.parser import Options
from kembench.errors import InputError, suggest
from kembench.files import write_atomically
from kembench.paths import Output, shown
from kembench.progress import say
from kembench.report import junit, markdown, summary, tables
from kembench.report.terminal import Terminal
from kembench.results import Run, load_run, run_files


def write_reports(run: Run, options: Options, output: Output) -> Path:
    page = output.reports / f"{run.id}.md"
    write_atomically(page, markdown.render(run))
    if options.junit:
        write_atomically(options.junit, junit.render(run))
    return page


def _show(run: Run, path: Path, page: Path, *, brief: bool) -> None:
    """What matters most comes last, where it stays on the screen."""
    terminal = Terminal()
    terminal.verdicts(run.entries, problems_only=run.race is not None or brief)
    terminal.line()
    for line in tables.conditions(run):
        terminal.line(line)
    terminal.line(f"Run: {shown(path)} (seed {run.seed})")
    terminal.line(f"Report: {shown(page)}")
    for table in reversed(tables.all_tables(run)[: 2 if brief else None]):
        terminal.table(table)


def present(runs: Sequence[tuple[Run, Path, Path]], options: Options, *, brief: bool) -> None:
    """Each run comes with its file and its Markdown page."""
    if options.json:
        print_json([entry for run, path, _ in runs for entry in summary.render(run, path)])
    elif options.markdown:
        print("\n".join(page.read_text("utf-8") for _, _, page in runs), end="")
    else:
        for run, path, page in runs:
            _show(run, path, page, brief=brief)


def _latest(folder: Path) -> tuple[Run, Path]:
    """The newest run with timings, or else the newest of all."""
    fallback = None
    for file in reversed(run_files([folder]) if folder.is_dir() else []):
        try:
            run = load_run(file)
        except InputError as error:
            say(f"Skipping {error}")
            continue
        if run.race:
            return run, file
        fallback = fallback or (run, file)
    if fallback is None:
        raise InputError(f"{shown(folder)} holds no run; make one with `bench` or the main job")
    return fallback


def _named(word: str, folder: Path) -> tuple[Run, Path]:
    if Path(word).is_dir():
        return _latest(Path(word))
    for file in (Path(word), folder / word, folder / f"{word}.json"):
        if file.is_file():
            return load_run(file), file
    hint = suggest(Path(word).stem, (file.stem for file in folder.glob("*.json")))
    raise InputError(f"'{word}' is neither a file nor a run in {shown(folder)}.{hint}")


def report(options: Options) -> int:
    output = Output.under(options.out)
    runs = [_named(word, output.results) for word in options.words] or [_latest(output.results)]
    if options.junit and len(runs) > 1:
        raise InputError("--junit takes one run")
    present(
        [(r, path, write_reports(r, options, output)) for r, path in runs], options, brief=False
    )
    return 0
