"""Removes text that has had its time. Counts and labels stay."""

from datetime import datetime

from sqlalchemy import delete, exists, or_, select, update

from storage.store import Session
from storage.tables import Deletion, Message, ModelUse, Pairing, Turn, Utterance


async def anything_expired(session: Session, now: datetime, pairings_before: datetime) -> bool:
    query = select(
        or_(
            exists().where(Message.expires_at <= now, Message.scored),
            exists().where(Deletion.expires_at <= now),
            exists().where(Turn.said_at <= pairings_before),
            exists().where(Pairing.last_turn_at <= pairings_before),
            exists().where(ModelUse.day < pairings_before.date()),
        )
    )
    return bool(await session.scalar(query))


async def expire(session: Session, now: datetime, pairings_before: datetime) -> None:
    # A message's text is kept until it has been scored, however late that is.
    expired = (Message.expires_at <= now, Message.scored.is_(True))
    await session.execute(
        update(Utterance).where(Utterance.message_id.in_(select(Message.id).where(*expired))).values(text=None)
    )
    await session.execute(update(Message).where(*expired).values(text=None, expires_at=None))
    await session.execute(delete(Deletion).where(Deletion.expires_at <= now))
    await session.execute(delete(Turn).where(Turn.said_at <= pairings_before))
    await session.execute(delete(Pairing).where(Pairing.last_turn_at <= pairings_before))
    await session.execute(delete(ModelUse).where(ModelUse.day < pairings_before.date()))
