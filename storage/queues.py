"""How much work is waiting, for the operator's monitoring."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select

from storage.store import Session
from storage.tables import Delivery, Message, Outgoing, Turn


@dataclass(frozen=True)
class Queue:
    length: int
    oldest: datetime | None


async def waiting(session: Session, now: datetime) -> dict[str, Queue]:
    """Missed talk is old when it is read, so it adds to a queue's length and not to its age."""
    unsent = Outgoing.state.in_([Delivery.PENDING, Delivery.SENDING])
    # A retry moves `not_before` on, so a card that keeps failing counts among the retried instead.
    queries = {
        "score": select(func.count(), func.min(Message.sent_at).filter(~Message.backfilled)).where(~Message.scored),
        "reply": select(func.count(), func.min(Turn.said_at)).where(Turn.awaits_reply),
        "deliver": select(func.count(), func.min(Outgoing.not_before)).where(unsent, Outgoing.not_before <= now),
    }
    return {name: Queue(*(await session.execute(query)).one()) for name, query in queries.items()}


async def undelivered(session: Session) -> Counter[tuple[str, str]]:
    """Cards whose last attempt failed, by their state and the kind of failure."""
    query = (
        select(Outgoing.state, Outgoing.failure, func.count())
        .where(Outgoing.state.in_([Delivery.PENDING, Delivery.FAILED]), Outgoing.failure.is_not(None))
        .group_by(Outgoing.state, Outgoing.failure)
    )
    return Counter({(str(state), str(failure)): count for state, failure, count in await session.execute(query)})
