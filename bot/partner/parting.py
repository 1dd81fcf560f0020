"""Ends a pairing between classmates when one of them is gone, so that the other is not left talking to nobody."""

from collections.abc import Sequence
from datetime import datetime

from adapters.cards import card
from adapters.platform import Failure
from bot.partner import pairing
from bot.services import Services
from storage import pairings
from storage.store import Session

_UNREACHABLE = card(
    "My direct messages are not reaching one of you, so I am ending this pairing. /deskmate pair starts another."
)


async def before_leaving(session: Session, student_id: int, now: datetime) -> None:
    """The classmate sees just what End would show them, and so learns nothing of the student's choice."""
    for shared in await pairings.with_classmates(session, student_id):
        await pairing.end(session, shared, now, by=student_id)
        await pairings.remove(session, shared.id)


async def due(services: Services) -> Sequence[int]:
    async with services.store.read() as session:
        return await pairings.not_reaching_a_classmate(session, Failure.INBOX_CLOSED)


async def end_unreachable(services: Services, pairing_id: int) -> None:
    now = services.clock()
    async with services.store.write() as session:
        current = await pairings.find(session, pairing_id)
        if current and not current.ended_at:
            await pairing.tell(session, current, f"unreachable:{current.id}", _UNREACHABLE, now)
            await pairing.end(session, current, now)
