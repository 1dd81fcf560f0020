"""What is particular to SQLite."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, column, delete, event, insert, select, table
from sqlalchemy.ext.asyncio import AsyncEngine, AsyncSession, create_async_engine

from storage import sqlite_driver
from storage.databases import Keep, Use
from storage.errors import StoreError
from storage.locking import sole_use

_SEQUENCES = table("sqlite_sequence", column("name"), column("seq"))


class SqliteFile:
    def __init__(self, file: Path) -> None:
        self.file, self.name = file, str(file)

    async def exists(self) -> bool:
        return self.file.is_file()

    def snapshot(self, copy: Path) -> None:
        """One moment's rows, with none of the free pages. Writers do not wait for it."""
        copy.touch(mode=0o600)
        try:
            with closing(sqlite3.connect(self.file)) as database:
                database.execute("SELECT fingerprint FROM key_checks").close()
                database.execute("VACUUM INTO ?", (str(copy),))
        except sqlite3.Error as error:
            remedy = "Check that it is a whole Deskmate database, and that the disk has room."
            raise StoreError(f"Cannot copy {self.file} ({error}). {remedy}") from error

    def close_log(self) -> None:
        """A file with a write-ahead log cannot be read from a folder that is read-only."""
        with closing(sqlite3.connect(self.file)) as database:
            database.execute("PRAGMA journal_mode=DELETE").close()

    def engines(self, *, durable: bool) -> tuple[AsyncEngine, AsyncEngine]:
        # One writer that locks as it begins: anything else loses updates or meets "database is locked".
        return self._engine("BEGIN IMMEDIATE", durable, connections=1), self._engine("BEGIN", durable, connections=4)

    def migrate(self, connection: Connection, upgrade: Callable[[], None]) -> None:
        # SQLite alters a table by copying and dropping it, and the drop would cascade to every owned row.
        driver = connection.connection.dbapi_connection
        assert driver
        driver.cursor().execute("PRAGMA foreign_keys=OFF")
        with connection.begin():
            upgrade()
        driver.cursor().execute("PRAGMA foreign_keys=ON")

    async def scrub(self, writer: AsyncEngine) -> None:
        """Clears deleted rows from the write-ahead log, where they would otherwise linger."""
        async with writer.connect() as connection:
            raw = await connection.get_raw_connection()
            assert raw.driver_connection
            await (await raw.driver_connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")).close()

    @asynccontextmanager
    async def claim(self, use: Use) -> AsyncIterator[Keep]:
        file = self.file
        if not file.parent.is_dir():
            raise StoreError(
                f"Cannot open the database {file}: its folder does not exist. Check DESKMATE_DATABASE_URL."
            )
        with sole_use(Path(f"{file.resolve()}.lock"), f"Another Deskmate is running on {file}. Stop it first."):
            yield _never_lost

    async def last_ids(self, session: AsyncSession) -> dict[str, int]:
        return dict((await session.execute(select(_SEQUENCES))).all())

    async def set_last_ids(self, session: AsyncSession, last_ids: Mapping[str, int]) -> None:
        await session.execute(delete(_SEQUENCES))
        await session.execute(insert(_SEQUENCES), [{"name": name, "seq": last} for name, last in last_ids.items()])

    def _engine(self, begin: str, durable: bool, connections: int) -> AsyncEngine:
        engine = create_async_engine(
            URL.create("sqlite+aiosqlite", database=self.name),
            async_creator=lambda: sqlite_driver.Connection(self.file),
            pool_size=connections,
            max_overflow=0,
            pool_timeout=300,
            hide_parameters=True,
        )

        @event.listens_for(engine.sync_engine, "connect")
        def configure(connection: Any, _record: Any) -> None:
            connection.isolation_level = None
            synchronous = "FULL" if durable else "OFF"
            for pragma in ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON", f"synchronous={synchronous}"):
                connection.execute(f"PRAGMA {pragma}")

        event.listen(engine.sync_engine, "begin", lambda connection: connection.exec_driver_sql(begin))
        return engine


async def _never_lost(_key_check: str) -> None:
    await asyncio.Future()
