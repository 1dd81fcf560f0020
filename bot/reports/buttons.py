"""What staff can do about a team in the digest: mark it as seen, snooze it, or add a note."""

from collections.abc import Sequence
from datetime import timedelta
from zoneinfo import ZoneInfo

from adapters.cards import Button, Card, Field, FieldError, Form, Reply, card, shorten
from bot.actions import Action, Request, Role
from bot.errors import Refusal
from bot.reports import digest, handling
from bot.services import Services
from bot.words import counted
from storage import courses, follow_ups
from storage.store import Session
from storage.tables import Course, Team
from storage.tables.reports import StaffNote

_REOPEN, _SAVE_NOTE = "flag-reopen", "save-team-note"
_LONGEST_NOTE = 500


async def _team(session: Session, request: Request) -> Team:
    """A button carries a report's id, and then a team's."""
    for team in await courses.teams(session, request.course.id):
        if team.id == request.row_ids[-1]:
            return team
    raise Refusal("That team is no longer in this course.")


async def _course_of(session: Session, ids: list[int]) -> Course | None:
    return await courses.of_team(session, ids[-1])


async def _handle(request: Request) -> Card:
    snoozed = request.invocation.action == digest.SNOOZE
    until = request.services.clock() + (handling.SNOOZE if snoozed else handling.SEEN_LASTS)
    async with request.services.store.write() as session:
        team = await _team(session, request)
        await follow_ups.handle(session, request.row_id, team.id, until, snoozed=snoozed)
    name, local = shorten(team.name, 40), until.astimezone(ZoneInfo(request.course.time_zone))
    outcome = (
        f"{name} is snoozed for all staff until {local.day} {local:%B}, unless it gets worse."
        if snoozed
        else f"{name} is marked as seen for all staff. It returns to the digest only if it gets worse."
    )
    return card(outcome, buttons=(Button("Undo", _REOPEN, request.invocation.argument),))


async def _reopen(request: Request) -> Card:
    async with request.services.store.write() as session:
        team = await _team(session, request)
        await follow_ups.reopen(session, team.id)
    return card(f"Any flags of {shorten(team.name, 40)} will be in the next digest.")


async def _ask_for_note(request: Request) -> Form:
    async with request.services.store.read() as session:
        team = await _team(session, request)
    hint = "All staff see it in reports. Leave out students' names and anything said in confidence."
    field = Field("note", shorten(f"About {' '.join(team.name.split())}", 45), kind="paragraph", hint=hint)
    return Form("Add a note", _SAVE_NOTE, (field,), request.invocation.argument)


async def _save_note(request: Request) -> Reply:
    text, now = request.invocation.fields.get("note", "").strip(), request.services.clock()
    if not 0 < len(text) <= _LONGEST_NOTE:
        return FieldError("note", f"A note holds 1 to {_LONGEST_NOTE} characters, and this has {len(text):,}.")
    days, author = request.course.retention_days, request.invocation.caller.name
    async with request.services.store.write() as session:
        team = await _team(session, request)
        expires_at = now + timedelta(days=days)
        session.add(StaffNote(team_id=team.id, author=author, text=text, written_at=now, expires_at=expires_at))
    return card(f"Saved. Reports will show it with {shorten(team.name, 40)} for {counted(days, 'day')}.")


async def expired_notes(services: Services) -> Sequence[int]:
    async with services.store.read() as session:
        return await follow_ups.expired_notes(session, services.clock())


async def remove_note(services: Services, note_id: int) -> None:
    async with services.store.write() as session:
        await follow_ups.remove_note(session, note_id)


ACTIONS = (
    Action(digest.SEEN, Role.STAFF, _handle, course_of=_course_of),
    Action(digest.SNOOZE, Role.STAFF, _handle, course_of=_course_of),
    Action(_REOPEN, Role.STAFF, _reopen, course_of=_course_of),
    Action(digest.NOTE, Role.STAFF, _ask_for_note, course_of=_course_of),
    Action(_SAVE_NOTE, Role.STAFF, _save_note, course_of=_course_of),
)
