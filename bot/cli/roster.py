"""The flags of `deskmate roster`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.exercise import AsJson

app = typer.Typer(help="Read and import class rosters.")
RosterFile = Annotated[Path, typer.Argument(metavar="FILE", help="Canvas, Moodle, GitHub Classroom or a plain sheet.")]
Grouping = Annotated[
    str | None, typer.Option(help="The grouping, sheet or column with the teams, if there are several.")
]


@app.command()
def preview(file: RosterFile, grouping: Grouping = None, as_json: AsJson = False) -> None:
    """Show the teams in a roster. Needs no course, and stores nothing."""
    from bot.cli import roster_file

    roster_file.preview(file, grouping, as_json=as_json)
