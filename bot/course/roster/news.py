"""The job that tells an admin when a roster's work is done, or stuck."""

from collections.abc import Sequence

from adapters.cards import Card, Part, card
from bot import outbox
from bot.course.roster import listing
from bot.services import Services
from storage import courses, roster_chores
from storage.tables import Course

_SEND_CODES = "To get their codes for a mail merge, run /deskmate roster and press “Link codes”."


async def due(services: Services) -> Sequence[int]:
    async with services.store.read() as session:
        return await roster_chores.news_due(session, services.platforms, services.clock())


async def tell(services: Services, course_id: int) -> None:
    now = services.clock()
    async with services.store.write() as session:
        if course_id not in await roster_chores.news_due(session, services.platforms, now):
            return
        course, watch = await courses.get(session, course_id), await roster_chores.watch(session, course_id, None)
        status = await listing.status(session, course_id)
        is_stuck = bool(status.channels_owed or status.access_owed)
        watch.told_stuck = watch.owes_done = is_stuck
        watch.times_told += 1
        content = _stuck(course, status) if is_stuck else _done(course, status, by_email=bool(watch.emails_due_at))
        # After an import on the command line, there may be no admin to write to.
        if watch.user or course.report_channel:
            key, channel = f"roster:{course_id}:{watch.times_told}", None if watch.user else course.report_channel
            await outbox.post(session, key, course_id, content, now, user=watch.user, channel=channel)


def _stuck(course: Course, status: listing.Status) -> Card:
    return card(
        Part("heading", f"{course.name}: the team channels need your help"),
        *status.lines,
        "I try again every hour. Once it is mended, you can also run /deskmate roster and press “Try again”.",
    )


def _done(course: Course, status: listing.Status, *, by_email: bool) -> Card:
    rest = "I keep looking for the others by e-mail, and they can link with a code too." if by_email else ""
    return card(
        Part("heading", f"{course.name}: the team channels are ready"),
        *status.lines,
        f"{rest or 'Students get into their channel by linking with a code.'} {_SEND_CODES}" if status.unlinked else "",
        "" if course.report_channel else listing.REPORTS_NEXT,
    )
