"""Holds an export's messages in a throwaway store, so that they can be put in order without filling the memory."""

from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Column, Index, Integer, MetaData, Row, String, Table, insert, select, tuple_

from storage.base import UtcTime
from storage.encryption import EncryptedText
from storage.store import Session
from storage.tables import Message, Utterance

_PAGE = 1000
# No part of the schema: the bot's own database never has it.
_SPOOL = Table(
    "spool",
    MetaData(),
    Column("id", Integer, primary_key=True),
    Column("team", Integer),
    Column("person", Integer),
    Column("external_id", String),
    Column("thread", String),
    Column("reply_to", String),
    Column("text", EncryptedText),
    Column("sent_at", UtcTime),
    Index("spool_in_order", "team", "sent_at"),
    Index("spool_once", "team", "external_id", unique=True),
)


class Spooled(NamedTuple):
    team: int
    person: int
    """Both are the caller's own numbers."""
    external_id: str
    thread: str | None
    reply_to: str | None
    text: str
    sent_at: datetime


async def create(session: Session) -> None:
    await (await session.connection()).run_sync(_SPOOL.create)


async def add(session: Session, rows: Sequence[Spooled]) -> None:
    """Of messages with one id in one team, the first is kept."""
    if rows:
        await session.execute(insert(_SPOOL).prefix_with("OR IGNORE"), [row._asdict() for row in rows])


async def in_order(session: Session, team: int) -> AsyncIterator[list[Spooled]]:
    """A page at a time. Messages of the same moment keep the order in which they were added."""
    query = select(_SPOOL).filter_by(team=team).order_by(_SPOOL.c.sent_at, _SPOOL.c.id).limit(_PAGE)
    page = (await session.execute(query)).all()
    while page:
        yield [Spooled(*row[1:]) for row in page]
        after = tuple_(_SPOOL.c.sent_at, _SPOOL.c.id) > (page[-1].sent_at, page[-1].id)
        page = (await session.execute(query.where(after))).all()


async def utterances(session: Session, team_id: int) -> AsyncIterator[Sequence[Row[Any]]]:
    """A team's scored sentences in order, a page at a time, each with its message's writer and time."""
    query = (
        select(Message.student_id, Message.sent_at, *Utterance.__table__.columns)
        .join_from(Message, Utterance)
        .where(Message.team_id == team_id)
        .order_by(Message.sent_at, Message.id, Utterance.position)
    )
    async for page in (await session.stream(query)).partitions(_PAGE):
        yield page
