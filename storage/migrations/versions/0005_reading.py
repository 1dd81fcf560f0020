"""How far channels have been read."""

import sqlalchemy as sa

from storage.base import WHOLE
from storage.migrations.steps import create, owner

revision = "0005"
down_revision = "0004"


def _times(*names: str) -> list[sa.schema.SchemaItem]:
    return [sa.Column(name, sa.DateTime(), nullable=False) for name in names]


def upgrade() -> None:
    create(
        "heartbeats",
        sa.Column("platform", sa.String(), nullable=False),
        *_times("heard_until", "beat_at"),
        sa.UniqueConstraint("platform"),
    )
    create(
        "backlogs",
        owner("team"),
        *_times("since", "until", "not_before"),
        sa.Column("breaks_seen", WHOLE, nullable=False),
        sa.Column("attempts", WHOLE, nullable=False),
        sa.Column("stalled", sa.Boolean(), nullable=False),
        sa.UniqueConstraint("team_id"),
    )
    create("absences", owner("course"), *_times("since", "check_at"), sa.UniqueConstraint("course_id"))
