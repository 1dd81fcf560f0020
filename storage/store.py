"""Opens the database, migrates it, and hands out transactions."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path

from sqlalchemy import Connection, inspect, select, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncEngine, AsyncSession, async_sessionmaker

from storage.databases import Database, cannot_open, database_at
from storage.encryption import CIPHER_OF, Cipher
from storage.errors import StoreError
from storage.tables import KeyCheck

Session = AsyncSession
NEWEST_SCHEMA = max(file.name[:4] for file in (Path(__file__).parent / "migrations" / "versions").glob("[0-9]*.py"))


class Store:
    def __init__(self, database: Database, writer: AsyncEngine, reader: AsyncEngine, cipher: Cipher) -> None:
        CIPHER_OF[writer.dialect] = CIPHER_OF[reader.dialect] = cipher
        self.database, self.cipher, self.fingerprint = database, cipher, cipher.fingerprint
        self._writer = writer
        self._writes = async_sessionmaker(writer, expire_on_commit=False)
        self._reads = async_sessionmaker(reader)

    def write(self) -> AbstractAsyncContextManager[Session]:
        """One transaction. Writers take turns, so wait on nothing else inside it."""
        return self._writes.begin()

    def read(self) -> AbstractAsyncContextManager[Session]:
        return self._reads()

    async def scrub(self) -> None:
        """Call it after deleting something personal."""
        await self.database.scrub(self._writer)


def open_store(home: Path, url: str | None = None, *, durable: bool = True) -> AbstractAsyncContextManager[Store]:
    """A store that is thrown away need not be durable, and is faster for it."""
    return open_database(home, database_at(home, url), durable=durable)


@asynccontextmanager
async def open_database(
    home: Path, database: Database, *, durable: bool = True, migrate: bool = True
) -> AsyncIterator[Store]:
    """With `migrate` off, an older schema is refused and left as it is."""
    make_home(home)
    writer, reader = database.engines(durable=durable)
    try:
        try:
            async with writer.connect() as connection:
                await connection.run_sync(_upgrade, database, migrate)
            async with async_sessionmaker(writer).begin() as session:
                cipher = await _unlock(session, home / "key")
        except DBAPIError as error:
            raise cannot_open(database, error.orig) from error
        yield Store(database, writer, reader, cipher)
    finally:
        await reader.dispose()
        await writer.dispose()


def make_home(home: Path) -> None:
    home.mkdir(parents=True, exist_ok=True, mode=0o700)


def _upgrade(connection: Connection, database: Database, allowed: bool) -> None:
    with connection.begin():
        is_marked = inspect(connection).has_table("alembic_version")
        schema = connection.scalar(text("SELECT version_num FROM alembic_version")) if is_marked else None
    if schema != NEWEST_SCHEMA:
        from storage import upgrading  # Alembic takes 12 MB, which a bot would hold all term

        upgrading.upgrade(connection, database, allowed=allowed)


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
