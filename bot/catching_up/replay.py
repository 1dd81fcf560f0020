"""Passes a channel's history to the router, as if it had been heard."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from adapters.events import Event, MessageEdited, MessagePosted
from bot.answers import Question, Questions
from bot.services import Services
from classifier.questions import asks_for_directions
from storage import pairings, reading
from storage.outages import OUTAGES
from storage.tables import Context

Route = Callable[[Event], Awaitable[None]]
Said = MessagePosted | MessageEdited
STILL_WAITING = timedelta(minutes=15)
"""Whoever wrote to the partner this recently gets a reply."""
EDGE = timedelta(seconds=1)
"""A platform may leave out a message that was sent at the very start of what is asked for."""
_AT_ONCE = 64
_log = logging.getLogger(__name__)


def message_of(said: Said) -> MessagePosted:
    return said.message if isinstance(said, MessageEdited) else said


def in_order(history: Iterable[Said]) -> list[Said]:
    return sorted(history, key=lambda said: (message_of(said).sent_at, message_of(said).id))


def past_bad_events(route: Route) -> Route:
    """One message that can never be stored must not keep the rest of its channel unread."""

    async def routing(event: Event) -> None:
        try:
            await route(event)
        except OUTAGES:
            raise
        except Exception:
            _log.exception("A missed event cannot be stored, and is left out")

    return routing


async def replay(
    services: Services,
    route: Route,
    team_id: int,
    history: Iterable[Said],
    since: datetime,
    stored: Mapping[str, datetime | None],
) -> None:
    """What came before `since` was heard at the time, so only an edit of it is news. `stored` has each last edit."""
    talk = in_order(history)
    news: list[Callable[[], Awaitable[None]]] = []
    for said in talk:
        message = message_of(said)
        if message.id in stored:
            if isinstance(said, MessageEdited) and said.edited_at != stored[message.id]:
                news.append(partial(route, said))
        elif message.sent_at >= since:
            news.append(partial(pass_on, services, route, said))
    for start in range(0, len(news), _AT_ONCE):
        # The router keeps their order, and stores them together.
        await asyncio.gather(*(tell() for tell in news[start : start + _AT_ONCE]))
    recent = [message for message in map(message_of, talk) if message.sent_at >= since]
    await _match_answers(services, team_id, recent)


async def pass_on(services: Services, route: Route, said: Said) -> None:
    """A message that has waited too long is stored, and gets no reply."""
    message = message_of(said)
    is_stale = services.clock() - message.sent_at > STILL_WAITING
    # Files can draw an answer that leaves no record, so a second reading would repeat it.
    await route(replace(said, attachments=()) if is_stale and isinstance(said, MessagePosted) else said)
    if is_stale and (message.mentions_bot or message.place.thread or message.place.direct):
        async with services.store.write() as session:
            for turn in await pairings.find_turns(session, message.place.platform, message.place.channel, [message.id]):
                turn.awaits_reply = False


async def _match_answers(services: Services, team_id: int, talk: Sequence[MessagePosted]) -> None:
    """An answer that was heard live is stored before the question that was missed, and the router skips it now."""
    if not talk:
        return
    async with services.store.write() as session:
        stored = await reading.stored_since(session, team_id, talk[0].sent_at)
        questions = Questions([])
        for message in talk:
            row = stored.get(message.id)
            if row is None or row.context is Context.TO_PARTNER:
                continue
            for question in questions.answered_by(message, row.student_id):
                question.answered_at = min(question.answered_at or row.sent_at, row.sent_at)
                stored[question.id].answered_at = question.answered_at
                row.context = Context.ANSWER if row.context is Context.PLAIN else row.context
            if row.is_question:
                directions = asks_for_directions(message.text)
                questions.add(
                    Question(message.id, row.student_id, row.thread, row.sent_at, directions, row.answered_at)
                )
