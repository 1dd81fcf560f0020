"""The actions and jobs of reports."""

import asyncio
from functools import partial

from adapters.cards import File
from bot.crew import Crew
from bot.reports import buttons, commands, language, publishing, schedule
from bot.reports.figures import Period
from bot.reports.files import report_files
from bot.reports.gathering import gather, week_before
from bot.runner import Job
from bot.services import Services
from storage import reports
from storage.tables import Course

ACTIONS = (*commands.ACTIONS, *buttons.ACTIONS)


def jobs(services: Services, crew: Crew) -> list[Job]:
    build = crew.share("report", partial(publishing.build, services))
    return [
        Job("schedule", partial(schedule.due, services), partial(schedule.order_report, services)),
        Job("report", partial(publishing.due, services), partial(publishing.publish, services, build), crew.scale),
        Job("expire-note", partial(buttons.expired_notes, services), partial(buttons.remove_note, services)),
    ]


async def term_files(services: Services, course: Course) -> list[File]:
    """The report on everything that is stored of a course. Call it outside any transaction."""
    last_week = week_before(course, services.clock())
    async with services.store.read() as session:
        span = await reports.time_span(session, course.id)
    term = Period(min(span[0], last_week.start) if span else last_week.start, last_week.end)
    await language.rate(services, course.id, term, last_week.start)
    async with services.store.read() as session:
        figures = await gather(session, course, term.start, term.end)
    return [File(name, content) for name, content in (await asyncio.to_thread(report_files, figures)).items()]
