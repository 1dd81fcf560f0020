"""Students who have asked to pair."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, select

from storage.store import Session
from storage.tables import Offer, Student


async def put(session: Session, offer: Offer) -> None:
    await withdraw(session, offer.student_id)
    session.add(offer)
    await session.flush()


async def find(session: Session, offer_id: int) -> Offer | None:
    return await session.get(Offer, offer_id)


async def of_student(session: Session, student_id: int) -> Offer | None:
    return await session.scalar(select(Offer).filter_by(student_id=student_id))


async def withdraw(session: Session, student_id: int) -> None:
    await session.execute(delete(Offer).filter_by(student_id=student_id))


async def waiting(session: Session, course_id: int, now: datetime) -> Sequence[Offer]:
    """Whoever has waited longest comes first."""
    query = select(Offer).where(Offer.waiting, Offer.expires_at > now).join(Student).filter_by(course_id=course_id)
    return (await session.scalars(query.order_by(Offer.expires_at))).all()


async def expired(session: Session, now: datetime) -> Sequence[int]:
    return (await session.scalars(select(Offer.id).where(Offer.expires_at <= now))).all()
