"""Students' requests for help, and how their delivery stands."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import delete, func, select

from storage.store import Session
from storage.tables import Course, Delivery, HelpRequest, Outgoing, Student


async def draft(session: Session, student_id: int, team_id: int | None, text: str, now: datetime) -> HelpRequest:
    """It replaces the student's earlier draft."""
    await discard_draft(session, student_id)
    request = HelpRequest(student_id=student_id, team_id=team_id, text=text, written_at=now)
    session.add(request)
    await session.flush()
    return request


async def discard_draft(session: Session, student_id: int) -> None:
    await session.execute(delete(HelpRequest).filter_by(student_id=student_id, sent_at=None))


async def find(session: Session, request_id: int) -> HelpRequest | None:
    return await session.get(HelpRequest, request_id)


async def sent_since(session: Session, student_id: int, start: datetime) -> int:
    query = select(func.count()).where(HelpRequest.student_id == student_id, HelpRequest.sent_at > start)
    return await session.scalar(query) or 0


async def awaiting_a_step(session: Session, platforms: Collection[str]) -> Sequence[int]:
    """Sent, with no outcome yet, and with no card on its way."""
    on_its_way = select(Outgoing.id).where(
        Outgoing.request_id == HelpRequest.id, Outgoing.state.in_([Delivery.PENDING, Delivery.SENDING])
    )
    query = select(HelpRequest.id).where(HelpRequest.sent_at.is_not(None), HelpRequest.reached.is_(None))
    query = query.join(Student).join(Course).where(Course.platform.in_(platforms))
    return (await session.scalars(query.where(~on_its_way.exists()))).all()


async def cards(session: Session, request_id: int) -> Sequence[Outgoing]:
    return (await session.scalars(select(Outgoing).filter_by(request_id=request_id))).all()
