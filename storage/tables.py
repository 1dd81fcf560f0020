"""The schema. A change here needs a migration."""

from datetime import date, datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, false
from sqlalchemy.orm import Mapped, mapped_column

from storage.base import Row, Secret, owner, table_rules


class KeyCheck(Row):
    """Lets a wrong key be refused before anything is written with it."""

    __tablename__ = "key_checks"
    fingerprint: Mapped[str]


class Course(Row):
    __tablename__ = "courses"
    __table_args__ = table_rules(unique=("platform", "space"))
    platform: Mapped[str]
    space: Mapped[str]
    name: Mapped[str]
    time_zone: Mapped[str] = mapped_column(default="UTC")
    report_channel: Mapped[str | None]
    report_day: Mapped[str] = mapped_column(default="Monday")
    report_hour: Mapped[int] = mapped_column(default=9)
    next_report_at: Mapped[datetime | None]
    contacts: Mapped[Secret | None]
    """Whom a student in distress can turn to."""


class Staff(Row):
    __tablename__ = "staff"
    __table_args__ = table_rules(unique=("course_id", "user"))
    course_id: Mapped[int] = owner("courses")
    user: Mapped[str]


class Team(Row):
    __tablename__ = "teams"
    __table_args__ = table_rules(unique=("course_id", "channel"))
    course_id: Mapped[int] = owner("courses")
    channel: Mapped[str]
    name: Mapped[str]
    registered_at: Mapped[datetime]


class Student(Row):
    __tablename__ = "students"
    __table_args__ = table_rules()
    course_id: Mapped[int] = owner("courses")
    name: Mapped[Secret | None]


class Account(Row):
    __tablename__ = "accounts"
    __table_args__ = table_rules(unique=("user", "course_id"))
    student_id: Mapped[int] = owner("students")
    course_id: Mapped[int] = owner("courses")
    user: Mapped[str]


class Membership(Row):
    __tablename__ = "memberships"
    __table_args__ = table_rules()
    student_id: Mapped[int] = owner("students")
    team_id: Mapped[int] = owner("teams")
    started_at: Mapped[datetime]
    ended_at: Mapped[datetime | None]


class Choice(StrEnum):
    WITH_TIPS = "with_tips"
    WITHOUT_TIPS = "without_tips"
    OUT = "out"


class Consent(Row):
    __tablename__ = "consents"
    __table_args__ = table_rules(unique=("student_id",))
    student_id: Mapped[int] = owner("students")
    choice: Mapped[Choice]
    since: Mapped[datetime]
    """When they began to take part, or to stay out."""
    tips_paused_until: Mapped[datetime | None]
    inbox_closed_at: Mapped[datetime | None]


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


class NudgeCause(Row):
    """A sentence that a nudge quoted. It outlives an edit, so that the student can still dispute it."""

    __tablename__ = "nudge_causes"
    __table_args__ = table_rules()
    nudge_id: Mapped[int] = owner("nudges")
    message_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="SET NULL"), index=True)
    wording: Mapped[str]
    """A keyed fingerprint, not the text."""
    disputed: Mapped[bool] = mapped_column(default=False)


class Upload(Row):
    """An exercise that staff added to their course."""

    __tablename__ = "exercises"
    __table_args__ = table_rules(unique=("course_id", "name"))
    course_id: Mapped[int] = owner("courses")
    name: Mapped[str]
    task: Mapped[Secret]
    starter: Mapped[Secret]
    tests: Mapped[Secret]
    """JSON: each file's name and source."""
    solution: Mapped[Secret]


class Offer(Row):
    """A student's wish to pair, from the command until it has an outcome."""

    __tablename__ = "offers"
    __table_args__ = table_rules(unique=("student_id",))
    student_id: Mapped[int] = owner("students")
    topic: Mapped[Secret]
    """An exercise's name, their own task, or nothing."""
    channel: Mapped[str]
    waiting: Mapped[bool] = mapped_column(default=False)
    """Only then are classmates told of it."""
    expires_at: Mapped[datetime] = mapped_column(index=True)


