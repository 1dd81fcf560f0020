"""Imports, link codes, and the changes to channels that they cause."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from storage.base import Row, Secret, owner, table_rules


class RosterWatch(Row):
    """Whom to tell how a course's chores end, and when to look for its students' accounts again."""

    __tablename__ = "roster_watches"
    __table_args__ = table_rules(unique=("course_id",))
    course_id: Mapped[int] = owner("courses")
    user: Mapped[str | None]
    """The admin who last asked for something in chat."""
    imported_at: Mapped[datetime | None]
    emails_due_at: Mapped[datetime | None]
    emails_problem: Mapped[Secret | None]
    owes_done: Mapped[bool] = mapped_column(default=False)
    told_stuck: Mapped[bool] = mapped_column(default=False)
    times_told: Mapped[int] = mapped_column(default=0)


class LinkCode(Row):
    __tablename__ = "link_codes"
    __table_args__ = table_rules(unique=("student_id",))
    student_id: Mapped[int] = owner("students")
    code: Mapped[Secret]
    fingerprint: Mapped[str] = mapped_column(index=True)
    login: Mapped[Secret | None]
    """What staff can tell the student by, if the roster has no address."""


class Chore(Row):
    """A channel to make, or an account to let in or take out. It is deleted once done.

    No student owns it: somebody who is dropped and then erases their data must still lose the channel.
    """

    __tablename__ = "chores"
    __table_args__ = table_rules()
    team_id: Mapped[int] = owner("teams")
    user: Mapped[str | None]
    """Null for making the channel."""
    allowed: Mapped[bool]
    due_at: Mapped[datetime]
    attempts: Mapped[int] = mapped_column(default=0)
    problem: Mapped[Secret | None]
    """Why it is stuck, with the remedy."""
