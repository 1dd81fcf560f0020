"""Stores what participating students write in team channels, and follows their edits and deletions."""

from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from adapters.events import MessageEdited, MessagePosted, Place
from bot.answers import STAYS_OPEN, Question, Questions
from bot.services import Services
from classifier.questions import asks_for_directions, asks_something
from storage import courses, messages, nudges
from storage.store import Session
from storage.tables import Context, Message, Team

_OVERHEARD_PER_TEAM = 50


@dataclass(frozen=True)
class Post:
    message: MessagePosted
    student_id: int | None
    """None for staff."""
    recorded: bool
    context: Context = Context.PLAIN
    edited_at: datetime | None = None


class Intake:
    def __init__(self, services: Services) -> None:
        self._services = services
        # An answer to somebody who does not take part is still an answer. That they asked is never stored.
        self._overheard: defaultdict[int, deque[Question]] = defaultdict(lambda: deque(maxlen=_OVERHEARD_PER_TEAM))

    async def record(self, session: Session, team: Team, posts: Sequence[Post]) -> int:
        """Takes one team's posts in order of time. Returns how many were new and stored."""
        ids = [post.message.id for post in posts]
        seen = {message.external_id for message in await messages.find(session, team.id, ids)}
        questions = await self._questions(session, team, posts)
        lifetime = timedelta(days=(await courses.get(session, team.course_id)).retention_days)
        rows: list[dict[str, Any]] = []
        newly_answered: dict[str, datetime] = {}
        for post in posts:
            message = post.message
            if message.id in seen:
                continue
            seen.add(message.id)
            to_team = post.context is not Context.TO_PARTNER
            answered = questions.answered_by(message, post.student_id) if to_team else []
            for question in answered:
                if question.answered_at is None:
                    question.answered_at = newly_answered[question.id] = message.sent_at
            is_question = to_team and asks_something(message.text)
            if is_question:
                question = Question(
                    message.id,
                    post.student_id,
                    message.place.thread,
                    message.sent_at,
                    asks_for_directions(message.text),
                )
                questions.add(question)
                if not post.recorded:
                    self._overheard[team.id].append(question)
            if post.recorded:
                context = Context.ANSWER if answered and post.context is Context.PLAIN else post.context
                rows.append(_row(team, post, context, is_question) | {"expires_at": message.sent_at + lifetime})
        for row in rows:
            row["answered_at"] = newly_answered.pop(row["external_id"], None)
        await messages.add(session, rows)
        for external_id, answered_at in newly_answered.items():
            await messages.mark_answered(session, team.id, external_id, answered_at)
        return len(rows)

    async def revise(self, session: Session, stored: Message, edit: MessageEdited) -> None:
        text = edit.message.text
        superseded = stored.edited_at is not None and stored.edited_at > edit.edited_at
        if stored.text is None or stored.text == text or superseded:
            return
        await nudges.cancel_unsent_for_messages(session, [stored.id])
        await messages.forget_scores(session, stored)
        stored.text, stored.words, stored.edited_at = text, len(text.split()), edit.edited_at
        stored.is_question = stored.context is not Context.TO_PARTNER and asks_something(text)

    async def remove(self, session: Session, stored: Sequence[Message]) -> None:
        await messages.remove(session, [message.id for message in stored])
        await nudges.cancel_unsent_without_cause(session)

    async def note_deleted(self, session: Session, place: Place, ids: Collection[str]) -> None:
        fingerprints = [self._fingerprint(place, message_id) for message_id in ids]
        await messages.note_deleted(session, fingerprints, self._services.clock() + timedelta(days=7))

    async def was_deleted(self, session: Session, message: MessagePosted) -> bool:
        return bool(await messages.deleted_among(session, [self._fingerprint(message.place, message.id)]))

    def _fingerprint(self, place: Place, message_id: str) -> str:
        return self._services.store.fingerprint(f"{place.platform} {place.channel} {message_id}")

    async def _questions(self, session: Session, team: Team, posts: Sequence[Post]) -> Questions:
        named = {key for post in posts for key in (post.message.reply_to, post.message.place.thread) if key}
        stored = await messages.questions(session, team.id, posts[0].message.sent_at - STAYS_OPEN, named)
        return Questions([*map(_question, stored), *self._overheard[team.id]])


def _question(stored: Message) -> Question:
    wants_directions = asks_for_directions(stored.text or "")
    return Question(
        stored.external_id, stored.student_id, stored.thread, stored.sent_at, wants_directions, stored.answered_at
    )


def _row(team: Team, post: Post, context: Context, is_question: bool) -> dict[str, Any]:
    message = post.message
    return {
        "team_id": team.id,
        "student_id": post.student_id,
        "external_id": message.id,
        "thread": message.place.thread,
        "text": message.text,
        "words": len(message.text.split()),
        "sent_at": message.sent_at,
        "edited_at": post.edited_at,
        "backfilled": message.backfilled,
        "context": context,
        "is_question": is_question,
    }
