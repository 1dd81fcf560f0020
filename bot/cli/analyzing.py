"""`deskmate analyze`."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from adapters.terminal import printable
from bot.analysis import analyze
from bot.errors import Refusal
from bot.reports.page import write_report
from bot.words import counted
from classifier.model import Classifier


def analyze_exports(paths: Sequence[Path], out: Path, model: Path | None) -> None:
    if out.is_file():
        raise Refusal(f"{out} is a file. Give --out a folder.")
    errors = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("Scoring messages", total=None)
        figures = asyncio.run(
            analyze(paths, Classifier(model), lambda done, total: bar.update(task, completed=done, total=total))
        )
    write_report(figures, out)

    typer.echo(f"{counted(figures.messages, 'message')} in {counted(len(figures.teams), 'team')}, {figures.period}.")
    if figures.skipped:
        reasons = ", ".join(
            f"{reason.replace('_', ' ')} {number:,}" for reason, number in sorted(figures.skipped.items())
        )
        typer.echo(f"Left out: {reasons}.")
    if figures.attention:
        typer.echo(printable(f"Worth a visit: {', '.join(team.name for team in figures.attention)}."))
    typer.echo(f"Wrote {out / 'report.html'} and {out / 'report.json'}.")
