"""Copies every row from one database to another, of either kind."""

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import LargeBinary, Table, TableClause, column, delete, insert, select, table

from storage import courses, health
from storage.base import Row
from storage.databases import Database, Use
from storage.encryption import EncryptedText
from storage.errors import StoreError
from storage.sqlite import SqliteFile
from storage.store import Session, Store, open_database

_PAGE = 2000


async def copy_from_sqlite(home: Path, file: Path, target: Database) -> Counter[str]:
    """Returns how many rows each table has."""
    if isinstance(target, SqliteFile):
        raise StoreError("Set DESKMATE_DATABASE_URL to the PostgreSQL database to copy to.")
    if not file.is_file():
        raise StoreError(f"There is no database at {file}. Name the SQLite file, or use the bot's DESKMATE_HOME.")
    async with (
        SqliteFile(file).claim(Use.UPKEEP),
        target.claim(Use.UPKEEP),
        health.open_copy(home, SqliteFile(file)) as source,
        open_database(home, target) as store,
    ):
        await health.check_pages(source)
        async with store.read() as session:
            if await courses.all_courses(session):
                raise StoreError(f"{target.name} holds a course already. Copy into an empty database.")
        return await replace_rows(source, store)


async def replace_rows(source: Store, target: Store) -> Counter[str]:
    """One moment's rows, in one transaction. Ids stay, since buttons carry them, and text stays encrypted.

    The target now needs the source's key, so open it again before using it.
    """
    counts: Counter[str] = Counter()
    async with source.read() as reading, target.write() as writing:
        for each in reversed(Row.metadata.sorted_tables):
            await writing.execute(delete(each))
        for each in Row.metadata.sorted_tables:
            sealed = _sealed(each)
            async for page in _pages(reading, sealed):
                await writing.execute(insert(sealed), page)
                counts[each.name] += len(page)
        await target.database.set_last_ids(writing, await source.database.last_ids(reading))
    return counts


def _sealed(real: Table) -> TableClause:
    types = {each.name: LargeBinary() if isinstance(each.type, EncryptedText) else each.type for each in real.c}
    return table(real.name, *(column(name, kind) for name, kind in types.items()))


async def _pages(session: Session, rows: TableClause) -> AsyncIterator[Sequence[dict[str, Any]]]:
    """By id, so that a turn comes before the reply that points at it."""
    query, last = select(rows).order_by(rows.c.id).limit(_PAGE), 0
    while page := (await session.execute(query.where(rows.c.id > last))).all():
        yield [row._asdict() for row in page]
        last = page[-1].id
