"""The work on channels that a roster causes, and the news of it that an admin is owed."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, delete, or_, select, update

from storage.store import Session
from storage.tables import Course, Team
from storage.tables.rosters import Chore, RosterWatch


def owe_channel(session: Session, team_id: int, now: datetime) -> None:
    session.add(Chore(team_id=team_id, allowed=True, due_at=now))


async def owe_access(session: Session, team_id: int, user: str, now: datetime, *, allowed: bool) -> None:
    """A new row takes an older one's place, so that finishing the older one leaves this owed."""
    await session.execute(delete(Chore).filter_by(team_id=team_id, user=user))
    session.add(Chore(team_id=team_id, user=user, allowed=allowed, due_at=now))


async def courses_due(session: Session, platforms: Collection[str], now: datetime, *, access: bool) -> Sequence[int]:
    query = select(Course.id).select_from(Chore).join(Team).join(Course)
    return (await session.scalars(query.where(*_running(platforms), *_due(now, access)).distinct())).all()


async def next_due(session: Session, course_id: int, now: datetime, *, access: bool) -> tuple[Chore, Team] | None:
    query = (
        select(Chore, Team).join(Team).join(Course).where(Course.id == course_id, ~Course.paused, *_due(now, access))
    )
    row = (await session.execute(query.order_by(Chore.due_at, Chore.id).limit(1))).first()
    return (row[0], row[1]) if row else None


async def all_due(session: Session, course_id: int, now: datetime, *, access: bool) -> Sequence[Chore]:
    return (
        await session.scalars(select(Chore).join(Team).where(Team.course_id == course_id, *_due(now, access)))
    ).all()


async def find(session: Session, chore_id: int) -> Chore | None:
    return await session.get(Chore, chore_id)


async def finish(session: Session, chore_id: int) -> None:
    await session.execute(delete(Chore).filter_by(id=chore_id))


async def owed(session: Session, course_id: int) -> list[tuple[Chore, Team]]:
    query = select(Chore, Team).join(Team).where(Team.course_id == course_id).order_by(Chore.id)
    return [(chore, team) for chore, team in await session.execute(query)]


async def try_again(session: Session, course_id: int, now: datetime) -> None:
    in_course = Chore.team_id.in_(select(Team.id).filter_by(course_id=course_id))
    await session.execute(update(Chore).where(in_course).values(due_at=now, attempts=0, problem=None))
    await session.execute(update(RosterWatch).filter_by(course_id=course_id).values(told_stuck=False))


async def find_watch(session: Session, course_id: int) -> RosterWatch | None:
    return await session.scalar(select(RosterWatch).filter_by(course_id=course_id))


async def has_roster(session: Session, course_id: int) -> bool:
    return await session.scalar(select(RosterWatch.imported_at).filter_by(course_id=course_id)) is not None


async def watch(session: Session, course_id: int, admin: str | None) -> RosterWatch:
    """From now on the news goes to that admin."""
    found = await find_watch(session, course_id) or RosterWatch(course_id=course_id)
    found.user = admin or found.user
    session.add(found)
    return found


async def emails_due(session: Session, platforms: Collection[str], now: datetime) -> Sequence[int]:
    query = select(Course.id).join(RosterWatch).where(*_running(platforms), RosterWatch.emails_due_at <= now)
    return (await session.scalars(query)).all()


async def news_due(session: Session, platforms: Collection[str], now: datetime) -> Sequence[int]:
    """Courses where all is done, or all that is left is stuck, and nobody has been told."""
    left = select(Chore.id).join(Team).where(Team.course_id == Course.id)
    going = left.where(Chore.problem.is_(None), or_(Chore.user.is_(None), Team.channel.is_not(None)))
    query = (
        select(Course.id)
        .join(RosterWatch)
        .where(*_running(platforms), ~going.exists())
        .where(or_(RosterWatch.emails_due_at.is_(None), RosterWatch.emails_due_at > now))
        .where(or_(left.exists() & ~RosterWatch.told_stuck, ~left.exists() & RosterWatch.owes_done))
    )
    return (await session.scalars(query)).all()


def _running(platforms: Collection[str]) -> tuple[ColumnElement[bool], ...]:
    return Course.platform.in_(platforms), ~Course.paused


def _due(now: datetime, access: bool) -> tuple[ColumnElement[bool], ...]:
    kind = (Chore.user.is_not(None), Team.channel.is_not(None)) if access else (Chore.user.is_(None),)
    return Chore.due_at <= now, *kind
