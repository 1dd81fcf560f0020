"""Exercises and pairings."""

from datetime import date, datetime

from sqlalchemy import ForeignKey, Index, false
from sqlalchemy.orm import Mapped, mapped_column

from storage.base import Row, Secret, owner, table_rules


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
