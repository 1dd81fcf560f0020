"""Pairings with the partner, and their turns."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, delete, select, update

from storage.store import Session
from storage.tables import Course, Pairing, Student, Turn


async def add(session: Session, row: Pairing | Turn) -> None:
    session.add(row)
    await session.flush()


async def find(session: Session, pairing_id: int) -> Pairing | None:
    return await session.get(Pairing, pairing_id)


async def open_in(session: Session, course_id: int, channel: str, thread: str | None) -> Pairing | None:
    return await session.scalar(
        select(Pairing)
        .filter_by(channel=channel, thread=thread, ended_at=None)
        .join(Student)
        .filter_by(course_id=course_id)
    )


async def turns(session: Session, pairing_id: int) -> Sequence[Turn]:
    return (await session.scalars(select(Turn).filter_by(pairing_id=pairing_id).order_by(Turn.id))).all()


async def speakers(session: Session, pairing_id: int) -> set[int]:
    return set(await session.scalars(select(Turn.student_id).filter_by(pairing_id=pairing_id).distinct()))


async def find_turns(session: Session, platform: str, channel: str, external_ids: Collection[str]) -> Sequence[Turn]:
    return (await session.scalars(select(Turn).where(*_written(platform, channel, external_ids)))).all()


async def remove_turns(session: Session, platform: str, channel: str, external_ids: Collection[str]) -> None:
    await session.execute(delete(Turn).where(*_written(platform, channel, external_ids)))


def _written(platform: str, channel: str, external_ids: Collection[str]) -> list[ColumnElement[bool]]:
    here = select(Pairing.id).filter_by(channel=channel).join(Student).join(Course).filter_by(platform=platform)
    return [Turn.pairing_id.in_(here), Turn.external_id.in_(external_ids)]


async def remove_in_thread(session: Session, team_id: int, thread: str) -> None:
    await session.execute(delete(Pairing).filter_by(team_id=team_id, thread=thread))


async def awaiting_reply(session: Session, platforms: Collection[str]) -> Sequence[int]:
    query = select(Turn.pairing_id).filter_by(awaits_reply=True).join(Student).join(Course)
    return (await session.scalars(query.where(Course.platform.in_(platforms)).distinct())).all()


async def end(session: Session, pairing: Pairing, now: datetime) -> None:
    pairing.ended_at = pairing.ended_at or now
    await session.execute(update(Turn).filter_by(pairing_id=pairing.id).values(awaits_reply=False))
