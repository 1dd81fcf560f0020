"""Students, their choices, and what they ask of staff."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from storage.base import Row, Secret, owner, table_rules


class Student(Row):
    __tablename__ = "students"
    __table_args__ = table_rules(unique=("course_id", "roster_key"))
    course_id: Mapped[int] = owner("courses")
    name: Mapped[Secret | None]
    email: Mapped[Secret | None]
    roster_key: Mapped[str | None]
    """A keyed fingerprint of what identifies them in the roster. It outlives an erasure, so no import undoes one."""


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
    PRESUMED = "presumed"
    """No answer yet, in a course whose consent mode is notice. It covers team channels alone."""


class Consent(Row):
    __tablename__ = "consents"
    __table_args__ = table_rules(unique=("student_id",))
    student_id: Mapped[int] = owner("students")
    choice: Mapped[Choice]
    since: Mapped[datetime]
    """When they began to take part, or to stay out."""
    tips_paused_until: Mapped[datetime | None]
    inbox_closed_at: Mapped[datetime | None]


class HelpRequest(Row):
    """A student's word to a TA. It is a draft until they have seen it and chosen to send it."""

    __tablename__ = "help_requests"
    __table_args__ = table_rules()
    student_id: Mapped[int] = owner("students")
    team_id: Mapped[int | None] = owner("teams")
    text: Mapped[Secret | None]
    """Dropped once it has reached staff, or cannot."""
    name: Mapped[Secret | None]
    """Set only if they chose to be named, and dropped with the text."""
    written_at: Mapped[datetime]
    sent_at: Mapped[datetime | None]
    reached: Mapped[bool | None] = mapped_column(index=True)
    """Whether staff got it. Null until that is known."""
