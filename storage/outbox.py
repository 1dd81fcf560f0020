"""Cards that are owed to a platform."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import func, select

from storage.store import Session
from storage.tables import Course, Delivery, Outgoing


async def add(session: Session, outgoing: Outgoing) -> None:
    """Does nothing if the key is known."""
    if await session.scalar(select(Outgoing.id).filter_by(key=outgoing.key)) is None:
        session.add(outgoing)


async def find(session: Session, outgoing_id: int) -> Outgoing | None:
    return await session.get(Outgoing, outgoing_id)


async def due(session: Session, platforms: Collection[str], now: datetime) -> Sequence[int]:
    """Only the first unsent card of each destination, so that cards arrive in order."""
    firsts = (
        select(func.min(Outgoing.id))
        .where(Outgoing.state.in_([Delivery.PENDING, Delivery.SENDING]))
        .group_by(Outgoing.course_id, Outgoing.channel, Outgoing.thread, Outgoing.user)
    )
    query = (
        select(Outgoing.id)
        .join(Course)
        .where(Outgoing.id.in_(firsts), Outgoing.not_before <= now, Course.platform.in_(platforms))
        .order_by(Outgoing.id)
    )
    return (await session.scalars(query)).all()
