"""Team messages and their scored sentences."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, insert, or_, select, update

from storage.store import Session
from storage.tables import Context, Deletion, Message, Utterance


class StoredQuestion(NamedTuple):
    team_id: int
    external_id: str
    student_id: int
    thread: str | None
    text: str | None
    sent_at: datetime
    answered_at: datetime | None


class Unscored(NamedTuple):
    id: int
    student_id: int
    team_id: int
    sent_at: datetime
    text: str | None


class ScoredSentence(NamedTuple):
    message_id: int
    student_id: int
    sent_at: datetime
    context: Context
    text: str | None
    label: str
    kind: str | None
    confident: bool
    set_aside: bool
    """Backfilled, edited or disputed."""


# Asked as `scored = true`, SQLite would take the index on it, and so walk nearly every message.
IS_SCORED = Message.scored.is_not(False)
# These run for every batch of messages, and to build one takes longer than to run it.
_IN_TEAMS, _NAMED = Message.team_id.in_(bindparam("teams")), Message.external_id.in_(bindparam("ids"))
_KNOWN = select(Message.team_id, Message.external_id).where(_IN_TEAMS, _NAMED)
_QUESTIONS = select(*(getattr(Message, name) for name in StoredQuestion._fields)).where(_IN_TEAMS, Message.is_question)
_NAMED_QUESTIONS = _QUESTIONS.where(_NAMED)
_OPEN_QUESTIONS = _QUESTIONS.where(
    Message.sent_at >= bindparam("asked_since"),
    or_(Message.answered_at.is_(None), Message.answered_at >= bindparam("open_at")),
)
_MARK_ANSWERED = (
    update(Message)
    .where(Message.team_id == bindparam("team"), Message.external_id == bindparam("question"))
    .where(or_(Message.answered_at.is_(None), Message.answered_at > bindparam("at")))
    .values(answered_at=bindparam("at"))
)
_DELETED_AMONG = select(Deletion.fingerprint).where(Deletion.fingerprint.in_(bindparam("fingerprints")))
_ADD, _ADD_UTTERANCES = insert(Message), insert(Utterance)
_IN_ORDER = Message.sent_at, Message.id
_ANY_UNSCORED = select(Message.id).filter_by(scored=False).limit(1)
_UNSCORED = select(Message.id, Message.text).filter_by(scored=False).order_by(*_IN_ORDER).limit(bindparam("limit"))
_TO_SCORE = (
    select(Message.scored, *(getattr(Message, name) for name in Unscored._fields))
    .where(Message.id.in_(bindparam("ids")))
    .order_by(*_IN_ORDER)
)
_MARK_SCORED = update(Message).where(Message.id.in_(bindparam("ids"))).values(scored=True)
_TALK = (
    select(Message.id, Message.student_id, Message.sent_at, Message.context)
    .add_columns(Utterance.text, Utterance.label, Utterance.kind, Utterance.confident)
    .add_columns(Message.backfilled | Message.edited_at.is_not(None) | Utterance.withdrawn)
    .join(Utterance)
    .where(Message.team_id == bindparam("team"), Message.sent_at.between(bindparam("start"), bindparam("end")))
    .order_by(*_IN_ORDER, Utterance.position)
)


async def add(session: Session, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        await session.flush()
        await (await session.connection()).execute(_ADD, rows)


async def find(session: Session, team_id: int, external_ids: Collection[str]) -> Sequence[Message]:
    query = select(Message).where(Message.team_id == team_id, Message.external_id.in_(external_ids))
    return (await session.scalars(query)).all()


async def in_thread(session: Session, team_id: int, thread: str) -> Sequence[Message]:
    return (await session.scalars(select(Message).filter_by(team_id=team_id, thread=thread))).all()


async def known(session: Session, team_ids: Collection[int], external_ids: Collection[str]) -> set[tuple[int, str]]:
    rows = await session.execute(_KNOWN, {"teams": list(team_ids), "ids": list(external_ids)})
    return {(team_id, external_id) for team_id, external_id in rows}


async def questions(
    session: Session,
    team_ids: Collection[int],
    asked_since: datetime,
    open_at: datetime,
    external_ids: Collection[str],
) -> list[StoredQuestion]:
    """Those asked since one time and not answered before another, and those among the given messages."""
    teams = list(team_ids)
    rows = [*await session.execute(_OPEN_QUESTIONS, {"teams": teams, "asked_since": asked_since, "open_at": open_at})]
    if external_ids:
        rows += await session.execute(_NAMED_QUESTIONS, {"teams": teams, "ids": list(external_ids)})
    return [StoredQuestion(*row) for row in rows]


async def mark_answered(session: Session, answered: Mapping[tuple[int, str], datetime]) -> None:
    """By team and platform's id. An earlier answer stands."""
    if answered:
        rows = [{"team": team_id, "question": external_id, "at": at} for (team_id, external_id), at in answered.items()]
        await (await session.connection()).execute(_MARK_ANSWERED, rows)


async def remove(session: Session, message_ids: Collection[int]) -> None:
    await session.execute(delete(Message).where(Message.id.in_(message_ids)))


async def deleted_among(session: Session, fingerprints: Collection[str]) -> set[str]:
    return set(await session.scalars(_DELETED_AMONG, {"fingerprints": list(fingerprints)}))


async def note_deleted(session: Session, fingerprints: Collection[str], expires_at: datetime) -> None:
    new = set(fingerprints) - await deleted_among(session, fingerprints)
    session.add_all(Deletion(fingerprint=fingerprint, expires_at=expires_at) for fingerprint in new)


async def any_unscored(session: Session) -> bool:
    return await session.scalar(_ANY_UNSCORED) is not None


async def unscored(session: Session, limit: int) -> dict[int, str]:
    """The earliest ones' text, by id."""
    return {message_id: text or "" for message_id, text in await session.execute(_UNSCORED, {"limit": limit})}


async def still_unscored(session: Session, message_ids: Collection[int]) -> list[Unscored]:
    rows = await session.execute(_TO_SCORE, {"ids": list(message_ids)})
    return [Unscored(*row) for scored, *row in rows if not scored]


async def mark_scored(session: Session, message_ids: Collection[int], utterances: Sequence[Mapping[str, Any]]) -> None:
    connection = await session.connection()
    await connection.execute(_MARK_SCORED, {"ids": list(message_ids)})
    if utterances:
        await connection.execute(_ADD_UTTERANCES, utterances)


async def forget_scores(session: Session, message: Message) -> None:
    await session.execute(delete(Utterance).filter_by(message_id=message.id))
    message.scored = False


async def talk(session: Session, team_id: int, start: datetime, end: datetime) -> list[ScoredSentence]:
    """A team's, in order, with both ends included."""
    return [ScoredSentence(*row) for row in await session.execute(_TALK, {"team": team_id, "start": start, "end": end})]


async def exclusive_utterances(session: Session, student_id: int) -> Sequence[Utterance]:
    query = select(Utterance).where(Utterance.kind.is_not(None)).join(Message).filter_by(student_id=student_id)
    return (await session.scalars(query)).all()


async def latest(session: Session, team_id: int, since: datetime, limit: int) -> Sequence[Message]:
    """What a team said among themselves, in order."""
    query = select(Message).where(
        Message.team_id == team_id, Message.sent_at >= since, Message.context.in_([Context.PLAIN, Context.ANSWER])
    )
    return (await session.scalars(query.order_by(Message.sent_at.desc()).limit(limit))).all()[::-1]
