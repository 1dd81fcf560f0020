"""The job that builds an ordered report and queues it for the staff channel."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from adapters.cards import Card, File, card
from bot import outbox
from bot.reports.digest import digest
from bot.reports.figures import CourseFigures
from bot.reports.gathering import gather
from bot.reports.page import page
from bot.reports.schedule import WEEKLY
from bot.services import Services
from storage import courses, reports


async def due(services: Services) -> Sequence[int]:
    async with services.store.read() as session:
        return await reports.ready_to_build(session)


async def publish(services: Services, report_id: int) -> None:
    async with services.store.read() as session:
        report = await reports.get(session, report_id)
        course = await courses.get(session, report.course_id)
        # Two reports close together would differ by one message, and so give its label away.
        too_soon = not report.key.startswith(WEEKLY) and await reports.follows_another(
            session, report, timedelta(days=1)
        )
        figures = await gather(session, course, report.starts_at, report.ends_at, withhold_language=too_soon)
    # Two messages, so that the digest arrives even where files are blocked.
    cards = {"digest": digest(figures), "files": await asyncio.to_thread(_files, figures)}
    async with services.store.write() as session:
        (await reports.get(session, report_id)).built = True
        for part, content in cards.items():
            key = f"report:{report_id}:{part}"
            await outbox.post(session, key, course.id, content, services.clock(), channel=course.report_channel)


def _files(figures: CourseFigures) -> Card:
    from bot.reports.chart import chart  # matplotlib is large, and needed once a week

    return card(
        "The chart, and the full report: download it and open it in a browser.",
        files=(
            File("chart.png", chart(figures)),
            File("report.html", page(figures).encode(errors="replace")),
        ),
    )
