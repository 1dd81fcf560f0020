"""What the doctor asks of the database. Nothing here changes it."""

import asyncio
import sqlite3
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, select, text
from sqlalchemy.exc import DBAPIError

from storage.databases import Database
from storage.errors import StoreError
from storage.sqlite import SqliteFile
from storage.store import Session, Store, open_database
from storage.tables import Delivery, KeyCheck, Outgoing

_RESTORE = "Restore it from a backup, or move it away to start afresh."


@asynccontextmanager
async def open_copy(home: Path, database: Database) -> AsyncIterator[Store]:
    """Opening a store migrates it, so this opens a file's copy, which shows too that the migration would work.

    A server's database is too large for that. It is opened as it is, if it needs no migration.
    """
    if not (home / "key").exists():  # `open_database` might make one
        raise StoreError(f"The key {home / 'key'} is missing. Restore the key that this database was made with.")
    async with AsyncExitStack() as stack:
        if not isinstance(database, SqliteFile):
            yield await stack.enter_async_context(open_database(home, database, migrate=False))
            return
        file = database.file
        copy = Path(stack.enter_context(TemporaryDirectory())) / file.name
        try:
            await asyncio.to_thread(_copy, file, copy)
            store = await stack.enter_async_context(open_database(home, SqliteFile(copy), durable=False))
        except sqlite3.Error as error:
            raise StoreError(f"Cannot read the database {file} ({error}). {_RESTORE}") from error
        except StoreError as error:
            raise StoreError(str(error).replace(str(copy), str(file))) from error
        yield store


def _copy(file: Path, copy: Path) -> None:
    """Page by page, unlike a backup, so that damage is copied too."""
    with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)


async def check_pages(store: Store) -> None:
    """Of a server, which looks after its own pages, it asks only an answer."""
    check = "PRAGMA quick_check(1)" if isinstance(store.database, SqliteFile) else "SELECT 'ok'"
    damaged = StoreError(f"The database is damaged. {_RESTORE}")
    try:
        async with store.read() as session:
            verdict = await session.scalar(text(check))
    except DBAPIError as error:
        raise damaged from error
    if verdict != "ok":
        raise damaged


async def key_fits(store: Store) -> bool:
    async with store.read() as session:
        return await session.scalar(select(KeyCheck.fingerprint)) == store.cipher.check


async def failed_cards(session: Session, course_id: int, since: datetime) -> Counter[str]:
    """By the kind of failure. Nudges are left out: staff who watched the count would learn what caused one."""
    query = select(Outgoing.failure).filter_by(course_id=course_id, state=Delivery.FAILED, nudge_id=None)
    return Counter(map(str, await session.scalars(query.where(Outgoing.not_before >= since))))


async def waiting_cards(session: Session, course_id: int, overdue: datetime) -> int:
    """Those that have failed so far, and those that nothing has tried to send. Nudges are left out here too."""
    query = select(func.count()).where(
        Outgoing.course_id == course_id,
        Outgoing.nudge_id.is_(None),
        Outgoing.state.in_([Delivery.PENDING, Delivery.SENDING]),
        Outgoing.failure.is_not(None) | (Outgoing.not_before <= overdue),
    )
    return await session.scalar(query) or 0
