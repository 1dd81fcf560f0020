"""Pairings, with the partner or between classmates, and their turns."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, CompoundSelect, delete, or_, select, union, update

from storage.store import Session
from storage.tables import Course, Delivery, Guest, Outgoing, Pairing, Student, Turn


async def add(session: Session, row: Pairing | Guest | Turn) -> None:
    session.add(row)
    await session.flush()


async def find(session: Session, pairing_id: int) -> Pairing | None:
    return await session.get(Pairing, pairing_id)


async def guest(session: Session, pairing_id: int) -> Guest | None:
    return await session.scalar(select(Guest).filter_by(pairing_id=pairing_id))


async def open_in(session: Session, course_id: int, channel: str, thread: str | None) -> Pairing | None:
    return await session.scalar(
        select(Pairing)
        .filter_by(thread=thread, ended_at=None)
        .where(Pairing.id.in_(_held_in(channel)))
        .join(Student)
        .filter_by(course_id=course_id)
    )


async def open_threads(session: Session, channels: Collection[str]) -> set[tuple[str, str | None]]:
    """The channel and the thread of each open pairing there."""
    if not channels:
        return set()
    query = select(Pairing.channel, Pairing.thread).where(Pairing.channel.in_(channels), Pairing.ended_at.is_(None))
    return {(channel, thread) for channel, thread in await session.execute(query)}


def _held_in(channel: str) -> CompoundSelect[int]:
    return union(select(Pairing.id).filter_by(channel=channel), select(Guest.pairing_id).filter_by(channel=channel))


async def partners_since(session: Session, student_id: int, since: datetime) -> set[int]:
    rows = await session.execute(
        select(Pairing.student_id, Guest.student_id)
        .join(Guest, Guest.pairing_id == Pairing.id)
        .where(Pairing.last_turn_at >= since, or_(Pairing.student_id == student_id, Guest.student_id == student_id))
    )
    return {each for row in rows for each in row} - {student_id}


async def with_classmates(session: Session, student_id: int) -> Sequence[Pairing]:
    query = select(Pairing).join(Guest, Guest.pairing_id == Pairing.id)
    own = or_(Pairing.student_id == student_id, Guest.student_id == student_id)
    return (await session.scalars(query.where(own))).all()


async def not_reaching_a_classmate(session: Session, failure: str) -> Sequence[int]:
    """Open pairings between classmates, of which a card has failed in this way."""
    failed = select(Turn.pairing_id).join(Outgoing).filter_by(state=Delivery.FAILED, failure=failure)
    query = select(Pairing.id).join(Guest, Guest.pairing_id == Pairing.id)
    return (await session.scalars(query.where(Pairing.ended_at.is_(None), Pairing.id.in_(failed)))).all()


async def turns(session: Session, pairing_id: int) -> Sequence[Turn]:
    return (await session.scalars(select(Turn).filter_by(pairing_id=pairing_id).order_by(Turn.id))).all()


async def speakers(session: Session, pairing_id: int) -> set[int]:
    return set(await session.scalars(select(Turn.student_id).filter_by(pairing_id=pairing_id).distinct()))


async def find_turns(session: Session, platform: str, channel: str, external_ids: Collection[str]) -> Sequence[Turn]:
    return (await session.scalars(select(Turn).where(*_written(platform, channel, external_ids)))).all()


async def remove_turns(session: Session, platform: str, channel: str, external_ids: Collection[str]) -> None:
    await session.execute(delete(Turn).where(*_written(platform, channel, external_ids)))


def _written(platform: str, channel: str, external_ids: Collection[str]) -> list[ColumnElement[bool]]:
    here = select(Pairing.id).where(Pairing.id.in_(_held_in(channel))).join(Student).join(Course)
    return [Turn.pairing_id.in_(here.filter_by(platform=platform)), Turn.external_id.in_(external_ids)]


async def remove(session: Session, pairing_id: int) -> None:
    await session.execute(delete(Pairing).filter_by(id=pairing_id))


async def remove_in_thread(session: Session, team_id: int, thread: str) -> None:
    await session.execute(delete(Pairing).filter_by(team_id=team_id, thread=thread))


async def awaiting_reply(session: Session, platforms: Collection[str], quiet_since: datetime) -> Sequence[int]:
    query = select(Turn.pairing_id).filter_by(awaits_reply=True).join(Student).join(Course)
    settled = query.join(Pairing, Pairing.id == Turn.pairing_id).where(Pairing.last_turn_at <= quiet_since)
    return (await session.scalars(settled.where(Course.platform.in_(platforms)).distinct())).all()


async def end(session: Session, pairing: Pairing, now: datetime) -> None:
    pairing.ended_at = pairing.ended_at or now
    await session.execute(update(Turn).filter_by(pairing_id=pairing.id).values(awaits_reply=False))
