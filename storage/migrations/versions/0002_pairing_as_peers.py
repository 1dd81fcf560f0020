"""Exercises with tests, pairings between classmates, the partner's edits, and budgets."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("courses", sa.Column("contacts", sa.LargeBinary()))
    op.add_column("pairings", sa.Column("tests", sa.LargeBinary()))
    op.add_column("pairings", sa.Column("solution", sa.LargeBinary()))
    op.add_column("turns", sa.Column("overheard", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("turns", sa.Column("code", sa.LargeBinary()))
    op.add_column("turns", sa.Column("passed", sa.Integer()))
    op.add_column("turns", sa.Column("failed", sa.Integer()))
    _create(
        "exercises",
        _owner("course"),
        sa.Column("name", sa.String(), nullable=False),
        *(sa.Column(name, sa.LargeBinary(), nullable=False) for name in ("task", "starter", "tests", "solution")),
        sa.UniqueConstraint("course_id", "name"),
    )
    _create(
        "offers",
        _owner("student"),
        sa.Column("topic", sa.LargeBinary(), nullable=False),
        sa.Column("channel", sa.String(), nullable=False),
        sa.Column("waiting", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False, index=True),
        sa.UniqueConstraint("student_id"),
    )
    _create(
        "guests",
        _owner("pairing"),
        _owner("student"),
        sa.Column("channel", sa.String(), nullable=False, index=True),
        sa.UniqueConstraint("pairing_id"),
    )
    _create(
        "model_use",
        _owner("course"),
        sa.Column("student_id", sa.Integer(), sa.ForeignKey("students.id", ondelete="SET NULL"), index=True),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("requests", sa.Integer(), nullable=False),
        sa.UniqueConstraint("day", "course_id", "student_id"),
    )


def _create(table: str, *items: sa.schema.SchemaItem) -> None:
    op.create_table(table, sa.Column("id", sa.Integer(), primary_key=True), *items, sqlite_autoincrement=True)


def _owner(kind: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{kind}s.id", ondelete="CASCADE")
    return sa.Column(f"{kind}_id", sa.Integer(), key, nullable=False, index=True)
