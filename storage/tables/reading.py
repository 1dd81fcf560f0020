"""How far each team's channel has been read."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from storage.base import Row, owner, table_rules


class Heartbeat(Row):
    """A connection can be dead for a while before that shows, so a beat counts only once the next has followed."""

    __tablename__ = "heartbeats"
    __table_args__ = table_rules(unique=("platform",))
    platform: Mapped[str]
    heard_until: Mapped[datetime]
    beat_at: Mapped[datetime]


class Backlog(Row):
    """A team's channel that has yet to be read after a break."""

    __tablename__ = "backlogs"
    __table_args__ = table_rules(unique=("team_id",))
    team_id: Mapped[int] = owner("teams")
    since: Mapped[datetime]
    """Its talk is complete up to here."""
    until: Mapped[datetime]
    """When the latest break ended."""
    breaks_seen: Mapped[int] = mapped_column(default=0)
    """Tells a reading that another break came while it ran."""
    attempts: Mapped[int] = mapped_column(default=0)
    not_before: Mapped[datetime]
    stalled: Mapped[bool] = mapped_column(default=False)
    """It is still tried, but nothing waits for it."""


class Absence(Row):
    """A course whose server or workspace no longer has the bot."""

    __tablename__ = "absences"
    __table_args__ = table_rules(unique=("course_id",))
    course_id: Mapped[int] = owner("courses")
    since: Mapped[datetime]
    check_at: Mapped[datetime]
