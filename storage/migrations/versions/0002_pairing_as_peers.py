"""Exercises with tests, pairings between classmates, the partner's edits, and budgets."""

import sqlalchemy as sa
from alembic import op

from storage.base import WHOLE
from storage.migrations.steps import create, owner

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("courses", sa.Column("contacts", sa.LargeBinary()))
    op.add_column("pairings", sa.Column("tests", sa.LargeBinary()))
    op.add_column("pairings", sa.Column("solution", sa.LargeBinary()))
    op.add_column("turns", sa.Column("overheard", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("turns", sa.Column("code", sa.LargeBinary()))
    op.add_column("turns", sa.Column("passed", WHOLE))
    op.add_column("turns", sa.Column("failed", WHOLE))
    create(
        "exercises",
        owner("course"),
        sa.Column("name", sa.String(), nullable=False),
        *(sa.Column(name, sa.LargeBinary(), nullable=False) for name in ("task", "starter", "tests", "solution")),
        sa.UniqueConstraint("course_id", "name"),
    )
    create(
        "offers",
        owner("student"),
        sa.Column("topic", sa.LargeBinary(), nullable=False),
        sa.Column("channel", sa.String(), nullable=False),
        sa.Column("waiting", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False, index=True),
        sa.UniqueConstraint("student_id"),
    )
    create(
        "guests",
        owner("pairing"),
        owner("student"),
        sa.Column("channel", sa.String(), nullable=False, index=True),
        sa.UniqueConstraint("pairing_id"),
    )
    create(
        "model_use",
        owner("course"),
        sa.Column("student_id", WHOLE, sa.ForeignKey("students.id", ondelete="SET NULL"), index=True),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("requests", WHOLE, nullable=False),
        sa.UniqueConstraint("day", "course_id", "student_id"),
    )
