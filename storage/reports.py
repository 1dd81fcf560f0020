"""Reports that are due, and the counts that go into them. No query here reads a message's text."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, func, or_, select

from storage.store import Session
from storage.tables import (
    Choice,
    Consent,
    Context,
    Course,
    Delivery,
    Membership,
    Message,
    Nudge,
    Outgoing,
    Report,
    Student,
    Team,
    Utterance,
)


async def courses_due(session: Session, now: datetime) -> Sequence[int]:
    return (await session.scalars(select(Course.id).where(Course.next_report_at <= now))).all()


async def order(session: Session, course_id: int, key: str, starts_at: datetime, ends_at: datetime) -> bool:
    """False if that report has been ordered before."""
    if await session.scalar(select(Report.id).filter_by(course_id=course_id, key=key)) is not None:
        return False
    session.add(Report(course_id=course_id, key=key, starts_at=starts_at, ends_at=ends_at))
    return True


async def ready_to_build(session: Session) -> Sequence[int]:
    """A report waits until its period's messages are scored."""
    unscored = (
        select(Message.id)
        .filter_by(scored=False)
        .join(Team)
        .where(Team.course_id == Report.course_id, Message.sent_at < Report.ends_at)
    )
    return (await session.scalars(select(Report.id).filter_by(built=False).where(~unscored.exists()))).all()


async def get(session: Session, report_id: int) -> Report:
    return await session.get_one(Report, report_id)


@dataclass(frozen=True)
class Member:
    student_id: int
    name: str | None
    recorded_since: datetime | None
    """None for a member who does not take part."""


@dataclass
class Counts:
    """One team's talk in one period."""

    messages: Counter[int] = field(default_factory=Counter)
    """By student."""
    labels: Counter[str] = field(default_factory=Counter)
    labelled_speakers: int = 0
    confident_exclusive: int = 0
    """Messages, leaving out commands that their context excuses."""
    questions: int = 0
    unanswered: int = 0


async def members(session: Session, team_id: int, end: datetime) -> list[Member]:
    rows = await session.execute(
        select(Student.id, Student.name, Membership.started_at, Consent.choice, Consent.since)
        .join(Membership, Membership.student_id == Student.id)
        .outerjoin(Consent, Consent.student_id == Student.id)
        .where(Membership.team_id == team_id, Membership.started_at < end)
        .where(or_(Membership.ended_at.is_(None), Membership.ended_at >= end))
    )
    return [
        Member(student_id, name, None if choice in (None, Choice.OUT) else max(started_at, since))
        for student_id, name, started_at, choice, since in rows
    ]


async def counts(session: Session, team_id: int, start: datetime, end: datetime, asked_by: datetime) -> Counts:
    """Questions count only if asked by the given time, so that there has been time to answer."""
    period = (Message.team_id == team_id, *_team_talk(start, end))
    labelled = (*period, ~Utterance.withdrawn)

    async def count(distinct: ColumnElement[int], *conditions: ColumnElement[bool]) -> int:
        query = select(func.count(distinct.distinct())).join_from(Message, Utterance).where(*conditions)
        return await session.scalar(query) or 0

    by_student = select(Message.student_id, func.count()).where(*period).group_by(Message.student_id)
    by_label = select(Utterance.label, func.count()).join(Message).where(*labelled).group_by(Utterance.label)
    asked = select(func.count(), func.count(Message.answered_at)).where(
        *period, Message.is_question, Message.sent_at <= asked_by
    )
    questions, answered = (await session.execute(asked)).one()
    return Counts(
        messages=Counter(dict((await session.execute(by_student)).all())),
        labels=Counter(dict((await session.execute(by_label)).all())),
        labelled_speakers=await count(Message.student_id.expression, *labelled),
        confident_exclusive=await count(
            Message.id.expression,
            *labelled,
            Utterance.confident.is_(True),
            Utterance.kind.is_not(None),
            or_(Utterance.kind != "command", Message.context == Context.PLAIN),
        ),
        questions=questions,
        unanswered=questions - answered,
    )


async def nudge_count(session: Session, course_id: int, start: datetime, end: datetime) -> int:
    query = (
        select(func.count())
        .join_from(Nudge, Outgoing)
        .where(Outgoing.course_id == course_id, Outgoing.state != Delivery.FAILED)
        .where(Nudge.created_at >= start, Nudge.created_at < end)
    )
    return await session.scalar(query) or 0


async def time_span(session: Session, course_id: int) -> tuple[datetime, datetime] | None:
    query = select(func.min(Message.sent_at), func.max(Message.sent_at)).join(Team).filter_by(course_id=course_id)
    first, last = (await session.execute(query)).one()
    return (first, last) if first else None


async def message_count(session: Session, team_id: int, start: datetime, end: datetime) -> int:
    return await session.scalar(select(func.count()).where(Message.team_id == team_id, *_team_talk(start, end))) or 0


async def speakers(session: Session, course_id: int, start: datetime, end: datetime) -> set[int]:
    query = select(Message.student_id).where(*_team_talk(start, end)).join(Team).filter_by(course_id=course_id)
    return set(await session.scalars(query.distinct()))


async def follows_another(session: Session, report: Report, within: timedelta) -> bool:
    earlier = select(Report.id).where(
        Report.course_id == report.course_id, Report.id < report.id, Report.ends_at > report.ends_at - within
    )
    return await session.scalar(earlier.limit(1)) is not None


def _team_talk(start: datetime, end: datetime) -> tuple[ColumnElement[bool], ...]:
    return Message.sent_at >= start, Message.sent_at < end, Message.context != Context.TO_PARTNER
