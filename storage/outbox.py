"""Cards that are owed to a platform."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import case, func, select

from storage.store import Session
from storage.tables import Course, Delivery, Outgoing

ATTEMPTS_IN_LINE = 5
_LATELY = 50


async def add(session: Session, outgoing: Outgoing) -> None:
    """Does nothing if the key is known."""
    if await session.scalar(select(Outgoing.id).filter_by(key=outgoing.key)) is None:
        session.add(outgoing)


async def find(session: Session, outgoing_id: int) -> Outgoing | None:
    return await session.get(Outgoing, outgoing_id)


async def due(session: Session, platforms: Collection[str], now: datetime) -> Sequence[int]:
    """Only the first unsent card of each destination, so that cards arrive in order.

    A card that keeps going wrong while its channel can be read is at fault itself, and lets the others pass.
    """
    unsent = Outgoing.state.in_([Delivery.PENDING, Delivery.SENDING])
    at_fault = case(((Outgoing.attempts >= ATTEMPTS_IN_LINE) & (Outgoing.failure == "in_doubt"), Outgoing.id), else_=0)
    firsts = (
        select(func.min(Outgoing.id))
        .where(unsent)
        .group_by(Outgoing.course_id, Outgoing.channel, Outgoing.thread, Outgoing.user, at_fault)
    )
    query = (
        select(Outgoing.id)
        .join(Course)
        .where(Outgoing.id.in_(firsts), Outgoing.not_before <= now, Course.platform.in_(platforms))
        .order_by(Outgoing.id)
    )
    return (await session.scalars(query)).all()


async def lately_sent_beside(session: Session, row: Outgoing) -> set[str]:
    """The platform's ids for the latest cards to the same destination."""
    query = select(Outgoing.message_id).filter_by(
        course_id=row.course_id, channel=row.channel, thread=row.thread, user=row.user, state=Delivery.SENT
    )
    return set(map(str, await session.scalars(query.order_by(Outgoing.id.desc()).limit(_LATELY))))
