"""Times in which a team's talk is not known."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Select, delete, insert, literal, or_, select, update

from storage.store import Session
from storage.tables import Gap, GapReason, Team


def add(
    session: Session, course_id: int, team_id: int | None, reason: GapReason, start: datetime, end: datetime | None
) -> None:
    session.add(Gap(course_id=course_id, team_id=team_id, reason=reason, starts_at=start, ends_at=end))


async def end_pause(session: Session, course_id: int, now: datetime) -> None:
    lasting = update(Gap).filter_by(course_id=course_id, reason=GapReason.PAUSED, ends_at=None)
    await session.execute(lasting.values(ends_at=now))


async def open_offline(session: Session, team: Team, start: datetime) -> None:
    """Does nothing while one is open."""
    row = select(Team.course_id, Team.id, literal(start, Gap.starts_at.type)).where(Team.id == team.id)
    await open_offline_for_all(session, row)


async def open_offline_for_all(session: Session, teams: Select[int, int, datetime]) -> None:
    """The query gives each team's course, its id, and the start of its gap."""
    lasting = select(Gap.id).filter_by(team_id=Team.id, reason=GapReason.OFFLINE, ends_at=None)
    rows = teams.add_columns(literal(GapReason.OFFLINE, Gap.reason.type)).where(~lasting.exists())
    await session.execute(insert(Gap).from_select(["course_id", "team_id", "starts_at", "reason"], rows))


async def end_offline(session: Session, team_id: int, end: datetime) -> None:
    lasting = update(Gap).filter_by(team_id=team_id, reason=GapReason.OFFLINE, ends_at=None)
    await session.execute(lasting.values(ends_at=end))


async def fill(session: Session, team_id: int, since: datetime) -> None:
    """All of the team's talk since then has been read."""
    offline = (Gap.team_id == team_id, Gap.reason == GapReason.OFFLINE)
    await session.execute(delete(Gap).where(*offline, Gap.starts_at >= since))
    reaching = or_(Gap.ends_at.is_(None), Gap.ends_at > since)
    await session.execute(update(Gap).where(*offline, reaching).values(ends_at=since))


async def overlapping(session: Session, course_id: int, start: datetime, end: datetime) -> Sequence[Gap]:
    query = select(Gap).where(
        Gap.course_id == course_id, Gap.starts_at <= end, or_(Gap.ends_at.is_(None), Gap.ends_at > start)
    )
    return (await session.scalars(query.order_by(Gap.starts_at))).all()
