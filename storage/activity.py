"""What a course's teams did, for reports. No query here reads a message's text."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import and_, func, or_, select

from storage.store import Session
from storage.tables import (
    Choice,
    Consent,
    Context,
    Delivery,
    Guest,
    HelpRequest,
    Membership,
    Message,
    Nudge,
    Outgoing,
    Pairing,
    Student,
    Team,
    Turn,
    Utterance,
)

_ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Stay:
    """A student's time in a team."""

    team_id: int
    student_id: int
    name: str | None
    started_at: datetime
    ended_at: datetime | None
    recorded_since: datetime | None
    """None for a student who does not take part."""


class Said(NamedTuple):
    """A message to teammates. Its sentences are counted without those that the student marked as wrongly labelled."""

    student_id: int
    sent_at: datetime
    words: int
    is_question: bool
    answered_at: datetime | None
    inclusive: int
    neutral: int
    exclusive: int
    slights: int
    """Confident takeovers, dismissals and othering."""
    orders: int
    """Confident commands that their context does not excuse."""


class Asked(NamedTuple):
    """A request for help."""

    sent_at: datetime
    student_id: int


async def stays(session: Session, course_id: int) -> list[Stay]:
    """The earliest first."""
    period = (Membership.started_at, Membership.ended_at)
    rows = await session.execute(
        select(Membership.team_id, Student.id, Student.name, *period, Consent.since)
        .join_from(Membership, Student)
        .outerjoin(Consent, and_(Consent.student_id == Student.id, Consent.choice != Choice.OUT))
        .where(Student.course_id == course_id)
        .order_by(Membership.started_at, Membership.id)
    )
    return [Stay(*row) for row in rows]


async def talk(session: Session, team_id: int, start: datetime, end: datetime) -> AsyncIterator[Said]:
    """In order of time, and never all in memory."""
    sentences, confident = func.count(Utterance.id), Utterance.confident.is_(True)
    query = (
        select(Message.student_id, Message.sent_at, Message.words, Message.is_question, Message.answered_at)
        .add_columns(*(sentences.filter(Utterance.label == label) for label in ("inclusive", "neutral", "exclusive")))
        .add_columns(
            sentences.filter(confident, Utterance.kind != "command"),
            sentences.filter(confident, Utterance.kind == "command", Message.context == Context.PLAIN),
        )
        .outerjoin(Utterance, and_(Utterance.message_id == Message.id, ~Utterance.withdrawn))
        .where(Message.team_id == team_id, Message.sent_at >= start, Message.sent_at < end)
        .where(Message.context != Context.TO_PARTNER)
        .group_by(Message.sent_at, Message.id)
        .order_by(Message.sent_at, Message.id)
    )
    async for rows in (await session.stream(query)).partitions(_ROWS_AT_ONCE):
        for row in rows:
            yield Said(*row)


async def messages_by_team(
    session: Session, course_id: int, start: datetime, end: datetime
) -> defaultdict[int, Counter[int]]:
    """For each student, how much they wrote where."""
    found: defaultdict[int, Counter[int]] = defaultdict(Counter)
    rows = await session.execute(
        select(Message.student_id, Message.team_id, func.count())
        .join(Team)
        .where(Team.course_id == course_id, Message.sent_at >= start, Message.sent_at < end)
        .group_by(Message.student_id, Message.team_id)
    )
    for student_id, team_id, count in rows:
        found[student_id][team_id] = count
    return found


async def help_requests(session: Session, team_id: int) -> list[Asked]:
    rows = await session.execute(select(HelpRequest.sent_at, HelpRequest.student_id).filter_by(team_id=team_id))
    return [Asked(sent_at, student_id) for sent_at, student_id in rows if sent_at]


async def pairings(session: Session, team_id: int, members: set[int], start: datetime, end: datetime) -> Counter[bool]:
    """Those in which members were active, by whether a classmate was in them."""
    active = select(Turn.pairing_id).where(Turn.said_at >= start, Turn.said_at < end)
    private = and_(Pairing.team_id.is_(None), or_(Pairing.student_id.in_(members), Guest.student_id.in_(members)))
    query = select(Guest.id).select_from(Pairing).outerjoin(Guest).where(Pairing.id.in_(active))
    guests = await session.scalars(query.where(or_(Pairing.team_id == team_id, private)))
    return Counter(guest is not None for guest in guests)


async def nudge_count(session: Session, course_id: int, start: datetime, end: datetime) -> int:
    """Those that were sent, and those that were only observed."""
    delivered = select(Outgoing.id).where(Outgoing.nudge_id == Nudge.id, Outgoing.state != Delivery.FAILED)
    query = (
        select(func.count())
        .join_from(Nudge, Student)
        .where(Student.course_id == course_id, Nudge.created_at >= start, Nudge.created_at < end)
        .where(or_(Nudge.observed, delivered.exists()))
    )
    return await session.scalar(query) or 0
