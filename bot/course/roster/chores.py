"""The jobs that make team channels, and let students in and out of them."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from adapters.events import Place
from adapters.platform import AdapterError, Busy, Channel, Platform
from bot.course import consent
from bot.course.roster import channels
from bot.services import Services
from storage import audit, courses, roster_chores
from storage.store import Session
from storage.tables import Course, Team
from storage.tables.rosters import Chore

_FIRST_RETRY, _LONGEST_RETRY = timedelta(seconds=30), timedelta(hours=1)
# By then an outage has lasted a quarter of an hour.
_STUCK_AFTER_ATTEMPTS = 6
_log = logging.getLogger(__name__)


async def due(services: Services, *, access: bool) -> Sequence[int]:
    async with services.store.read() as session:
        return await roster_chores.courses_due(session, services.platforms, services.clock(), access=access)


async def work(services: Services, course_id: int, *, access: bool) -> None:
    """One chore at a time, each recorded as it ends. A refusal holds up that chore, and an outage all of them."""
    seen: list[Channel] = []
    while found := await _next(services, course_id, access):
        course, chore, team = found
        platform = services.platforms[course.platform]
        try:
            if access:
                await _set_access(services, platform, Place(course.platform, course.space, str(team.channel)), chore)
            else:
                seen = seen or list(await platform.channels(course.space))
                await _make_channel(services, platform, course, chore, team, seen)
        except AdapterError as error:
            _log.warning("Chore %d of course %d was put off (%s)", chore.id, course_id, type(error).__name__)
            await _put_off(services, course_id, chore, error)
            if isinstance(error, Busy):  # the channel may have been made all the same, so `seen` is in doubt
                return


async def attach(services: Services, session: Session, course: Course, team: Team, channel: str) -> None:
    """Gives a roster's team its channel. Its students are let in from then on."""
    team.channel, team.registered_at = channel, services.clock()
    await consent.post_notice(services, session, course, team)


async def _next(services: Services, course_id: int, access: bool) -> tuple[Course, Chore, Team] | None:
    async with services.store.read() as session:
        found = await roster_chores.next_due(session, course_id, services.clock(), access=access)
        return (await courses.get(session, course_id), *found) if found else None


async def _make_channel(
    services: Services, platform: Platform, course: Course, chore: Chore, team: Team, seen: list[Channel]
) -> None:
    if team.channel:  # an admin has given it one
        async with services.store.write() as session:
            await roster_chores.finish(session, chore.id)
        return
    async with services.store.read() as session:
        teams = await courses.teams(session, course.id)
    rivals = {channels.own_name(platform, each.name) for each in teams if each.channel is None}
    chosen = channels.choose(platform, team.name, rivals, seen, {course.report_channel, *(e.channel for e in teams)})
    if isinstance(chosen, Channel):
        await platform.check_channel(Place(course.platform, course.space, chosen.id))
        channel, what = chosen, f"Adopted #{chosen.name} for team {team.name}"
    else:
        channel = await platform.create_channel(course.space, chosen)
        what = f"Made #{channel.name} for team {team.name}"
        seen.append(channel)
    async with services.store.write() as session:
        if await roster_chores.find(session, chore.id) is None:
            return
        course, team = await courses.get(session, course.id), await courses.get_team(session, team.id)
        taken = await courses.find_team(session, course.platform, course.space, channel.id)
        if team.channel is None and not taken and course.report_channel != channel.id:
            await attach(services, session, course, team, channel.id)
            audit.record(session, course.id, "Deskmate", what, services.clock())
            await roster_chores.finish(session, chore.id)


async def _set_access(services: Services, platform: Platform, place: Place, chore: Chore) -> None:
    try:
        await platform.set_access(place, str(chore.user), allowed=chore.allowed)
    except AdapterError as error:
        if isinstance(error, Busy) or not await _is_needless(platform, place, chore):
            raise
    async with services.store.write() as session:
        await roster_chores.finish(session, chore.id)


async def _is_needless(platform: Platform, place: Place, chore: Chore) -> bool:
    """The channel is open to all, or an admin has done by hand what the bot may not."""
    with suppress(AdapterError):
        readers = await platform.readers(place)
        if any(person.id == chore.user for person in readers.people):
            return readers.everyone or chore.allowed
        return readers.everyone or not (chore.allowed or readers.unlisted_roles)
    return False


async def _put_off(services: Services, course_id: int, failed: Chore, error: AdapterError) -> None:
    now, is_outage = services.clock(), isinstance(error, Busy)
    async with services.store.write() as session:
        if is_outage:
            held = await roster_chores.all_due(session, course_id, now, access=failed.user is not None)
        else:
            held = list(filter(None, [await roster_chores.find(session, failed.id)]))
        for chore in held:
            wait = min(_FIRST_RETRY * 2 ** min(chore.attempts, 10), _LONGEST_RETRY) if is_outage else _LONGEST_RETRY
            chore.due_at, chore.attempts = now + wait, chore.attempts + 1
            if not is_outage or chore.attempts >= _STUCK_AFTER_ATTEMPTS:
                chore.problem = str(error)
