"""Team messages and their scored sentences."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import delete, insert, or_, select, update

from storage.store import Session
from storage.tables import Context, Deletion, Message, Utterance


async def add(session: Session, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        await session.execute(insert(Message).execution_options(render_nulls=True), rows)


async def find(session: Session, team_id: int, external_ids: Collection[str]) -> Sequence[Message]:
    query = select(Message).where(Message.team_id == team_id, Message.external_id.in_(external_ids))
    return (await session.scalars(query)).all()


async def in_thread(session: Session, team_id: int, thread: str) -> Sequence[Message]:
    return (await session.scalars(select(Message).filter_by(team_id=team_id, thread=thread))).all()


async def questions(session: Session, team_id: int, since: datetime, external_ids: Collection[str]) -> list[Message]:
    """Those asked since a time, and those among the given messages."""
    recent = select(Message).where(Message.team_id == team_id, Message.sent_at >= since, Message.is_question)
    named = [message for message in await find(session, team_id, external_ids) if message.is_question]
    return list({*await session.scalars(recent), *named})


async def mark_answered(session: Session, team_id: int, external_id: str, at: datetime) -> None:
    await session.execute(
        update(Message)
        .filter_by(team_id=team_id, external_id=external_id)
        .where(or_(Message.answered_at.is_(None), Message.answered_at > at))
        .values(answered_at=at)
        .execution_options(synchronize_session=False)
    )


async def remove(session: Session, message_ids: Collection[int]) -> None:
    await session.execute(delete(Message).where(Message.id.in_(message_ids)))


async def deleted_among(session: Session, fingerprints: Collection[str]) -> set[str]:
    return set(await session.scalars(select(Deletion.fingerprint).where(Deletion.fingerprint.in_(fingerprints))))


async def note_deleted(session: Session, fingerprints: Collection[str], expires_at: datetime) -> None:
    new = set(fingerprints) - await deleted_among(session, fingerprints)
    session.add_all(Deletion(fingerprint=fingerprint, expires_at=expires_at) for fingerprint in new)


async def any_unscored(session: Session) -> bool:
    return await session.scalar(select(Message.id).filter_by(scored=False).limit(1)) is not None


async def unscored(session: Session, limit: int) -> Sequence[Message]:
    query = select(Message).filter_by(scored=False).order_by(Message.sent_at, Message.id).limit(limit)
    return (await session.scalars(query)).all()


async def still_unscored(session: Session, message_ids: Collection[int]) -> Sequence[Message]:
    query = select(Message).where(Message.id.in_(message_ids)).order_by(Message.sent_at, Message.id)
    return [message for message in await session.scalars(query) if not message.scored]


async def add_utterances(session: Session, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        await session.execute(insert(Utterance).execution_options(render_nulls=True), rows)


async def forget_scores(session: Session, message: Message) -> None:
    await session.execute(delete(Utterance).filter_by(message_id=message.id))
    message.scored = False


async def talk(session: Session, team_id: int, start: datetime, end: datetime) -> list[tuple[Message, Utterance]]:
    """A team's scored sentences, in order, with both ends included."""
    rows = await session.execute(
        select(Message, Utterance)
        .join(Utterance)
        .where(Message.team_id == team_id, Message.sent_at.between(start, end))
        .order_by(Message.sent_at, Message.id, Utterance.position)
    )
    return [(message, utterance) for message, utterance in rows]


async def exclusive_utterances(session: Session, student_id: int) -> Sequence[Utterance]:
    query = select(Utterance).where(Utterance.kind.is_not(None)).join(Message).filter_by(student_id=student_id)
    return (await session.scalars(query)).all()


async def latest(session: Session, team_id: int, since: datetime, limit: int) -> Sequence[Message]:
    """What a team said among themselves, in order."""
    query = select(Message).where(
        Message.team_id == team_id, Message.sent_at >= since, Message.context.in_([Context.PLAIN, Context.ANSWER])
    )
    return (await session.scalars(query.order_by(Message.sent_at.desc()).limit(limit))).all()[::-1]
