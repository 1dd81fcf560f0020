"""A course, its settings, staff and teams."""

from datetime import datetime, time
from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from storage.base import Row, Secret, owner, setting, table_rules


class KeyCheck(Row):
    """Lets a wrong key be refused before anything is written with it."""

    __tablename__ = "key_checks"
    fingerprint: Mapped[str]


class NudgeMode(StrEnum):
    OFF = "off"
    OBSERVE = "observe only"
    """The policy runs and its nudges are counted, but none is sent."""
    ON = "on"


class ConsentMode(StrEnum):
    OPT_IN = "opt-in"
    NOTICE = "notice"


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
    nudges: Mapped[NudgeMode] = setting(NudgeMode.ON)
    nudges_per_week: Mapped[int] = setting(2)
    hours_between_nudges: Mapped[int] = setting(24)
    quiet_from: Mapped[time | None]
    quiet_until: Mapped[time | None]
    breaks: Mapped[str] = setting("")
    """ISO intervals of local days, both ends included, with spaces between them."""
    partner: Mapped[bool] = setting(True)
    daily_per_student: Mapped[int | None]
    daily_per_course: Mapped[int | None]
    """Requests to an outside model. The operator's budgets hold as well."""
    consent_mode: Mapped[ConsentMode] = setting(ConsentMode.OPT_IN)
    retention_days: Mapped[int] = setting(30)
    raises_questions: Mapped[bool] = setting(True)
    weekly_note: Mapped[bool] = setting(True)
    prompts_per_week: Mapped[int] = setting(3)
    paused: Mapped[bool] = setting(False)


class Staff(Row):
    __tablename__ = "staff"
    __table_args__ = table_rules(unique=("course_id", "user"))
    course_id: Mapped[int] = owner("courses")
    user: Mapped[str]
    name: Mapped[Secret | None]


class Team(Row):
    __tablename__ = "teams"
    __table_args__ = table_rules(unique=("course_id", "channel"))
    course_id: Mapped[int] = owner("courses")
    channel: Mapped[str | None]
    """Null for a roster's team until its channel is made."""
    name: Mapped[str]
    registered_at: Mapped[datetime]


class Duty(Row):
    """A team that a TA looks after."""

    __tablename__ = "duties"
    __table_args__ = table_rules(unique=("staff_id", "team_id"))
    staff_id: Mapped[int] = owner("staff")
    team_id: Mapped[int] = owner("teams")


class Change(Row):
    """A line of the audit log. It never names a student, so an erasure has nothing to do here."""

    __tablename__ = "changes"
    __table_args__ = table_rules()
    course_id: Mapped[int] = owner("courses")
    made_at: Mapped[datetime]
    made_by: Mapped[Secret]
    what: Mapped[Secret]


class GapReason(StrEnum):
    OFFLINE = "offline"
    """The bot was away, and could not read the history afterwards."""
    PAUSED = "paused"


class Gap(Row):
    """A time in which a team's talk is not known."""

    __tablename__ = "gaps"
    __table_args__ = table_rules()
    course_id: Mapped[int] = owner("courses")
    team_id: Mapped[int | None] = owner("teams")
    """Null for all of the course's teams."""
    reason: Mapped[GapReason]
    starts_at: Mapped[datetime]
    ends_at: Mapped[datetime | None]
    """Null while it lasts."""
