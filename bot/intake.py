"""Stores what participating students write in team channels, and follows their edits and deletions."""

from collections import defaultdict, deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from adapters.events import MessageEdited, MessagePosted, Place
from bot.answers import DIRECTING_LASTS, STAYS_OPEN, Question, Questions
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
        return await self.record_all(session, {team: posts})

    async def record_all(self, session: Session, talk: Mapping[Team, Sequence[Post]]) -> int:
        """The same for many teams, in as few queries as for one."""
        said = [post.message for posts in talk.values() for post in posts]
        if not said:
            return 0
        team_ids = [team.id for team in talk]
        seen = await messages.known(session, team_ids, {message.id for message in said})
        stored = await _stored_questions(session, team_ids, said)
        rows: list[dict[str, Any]] = []
        answered: dict[tuple[int, str], datetime] = {}
        for team, posts in talk.items():
            lifetime = timedelta(days=(await courses.get(session, team.course_id)).retention_days)
            questions = Questions([*stored[team.id], *self._overheard.get(team.id, ())])
            for post in posts:
                if (key := (team.id, post.message.id)) not in seen:
                    seen.add(key)
                    context, is_question = self._follow(team, post, questions, answered)
                    if post.recorded:
                        rows.append(_row(team, post, context, is_question, lifetime))
        for row in rows:
            row["answered_at"] = answered.pop((row["team_id"], row["external_id"]), None)
        await messages.add(session, rows)
        await messages.mark_answered(session, answered)
        return len(rows)

    def _follow(
        self, team: Team, post: Post, questions: Questions, answered: dict[tuple[int, str], datetime]
    ) -> tuple[Context, bool]:
        """Notes what a post answers and asks. Returns its context, and whether it is a question."""
        message = post.message
        if post.context is Context.TO_PARTNER:
            return post.context, False
        answers = questions.answered_by(message, post.student_id)
        for question in answers:
            if question.answered_at is None:
                question.answered_at = answered[team.id, question.id] = message.sent_at
        if is_question := asks_something(message.text):
            directions = asks_for_directions(message.text)
            question = Question(message.id, post.student_id, message.place.thread, message.sent_at, directions)
            questions.add(question)
            if not post.recorded:
                self._overheard[team.id].append(question)
        return Context.ANSWER if answers and post.context is Context.PLAIN else post.context, is_question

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

    async def were_deleted(self, session: Session, talk: Sequence[MessagePosted]) -> list[bool]:
        fingerprints = [self._fingerprint(message.place, message.id) for message in talk]
        deleted = await messages.deleted_among(session, fingerprints)
        return [fingerprint in deleted for fingerprint in fingerprints]

    def _fingerprint(self, place: Place, message_id: str) -> str:
        return self._services.store.fingerprint(f"{place.platform} {place.channel} {message_id}")


async def _stored_questions(
    session: Session, team_ids: Collection[int], talk: Sequence[MessagePosted]
) -> defaultdict[int, list[Question]]:
    """By team, all that the talk could answer."""
    named = {key for message in talk for key in (message.reply_to, message.place.thread) if key}
    start = min(message.sent_at for message in talk)
    found = defaultdict(list)
    for row in await messages.questions(session, team_ids, start - STAYS_OPEN, start - DIRECTING_LASTS, named):
        directions = asks_for_directions(row.text or "")
        question = Question(row.external_id, row.student_id, row.thread, row.sent_at, directions, row.answered_at)
        found[row.team_id].append(question)
    return found


def _row(team: Team, post: Post, context: Context, is_question: bool, lifetime: timedelta) -> dict[str, Any]:
    message = post.message
    return {
        "team_id": team.id,
        "student_id": post.student_id,
        "external_id": message.id,
        "thread": message.place.thread,
        "text": message.text,
        "expires_at": message.sent_at + lifetime,
        "words": len(message.text.split()),
        "sent_at": message.sent_at,
        "edited_at": post.edited_at,
        "backfilled": message.backfilled,
        "context": context,
        "is_question": is_question,
    }
