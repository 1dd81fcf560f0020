"""The flags of `deskmate analyze`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def analyze(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(help="Slack exports: zips or folders.")],
    out: Annotated[Path, typer.Option(help="Where to write report.html and report.json.")],
) -> None:
    """Write a report on exported chat. Messages nobody."""
    from bot.cli.analyzing import analyze_exports

    analyze_exports(paths, out, context.obj.classifier)
