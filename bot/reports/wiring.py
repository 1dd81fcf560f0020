"""The actions and jobs of reports."""

from functools import partial

from bot.reports import commands, publishing, schedule
from bot.runner import Job
from bot.services import Services

ACTIONS = commands.ACTIONS


def jobs(services: Services) -> list[Job]:
    return [
        Job("schedule", partial(schedule.due, services), partial(schedule.order_report, services)),
        Job("report", partial(publishing.due, services), partial(publishing.publish, services)),
    ]
