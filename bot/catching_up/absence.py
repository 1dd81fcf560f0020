"""The job that deletes a course whose bot was removed while it was away."""

import logging
from datetime import timedelta

from adapters.events import BotRemoved
from adapters.platform import AdapterError, Busy
from bot.catching_up.replay import Route
from bot.services import Services
from storage import courses, reading

GRACE = timedelta(days=7)
"""A wrong token in .env looks the same as a removal, so the operator gets time to notice."""
_CHECK_EVERY = timedelta(hours=1)
_log = logging.getLogger(__name__)


async def check(services: Services, route: Route, course_id: int) -> None:
    async with services.store.write() as session:
        absence, now = await reading.absence(session, course_id), services.clock()
        if absence is None:
            return
        absence.check_at = now + _CHECK_EVERY
        course = await courses.get(session, course_id)

    # A bot that is invited again gets no `Connected`.
    try:
        await services.platforms[course.platform].space_name(course.space)
    except Busy:
        return
    except AdapterError:
        if now >= absence.since + GRACE:
            _log.warning("Deleting course %d: the bot has been out of its space for %d days.", course_id, GRACE.days)
            await route(BotRemoved(course.platform, course.space))
        else:
            _log.warning(
                "The bot is no longer in %s space %s. Its course will be deleted at %s UTC. "
                "To keep it, invite the bot again, or put the right token in .env.",
                *(course.platform.title(), course.space, f"{absence.since + GRACE:%Y-%m-%d %H:%M}"),
            )
        return
    async with services.store.write() as session:
        await reading.end_absence(session, course_id)
        await reading.fall_behind(session, course.platform, services.clock())
