"""The whole bot with no server: a throwaway store, a terminal, and a course to play in."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from adapters.cards import Card, Reply
from adapters.events import Invocation, MessagePosted, Person, Place
from adapters.terminal import Terminal
from bot.app import Deskmate
from bot.clock import Clock
from bot.partner.tools import Tools
from bot.services import Services
from storage.store import Store, open_store


@asynccontextmanager
async def throwaway_store() -> AsyncIterator[Store]:
    with TemporaryDirectory(prefix="deskmate-") as folder:
        async with open_store(Path(folder), durable=False) as store:
            yield store


class OfflineCourse:
    """Each step goes in as an event and returns once the jobs that it caused are done."""

    def __init__(
        self,
        name: str,
        store: Store,
        clock: Clock,
        tools: Tools,
        show: Callable[[Place, Card], None],
    ) -> None:
        self.name = name
        outside = not tools.model.embedded
        services = Services(store, clock, tools.classifier, uses_outside_model=outside, limits_rates=False)
        self.bot = Deskmate(services, tools)
        self.bot.attach(Terminal(show))
        self._message_ids = count(1)

    def channel(self, name: str) -> Place:
        return Place(Terminal.name, self.name, name)

    def inbox(self, person: Person) -> Place:
        return Place(Terminal.name, self.name, person.id, direct=True)

    async def ask(self, person: Person, place: Place, action: str, *, is_admin: bool = False, **details: Any) -> Reply:
        reply = await self.bot.on_invocation(Invocation(action, place, person, is_admin, **details))
        await self.bot.runner.drain()
        return reply

    async def say(self, person: Person, place: Place, text: str) -> None:
        now = self.bot.services.clock()
        await self.bot.on_event(MessagePosted(place, str(next(self._message_ids)), person, text, now))
        await self.bot.runner.drain()
