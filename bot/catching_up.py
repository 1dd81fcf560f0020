"""Reads what was missed while the bot was away."""

from collections.abc import Awaitable, Callable

from adapters.events import Connected, Event
from bot.runner import Job
from bot.services import Services


class CatchingUp:
    def __init__(self, services: Services, route: Callable[[Event], Awaitable[None]]) -> None:
        self._services, self._route = services, route

    async def note_connected(self, event: Connected) -> None:
        pass

    def jobs(self) -> list[Job]:
        return []
