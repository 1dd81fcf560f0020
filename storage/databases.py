"""The two kinds of database, and which one the settings name."""

from collections.abc import Callable, Coroutine, Mapping
from contextlib import AbstractAsyncContextManager
from enum import Enum, auto
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

from sqlalchemy import Connection, make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.asyncio import AsyncEngine, AsyncSession

from storage.errors import StoreError


class Use(Enum):
    BOT = auto()
    WORKER = auto()
    UPKEEP = auto()
    """Replacing or rewriting it, beside which nothing may run."""


Keep = Callable[[str], Coroutine[Any, Any, None]]
"""Given the check of the key in use, runs until a claim is lost for good, and then raises."""


class Database(Protocol):
    name: str
    """For messages, so without a password."""

    async def exists(self) -> bool:
        """Whether Deskmate has ever opened it."""

    def engines(self, *, durable: bool) -> tuple[AsyncEngine, AsyncEngine]:
        """A writer whose transactions take turns, and a reader whose transactions each see one moment."""

    def migrate(self, connection: Connection, upgrade: Callable[[], None]) -> None: ...

    async def scrub(self, writer: AsyncEngine) -> None: ...

    def claim(self, use: Use) -> AbstractAsyncContextManager[Keep]:
        """Refuses if this use cannot share the database with another process's."""

    async def last_ids(self, session: AsyncSession) -> dict[str, int]:
        """For each table, the highest id ever given out."""

    async def set_last_ids(self, session: AsyncSession, last_ids: Mapping[str, int]) -> None: ...


def database_at(home: Path, url: str | None) -> Database:
    from storage.sqlite import SqliteFile

    if not url:
        return SqliteFile(home / "deskmate.db")
    refusal = StoreError(
        "DESKMATE_DATABASE_URL must name a SQLite file or a PostgreSQL database, as in sqlite:////srv/deskmate.db "
        "or postgresql://user:password@host/deskmate."
    )
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError) as error:
        raise refusal from error
    kind = parsed.get_backend_name().lower()
    if kind == "sqlite" and parsed.database and parsed.database != ":memory:":
        return SqliteFile(Path(parsed.database).expanduser())
    if kind not in ("postgres", "postgresql") or not parsed.database:
        raise refusal
    if not (find_spec("psycopg") and find_spec("procrastinate")):
        raise StoreError(
            "PostgreSQL needs the postgres extra. Install Deskmate again with it. In a checkout: "
            "pip install -e '.[postgres]'"
        )
    from storage.postgresql import Postgres

    return Postgres(parsed)


def cannot_open(database: Database, error: BaseException | None) -> StoreError:
    cause = str(error).partition("\n")[0]
    return StoreError(
        f"Cannot open the database {database.name} ({cause}). Check DESKMATE_HOME and DESKMATE_DATABASE_URL."
    )
