"""Answers that skip the outbox, as a command's reply does: a row would record somebody who has not agreed."""

import logging
from datetime import datetime, timedelta

from adapters.cards import Card, card
from adapters.events import MessagePosted, Place
from adapters.platform import Undelivered
from bot.services import Services

NO_COURSE_YET = card(
    "Hi, I'm Deskmate, an AI study partner. I store nothing you write until you choose to take part. "
    "To see what that means, use /deskmate join in your course's server or workspace."
)
# Teammates can read this, so it is the same for everybody and says nothing of anybody's choice.
HOW_TO_PAIR = card("Hi, I'm Deskmate, an AI study partner. Use /deskmate pair to pair with me, or /deskmate help.")
_GAP = timedelta(minutes=1)
_log = logging.getLogger(__name__)


class Pointers:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._pointed_at: dict[tuple[Place, str], datetime] = {}

    async def point(self, message: MessagePosted, pointer: Card) -> None:
        """At most once a minute for each writer and place."""
        now, who = self._services.clock(), (message.place, message.author.id)
        self._pointed_at = {key: at for key, at in self._pointed_at.items() if now - at < _GAP}
        if message.backfilled or who in self._pointed_at:
            return
        self._pointed_at[who] = now
        await self.answer(message, pointer)

    async def answer(self, message: MessagePosted, answer: Card) -> None:
        try:
            await self._services.platforms[message.place.platform].send(message.place, answer, message.id)
        except Undelivered as error:
            _log.warning("A message could not be answered: %s", error)
