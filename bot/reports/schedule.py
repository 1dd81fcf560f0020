"""The job that orders each course's weekly report."""

from collections.abc import Sequence
from datetime import timedelta
from zoneinfo import ZoneInfo

from bot.services import Services
from bot.timetable import next_report_after
from storage import courses, reports

WEEKLY = "weekly:"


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
