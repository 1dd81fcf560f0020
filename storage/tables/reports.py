"""Reports for staff."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from storage.base import Row, owner, table_rules


class Report(Row):
    __tablename__ = "reports"
    __table_args__ = table_rules(unique=("course_id", "key"))
    course_id: Mapped[int] = owner("courses")
    key: Mapped[str]
    starts_at: Mapped[datetime]
    ends_at: Mapped[datetime]
    built: Mapped[bool] = mapped_column(default=False, index=True)
