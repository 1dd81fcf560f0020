"""The job that orders each course's weekly report."""

from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from bot.services import Services
from storage import courses, reports
from storage.tables import Course

WEEKLY = "weekly:"
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def next_report_after(course: Course, moment: datetime) -> datetime:
    """An hour that the clocks skip falls just after the change, and one that they repeat counts once."""
    zone = ZoneInfo(course.time_zone)
    today = moment.astimezone(zone).date()
    day = today + timedelta(days=(DAYS.index(course.report_day) - today.weekday()) % 7)
    times = (datetime.combine(each, time(course.report_hour), zone) for each in (day, day + timedelta(days=7)))
    return next(local.astimezone(UTC) for local in times if local.astimezone(UTC) > moment)


async def due(services: Services) -> Sequence[int]:
    async with services.store.read() as session:
        return await reports.courses_due(session, services.clock())


async def order_report(services: Services, course_id: int) -> None:
    now = services.clock()
    async with services.store.write() as session:
        course = await courses.get(session, course_id)
        end = course.next_report_at
        if end is None or end > now:
            return
        # After a long outage, only the latest week is worth a report.
        while (following := next_report_after(course, end)) <= now:
            end = following
        course.next_report_at = following
        local = end.astimezone(ZoneInfo(course.time_zone))
        await reports.order(session, course_id, f"{WEEKLY}{local:%Y-%m-%dT%H}", local - timedelta(days=7), end)
