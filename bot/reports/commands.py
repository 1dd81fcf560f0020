"""Choosing where and when reports arrive, and asking for one now."""

from zoneinfo import ZoneInfo

from adapters.cards import Card, Field, FieldError, Form, Reply, card, shorten
from bot.actions import Action, Request, Role
from bot.errors import Refusal
from bot.reports.gathering import WEEK
from bot.timetable import DAYS, find_zone, next_report_after
from storage import courses, reports
from storage.store import Session

_HOURS = tuple(f"{hour:02}:00" for hour in range(24))


async def _show_form(request: Request) -> Form:
    await request.check_channel()
    async with request.services.store.read() as session:
        await _refuse_team_channel(session, request)
    course = request.known_course
    return Form(
        "Weekly reports here",
        "save-reports",
        (
            Field("zone", "Time zone, such as Europe/London", course.time_zone if course else "UTC"),
            Field("day", "Day", course.report_day if course else DAYS[0], DAYS),
            Field("hour", "Time", _HOURS[course.report_hour if course else 9], _HOURS),
        ),
    )


async def _save(request: Request) -> Reply:
    place, fields = request.invocation.place, request.invocation.fields
    if fields.get("day") not in DAYS or fields.get("hour") not in _HOURS:
        raise Refusal("Use /deskmate reports and fill in its form.")
    typed = fields.get("zone", "").strip()
    if (zone := find_zone(typed)) is None:
        return FieldError(
            "zone", f"I don't know the time zone “{shorten(typed, 40)}”. Use a name such as America/Chicago."
        )
    names = await request.check_channel()
    async with request.services.store.write() as session:
        await _refuse_team_channel(session, request)
        course = await courses.ensure(session, place.platform, str(place.space), names.space)
        course.report_channel, course.time_zone = place.channel, zone
        course.report_day, course.report_hour = fields["day"], _HOURS.index(fields["hour"])
        course.next_report_at = next_report_after(course, request.services.clock())
    local = course.next_report_at.astimezone(ZoneInfo(zone))
    return card(
        f"Reports will arrive in #{names.channel} every {course.report_day}. "
        f"The next is on {local.day} {local:%B} at {local:%H:%M}, {zone} time.",
        "They name students, so check that only staff can read this channel.",
    )


async def _report_now(request: Request) -> Card:
    course, now = request.course, request.services.clock()
    if course.report_channel is None:
        raise Refusal("There is no report channel yet. An admin sets one with /deskmate reports.")
    async with request.services.store.write() as session:
        is_new = await reports.order(session, course.id, f"asked:{now:%Y-%m-%dT%H:%M}", now - WEEK, now)
    if is_new:
        return card("A report on the last seven days is on its way to the report channel.")
    return card("A report was asked for less than a minute ago. Look for it in the report channel.")


async def _refuse_team_channel(session: Session, request: Request) -> None:
    place = request.invocation.place
    if await courses.find_team(session, place.platform, place.space, place.channel):
        raise Refusal("This is a team's channel. Run this in a channel that only staff can read.")


ACTIONS = (
    Action("report", Role.STAFF, _report_now, "Send a report on the last seven days to the report channel"),
    Action("reports", Role.ADMIN, _show_form, "Send weekly reports to this channel, and choose when"),
    Action("save-reports", Role.ADMIN, _save),
)
