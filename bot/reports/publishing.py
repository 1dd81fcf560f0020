"""The job that builds an ordered report, and queues it for the staff channel and for each TA."""

import asyncio
import gc
from collections.abc import Sequence
from dataclasses import dataclass

from adapters.cards import Card, File, card
from bot import outbox
from bot.crew import Work
from bot.report_channel import exposure
from bot.reports import handling, language
from bot.reports.digest import digest
from bot.reports.figures import CourseFigures, Period
from bot.reports.files import report_files
from bot.reports.gathering import gather
from bot.reports.schedule import SCHEDULED
from bot.services import Services
from bot.timetable import EVERY_DAY
from storage import courses, reading, reports
from storage.store import Session
from storage.tables import Report

# The problem itself may name people, and students can read this.
_HELD_BACK = card(
    "I have held back a report, because I cannot be sure that only staff can read this channel. "
    "An admin can see why with /deskmate doctor. Once it is put right, use /deskmate report."
)


@dataclass(frozen=True)
class _Copy:
    cards: Sequence[Card]
    channel: str | None = None
    user: str | None = None


async def due(services: Services) -> Sequence[int]:
    async with services.store.read() as session:
        ready = await reports.ready_to_build(session, services.platforms)
        return [report.id for report in ready if not await reading.owes(session, report.course_id)]


async def publish(services: Services, built_by: Work[[int, str | None, bool]], report_id: int) -> None:
    async with services.store.read() as session:
        if (report := await reports.find(session, report_id)) is None or report.built:
            return
        course = await courses.get(session, report.course_id)
    channel = course.report_channel if report.staff_id is None else None
    # First, since the job is tried again for as long as the platform is busy.
    exposed = bool(channel and (await exposure(services, course, channel)).problem)
    await built_by(report_id, channel, exposed)


async def build(services: Services, report_id: int, channel: str | None, exposed: bool) -> None:
    async with services.store.read() as session:
        if (report := await reports.find(session, report_id)) is None or report.built:
            return
        course = await courses.get(session, report.course_id)
        readers = await _private_readers(session, report)
    # A weekly report always rates its week. The others show the latest rated period until that is a week old.
    weekly = report.key.startswith(SCHEDULED) and course.report_day != EVERY_DAY
    period = Period(report.starts_at, report.ends_at)
    await language.rate(services, course.id, period, period.end if weekly else period.start)
    async with services.store.read() as session:
        figures = await gather(session, course, period.start, period.end)

    copies = []
    if channel:
        cards = [_HELD_BACK] if exposed else await asyncio.to_thread(_cards, figures, report_id, "Team report")
        copies.append(_Copy(cards, channel))
    for user, team_ids in readers.items():
        own = figures.only(team_ids, f"{figures.name}, your teams")
        copies.append(_Copy(await asyncio.to_thread(_cards, own, report_id, "Your teams"), user=user))
    await _queue(services, report_id, figures, copies)


async def _private_readers(session: Session, report: Report) -> dict[str, set[int]]:
    """The TAs who get their own teams: on schedule all of them, and otherwise the one who asked."""
    duties = await courses.duties(session, report.course_id)
    return {
        staff.user: duties[staff.user]
        for staff in await courses.staff_list(session, report.course_id)
        if staff.user in duties and (report.key.startswith(SCHEDULED) or staff.id == report.staff_id)
    }


def _cards(figures: CourseFigures, report_id: int, title: str) -> list[Card]:
    """Two messages, so that the digest arrives even where files are blocked."""
    from bot.reports.chart import chart  # matplotlib is large, and needed once a week

    picture = chart(figures)
    gc.collect()  # a drawn figure is large, and only the collector frees it
    files = {"chart.png": picture} | report_files(figures)
    attached = card(
        "The chart, and the full report: download report.html and open it in a browser.",
        files=tuple(File(name, content) for name, content in files.items()),
    )
    return [digest(figures, report_id, title), attached]


async def _queue(services: Services, report_id: int, figures: CourseFigures, copies: Sequence[_Copy]) -> None:
    now = services.clock()
    async with services.store.write() as session:
        if (report := await reports.find(session, report_id)) is None or report.built:
            return
        report.built = True
        for team in figures.teams:
            await handling.record(session, report_id, team, now)
        for number, copy in enumerate(copies):
            for part, content in enumerate(copy.cards):
                key = f"report:{report_id}:{number}:{part}"
                await outbox.post(session, key, report.course_id, content, now, channel=copy.channel, user=copy.user)
