"""Works out which questions a message answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from adapters.events import MessagePosted

STAYS_OPEN = timedelta(hours=24)
# An answer often takes several messages, and talking somebody through a task takes many.
_ANSWERING_LASTS = timedelta(minutes=1)
DIRECTING_LASTS = timedelta(minutes=15)


@dataclass
class Question:
    id: str
    asker: int | None
    """A student's id, or None for staff."""
    thread: str | None
    asked_at: datetime
    wants_directions: bool
    answered_at: datetime | None = None

    def is_live(self, at: datetime) -> bool:
        lasts = DIRECTING_LASTS if self.wants_directions else _ANSWERING_LASTS
        return at <= (self.answered_at + lasts if self.answered_at else self.asked_at + STAYS_OPEN)


class Questions:
    """A team's questions, for a series of messages. It is quickest when they come in order of time."""

    def __init__(self, questions: Iterable[Question]) -> None:
        self._by_id = {question.id: question for question in questions}
        self._live = list(self._by_id.values())
        self._live_at: datetime | None = None

    def add(self, question: Question) -> None:
        self._by_id[question.id] = question
        self._live.append(question)

    def answered_by(self, message: MessagePosted, author: int | None) -> list[Question]:
        """Another person's questions that it replies to, hangs under, or follows in the same conversation."""
        if self._live_at and message.sent_at < self._live_at:
            self._live = list(self._by_id.values())
        self._live_at = message.sent_at
        self._live = [question for question in self._live if question.is_live(message.sent_at)]
        followed = [question for question in self._live if question.thread == message.place.thread]
        named = [self._by_id[key] for key in (message.reply_to, message.place.thread) if key and key in self._by_id]
        return [
            question
            for question in followed + named
            if question.asker != author and question.asked_at <= message.sent_at
        ]
