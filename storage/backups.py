"""Copies the database while the bot runs, and puts a copy back."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from sqlalchemy import URL, select
from sqlalchemy.exc import DBAPIError

from storage import courses, health, nudges, rosters, students
from storage.errors import StoreError
from storage.locking import database_alone
from storage.store import Session, open_store
from storage.tables import Account, Choice, Consent, Course, Student

# Platform, space, user, roster key, and the choice with its time.
_Chosen = tuple[str, str, str, str | None, Choice, datetime]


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
            choices = await _choices_in(home, file)
            async with store.write() as session:
                erased = None if choices is None else await _respect(session, choices)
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


async def _choices_in(home: Path, file: Path) -> Sequence[_Chosen] | None:
    if not file.is_file():
        return None
    query = (
        select(Course.platform, Course.space, Account.user, Student.roster_key, Consent.choice, Consent.since)
        .join_from(Course, Account)
        .join(Student, Student.id == Account.student_id)
        .join(Consent, Consent.student_id == Student.id)
        .where(Consent.choice != Choice.PRESUMED)
    )
    try:
        async with health.open_copy(home, file) as store, store.read() as session:
            return list(await session.execute(query))
    except (StoreError, DBAPIError):
        return None  # damage is the usual reason for a restore


async def _respect(session: Session, choices: Sequence[_Chosen]) -> int:
    """A backup must not undo what a student has chosen since."""
    erased = 0
    unlinked: dict[tuple[int, str | None], rosters.Listed] = {}
    for each in await courses.all_courses(session):
        unlinked |= {(each.id, str(entry.key)): entry for entry in await rosters.unlinked(session, each.id)}
    for platform, space, user, roster_key, choice, since in choices:
        if (course := await courses.find(session, platform, space)) is None:
            continue
        if entry := unlinked.pop((course.id, roster_key), None):  # or an erasure would miss their name and address
            await rosters.link(session, entry, user, since)
        student = await students.enrol(session, course.id, user)
        earlier = student.consent
        if earlier and (earlier.choice, earlier.since) == (choice, since):
            continue
        # Taking part since a later time means that they left in between.
        if choice is Choice.OUT or (earlier and earlier.choice is not Choice.OUT and earlier.since != since):
            await students.opt_out(session, course.id, user, since)
            erased += 1
        if choice is not Choice.OUT:
            student = await students.opt_in(session, course.id, user, student.name or user, choice, since)
        if choice is Choice.WITHOUT_TIPS:
            await nudges.cancel_unsent_for_student(session, student.student_id)
    return erased


def _move_aside(file: Path, now: datetime) -> Path | None:
    parts = [part for ending in ("", "-wal", "-shm") if (part := Path(f"{file}{ending}")).exists()]
    if not parts:
        return None
    folder = Path(mkdtemp(prefix=f"replaced-{now:%F}-", dir=file.parent))
    for part in parts:
        part.replace(folder / part.name)
    return folder
