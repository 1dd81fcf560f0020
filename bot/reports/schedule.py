"""The job that orders each course's weekly report."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from apscheduler.triggers.cron import CronTrigger

from bot.services import Services
from storage import courses, reports
from storage.tables import Course

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def next_report_after(course: Course, time: datetime) -> datetime:
    # By name: APScheduler numbers the days differently from cron.
    trigger = CronTrigger(
        day_of_week=course.report_day[:3].lower(),
        hour=course.report_hour,
        timezone=ZoneInfo(course.time_zone),
    )
    fires_at: datetime = trigger.get_next_fire_time(None, time + timedelta(seconds=1))
    return fires_at.astimezone(UTC)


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
        # Keyed by local day, because an hour that the clocks repeat fires twice.
        await reports.order(session, course_id, f"weekly:{local.date()}", local - timedelta(days=7), end)
