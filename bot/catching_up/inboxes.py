"""Reads what students wrote to their partner or classmate during a break that has just ended."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from adapters.events import Place
from adapters.platform import AdapterError
from bot.catching_up.replay import STILL_WAITING, Route, in_order, message_of
from bot.services import Services
from storage import gaps, pairings, reading
from storage.store import Session
from storage.tables import GapReason, Turn

# Each inbox takes a request, from the same allowance as the teams' channels.
_ACTIVE_WITHIN = timedelta(hours=2)
_log = logging.getLogger(__name__)


async def read(services: Services, route: Route, platform: str) -> None:
    """Tries once: by a later attempt, the student would have written again or left."""
    async with services.store.read() as session:
        unread = await _unread(session, platform, services.clock())
    for place, since in unread:
        try:
            history = [said async for said in services.platforms[platform].history(place, since)]
        except AdapterError as error:
            _log.warning("A pairing's direct messages could not be read after a break. %s", error)
            continue
        for message in map(message_of, in_order(history)):
            await route(message)


async def _unread(session: Session, platform: str, now: datetime) -> list[tuple[Place, datetime]]:
    unread = []
    for pairing, course in await reading.pairings_in_inboxes(session, platform, now - _ACTIVE_WITHIN):
        start = now - STILL_WAITING
        for gap in await gaps.overlapping(session, course.id, start, now):
            if gap.reason is GapReason.PAUSED:  # what is written during a pause is never read
                start = max(start, gap.ends_at or now)
        turns = await pairings.turns(session, pairing.id)
        inboxes = {pairing.student_id: pairing.channel}
        if guest := await pairings.guest(session, pairing.id):
            inboxes[guest.student_id] = guest.channel
        for student_id, channel in inboxes.items():
            place = Place(platform, course.space, channel, direct=True)
            unread.append((place, max(start, _heard_until(turns, student_id) or start)))
    return unread


def _heard_until(turns: Sequence[Turn], student_id: int) -> datetime | None:
    """A message from before their latest is left out, or its code would replace the newer."""
    own = [turn for turn in turns if turn.student_id == student_id and not turn.move]
    return max((turn.said_at for turn in own or turns[:1]), default=None)
