"""The actions and jobs of reports."""

import asyncio
from functools import partial

from adapters.cards import File
from bot.reports import commands, publishing, schedule
from bot.reports.files import report_files
from bot.reports.gathering import gather
from bot.runner import Job
from bot.services import Services
from storage import reports
from storage.tables import Course

ACTIONS = commands.ACTIONS


def jobs(services: Services) -> list[Job]:
    return [
        Job("schedule", partial(schedule.due, services), partial(schedule.order_report, services)),
        Job("report", partial(publishing.due, services), partial(publishing.publish, services)),
    ]


async def term_files(services: Services, course: Course) -> list[File]:
    """The report on everything that is stored of a course."""
    now = services.clock()
    async with services.store.read() as session:
        span = await reports.time_span(session, course.id)
        figures = await gather(session, course, span[0] if span else now, now)
    return [File(name, content) for name, content in (await asyncio.to_thread(report_files, figures)).items()]
