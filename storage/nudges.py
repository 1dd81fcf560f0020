"""Nudges, what caused them, and what their students disputed."""

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, delete, select, update

from storage.store import Session
from storage.tables import Delivery, Nudge, NudgeCause, Outgoing

_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)


async def add(
    session: Session, student_id: int, kind: str, causes: Iterable[tuple[int, str]], now: datetime, *, observed: bool
) -> Nudge:
    """Each cause is a message's id and the fingerprint of the sentence quoted from it."""
    nudge = Nudge(student_id=student_id, kind=kind, created_at=now, observed=observed)
    session.add(nudge)
    await session.flush()
    session.add_all(
        NudgeCause(nudge_id=nudge.id, message_id=message_id, wording=wording) for message_id, wording in causes
    )
    return nudge


async def find(session: Session, nudge_id: int) -> Nudge | None:
    return await session.get(Nudge, nudge_id)


async def times(session: Session, student_id: int) -> Sequence[datetime]:
    return (await session.scalars(select(Nudge.created_at).filter_by(student_id=student_id))).all()


async def dispute(session: Session, nudge_id: int) -> None:
    await session.execute(update(NudgeCause).filter_by(nudge_id=nudge_id).values(disputed=True))


async def disputed_wordings(session: Session, student_ids: Collection[int]) -> set[tuple[int, str]]:
    if not student_ids:
        return set()
    rows = await session.execute(
        select(Nudge.student_id, NudgeCause.wording)
        .join(NudgeCause)
        .where(Nudge.student_id.in_(student_ids), NudgeCause.disputed)
    )
    return {(student_id, wording) for student_id, wording in rows}


async def cancel_unsent_for_student(session: Session, student_id: int) -> None:
    await _cancel(session, Outgoing.student_id == student_id)


async def cancel_unsent_for_course(session: Session, course_id: int) -> None:
    await _cancel(session, Outgoing.course_id == course_id)


async def cancel_unsent_for_messages(session: Session, message_ids: Collection[int]) -> None:
    caused = select(NudgeCause.nudge_id).where(NudgeCause.message_id.in_(message_ids))
    await _cancel(session, Outgoing.nudge_id.in_(caused))


async def cancel_unsent_without_cause(session: Session) -> None:
    """Call after deleting messages, by whatever route."""
    orphaned = select(NudgeCause.nudge_id).filter_by(message_id=None)
    await _cancel(session, Outgoing.nudge_id.in_(orphaned))
    # A disputed wording stays, because the student was promised that it would not be flagged again.
    await session.execute(delete(NudgeCause).filter_by(message_id=None, disputed=False))


async def _cancel(session: Session, which: ColumnElement[bool]) -> None:
    waiting = select(Outgoing.nudge_id).filter_by(state=Delivery.PENDING).where(which)
    await session.execute(delete(Nudge).where(Nudge.id.in_(waiting)))
    # One that is being sent may have arrived, so it keeps its row, but gets no second attempt.
    sending = update(Outgoing).filter_by(state=Delivery.SENDING).where(which, Outgoing.nudge_id.is_not(None))
    await session.execute(sending.values(give_up_at=_LONG_AGO))
