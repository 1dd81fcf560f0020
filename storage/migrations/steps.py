"""What migrations share. Old ones rely on it, so its behaviour must never change."""

import sqlalchemy as sa
from alembic import op

from storage.base import WHOLE


def create(table: str, *items: sa.schema.SchemaItem) -> None:
    op.create_table(table, sa.Column("id", WHOLE, primary_key=True), *items, sqlite_autoincrement=True)


def owner(kind: str, table: str = "", *, nullable: bool = False) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table or f'{kind}s'}.id", ondelete="CASCADE")
    return sa.Column(f"{kind}_id", WHOLE, key, nullable=nullable, index=True)
