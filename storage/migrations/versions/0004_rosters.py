"""Link codes, chores on channels, and whom to tell of them."""

import sqlalchemy as sa

from storage.base import WHOLE
from storage.migrations.steps import create, owner

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    create(
        "roster_watches",
        owner("course"),
        sa.Column("user", sa.String()),
        sa.Column("imported_at", sa.DateTime()),
        sa.Column("emails_due_at", sa.DateTime()),
        sa.Column("emails_problem", sa.LargeBinary()),
        sa.Column("owes_done", sa.Boolean(), nullable=False),
        sa.Column("told_stuck", sa.Boolean(), nullable=False),
        sa.Column("times_told", WHOLE, nullable=False),
        sa.UniqueConstraint("course_id"),
    )
    create(
        "link_codes",
        owner("student"),
        sa.Column("code", sa.LargeBinary(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False, index=True),
        sa.Column("login", sa.LargeBinary()),
        sa.UniqueConstraint("student_id"),
    )
    create(
        "chores",
        owner("team"),
        sa.Column("user", sa.String()),
        sa.Column("allowed", sa.Boolean(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("attempts", WHOLE, nullable=False),
        sa.Column("problem", sa.LargeBinary()),
    )
