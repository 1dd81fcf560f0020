"""`deskmate analyze`."""

import asyncio
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from zoneinfo import available_timezones

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from adapters.terminal import printable
from bot.analysis import analyze
from bot.analysis.choices import Choices
from bot.analysis.loading import skipped_in_words
from bot.errors import Refusal
from bot.reports.files import report_files
from bot.words import counted, listed
from classifier.model import Classifier

_MESSAGES_A_LINE = 10_000
_MAX_WARNINGS = 20


def analyze_exports(
    paths: Sequence[Path], out: Path, model: Path | None, choices: Choices, *, utterances: bool
) -> None:
    if choices.since > choices.until:
        raise Refusal(f"--since {choices.since} is after --until {choices.until}. Swap them.")
    # Said now, and not after minutes of scoring.
    nearest = next(folder for folder in (out.absolute(), *out.absolute().parents) if folder.exists())
    if not nearest.is_dir():
        raise Refusal(f"{nearest} is a file. Give --out a folder.")
    if not os.access(nearest, os.W_OK):
        raise Refusal(f"Cannot write in {nearest}. Give --out another folder.")
    table = out / "utterances.csv" if utterances else None
    for written in filter(None, [out / "report.csv", out / "report.json", table]):
        if written.resolve() in map(Path.resolve, paths):
            raise Refusal(f"{written} would be written over. Give --out another folder.")

    warnings: list[str] = []
    with _progress() as progress:
        figures = asyncio.run(
            analyze(paths, Classifier(model), progress, choices, warn=warnings.append, utterances=table)
        )
    files = report_files(figures)
    out.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (out / name).write_bytes(content)

    for warning in warnings[:_MAX_WARNINGS]:
        typer.echo(printable(f"Note: {' '.join(warning.split())}"), err=True)
    if further := warnings[_MAX_WARNINGS:]:
        typer.echo(f"And {counted(len(further), 'further note')}.", err=True)
    typer.echo(f"{counted(figures.messages, 'message')} in {counted(len(figures.teams), 'team')}, {figures.period}.")
    if figures.skipped:
        typer.echo(f"Left out: {skipped_in_words(figures.skipped)}.")
    if figures.attention:
        typer.echo(f"Worth a visit: {', '.join(team.name for team in figures.attention)}.")
    typer.echo(f"Wrote {listed([str(out / name) for name in files] + ([str(table)] if table else []))}.")


def zone_called(name: str) -> str:
    zones = {"utc": "UTC"} if name == "UTC" else {zone.casefold(): zone for zone in available_timezones()}
    if not (zone := zones.get("_".join(name.casefold().split()))):
        raise Refusal(f'There is no time zone called "{name}". Give --time-zone a name such as Europe/London.')
    return zone


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. In a log, a line now and then."""
    errors = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task, lines = bar.add_task("Reading messages", total=None), 0

        def show(scored: int, read: int) -> None:
            nonlocal lines
            if not scored:
                bar.update(task, completed=read)
                return
            bar.update(task, description="Scoring messages", completed=scored, total=read)
            if not errors.is_terminal and scored // _MESSAGES_A_LINE > lines:
                lines += 1
                typer.echo(f"Scored {scored:,} of {read:,} messages.", err=True)

        yield show
