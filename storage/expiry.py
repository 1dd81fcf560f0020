"""Removes text that has had its time. Counts and labels stay."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, delete, exists, or_, select, update

from storage.messages import IS_SCORED
from storage.store import Session
from storage.tables import Course, Deletion, HelpRequest, Message, ModelUse, Pairing, Student, Team, Turn, Utterance

DRAFT_LASTS = timedelta(hours=1)


async def anything_expired(session: Session, now: datetime) -> bool:
    rules = [_text_expired(now), *(rule for _, rule in await _rows_expired(session, now))]
    return bool(await session.scalar(select(or_(*(exists().where(rule) for rule in rules)))))


async def expire(session: Session, now: datetime) -> None:
    expired = select(Message.id).where(_text_expired(now))
    await session.execute(update(Utterance).where(Utterance.message_id.in_(expired)).values(text=None))
    await session.execute(update(Message).where(_text_expired(now)).values(text=None, expires_at=None))
    for table, rule in await _rows_expired(session, now):
        await session.execute(delete(table).where(rule))


async def shorten(session: Session, course_id: int, lifetime: timedelta) -> None:
    """No message is kept longer than it was to be."""
    query = select(Message.id, Message.sent_at, Message.expires_at).join(Team).filter_by(course_id=course_id)
    sooner = [
        {"id": message_id, "expires_at": sent_at + lifetime}
        for message_id, sent_at, expires_at in await session.execute(query.where(Message.expires_at.is_not(None)))
        if expires_at and sent_at + lifetime < expires_at
    ]
    if sooner:
        await session.execute(update(Message), sooner)


def _text_expired(now: datetime) -> ColumnElement[bool]:
    # A message's text is kept until it has been scored, however late that is.
    return (Message.expires_at <= now) & IS_SCORED


async def _rows_expired(session: Session, now: datetime) -> list[tuple[Any, ColumnElement[bool]]]:
    rules: list[tuple[Any, ColumnElement[bool]]] = [
        (Deletion, Deletion.expires_at <= now),
        (HelpRequest, HelpRequest.sent_at.is_(None) & (HelpRequest.written_at <= now - DRAFT_LASTS)),
    ]
    for days in await session.scalars(select(Course.retention_days).distinct()):
        before, courses = now - timedelta(days=days), select(Course.id).filter_by(retention_days=days)
        students = select(Student.id).where(Student.course_id.in_(courses))
        rules += [
            (Turn, (Turn.said_at <= before) & Turn.student_id.in_(students)),
            (Pairing, (Pairing.last_turn_at <= before) & Pairing.student_id.in_(students)),
            (ModelUse, (ModelUse.day < before.date()) & ModelUse.course_id.in_(courses)),
        ]
    return rules
