"""What the bot has said unasked to teams, and the talk that it goes by."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, select

from storage.messages import IS_SCORED
from storage.store import Session
from storage.tables import Context, Delivery, Message, Outgoing, Prompt, Team, Utterance

CARD_KEY = "prompt:"


def add(session: Session, team_id: int, key: str, now: datetime) -> None:
    session.add(Prompt(team_id=team_id, key=key, made_at=now))


async def since(session: Session, course_id: int, start: datetime) -> Sequence[Prompt]:
    query = select(Prompt).join(Team).where(Team.course_id == course_id, Prompt.made_at >= start)
    return (await session.scalars(query.order_by(Prompt.id))).all()


async def cancel_unsent(session: Session, course_id: int) -> None:
    waiting = delete(Outgoing).filter_by(course_id=course_id, state=Delivery.PENDING)
    await session.execute(waiting.where(Outgoing.key.startswith(CARD_KEY)))


async def open_questions(session: Session, course_id: int, start: datetime, end: datetime) -> Sequence[Message]:
    """The latest first. One that may itself be a slight is left out."""
    slight = select(Utterance.id).where(Utterance.message_id == Message.id, Utterance.kind.is_not(None))
    query = (
        select(Message)
        .where(Message.team_id.in_(select(Team.id).filter_by(course_id=course_id)), Message.sent_at.between(start, end))
        .where(Message.is_question, IS_SCORED, Message.answered_at.is_(None), Message.text.is_not(None))
        .where(Message.context == Context.PLAIN, ~slight.exists())
    )
    return (await session.scalars(query.order_by(Message.sent_at.desc()))).all()


async def talk(session: Session, team_id: int, start: datetime) -> Sequence[Message]:
    query = select(Message).where(Message.team_id == team_id, Message.sent_at > start)
    return (await session.scalars(query.where(Message.context != Context.TO_PARTNER).order_by(Message.sent_at))).all()


async def inclusive_writers(session: Session, team_id: int, start: datetime) -> Sequence[int]:
    """A student's id for each sentence that was surely inclusive."""
    query = select(Message.student_id).join(Utterance).where(Message.team_id == team_id, Message.sent_at > start)
    sure = query.where(Utterance.label == "inclusive", Utterance.confident, Message.context != Context.TO_PARTNER)
    return (await session.scalars(sure)).all()
