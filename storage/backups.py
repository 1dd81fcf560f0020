"""Copies the database while the bot runs, and puts a copy back."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from sqlalchemy import URL
from sqlalchemy.exc import DBAPIError

from storage import carrying_over, health
from storage.errors import StoreError
from storage.locking import database_alone
from storage.store import open_store


@dataclass(frozen=True)
class Restored:
    replaced: Path | None
    """The folder to which the earlier database was moved."""
    erased: int | None
    """Students who had erased their data since the backup. None if there was no database to say so."""


def back_up(file: Path, out: Path) -> None:
    if not file.is_file():
        raise StoreError(f"There is no database at {file}. Use the bot's DESKMATE_HOME here.")
    if out.exists():
        raise StoreError(f"{out} exists already. Name a new file.")
    if not out.parent.is_dir():
        raise StoreError(f"There is no folder {out.parent}. Make it first.")
    with TemporaryDirectory(dir=out.parent) as folder:
        _snapshot(file, copy := Path(folder) / "copy.db")
        copy.replace(out)


async def restore(home: Path, file: Path, backup: Path, now: datetime) -> Restored:
    """Nothing is touched until the backup has been opened with the key, and migrated."""
    if not backup.is_file():
        raise StoreError(f"There is no file {backup}. Name one that `deskmate backup` wrote.")
    with database_alone(home, file), TemporaryDirectory(dir=file.parent) as folder:
        _snapshot(backup, staged := Path(folder) / file.name)
        async with open_store(home, _url(staged)) as store:
            await health.check_pages(store)
            latest = await _latest(home, file)
            async with store.write() as session:
                erased = await carrying_over.apply(session, latest)
        replaced = _move_aside(file, now)
        staged.replace(file)
    return Restored(replaced, erased)


def _url(file: Path) -> str:
    return URL.create("sqlite", database=str(file)).render_as_string()


def _snapshot(source: Path, copy: Path) -> None:
    """One moment's rows, with none of the free pages. Writers do not wait for it."""
    copy.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(source)) as database:
            database.execute("SELECT fingerprint FROM key_checks").close()
            database.execute("VACUUM INTO ?", (str(copy),))
    except sqlite3.Error as error:
        raise StoreError(
            f"Cannot copy {source} ({error}). Check that it is a whole Deskmate database, and that the disk has room."
        ) from error


async def _latest(home: Path, file: Path) -> carrying_over.Latest | None:
    if not file.is_file():
        return None
    try:
        async with health.open_copy(home, file) as store, store.read() as session:
            return await carrying_over.read(session)
    except (StoreError, DBAPIError):
        return None  # damage is the usual reason for a restore


def _move_aside(file: Path, now: datetime) -> Path | None:
    parts = [part for ending in ("", "-wal", "-shm") if (part := Path(f"{file}{ending}")).exists()]
    if not parts:
        return None
    folder = Path(mkdtemp(prefix=f"replaced-{now:%F}-", dir=file.parent))
    for part in parts:
        part.replace(folder / part.name)
    return folder
