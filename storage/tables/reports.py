"""Reports for staff, and what staff did about them."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from storage.base import Row, Secret, owner, setting, table_rules


class Report(Row):
    __tablename__ = "reports"
    __table_args__ = table_rules(unique=("course_id", "key"))
    course_id: Mapped[int] = owner("courses")
    staff_id: Mapped[int | None] = owner("staff")
    """Set for a report that goes to one TA alone."""
    key: Mapped[str]
    starts_at: Mapped[datetime]
    ends_at: Mapped[datetime]
    built: Mapped[bool] = mapped_column(default=False, index=True)


class Rating(Row):
    """A period whose labels a report has shown. A course's periods never overlap."""

    __tablename__ = "ratings"
    __table_args__ = table_rules(unique=("team_id", "ends_at"))
    team_id: Mapped[int] = owner("teams")
    starts_at: Mapped[datetime]
    ends_at: Mapped[datetime]
    checksum: Mapped[int]
    """Of the team's totals as they were then, to tell whether they have changed since."""


class RaisedFlag(Row):
    """A flag that a report showed. One about several members has a row for each."""

    __tablename__ = "raised_flags"
    __table_args__ = table_rules()
    report_id: Mapped[int] = owner("reports")
    team_id: Mapped[int] = owner("teams")
    student_id: Mapped[int | None] = owner("students")
    kind: Mapped[str]
    severity: Mapped[float]
    handled_until: Mapped[datetime | None]
    snoozed: Mapped[bool] = setting(False)
    """A snooze runs out. A flag that was marked as seen stays so for as long as reports keep finding it."""


class StaffNote(Row):
    __tablename__ = "staff_notes"
    __table_args__ = table_rules()
    team_id: Mapped[int] = owner("teams")
    author: Mapped[Secret]
    text: Mapped[Secret]
    written_at: Mapped[datetime]
    expires_at: Mapped[datetime] = mapped_column(index=True)
