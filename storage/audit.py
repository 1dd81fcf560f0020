"""Who changed what in a course."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select

from storage.store import Session
from storage.tables import Change

OPERATOR = "The command line"


def record(session: Session, course_id: int, made_by: str, what: str, now: datetime) -> None:
    """`what` must not name a student."""
    session.add(Change(course_id=course_id, made_at=now, made_by=made_by, what=what))


async def changes(session: Session, course_id: int) -> Sequence[Change]:
    """The latest first."""
    return (await session.scalars(select(Change).filter_by(course_id=course_id).order_by(Change.id.desc()))).all()
