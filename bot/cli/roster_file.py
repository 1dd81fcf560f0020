"""`deskmate roster preview`, which needs only the file."""

import json
from pathlib import Path

import typer

from adapters.files.roster import MAX_BYTES, ChoiceNeeded, Roster, read_roster
from adapters.terminal import printable
from bot.errors import Refusal
from bot.words import counted


def load(file: Path, grouping: str | None) -> Roster:
    with file.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)
    try:
        return read_roster(str(file), content, grouping)
    except ChoiceNeeded as choice:
        raise Refusal(printable(f"{choice} Choose the one that has the teams with --grouping.")) from choice


def preview(file: Path, grouping: str | None, *, as_json: bool) -> None:
    roster = load(file, grouping)
    teams = {team: [entry.name for entry in entries] for team, entries in roster.teams.items()}
    unassigned = [entry.name for entry in roster.unassigned]
    if as_json:
        typer.echo(json.dumps({"teams": teams, "unassigned": unassigned}))
    else:
        lines = [f"{team}: {'; '.join(names)}" for team, names in teams.items()]
        lines += [f"In no team: {'; '.join(unassigned)}"] if unassigned else []
        total = f"{counted(len(roster.entries), 'student')} and {counted(len(teams), 'team')}."
        typer.echo(printable("\n".join([*lines, "", total])))
    for note in roster.notes:
        typer.echo(f"Note: {note}", err=as_json)
