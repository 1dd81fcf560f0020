"""An admin's commands for team channels."""

from adapters.cards import Button, Card, Option, card, shorten
from bot.actions import Action, Request, Role
from bot.course import consent
from bot.errors import Refusal
from storage import audit, courses, nudges
from storage.store import Session
from storage.tables import Team

_MAX_TEAM_NAME = 80


async def _add_team(request: Request) -> Card:
    services, place = request.services, request.invocation.place
    by = request.invocation.caller.name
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
            if request.invocation.argument and name != known.name:
                audit.record(session, course.id, by, f"Renamed team {known.name} to {name}", services.clock())
                known.name = name
            return card(f"This channel is already registered. Its team is called {known.name}.")
        now = services.clock()
        team = await courses.add_team(session, course.id, place.channel, name, now)
        audit.record(session, course.id, by, f"Registered team {name}", now)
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
        request.log(session, f"Removed team {team.name}")
        await nudges.cancel_unsent_without_cause(session)
    await request.services.store.scrub()
    return card(f"Team {team.name} is removed, and I no longer read this channel.")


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
)
