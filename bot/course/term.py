"""The end of term: export, then purge."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import timedelta
from functools import partial

from adapters.cards import Button, Card, File, Pages, Part, card
from bot.actions import Action, Request, Role
from bot.course.settings.forms import audit_log
from bot.course.settings.transfer import settings_file
from bot.errors import Refusal
from bot.services import Services
from storage import audit, courses
from storage.tables import Course

TermReport = Callable[[Services, Course], Awaitable[Sequence[File]]]
_EXPORTED = "Exported the term"
_EXPORT_LASTS = timedelta(days=1)


async def _offer(request: Request) -> Card:
    return card(
        Part("heading", f"End the term of {request.course.name}"),
        "First I give you the term's report, the settings and the audit log. They hold no student's words. "
        "Then you can have me delete everything else. Nothing is deleted yet.",
        "Students can export their own data with /deskmate me until then, so tell them beforehand.",
        buttons=(Button("Export the term", "export-term", primary=True),),
    )


async def _export(request: Request, *, report: TermReport) -> Pages:
    course = request.course
    files = list(await report(request.services, course))
    async with request.services.store.write() as session:
        request.log(session, _EXPORTED)
        log = File("audit-log.txt", (await audit_log(session, course)).encode(errors="replace"))
        files += [await settings_file(session, course), log]
    warning = card(
        "Download the files, and check that they open. The button then deletes all that I hold about this course: "
        "its roster, teams, messages, choices, exercises and settings. This cannot be undone. "
        "The channels, and what is written in them, stay.",
        buttons=(Button("Delete everything", "purge-term", str(course.id)),),
    )
    return Pages((card("The term's report, settings and audit log.", files=tuple(files)), warning))


async def _purge(request: Request) -> Card:
    services, course = request.services, request.course
    since = services.clock() - _EXPORT_LASTS
    async with services.store.write() as session:
        changes = await audit.changes(session, course.id)
        if request.row_id != course.id or not any(each.what == _EXPORTED and each.made_at > since for each in changes):
            raise Refusal("Nothing was deleted. Run /deskmate end-term, and export the term first.")
        await courses.remove(session, course.id)
    await services.store.scrub()
    return card(
        "Everything about this course is deleted, and I read none of its channels. /deskmate roster starts anew."
    )


def actions(report: TermReport) -> tuple[Action, ...]:
    return (
        Action("end-term", Role.ADMIN, _offer, "Export the term, then delete the course's data"),
        Action("export-term", Role.ADMIN, partial(_export, report=report)),
        Action("purge-term", Role.ADMIN, _purge),
    )
