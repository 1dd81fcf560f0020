"""The flags of `deskmate roster`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import AsJson, CourseName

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


@app.command("import")
def import_file(
    context: typer.Context,
    file: RosterFile,
    course: CourseName = None,
    grouping: Grouping = None,
    keep_missing: Annotated[bool, typer.Option("--keep-missing", help="Drop nobody who is not in the file.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Import without asking.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show what a roster would change in a course, then import it. The running bot makes the channels."""
    from bot.cli import roster_course, roster_file

    roster = roster_file.load(file, grouping)
    asyncio.run(
        roster_course.import_roster(context.obj, roster, course, keep_missing=keep_missing, yes=yes, as_json=as_json)
    )


@app.command()
def status(context: typer.Context, course: CourseName = None, as_json: AsJson = False) -> None:
    """Show how many are linked, and what the bot has still to do."""
    from bot.cli import roster_course

    asyncio.run(roster_course.show_status(context.obj, course, as_json=as_json))


@app.command()
def unlinked(context: typer.Context, course: CourseName = None, as_json: AsJson = False) -> None:
    """List the students who have no linked account yet."""
    from bot.cli import roster_course

    asyncio.run(roster_course.list_unlinked(context.obj, course, as_json=as_json))


@app.command()
def codes(
    context: typer.Context,
    course: CourseName = None,
    out: Annotated[Path | None, typer.Option(help="The file to write. Default: standard output.")] = None,
) -> None:
    """Give the unlinked students' codes as CSV, for a mail merge."""
    from bot.cli import roster_course

    asyncio.run(roster_course.write_codes(context.obj, course, out))
