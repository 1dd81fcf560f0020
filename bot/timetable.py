"""A course's local time: when reports are due, and when the bot says nothing unasked."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo, available_timezones

from storage.tables import Course

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
EVERY_DAY = "Every day"


def next_report_after(course: Course, moment: datetime) -> datetime:
    """An hour that the clocks skip falls just after the change, and one that they repeat counts once."""
    zone = ZoneInfo(course.time_zone)
    today = moment.astimezone(zone).date()
    days = (today + timedelta(days=ahead) for ahead in range(8))
    times = (
        datetime.combine(day, time(course.report_hour), zone).astimezone(UTC)
        for day in days
        if course.report_day in (EVERY_DAY, DAYS[day.weekday()])
    )
    return next(each for each in times if each > moment)


def find_zone(typed: str) -> str | None:
    """By its name in any letter case, or by its city alone where that is unambiguous."""
    wanted = typed.lower().replace(" ", "_")
    # EST and its like are fixed offsets, which would be an hour out for half of the year.
    zones = [zone for zone in available_timezones() if "/" in zone or zone == "UTC"]
    exact = [zone for zone in zones if zone.lower() == wanted]
    by_city = [zone for zone in zones if zone.lower().endswith(f"/{wanted}") and not zone.startswith("Etc/")]
    return exact[0] if exact else by_city[0] if len(by_city) == 1 else None


def breaks(course: Course) -> list[tuple[date, date]]:
    """The first and last local day of each."""
    intervals = (interval.split("/") for interval in course.breaks.split())
    return [(date.fromisoformat(first), date.fromisoformat(last)) for first, last in intervals]


def on_break(course: Course, moment: datetime) -> bool:
    day = moment.astimezone(ZoneInfo(course.time_zone)).date()
    return any(first <= day <= last for first, last in breaks(course))


def may_speak_unasked(course: Course, moment: datetime) -> bool:
    return not (course.paused or on_break(course, moment) or _in_quiet_hours(course, moment))


def _in_quiet_hours(course: Course, moment: datetime) -> bool:
    start, end = course.quiet_from, course.quiet_until
    if start is None or end is None:
        return False
    now = moment.astimezone(ZoneInfo(course.time_zone)).time()
    return start <= now < end if start <= end else now >= start or now < end
