"""`/deskmate add-category`: registers many channels as teams at once, for a course with no roster."""

from collections import Counter
from collections.abc import Sequence
from itertools import count

from adapters.cards import Button, Option, Reply, pages, shorten
from adapters.events import Place
from adapters.files.roster import MAX_TEAM_NAME
from adapters.files.roster_words import team_key
from adapters.platform import AdapterError, Busy, Channel
from bot.actions import Action, Request, Role
from bot.course.roster import channels, chores, members
from bot.course.roster.listing import REPORTS_NEXT, some_of
from bot.errors import Refusal
from bot.words import counted
from storage import courses, roster_chores
from storage.store import Session
from storage.tables import Team

_CONFIRM = "add-category-confirm"
_MAX_CHANNELS, _MAX_WANTED = 200, 70
# Somebody who is in this many teams' channels is taken for staff who have not been named yet.
_STAFF_LIKE = 3


async def _offer(request: Request) -> Reply:
    request = await request.with_course()
    wanted, found = await _find(request)
    async with request.services.store.read() as session:
        has_roster = await roster_chores.has_roster(session, request.course.id)
    return pages(
        f"Register {counted(len(found), 'channel')} as teams? I will read each from now on, and post a notice there.",
        members.FROM_ROSTER if has_roster else "Whoever is in a private one, except staff, becomes a member.",
        "\n".join(f"#{channel.name}" for channel in found),
        buttons=(Button("Register them", _CONFIRM, wanted, primary=True),),
    )


async def _find(request: Request) -> tuple[str, list[Channel]]:
    """What the channels were found by, and those of them that are not in use yet."""
    course, platform = request.course, request.services.platforms[request.course.platform]
    seen = await platform.channels(course.space)
    here = next((each.category for each in seen if each.id == request.invocation.place.channel), "")
    wanted = (request.invocation.argument.strip().lstrip("#").rstrip("*") or here)[:_MAX_WANTED].strip()
    if not wanted:
        raise Refusal("Give a category's name, or the start of the channels' names, as in /deskmate add-category team-")
    found = [each for each in seen if each.category[:_MAX_WANTED].strip().casefold() == wanted.casefold()]
    found = found or [each for each in seen if each.name.casefold().startswith(wanted.casefold().replace(" ", "-"))]
    if not found:
        raise Refusal(
            f"I see no category called “{wanted}”, and no channel whose name starts so. "
            "I see a private channel only once I am added to it."
        )
    async with request.services.store.read() as session:
        in_use = {course.report_channel, *(team.channel for team in await courses.teams(session, course.id))}
    if not (found := [each for each in found if each.id not in in_use]):
        raise Refusal("Each of those channels is already a team's, or gets the reports.")
    if len(found) > _MAX_CHANNELS:
        raise Refusal(f"That fits over {_MAX_CHANNELS} channels. Give more of their names.")
    return wanted, found


async def _register(request: Request) -> Reply:
    services, course = request.services, request.course
    _, found = await _find(request)
    people, refused = await _look_into(request, found)
    channels_of = Counter(user for users in people.values() for user in users)
    staff_like = {user for user, number in channels_of.items() if number >= _STAFF_LIKE}
    names, taken = [], 0
    async with services.store.write() as session:
        course = await courses.get(session, course.id)
        for channel, users in people.items():
            if team := await _team_for(request, session, channel):
                await chores.attach(services, session, course, team, channel.id)
                taken += await members.enrol(services, session, team, users - staff_like)
                names.append(team.name)
        if names:
            request.log(session, f"Registered {counted(len(names), 'team')}: {some_of(names, 10)}")
        has_roster = await roster_chores.has_roster(session, course.id)
    return pages(
        f"Registered {counted(len(names), 'team')}."
        if has_roster
        else f"Registered {counted(len(names), 'team')}, with {counted(taken, 'member')}. "
        "Anybody else becomes a member by writing in a team's channel, or by answering its notice.",
        f"I left out {counted(len(staff_like), 'account')} found in {_STAFF_LIKE} or more of the channels. "
        "Name TAs with /deskmate add-staff."
        if staff_like and not has_roster
        else "",
        *(f"Not registered: {some_of(skipped, 20)}. {cause}" for cause, skipped in refused.items()),
        "" if course.report_channel else REPORTS_NEXT,
    )


async def _look_into(
    request: Request, found: Sequence[Channel]
) -> tuple[dict[Channel, set[str]], dict[str, list[str]]]:
    """The students in each channel that can be used, and the other channels' names by what is wrong."""
    course, platform = request.course, request.services.platforms[request.course.platform]
    people: dict[Channel, set[str]] = {}
    refused: dict[str, list[str]] = {}
    for channel in found:
        try:
            await platform.check_channel(Place(course.platform, course.space, channel.id))
            people[channel] = await members.students_in(request.services, course, channel.id)
        except Busy:
            raise
        except AdapterError as error:
            refused.setdefault(str(error), []).append(f"#{channel.name}")
    return people, refused


async def _team_for(request: Request, session: Session, channel: Channel) -> Team | None:
    """None if the channel has come into use meanwhile."""
    course = await courses.get(session, request.course.id)
    teams = await courses.teams(session, course.id)
    if channel.id in {course.report_channel, *(team.channel for team in teams)}:
        return None
    if team := channels.awaiting(request.services.platforms[course.platform], teams, channel.name):
        return team
    stem, used = shorten(channel.name, MAX_TEAM_NAME - 4), {team_key(team.name) for team in teams}
    names = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
    name = next(name for name in names if team_key(name) not in used)
    return await courses.add_team(session, course.id, channel.id, name, request.services.clock())


ACTIONS = (
    Action(
        "add-category",
        Role.ADMIN,
        _offer,
        "Register a category's channels as teams, or all whose names start alike",
        Option("name", "The category, or the start of the channels' names"),
    ),
    Action(_CONFIRM, Role.ADMIN, _register),
)
