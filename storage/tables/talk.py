"""Team messages, their scores, and what the bot says about them."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from storage.base import Row, Secret, owner, setting, table_rules


class Context(StrEnum):
    """What a message's surroundings say about how to read it."""

    PLAIN = "plain"
    ANSWER = "answer"
    NAVIGATING = "navigating"
    TO_PARTNER = "to_partner"


class Message(Row):
    __tablename__ = "messages"
    __table_args__ = table_rules(
        Index(None, "team_id", "sent_at"), Index(None, "scored", "sent_at"), unique=("team_id", "external_id")
    )
    student_id: Mapped[int] = owner("students")
    team_id: Mapped[int] = owner("teams")
    external_id: Mapped[str]
    thread: Mapped[str | None]
    text: Mapped[Secret | None]
    expires_at: Mapped[datetime | None] = mapped_column(index=True)
    """Null once the text is gone."""
    words: Mapped[int]
    sent_at: Mapped[datetime]
    edited_at: Mapped[datetime | None]
    backfilled: Mapped[bool]
    context: Mapped[Context]
    is_question: Mapped[bool]
    answered_at: Mapped[datetime | None]
    """Holds no author, since the answer may come from somebody who does not take part."""
    scored: Mapped[bool] = mapped_column(default=False)


class Deletion(Row):
    """Keeps a late or repeated event from bringing a deleted message back."""

    __tablename__ = "deletions"
    __table_args__ = table_rules(unique=("fingerprint",))
    fingerprint: Mapped[str]
    expires_at: Mapped[datetime] = mapped_column(index=True)


class Utterance(Row):
    __tablename__ = "utterances"
    __table_args__ = table_rules(unique=("message_id", "position"))
    message_id: Mapped[int] = owner("messages")
    position: Mapped[int]
    text: Mapped[Secret | None]
    label: Mapped[str]
    kind: Mapped[str | None]
    inclusive: Mapped[float]
    exclusive: Mapped[float]
    neutral: Mapped[float]
    confident: Mapped[bool]
    model_version: Mapped[str]
    withdrawn: Mapped[bool] = mapped_column(default=False)


class Nudge(Row):
    __tablename__ = "nudges"
    __table_args__ = table_rules()
    student_id: Mapped[int] = owner("students")
    kind: Mapped[str]
    created_at: Mapped[datetime]
    observed: Mapped[bool] = setting(False)
    """Counted, but never sent."""


class NudgeCause(Row):
    """A sentence that a nudge quoted. It outlives an edit, so that the student can still dispute it."""

    __tablename__ = "nudge_causes"
    __table_args__ = table_rules()
    nudge_id: Mapped[int] = owner("nudges")
    message_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="SET NULL"), index=True)
    wording: Mapped[str]
    """A keyed fingerprint, not the text."""
    disputed: Mapped[bool] = mapped_column(default=False)


class Prompt(Row):
    """Something that the bot said unasked in a team's channel."""

    __tablename__ = "prompts"
    __table_args__ = table_rules(unique=("team_id", "key"))
    team_id: Mapped[int] = owner("teams")
    key: Mapped[str]
    made_at: Mapped[datetime]
