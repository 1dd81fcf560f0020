"""An admin's commands for team channels and staff."""

from functools import partial

from adapters.cards import Button, Card, Option, card, shorten
from bot.actions import Action, Request, Role
from bot.course import consent
from bot.errors import Refusal
from storage import courses, nudges, students
from storage.store import Session
from storage.tables import Team

_MAX_TEAM_NAME = 80


async def _add_team(request: Request) -> Card:
    services, place = request.services, request.invocation.place
    names = await request.check_channel()
    name = shorten(" ".join(request.invocation.argument.split()) or names.channel, _MAX_TEAM_NAME)
    async with services.store.write() as session:
        course = await courses.ensure(session, place.platform, str(place.space), names.space)
        if course.report_channel == place.channel:
            raise Refusal("Staff reports go to this channel, so it cannot be a team's. Use another one.")
        teams = await courses.teams(session, course.id)
        if any(team.name.casefold() == name.casefold() and team.channel != place.channel for team in teams):
            raise Refusal(f"Another team is called {name}. Give a name after /deskmate add-team.")
        if known := next((team for team in teams if team.channel == place.channel), None):
            known.name = name if request.invocation.argument else known.name
            return card(f"This channel is already registered. Its team is called {known.name}.")
        now = services.clock()
        team = await courses.add_team(session, course.id, place.channel, name, now)
        await consent.post_notice(services, session, course, team)
    return card(
        f"This channel is now team {name}. I am posting a notice here that lets each student choose.",
        "" if course.report_channel else "Next, run /deskmate reports in a channel that only staff can read.",
    )


async def _team_here(session: Session, request: Request) -> Team:
    place = request.invocation.place
    if team := await courses.find_team(session, place.platform, place.space, place.channel):
        return team
    raise Refusal("This channel is not a team's. Run this in the channel that I should stop reading.")


async def _offer_removal(request: Request) -> Card:
    async with request.services.store.read() as session:
        team = await _team_here(session, request)
    return card(
        f"Stop reading this channel, and delete all that I hold about team {team.name}? This cannot be undone.",
        buttons=(Button("Remove the team", "confirm-remove-team", str(team.id)),),
    )


async def _remove_team(request: Request) -> Card:
    async with request.services.store.write() as session:
        team = await _team_here(session, request)
        if team.id != request.row_id:
            raise Refusal("Run /deskmate remove-team and press its button.")
        await courses.remove_team(session, team.id)
        await nudges.cancel_unsent_without_cause(session)
    await request.services.store.scrub()
    return card(f"Team {team.name} is removed, and I no longer read this channel.")


async def _set_staff(request: Request, *, is_staff: bool) -> Card:
    place, person = request.invocation.place, request.invocation.person
    if person is None:
        raise Refusal(f"Mention one person, as in /deskmate {request.invocation.action} @name.")
    async with request.services.store.write() as session:
        course = request.known_course or await courses.ensure(session, place.platform, str(place.space), "")
        await courses.set_staff(session, course.id, person.id, is_staff=is_staff)
        if is_staff and (enrolment := await students.find(session, course.id, person.id)):
            await students.leave_teams(session, enrolment.student_id, request.services.clock())
    if is_staff:
        return card(f"{person.name} is staff: they can ask for reports, and count as no team's member.")
    return card(f"{person.name} is no longer staff.")


ACTIONS = (
    Action(
        "add-team",
        Role.ADMIN,
        _add_team,
        "Register this channel as a team's",
        Option("name", "The team's name, if not the channel's"),
    ),
    Action("remove-team", Role.ADMIN, _offer_removal, "Stop reading this channel and delete its team"),
    Action("confirm-remove-team", Role.ADMIN, _remove_team),
    Action(
        "add-staff",
        Role.ADMIN,
        partial(_set_staff, is_staff=True),
        "Make somebody a TA or instructor",
        Option("person", "The TA or instructor", "person"),
    ),
    Action(
        "remove-staff",
        Role.ADMIN,
        partial(_set_staff, is_staff=False),
        "Take somebody off the staff",
        Option("person", "Who is no longer staff", "person"),
    ),
)
