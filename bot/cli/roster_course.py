"""`deskmate roster import`, `status`, `unlinked` and `codes`, on the bot's own database."""

import json
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict
from pathlib import Path

import typer

from adapters.files.roster import Roster
from adapters.terminal import printable
from bot.cli.course_choice import known_courses, one_of
from bot.clock import system_clock
from bot.course.roster import codes, importing, listing, preview
from bot.course.roster.plan import Plan
from bot.errors import Refusal
from bot.settings import Settings
from bot.words import counted
from storage import audit
from storage.store import Store, open_store
from storage.tables import Course

_CHANNELS = f"Each gets a private channel, or adopts one that has its name already. {preview.ADOPTION}"
_ALL_LINKED = "Nobody on the roster is without an account."


@asynccontextmanager
async def _course(settings: Settings, name: str | None) -> AsyncIterator[tuple[Store, Course]]:
    async with open_store(settings.home, settings.database_url) as store:
        yield store, one_of(await known_courses(store), name)


async def import_roster(
    settings: Settings, roster: Roster, course_name: str | None, *, keep_missing: bool, yes: bool, as_json: bool
) -> None:
    async with _course(settings, course_name) as (store, course):
        async with store.read() as session:
            shown = await importing.prepare(store, session, course.id, roster, keep_missing=keep_missing)
        if not as_json:
            paragraphs = [preview.NO_CHANGE] if shown.is_empty else preview.paragraphs(shown, {}, _CHANNELS)
            typer.echo(printable("\n\n".join(paragraphs)) + "\n")
        can_ask = sys.stdin.isatty() and not as_json
        goes_ahead = not shown.is_empty and (yes or (can_ask and _agrees(course)))
        if goes_ahead:
            async with store.write() as session:
                planned = await importing.prepare(store, session, course.id, roster, keep_missing=keep_missing)
                if planned.gist != shown.gist:
                    raise Refusal("The course has changed since that preview, so nothing was imported. Run this again.")
                now = system_clock()
                await importing.carry_out(store, session, course.id, planned, now, made_by=audit.OPERATOR, tell=None)
    if as_json:
        typer.echo(json.dumps({"course": course.name, "imported": goes_ahead, **_as_json(shown)}))
    elif goes_ahead:
        typer.echo(f"Imported: {importing.tally(shown)}.")
        typer.echo("The running bot sees to the channels: follow it with `deskmate roster status`.")
    elif not shown.is_empty:
        typer.echo("Nothing was changed." + ("" if can_ask else " To import it, add --yes."))


def _agrees(course: Course) -> bool:
    try:
        return typer.confirm(printable(f"Import it into {course.name}?"))
    except typer.Abort:
        return False


def _as_json(planned: Plan) -> dict[str, object]:
    return {
        "added": [{"name": line.entry.name, "team": line.entry.team} for line in planned.added],
        "moved": [
            {"name": line.entry.name, "from": planned.teams_of(line.known), "to": line.entry.team}
            for line in planned.moved
        ],
        "dropped": [{"name": preview.who(each, {}), "team": planned.teams_of(each)} for each in planned.dropped],
        "corrected": [line.entry.name for line in planned.corrected],
        "new_teams": planned.new_teams,
        "renamed_teams": {planned.team_names[team_id]: name for team_id, name in planned.renamed.items()},
        "emptied_teams": [planned.team_names[team_id] for team_id in planned.emptied],
        "drops_many": planned.drops_many,
        "notes": planned.notes,
    }


async def show_status(settings: Settings, course_name: str | None, *, as_json: bool) -> None:
    async with _course(settings, course_name) as (store, course), store.read() as session:
        status = await listing.status(session, course.id)
    typer.echo(json.dumps(asdict(status)) if as_json else printable("\n".join(status.lines)))


async def list_unlinked(settings: Settings, course_name: str | None, *, as_json: bool) -> None:
    async with _course(settings, course_name) as (store, course), store.read() as session:
        waiting = await listing.waiting(session, course.id)
    if as_json:
        typer.echo(
            json.dumps([{key: getattr(each, key) for key in ("name", "email", "team", "login")} for each in waiting])
        )
    else:
        typer.echo(printable("\n".join(map(str, waiting))) or _ALL_LINKED)


async def write_codes(settings: Settings, course_name: str | None, out: Path | None) -> None:
    async with _course(settings, course_name) as (store, course), store.write() as session:
        waiting = await listing.waiting(session, course.id)
        what = counted(len(waiting), "link code")
        audit.record(session, course.id, audit.OPERATOR, f"Exported {what}", system_clock())
        if out:  # within the transaction, so that a refusal leaves no line in the audit log
            _write_privately(out, codes.sheet(waiting))
    if out:
        typer.echo(f"Wrote {what} to {out}. Send each student only their own.")
    else:
        typer.echo(codes.sheet(waiting), nl=False)


def _write_privately(file: Path, content: bytes) -> None:
    try:
        with open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
            stream.write(content)
    except FileExistsError as error:
        raise Refusal(f"{file} is there already. Delete it, or give --out another name.") from error
