"""Brings a database to the newest schema."""

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection

from storage.databases import Database
from storage.errors import StoreError


def migrations(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "storage:migrations")
    return config


def upgrade(connection: Connection, database: Database, *, allowed: bool) -> None:
    try:
        if allowed:
            database.migrate(connection, lambda: command.upgrade(migrations(connection), "head"))
        else:
            _require_latest(connection, database)
    except CommandError as error:
        raise StoreError(f"{database.name} was written by a newer Deskmate. Upgrade this one.") from error


def _require_latest(connection: Connection, database: Database) -> None:
    scripts = ScriptDirectory.from_config(migrations(connection))
    current = MigrationContext.configure(connection).get_current_revision()
    if current is None or not scripts.get_revision(current).is_head:
        raise StoreError(
            f"{database.name} was written by an older Deskmate. Back it up with that one, or with pg_dump. "
            "`deskmate run` then upgrades it."
        )
