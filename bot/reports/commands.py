"""Choosing where and when reports arrive, and asking for one now."""

from zoneinfo import ZoneInfo

from adapters.cards import Card, Field, FieldError, Form, Reply, card, shorten
from bot.actions import Action, Request, Role
from bot.errors import Refusal
from bot.report_channel import exposure
from bot.reports import schedule
from bot.timetable import DAYS, EVERY_DAY, find_zone, next_report_after
from storage import audit, courses
from storage.store import Session

_DAYS = (*DAYS, EVERY_DAY)
_HOURS = tuple(f"{hour:02}:00" for hour in range(24))


async def _show_form(request: Request) -> Form:
    await request.check_channel()
    async with request.services.store.read() as session:
        await _refuse_team_channel(session, request)
    course = request.known_course
    return Form(
        "Reports here",
        "save-reports",
        (
            Field("zone", "Time zone, such as Europe/London", course.time_zone if course else "UTC"),
            Field("day", "Day", course.report_day if course else DAYS[0], _DAYS),
            Field("hour", "Time", _HOURS[course.report_hour if course else 9], _HOURS),
        ),
    )


async def _save(request: Request) -> Reply:
    place, fields = request.invocation.place, request.invocation.fields
    if fields.get("day") not in _DAYS or fields.get("hour") not in _HOURS:
        raise Refusal("Use /deskmate reports and fill in its form.")
    typed = fields.get("zone", "").strip()
    if (zone := find_zone(typed)) is None:
        return FieldError(
            "zone", f"I don't know the time zone “{shorten(typed, 40)}”. Use a name such as America/Chicago."
        )
    names, now = await request.check_channel(), request.services.clock()
    async with request.services.store.read() as session:
        await _refuse_team_channel(session, request)
    finding = await exposure(request.services, await request.ensure_course(), place.channel)
    when = "every day" if fields["day"] == EVERY_DAY else f"every {fields['day']}"
    async with request.services.store.write() as session:
        course = await courses.ensure(session, place.platform, str(place.space), names.space)
        course.report_channel, course.time_zone = place.channel, zone
        course.report_day, course.report_hour = fields["day"], _HOURS.index(fields["hour"])
        course.next_report_at = next_report_after(course, now)
        change = f"Reports go to #{names.channel} {when} at {fields['hour']}, {zone} time"
        audit.record(session, course.id, request.invocation.caller.name, change, now)
    local = course.next_report_at.astimezone(ZoneInfo(zone))
    held = f"I will hold reports back until only staff can read this channel. {finding.problem} {finding.remedy}"
    return card(
        held if finding.problem else "",
        f"Reports will arrive in #{names.channel} {when}. "
        f"The next is on {local.day} {local:%B} at {local:%H:%M}, {zone} time.",
        "A TA who has been given teams also gets a report on those, privately.",
    )


async def _report_now(request: Request) -> Card:
    if request.course.report_channel is None:
        raise Refusal("There is no report channel yet. An admin sets one with /deskmate reports.")
    return await _order(request, None, "the report channel")


async def _report_on_own_teams(request: Request) -> Card:
    user = request.invocation.caller.id
    async with request.services.store.read() as session:
        if user not in await courses.duties(session, request.course.id):
            raise Refusal("You have no teams of your own yet. An admin gives them out with /deskmate settings.")
        staff = await courses.staff_list(session, request.course.id)
    return await _order(request, next(each.id for each in staff if each.user == user), "your direct messages")


async def _order(request: Request, staff_id: int | None, destination: str) -> Card:
    course, now = request.course, request.services.clock()
    if course.paused:
        raise Refusal("Deskmate is paused in this course, so it sends no reports. An admin can resume it.")
    async with request.services.store.write() as session:
        key = f"asked:{staff_id or 'all'}:{now:%Y-%m-%dT%H:%M}"
        is_new = await schedule.order(session, course, key, now, staff_id)
    if is_new:
        return card(f"A report on the last seven days is on its way to {destination}.")
    return card(f"A report was asked for less than a minute ago. Look for it in {destination}.")


async def _refuse_team_channel(session: Session, request: Request) -> None:
    place = request.invocation.place
    if await courses.find_team(session, place.platform, place.space, place.channel):
        raise Refusal("This is a team's channel. Run this in a channel that only staff can read.")


ACTIONS = (
    Action("report", Role.STAFF, _report_now, "Send a report on the last seven days to the report channel"),
    Action("my-teams", Role.STAFF, _report_on_own_teams, "Get a private report on your own teams"),
    Action("reports", Role.ADMIN, _show_form, "Send weekly or daily reports to this channel, and choose when"),
    Action("save-reports", Role.ADMIN, _save),
)
