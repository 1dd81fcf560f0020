"""`/deskmate settings`, its forms, the audit log, and the switch that pauses everything."""

from functools import partial
from zoneinfo import ZoneInfo

from adapters.cards import Button, Card, FieldError, Form, Option, Part, Reply, card, pages
from bot.actions import Action, Request, Role
from bot.course.settings import applying
from bot.course.settings.declared import CONTACTS, SECTIONS, Setting
from bot.errors import Refusal
from bot.words import counted
from storage import audit, courses, students
from storage.store import Session
from storage.tables import Course

_PAUSED = (
    "Deskmate is paused. I store no messages, pair with nobody, and send no nudges, prompts or reports. "
    "Students can still ask a TA, and see or erase their data."
)
_RESUME = Button("Resume", "resume", primary=True)


async def _overview(request: Request) -> Reply:
    course = await request.ensure_course()
    async with request.services.store.read() as session:
        teams, waiting = await courses.teams(session, course.id), await students.unanswered(session, course.id)
    parts: list[Part | str] = [
        Part("heading", f"Settings of {course.name}"),
        _PAUSED if course.paused else "",
        f"{counted(len(teams), 'team')}. Known members yet to answer the notice: {waiting}.",
        applying.next_report(course),
    ]
    for title, section in SECTIONS.items():
        parts += [
            Part("heading", title),
            "\n".join(f"{each.label}: {applying.shown(each, course)}" for each in section),
        ]
    buttons = (
        *(Button(title, "edit-settings", title) for title in SECTIONS),
        Button("Staff", "list-staff"),
        Button("Export", "export-settings"),
        Button("Import", "offer-settings-import"),
        Button("Audit log", "audit-log"),
        _RESUME if course.paused else Button("Pause everything", "pause"),
    )
    return pages(*parts, buttons=buttons)


def _section(request: Request) -> tuple[Setting, ...]:
    if section := SECTIONS.get(request.invocation.argument):
        return section
    raise Refusal("Use /deskmate settings and choose one of its buttons.")


async def _show_form(request: Request) -> Form:
    fields = tuple(setting.field(request.course) for setting in _section(request))
    return Form(request.invocation.argument, "save-settings", fields, request.invocation.argument)


async def _save(request: Request) -> Reply:
    sent = request.invocation.fields
    typed = {setting.name: sent[setting.name] for setting in _section(request) if setting.name in sent}
    try:
        course, changes = await _apply(request, typed)
    except applying.Invalid as error:
        return FieldError(error.setting.name, str(error))
    return card(
        "Saved." if changes else "Nothing changed.",
        "\n".join(changes),
        applying.next_report(course) if "report_day" in typed else "",
    )


async def _set_contacts(request: Request) -> Card:
    typed = request.invocation.argument.strip()
    try:
        course, _ = await _apply(request, {CONTACTS.name: typed} if typed else {})
    except applying.Invalid as error:
        raise Refusal(str(error)) from error
    if course.contacts:
        return card(f"A student in distress is told to talk to: {course.contacts}")
    return card("No contacts are set, so a student in distress is told of TAs, instructors and counselling in general.")


async def _apply(request: Request, typed: dict[str, str]) -> tuple[Course, list[str]]:
    services = request.services
    async with services.store.write() as session:
        course = await courses.get(session, request.course.id)
        changes = await applying.apply(services, session, course, typed, request.invocation.caller.name)
    await services.store.scrub()
    return course, changes


async def _pause(request: Request, *, paused: bool) -> Card:
    async with request.services.store.write() as session:
        course = await courses.get(session, request.course.id)
        await applying.set_paused(request.services, session, course, request.invocation.caller.name, paused=paused)
    if paused:
        return card(_PAUSED, buttons=(_RESUME,))
    return card("Deskmate is running. I will never read what was written during a pause.")


async def audit_log(session: Session, course: Course) -> str:
    zone = ZoneInfo(course.time_zone)
    return "\n".join(
        " ".join(f"{change.made_at.astimezone(zone):%Y-%m-%d %H:%M} {change.made_by}: {change.what}".split())
        for change in await audit.changes(session, course.id)
    )


async def _show_log(request: Request) -> Reply:
    async with request.services.store.read() as session:
        log = await audit_log(session, request.course)
    return pages(Part("heading", f"Changes, latest first, in {request.course.time_zone} time"), log or "None yet.")


ACTIONS = (
    Action("settings", Role.ADMIN, _overview, "See and change the course's settings"),
    Action("edit-settings", Role.ADMIN, _show_form),
    Action("save-settings", Role.ADMIN, _save),
    Action("audit-log", Role.ADMIN, _show_log),
    Action("pause", Role.STAFF, partial(_pause, paused=True), "Pause everything, until somebody resumes it"),
    Action("resume", Role.STAFF, partial(_pause, paused=False)),
    Action(
        "contacts",
        Role.STAFF,
        _set_contacts,
        "Say whom a student in distress should turn to",
        Option("contacts", "Names, and how to reach them"),
    ),
)
