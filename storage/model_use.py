"""Counts requests to an outside model."""

from datetime import date

from sqlalchemy import delete, func, select

from storage.store import Session
from storage.tables import ModelUse, Student


async def spend(
    session: Session, course_id: int, student_id: int, day: date, per_student: float, per_course: float
) -> bool:
    """Counts one request, unless it would pass a limit or the student has just left."""
    if await session.get(Student, student_id) is None:
        return False
    await session.execute(delete(ModelUse).where(ModelUse.course_id == course_id, ModelUse.day < day))
    total = await session.scalar(select(func.sum(ModelUse.requests)).filter_by(day=day, course_id=course_id))
    own = await session.scalar(select(ModelUse).filter_by(day=day, student_id=student_id))
    own = own or ModelUse(course_id=course_id, student_id=student_id, day=day, requests=0)
    if own.requests >= per_student or (total or 0) >= per_course:
        return False
    own.requests += 1
    session.add(own)
    return True
