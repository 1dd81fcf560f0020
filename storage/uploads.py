"""The exercises that a course's staff have added."""

from collections.abc import Sequence

from sqlalchemy import delete, select

from storage.store import Session
from storage.tables import Upload


async def put(session: Session, upload: Upload) -> None:
    await remove(session, upload.course_id, upload.name)
    session.add(upload)


async def find(session: Session, course_id: int, name: str) -> Upload | None:
    return await session.scalar(select(Upload).filter_by(course_id=course_id, name=name))


async def names(session: Session, course_id: int) -> Sequence[str]:
    """The latest comes first."""
    return (await session.scalars(select(Upload.name).filter_by(course_id=course_id).order_by(Upload.id.desc()))).all()


async def remove(session: Session, course_id: int, name: str) -> None:
    await session.execute(delete(Upload).filter_by(course_id=course_id, name=name))
