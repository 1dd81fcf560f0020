"""An admin's commands for team channels."""

from adapters.cards import Button, Card, Option, card, shorten
from adapters.files.roster import MAX_TEAM_NAME
from adapters.files.roster_words import team_key
from bot.actions import Action, Request, Role
from bot.course.roster import channels, chores, members
from bot.course.roster.listing import REPORTS_NEXT
from bot.errors import Refusal
from bot.words import counted
from storage import audit, courses, nudges, roster_chores
from storage.store import Session
from storage.tables import Team


async def _add_team(request: Request) -> Card:
    services, place = request.services, request.invocation.place
    by = request.invocation.caller.name
    names = await request.check_channel()
    name = shorten(" ".join(request.invocation.argument.split()) or names.channel, MAX_TEAM_NAME)
    async with services.store.write() as session:
        course, now = await courses.ensure(session, place.platform, str(place.space), names.space), services.clock()
        if course.report_channel == place.channel:
            raise Refusal("Staff reports go to this channel, so it cannot be a team's. Use another one.")
        teams = await courses.teams(session, course.id)
        known = next((team for team in teams if team.channel == place.channel), None)
        team = known or channels.awaiting(services.platforms[place.platform], teams, name)
        if any(team_key(each.name) == team_key(name) and each is not team for each in teams):
            raise Refusal(f"Another team is called {name}. Give a name after /deskmate add-team.")
        if known:
            if request.invocation.argument and name != known.name:
                audit.record(session, course.id, by, f"Renamed team {known.name} to {name}", now)
                known.name = name
            return card(f"This channel is already registered. Its team is called {known.name}.")
        team = team or await courses.add_team(session, course.id, place.channel, name, now)
        await chores.attach(services, session, course, team, place.channel)
        audit.record(session, course.id, by, f"Registered team {team.name}", now)
        has_roster = await roster_chores.has_roster(session, course.id)
    return card(
        f"This channel is now team {team.name}. I am posting a notice here that lets each student choose.",
        members.FROM_ROSTER if has_roster else _about_members(await members.take_members(services, course, team)),
        "" if course.report_channel else REPORTS_NEXT,
    )


def _about_members(taken: int) -> str:
    if not taken:
        return "Students become its members by writing here, or by answering the notice."
    return (
        f"I found {counted(taken, 'member')} in it, and will add anybody else who writes here. "
        "Name TAs with /deskmate add-staff, so that they do not count as members."
    )


async def _team_meant(session: Session, request: Request) -> Team:
    place, name = request.invocation.place, request.invocation.argument.strip()
    if not name:
        if team := await courses.find_team(session, place.platform, place.space, place.channel):
            return team
        raise Refusal("This channel is not a team's. Run this in the team's channel, or give the team's name.")
    for team in await courses.teams(session, request.course.id):
        if team_key(team.name) == team_key(name):
            return team
    raise Refusal(f"No team is called “{shorten(name, 40)}”. Give its name as the report has it.")


async def _offer_removal(request: Request) -> Card:
    async with request.services.store.read() as session:
        team = await _team_meant(session, request)
    return card(
        f"Stop reading the channel of team {team.name}, and delete all that I hold about the team? "
        "This cannot be undone.",
        buttons=(Button("Remove the team", "confirm-remove-team", str(team.id)),),
    )


async def _remove_team(request: Request) -> Card:
    async with request.services.store.write() as session:
        teams = {team.id: team for team in await courses.teams(session, request.course.id)}
        if (team := teams.get(request.row_id)) is None:
            raise Refusal("That team is gone already. To remove another, run /deskmate remove-team.")
        await courses.remove_team(session, team.id)
        request.log(session, f"Removed team {team.name}")
        await nudges.cancel_unsent_without_cause(session)
    await request.services.store.scrub()
    return card(f"Team {team.name} is removed, and I no longer read its channel.")


ACTIONS = (
    Action(
        "add-team",
        Role.ADMIN,
        _add_team,
        "Register this channel as a team's",
        Option("name", "The team's name, if not the channel's"),
    ),
    Action(
        "remove-team",
        Role.ADMIN,
        _offer_removal,
        "Stop reading a team's channel, and delete the team",
        Option("name", "The team, if not this channel's"),
    ),
    Action("confirm-remove-team", Role.ADMIN, _remove_team),
)
