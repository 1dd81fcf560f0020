"""The first schema."""

import sqlalchemy as sa
from alembic import op

from storage.base import WHOLE

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "courses",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("space", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("time_zone", sa.String(), nullable=False),
        sa.Column("report_channel", sa.String(), nullable=True),
        sa.Column("report_day", sa.String(), nullable=False),
        sa.Column("report_hour", WHOLE, nullable=False),
        sa.Column("next_report_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_courses"),
        sa.UniqueConstraint("platform", "space", name="uq_courses_platform_space"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "deletions",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_deletions"),
        sa.UniqueConstraint("fingerprint", name="uq_deletions_fingerprint"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_deletions_expires_at", "deletions", ["expires_at"])
    op.create_table(
        "key_checks",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_key_checks"),
    )
    op.create_table(
        "reports",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("course_id", WHOLE, nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("starts_at", sa.DateTime(), nullable=False),
        sa.Column("ends_at", sa.DateTime(), nullable=False),
        sa.Column("built", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name="fk_reports_course_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_reports"),
        sa.UniqueConstraint("course_id", "key", name="uq_reports_course_id_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_reports_built", "reports", ["built"])
    op.create_index("ix_reports_course_id", "reports", ["course_id"])
    op.create_table(
        "staff",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("course_id", WHOLE, nullable=False),
        sa.Column("user", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name="fk_staff_course_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_staff"),
        sa.UniqueConstraint("course_id", "user", name="uq_staff_course_id_user"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_staff_course_id", "staff", ["course_id"])
    op.create_table(
        "students",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("course_id", WHOLE, nullable=False),
        sa.Column("name", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name="fk_students_course_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_students"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_students_course_id", "students", ["course_id"])
    op.create_table(
        "teams",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("course_id", WHOLE, nullable=False),
        sa.Column("channel", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("registered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name="fk_teams_course_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_teams"),
        sa.UniqueConstraint("course_id", "channel", name="uq_teams_course_id_channel"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_teams_course_id", "teams", ["course_id"])
    op.create_table(
        "accounts",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("student_id", WHOLE, nullable=False),
        sa.Column("course_id", WHOLE, nullable=False),
        sa.Column("user", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name="fk_accounts_course_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["student_id"], ["students.id"], name="fk_accounts_student_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_accounts"),
        sa.UniqueConstraint("user", "course_id", name="uq_accounts_user_course_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_accounts_course_id", "accounts", ["course_id"])
    op.create_index("ix_accounts_student_id", "accounts", ["student_id"])
    op.create_table(
        "consents",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("student_id", WHOLE, nullable=False),
        sa.Column("choice", sa.String(length=32), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.Column("tips_paused_until", sa.DateTime(), nullable=True),
        sa.Column("inbox_closed_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["student_id"], ["students.id"], name="fk_consents_student_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_consents"),
        sa.UniqueConstraint("student_id", name="uq_consents_student_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_consents_student_id", "consents", ["student_id"])
    op.create_table(
        "memberships",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("student_id", WHOLE, nullable=False),
        sa.Column("team_id", WHOLE, nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["student_id"], ["students.id"], name="fk_memberships_student_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name="fk_memberships_team_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_memberships"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_memberships_student_id", "memberships", ["student_id"])
    op.create_index("ix_memberships_team_id", "memberships", ["team_id"])
    op.create_table(
        "messages",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("student_id", WHOLE, nullable=False),
        sa.Column("team_id", WHOLE, nullable=False),
        sa.Column("external_id", sa.String(), nullable=False),
        sa.Column("thread", sa.String(), nullable=True),
        sa.Column("text", sa.LargeBinary(), nullable=True),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
        sa.Column("words", WHOLE, nullable=False),
        sa.Column("sent_at", sa.DateTime(), nullable=False),
        sa.Column("edited_at", sa.DateTime(), nullable=True),
        sa.Column("backfilled", sa.Boolean(), nullable=False),
        sa.Column("context", sa.String(length=32), nullable=False),
        sa.Column("is_question", sa.Boolean(), nullable=False),
        sa.Column("answered_at", sa.DateTime(), nullable=True),
        sa.Column("scored", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["student_id"], ["students.id"], name="fk_messages_student_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name="fk_messages_team_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_messages"),
        sa.UniqueConstraint("team_id", "external_id", name="uq_messages_team_id_external_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_messages_expires_at", "messages", ["expires_at"])
    op.create_index("ix_messages_scored_sent_at", "messages", ["scored", "sent_at"])
    op.create_index("ix_messages_student_id", "messages", ["student_id"])
    op.create_index("ix_messages_team_id", "messages", ["team_id"])
    op.create_index("ix_messages_team_id_sent_at", "messages", ["team_id", "sent_at"])
    op.create_table(
        "nudges",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("student_id", WHOLE, nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["student_id"], ["students.id"], name="fk_nudges_student_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_nudges"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_nudges_student_id", "nudges", ["student_id"])
    op.create_table(
        "pairings",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("student_id", WHOLE, nullable=False),
        sa.Column("team_id", WHOLE, nullable=True),
        sa.Column("channel", sa.String(), nullable=False),
        sa.Column("thread", sa.String(), nullable=True),
        sa.Column("task", sa.LargeBinary(), nullable=True),
        sa.Column("starter", sa.LargeBinary(), nullable=True),
        sa.Column("last_turn_at", sa.DateTime(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["student_id"], ["students.id"], name="fk_pairings_student_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name="fk_pairings_team_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_pairings"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_pairings_channel_thread", "pairings", ["channel", "thread"])
    op.create_index("ix_pairings_last_turn_at", "pairings", ["last_turn_at"])
    op.create_index("ix_pairings_student_id", "pairings", ["student_id"])
    op.create_index("ix_pairings_team_id", "pairings", ["team_id"])
    op.create_table(
        "nudge_causes",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("nudge_id", WHOLE, nullable=False),
        sa.Column("message_id", WHOLE, nullable=True),
        sa.Column("wording", sa.String(), nullable=False),
        sa.Column("disputed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["message_id"], ["messages.id"], name="fk_nudge_causes_message_id", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["nudge_id"], ["nudges.id"], name="fk_nudge_causes_nudge_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_nudge_causes"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_nudge_causes_message_id", "nudge_causes", ["message_id"])
    op.create_index("ix_nudge_causes_nudge_id", "nudge_causes", ["nudge_id"])
    op.create_table(
        "turns",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("pairing_id", WHOLE, nullable=False),
        sa.Column("student_id", WHOLE, nullable=False),
        sa.Column("external_id", sa.String(), nullable=True),
        sa.Column("reply_to_id", WHOLE, nullable=True),
        sa.Column("text", sa.LargeBinary(), nullable=False),
        sa.Column("said_at", sa.DateTime(), nullable=False),
        sa.Column("awaits_reply", sa.Boolean(), nullable=False),
        sa.Column("move", sa.String(), nullable=True),
        sa.Column("worded_by", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["pairing_id"], ["pairings.id"], name="fk_turns_pairing_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["reply_to_id"], ["turns.id"], name="fk_turns_reply_to_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["student_id"], ["students.id"], name="fk_turns_student_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_turns"),
        sa.UniqueConstraint("pairing_id", "external_id", name="uq_turns_pairing_id_external_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_turns_awaits_reply", "turns", ["awaits_reply"])
    op.create_index("ix_turns_pairing_id", "turns", ["pairing_id"])
    op.create_index("ix_turns_reply_to_id", "turns", ["reply_to_id"])
    op.create_index("ix_turns_said_at", "turns", ["said_at"])
    op.create_index("ix_turns_student_id", "turns", ["student_id"])
    op.create_table(
        "utterances",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("message_id", WHOLE, nullable=False),
        sa.Column("position", WHOLE, nullable=False),
        sa.Column("text", sa.LargeBinary(), nullable=True),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=True),
        sa.Column("inclusive", sa.Double(), nullable=False),
        sa.Column("exclusive", sa.Double(), nullable=False),
        sa.Column("neutral", sa.Double(), nullable=False),
        sa.Column("confident", sa.Boolean(), nullable=False),
        sa.Column("model_version", sa.String(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["message_id"], ["messages.id"], name="fk_utterances_message_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_utterances"),
        sa.UniqueConstraint("message_id", "position", name="uq_utterances_message_id_position"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_utterances_message_id", "utterances", ["message_id"])
    op.create_table(
        "outbox",
        sa.Column("id", WHOLE, nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("course_id", WHOLE, nullable=False),
        sa.Column("student_id", WHOLE, nullable=True),
        sa.Column("nudge_id", WHOLE, nullable=True),
        sa.Column("turn_id", WHOLE, nullable=True),
        sa.Column("channel", sa.String(), nullable=True),
        sa.Column("thread", sa.String(), nullable=True),
        sa.Column("user", sa.String(), nullable=True),
        sa.Column("card", sa.LargeBinary(), nullable=True),
        sa.Column("state", sa.String(length=32), nullable=False),
        sa.Column("not_before", sa.DateTime(), nullable=False),
        sa.Column("give_up_at", sa.DateTime(), nullable=False),
        sa.Column("attempts", WHOLE, nullable=False),
        sa.Column("failure", sa.String(), nullable=True),
        sa.Column("message_id", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["course_id"], ["courses.id"], name="fk_outbox_course_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["nudge_id"], ["nudges.id"], name="fk_outbox_nudge_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["student_id"], ["students.id"], name="fk_outbox_student_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["turn_id"], ["turns.id"], name="fk_outbox_turn_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_outbox"),
        sa.UniqueConstraint("key", name="uq_outbox_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_outbox_course_id", "outbox", ["course_id"])
    op.create_index("ix_outbox_nudge_id", "outbox", ["nudge_id"])
    op.create_index("ix_outbox_state", "outbox", ["state"])
    op.create_index("ix_outbox_student_id", "outbox", ["student_id"])
    op.create_index("ix_outbox_turn_id", "outbox", ["turn_id"])
