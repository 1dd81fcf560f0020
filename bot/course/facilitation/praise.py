"""Finds something true that a team did well. It names nobody, and gives no number that could be gamed."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta, tzinfo
from itertools import pairwise

from storage.tables import Message

_MIN_MESSAGES = 10
_SOON = timedelta(hours=1)

NOTES = {
    "quick": "When one of you asked something, an answer usually came within the hour. That keeps everybody moving.",
    "answered": "You kept answering each other's questions. That makes it easier to ask the next one.",
    "inviting": "You brought each other into the work, by asking for views and making plans together.",
    "turns": "Your conversation went back and forth. A team thinks better with more than one voice.",
    "steady": "You kept in touch on several days. A steady pace beats a last-minute rush.",
}


def strengths(talk: Sequence[Message], inclusive_writers: Sequence[int], zone: tzinfo) -> list[str]:
    """The keys of the notes that hold for a week's talk, the most telling first."""
    shares = Counter(message.student_id for message in talk)
    if len(talk) < _MIN_MESSAGES or len(shares) < 2:
        return []
    questions = [message for message in talk if message.is_question]
    waits = [question.answered_at - question.sent_at for question in questions if question.answered_at]
    answered = len(waits) >= 3 and len(waits) >= 0.8 * len(questions)
    changes = sum(one.student_id != other.student_id for one, other in pairwise(talk))
    holds = {
        "quick": answered and sum(wait <= _SOON for wait in waits) > len(questions) / 2,
        "answered": answered,
        # With fewer writers, this would tell each of them how the other was rated.
        "inviting": len(shares) >= 3 and len(inclusive_writers) >= 4 and len(set(inclusive_writers)) >= 2,
        "turns": changes >= len(talk) / 2 and max(shares.values()) <= 0.6 * len(talk),
        "steady": len({message.sent_at.astimezone(zone).date() for message in talk}) >= 3,
    }
    return [key for key, true in holds.items() if true]
