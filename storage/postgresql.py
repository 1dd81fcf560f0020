"""What is particular to PostgreSQL."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import make_conninfo
from sqlalchemy import URL, Connection, event, text
from sqlalchemy.ext.asyncio import AsyncEngine, AsyncSession, create_async_engine

from storage.base import Row
from storage.databases import Keep, Use, cannot_open
from storage.errors import StoreError

# The first half of an advisory lock's key, which keeps ours apart from other programs'.
_OURS = int.from_bytes(b"desk")
WRITERS_TURN = f"SELECT pg_advisory_xact_lock({_OURS}, 1)"
_SHARING = f"pg_try_advisory_lock_shared({_OURS}, 2)"
_CLAIMS = {
    Use.BOT: f"{_SHARING} AND pg_try_advisory_lock({_OURS}, 3)",
    Use.WORKER: _SHARING,
    Use.UPKEEP: f"pg_try_advisory_lock({_OURS}, 2)",
}
# Either end notices within a minute that the other's machine is gone, and the server then frees its locks.
_CLIENT_DEFAULTS = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
_KEEPALIVES = "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"
_WATCH_SECONDS = 2
_log = logging.getLogger(__name__)


class Postgres:
    def __init__(self, url: URL) -> None:
        self.name = f"{url.database} on {url.query.get('host') or url.host or 'this machine'}"
        named: dict[str, Any] = url.translate_connect_args(username="user", database="dbname") | dict(url.query)
        try:
            self.address = make_conninfo("", **_CLIENT_DEFAULTS | named | {"client_encoding": "UTF8"})
        except psycopg.Error as error:
            raise StoreError(f"DESKMATE_DATABASE_URL is not valid: {error}. Correct it.") from error

    @contextmanager
    def opening(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise cannot_open(self, error) from error

    async def exists(self) -> bool:
        with self.opening():
            async with await self._connect(_KEEPALIVES) as connection:
                return await _answer(connection, "SELECT to_regclass('key_checks')") is not None

    def engines(self, *, durable: bool) -> tuple[AsyncEngine, AsyncEngine]:
        # A process that freezes in its turn must not stop all the others.
        settings = f"{_KEEPALIVES}; SET idle_in_transaction_session_timeout = '2min'"
        writer = self._engine(settings if durable else f"{settings}; SET synchronous_commit = off", 1, "READ COMMITTED")
        # Every transaction is written for writers that take turns, as they must on SQLite.
        event.listen(writer.sync_engine, "begin", lambda connection: connection.execute(text(WRITERS_TURN)))
        return writer, self._engine(_KEEPALIVES, 4, "REPEATABLE READ")

    def migrate(self, connection: Connection, upgrade: Callable[[], None]) -> None:
        with connection.begin():
            upgrade()

    async def scrub(self, writer: AsyncEngine) -> None:
        """PostgreSQL has no way to. A deleted row lingers, encrypted, until the server reuses its space."""

    @asynccontextmanager
    async def claim(self, use: Use) -> AsyncIterator[Keep]:
        with self.opening():
            holder = await self._hold(use)

        async def keep(key_check: str) -> None:
            nonlocal holder
            while True:
                await asyncio.sleep(_WATCH_SECONDS)
                try:
                    if holder.closed:
                        holder = await self._hold(use)
                    # While the locks were gone, nothing stopped a rotation or a restore.
                    if await _answer(holder, "SELECT fingerprint FROM key_checks") != key_check:
                        raise StoreError(f"The key of {self.name} has changed. Start Deskmate again.")
                except psycopg.Error:
                    _log.warning("The connection to the database is broken. Trying again.")

        try:
            yield keep
        finally:
            await holder.close()

    async def create_schema_once(self, name: str, definition: str) -> None:
        """For a library that keeps tables of its own."""
        with self.opening():
            async with await self._connect(_KEEPALIVES) as connection, connection.transaction():
                await connection.execute(WRITERS_TURN)
                if await _answer(connection, f"SELECT to_regnamespace('{name}')") is None:
                    await connection.execute(f"CREATE SCHEMA {name}; SET LOCAL search_path = {name}; {definition}")

    async def last_ids(self, session: AsyncSession) -> dict[str, int]:
        query = text("SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, 'id')::regclass)")
        return {name: await session.scalar(query, {"table": name}) or 0 for name in Row.metadata.tables}

    async def set_last_ids(self, session: AsyncSession, last_ids: Mapping[str, int]) -> None:
        change = text("SELECT setval(pg_get_serial_sequence(:table, 'id'), :last)")
        for name, last in last_ids.items():
            if last:
                await session.execute(change, {"table": name, "last": last})

    async def _connect(self, settings: str) -> psycopg.AsyncConnection:
        connection = await psycopg.AsyncConnection.connect(self.address, autocommit=True)
        await connection.execute(settings)
        return connection

    async def _hold(self, use: Use) -> psycopg.AsyncConnection:
        """The server lets go of the locks when this connection ends, so a crash leaves nothing to clean up."""
        connection = await self._connect(_KEEPALIVES)
        if not await _answer(connection, f"SELECT {_CLAIMS[use]}"):
            await connection.close()
            raise StoreError(f"Another Deskmate is running on {self.name}. Stop it first.")
        return connection

    def _engine(self, settings: str, connections: int, isolation: str) -> AsyncEngine:
        return create_async_engine(
            "postgresql+psycopg://",
            async_creator=lambda: self._connect(settings),
            isolation_level=isolation,
            pool_size=connections,
            max_overflow=0,
            pool_timeout=300,
            pool_pre_ping=True,
            hide_parameters=True,
        )


async def _answer(connection: psycopg.AsyncConnection, query: str) -> Any:
    row = await (await connection.execute(query)).fetchone()
    return row and row[0]
