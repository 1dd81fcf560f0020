"""Reports that are due, and the periods whose labels they have shown."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from sqlalchemy import func, select

from storage.store import Session
from storage.tables import Course, Message, Report, Team
from storage.tables.reports import Rating


async def courses_due(session: Session, now: datetime) -> Sequence[int]:
    return (await session.scalars(select(Course.id).where(Course.next_report_at <= now))).all()


async def order(session: Session, report: Report) -> bool:
    """False if that report has been ordered before."""
    if await session.scalar(select(Report.id).filter_by(course_id=report.course_id, key=report.key)) is not None:
        return False
    session.add(report)
    return True


async def ready_to_build(session: Session, platforms: Collection[str]) -> Sequence[Report]:
    """A report waits until its period's messages are scored, and while its course is paused."""
    unscored = (
        select(Message.id)
        .filter_by(scored=False)
        .join(Team)
        .where(Team.course_id == Report.course_id, Message.sent_at < Report.ends_at)
    )
    query = select(Report).filter_by(built=False).join(Course).where(~Course.paused, Course.platform.in_(platforms))
    return (await session.scalars(query.where(~unscored.exists()).order_by(Report.id))).all()


async def find(session: Session, report_id: int) -> Report | None:
    return await session.get(Report, report_id)


async def time_span(session: Session, course_id: int) -> tuple[datetime, datetime] | None:
    query = select(func.min(Message.sent_at), func.max(Message.sent_at)).join(Team).filter_by(course_id=course_id)
    first, last = (await session.execute(query)).one()
    return (first, last) if first else None


async def rated_until(session: Session, course_id: int) -> datetime | None:
    return await session.scalar(select(func.max(Rating.ends_at)).join(Team).filter_by(course_id=course_id))


def add_ratings(session: Session, start: datetime, end: datetime, checksums: Mapping[int, int]) -> None:
    """The checksums are by team."""
    session.add_all(
        Rating(team_id=team_id, starts_at=start, ends_at=end, checksum=checksum)
        for team_id, checksum in checksums.items()
    )


async def ratings(session: Session, team_id: int, start: datetime, end: datetime) -> Sequence[Rating]:
    """Those that end in a period, in order."""
    query = select(Rating).where(Rating.team_id == team_id, Rating.ends_at > start, Rating.ends_at <= end)
    return (await session.scalars(query.order_by(Rating.ends_at))).all()
