"""What has yet to be read after a break, and the courses that the bot has lost."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import BindParameter, SQLColumnExpression, case, delete, insert, literal, select, update

from storage import gaps
from storage.store import Session
from storage.tables import Course, Message, Pairing, Student, Team
from storage.tables.reading import Absence, Backlog, Heartbeat

_DUE_AT_ONCE = 100


async def owes(session: Session, course_id: int) -> bool:
    """Whether missed messages are about to be read. A channel that keeps failing does not count."""
    query = select(Backlog.id).filter_by(stalled=False).join(Team).filter_by(course_id=course_id)
    return await session.scalar(query.limit(1)) is not None


async def beat(session: Session, platform: str, now: datetime) -> None:
    await session.execute(
        update(Heartbeat).filter_by(platform=platform).values(heard_until=Heartbeat.beat_at, beat_at=now)
    )


async def last_beat(session: Session, platform: str) -> datetime | None:
    return await session.scalar(select(Heartbeat.beat_at).filter_by(platform=platform))


async def fall_behind(session: Session, platform: str, now: datetime) -> None:
    """Gives each of the platform's teams a backlog and an open gap, which take over from the heartbeat."""
    heartbeat = await session.scalar(select(Heartbeat).filter_by(platform=platform))
    on_platform = Team.course_id.in_(select(Course.id).filter_by(platform=platform)), Team.channel.is_not(None)
    start: SQLColumnExpression[datetime] = Team.registered_at
    if heartbeat:
        start = case((Team.registered_at > heartbeat.heard_until, start), else_=_time(heartbeat.heard_until))
    # In three statements, since a university has too many teams to keep every other writer waiting on each.
    unlisted = select(Team.id, start, _time(now), _time(now)).where(*on_platform)
    unlisted = unlisted.where(~select(Backlog.id).filter_by(team_id=Team.id).exists()).order_by(Team.id)
    await session.execute(insert(Backlog).from_select(["team_id", "since", "until", "not_before"], unlisted))
    await session.execute(
        update(Backlog)
        .where(Backlog.team_id.in_(select(Team.id).where(*on_platform)))
        .values(until=now, not_before=now, attempts=0, stalled=False, breaks_seen=Backlog.breaks_seen + 1)
    )
    await gaps.open_offline_for_all(session, select(Team.course_id, Team.id, start).where(*on_platform))
    heartbeat = heartbeat or Heartbeat(platform=platform)
    heartbeat.heard_until = heartbeat.beat_at = now
    session.add(heartbeat)


def _time(moment: datetime) -> BindParameter[datetime]:
    return literal(moment, Backlog.since.type)


async def due(session: Session, platforms: Collection[str], now: datetime) -> Sequence[int]:
    """Team ids, the least tried first."""
    query = (
        select(Backlog.team_id)
        .join(Team)
        .join(Course)
        .where(Backlog.not_before <= now, Course.platform.in_(platforms), Course.id.not_in(select(Absence.course_id)))
    )
    return (await session.scalars(query.order_by(Backlog.attempts, Backlog.id).limit(_DUE_AT_ONCE))).all()


async def backlog(session: Session, team_id: int) -> Backlog | None:
    return await session.scalar(select(Backlog).filter_by(team_id=team_id))


async def backlogs(session: Session, course_id: int) -> Sequence[Backlog]:
    return (await session.scalars(select(Backlog).join(Team).filter_by(course_id=course_id))).all()


async def stored_since(session: Session, team_id: int, since: datetime) -> dict[str, Message]:
    """A team's messages, by the platform's id."""
    query = select(Message).where(Message.team_id == team_id, Message.sent_at >= since)
    return {message.external_id: message for message in await session.scalars(query)}


async def edits_since(session: Session, team_id: int, since: datetime) -> dict[str, datetime | None]:
    """When each of a team's messages was last edited, by the platform's id."""
    query = select(Message.external_id, Message.edited_at).where(Message.team_id == team_id, Message.sent_at >= since)
    return dict((await session.execute(query)).all())


async def pairings_in_inboxes(session: Session, platform: str, since: datetime) -> list[tuple[Pairing, Course]]:
    """Open ones with a turn since then, the latest first."""
    rows = await session.execute(
        select(Pairing, Course)
        .join(Student, Student.id == Pairing.student_id)
        .join(Course, Course.id == Student.course_id)
        .where(Pairing.team_id.is_(None), Pairing.ended_at.is_(None), Pairing.last_turn_at >= since)
        .where(Course.platform == platform)
        .order_by(Pairing.last_turn_at.desc())
    )
    return [(pairing, course) for pairing, course in rows]


async def note_spaces(session: Session, platform: str, spaces: Collection[str], now: datetime) -> None:
    for course in (await session.scalars(select(Course).filter_by(platform=platform))).all():
        if course.space in spaces:
            await end_absence(session, course.id)
        elif known := await absence(session, course.id):
            known.check_at = now
        else:
            session.add(Absence(course_id=course.id, since=now, check_at=now))


async def absence(session: Session, course_id: int) -> Absence | None:
    return await session.scalar(select(Absence).filter_by(course_id=course_id))


async def end_absence(session: Session, course_id: int) -> None:
    await session.execute(delete(Absence).filter_by(course_id=course_id))


async def absences_due(session: Session, platforms: Collection[str], now: datetime) -> Sequence[int]:
    """Course ids."""
    query = select(Absence.course_id).join(Course).where(Absence.check_at <= now, Course.platform.in_(platforms))
    return (await session.scalars(query)).all()
