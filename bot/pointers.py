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
FOR_STAFF = card(
    "Hi, I'm Deskmate, an AI. /deskmate report gives you a report, and /deskmate help lists the rest. Send me a zip "
    "to add an exercise. To try pairing as a student would, take part with /deskmate join."
)
PER_MINUTE = 3
_RESENT_WITHIN = timedelta(minutes=10)
_log = logging.getLogger(__name__)


class Pointers:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._answered: dict[tuple[Place, str, str], datetime] = {}

    async def point(self, message: MessagePosted, pointer: Card) -> None:
        """Once for each message, and a few times a minute for each writer and place."""
        now, who = self._services.clock(), (message.place, message.author.id)
        self._answered = {key: at for key, at in self._answered.items() if now - at < _RESENT_WITHIN}
        lately = sum(key[:2] == who and now - at < timedelta(minutes=1) for key, at in self._answered.items())
        if message.backfilled or (*who, message.id) in self._answered or lately >= PER_MINUTE:
            return
        self._answered[*who, message.id] = now
        await self.answer(message, pointer)

    async def answer(self, message: MessagePosted, answer: Card) -> None:
        try:
            await self._services.platforms[message.place.platform].send(message.place, answer, message.id)
        except Undelivered as error:
            _log.warning("A message could not be answered: %s", error)
