"""Reads what students wrote to their partner or classmate during a break that has just ended."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from adapters.events import MessageEdited, MessagePosted, MessagesDeleted, Place
from adapters.platform import AdapterError, Busy
from bot.catching_up.replay import EDGE, STILL_WAITING, Route, in_order, message_of, pass_on
from bot.partner import pastes, records
from bot.services import Services
from storage import gaps, pairings, reading
from storage.store import Session
from storage.tables import GapReason, Turn

# Each inbox takes a request, from the same allowance as the teams' channels.
_ACTIVE_WITHIN = timedelta(hours=2)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Inbox:
    place: Place
    since: datetime
    heard: Sequence[Turn]
    """The student's messages since then. Listed before the history is, or a new one would look deleted."""


async def read(services: Services, route: Route, platform: str, done: set[str]) -> None:
    """Adds each channel to `done`, and raises `Busy` if some are left for another attempt."""
    async with services.store.read() as session:
        inboxes = await _open_inboxes(session, platform, services.clock())
    outage = None
    for inbox in (each for each in inboxes if each.place.channel not in done):
        try:
            await _read_one(services, route, inbox)
        except Busy as error:
            outage = error
            continue
        except AdapterError as error:
            _log.warning("A pairing's direct messages could not be read after a break. %s", error)
        done.add(inbox.place.channel)
    if outage:
        raise outage


async def _read_one(services: Services, route: Route, inbox: _Inbox) -> None:
    place, heard = inbox.place, {str(turn.external_id): turn for turn in inbox.heard}
    history = [said async for said in services.platforms[place.platform].history(place, inbox.since - EDGE)]
    if deleted := heard.keys() - {message_of(said).id for said in history}:
        await route(MessagesDeleted(place, tuple(sorted(deleted))))
    for said in in_order(history):
        message = message_of(said)
        if message.id in heard:
            if isinstance(said, MessageEdited) and message.text != heard[message.id].text:
                await route(said)
        elif message.sent_at >= inbox.since and not _is_superseded(message, inbox.heard, services.clock()):
            await pass_on(services, route, message)


def _is_superseded(message: MessagePosted, heard: Sequence[Turn], now: datetime) -> bool:
    """Its code would replace the newer. Files may also have had an answer that left no record."""
    later = [turn for turn in heard if turn.said_at > message.sent_at]
    if message.attachments:
        return bool(later) or now - message.sent_at > STILL_WAITING
    _, code = pastes.separate(message.text)
    return bool(code) and any(line.code for line in records.lines_of(later))


async def _open_inboxes(session: Session, platform: str, now: datetime) -> list[_Inbox]:
    inboxes = []
    for pairing, course in await reading.pairings_in_inboxes(session, platform, now - _ACTIVE_WITHIN):
        turns = await pairings.turns(session, pairing.id)
        since = max([now - _ACTIVE_WITHIN, *(first.said_at for first in turns[:1])])
        for gap in await gaps.overlapping(session, course.id, since, now):
            if gap.reason is GapReason.PAUSED:  # what is written during a pause is never read
                since = max(since, gap.ends_at or now)
        channels = {pairing.student_id: pairing.channel}
        if guest := await pairings.guest(session, pairing.id):
            channels[guest.student_id] = guest.channel
        for student_id, channel in channels.items():
            heard = [turn for turn in turns if turn.student_id == student_id and turn.external_id]
            place = Place(platform, course.space, channel, direct=True)
            inboxes.append(_Inbox(place, since, [turn for turn in heard if turn.said_at >= since]))
    return inboxes
