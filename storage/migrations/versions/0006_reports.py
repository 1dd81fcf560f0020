"""Reports for one TA, the periods whose labels were shown, and what staff did about flags."""

import sqlalchemy as sa
from alembic import op

from storage.base import WHOLE
from storage.migrations.steps import create, owner

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    with op.batch_alter_table("reports", table_kwargs={"sqlite_autoincrement": True}) as reports:
        reports.add_column(sa.Column("staff_id", WHOLE))
        reports.create_index("ix_reports_staff_id", ["staff_id"])
        reports.create_foreign_key("fk_reports_staff_id", "staff", ["staff_id"], ["id"], ondelete="CASCADE")
    create(
        "ratings",
        owner("team"),
        sa.Column("starts_at", sa.DateTime(), nullable=False),
        sa.Column("ends_at", sa.DateTime(), nullable=False),
        sa.Column("checksum", WHOLE, nullable=False),
        sa.UniqueConstraint("team_id", "ends_at"),
    )
    create(
        "raised_flags",
        owner("report"),
        owner("team"),
        owner("student", nullable=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("severity", sa.Double(), nullable=False),
        sa.Column("handled_until", sa.DateTime()),
        sa.Column("snoozed", sa.Boolean(), nullable=False, server_default="0"),
    )
    create(
        "staff_notes",
        owner("team"),
        sa.Column("author", sa.LargeBinary(), nullable=False),
        sa.Column("text", sa.LargeBinary(), nullable=False),
        sa.Column("written_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False, index=True),
    )
