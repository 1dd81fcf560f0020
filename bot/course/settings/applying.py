"""Changes a course's settings, does what follows from each change, and logs it."""

from collections.abc import Mapping
from datetime import timedelta
from zoneinfo import ZoneInfo

from bot.course import consent
from bot.course.settings.declared import SETTINGS, Setting
from bot.services import Services
from bot.timetable import next_report_after
from storage import audit, courses, expiry, gaps, nudges, prompts, students
from storage.store import Session
from storage.tables import ConsentMode, Course, GapReason, NudgeMode

_SCHEDULE = {"time_zone", "report_day", "report_hour"}
# Students chose on these terms, so a change is announced.
_TERMS = {"consent_mode", "retention_days"}


class Invalid(Exception):
    def __init__(self, setting: Setting, cause: str) -> None:
        super().__init__(cause)
        self.setting = setting


async def apply(services: Services, session: Session, course: Course, typed: Mapping[str, str], by: str) -> list[str]:
    """Returns a line for each change. `Invalid` must roll the transaction back."""
    now, kept_for = services.clock(), course.retention_days
    changes = {}
    for name, text in typed.items():
        setting = SETTINGS[name]
        before = shown(setting, course)
        try:
            for column, value in setting.read(text.strip()).items():
                setattr(course, column, value)
        except ValueError as error:
            raise Invalid(setting, str(error)) from error
        if (after := shown(setting, course)) != before:
            changes[name] = f"{setting.label}: {after} (was {before})"
            audit.record(session, course.id, by, changes[name], now)

    if _SCHEDULE & changes.keys() and course.report_channel:
        course.next_report_at = next_report_after(course, now)
    if course.nudges is not NudgeMode.ON:
        await nudges.cancel_unsent_for_course(session, course.id)
    if course.retention_days < kept_for:
        await expiry.shorten(session, course.id, timedelta(days=course.retention_days))
    if "consent_mode" in changes and course.consent_mode is ConsentMode.NOTICE:
        await students.presume_consent(session, course.id, now)
    elif "consent_mode" in changes:
        await students.stop_presuming(session, course.id)
    if _TERMS & changes.keys():
        for team in await courses.teams(session, course.id):
            if team.channel:
                await consent.post_notice(services, session, course, team, changed=True)
    return list(changes.values())


async def set_paused(services: Services, session: Session, course: Course, by: str, *, paused: bool) -> None:
    if course.paused == paused:
        return
    course.paused, now = paused, services.clock()
    audit.record(session, course.id, by, "Paused Deskmate" if paused else "Resumed Deskmate", now)
    if paused:
        gaps.add(session, course.id, None, GapReason.PAUSED, now, None)
        await nudges.cancel_unsent_for_course(session, course.id)
        await prompts.cancel_unsent(session, course.id)
    else:
        await gaps.end_pause(session, course.id, now)


def shown(setting: Setting, course: Course) -> str:
    return setting.show(course).replace("\n", "; ") or "not set"


def next_report(course: Course) -> str:
    if course.next_report_at is None:
        return "No report is scheduled. Run /deskmate reports in a channel that only staff can read."
    local = course.next_report_at.astimezone(ZoneInfo(course.time_zone))
    return f"The next report is on {local:%A} {local.day} {local:%B} at {local:%H:%M}, {course.time_zone} time."
