"""`/deskmate move`: moves a student to another team, drops them, or undoes a wrong link."""

from difflib import get_close_matches

from adapters.cards import Button, Card, Field, FieldError, Form, Option, Reply, card, shorten
from adapters.files.roster_words import plain, team_key
from bot.actions import Action, Request, Role
from bot.errors import Refusal
from bot.words import listed
from storage import courses, roster_chores, rosters, students
from storage.store import Session
from storage.tables import Team

_CHOOSE, _SAVE, _DROP, _UNLINK = "move-choose", "move-save", "move-drop", "move-unlink"
_MAX_CHOICES = 25
_CORRECT_THE_FILE = "Make the same change in your roster's file, or its next import will undo this."


async def _offer(request: Request) -> Card:
    if (person := request.invocation.person) is None:
        raise Refusal("Mention one person, as in /deskmate move @name. To move somebody with no account, import again.")
    async with request.services.store.read() as session:
        await _refuse_staff(session, request, person.id)
        teams = await rosters.teams_of(session, request.course.id, person.id)
        entry = await rosters.with_account(session, request.course.id, person.id)
    offered = (
        (Button("Move to a team", _CHOOSE, person.id, primary=True), True),
        (Button("Drop from the course", _DROP, person.id), teams or (entry and not entry.key.dropped)),
        (Button("Undo a wrong link", _UNLINK, person.id), entry),
    )
    return card(
        f"{person.name} is in {_named(teams)}. A change counts from now on, and leaves past reports as they were.",
        buttons=tuple(button for button, applies in offered if applies),
    )


async def _choose(request: Request) -> Form:
    async with request.services.store.read() as session:
        names = tuple(team.name for team in await courses.teams(session, request.course.id))
    if not names:
        raise Refusal("There is no team yet. Start with /deskmate roster or /deskmate add-team.")
    # Slack takes no choice of over 75 characters.
    choices = names if len(names) <= _MAX_CHOICES and max(map(len, names)) <= 75 else ()
    return Form(
        "Move a student", _SAVE, (Field("team", "Their new team", choices=choices),), request.invocation.argument
    )


async def _move(request: Request) -> Reply:
    course, user, typed = request.course, request.invocation.argument, request.invocation.fields.get("team", "")
    if not user:
        raise Refusal("Run /deskmate move, and use its buttons.")
    async with request.services.store.write() as session:
        await _refuse_staff(session, request, user)
        teams = await courses.teams(session, course.id)
        exact = [team for team in teams if team_key(team.name) == team_key(typed)]
        alike = [team for team in teams if plain(typed) and plain(team.name) in (plain(typed), plain(f"team {typed}"))]
        if len(exact or alike) != 1:
            close = get_close_matches(typed[:100], [team.name for team in teams])
            hint = f"Did you mean {' or '.join(close)}?" if close else "Type its name as the roster has it."
            return FieldError("team", f"No team is called “{shorten(typed, 40)}”. {hint}")
        [team], before = exact or alike, await rosters.teams_of(session, course.id, user)
        student = await students.enrol(session, course.id, user)
        await rosters.set_team(session, student.student_id, user, team.id, request.services.clock())
        await roster_chores.watch(session, course.id, request.invocation.caller.id)
        if before == [team]:
            return card(f"They are in {team.name} already.")
        if entry := await rosters.with_account(session, course.id, user):
            await rosters.set_dropped(session, entry, dropped=False)
        request.log(session, f"Moved a student from {_named(before)} to {team.name}")
    return card(
        f"Moved from {_named(before)} to {team.name}. {_channels_follow(request)}", _CORRECT_THE_FILE if entry else ""
    )


async def _drop(request: Request) -> Card:
    course, user = request.course, request.invocation.argument
    async with request.services.store.write() as session:
        before, entry = (
            await rosters.teams_of(session, course.id, user),
            await rosters.with_account(session, course.id, user),
        )
        if not before and (entry is None or entry.key.dropped):
            return card("They are in no team and not on the roster, so there is nothing to drop.")
        student = await students.enrol(session, course.id, user)
        await rosters.set_team(session, student.student_id, user, None, request.services.clock())
        if entry:
            await rosters.set_dropped(session, entry, dropped=True)
        await roster_chores.watch(session, course.id, request.invocation.caller.id)
        request.log(session, f"Dropped a student who was in {_named(before)}")
    return card(
        f"Dropped. They were in {_named(before)}. {_channels_follow(request)}", _CORRECT_THE_FILE if entry else ""
    )


async def _unlink(request: Request) -> Card:
    course = request.course
    async with request.services.store.write() as session:
        if (entry := await rosters.with_account(session, course.id, request.invocation.argument)) is None:
            return card("That account is not linked to the roster.")
        await rosters.unlink(session, entry, request.services.clock())
        await roster_chores.watch(session, course.id, request.invocation.caller.id)
        request.log(session, "Unlinked an account from the roster")
    return card(
        f"That account is now unlinked, and in no team. {_channels_follow(request)}",
        "Import the roster again to put the student back on it, with a new code.",
    )


async def _refuse_staff(session: Session, request: Request, user: str) -> None:
    if user in await courses.staff(session, request.course.id):
        raise Refusal("They are staff, and staff are in no team. If they are a student, use /deskmate remove-staff.")


def _named(teams: list[Team]) -> str:
    return listed([team.name for team in teams]) or "no team"


def _channels_follow(request: Request) -> str:
    return f"Their access to private channels follows {'once Deskmate is resumed' if request.course.paused else 'now'}."


ACTIONS = (
    Action(
        "move",
        Role.ADMIN,
        _offer,
        "Move a student to another team, or drop them",
        Option("person", "The student", "person"),
    ),
    Action(_CHOOSE, Role.ADMIN, _choose),
    Action(_SAVE, Role.ADMIN, _move),
    Action(_DROP, Role.ADMIN, _drop),
    Action(_UNLINK, Role.ADMIN, _unlink),
)
