"""A course's settings, duties, audit log and gaps; roster entries; requests for help; prompts."""

import sqlalchemy as sa
from alembic import op

from storage.base import WHOLE
from storage.migrations.steps import create, owner

revision = "0003"
down_revision = "0002"

_KEEP_IDS = {"sqlite_autoincrement": True}


def upgrade() -> None:
    for name, kind, default in (
        ("nudges", sa.String(32), "on"),
        ("nudges_per_week", WHOLE, "2"),
        ("hours_between_nudges", WHOLE, "24"),
        ("quiet_from", sa.Time(), None),
        ("quiet_until", sa.Time(), None),
        ("breaks", sa.String(), ""),
        ("partner", sa.Boolean(), "1"),
        ("daily_per_student", WHOLE, None),
        ("daily_per_course", WHOLE, None),
        ("consent_mode", sa.String(32), "opt-in"),
        ("retention_days", WHOLE, "30"),
        ("raises_questions", sa.Boolean(), "1"),
        ("weekly_note", sa.Boolean(), "1"),
        ("prompts_per_week", WHOLE, "3"),
        ("paused", sa.Boolean(), "0"),
    ):
        op.add_column("courses", sa.Column(name, kind, nullable=default is None, server_default=default))
    op.add_column("staff", sa.Column("name", sa.LargeBinary()))
    op.add_column("nudges", sa.Column("observed", sa.Boolean(), nullable=False, server_default="0"))
    with op.batch_alter_table("teams", table_kwargs=_KEEP_IDS) as teams:
        teams.alter_column("channel", nullable=True)
    with op.batch_alter_table("students", table_kwargs=_KEEP_IDS) as students:
        students.add_column(sa.Column("email", sa.LargeBinary()))
        students.add_column(sa.Column("roster_key", sa.String()))
        students.create_unique_constraint("uq_students_course_id_roster_key", ["course_id", "roster_key"])
    create("duties", owner("staff", "staff"), owner("team"), sa.UniqueConstraint("staff_id", "team_id"))
    create(
        "changes",
        owner("course"),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("made_by", sa.LargeBinary(), nullable=False),
        sa.Column("what", sa.LargeBinary(), nullable=False),
    )
    create(
        "gaps",
        owner("course"),
        owner("team", nullable=True),
        sa.Column("reason", sa.String(32), nullable=False),
        sa.Column("starts_at", sa.DateTime(), nullable=False),
        sa.Column("ends_at", sa.DateTime()),
    )
    create(
        "help_requests",
        owner("student"),
        owner("team", nullable=True),
        sa.Column("text", sa.LargeBinary()),
        sa.Column("name", sa.LargeBinary()),
        sa.Column("written_at", sa.DateTime(), nullable=False),
        sa.Column("sent_at", sa.DateTime()),
        sa.Column("reached", sa.Boolean(), index=True),
    )
    create(
        "prompts",
        owner("team"),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.UniqueConstraint("team_id", "key"),
    )
    with op.batch_alter_table("outbox", table_kwargs=_KEEP_IDS) as outbox:
        for column, table in (("team_id", "teams"), ("cause_id", "messages"), ("request_id", "help_requests")):
            outbox.add_column(sa.Column(column, WHOLE))
            outbox.create_index(f"ix_outbox_{column}", [column])
            outbox.create_foreign_key(f"fk_outbox_{column}", table, [column], ["id"], ondelete="CASCADE")
