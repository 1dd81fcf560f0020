"""The actions and jobs of rosters."""

from bot.actions import Action
from bot.runner import Job
from bot.services import Services

ACTIONS: tuple[Action, ...] = ()


def jobs(services: Services) -> list[Job]:
    return []
