"""The flags that reports have shown, and what staff did about them."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import delete, select, update

from storage.store import Session
from storage.tables.reports import RaisedFlag, StaffNote


async def handle(session: Session, report_id: int, team_id: int, until: datetime, *, snoozed: bool) -> None:
    """Replaces whatever was done about the same kinds of flag before."""
    shown = (RaisedFlag.report_id == report_id, RaisedFlag.team_id == team_id)
    older = (RaisedFlag.report_id < report_id, RaisedFlag.team_id == team_id)
    kinds = list(await session.scalars(select(RaisedFlag.kind).where(*shown)))
    await session.execute(update(RaisedFlag).where(*older, RaisedFlag.kind.in_(kinds)).values(handled_until=None))
    await session.execute(update(RaisedFlag).where(*shown).values(handled_until=until, snoozed=snoozed))


async def reopen(session: Session, team_id: int) -> None:
    await session.execute(update(RaisedFlag).filter_by(team_id=team_id).values(handled_until=None))


async def handled(session: Session, team_id: int, now: datetime) -> Sequence[RaisedFlag]:
    query = select(RaisedFlag).where(RaisedFlag.team_id == team_id, RaisedFlag.handled_until > now)
    return (await session.scalars(query)).all()


async def keep_seen(session: Session, team_id: int, kinds: Collection[str], now: datetime, until: datetime) -> None:
    await session.execute(
        update(RaisedFlag)
        .filter_by(team_id=team_id, snoozed=False)
        .where(RaisedFlag.kind.in_(kinds), RaisedFlag.handled_until > now)
        .values(handled_until=until)
    )


async def notes(session: Session, team_id: int, limit: int) -> Sequence[StaffNote]:
    """The latest first."""
    query = select(StaffNote).filter_by(team_id=team_id).order_by(StaffNote.id.desc()).limit(limit)
    return (await session.scalars(query)).all()


async def expired_notes(session: Session, now: datetime) -> Sequence[int]:
    return (await session.scalars(select(StaffNote.id).where(StaffNote.expires_at <= now))).all()


async def remove_note(session: Session, note_id: int) -> None:
    await session.execute(delete(StaffNote).filter_by(id=note_id))