class Pairing(Row):
    __tablename__ = "pairings"
    __table_args__ = table_rules(Index(None, "channel", "thread"))
    student_id: Mapped[int] = owner("students")
    """Who started it, and drives first."""
    team_id: Mapped[int | None] = owner("teams")
    channel: Mapped[str]
    thread: Mapped[str | None]
    task: Mapped[Secret | None]
    starter: Mapped[Secret | None]
    tests: Mapped[Secret | None]
    solution: Mapped[Secret | None]
    last_turn_at: Mapped[datetime] = mapped_column(index=True)
    ended_at: Mapped[datetime | None]


class Guest(Row):
    """The second student of a pairing between classmates, and their direct conversation with the bot."""

    __tablename__ = "guests"
    __table_args__ = table_rules(unique=("pairing_id",))
    pairing_id: Mapped[int] = owner("pairings")
    student_id: Mapped[int] = owner("students")
    channel: Mapped[str] = mapped_column(index=True)


class Turn(Row):
    __tablename__ = "turns"
    __table_args__ = table_rules(unique=("pairing_id", "external_id"))
    pairing_id: Mapped[int] = owner("pairings")
    student_id: Mapped[int] = owner("students")
    """Who wrote it or, for the partner's turns, who was answered."""
    external_id: Mapped[str | None]
    reply_to_id: Mapped[int | None] = owner("turns")
    text: Mapped[Secret]
    said_at: Mapped[datetime] = mapped_column(index=True)
    awaits_reply: Mapped[bool] = mapped_column(default=False, index=True)
    move: Mapped[str | None]
    """Set on the partner's turns alone."""
    worded_by: Mapped[str | None]
    overheard: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Said to another student, not to the partner."""
    code: Mapped[Secret | None]
    """What a student attached, or what the partner typed."""
    passed: Mapped[int | None]
    failed: Mapped[int | None]


class ModelUse(Row):
    """A day's requests to an outside model. The count outlives the student, so leaving resets no course's budget."""

    __tablename__ = "model_use"
    __table_args__ = table_rules(unique=("day", "course_id", "student_id"))
    course_id: Mapped[int] = owner("courses")
    student_id: Mapped[int | None] = mapped_column(ForeignKey("students.id", ondelete="SET NULL"), index=True)
    day: Mapped[date]
    requests: Mapped[int]


class Report(Row):
    __tablename__ = "reports"
    __table_args__ = table_rules(unique=("course_id", "key"))
    course_id: Mapped[int] = owner("courses")
    key: Mapped[str]
    starts_at: Mapped[datetime]
    ends_at: Mapped[datetime]
    built: Mapped[bool] = mapped_column(default=False, index=True)


class Delivery(StrEnum):
    PENDING = "pending"
    SENDING = "sending"
    SENT = "sent"
    FAILED = "failed"


class Outgoing(Row):
    __tablename__ = "outbox"
    __table_args__ = table_rules(unique=("key",))
    key: Mapped[str]
    course_id: Mapped[int] = owner("courses")
    student_id: Mapped[int | None] = owner("students")
    nudge_id: Mapped[int | None] = owner("nudges")
    turn_id: Mapped[int | None] = owner("turns")
    channel: Mapped[str | None]
    thread: Mapped[str | None]
    user: Mapped[str | None]
    """Set instead of a channel for a direct message."""
    card: Mapped[Secret | None]
    """Dropped once sent or failed."""
    state: Mapped[Delivery] = mapped_column(default=Delivery.PENDING, index=True)
    not_before: Mapped[datetime]
    give_up_at: Mapped[datetime]
    attempts: Mapped[int] = mapped_column(default=0)
    failure: Mapped[str | None]
    message_id: Mapped[str | None]
