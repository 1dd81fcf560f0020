"""Cards that are owed to a platform."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from storage.base import Row, Secret, owner, table_rules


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
    team_id: Mapped[int | None] = owner("teams")
    cause_id: Mapped[int | None] = owner("messages")
    """A message that the card quotes."""
    request_id: Mapped[int | None] = owner("help_requests")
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
    in_doubt_since: Mapped[datetime | None]
    """The first attempt that may have arrived."""
    failure: Mapped[str | None]
    message_id: Mapped[str | None]
