"""Copies the database while the bot runs, and puts a copy back. A backup is a SQLite file, whatever it was made of."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from sqlalchemy.exc import DBAPIError

from storage import carrying_over, courses, health
from storage.databases import Database, Use
from storage.errors import StoreError
from storage.sqlite import SqliteFile
from storage.store import Store, make_home, open_database
from storage.transfer import replace_rows


@dataclass(frozen=True)
class Restored:
    replaced: Path | None
    """The folder in which the earlier database is kept."""
    erased: int | None
    """Students who had erased their data since the backup. None if there was no database to say so."""


async def back_up(home: Path, database: Database, out: Path) -> None:
    if not await database.exists():
        raise StoreError(f"There is no database at {database.name}. Use the bot's settings here.")
    if out.exists():
        raise StoreError(f"{out} exists already. Name a new file.")
    if not out.parent.is_dir():
        raise StoreError(f"There is no folder {out.parent}. Make it first.")
    with TemporaryDirectory(dir=out.parent) as folder:
        copy = Path(folder) / "copy.db"
        if isinstance(database, SqliteFile):
            await asyncio.to_thread(database.snapshot, copy)
        else:
            async with open_database(home, database, migrate=False) as store:
                await _write_out(home, store, copy)
        copy.replace(out)


async def restore(home: Path, database: Database, backup: Path, now: datetime) -> Restored:
    """Nothing is touched until the backup has been opened with the key, and migrated."""
    if not backup.is_file():
        raise StoreError(f"There is no file {backup}. Name one that `deskmate backup` wrote.")
    make_home(home)
    file = database.file if isinstance(database, SqliteFile) else home / "deskmate.db"
    async with database.claim(Use.UPKEEP):
        with TemporaryDirectory(dir=file.parent) as folder:
            SqliteFile(backup).snapshot(staged := Path(folder) / file.name)
            async with open_database(home, SqliteFile(staged)) as store:
                await health.check_pages(store)
                latest = await _latest(home, database)
                async with store.write() as session:
                    erased = await carrying_over.apply(session, store.database, latest)
                if not isinstance(database, SqliteFile):
                    return Restored(await _load(home, store, database, now), erased)
            replaced = _move_aside(file, now)
            staged.replace(file)
    return Restored(replaced, erased)


async def _write_out(home: Path, store: Store, file: Path) -> None:
    file.touch(mode=0o600)
    async with open_database(home, SqliteFile(file)) as copy:
        await replace_rows(store, copy)
    SqliteFile(file).close_log()


async def _latest(home: Path, database: Database) -> carrying_over.Latest | None:
    if not await database.exists():
        return None
    is_file = isinstance(database, SqliteFile)
    try:
        async with (health.open_copy if is_file else open_database)(home, database) as store, store.read() as session:
            return await carrying_over.read(session, store.database)
    except (StoreError, DBAPIError):
        return None  # damage is the usual reason for a restore


async def _load(home: Path, backup: Store, server: Database, now: datetime) -> Path | None:
    async with open_database(home, server) as store:
        async with store.read() as session:
            kept = _new_folder(home, now) if await courses.all_courses(session) else None
        if kept:
            await _write_out(home, store, kept / "deskmate.db")
        await replace_rows(backup, store)
    return kept


def _move_aside(file: Path, now: datetime) -> Path | None:
    parts = [part for ending in ("", "-wal", "-shm") if (part := Path(f"{file}{ending}")).exists()]
    if not parts:
        return None
    folder = _new_folder(file.parent, now)
    for part in parts:
        part.replace(folder / part.name)
    return folder


def _new_folder(parent: Path, now: datetime) -> Path:
    return Path(mkdtemp(prefix=f"replaced-{now:%F}-", dir=parent))
