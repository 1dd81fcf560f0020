"""The job that reads one team's channel after a break."""

import logging
from datetime import datetime, timedelta

from adapters.events import MessagesDeleted, Place, PlaceDeleted
from adapters.platform import AdapterError, Busy, ChannelGone, Platform
from bot.catching_up.replay import EDGE, Route, Said, message_of, replay
from bot.services import Services
from storage import courses, gaps, reading
from storage.tables.reading import Backlog

REREAD = timedelta(days=3)
"""Edits and deletions made during a break are found in messages sent up to this long before it."""
MAX_MESSAGES = 50_000
_PATIENT_ATTEMPTS = 10
_FIRST_RETRY = timedelta(seconds=2)
_LONGEST_RETRY = timedelta(hours=1)
_log = logging.getLogger(__name__)


async def read(services: Services, route: Route, team_id: int) -> None:
    async with services.store.write() as session:
        backlog, now = await reading.backlog(session, team_id), services.clock()
        if backlog is None:
            return
        # Set beforehand, so that any failure waits its turn.
        backlog.not_before = now + min(_FIRST_RETRY * 2 ** min(backlog.attempts, 11), _LONGEST_RETRY)
        backlog.attempts += 1
        team = await courses.get_team(session, team_id)
        course = await courses.get(session, team.course_id)
        since = max(backlog.since - REREAD, team.registered_at, now - timedelta(days=course.retention_days))
        # Listed before the history is, or a message that arrives meanwhile would look deleted.
        stored = await reading.edits_since(session, team_id, since)

    platform, place = services.platforms[course.platform], Place(course.platform, course.space, str(team.channel))
    history, failure = await _history(platform, place, since)
    if isinstance(failure, ChannelGone):
        await route(PlaceDeleted(place))
        return
    if failure is None and (deleted := stored.keys() - history.keys()):
        await route(MessagesDeleted(place, tuple(sorted(deleted))))
    await replay(services, route, team_id, history.values(), backlog.since, stored)
    if not isinstance(failure, Busy) or backlog.attempts >= _PATIENT_ATTEMPTS:
        shut_out = failure is not None and await _is_shut_out(platform, place)
        await _conclude(services, backlog, since, failure, shut_out=shut_out)


async def _history(platform: Platform, place: Place, since: datetime) -> tuple[dict[str, Said], AdapterError | None]:
    """What could be read, by id, and why that is not all."""
    history: dict[str, Said] = {}
    try:
        async for said in platform.history(place, since - EDGE):
            if len(history) >= MAX_MESSAGES:
                return history, AdapterError(f"The channel has more than {MAX_MESSAGES:,} messages to read.")
            if (message := message_of(said)).sent_at >= since:
                history[message.id] = said
    except AdapterError as error:
        return history, error
    return history, None


async def _is_shut_out(platform: Platform, place: Place) -> bool:
    try:
        await platform.check_channel(place)
    except AdapterError as error:
        return not isinstance(error, Busy)
    return False


async def _conclude(
    services: Services, began: Backlog, since: datetime, failure: AdapterError | None, *, shut_out: bool
) -> None:
    async with services.store.write() as session:
        backlog, now = await reading.backlog(session, began.team_id), services.clock()
        if backlog is None or backlog.breaks_seen != began.breaks_seen:
            return
        if failure is None:
            await gaps.fill(session, backlog.team_id, since)
            await session.delete(backlog)
            return
        if not backlog.stalled:
            _log.warning("Team %d has a gap until its channel can be read. %s", backlog.team_id, failure)
        backlog.stalled, backlog.not_before = True, now + _LONGEST_RETRY
        if shut_out:  # new messages may go unheard too, so the break is not over
            await gaps.open_offline(session, await courses.get_team(session, backlog.team_id), backlog.until)
            backlog.until = now
            return
        await gaps.end_offline(session, backlog.team_id, backlog.until)
        if since > backlog.until:  # what was missed is too old to keep by now
            await session.delete(backlog)
