"""All that is held about one student."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import or_, select

from storage.store import Session
from storage.tables import (
    Guest,
    HelpRequest,
    Membership,
    Message,
    ModelUse,
    Nudge,
    NudgeCause,
    Offer,
    Pairing,
    Student,
    Team,
    Turn,
    Utterance,
)
from storage.tables.reports import RaisedFlag, Report


@dataclass(frozen=True)
class Held:
    student: Student
    teams: dict[int, str]
    """The names of the course's teams."""
    memberships: Sequence[Membership]
    messages: Sequence[Message]
    utterances: Sequence[Utterance]
    nudges: Sequence[Nudge]
    causes: Sequence[NudgeCause]
    pairings: Sequence[Pairing]
    turns: Sequence[Turn]
    """Their own, and the partner's where nobody else was there for it to quote."""
    offers: Sequence[Offer]
    requests: Sequence[HelpRequest]
    model_use: Sequence[ModelUse]
    flags: Sequence[tuple[RaisedFlag, datetime]]
    """Those about them, each with the end of its report's week."""


async def held(session: Session, student_id: int) -> Held:
    student = await session.get_one(Student, student_id)
    shared = or_(Pairing.team_id.is_not(None), Pairing.id.in_(select(Guest.pairing_id)))
    own_turns = select(Turn).filter_by(student_id=student_id).join(Pairing).where(or_(Turn.move.is_(None), ~shared))
    joined = or_(
        Pairing.student_id == student_id,
        Pairing.id.in_(select(Guest.pairing_id).filter_by(student_id=student_id)),
        Pairing.id.in_(select(Turn.pairing_id).filter_by(student_id=student_id)),
    )
    sentences = select(Utterance).join(Message).filter_by(student_id=student_id).order_by(Utterance.position)
    flags = select(RaisedFlag, Report.ends_at).filter_by(student_id=student_id).join(Report).order_by(RaisedFlag.id)
    return Held(
        student,
        dict((await session.execute(select(Team.id, Team.name).filter_by(course_id=student.course_id))).all()),
        (await session.scalars(select(Membership).filter_by(student_id=student_id))).all(),
        (await session.scalars(select(Message).filter_by(student_id=student_id).order_by(Message.sent_at))).all(),
        (await session.scalars(sentences)).all(),
        (await session.scalars(select(Nudge).filter_by(student_id=student_id).order_by(Nudge.id))).all(),
        (await session.scalars(select(NudgeCause).join(Nudge).filter_by(student_id=student_id))).all(),
        (await session.scalars(select(Pairing).where(joined).order_by(Pairing.id))).all(),
        (await session.scalars(own_turns.order_by(Turn.id))).all(),
        (await session.scalars(select(Offer).filter_by(student_id=student_id))).all(),
        (await session.scalars(select(HelpRequest).filter_by(student_id=student_id).order_by(HelpRequest.id))).all(),
        (await session.scalars(select(ModelUse).filter_by(student_id=student_id))).all(),
        [(flag, ends_at) for flag, ends_at in await session.execute(flags)],
    )
