"""Opens the database, migrates it, and hands out transactions."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, event, make_url, select, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.ext.asyncio import AsyncEngine, AsyncSession, async_sessionmaker, create_async_engine

from storage.encryption import CIPHER_OF, Cipher
from storage.errors import StoreError
from storage.tables import KeyCheck

Session = AsyncSession


class Store:
    def __init__(self, writer: AsyncEngine, reader: AsyncEngine, cipher: Cipher) -> None:
        CIPHER_OF[writer.dialect] = CIPHER_OF[reader.dialect] = cipher
        self.cipher, self.fingerprint = cipher, cipher.fingerprint
        self._writer = writer
        self._writes = async_sessionmaker(writer, expire_on_commit=False)
        self._reads = async_sessionmaker(reader)

    def write(self) -> AbstractAsyncContextManager[Session]:
        """One transaction. Writers take turns, so wait on nothing else inside it."""
        return self._writes.begin()

    def read(self) -> AbstractAsyncContextManager[Session]:
        return self._reads()

    async def scrub(self) -> None:
        """Clears deleted rows from the write-ahead log, where they would otherwise linger."""
        async with self._writer.connect() as connection:
            raw = await connection.get_raw_connection()
            assert raw.driver_connection
            await (await raw.driver_connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")).close()


@asynccontextmanager
async def open_store(home: Path, url: str | None = None, *, durable: bool = True) -> AsyncIterator[Store]:
    """A store that is thrown away need not be durable, and is faster for it."""
    file = database_file(home, url)
    home.mkdir(parents=True, exist_ok=True, mode=0o700)
    # One writer that locks as it begins: anything else loses updates or meets "database is locked".
    writer = _engine(file, "BEGIN IMMEDIATE", durable, connections=1)
    reader = _engine(file, "BEGIN", durable, connections=4)
    try:
        try:
            async with writer.connect() as connection:
                await connection.run_sync(_migrate)
            async with async_sessionmaker(writer).begin() as session:
                cipher = await _unlock(session, home / "key")
        except DBAPIError as error:
            raise StoreError(
                f"Cannot open the database {file} ({error.orig}). Check DESKMATE_HOME and DESKMATE_DATABASE_URL."
            ) from error
        except CommandError as error:
            raise StoreError(f"{file} was written by a newer Deskmate. Upgrade this one.") from error
        yield Store(writer, reader, cipher)
    finally:
        await reader.dispose()
        await writer.dispose()


def database_file(home: Path, url: str | None) -> Path:
    if not url:
        return home / "deskmate.db"
    refusal = StoreError("DESKMATE_DATABASE_URL must name a SQLite file, as in sqlite:////srv/deskmate.db.")
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError) as error:
        raise refusal from error
    if parsed.get_backend_name() != "sqlite" or not parsed.database or parsed.database == ":memory:":
        raise refusal
    return Path(parsed.database).expanduser()


def _engine(file: Path, begin: str, durable: bool, connections: int) -> AsyncEngine:
    engine = create_async_engine(
        URL.create("sqlite+aiosqlite", database=str(file)),
        pool_size=connections,
        max_overflow=0,
        pool_timeout=300,
        hide_parameters=True,
    )

    @event.listens_for(engine.sync_engine, "connect")
    def configure(connection: Any, _record: Any) -> None:
        connection.isolation_level = None
        synchronous = "FULL" if durable else "OFF"
        for pragma in (
            "journal_mode=WAL",
            "foreign_keys=ON",
            "secure_delete=ON",
            f"synchronous={synchronous}",
        ):
            connection.execute(f"PRAGMA {pragma}")

    event.listen(engine.sync_engine, "begin", lambda connection: connection.execute(text(begin)))
    return engine


def _migrate(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "storage:migrations")
    # SQLite alters a table by copying and dropping it, and the drop would cascade to every owned row.
    driver = connection.connection.dbapi_connection
    assert driver
    driver.cursor().execute("PRAGMA foreign_keys=OFF")
    with connection.begin():
        command.upgrade(config, "head")
    driver.cursor().execute("PRAGMA foreign_keys=ON")


async def _unlock(session: Session, key_file: Path) -> Cipher:
    expected = await session.scalar(select(KeyCheck.fingerprint))
    remedy = "Restore the key that this database was made with, or move the database away to start afresh."
    try:
        ciphers = Cipher.read_all(key_file) if expected or key_file.exists() else [Cipher.create(key_file)]
    except FileNotFoundError as error:
        raise StoreError(f"The key {key_file} is missing. {remedy}") from error
    except ValueError as error:
        raise StoreError(f"The key {key_file} is damaged. {remedy}") from error
    if expected is None:
        session.add(KeyCheck(fingerprint=ciphers[0].check))
        return ciphers[0]
    for cipher in ciphers:
        if cipher.check == expected:
            return cipher
    raise StoreError(f"The key {key_file} belongs to another database. {remedy}")
