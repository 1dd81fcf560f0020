"""The job that orders each course's weekly or daily report."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.reports.gathering import week_before
from bot.services import Services
from bot.timetable import next_report_after
from storage import courses, reports
from storage.store import Session
from storage.tables import Course, Report

SCHEDULED = "scheduled:"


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
        # After a long outage, only the latest is worth a report.
        while (following := next_report_after(course, end)) <= now:
            end = following
        course.next_report_at = following
        if not course.paused:
            key = f"{SCHEDULED}{end.astimezone(ZoneInfo(course.time_zone)):%Y-%m-%dT%H}"
            await order(session, course, key, end)


async def order(session: Session, course: Course, key: str, end: datetime, staff_id: int | None = None) -> bool:
    """Orders a report on the seven days up to a time. False if one with that key has been ordered before."""
    start = week_before(course, end).start
    report = Report(course_id=course.id, staff_id=staff_id, key=key, starts_at=start, ends_at=end)
    return await reports.order(session, report)
